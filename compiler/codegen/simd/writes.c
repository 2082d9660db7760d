/* Deferred stores and effects. SIMD code only records each one's mask and arguments, and performs them in order at the
 * end of the group, once no lane can bail out. Stores to the group's own records are merged into one wide store, other
 * stores are scatters, and effects are calls for one lane at a time.
 *
 *     @x = a; @y = b if c   =>   load the records; x = a; y = select(c, b, y); interleave; store
 */
#include "codegen/accumulators.h"
#include "codegen/simd/simd.h"
#include "plan/coarsening.h"

static void add_write(ir_node *node, void *data) {
    lanes *l = data;
    if (!is_output(node) && node->op != IR_EFFECT) return;
    lane_write *write = lane_node_of(l, node)->write = NEW(l->g->c->arena, lane_write);
    *write = (lane_write){.node = node, .mask = variable_of(l->g, no_lanes(l))};
    PUSH(l->g->c->arena, l->writes, write);
    l->has_effects |= node->op == IR_EFFECT;
}

void prepare_writes(lanes *l, const ir_block *body) { ir_walk(body, add_write, l); }

static LLVMValueRef argument_of(lanes *l, const ir_node *node, int i) {
    codegen *g = l->g;
    const ir_node *arg = node->arg[i];
    if (node->op == IR_ACCUMULATE) return lane_values(l, arg);
    if (node->op == IR_STORE)
        return vector_as(l, arg, i == 2 ? lanes_of(l, stored_type(g, node->place->storage)) : index_type(l, node));
    return scalar_or_vector(l, arg, LLVMTypeOf(LLVMGetParam(library_function(g, node->name), (unsigned)i)));
}

static int argument_count(const lanes *l, const ir_node *node) {
    int taken = is_output(node) ? node->arg_count : (int)LLVMCountParams(library_function(l->g, node->name));
    return taken < node->arg_count ? taken : node->arg_count;
}

void defer_write(lanes *l, const ir_node *node) {
    lane_write *write = lane_node_of(l, node)->write;
    write->is_certain = l->depth == 1 && l->mask == all_lanes(l);
    LLVMBuildStore(l->g->b, l->mask, write->mask);
    for (int i = 0; i < argument_count(l, node); i++) {
        LLVMValueRef value = argument_of(l, node, i);
        write->args[i] = write->is_certain || LLVMIsConstant(value) ? value : variable_of(l->g, value);
    }
}

static void recall(const lanes *l, lane_write *write) {
    write->mask = write->is_certain ? l->mask : load_variable(l->g, write->mask);
    for (int i = 0; !write->is_certain && i < IR_MAX_ARGS && write->args[i]; i++)
        if (!LLVMIsConstant(write->args[i])) write->args[i] = load_variable(l->g, write->args[i]);
}

static void call_for_each_lane(lanes *l, const lane_write *write, const char *function) {
    LLVMValueRef own[IR_MAX_ARGS + 1] = {0};
    lane_loop loop = begin_each_lane(l, write->mask);
    for (int i = 0; i < IR_MAX_ARGS && write->args[i]; i++) {
        LLVMValueRef arg = write->args[i];
        own[i] = is_vector(arg) ? LLVMBuildExtractElement(l->g->b, arg, loop.lane, "") : arg;
    }
    call_library(l->g, function, own);
    end_each_lane(l->g, &loop);
}

/* Atomics wait for their cache misses one by one. So an effect may have a companion, with its first parameters, that
 * prefetches what it will write. */
static void prefetch_for_effects(lanes *l) {
    for (int i = 0; i < l->writes.count; i++) {
        const lane_write *write = l->writes.items[i];
        if (write->node->op != IR_EFFECT) continue;
        const char *companion = arena_format(l->g->c->arena, "%s_prefetch", write->node->name);
        if (LLVMGetNamedFunction(l->g->module, companion)) call_for_each_lane(l, write, companion);
    }
}

static bool may_write_others(lanes *l, const ir_node *node, int buffer) {
    if (node->op == IR_STORE)
        return node->place->buffer == buffer &&
               (node->arg[0]->op != IR_ITEM || !is_always_readable(l, node) || !parts_in_record(l, node));
    for (int i = 0; i < node->arg_count; i++)
        if (node->arg[i]->op == IR_BUFFER && node->arg[i]->place->buffer == buffer) return true;
    return false;
}

/* If so, no other group writes this one's records, so it may write back the parts that do not change. */
static bool has_records_to_itself(lanes *l, int buffer) {
    for (int i = 0; i < l->writes.count; i++)
        if (may_write_others(l, l->writes.items[i]->node, buffer)) return false;
    return true;
}

static LLVMValueRef interleaved(const lanes *l, LLVMValueRef *parts, int count) {
    int picks[MAX_PARTS * MAX_LANES];
    for (int i = 0; i < count * l->width; i++) picks[i] = i % count * l->width + i / count;
    return shuffled(l, joined(l, parts, count), NULL, picks, count * l->width);
}

/* Performs the store numbered `first`, merged with the later ones of values of the same size to the same records. */
static void store_records(lanes *l, int first) {
    codegen *g = l->g;
    const ir_node *store = l->writes.items[first]->node;
    int count = parts_in_record(l, store), bytes = ir_storage_bytes(store->place->storage);
    LLVMValueRef old = load_records(l, store, all_lanes(l)), parts[MAX_PARTS] = {0};
    for (int part = 0; part < count; part++) parts[part] = part_of_records(l, old, part);
    for (int i = first; i < l->writes.count; i++) {
        lane_write *write = l->writes.items[i];
        const ir_place *place = write->node->op == IR_STORE ? write->node->place : NULL;
        if (!place || place->buffer != store->place->buffer || ir_storage_bytes(place->storage) != bytes) continue;
        LLVMValueRef *part = &parts[place->offset / bytes];
        *part = SELECT(g, write->mask, LLVMBuildBitCast(g->b, write->args[2], LLVMTypeOf(*part), ""), *part);
        write->is_done = true;
    }
    unsigned alignment;
    LLVMValueRef address = first_record(l, store, &alignment);
    /* An effect's atomic waits for the stores before it, so their cache lines are prefetched. */
    for (int at = 0; l->has_effects && at < count * bytes * l->width; at += LINE_BYTES)
        fetch_ahead(g, offset_by(g, address, int32(g, at), 1), true);
    store_aligned(g, interleaved(l, parts, count), address, alignment);
}

static int groups_in_block(const lanes *l) {
    const coarsening_plan *tasks = l->g->kernel->coarsening;
    return tasks ? tasks->tasks_per_block * tasks->rows : shape_of(l->g)->items_per_block / l->width;
}

void emit_writes(lanes *l) {
    for (int i = 0; i < l->writes.count; i++) recall(l, l->writes.items[i]);
    prefetch_for_effects(l);
    for (int i = 0; i < l->writes.count; i++) {
        const lane_write *write = l->writes.items[i];
        const ir_place *place = write->node->place;
        if (write->is_done) continue;
        lines_move_to(l->g, write->node->where);
        if (write->node->op == IR_EFFECT) call_for_each_lane(l, write, write->node->name);
        else if (write->node->op == IR_ACCUMULATE)
            accumulate_lanes(l->g, write->node, write->args[0], write->mask, groups_in_block(l));
        else if (has_records_to_itself(l, place->buffer)) store_records(l, i);
        else scatter(l, write->args[2], lane_addresses(l, place, write->args[0], write->args[1]), write->mask);
    }
}
