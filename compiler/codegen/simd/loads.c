/* Loads from buffers and tables in SIMD code, in the cheapest of three ways. Consecutive records are one wide load,
 * which shuffles deinterleave. The members of neighbour lists are loaded a record a lane and transposed. All else is
 * a gather.
 *
 *     records x0 y0 x1 y1 x2 y2 x3 y3   =>   load 8 values; y = lanes 1, 3, 5, 7
 */
#include "codegen/simd/simd.h"
#include "support/knobs.h"

/* Whether it stays in bounds even in lanes that are inactive or have failed a check. */
bool is_always_readable(lanes *l, const ir_node *load) {
    const ir_node *record = load->arg[0];
    if (load->is_uniform) return true;
    if (load->place->table || load->arg[1]->op != IR_CONSTANT || load->arg[1]->integer != 0) return false;
    const mc_buffer_plan *buffer = &l->g->plan->program.buffers[load->place->buffer];
    const planned_kernel *kernel = l->g->kernel;
    if (buffer->holds != MC_HOLDS_AGENTS && buffer->holds != MC_HOLDS_KEYS) return false;
    if (record->op == IR_ITEM)
        return (kernel->over == MC_OVER_AGENTS || kernel->ir.listing) && buffer->population == kernel->ir.population;
    return ir_is_loop(record) && (uniformity_of(l, record) == LANES_UNIFORM || record->op == IR_NEAR) &&
           buffer->population == record->population;
}

int parts_in_record(lanes *l, const ir_node *access) {
    int bytes = record_bytes_at(l->g, access->place), part = ir_storage_bytes(access->place->storage);
    bool suits = uniformity_of(l, access->arg[0]) == LANES_CONSECUTIVE && ir_is_constant(access->arg[1], 0);
    return suits && bytes % part == 0 && access->place->offset < bytes && bytes <= MAX_PARTS * part ? bytes / part : 0;
}

/* The address of lane 0's record. If that lane is inactive, it may lie before the buffer. */
LLVMValueRef first_record(lanes *l, const ir_node *access, unsigned *alignment) {
    int bytes = record_bytes_at(l->g, access->place);
    *alignment = alignment_of(access->arg[0]->op == IR_ITEM ? bytes * l->width : bytes);
    return offset_by(l->g, start_of_place(l->g, access->place), value_of(l->g, access->arg[0]), bytes);
}

LLVMValueRef load_records(lanes *l, const ir_node *access, LLVMValueRef mask) {
    codegen *g = l->g;
    int parts = parts_in_record(l, access), count = parts * l->width, picks[MAX_PARTS * MAX_LANES];
    LLVMTypeRef type = LLVMVectorType(stored_type(g, access->place->storage), (unsigned)count);
    unsigned alignment;
    LLVMValueRef address = first_record(l, access, &alignment);
    if (mask == all_lanes(l)) return load_aligned(g, type, address, alignment);
    for (int i = 0; i < count; i++) picks[i] = i / parts;
    LLVMValueRef args[] = {address, shuffled(l, mask, NULL, picks, count), LLVMConstNull(type)};
    return call_masked(l->g, "llvm.masked.load", type, args, COUNT_OF(args), 0);
}

LLVMValueRef joined(const lanes *l, LLVMValueRef *vectors, int count) {
    int picks[MAX_PARTS * MAX_LANES];
    for (int length = (int)LLVMGetVectorSize(LLVMTypeOf(vectors[0])); count > 1; count = (count + 1) / 2, length *= 2) {
        for (int i = 0; i < 2 * length; i++) picks[i] = i;
        for (int i = 0; i < count; i += 2)
            vectors[i / 2] = shuffled(l, vectors[i], i + 1 < count ? vectors[i + 1] : NULL, picks, 2 * length);
    }
    return vectors[0];
}

LLVMValueRef part_of_records(const lanes *l, LLVMValueRef records, int part) {
    int parts = (int)LLVMGetVectorSize(LLVMTypeOf(records)) / l->width, picks[MAX_LANES];
    for (int i = 0; i < l->width; i++) picks[i] = i * parts + part;
    return parts == 1 ? records : shuffled(l, records, NULL, picks, l->width);
}

