/* runtime/kernels and the painter's, as clang compiled it for each target when the product was built. */
#include "codegen/generator.h"

#define EMBED(name, file)                                                                                              \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" MC_BITCODE_DIR "/" file "\"\n" #name            \
            "_end:\n.byte 0\n.popsection\n")

#pragma GCC visibility push(hidden)
extern const char mc_cpu_bitcode[], mc_cpu_bitcode_end[], mc_cuda_bitcode[], mc_cuda_bitcode_end[], mc_paint_text[];
#pragma GCC visibility pop

EMBED(mc_cpu_bitcode, "kernels-cpu.bc");
EMBED(mc_cuda_bitcode, "kernels-cuda.bc");
EMBED(mc_paint_text, "paint.ptx");

const char *mc_paint_ptx(void) { return mc_paint_text; }

LLVMMemoryBufferRef kernel_library(bool gpu) {
    const char *first = gpu ? mc_cuda_bitcode : mc_cpu_bitcode, *end = gpu ? mc_cuda_bitcode_end : mc_cpu_bitcode_end;
    return LLVMCreateMemoryBufferWithMemoryRange(first, (uintptr_t)end - (uintptr_t)first, "kernels", false);
}
