/* The list of a block's flagged agents; see worklists.c. */
#ifndef MC_CODEGEN_WORKLISTS_H
#define MC_CODEGEN_WORKLISTS_H

#include "codegen/state.h"

enum { SPARE_LIST_ENTRIES = 64 }; /* the CPU writes and reads past a list's end */

typedef struct {
    LLVMValueRef first;   /* the block's first item */
    LLVMValueRef entries; /* offsets from that, of 16 bits */
    LLVMValueRef length;
    LLVMValueRef takes_all; /* if true, each entry is its own place, and none has been written */
} block_worklist;

block_worklist list_block(codegen *g, LLVMValueRef block);
LLVMValueRef listed_item(codegen *g, const block_worklist *list, LLVMValueRef place);

#endif