/* Indexes that are in bounds fit 31 bits, but for those of array params. */
LLVMTypeRef index_type(const lanes *l, const ir_node *access) {
    const ir_place *place = access->place;
    bool is_param = !place->table && l->g->plan->program.buffers[place->buffer].holds == MC_HOLDS_PARAM;
    return lanes_of(l, is_param && !ir_fits_32_bits(access->arg[0]->range) ? l->g->i64 : l->g->i32);
}

LLVMValueRef lane_addresses(lanes *l, const ir_place *place, LLVMValueRef records, LLVMValueRef elements) {
    codegen *g = l->g;
    LLVMValueRef field = offset_by(g, start_of_place(g, place), int64(g, place->offset), 1);
    LLVMTypeRef record = LLVMArrayType2(g->i8, (uint64_t)record_bytes_at(g, place));
    LLVMValueRef at = LLVMBuildGEP2(g->b, record, field, &records, 1, "");
    return LLVMBuildGEP2(g->b, LLVMArrayType2(g->i8, (uint64_t)place->element_bytes), at, &elements, 1, "");
}

LLVMValueRef gather(const lanes *l, LLVMTypeRef scalar, LLVMValueRef addresses, LLVMValueRef mask) {
    LLVMValueRef args[] = {addresses, mask, LLVMConstNull(lanes_of(l, scalar))};
    return call_masked(l->g, "llvm.masked.gather", lanes_of(l, scalar), args, COUNT_OF(args), 0);
}

void scatter(const lanes *l, LLVMValueRef vector, LLVMValueRef addresses, LLVMValueRef mask) {
    LLVMValueRef args[] = {vector, addresses, mask};
    call_masked(l->g, "llvm.masked.scatter", LLVMTypeOf(vector), args, COUNT_OF(args), 1);
}

/* Inactive lanes read the first record, which always exists, so that no lane needs a branch. */
static LLVMValueRef gather_records(lanes *l, const ir_node *load) {
    LLVMValueRef index[2];
    for (int i = 0; i < 2; i++) {
        LLVMValueRef own = vector_as(l, load->arg[i], index_type(l, load));
        index[i] = LLVMIsNull(own) ? own : SELECT(l->g, l->mask, own, LLVMConstNull(LLVMTypeOf(own)));
    }
    return gather(l, stored_type(l->g, load->place->storage), lane_addresses(l, load->place, index[0], index[1]),
                  all_lanes(l));
}

/* Shuffles are fast within 16 bytes. So records of four words are transposed in 4 x 4 blocks, for which every fourth
 * record goes into one vector. */
static LLVMValueRef transposed_part(const lanes *l, const LLVMValueRef *records, int part) {
    LLVMValueRef rows[4], some[MAX_LANES / 4] = {0};
    int pairs[MAX_LANES], halves[MAX_LANES];
    for (int row = 0; row < 4; row++) {
        for (int i = row; i < l->width; i += 4) some[i / 4] = records[i];
        rows[row] = joined(l, some, l->width / 4);
    }
    for (int i = 0; i < l->width; i++) {
        int square = i - i % 4;
        pairs[i] = square + i % 2 * l->width + part / 2 * 2 + i % 4 / 2;
        halves[i] = square + i % 4 / 2 * l->width + part % 2 * 2 + i % 2;
    }
    LLVMValueRef low = shuffled(l, rows[0], rows[1], pairs, l->width);
    return shuffled(l, low, shuffled(l, rows[2], rows[3], pairs, l->width), halves, l->width);
}

/* One load a lane, which LLVM shares among all parts. With three parts, a fourth comes from the next record. */
LLVMValueRef part_at(const lanes *l, const LLVMValueRef *addresses, int bytes, LLVMTypeRef scalar, int offset) {
    codegen *g = l->g;
    int size = (int)LLVMABISizeOfType(LLVMGetModuleDataLayout(g->module), scalar);
    int parts = bytes / size == 3 ? 4 : bytes / size;
    LLVMTypeRef word = size == 4 ? stored_type(g, IR_F32) : size == 8 ? stored_type(g, IR_F64) : scalar;
    LLVMValueRef records[MAX_LANES] = {0};
    for (int i = 0; i < l->width; i++)
        records[i] = load_aligned(g, LLVMVectorType(word, (unsigned)parts), addresses[i], alignment_of(bytes));
    LLVMValueRef own = parts == 4 && size == 4 && l->width >= 4
                           ? transposed_part(l, records, offset / size)
                           : part_of_records(l, joined(l, records, l->width), offset / size);
    return LLVMBuildBitCast(g->b, own, lanes_of(l, scalar), "");
}

