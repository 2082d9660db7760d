/* What the threads of a warp decide together. On the CPU a warp is one thread. */
#include "threads.h"

#ifdef __NVPTX__
uint32_t mc_present_lanes(void) {
    uint32_t lanes;
    __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}

bool mc_any_lane(uint32_t lanes, bool vote) { return __nvvm_vote_any_sync(lanes, vote); }
void mc_gather_lanes(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }
#else
uint32_t mc_present_lanes(void) { return ~0U; }
bool mc_any_lane(uint32_t lanes, bool vote) { return lanes && vote; }
void mc_gather_lanes(void) {}
#endif
