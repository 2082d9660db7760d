/* The hooks by which a fast path takes over from plain emission, which knows none of them by name. A target lists the
 * paths that apply to it, and the first that accepts a kernel, block or node emits it. Every hook is optional, and one
 * that declines must have emitted nothing. */
#ifndef MC_CODEGEN_FAST_PATH_H
#define MC_CODEGEN_FAST_PATH_H

#include "codegen/state.h"

typedef struct fast_path {
    bool (*emit_kernel)(codegen *g, int number);
    bool (*emit_items)(codegen *g, LLVMValueRef block); /* all items in one block of an IR_PER_ITEM kernel */
    bool (*emit_node)(codegen *g, const ir_node *node);
    /* Runs as much of an IR_FOR as it can, and returns the member at which the plain loop resumes; or NULL. */
    LLVMValueRef (*begin_loop)(codegen *g, const ir_node *loop);
} fast_path;

/* The head of a loop in which `*path` is each of the target's fast paths. */
#define EACH_FAST_PATH(g)                                                                                              \
    for (const fast_path *const *path = (g)->target->fast_paths; *path && !(g)->kernel->takes_turns; path++)

/* For the targets' lists. WARP_PER_AGENT filters nodes, so it stands before the others that take nodes. */
extern const fast_path PERSISTENT_KERNELS, WARP_PER_AGENT, TILES, NEIGHBOR_LOOPS, PREDICATION, SPECULATION, FAST_MATH;
extern const fast_path BIT_SLICING, COARSENING, SIMD, WORKLISTS;

#endif
