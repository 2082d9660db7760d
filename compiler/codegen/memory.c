/* Emits loads and stores: of the records in buffers, of constant tables, and of variables. A variable is an alloca,
 * which LLVM promotes to a register. */
#include "codegen/kernel.h"
#include "kernels/state.h"

/* The widest load of a GPU, and the prefetch distance of a CPU. */
enum { MAX_ACCESS_BYTES = 16, BYTES_AHEAD = 1024 };

LLVMTypeRef stored_type(const codegen *g, ir_storage storage) {
    if (storage == IR_F32) return LLVMFloatTypeInContext(g->context);
    if (storage == IR_F64) return LLVMDoubleTypeInContext(g->context);
    return LLVMIntTypeInContext(g->context, 8 * (unsigned)ir_storage_bytes(storage));
}

static LLVMValueRef from_storage(const codegen *g, LLVMValueRef stored, ir_storage storage, ir_range range) {
    if (storage == IR_F32 || storage == IR_F64) return stored;
    return widen(g, stored, ir_storage_range(storage).low < 0 ? range : ir_storage_range(storage));
}

/* Inputs are read once, before the first agent; LLVM merges those that are read twice. */
LLVMValueRef emit_input(codegen *g, const ir_place *place) {
    if (g->seed && place->buffer == MC_BUFFER_CONTROL && place->offset == offsetof(mc_control, seed)) return g->seed;
    LLVMBuilderRef at = g->kernel->lacks_registers ? g->b : g->prologue;
    LLVMValueRef offset = int64(g, place->offset);
    LLVMValueRef address = LLVMBuildGEP2(at, g->i8, g->buffers[place->buffer], &offset, 1, "");
    LLVMValueRef stored = LLVMBuildLoad2(at, stored_type(g, place->storage), address, "");
    return from_storage(g, stored, place->storage, IR_ANY_INT);
}

LLVMValueRef header_of(const codegen *g, int population) {
    return offset_by(g, g->buffers[MC_BUFFER_HEADERS], int64(g, population), sizeof(mc_population_header));
}

LLVMValueRef count_of(codegen *g, int population) {
    return convert(g, emit_input(g, ir_count(&(ir_builder){.c = g->c}, population)->place), g->i32);
}

static LLVMValueRef table_address(codegen *g, const ir_table *table) {
    for (int i = 0; i < g->tables.count; i++)
        if (g->tables.items[i].table == table) return g->tables.items[i].global;
    LLVMValueRef bytes = LLVMConstStringInContext2(g->context, table->bytes, (size_t)table->size, true);
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(g->module, LLVMTypeOf(bytes),
                                    arena_format(g->c->arena, "mc_table_%d", g->tables.count), g->target->global_space);
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetAlignment(global, MAX_ACCESS_BYTES);
    PUSH(g->c->arena, g->tables, (constant_table){table, global});
    return global;
}

LLVMValueRef start_of_place(codegen *g, const ir_place *place) {
    return place->table ? table_address(g, place->table) : g->buffers[place->buffer];
}

int record_bytes_at(const codegen *g, const ir_place *place) {
    return place->table ? ir_storage_bytes(place->storage) : buffer_bytes(g, place->buffer);
}

unsigned alignment_of(int sizes) { return (unsigned)((sizes | MAX_ACCESS_BYTES) & -(sizes | MAX_ACCESS_BYTES)); }

static LLVMValueRef record_address(codegen *g, const ir_place *place, const ir_node *record) {
    const node_code *loop = ir_is_loop(record) && !place->table ? code_of(g, record) : NULL;
    if (loop && loop->staged && loop->staged[place->buffer])
        return offset_by(g, loop->staged[place->buffer], loop->place_in_tile, record_bytes_at(g, place));
    LLVMValueRef base = start_of_place(g, place);
    return offset_by(g, base, value_of(g, record), record_bytes_at(g, place));
}

