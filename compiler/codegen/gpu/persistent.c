/* Emits a persistent kernel: one block that does the work of several launches, or of many whole steps, for a model so
 * small that launching would take most of the time. plan/persistent.c chooses what to fuse.
 *
 *     launch a; swap x, y; launch b   =>   a(x, y); barrier; swap the pointers; b(x, y); barrier
 *
 * On a GPU each kernel is emitted again, as a function for all of the block's threads. The CPU calls its entry point.
 */
#include "codegen/gpu/persistent.h"
#include "kernels/state.h"

/* As many blocks as the host would launch, except that on a GPU one call runs all the items of a per-item kernel, or a
 * whole reduction. */
static LLVMValueRef block_count(codegen *g, int number) {
    const mc_kernel *shape = &g->plan->program.kernels[number];
    const planned_kernel *kernel = g->plan->kernels[number];
    bool takes_all = kernel->ir.form == IR_REDUCTION_PART || (kernel->ir.form == IR_PER_ITEM && !kernel->ir.listing);
    if (shape->over == MC_OVER_ONE || (g->target->is_simt && takes_all)) return int32(g, 1);
    return call_library(g, "mc_blocks_for",
                        VALUES(header_of(g, shape->population), int32(g, shape->over == MC_OVER_CELLS),
                               int32(g, shape->over != MC_OVER_AGENTS), int32(g, shape->items_per_block),
                               int32(g, shape->max_blocks)));
}

static bool fits_one_warp(const codegen *g, const planned_kernel *kernel) {
    return kernel->ir.form == IR_PER_ITEM && kernel->over == MC_OVER_ONE && !kernel->ir.listing &&
           kernel->ir.helpers < g->target->warp_width;
}

/* Between two kernels that the first warp runs by itself, the others need not be waited for. */
static void launch_on_gpu(codegen *g, fusion *f, mc_op op) {
    if (!f->functions[op.first]) return;
    bool is_for_one_warp = fits_one_warp(g, g->plan->kernels[op.first]);
    if (f->owes_barrier && !is_for_one_warp) emit_barrier(g);
    f->owes_barrier = is_for_one_warp;
    if (is_for_one_warp) {
        counted_loop first_warp = begin_counting(g, warp_in_block(g), int32(g, 1), NULL);
        call_part(g, f, op.first, op.second, int32(g, 0));
        call_library(g, "mc_gather_lanes", VALUES(NULL));
        end_counting(g, &first_warp);
    } else if (f->plan->divided && f->plan->divided[op.first]) {
        run_divided(g, f, op);
    } else {
        counted_loop blocks = begin_counting(g, int32(g, 0), block_count(g, op.first), int32(g, 1));
        call_part(g, f, op.first, op.second, blocks.index);
        emit_barrier(g);
        end_rolled(g, blocks);
    }
}

static void launch_on_cpu(codegen *g, fusion *f, mc_op op) {
    const mc_kernel *shape = &g->plan->program.kernels[op.first];
    LLVMValueRef list = local_variable(g, LLVMArrayType2(g->pointer, (uint64_t)shape->buffer_count));
    for (int i = 0; i < shape->buffer_count; i++)
        LLVMBuildStore(g->b, load_variable(g, f->addresses[shape->buffers[i]]),
                       offset_by(g, list, int32(g, i), sizeof(void *)));
    LLVMValueRef args[] = {list, int32(g, 0), block_count(g, op.first), int32(g, op.second)};
    CALL(g, f->functions[op.first], args, COUNT_OF(args));
}

static void emit_ops(codegen *g, fusion *f, mc_routine part) {
    for (const mc_op *op = part.ops; op < part.ops + part.op_count; op++) {
        if (op->kind == MC_LAUNCH) {
            (g->target->is_simt ? launch_on_gpu : launch_on_cpu)(g, f, *op);
            continue;
        }
        LLVMValueRef first = load_variable(g, f->addresses[op->first]);
        LLVMBuildStore(g->b, load_variable(g, f->addresses[op->second]), f->addresses[op->first]);
        LLVMBuildStore(g->b, first, f->addresses[op->second]);
    }
}

/* The launch's argument is the number of steps. Each runs the step's routine, records a row if one is due, and tests
 * whether to stop. Of replicas, all but the first run only that routine, until the first has ended. */
