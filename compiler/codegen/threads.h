/* The threads of a block, the lanes of a warp, and the fast memory that they share. On the CPU a block and a warp are
 * both one thread, and that memory is its stack. */
#ifndef MC_CODEGEN_THREADS_H
#define MC_CODEGEN_THREADS_H

#include "codegen/build.h"

/* Over the items first...end of a block: a GPU's threads share them out, and the CPU loops over them. */
counted_loop begin_threads(codegen *g, LLVMValueRef first, LLVMValueRef end, int items_per_block);
void emit_barrier(codegen *g);
LLVMValueRef lane_in_warp(codegen *g);
LLVMValueRef warp_in_block(codegen *g); /* on a GPU */
/* On a GPU: the value, of 32 or 64 bits, in the lane whose number differs by that exclusive or. */
LLVMValueRef from_other_lane(const codegen *g, LLVMValueRef value, LLVMValueRef distance);
/* The scratch is WARP_SCRATCH_BYTES of shared memory that a warp has to itself. Only innermost loops use it, so one
 * piece serves a whole kernel. */
bool has_scratch(const codegen *g);
LLVMValueRef warp_scratch(codegen *g);
LLVMValueRef shared_memory(const codegen *g, const char *name, int bytes); /* of a block */
LLVMValueRef launch_memory(const codegen *g); /* the mc_kernel.shared_bytes that a GPU gives each block at the launch */

#endif