static LLVMValueRef address_of(codegen *g, const ir_node *access, unsigned *alignment) {
    const ir_place *place = access->place;
    *alignment = alignment_of(record_bytes_at(g, place) | place->offset |
                              (ir_is_constant(access->arg[1], 0) ? 0 : place->element_bytes));
    LLVMValueRef field = offset_by(g, record_address(g, place, access->arg[0]), int64(g, place->offset), 1);
    return offset_by(g, field, value_of(g, access->arg[1]), place->element_bytes);
}

/* On a GPU a whole record costs no more than a part of it, and LLVM then merges the loads of all parts, even those in
 * later branches. For a neighbour it takes inline assembly, as LLVM would read three words of four with two loads.
 * The assembly counts as pure, but its address comes from the spatial index, which keeps it from being hoisted. */
static LLVMValueRef word_of_record(codegen *g, const ir_node *load, int bytes) {
    LLVMTypeRef word = stored_type(g, IR_F32), words[] = {word, word, word, word};
    LLVMValueRef address = record_address(g, load->place, load->arg[0]);
    if (g->target->load_record.text && bytes == MAX_ACCESS_BYTES && load->arg[0]->op == IR_NEAR && !g->is_fused_part) {
        LLVMTypeRef type = LLVMStructTypeInContext(g->context, words, COUNT_OF(words), false);
        LLVMValueRef record = call_assembly(g, type, g->target->load_record, VALUES(address));
        return LLVMBuildExtractValue(g->b, record, (unsigned)load->place->offset / 4, "");
    }
    LLVMValueRef record = load_aligned(g, LLVMVectorType(word, (unsigned)bytes / 4), address, (unsigned)bytes);
    return LLVMBuildExtractElement(g->b, record, int32(g, load->place->offset / 4), "");
}

static LLVMValueRef emit_load(codegen *g, const ir_node *load) {
    const ir_place *place = load->place;
    int bytes = record_bytes_at(g, place);
    if (g->target->loads_whole_records && (bytes == 8 || bytes == 16) && ir_storage_bytes(place->storage) == 4 &&
        ir_is_constant(load->arg[1], 0))
        return LLVMBuildBitCast(g->b, word_of_record(g, load, bytes), stored_type(g, place->storage), "");
    unsigned alignment;
    LLVMValueRef address = address_of(g, load, &alignment);
    return load_aligned(g, stored_type(g, place->storage), address, alignment);
}

static void emit_store(codegen *g, const ir_node *store) {
    unsigned alignment;
    LLVMValueRef address = address_of(g, store, &alignment);
    LLVMValueRef value = convert(g, value_of(g, store->arg[2]), stored_type(g, store->place->storage));
    store_aligned(g, value, address, alignment);
}

static void prefetch(const codegen *g, LLVMValueRef address, bool writes) {
    call_intrinsic(g, "llvm.prefetch", g->pointer, VALUES(address, int32(g, writes), int32(g, 3), int32(g, 1)));
}

/* For access patterns that a CPU's own prefetcher misses, such as copies from several ascending sequences at once. */
void fetch_ahead(const codegen *g, LLVMValueRef address, bool writes) {
    prefetch(g, offset_by(g, address, int32(g, BYTES_AHEAD), 1), writes);
}

/* In the widest pieces that the record's size allows: a GPU's memcpy may go byte by byte. */
static void emit_copy(codegen *g, const ir_node *copy) {
    int bytes = record_bytes_at(g, copy->arg[0]->place);
    unsigned width = alignment_of(bytes);
    LLVMTypeRef piece =
        width > 4 ? LLVMVectorType(stored_type(g, IR_F32), width / 4) : LLVMIntTypeInContext(g->context, 8 * width);
    LLVMValueRef to = record_address(g, copy->arg[0]->place, copy->arg[1]);
    LLVMValueRef from = record_address(g, copy->arg[2]->place, copy->arg[3]);
    if (g->target->needs_prefetch) {
        fetch_ahead(g, from, false);
        fetch_ahead(g, to, true);
    }
    counted_loop loop =
        begin_counting(g, int32(g, 0), int32(g, bytes / (int)width), bytes > (int)width ? int32(g, 1) : NULL);
    LLVMValueRef value = load_aligned(g, piece, offset_by(g, from, loop.index, width), width);
    store_aligned(g, value, offset_by(g, to, loop.index, width), width);
    end_counting(g, &loop);
}

