/* runtime/kernels and the painter's, as clang compiled it for each target when the product was built. */
#include "codegen/generator.h"

#define EMBED(name, file)                                                                                              \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" MC_BITCODE_DIR "/" file "\"\n" #name            \
            "_end:\n.byte 0\n.popsection\n")

#pragma GCC visibility push(hidden)
extern const char mc_x86_64_bitcode[], mc_x86_64_bitcode_end[], mc_aarch64_bitcode[], mc_aarch64_bitcode_end[];
extern const char mc_cuda_bitcode[], mc_cuda_bitcode_end[], mc_paint_text[];
#pragma GCC visibility pop

EMBED(mc_x86_64_bitcode, "kernels-x86_64.bc");
EMBED(mc_aarch64_bitcode, "kernels-aarch64.bc");
EMBED(mc_cuda_bitcode, "kernels-cuda.bc");
EMBED(mc_paint_text, "paint.ptx");

const char *mc_paint_ptx(void) { return mc_paint_text; }

static LLVMMemoryBufferRef library_between(const char *first, const char *end) {
    return LLVMCreateMemoryBufferWithMemoryRange(first, (uintptr_t)end - (uintptr_t)first, "kernels", false);
}

LLVMMemoryBufferRef kernel_library(const mc_compile_options *options) {
    if (options->target == MC_TARGET_CUDA) return library_between(mc_cuda_bitcode, mc_cuda_bitcode_end);
#ifdef __aarch64__
    if (options->processor == MC_THIS_PROCESSOR) return library_between(mc_aarch64_bitcode, mc_aarch64_bitcode_end);
#endif
    if (options->processor == MC_AARCH64) return library_between(mc_aarch64_bitcode, mc_aarch64_bitcode_end);
    return library_between(mc_x86_64_bitcode, mc_x86_64_bitcode_end);
}
