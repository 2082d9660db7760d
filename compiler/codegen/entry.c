/* A kernel's calling convention. A GPU's kernel takes its buffers and the launch's argument, and may have launch
 * bounds. A replicated one then takes its exchange, and a fused part the seed, the host's control block and the block's
 * number. For the CPU, the function of one block also takes the block's number, and an entry point loops over blocks:
 *
 *     void name(void **buffers, int32_t first_block, int32_t end_block, int32_t argument)
 */
#include "codegen/kernel.h"

#include "codegen/accumulators.h"
#include "ir/loops.h"
#include "support/knobs.h"

enum { SHORT_STEP = 80 };

/* Finds the knob's default. It stays MC_NONE unless the kernel loops over agents. */
static void note_default_warps(ir_node *node, void *data) {
    int *warps = data;
    if (node->op == IR_FOR && ir_visits_many(node)) *warps = 32;
    if (node->op == IR_NEAR && *warps == MC_NONE) *warps = 0;
}

/* Roughly in instructions, without rarely taken branches. A loop or a call counts as long. */
static int usual_length(const ir_block *block) {
    int length = 0;
    for (const ir_node *node = block->first; node; node = node->next) {
        if (node->op != IR_IF || node->integer != IR_RARELY_TAKEN) length += usual_length(&node->body[0]);
        length += usual_length(&node->body[1]) + (ir_is_loop(node) || node->name ? SHORT_STEP : 1);
    }
    return length;
}

/* A tree's blocks have equal shares, so it takes twice as long unless all run at once. A short step fits the registers
 * that this leaves, and only its rare branches spill. */
static int warps_for_tree(const codegen *g) {
    const ir_kernel *tree = &g->kernel->ir;
    bool is_full = expected_count(g->c, tree->population) >= (int64_t)IR_REDUCTION_BLOCKS * IR_REDUCTION_THREADS;
    bool is_short = usual_length(&tree->body.last->body[0].last->body[0]) + 4 * tree->state.count < SHORT_STEP;
    return is_full && is_short ? KNOB(g->c, tree->name, "warps", 64, 0, 64) : 0;
}

/* How many warps a multiprocessor must have registers for, or 0 to leave that to the assembler. Left alone, it saves
 * registers by interleaving fewer iterations, which suits only loops whose memory latency many warps can hide. */
static int choose_warps(const codegen *g) {
    if (g->kernel->ir.form == IR_REDUCTION_PART) return warps_for_tree(g);
    int usual = MC_NONE;
    if (has_scratch(g)) ir_walk(&g->kernel->ir.body, note_default_warps, &usual);
    if (usual == 0 && !is_single(g) && !g->kernel->takes_turns) usual = 32; /* else it takes too many for doubles */
    if (g->kernel->takes_turns && g->kernel->is_cooperative) usual = g->kernel->lacks_registers ? 32 : 0;
    if (usual == MC_NONE) return 0;
    return KNOB(g->c, g->kernel->ir.name, "warps", is_warp_per_agent(g) ? 16 : usual, 0, 16, 24, 32, 40, 48);
}

/* Every kernel has enough registers for 256 threads. For more, the assembler must know how many share them. */
static void mark_as_kernel(const codegen *g, int threads) {
    LLVMSetFunctionCallConv(g->function, g->target->kernel_convention);
    int warps = choose_warps(g);
    if (threads > 256 || warps) set_launch_bound(g, g->target->max_threads, threads);
    if (warps) set_launch_bound(g, g->target->min_blocks, (warps * g->target->warp_width + threads - 1) / threads);
}

static void add_function(codegen *g, const char *name, LLVMTypeRef *parameters, unsigned count) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(g->context), parameters, count, false);
    g->function = LLVMAddFunction(g->module, name, type);
    add_attribute(g, g->function, LLVMAttributeFunctionIndex, "nounwind");
}

