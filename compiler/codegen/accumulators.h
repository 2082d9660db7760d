/* Emits IR_ACCUMULATE and IR_COLLECT, a privatised reduction of integers. A thread accumulates in registers, and adds
 * those to memory once, when the kernel ends:
 *
 *     GPU:   the thread's items -> its warp -> one atomic, on one of the stripes of the accumulators
 *     CPU:   a block's items -> the blocks of one call -> one atomic
 *
 * In memory a word is encoded so that 0 stands for no members, and so that a minimum is an unsigned maximum. The kernel
 * that collects a word clears it again. */
#ifndef MC_CODEGEN_ACCUMULATORS_H
#define MC_CODEGEN_ACCUMULATORS_H

#include "codegen/threads.h"

/* `amount` is an integer, extended from the bits that it needs to 32 or 64. */
void accumulate(codegen *g, const ir_node *node, LLVMValueRef amount);
/* For each lane in the mask. The kernel must call this with one type of vector, at most `calls` times in a block. */
void accumulate_lanes(codegen *g, const ir_node *node, LLVMValueRef amounts, LLVMValueRef mask, int calls);
LLVMValueRef emit_collect(codegen *g, const ir_node *node);

/* Whether a search has found a member already, as far as the words at `memory` tell. */
LLVMValueRef has_found(const codegen *g, LLVMValueRef memory);
LLVMValueRef has_warp_found(codegen *g); /* likewise, among the items that it has run */
LLVMValueRef own_stripe(codegen *g, int buffer, LLVMValueRef block);
/* All threads of the block must reach it. */
void flush_accumulators(codegen *g, LLVMValueRef block);
/* For the CPU's entry point: the words that its blocks use in place of the buffer, and their flush to that. */
LLVMValueRef begin_private_words(const codegen *g);
void flush_private_words(codegen *g, LLVMValueRef words, LLVMValueRef buffer);

#endif