static LLVMTypeRef type_of_var(const codegen *g, const ir_var *var) {
    if (var->type == IR_INT) return ir_fits_32_bits(var->range) ? g->i32 : g->i64;
    return var->type == IR_BOOL ? g->i1 : g->real;
}

static LLVMValueRef var_address(codegen *g, const ir_var *var, LLVMValueRef index) {
    LLVMTypeRef type = type_of_var(g, var);
    LLVMValueRef *home = ir_note(&g->vars, var->id);
    if (!*home && var->length && g->kernel->workspace != MC_NONE) *home = array_in_workspace(g, var);
    if (!*home) *home = local_variable(g, var->length ? LLVMArrayType2(type, (uint64_t)var->length) : type);
    return index ? LLVMBuildGEP2(g->b, type, *home, &index, 1, "") : *home;
}

LLVMTypeRef state_type(const codegen *g, const ir_var *var) {
    return var->type == IR_BOOL ? g->i32 : type_of_var(g, var);
}

LLVMValueRef read_state_word(const codegen *g, const LLVMValueRef *words, const ir_var *var) {
    int at = 0;
    while (g->kernel->ir.state.items[at] != var) at++;
    LLVMValueRef word = LOAD(g, state_type(g, var), words[1 + at]);
    return var->type == IR_INT ? widen(g, word, var->range) : convert(g, word, type_of_var(g, var));
}

/* A cold variable is volatile on a GPU, so that it stays in memory and takes no register. */
LLVMValueRef read_var(codegen *g, const ir_var *var, LLVMValueRef index) {
    LLVMValueRef value = LOAD(g, type_of_var(g, var), var_address(g, var, index));
    LLVMSetVolatile(value, g->target->is_simt && var->is_cold);
    /* A tagged element is read whole, including the parts that were never written and so are undefined. */
    if (index) value = LLVMBuildFreeze(g->b, value, "");
    return var->type == IR_INT ? widen(g, value, var->range) : value;
}

void write_var(codegen *g, const ir_var *var, LLVMValueRef index, LLVMValueRef value) {
    LLVMValueRef store = LLVMBuildStore(g->b, convert(g, value, type_of_var(g, var)), var_address(g, var, index));
    LLVMSetVolatile(store, g->target->is_simt && var->is_cold);
}

typedef struct {
    codegen *g;
    int born_after;
} clearing;

static void clear_if_new(ir_node *node, void *data) {
    const clearing *k = data;
    if (node->var && node->op != IR_SET && !node->var->length && node->var->born > k->born_after)
        write_var(k->g, node->var, NULL, LLVMConstNull(type_of_var(k->g, node->var)));
}

/* Otherwise LLVM would carry a variable that only some paths set from each iteration into the next. */
void clear_vars(codegen *g, const ir_block *block, int born_after) {
    ir_walk(block, clear_if_new, &(clearing){g, born_after});
}

LLVMValueRef emit_memory_access(codegen *g, const ir_node *node) {
    switch (node->op) {
    case IR_LOAD: return from_storage(g, emit_load(g, node), node->place->storage, node->range);
    case IR_ADDRESS: return address_of(g, node, &(unsigned){0});
    case IR_GET: return read_var(g, node->var, node->arg[0] ? value_of(g, node->arg[0]) : NULL);
    case IR_GET_OTHER: return read_state_word(g, g->other_state, node->var);
    case IR_SET:
        write_var(g, node->var, node->arg[1] ? value_of(g, node->arg[1]) : NULL, value_of(g, node->arg[0]));
        break;
    case IR_PREFETCH: prefetch(g, address_of(g, node, &(unsigned){0}), false); break;
    case IR_STORE: emit_store(g, node); break;
    default: emit_copy(g, node);
    }
    return NULL;
}
