/* A prefix sum over the first MC_SCAN_THREADS threads of a GPU's block, by warp shuffles. Sums stop at INT32_MAX. */
#ifndef MC_ALGORITHMS_BLOCK_SCAN_H
#define MC_ALGORITHMS_BLOCK_SCAN_H

#include "kernels/arch/arch.h"

static inline uint32_t plus(uint32_t x, uint32_t y) { return x + y < INT32_MAX ? x + y : INT32_MAX; }

#if MC_IS_GPU
static inline uint32_t through_warp(uint32_t value, int32_t lane) {
    for (int32_t distance = 1; distance < 32; distance *= 2) {
        uint32_t below = from_lower_lane(value, distance);
        if (lane >= distance) value = plus(value, below);
    }
    return value;
}

/* The sum of the values of the threads before this one. */
__attribute__((always_inline)) static inline uint32_t before_in_block(uint32_t value, uint32_t *total) {
    static MC_SHARED uint32_t of_warp[32] __attribute__((loader_uninitialized));
    int32_t lane = mc_thread_number() % 32, warp = mc_thread_number() / 32;
    uint32_t sum = through_warp(value, lane);
    if (lane == 31) of_warp[warp] = sum;
    mc_barrier();
    uint32_t own = lane < MC_SCAN_THREADS / 32 ? of_warp[lane] : 0, warps = through_warp(own, lane);
    mc_barrier();
    *total = from_lane(warps, 31);
    return from_lane(warps - own, warp) + sum - value;
}
#endif

#endif
