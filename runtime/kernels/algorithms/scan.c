/* Each block scans its tile of counts into `local`, and clears them for the next time. The last block to
 * finish then scans the tiles' totals, so no block ever waits for another. mc_scan returns the grand total
 * to one thread, when all is done, and -1 to the others. Sums stop at INT32_MAX.
 *
 * mc_scan_flags does the same for bytes of 0 or 1, of which it is given its own tile's. In place of sums it lists
 * where in the tile those that are 1 lie, so that finding the one at a given place takes a search of the tiles alone.
 * Its tiles have the usual size, or four times that. */
#include "kernels/algorithms/scan.h"
#include "kernels/algorithms/block_scan.h"

#ifdef __clang__
#define MC_UNPREDICTABLE __builtin_unpredictable
#else
#define MC_UNPREDICTABLE
#endif

enum { TILE_BITS = __builtin_ctz(MC_SCAN_TILE) };

/* The lowest bits of four bytes. */
static uint32_t bits_of(uint32_t flags) { return (flags & 0x01010101) * 0x10204080 >> 28; }

static int32_t publish(int32_t keys, volatile mc_tally *tally, uint32_t total, int32_t tile_bits) {
    *(mc_tally *)tally = (mc_tally){.ending = ~tally->failing + 1,
                                    .total = total,
                                    .keys = keys,
                                    .is_crowded = tally->crowding,
                                    .tile_bits = (uint8_t)tile_bits};
    return (int32_t)total;
}

#if MC_IS_GPU
/* What follows once a block knows its tile's total. */
__attribute__((always_inline)) static int32_t scan_tiles(int32_t keys, volatile uint32_t *tiles,
                                                         volatile mc_tally *tally, int32_t tile, uint32_t total,
                                                         int32_t tile_bits) {
    static MC_SHARED int32_t arrival __attribute__((loader_uninitialized));
    int32_t thread = mc_thread_number(), tile_count = (keys >> tile_bits) + 1;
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
    return thread > 0 ? -1 : publish(keys, tally, carried, tile_bits);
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
    return scan_tiles(keys, tiles, tally, tile, total, TILE_BITS);
}

__attribute__((always_inline)) int32_t mc_scan_flags(int32_t keys, const uint32_t *flags, uint16_t *flagged,
                                                     volatile uint32_t *tiles, volatile mc_tally *tally, int32_t tile,
                                                     int32_t tile_bits) {
    if (tile > keys >> tile_bits) return -1;
    int32_t thread = mc_thread_number(), words = 1 << (tile_bits - TILE_BITS), own = 4 * words * thread;
    int32_t first = tile << tile_bits, left = thread < MC_SCAN_THREADS ? keys - first - own : 0;
    uint32_t set = 0, total;
    for (int32_t i = 0; i < words && left > 0; i++) set |= bits_of(flags[words * thread + i]) << 4 * i;
    if (left > 0 && left < 4 * words) set &= (1U << left) - 1;
    uint32_t place = (uint32_t)first + before_in_block((uint32_t)__builtin_popcount(set), &total);
    for (; set; set &= set - 1) flagged[place++] = (uint16_t)(own + __builtin_ctz(set));
    return scan_tiles(keys, tiles, tally, tile, total, tile_bits);
}
#else
/* What follows once a block knows its tile's total. */
static int32_t scan_tiles(int32_t keys, volatile uint32_t *tiles, volatile mc_tally *tally, int32_t tile, uint64_t sum,
                          int32_t tile_bits) {
    int32_t tile_count = (keys >> tile_bits) + 1;
    tiles[tile] = sum < INT32_MAX ? (uint32_t)sum : INT32_MAX;
    if (mc_arrive(&tally->finished) != tile_count - 1) return -1;
    uint32_t carried = 0;
    for (int32_t i = 0; i < tile_count; i++) {
        uint32_t total = tiles[i];
        tiles[i] = carried;
        carried = plus(carried, total);
    }
    return publish(keys, tally, carried, tile_bits);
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
    return scan_tiles(keys, tiles, tally, tile, sum, TILE_BITS);
}

/* Takes four flags at a time. For each pattern of them, a table has the places that are set, in 16 bits each. */
int32_t mc_scan_flags(int32_t keys, const uint8_t *flags, uint16_t *flagged, volatile uint32_t *tiles,
                      volatile mc_tally *tally, int32_t tile, int32_t tile_bits) {
    static const uint64_t PLACES[] = {0,       0,           1,           0x10000,        2,       0x20000,
                                      0x20001, 0x200010000, 3,           0x30000,        0x30001, 0x300010000,
                                      0x30002, 0x300020000, 0x300020001, 0x3000200010000};
    if (tile > keys >> tile_bits) return -1;
    int32_t first = tile << tile_bits, count = keys - first < 1 << tile_bits ? keys - first : 1 << tile_bits, i = 0;
    uint16_t *list = flagged + first, *next = list;
    for (; i + 4 <= count; i += 4) {
        uint32_t four;
        __builtin_memcpy(&four, flags + i, sizeof four);
        uint64_t places = PLACES[bits_of(four)] + (uint64_t)i * 0x1000100010001U;
        __builtin_memcpy(next, &places, sizeof places);
        next += (four & 0x01010101) * 0x01010101 >> 24;
    }
    for (; i < count; i++)
        if (flags[i] & 1) *next++ = (uint16_t)i;
    return scan_tiles(keys, tiles, tally, tile, (uint64_t)(next - list), tile_bits);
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

/* Likewise after mc_scan_flags, in two steps. The second has no loop, so SIMD code can overlap its cache misses. */
uint32_t mc_tile_at(const uint32_t *tiles, const mc_tally *tally, uint32_t place) {
    uint32_t tile = 0;
    for (uint32_t left = ((uint32_t)tally->keys >> tally->tile_bits) + 1; left > 1; left -= left / 2)
        tile = MC_UNPREDICTABLE(tiles[tile + left / 2] <= place) ? tile + left / 2 : tile;
    return tile;
}

uint32_t mc_flagged_at(const uint16_t *flagged, const uint32_t *tiles, const mc_tally *tally, uint32_t place,
                       uint32_t tile) {
    uint32_t first = tile << tally->tile_bits;
    return first + flagged[first + (place - tiles[tile])];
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