static LLVMValueRef gather_members(lanes *l, const ir_node *load) {
    codegen *g = l->g;
    const ir_place *place = load->place;
    int bytes = record_bytes_at(g, place), part = ir_storage_bytes(place->storage);
    const LLVMValueRef *slots = lane_node_of(l, load->arg[0])->slots;
    if (!slots || !is_always_readable(l, load)) return NULL;
    bool is_whole = bytes % part == 0 && bytes <= 4 * part && place->offset < bytes;
    LLVMTypeRef scalar = stored_type(g, place->storage);
    LLVMValueRef addresses[MAX_LANES] = {0}, own = LLVMGetPoison(lanes_of(l, scalar));
    for (int i = 0; i < l->width; i++) addresses[i] = offset_by(g, g->buffers[place->buffer], slots[i], bytes);
    if (is_whole && bytes > part) return part_at(l, addresses, bytes, scalar, place->offset);
    for (int i = 0; i < l->width; i++) {
        LLVMValueRef address = offset_by(g, addresses[i], int64(g, place->offset), 1);
        own = LLVMBuildInsertElement(g->b, own, LOAD(g, scalar, address), int32(g, i), "");
    }
    return own;
}

/* A gather through the agents' own refs, from a buffer that outgrows the cache, prefetches for a later group. */
static void prefetch_for_gather(lanes *l, const ir_node *load) {
    enum { ITEMS_AHEAD = 64 };
    codegen *g = l->g;
    const ir_node *rank = load->arg[0],
                  *ref = rank->op == IR_SUB && ir_is_constant(rank->arg[1], 1) ? rank->arg[0] : rank;
    if (ref == rank || ref->op != IR_LOAD || ref->arg[0]->op != IR_ITEM || load->place->field == MC_NONE) return;
    if (!parts_in_record(l, ref) || ref->place->storage != IR_I32 || !is_always_readable(l, ref)) return;
    int bytes = record_bytes_at(g, load->place);
    if (expected_count(g->c, load->place->population) * bytes <= 4 * (int64_t)g->target->cache_bytes) return;
    LLVMValueRef last_group = SUB(g, count_of(g, g->kernel->ir.population), int32(g, l->width));
    LLVMValueRef first = umin(g, ADD(g, g->item, int32(g, ITEMS_AHEAD)), last_group);
    LLVMValueRef refs = offset_by(g, start_of_place(g, ref->place), int64(g, ref->place->offset), 1);
    refs = offset_by(g, refs, first, record_bytes_at(g, ref->place));
    for (int i = 0; i < l->width; i++) {
        LLVMValueRef later = LOAD(g, g->i32, offset_by(g, refs, int32(g, i), record_bytes_at(g, ref->place)));
        LLVMValueRef address =
            offset_by(g, offset_by(g, start_of_place(g, load->place), later, bytes), int64(g, -bytes), 1);
        call_intrinsic(g, "llvm.prefetch", g->pointer, VALUES(address, int32(g, 0), int32(g, 3), int32(g, 1)));
    }
}

LLVMValueRef emit_lane_load(lanes *l, const ir_node *load) {
    const ir_place *place = load->place;
    LLVMValueRef stored;
    if (parts_in_record(l, load)) {
        LLVMValueRef records = load_records(l, load, is_always_readable(l, load) ? all_lanes(l) : l->mask);
        stored = part_of_records(l, records, place->offset / ir_storage_bytes(place->storage));
    } else if (!(stored = gather_members(l, load))) {
        prefetch_for_gather(l, load);
        stored = gather_records(l, load);
    }
    return recast(l, stored, ir_storage_range(place->storage).low < 0 && load->range.low < 0, own_type(l, load));
}
