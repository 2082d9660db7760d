/* Sorts one key's entries in a list, in place. One thread takes up to MAX_INSERTED of them. On a GPU, all threads of a
 * block of MC_GROUP_THREADS take more than that together. */
#ifndef MC_ALGORITHMS_RUN_SORTING_H
#define MC_ALGORITHMS_RUN_SORTING_H

#include "kernels/arch/arch.h"

enum { MAX_INSERTED = 24 };

static inline void sort_few(uint64_t *entries, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        uint64_t entry = entries[i];
        uint32_t at = i;
        for (; at > 0 && entries[at - 1] > entry; at--) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

#if MC_IS_GPU
/* A bitonic network whose every exchange puts the lesser first, so that any count will do. */
__attribute__((always_inline)) static inline void sort_many(volatile uint64_t *entries, uint32_t count) {
    for (uint32_t half = 1; half < count; half *= 2)
        for (uint32_t distance = half; distance > 0; distance /= 2) {
            for (uint32_t pair = (uint32_t)mc_thread_number();; pair += MC_GROUP_THREADS) {
                uint32_t low = 2 * pair - (pair & (distance - 1)),
                         high = low ^ (distance == half ? 2 * half - 1 : distance);
                if (low >= count || mc_thread_number() >= MC_GROUP_THREADS) break;
                uint64_t x = entries[low], y = high < count ? entries[high] : UINT64_MAX;
                if (x > y) entries[low] = y, entries[high] = x;
            }
            mc_barrier();
        }
}
#else
static inline void push_down(uint64_t *heap, uint64_t at, uint64_t count) {
    uint64_t entry = heap[at];
    for (uint64_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child] < heap[child + 1];
        if (heap[child] <= entry) break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static inline void sort_many(uint64_t *entries, uint32_t count) {
    uint32_t in_order = 1;
    while (in_order < count && entries[in_order - 1] < entries[in_order]) in_order++;
    if (in_order == count) return;
    for (uint32_t at = count / 2; at-- > 0;) push_down(entries, at, count);
    while (--count > 0) {
        uint64_t greatest = entries[0];
        entries[0] = entries[count];
        entries[count] = greatest;
        push_down(entries, 0, count);
    }
}
#endif

#endif
