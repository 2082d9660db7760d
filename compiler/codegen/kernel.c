#include "codegen/kernel.h"
#include "codegen/accumulators.h"
#include "kernels/state.h"

static void emit_items(codegen *g, LLVMValueRef block) {
    EACH_FAST_PATH(g) if ((*path)->emit_items && (*path)->emit_items(g, block)) return;
    int per_block = shape_of(g)->items_per_block;
    LLVMValueRef count =
        g->kernel->over == MC_OVER_ONE ? int32(g, 1 + g->kernel->ir.helpers) : count_of(g, g->kernel->ir.population);
    if (g->is_fused_part) {
        counted_loop all = begin_threads(g, int32(g, 0), count, MC_MAX_FUSED_AGENTS);
        emit_item(g, in_order(g, all.index));
        end_counting(g, &all);
        return;
    }
    LLVMValueRef first = MUL(g, block, int32(g, per_block));
    LLVMValueRef end = umin(g, ADD(g, first, int32(g, per_block)), count);
    counted_loop items =
        begin_threads(g, first, g->target->is_simt && per_block == shape_of(g)->threads ? count : end, per_block);
    emit_item(g, in_order(g, items.index));
    if (g->kernel->is_search && g->target->is_simt) leave_unless(g, NOT(g, has_warp_found(g)), items.done, false);
    items.stays_rolled = g->target->is_simt;
    end_counting(g, &items);
}

static LLVMValueRef block_number(codegen *g) {
    return takes_block_number(g) ? LLVMGetLastParam(g->function) : call_library(g, "mc_block_number", VALUES(NULL));
}

/* If the launch's argument is 1, the first thread of the first block advances the step counter. */
static void end_step_if_asked(codegen *g) {
    LLVMValueRef place = block_number(g);
    if (g->target->is_simt) place = OR(g, place, call_library(g, "mc_thread_number", VALUES(NULL)));
    counted_loop once = begin_counting(g, place, g->argument, NULL);
    call_library(g, "mc_end_step", VALUES(g->buffers[MC_BUFFER_CONTROL]));
    end_counting(g, &once);
}

void emit_block(codegen *g, void *unused) {
    (void)unused;
    LLVMValueRef block = block_number(g);
    g->work = variable_of(g, int32(g, 0));
    switch (g->kernel->ir.form) {
    case IR_PER_ITEM: (g->kernel->ir.listing ? emit_listing : emit_items)(g, block); break;
    case IR_PER_BLOCK: emit_item(g, block); break;
    case IR_PER_WAVE: emit_wave(g, block); break;
    default: emit_reduction(g, block);
    }
}

/* Returns early if an earlier kernel has halted the step. Where launches overlap, this is also the wait for the
 * previous one. Every other load comes after the branch, which keeps the assembler from moving one ahead of that wait.
 */
static void leave_if_halted(codegen *g, LLVMBasicBlockRef end) {
    bool awaits = g->target->overlaps_launches && !g->is_fused_part;
    LLVMValueRef halt = call_library(g, awaits ? "mc_await_halt" : "mc_halt", VALUES(g->buffers[MC_BUFFER_CONTROL]));
    if (g->kernel->workspace != MC_NONE) acquire_workspace(g);
    if (g->kernel->can_end_step) end_step_if_asked(g);
    if (g->kernel->ignores_halt || g->kernel->ir.form == IR_FUSED) return;
    LLVMValueRef may_run = call_library(g, "mc_may_run", VALUES(halt, int32(g, g->number)));
    /* No thread may skip a barrier that the others reach. */
    if (g->is_fused_part ? g->kernel->ir.form != IR_PER_ITEM || g->kernel->ir.listing
                         : g->target->is_simt && g->kernel->worklist.items)
        may_run = call_library(g, "mc_any_in_block", VALUES(may_run));
    leave_unless(g, may_run, end, true);
}

static void leave_if_found(codegen *g, LLVMBasicBlockRef end) {
    int accumulators = g->kernel->ir.body.last->place->buffer;
    leave_unless(g, NOT(g, has_found(g, own_stripe(g, accumulators, block_number(g)))), end, false);
}

void emit_function(codegen *g, int number, void (*emit_body)(codegen *g, void *data), void *data) {
    g->number = number;
    g->kernel = g->plan->kernels[number];
    g->scratch = NULL;
    g->versioned_loops = g->accumulators.count = 0;
    g->nodes = IR_MAP(g->c->arena, node_code);
    g->vars = IR_MAP(g->c->arena, LLVMValueRef);
    declare_kernel_function(g);
    LLVMPositionBuilderAtEnd(g->entry, new_block(g, "entry"));
    LLVMBasicBlockRef start = new_block(g, "start"), body = new_block(g, "body"), end = new_block(g, "return");
    LLVMPositionBuilderAtEnd(g->b, start);
    lines_begin_kernel(g);
    leave_if_halted(g, end);
    LLVMPositionBuilderAtEnd(g->prologue, LLVMGetInsertBlock(g->b));
    LLVMPositionBuilderAtEnd(g->b, body);
    if (g->kernel->is_search && !g->is_fused_part) leave_if_found(g, end);
    emit_body(g, data);
    continue_at(g, end);
    if (g->accumulators.count) flush_accumulators(g, block_number(g));
    if (g->kernel->workspace != MC_NONE) release_workspace(g);
    LLVMBuildRetVoid(g->b);
    LLVMBuildBr(g->entry, start);
    LLVMBuildBr(g->prologue, body);
    if (!g->target->is_simt) emit_host_entry(g);
}

void emit_kernel(codegen *g, int number) {
    g->kernel = g->plan->kernels[number];
    EACH_FAST_PATH(g) if ((*path)->emit_kernel && (*path)->emit_kernel(g, number)) return;
    emit_function(g, number, emit_block, NULL);
}
