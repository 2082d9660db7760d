/* The target description of x86-64 and aarch64 processors. A block and a warp are both one thread. */
#include "codegen/fast_path.h"

#include <limits.h>

static const struct {
    const char *name;
    int vector_bytes;
} PROCESSORS[] = {[MC_X86_64] = {"x86-64", 16},
                  [MC_X86_64_V3] = {"x86-64-v3", 32},
                  [MC_X86_64_V4] = {"x86-64-v4", 64},
                  [MC_AARCH64] = {"generic", 16}};

/* The paths meant for a GPU are off by default. Their knobs let the specs try them on any machine. */
static const fast_path *const FAST_PATHS[] = {&PERSISTENT_KERNELS, &WORKLISTS,   &WARP_PER_AGENT, &BIT_SLICING,
                                              &COARSENING,         &SIMD,        &TILES,          &NEIGHBOR_LOOPS,
                                              &PREDICATION,        &SPECULATION, &FAST_MATH,      NULL};

/* The named processor that has this machine's vectors. */
static mc_processor host_level(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512bw") ? MC_X86_64_V4
           : __builtin_cpu_supports("avx2")   ? MC_X86_64_V3
                                              : MC_X86_64;
#else
    return MC_AARCH64;
#endif
}

target_description cpu_target(const mc_compile_options *options) {
    mc_processor level = options->processor == MC_THIS_PROCESSOR ? host_level() : options->processor;
    bool is_arm = level == MC_AARCH64;
    return (target_description){.triple = is_arm ? "aarch64-unknown-linux-gnu" : "x86_64-unknown-linux-gnu",
                                .processor = PROCESSORS[options->processor].name,
                                .features = "",
                                .library = is_arm ? "aarch64" : "x86_64",
                                .warp_width = 1,
                                .vector_bytes = PROCESSORS[level].vector_bytes,
                                .cache_bytes = 2 << 20,
                                .max_local_elements = INT_MAX,
                                .needs_prefetch = true,
                                /* Fewer agents do not repay the time to compile a second body. */
                                .defaults = {.unroll = 1, .min_specialised_agents = 1 << 14},
                                .fast_paths = FAST_PATHS};
}
