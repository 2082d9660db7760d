/* What the planner and the code generator know about the machine that they compile for. They ask for a capability
 * and never for a target's name, so a new target starts as another description in codegen/targets. */
#ifndef MC_SUPPORT_TARGET_H
#define MC_SUPPORT_TARGET_H

#include <stdbool.h>

/* An instruction in the target's assembly language, with LLVM's operand constraints. */
typedef struct {
    const char *text, *constraints;
} inline_assembly;

/* A limit on a kernel: a function attribute from LLVM 21 on, and an annotation before that. */
typedef struct {
    const char *attribute, *annotation;
} launch_bound;

typedef struct {
    const char *triple;
    const char *processor, *features; /* NULL for those of the machine that compiles */
    const char *library;              /* which build of runtime/kernels it links; see codegen/bitcode.c */
    bool emits_text;                  /* one module of assembly with source lines, for a driver; else object files */
    bool caches_annotations;          /* see forget_annotations */
    bool skips_optimiser;             /* set by `unoptimised=1`, to compile quickly or to rule LLVM out of a fault */

    bool is_simt;           /* a block's threads run at once and share memory; else one thread loops over its items */
    int warp_width;         /* threads that run in lockstep */
    int vector_bytes;       /* of a SIMD register, or 0 */
    int cache_bytes;        /* that a step's data may stay in */
    int first_wave_items;   /* about how many items of a launch start at once, or 0 */
    int max_local_elements; /* in a thread's arrays; more go to the workspace */
    int max_shared_bytes;   /* that a block can ask for */
    bool copies_asynchronously; /* to shared memory */
    bool overlaps_launches;     /* a kernel may be set up while the one before it runs */
    bool loads_whole_records, needs_prefetch;

    unsigned global_space, shared_space, kernel_convention; /* in LLVM's numbers */
    launch_bound max_threads, min_blocks;
    const char *barrier;        /* the library function that waits for a block's threads, or NULL */
    const char *exchange_lanes; /* the intrinsic of a butterfly shuffle, if a warp has several threads */

    /* Each is optional, and stands in for LLVM's own choice where that is slower. Their reals are singles. */
    inline_assembly load_record, test_bit, copysign, select_real, select_integer;
    const char *approximate_divide, *approximate_sqrt, *permute_bytes; /* intrinsics */
    const char *sum_of_warp, *max_of_warp; /* likewise, for unsigned 32-bit integers; both or neither */

    /* The knobs' usual values. A flag says that the fast path pays where its own heuristic agrees. */
    struct {
        int unroll, min_specialised_agents;
        bool speculate, tile, prefilter, warp_per_agent, persistent, alternate;
    } defaults;
    const struct fast_path *const *fast_paths; /* ends in NULL; see codegen/fast_path.h */
} target_description;

#endif
