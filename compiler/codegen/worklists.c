/* Emits a kernel that runs only for the agents that have a flag; see plan/worklists.c. Each block makes its own list in
 * shared memory, so nothing is kept between launches, and agents may be moved or removed meanwhile.
 *
 *     length = first round ? count : list the flagged;  for (i in 0...length) body(first + (first round ? i : list[i]))
 */
#include "codegen/worklists.h"
#include "codegen/kernel.h"
#include "kernels/state.h"
#include "plan/frontier.h"

#include <limits.h>

enum { PREFETCH_DISTANCE = 32 };

static LLVMValueRef list_flagged(codegen *g, LLVMValueRef first, LLVMValueRef count, LLVMValueRef list) {
    int bytes = buffer_bytes(g, g->kernel->worklist.flags);
    LLVMValueRef flags = offset_by(g, g->buffers[g->kernel->worklist.flags], first, bytes);
    LLVMValueRef threads = int32(g, shape_of(g)->threads);
    if (bytes == 1) return call_library(g, "mc_list_flagged", VALUES(flags, count, list, threads));
    return call_library(g, "mc_list_nonzero", VALUES(flags, int32(g, bytes / 4), count, list, threads));
}

block_worklist list_block(codegen *g, LLVMValueRef block) {
    int per_block = g->kernel->worklist.items;
    LLVMValueRef first = MUL(g, block, int32(g, per_block)), all = count_of(g, g->kernel->ir.population);
    LLVMValueRef count = umin(g, SUB(g, all, umin(g, first, all)), int32(g, per_block));
    LLVMValueRef takes_all = LLVMConstNull(g->i1), length = variable_of(g, count);
    ir_place pass = ir_buffer_place(MC_BUFFER_CONTROL, offsetof(mc_control, pass), IR_I32);
    if (g->kernel->worklist.starts_with_all) takes_all = LLVMBuildIsNull(g->b, emit_input(g, &pass), "");

    LLVMValueRef list = shared_memory(g, "worklist", (int)sizeof(uint16_t) * (per_block + SPARE_LIST_ENTRIES));
    LLVMBasicBlockRef listed = new_block(g, "listed");
    leave_unless(g, NOT(g, takes_all), listed, false);
    LLVMBuildStore(g->b, list_flagged(g, first, count, list), length);
    continue_at(g, listed);
    return (block_worklist){first, list, load_variable(g, length), takes_all};
}

LLVMValueRef listed_item(codegen *g, const block_worklist *list, LLVMValueRef place) {
    LLVMValueRef entry = LOAD(g, stored_type(g, IR_U16), offset_by(g, list->entries, place, sizeof(uint16_t)));
    return ADD(g, list->first, SELECT(g, list->takes_all, place, LLVMBuildZExt(g->b, entry, g->i32, "")));
}

static void emit_prefetches(codegen *g, const block_worklist *list, LLVMValueRef place) {
    if (!g->target->needs_prefetch || !g->kernel->worklist.prefetches.first) return;
    LLVMValueRef later = ADD(g, place, int32(g, PREFETCH_DISTANCE));
    g->item = listed_item(g, list, umin(g, later, SUB(g, list->length, int32(g, 1))));
    emit_nodes(g, g->kernel->worklist.prefetches.first, NULL);
}

/* A frontier's list is kept between launches, and each block takes a share of it; see kernels/algorithms/frontier.c. */
static void emit_due_items(codegen *g, LLVMValueRef block) {
    const frontier *f = g->kernel->frontier;
    ir_place place = ir_buffer_place(MC_BUFFER_CONTROL, offsetof(mc_control, pass), IR_I32);
    LLVMValueRef pass = emit_input(g, &place), state = g->buffers[f->state];
    LLVMValueRef is_listed = call_library(g, "mc_is_listed", VALUES(state, pass));
    LLVMValueRef share =
        call_library(g, "mc_share_of_frontier", VALUES(state, count_of(g, g->kernel->ir.population), block, pass));
    if (g->number != f->committer) call_library(g, "mc_empty_next_segment", VALUES(state, block, pass));
    LLVMValueRef end = convert(g, LLVMBuildLShr(g->b, share, int64(g, 32), ""), g->i32);
    counted_loop places = begin_threads(g, convert(g, share, g->i32), end, INT_MAX);
    emit_plain_item(g, call_library(g, "mc_due_at", VALUES(g->buffers[f->queue], places.index, is_listed)));
    end_rolled(g, places);
}

/* SIMD code takes the list in groups by itself. */
static bool emit_listed_items(codegen *g, LLVMValueRef block) {
    if (!g->kernel->worklist.items || g->is_fused_part || g->kernel->simd_width > 1) return false;
    if (g->kernel->frontier) {
        emit_due_items(g, block);
        return true;
    }
    block_worklist list = list_block(g, block);
    counted_loop places = begin_threads(g, int32(g, 0), list.length, g->kernel->worklist.items);
    emit_prefetches(g, &list, places.index);
    LLVMValueRef item = listed_item(g, &list, places.index);
    emit_plain_item(g, g->kernel->worklist.starts_with_all ? in_order(g, item) : item);
    end_counting(g, &places);
    return true;
}

const fast_path WORKLISTS = {.emit_items = emit_listed_items};
