/* Each block scans its tile of counts into `local`, and clears them for the next time. The last block to
 * finish then scans the tiles' totals, so no block ever waits for another. mc_scan returns the grand total
 * to one thread, when all is done, and -1 to the others. Sums stop at INT32_MAX.
 *
 * mc_scan_flags does the same for bytes of 0 or 1, which it does not clear. In place of sums it lists where in the tile
 * those that are 1 lie, so that finding the one at a given place takes a search of the tiles alone. */
#include "kernels/algorithms/scan.h"
#include "kernels/algorithms/block_scan.h"

static int32_t publish(int32_t keys, volatile mc_tally *tally, uint32_t total) {
    *(mc_tally *)tally =
        (mc_tally){.ending = ~tally->failing + 1, .total = total, .keys = keys, .is_crowded = tally->crowding};
    return (int32_t)total;
}

#if MC_IS_GPU
/* What follows once a block knows its tile's total. */
__attribute__((always_inline)) static int32_t scan_tiles(int32_t keys, volatile uint32_t *tiles,
                                                         volatile mc_tally *tally, int32_t tile, uint32_t total) {
    static MC_SHARED int32_t arrival __attribute__((loader_uninitialized));
    int32_t thread = mc_thread_number(), tile_count = keys / MC_SCAN_TILE + 1;
    if (thread == 0) {
        tiles[tile] = tile_count > 1 ? total : 0;
        if (tile_count > 1) arrival = mc_arrive(&tally->finished);
    }
    mc_barrier();
    if (tile_count > 1 && arrival != tile_count - 1) return -1;
    uint32_t carried = tile_count > 1 ? 0 : total;
    for (int32_t base = 0; base < tile_count && tile_count > 1; base += MC_SCAN_TILE) {
        int32_t at = base + 4 * thread, end = thread < MC_SCAN_THREADS ? tile_count : 0;
        uint32_t c[4];
        for (int32_t i = 0; i < 4; i++) c[i] = at + i < end ? tiles[at + i] : 0;
        uint32_t before = plus(carried, before_in_block(plus(plus(c[0], c[1]), plus(c[2], c[3])), &total));
        for (int32_t i = 0; i < 4; before = plus(before, c[i++]))
            if (at + i < end) tiles[at + i] = before;
        carried = plus(carried, total);
    }
    return thread > 0 ? -1 : publish(keys, tally, carried);
}

__attribute__((always_inline)) int32_t mc_scan(int32_t keys, uint32_t *counts, uint32_t *local,
                                               volatile uint32_t *tiles, volatile mc_tally *tally, int32_t tile) {
    int32_t thread = mc_thread_number(), at = tile * MC_SCAN_THREADS + thread;
    if (tile > keys / MC_SCAN_TILE) return -1;
    bool is_idle = thread >= MC_SCAN_THREADS;
    uint32x4 c = is_idle ? (uint32x4){0} : ((uint32x4 *)counts)[at];
    uint32_t total, first = before_in_block(plus(plus(c[0], c[1]), plus(c[2], c[3])), &total);
    bool is_crowded = mc_any_in_block((c[0] | c[1] | c[2] | c[3]) > 1);
    if (thread == 0 && is_crowded) tally->crowding = true;
    if (!is_idle) {
        ((uint32x4 *)local)[at] = (uint32x4){first, first + c[0], first + c[0] + c[1], first + c[0] + c[1] + c[2]};
        ((uint32x4 *)counts)[at] = (uint32x4){0};
    }
    return scan_tiles(keys, tiles, tally, tile, total);
}

