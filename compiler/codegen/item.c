/* Emits a kernel's body for one item. A kernel may also have a specialised body, which is branch-free and valid for
 * nearly all items (see plan/specialise.c). That is a form of loop versioning, with the plain body as the fallback:
 *
 *     if (item is in the interior && the checks hold) specialised(item); else plain(item);
 */
#include "codegen/kernel.h"
#include "kernels/state.h"
#include "store/sorting.h"

static void emit_failure(codegen *g) {
    const planned_kernel *kernel = g->kernel;
    LLVMValueRef rank = kernel->ir.form == IR_PER_BLOCK ? int32(g, 0) : g->item;
    if (kernel->ranks != MC_NONE) rank = LOAD(g, g->i32, offset_by(g, g->buffers[kernel->ranks], rank, 4));
    if (kernel->failing_rank) rank = read_var(g, kernel->failing_rank, NULL);
    const sorting *s = kernel->ir.sorting;
    if (s && s->token)
        call_library(g, "mc_sort_fail",
                     VALUES(g->buffers[s->scratch->keys], count_of(g, s->members), g->buffers[s->bounds],
                            int32(g, s->groups != MC_NONE), rank, g->failure.site));
    else if (kernel->ir.listing)
        call_library(g, "mc_fail_later", VALUES(g->buffers[kernel->result], rank, g->failure.site));
    else call_library(g, "mc_fail", VALUES(g->buffers[MC_BUFFER_CONTROL], int32(g, g->number), rank, g->failure.site));
}

/* Lanes that leave an item's loops at different times would otherwise go on to their next items apart. */
static bool must_reconverge(const codegen *g) {
    return g->target->is_simt && g->kernel->ir.form == IR_PER_ITEM && !g->is_fused_part && !g->kernel->coarsening &&
           !g->kernel->takes_turns && !g->kernel->ir.listing && shape_of(g)->items_per_block > shape_of(g)->threads;
}

void emit_plain_item(codegen *g, LLVMValueRef item) {
    const ir_block *body = &g->kernel->ir.body;
    LLVMBasicBlockRef done = g->abandoned = new_block(g, "finished");
    LLVMValueRef lanes = must_reconverge(g) ? call_library(g, "mc_present_lanes", VALUES(NULL)) : NULL;
    g->item = item;
    new_failure_path(g);
    poll_before_item(g, body, item);
    clear_vars(g, body, 0);
    emit_nodes(g, body->first, NULL);
    jump_and_resume(g, done, g->failure.block);
    emit_failure(g);
    continue_at(g, done);
    if (lanes) call_library(g, "mc_any_lane", VALUES(lanes, LLVMConstNull(g->i1)));
}

/* Agents that read nearby cells run in cell order. Few of them run after the first round of a repeated rule, and
 * finding those is cheapest in slot order. */
LLVMValueRef in_order(codegen *g, LLVMValueRef place) {
    if (g->kernel->order == MC_NONE) return place;
    LLVMValueRef listed = LOAD(g, g->i32, offset_by(g, g->buffers[g->kernel->order], place, 8));
    if (g->kernel->ir.form != IR_PER_ITEM) return listed;
    ir_place pass = ir_buffer_place(MC_BUFFER_CONTROL, offsetof(mc_control, pass), IR_I32);
    return SELECT(g, LLVMBuildIsNull(g->b, emit_input(g, &pass), ""), listed, place);
}

static LLVMValueRef is_in_box(const codegen *g, const ir_box *box) {
    LLVMValueRef inside = LLVMConstAllOnes(g->i1), rest = g->item;
    for (int axis = 0; axis < box->axes; axis++) {
        LLVMValueRef size = int32(g, box->size[axis]), length = int32(g, box->last[axis] - box->first[axis] + 1);
        LLVMValueRef at = axis + 1 < box->axes ? LLVMBuildURem(g->b, rest, size, "") : rest;
        LLVMValueRef into = SUB(g, at, int32(g, box->first[axis]));
        if (length != size) inside = AND(g, inside, ICMP(g, ULT, into, length));
        rest = LLVMBuildUDiv(g->b, rest, size, "");
    }
    return inside;
}

/* Consecutive checks are combined into one branch, just before the first node that relies on them. */
static void emit_specialised(codegen *g, const ir_specialised_body *specialised, LLVMBasicBlockRef plain) {
    LLVMValueRef always = LLVMConstAllOnes(g->i1), holds = always;
    leave_unless(g, is_in_box(g, &specialised->box), plain, true);
    for (const ir_node *node = specialised->body.first; node; node = node->next) {
        bool relies = is_output(node) || node->op == IR_CALL || (node->op == IR_LOAD && node->integer != IR_CONTIGUOUS);
        if (relies && holds != always) leave_unless(g, holds, plain, true);
        if (relies) holds = always;
        if (node->op == IR_CHECK) holds = AND(g, holds, value_of(g, node->arg[0]));
        else emit_node(g, node, NULL);
    }
}

void emit_item(codegen *g, LLVMValueRef item) {
    if (!g->kernel->specialised) {
        emit_plain_item(g, item);
        return;
    }
    LLVMBasicBlockRef plain = new_block(g, "plain"), done = new_block(g, "done");
    g->item = item;
    emit_specialised(g, g->kernel->specialised, plain);
    jump_and_resume(g, done, plain);
    emit_plain_item(g, item);
    continue_at(g, done);
}
