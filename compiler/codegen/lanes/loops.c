/* Loops go on while any lane does. */
#include "codegen/lanes/lanes.h"

static void note_doubts(ir_node *node, void *found) { *(bool *)found |= node->op == IR_CHECK || node->name; }

/* Only a loop over agents is sure to end, whatever checks have failed. */
void emit_lane_turn(lanes *l, const ir_node *loop, LLVMValueRef mask) {
    bool doubts = false;
    ir_walk(&loop->body[0], note_doubts, &doubts);
    l->doubts += doubts; /* those of the turn before */
    int settled = l->settled;
    LLVMValueRef outer = l->mask;
    if (loop->population == MC_NONE) settle_doubts(l);
    poll_now_and_then(l->g, loop);
    l->mask = mask;
    clear_lane_vars(l, &loop->body[0], loop);
    emit_lane_block(l, &loop->body[0], mask, true);
    l->mask = outer;
    l->settled = settled;
}

/* Leaves the loop once exits have taken all its lanes. */
LLVMValueRef lanes_for_turn(lanes *l, const ir_node *loop, LLVMValueRef mask, LLVMBasicBlockRef done) {
    LLVMValueRef inside = still_inside(l, loop, mask);
    if (inside != mask) leave_unless(l->g, any_lane(l, inside), done, false);
    return inside;
}

static void emit_common_loop(lanes *l, const ir_node *loop, LLVMBasicBlockRef done) {
    codegen *g = l->g;
    LLVMTypeRef type = ir_fits_32_bits(loop->range) ? g->i32 : g->i64;
    LLVMValueRef first = loop->op == IR_FOR ? value_of(g, loop->arg[0]) : int64(g, 0);
    LLVMValueRef last = loop->op == IR_FOR ? value_of(g, loop->arg[1]) : NULL, counter = local_variable(g, type);
    if (last) leave_unless(g, LLVMBuildICmp(g->b, LLVMIntSLE, first, last, ""), done, false);
    LLVMBuildStore(g->b, convert(g, first, type), counter);
    LLVMBasicBlockRef turn = new_block(g, "turn");
    continue_at(g, turn);
    LLVMValueRef now = LLVMBuildLoad2(g->b, type, counter, "");
    code_of(g, loop)->value = widen(g, now, loop->range);
    emit_lane_turn(l, loop, lanes_for_turn(l, loop, l->mask, done));
    if (last) leave_unless(g, LLVMBuildICmp(g->b, LLVMIntSLT, now, convert(g, last, type), ""), done, false);
    LLVMBuildStore(g->b, LLVMBuildNSWAdd(g->b, now, LLVMConstInt(type, 1, false), ""), counter);
    jump(g, turn);
}

static void emit_uneven_loop(lanes *l, const ir_node *loop, LLVMBasicBlockRef done) {
    codegen *g = l->g;
    const ir_node *from = loop->arg[0], *to = loop->arg[1];
    bool is_common = form_of(l, loop) == LANES_UNIFORM;
    LLVMTypeRef type = lanes_of(l, ir_fits_32_bits(from->range) && ir_fits_32_bits(to->range) ? g->i32 : g->i64);
    LLVMValueRef first = vector_as(l, from, type), last = vector_as(l, to, type);
    LLVMValueRef running = mask_variable(l, both(l, l->mask, LLVMBuildICmp(g->b, LLVMIntSLE, first, last, "")));
    LLVMValueRef counter = local_variable(g, g->i64);
    LLVMBuildStore(g->b, int64(g, 0), counter);
    LLVMBasicBlockRef turn = new_block(g, "turn");
    continue_at(g, turn);
    LLVMValueRef mask = still_inside(l, loop, read_mask(l, running)), turns = LLVMBuildLoad2(g->b, g->i64, counter, "");
    leave_unless(g, any_lane(l, mask), done, false);
    LLVMValueRef now = LLVMBuildAdd(g->b, first, broadcast(l, convert(g, turns, LLVMGetElementType(type))), "");
    if (is_common) code_of(g, loop)->value = LLVMBuildAdd(g->b, value_of(g, from), turns, "");
    else lane_node_of(l, loop)->vector = recast(l, now, true, lane_type(l, IR_INT, loop->range));
    emit_lane_turn(l, loop, mask);
    LLVMBuildStore(g->b, both(l, mask, LLVMBuildICmp(g->b, LLVMIntSLT, now, last, "")), running);
    LLVMBuildStore(g->b, LLVMBuildAdd(g->b, turns, int64(g, 1), ""), counter);
    jump(g, turn);
}

void emit_lane_loop(lanes *l, const ir_node *loop) {
    LLVMBasicBlockRef done = new_block(l->g, "done");
    if (lane_node_of(l, loop)->diverges) emit_uneven_loop(l, loop, done);
    else emit_common_loop(l, loop, done);
    continue_at(l->g, done);
}