void declare_kernel_function(codegen *g) {
    const mc_kernel *kernel = shape_of(g);
    unsigned count = (unsigned)kernel->buffer_count;
    LLVMTypeRef *parameters = NEW_ARRAY(g->c->arena, LLVMTypeRef, count + 4), *next = parameters;
    while (next < parameters + count) *next++ = g->pointer;
    *next++ = g->i32;
    if (g->is_fused_part) *next++ = g->i64, *next++ = g->pointer;
    if (takes_block_number(g)) *next++ = g->i32;
    if (kernel->exchange_bytes) *next++ = g->pointer;
    const char *name = takes_block_number(g) ? arena_format(g->c->arena, "%s.block", kernel->name) : kernel->name;
    add_function(g, name, parameters, (unsigned)(next - parameters));
    if (g->target->is_simt) add_attribute(g, g->function, LLVMAttributeFunctionIndex, "convergent");
    if (takes_block_number(g)) {
        add_attribute(g, g->function, LLVMAttributeFunctionIndex, "alwaysinline");
        LLVMSetLinkage(g->function, LLVMInternalLinkage);
    } else {
        mark_as_kernel(g, kernel->threads);
    }
    g->argument = LLVMGetParam(g->function, count);
    g->buffers = NEW_ARRAY(g->c->arena, LLVMValueRef, g->plan->program.buffer_count);
    for (unsigned i = 0; i < count; i++) {
        g->buffers[kernel->buffers[i]] = LLVMGetParam(g->function, i);
        /* In these, threads read what others wrote before the last barrier. A fused part may reach the control block
         * by two addresses. */
        if (g->kernel->ir.form != IR_PER_WAVE && g->kernel->ir.form != IR_FUSED && !g->kernel->ir.listing &&
            !g->kernel->is_cooperative && !(g->is_fused_part && kernel->buffers[i] == MC_BUFFER_CONTROL))
            add_attribute(g, g->function, i + 1, "noalias");
        LLVMSetParamAlignment(LLVMGetParam(g->function, i), BUFFER_ALIGNMENT);
    }
    g->seed = g->is_fused_part ? LLVMGetParam(g->function, count + 1) : NULL;
    g->stored_control = g->is_fused_part ? LLVMGetParam(g->function, count + 2) : g->buffers[MC_BUFFER_CONTROL];
}

void emit_host_entry(codegen *g) {
    const mc_kernel *kernel = shape_of(g);
    LLVMValueRef one_block = g->function;
    add_function(g, kernel->name, (LLVMTypeRef[]){g->pointer, g->i32, g->i32, g->i32}, 4);
    LLVMPositionBuilderAtEnd(g->b, new_block(g, "entry"));
    LLVMValueRef *args = NEW_ARRAY(g->c->arena, LLVMValueRef, kernel->buffer_count + 2);
    LLVMValueRef words = NULL, accumulators = NULL;
    for (int i = 0; i < kernel->buffer_count; i++) {
        args[i] = LOAD(g, g->pointer, offset_by(g, LLVMGetParam(g->function, 0), int64(g, i), sizeof(void *)));
        if (!g->accumulators.count || kernel->buffers[i] != g->accumulators.items[0].node->place->buffer) continue;
        accumulators = args[i];
        args[i] = words = begin_private_words(g);
    }
    bool runs_once = kernel->over == MC_OVER_ONE;
    counted_loop blocks = begin_counting(g, runs_once ? int32(g, 0) : LLVMGetParam(g->function, 1),
                                         LLVMGetParam(g->function, 2), runs_once ? NULL : int32(g, 1));
    if (g->kernel->is_search && words) leave_unless(g, NOT(g, has_found(g, accumulators)), blocks.done, false);
    args[kernel->buffer_count] = LLVMGetLastParam(g->function);
    args[kernel->buffer_count + 1] = blocks.index;
    CALL(g, one_block, args, (unsigned)kernel->buffer_count + 2);
    end_counting(g, &blocks);
    if (words) flush_private_words(g, words, accumulators);
    LLVMBuildRetVoid(g->b);
}