static void emit_steps(codegen *g, fusion *f) {
    const mc_routine *parts = f->plan->parts;
    LLVMValueRef control = f->homes[MC_BUFFER_CONTROL];
    LLVMValueRef row_due =
        variable_of(g, call_library(g, "mc_next_row_due", VALUES(g->buffers[MC_BUFFER_CONTROL], int32(g, 0))));
    emit_barrier(g);
    LLVMValueRef end = f->plan->divided ? SELECT(g, is_first_block(g), g->argument, int32(g, INT32_MAX)) : g->argument;
    counted_loop steps = begin_counting(g, int32(g, 0), end, int32(g, 1));
    emit_ops(g, f, parts[0]);
    if (f->plan->divided) {
        if (f->owes_barrier) emit_barrier(g);
        f->owes_barrier = false;
        leave_unless(g, is_first_block(g), steps.next, false);
    }

    LLVMBasicBlockRef recorded = new_block(g, "recorded");
    LLVMValueRef made = ADD(g, steps.index, int32(g, 1));
    bool owed_barrier = f->owes_barrier;
    leave_unless(g, ICMP(g, EQ, made, load_variable(g, row_due)), recorded, false);
    LLVMBuildStore(g->b, call_library(g, "mc_next_row_due", VALUES(control, made)), row_due);
    emit_ops(g, f, parts[MC_ROUTINE_RECORD - MC_ROUTINE_STEP]);
    continue_at(g, recorded);
    f->owes_barrier |= owed_barrier;

    emit_ops(g, f, parts[MC_ROUTINE_STOP - MC_ROUTINE_STEP]);
    const char *may_go_on = g->target->is_simt ? "mc_may_block_go_on" : "mc_may_go_on";
    leave_unless(g, call_library(g, may_go_on, VALUES(control)), steps.done, true);
    end_rolled(g, steps);
    if (f->plan->divided) end_replicas(g);
    store_buffers(g, f);
}

/* On a GPU, a new function that runs one block of the kernel with MC_FUSED_THREADS threads, or one agent of a divided
 * rule with a warp; or NULL if the kernel before has done its work. */
static LLVMValueRef function_to_call(codegen *g, int number) {
    if (!g->target->is_simt) {
        LLVMValueRef entry = LLVMGetNamedFunction(g->module, g->plan->program.kernels[number].name);
        add_attribute(g, entry, LLVMAttributeFunctionIndex, "noinline");
        return entry;
    }
    if (g->plan->kernels[number]->ir.form == IR_REDUCTION_MERGE) return NULL;
    g->is_fused_part = true;
    g->is_divided = g->fused->divided && g->fused->divided[number];
    emit_function(g, number, emit_block, NULL);
    g->is_fused_part = g->is_divided = false;
    return g->function;
}

static LLVMValueRef *prepare_fused_parts(codegen *g, const fused_plan *fused) {
    LLVMValueRef *functions = NEW_ARRAY(g->c->arena, LLVMValueRef, g->plan->program.kernel_count);
    int record_words = 0;
    for (const mc_routine *part = fused->parts; part < fused->parts + fused->part_count; part++)
        for (const mc_op *op = part->ops; op < part->ops + part->op_count; op++)
            if (op->kind == MC_LAUNCH && g->plan->kernels[op->first]->ir.state.count >= record_words)
                record_words = g->plan->kernels[op->first]->ir.state.count + 1;
    g->fused = fused;
    g->reduction_memory =
        g->target->is_simt ? shared_memory(g, "partials", g->target->warp_width * 8 * record_words) : NULL;
    for (const mc_routine *part = fused->parts; part < fused->parts + fused->part_count; part++)
        for (const mc_op *op = part->ops; op < part->ops + part->op_count; op++)
            if (op->kind == MC_LAUNCH && !functions[op->first]) functions[op->first] = function_to_call(g, op->first);
    g->fused = NULL;
    return functions;
}

static void emit_fused(codegen *g, void *functions) {
    const mc_kernel *shape = shape_of(g);
    int buffers = g->plan->program.buffer_count;
    fusion f = {.plan = fused_plan_of(g->kernel),
                .functions = functions,
                .homes = NEW_ARRAY(g->c->arena, LLVMValueRef, buffers),
                .addresses = NEW_ARRAY(g->c->arena, LLVMValueRef, buffers),
                .seed = LOAD(g, g->i64, offset_by(g, g->stored_control, int64(g, offsetof(mc_control, seed)), 1)),
                .round = variable_of(g, int32(g, 0)),
                .ended = new_block(g, "ended")};
    load_buffers(g, &f);
    for (const int32_t *buffer = shape->buffers; buffer < shape->buffers + shape->buffer_count; buffer++)
        f.addresses[*buffer] = variable_of(g, f.homes[*buffer]);
    if (f.plan->part_count == ROUTINES_IN_STEP) emit_steps(g, &f);
    else emit_ops(g, &f, f.plan->parts[0]);
    continue_at(g, f.ended);
}

static bool emit_if_fused(codegen *g, int number) {
    const planned_kernel *kernel = g->plan->kernels[number];
    if (kernel->ir.form != IR_FUSED) return false;
    g->number = number;
    emit_function(g, number, emit_fused, (void *)prepare_fused_parts(g, fused_plan_of(kernel)));
    return true;
}

const fast_path PERSISTENT_KERNELS = {.emit_kernel = emit_if_fused};
