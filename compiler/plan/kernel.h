/* A kernel with all that the planner has decided about it, which is what the code generator works from. */
#ifndef MC_PLAN_KERNEL_H
#define MC_PLAN_KERNEL_H

#include "passes/interior.h"
#include "store/store.h"

/* A thread's arrays are local memory up to the target's limit. More go to the workspace, a buffer that starts with its
 * locks; see codegen/workspace.c. */
enum { WORKSPACE_BYTES = 1 << 30, WORKSPACE_LOCK_BYTES = 1 << 14, WORKSPACE_ELEMENT_BYTES = 8 };
enum { ROUTINES_IN_STEP = MC_ROUTINE_STOP - MC_ROUTINE_STEP + 1 };

typedef struct {
    ir_kernel ir;
    mc_over over;
    mc_purpose purpose;
    const char *owner;            /* as errors name it */
    int error_population;         /* the population of the agent that they name, or MC_NONE */
    int ranks;                    /* the buffer that names a failing agent, or MC_NONE if its slot does */
    bool ignores_halt, pauses;    /* one that may pause the routine is launched with the number of its op */
    bool can_end_step;            /* its first thread does, in a launch whose argument is 1 */
    int order;                    /* a list of all its agents by cell, in whose order it takes them; or MC_NONE */
    int threads, items_per_block; /* of an IR_PER_BLOCK */
    int max_blocks;               /* likewise, or 0 for no limit */
    bool is_cooperative;          /* exactly that many threads read each other's writes, so it is never fused */
    int when_fused;               /* a simpler kernel that does its work for as few agents as a fused one has; or 0 */
    bool is_library_code;         /* nearly all of it was optimised when the library was built */
    bool has_cache;               /* in shared memory, which a fused kernel has no room for */
    int array_elements;           /* in all its variables */
    int workspace;                /* the buffer that holds them, or MC_NONE */
    int accumulated_words;        /* that its IR_ACCUMULATEs use */
    bool is_search;               /* so it may skip items once the first of those words is not 0 */

    /* Of a kernel that takes turns, which has no fast paths. */
    bool takes_turns;
    bool lacks_registers; /* so it gets a bound on them, and keeps no inputs there */
    bool runs_on_host;    /* see mc_kernel, also for the next */
    int turns;
    ir_var *failing_rank; /* names the agent of a failure */

    /* The fast paths that it takes. */
    const ir_specialised_body *specialised;   /* or NULL */
    const struct coarsening_plan *coarsening; /* how a thread runs that body for many items, or NULL */
    bool warp_per_agent;
    struct {
        int items;            /* of a block, or 0 if it has no worklist */
        int flags;            /* a buffer whose records start with a byte or 32 bits: 0 if there is nothing to do */
        bool starts_with_all; /* in the first pass the flags mean nothing */
        ir_block prefetches;  /* for an item, which the CPU runs some items before its body */
    } worklist;
    const struct frontier *frontier; /* whose queue is its worklist, or NULL; see plan/frontier.c */
    int simd_width;                  /* how many items run as one vector, if more than 1 */

    /* Of a reduction, whose record is 64-bit words: (rank << 32 | 0 for an exit, or site + 1 for a failure) of the
     * first member that ended it, or all ones; then the state variables. */
    ir_node *own_slot;            /* its IR_ITEM, if it goes through a sorted population by slot; else NULL */
    int partials, result;         /* the failures of a listing wait in `result` too */
    bool may_end;                 /* by an exit or a failure */
    const ir_place *result_words; /* of several that share a tree, in place of `result`: where each variable goes */
} planned_kernel;

#endif
