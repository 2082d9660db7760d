#include "codegen/threads.h"
#include "kernels/state.h"

counted_loop begin_threads(codegen *g, LLVMValueRef first, LLVMValueRef end, int items_per_block) {
    if (!g->target->is_simt) return begin_counting(g, first, end, int32(g, 1));
    int threads = g->is_fused_part ? MC_FUSED_THREADS : shape_of(g)->threads;
    LLVMValueRef own = ADD(g, first, call_library(g, "mc_thread_number", VALUES(NULL)));
    return begin_counting(g, own, end, items_per_block > threads ? int32(g, threads) : NULL);
}

void emit_barrier(codegen *g) {
    if (g->target->barrier) call_library(g, g->target->barrier, VALUES(NULL));
}

bool has_scratch(const codegen *g) {
    return !g->is_fused_part && g->kernel->ir.form == IR_PER_ITEM && !g->kernel->ir.listing &&
           g->kernel->over == MC_OVER_AGENTS;
}

LLVMValueRef lane_in_warp(codegen *g) {
    if (!g->target->is_simt) return int32(g, 0);
    return AND(g, call_library(g, "mc_thread_number", VALUES(NULL)), int32(g, g->target->warp_width - 1));
}

LLVMValueRef warp_in_block(codegen *g) {
    return LLVMBuildUDiv(g->b, call_library(g, "mc_thread_number", VALUES(NULL)), int32(g, g->target->warp_width), "");
}

LLVMValueRef from_other_lane(const codegen *g, LLVMValueRef value, LLVMValueRef distance) {
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned count = type == g->i32 || LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 1 : 2;
    LLVMValueRef words = LLVMBuildBitCast(g->b, value, LLVMVectorType(g->i32, count), "");
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef word = LLVMBuildExtractElement(g->b, words, int32(g, i), "");
        word = call_intrinsic(g, g->target->exchange_lanes, NULL,
                              VALUES(int32(g, -1), word, distance, int32(g, g->target->warp_width - 1)));
        words = LLVMBuildInsertElement(g->b, words, word, int32(g, i), "");
    }
    return LLVMBuildBitCast(g->b, words, type, "");
}

LLVMValueRef shared_memory(const codegen *g, const char *name, int bytes) {
    LLVMTypeRef type = LLVMArrayType2(g->i8, (uint64_t)bytes);
    const char *symbol = arena_format(g->c->arena, "mc_%s_%d", name, g->number);
    LLVMValueRef memory = g->target->is_simt
                              ? LLVMAddGlobalInAddressSpace(g->module, type, symbol, g->target->shared_space)
                              : local_variable(g, type);
    LLVMSetAlignment(memory, BUFFER_ALIGNMENT);
    if (!g->target->is_simt) return memory;
    LLVMSetInitializer(memory, LLVMGetUndef(type));
    LLVMSetLinkage(memory, LLVMInternalLinkage);
    return LLVMConstAddrSpaceCast(memory, g->pointer);
}

LLVMValueRef launch_memory(const codegen *g) {
    static const char NAME[] = "mc_launch_memory";
    LLVMValueRef memory = LLVMGetNamedGlobal(g->module, NAME);
    if (!memory) {
        memory = LLVMAddGlobalInAddressSpace(g->module, LLVMArrayType2(g->i8, 0), NAME, g->target->shared_space);
        LLVMSetAlignment(memory, BUFFER_ALIGNMENT);
    }
    return LLVMConstAddrSpaceCast(memory, g->pointer);
}

LLVMValueRef warp_scratch(codegen *g) {
    if (g->is_divided) g->scratch = launch_memory(g);
    int warps = (shape_of(g)->threads + g->target->warp_width - 1) / g->target->warp_width;
    if (!g->scratch) g->scratch = shared_memory(g, "scratch", warps * WARP_SCRATCH_BYTES);
    return g->target->is_simt ? offset_by(g, g->scratch, warp_in_block(g), WARP_SCRATCH_BYTES) : g->scratch;
}
