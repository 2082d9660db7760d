/* The entry to the SIMD fast path (see simd.h). Divides a block's agents into groups of the SIMD width, and emits
 * vector code for a group with the scalar code as its fallback.
 *
 *     19 agents, width 8   =>   0...8 and 8...16 as vectors, 16...19 one by one
 */
#include "codegen/simd/simd.h"
#include "codegen/worklists.h"

_Static_assert((int)MAX_LANES <= SPARE_LIST_ENTRIES, "the last group of a worklist reads past its end");

static void note_narrowest(ir_node *node, void *data) {
    int *bits = data;
    if ((node->op == IR_LOAD || node->op == IR_STORE) && node->place->storage == IR_U8) *bits = 8;
}

static lanes new_lanes(codegen *g, const ir_block *body, int width, LLVMValueRef items, LLVMBasicBlockRef bailout) {
    lanes l = {.g = g,
               .width = width,
               .items = items,
               .narrowest = 32,
               .nodes = IR_MAP(g->c->arena, lane_node),
               .vars = IR_MAP(g->c->arena, lane_var),
               .bailout = bailout};
    ir_walk(body, note_narrowest, &l.narrowest);
    find_uniformity(&l, body);
    l.mask = all_lanes(&l);
    l.bailout_mask = variable_of(g, LLVMConstNull(lane_type(&l, IR_INT, (ir_range){0, 0})));
    return l;
}

lanes begin_group(codegen *g, const ir_block *body, int width, LLVMValueRef first, LLVMBasicBlockRef bailout) {
    g->item = first;
    return new_lanes(g, body, width, NULL, bailout);
}

/* Branches to the bail-out block, with nothing written, if any lane bails out; and to g->abandoned if the step is
 * abandoned. */
static void emit_group(lanes l, LLVMValueRef credit) {
    codegen *g = l.g;
    const ir_block *body = &g->kernel->ir.body;
    l.credit = credit;
    account_for(&l, NULL, l.mask, NULL);
    poll_before_item(g, body, g->item);
    clear_lane_vars(&l, body, NULL);
    prepare_writes(&l, body);
    emit_lane_block(&l, body, l.mask, true);
    branch_on_bailout(&l);
    emit_writes(&l);
}

/* The group that starts at a place of a worklist. Lanes beyond its end are inactive, and have the block's first item.
 */
static lanes begin_listed_group(codegen *g, const block_worklist *list, LLVMValueRef place, LLVMBasicBlockRef bailout) {
    const lanes *shape = &(lanes){.g = g, .width = g->kernel->simd_width};
    LLVMTypeRef numbers = lanes_of(shape, g->i32);
    LLVMValueRef places = ADD(g, broadcast(shape, place), lane_numbers(shape, numbers));
    LLVMValueRef mask = ICMP(g, ULT, places, broadcast(shape, list->length));
    LLVMValueRef entries = load_aligned(g, lanes_of(shape, stored_type(g, IR_U16)),
                                        offset_by(g, list->entries, place, sizeof(uint16_t)), sizeof(uint16_t));
    LLVMValueRef offsets = SELECT(g, list->takes_all, places, recast(shape, entries, false, numbers));
    offsets = SELECT(g, mask, offsets, LLVMConstNull(numbers));
    g->item = list->first;
    lanes l = new_lanes(g, &g->kernel->ir.body, shape->width, ADD(g, broadcast(shape, list->first), offsets), bailout);
    l.mask = mask;
    return l;
}

static void emit_listed_groups(codegen *g, LLVMValueRef block) {
    block_worklist list = list_block(g, block);
    LLVMValueRef width = int32(g, g->kernel->simd_width), credit = new_credit(g);
    counted_loop groups = begin_counting(g, int32(g, 0), list.length, width);
    LLVMBasicBlockRef plain = new_block(g, "plain");
    leave_without_credit(g, credit, plain);
    g->abandoned = groups.done;
    emit_group(begin_listed_group(g, &list, groups.index, plain), credit);
    jump_and_resume(g, groups.next, plain);
    counted_loop places =
        begin_counting(g, groups.index, umin(g, ADD(g, groups.index, width), list.length), int32(g, 1));
    emit_plain_item(g, listed_item(g, &list, places.index));
    end_counting(g, &places);
    end_counting(g, &groups);
}

/* The scalar code takes an incomplete last group, any group that bails out, and all once the credit is used up. */
static bool emit_groups(codegen *g, LLVMValueRef block) {
    if (g->kernel->simd_width <= 1) return false;
    if (g->kernel->worklist.items && !g->is_fused_part) {
        emit_listed_groups(g, block);
        return true;
    }
    LLVMValueRef count = count_of(g, g->kernel->ir.population), per_block = int32(g, shape_of(g)->items_per_block);
    LLVMValueRef first = MUL(g, block, per_block), end = umin(g, ADD(g, first, per_block), count);
    LLVMValueRef width = int32(g, g->kernel->simd_width), credit = new_credit(g);
    counted_loop groups = begin_counting(g, first, end, width);
    LLVMBasicBlockRef plain = new_block(g, "plain");
    LLVMValueRef group_end = LLVMBuildNUWAdd(g->b, groups.index, width, "");
    leave_unless(g, ICMP(g, ULE, group_end, end), plain, true);
    leave_without_credit(g, credit, plain);
    g->abandoned = groups.done;
    emit_group(begin_group(g, &g->kernel->ir.body, g->kernel->simd_width, groups.index, plain), credit);
    jump_and_resume(g, groups.next, plain);
    counted_loop items = begin_counting(g, groups.index, umin(g, group_end, end), int32(g, 1));
    emit_item(g, items.index);
    end_counting(g, &items);
    end_counting(g, &groups);
    return true;
}

const fast_path SIMD = {.emit_items = emit_groups};
