/* Emits a hoisted count that also lists its members (a kernel with a `listing`). A block stores the count of each of
 * its items, and then takes their prefix sum; see kernels/algorithms/scan.c. */
#include "codegen/kernel.h"
#include "kernels/state.h"

static void emit_range(codegen *g, counted_loop items) {
    emit_item(g, items.index);
    end_counting(g, &items);
}

/* Each of a GPU's threads takes adjacent items, so that only its first waits for memory. */
static void emit_in_runs(codegen *g, LLVMValueRef first, LLVMValueRef end) {
    LLVMValueRef length = int32(g, shape_of(g)->items_per_block / MC_SCAN_THREADS);
    counted_loop thread = begin_threads(g, int32(g, 0), int32(g, MC_SCAN_THREADS), MC_SCAN_THREADS);
    LLVMValueRef own = ADD(g, first, MUL(g, thread.index, length));
    emit_range(g, begin_counting(g, own, umin(g, ADD(g, own, length), end), int32(g, 1)));
    end_counting(g, &thread);
}

static void emit_counts(codegen *g, LLVMValueRef block, LLVMValueRef first, LLVMValueRef end) {
    int tile = shape_of(g)->items_per_block;
    EACH_FAST_PATH(g) if ((*path)->emit_items && (*path)->emit_items(g, block)) return;
    if (g->target->is_simt && tile > MC_SCAN_TILE) emit_in_runs(g, first, end);
    else emit_range(g, begin_threads(g, first, end, tile));
}

void emit_listing(codegen *g, LLVMValueRef block) {
    const tally *t = g->kernel->ir.listing;
    int tile = shape_of(g)->items_per_block;
    LLVMValueRef count = count_of(g, g->kernel->ir.population), counts = g->buffers[t->counts];
    LLVMValueRef first = MUL(g, block, int32(g, tile)), end = umin(g, ADD(g, first, int32(g, tile)), count);
    /* Flags are read only by their own block. */
    if (t->is_of_flags && !g->is_fused_part)
        g->buffers[t->counts] =
            offset_by(g, shared_memory(g, "flags", tile), SUB(g, int64(g, 0), convert(g, first, g->i64)), 1);
    emit_counts(g, block, first, end);
    emit_barrier(g);
    LLVMValueRef local = g->buffers[t->local], tiles = g->buffers[t->tiles], state = g->buffers[t->state];
    if (t->is_of_flags)
        call_library(g, "mc_scan_flags",
                     VALUES(count, offset_by(g, g->buffers[t->counts], first, 1), local, tiles, state, block,
                            int32(g, __builtin_ctz((unsigned)tile))));
    else call_library(g, "mc_scan", VALUES(count, counts, local, tiles, state, block));
    g->buffers[t->counts] = counts;
}
