/* Stream compaction within a block: lists those of its items whose flag is set, so that a block's threads take only
 * these. A warp then has no idle lanes, however few they are. The list is in no particular order.
 *
 *     flags 0 2 0 0 1   =>   list 1 4 */
#include "kernels/arch/arch.h"

#define LOW_SEVEN_BITS 0x7F7F7F7F7F7F7F7FU

/* The highest bit of each byte that is not 0, among the eight from `at` on that come before `count`. */
static uint64_t set_among(const uint8_t *flags, uint32_t at, uint32_t count) {
    uint64_t bytes;
    __builtin_memcpy(&bytes, __builtin_assume_aligned(flags + at, 8), sizeof bytes);
    if (count - at < 8) bytes &= ((uint64_t)1 << 8 * (count - at)) - 1;
    return (((bytes & LOW_SEVEN_BITS) + LOW_SEVEN_BITS) | bytes) & ~LOW_SEVEN_BITS;
}

/* All threads of the block call it together. `flags` are those of its `count` items. Returns the list's length. */
#if MC_IS_GPU
__attribute__((always_inline)) int32_t mc_list_flagged(const uint8_t *flags, uint32_t count, uint16_t *list,
                                                       uint32_t threads) {
    static MC_SHARED int32_t length __attribute__((loader_uninitialized));
    if (mc_thread_number() == 0) length = 0;
    mc_barrier();
    for (uint32_t at = 8 * (uint32_t)mc_thread_number(); at < count; at += 8 * threads) {
        uint64_t set = set_among(flags, at, count);
        int32_t place = set ? mc_fetch_add((int32_t *)&length, __builtin_popcountll(set)) : 0;
        for (; set; set &= set - 1) list[place++] = (uint16_t)(at + (uint32_t)__builtin_ctzll(set) / 8);
    }
    mc_barrier();
    return length;
}

/* Likewise for flags of 32 bits, `stride` words apart. */
__attribute__((always_inline)) int32_t mc_list_nonzero(const uint32_t *flags, uint32_t stride, uint32_t count,
                                                       uint16_t *list, uint32_t threads) {
    static MC_SHARED int32_t length __attribute__((loader_uninitialized));
    if (mc_thread_number() == 0) length = 0;
    mc_barrier();
    for (uint32_t at = 8 * (uint32_t)mc_thread_number(); at < count; at += 8 * threads) {
        const uint32_t *eight = __builtin_assume_aligned(flags + at * stride, 32);
        uint32_t set = 0;
        for (uint32_t i = 0; i < 8; i++) set |= (uint32_t)(eight[i * stride] != 0) << i;
        if (count - at < 8) set &= (1U << (count - at)) - 1;
        int32_t place = set ? mc_fetch_add((int32_t *)&length, __builtin_popcount(set)) : 0;
        for (; set; set &= set - 1) list[place++] = (uint16_t)(at + (uint32_t)__builtin_ctz(set));
    }
    mc_barrier();
    return length;
}
#else
int32_t mc_list_flagged(const uint8_t *flags, uint32_t count, uint16_t *list, uint32_t threads) {
    (void)threads;
    int32_t length = 0;
    for (uint32_t at = 0; at < count; at += 8) {
        uint64_t set = set_among(flags, at, count);
        for (uint32_t i = 0; set && i < 8; i++) {
            list[length] = (uint16_t)(at + i);
            length += (int32_t)(set >> (8 * i + 7) & 1);
        }
    }
    return length;
}

int32_t mc_list_nonzero(const uint32_t *flags, uint32_t stride, uint32_t count, uint16_t *list, uint32_t threads) {
    (void)threads;
    int32_t length = 0;
    for (uint32_t at = 0; at < count; at++) {
        list[length] = (uint16_t)at;
        length += flags[(uint64_t)at * stride] != 0;
    }
    return length;
}
#endif
