/* The frontier of a rule under `until_stable:`, of which the compiler needs the sizes; see frontier.c. */
#ifndef MC_KERNELS_FRONTIER_H
#define MC_KERNELS_FRONTIER_H

#include <stdint.h>

/* A launch has a block for each segment of the queue: one for so many agents, up to the limit. */
#define MC_AGENTS_IN_SEGMENT 256
#define MC_MAX_SEGMENTS(is_gpu) ((is_gpu) ? 1024 : 64)

/* Each is by the parity of the pass in which the agents are due. */
typedef struct {
    int32_t overflowed[2];
    _Alignas(128) int32_t lengths[2][MC_MAX_SEGMENTS(1)]; /* the CPU's lie a cache line apart */
} mc_frontier;

#endif
