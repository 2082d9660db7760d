/* Emits a kernel's function. It runs one block: a range of items, each an agent or a cell, that a GPU gives to a block
 * of threads and the CPU to one thread. In outline:
 *
 *     if (an earlier kernel has failed or paused) return;
 *     for (item in block) body(item);      a failing check records its site and ends the item
 */
#ifndef MC_CODEGEN_KERNEL_H
#define MC_CODEGEN_KERNEL_H

#include "codegen/control.h"
#include "codegen/threads.h"

void emit_kernel(codegen *g, int number);
/* Makes the kernel the current one, and emits its function around what `emit_body` emits. */
void emit_function(codegen *g, int number, void (*emit_body)(codegen *g, void *data), void *data);
void emit_block(codegen *g, void *unused); /* the usual body */

/* item.c */
LLVMValueRef in_order(codegen *g, LLVMValueRef place); /* the item at that position in the kernel's order */
void emit_plain_item(codegen *g, LLVMValueRef item);
void emit_item(codegen *g, LLVMValueRef item); /* tries the specialised body first */

/* listing.c, wave.c, reduction.c */
void emit_listing(codegen *g, LLVMValueRef block);
void emit_wave(codegen *g, LLVMValueRef block);
void emit_reduction(codegen *g, LLVMValueRef block);

/* entry.c: how a kernel is called. */
static inline bool takes_block_number(const codegen *g) { return !g->target->is_simt || g->is_fused_part; }
/* Makes the function for one block the current one, and its parameters the buffers. */
void declare_kernel_function(codegen *g);
/* For the CPU: adds the entry point, which calls the current function for a range of blocks. */
void emit_host_entry(codegen *g);

#endif