__attribute__((always_inline)) int32_t mc_scan_flags(int32_t keys, const uint32_t *flags, uint16_t *flagged,
                                                     volatile uint32_t *tiles, volatile mc_tally *tally, int32_t tile) {
    if (tile > keys / MC_SCAN_TILE) return -1;
    int32_t thread = mc_thread_number(), first = tile * MC_SCAN_TILE, left = keys - first - 4 * thread;
    uint32_t four = thread < MC_SCAN_THREADS && left > 0 ? flags[tile * MC_SCAN_THREADS + thread] & 0x01010101 : 0;
    if (left > 0 && left < 4) four &= (1U << 8 * left) - 1;
    uint32_t total, place = before_in_block((uint32_t)__builtin_popcount(four), &total);
    for (int32_t i = 0; i < 4; i++)
        if (four >> 8 * i & 1) flagged[(uint32_t)first + place++] = (uint16_t)(4 * thread + i);
    return scan_tiles(keys, tiles, tally, tile, total);
}
#else
/* What follows once a block knows its tile's total. */
static int32_t scan_tiles(int32_t keys, volatile uint32_t *tiles, volatile mc_tally *tally, int32_t tile,
                          uint64_t sum) {
    int32_t tile_count = keys / MC_SCAN_TILE + 1;
    tiles[tile] = sum < INT32_MAX ? (uint32_t)sum : INT32_MAX;
    if (mc_arrive(&tally->finished) != tile_count - 1) return -1;
    uint32_t carried = 0;
    for (int32_t i = 0; i < tile_count; i++) {
        uint32_t total = tiles[i];
        tiles[i] = carried;
        carried = plus(carried, total);
    }
    return publish(keys, tally, carried);
}

int32_t mc_scan(int32_t keys, uint32_t *counts, uint32_t *local, volatile uint32_t *tiles, volatile mc_tally *tally,
                int32_t tile) {
    if (tile > keys / MC_SCAN_TILE) return -1;
    int32_t first = tile * MC_SCAN_TILE;
    uint64_t sum = 0;
    uint32_t any = 0;
    for (int32_t i = 0; i <= keys - first && i < MC_SCAN_TILE; i++) {
        local[first + i] = (uint32_t)sum;
        sum += counts[first + i];
        any |= counts[first + i];
        counts[first + i] = 0;
    }
    if (any > 1) tally->crowding = true;
    return scan_tiles(keys, tiles, tally, tile, sum);
}

int32_t mc_scan_flags(int32_t keys, const uint8_t *flags, uint16_t *flagged, volatile uint32_t *tiles,
                      volatile mc_tally *tally, int32_t tile) {
    if (tile > keys / MC_SCAN_TILE) return -1;
    int32_t first = tile * MC_SCAN_TILE, sum = 0;
    for (int32_t i = 0; i < keys - first && i < MC_SCAN_TILE; i++) {
        flagged[first + sum] = (uint16_t)i;
        sum += flags[first + i] & 1;
    }
    return scan_tiles(keys, tiles, tally, tile, (uint64_t)sum);
}
#endif

uint32_t mc_start_of(const uint32_t *local, const uint32_t *tiles, uint32_t key) { return start_of(local, tiles, key); }

/* The key that holds place `place`, which is below the total. A GPU waits as long for three loads as for one. */
uint32_t mc_key_at(const uint32_t *local, const uint32_t *tiles, const mc_tally *tally, uint32_t place) {
    uint64_t key = 0, keys = (uint32_t)tally->keys;
    for (int shift = (31 - __builtin_clz((uint32_t)keys | 1)) & ~1; shift >= 0; shift -= 2) {
        uint64_t passed = 0;
        for (uint64_t i = 1; i < 4; i++) {
            uint64_t probe = key + (i << shift);
            passed += start_of(local, tiles, (uint32_t)(probe < keys ? probe : keys)) <= place;
        }
        key += passed << shift;
    }
    return (uint32_t)key;
}

/* Likewise, after mc_scan_flags. */
uint32_t mc_flagged_at(const uint16_t *flagged, const uint32_t *tiles, const mc_tally *tally, uint32_t place) {
    uint32_t tile = 0;
    for (uint32_t left = (uint32_t)tally->keys / MC_SCAN_TILE + 1; left > 1; left -= left / 2)
        tile = tiles[tile + left / 2] <= place ? tile + left / 2 : tile;
    return tile * MC_SCAN_TILE + flagged[tile * MC_SCAN_TILE + (place - tiles[tile])];
}

/* For a kernel whose failures wait until someone uses its counts. */
void mc_fail_later(mc_tally *tally, uint32_t rank, uint32_t site) {
    mc_raise_to(&tally->failing, ~((uint64_t)rank << 32 | site));
}

/* What a stored ref becomes once the agents counted here are gone. A ref that was never set may be anything. */
uint32_t mc_ref_after_deaths(const uint32_t *local, const uint32_t *tiles, const mc_tally *tally, uint32_t ref) {
    if (ref - 1 >= (uint32_t)tally->keys) return 0;
    uint32_t before = start_of(local, tiles, ref - 1);
    return start_of(local, tiles, ref) == before ? ref - before : 0;
}
