/* What the three files that emit a fused kernel share: persistent.c, residency.c and replicas.c. */
#ifndef MC_GPU_PERSISTENT_H
#define MC_GPU_PERSISTENT_H

#include "codegen/kernel.h"
#include "plan/persistent.h"

typedef struct {
    const fused_plan *plan;
    LLVMValueRef *functions; /* the function for each kernel */
    LLVMValueRef *homes;     /* where each buffer lies at the start */
    LLVMValueRef *addresses; /* a variable for each buffer, which swaps change */
    LLVMValueRef seed;
    bool owes_barrier;       /* the first warp has run a kernel by itself since the last one */
    LLVMValueRef round;      /* with replicas: a variable that counts their exchanges */
    LLVMBasicBlockRef ended; /* where they go once the first block has ended */
} fusion;

/* residency.c. The first fills in the homes, and a barrier must follow it. One must come before the second. */
void load_buffers(codegen *g, fusion *f);
void store_buffers(codegen *g, const fusion *f);
LLVMValueRef capacity_of(const codegen *g, LLVMValueRef headers, int population);
void call_part(codegen *g, const fusion *f, int kernel, int argument, LLVMValueRef block); /* on a GPU */

/* replicas.c. The second ends with a barrier. */
LLVMValueRef is_first_block(codegen *g);
void run_divided(codegen *g, const fusion *f, mc_op op);
void end_replicas(codegen *g);

#endif
