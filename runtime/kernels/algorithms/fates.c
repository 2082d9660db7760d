/* Counts a population's deaths and births in one prefix sum, and so gives each survivor and each newborn its new rank.
 * An agent has a flag for its death, and one for the single child that it may have had.
 *
 *     dead 0 1 0 0, parents 1 0 0 1   =>   survivors go to 0 - 1 2, and the children to 3 - - 4
 *
 * The result is a word for every four agents. Its lower half is for deaths and its upper half for births. Each half has
 * the four flags, and above them the number of flags that come earlier in the tile. As in scan.c, the last block to
 * finish sums the tiles. */
#include "kernels/algorithms/fates.h"
#include "kernels/algorithms/block_scan.h"

#include <stddef.h>

enum { IN_WORD = 4, HALF = 16, WORDS_IN_TILE = MC_SCAN_TILE / IN_WORD };

/* Packs the lowest bits of four bytes. */
static uint32_t packed(uint32_t bytes) { return bytes * 0x01020408U >> 24; }

static uint32_t flags_of(uint32x4 dead, uint32_t parents) {
    return dead[0] | dead[1] << 1 | dead[2] << 2 | dead[3] << 3 | packed(parents) << HALF;
}

/* How many flags each half has. */
static uint32_t counted(uint32_t flags) {
    uint32_t pairs = flags - (flags >> 1 & 0x00050005);
    return (pairs & 0x00030003) + (pairs >> 2 & 0x00030003);
}

static mc_fate_sums halves_of(uint32_t both) { return (mc_fate_sums){both & 0xFFFF, both >> HALF}; }

static int32_t publish(volatile mc_fate_totals *totals, const mc_population_header *header, mc_fate_sums all) {
    *(mc_fate_totals *)totals = (mc_fate_totals){.first_id = header->next_id,
                                                 .count = header->count,
                                                 .survivors = header->count - (int32_t)all.dead,
                                                 .born = (int32_t)all.born};
    return (int32_t)all.born;
}

enum { WITH_DEATHS = 1, WITH_BIRTHS = 2 };

/* All threads of the block that takes this tile call it. It clears the flags of those kinds that it counts, and leaves
 * the others alone. One thread gets the number of births, when all is done, and the others get -1. */
#if MC_IS_GPU
__attribute__((always_inline)) static int32_t count_fates(const mc_population_header *header, uint32x4 *dead,
                                                          uint32_t *parents, uint32_t *fates,
                                                          volatile mc_fate_sums *tiles, volatile mc_fate_totals *totals,
                                                          int32_t tile, int kinds) {
    static MC_SHARED int32_t arrival __attribute__((loader_uninitialized));
    int32_t thread = mc_thread_number(), at = tile * WORDS_IN_TILE + thread;
    int32_t tile_count = header->count / MC_SCAN_TILE + 1;
    if (tile >= tile_count) return -1;
    bool works = thread < MC_SCAN_THREADS;
    uint32_t flags = flags_of(works && kinds & WITH_DEATHS ? dead[at] : (uint32x4){0},
                              works && kinds & WITH_BIRTHS ? parents[at] : 0);
    uint32_t both, before = before_in_block(counted(flags), &both);
    if (works) fates[at] = before << IN_WORD | flags;
    if (halves_of(flags).dead) dead[at] = (uint32x4){0};
    if (halves_of(flags).born) parents[at] = 0;
    if (thread == 0) {
        *(mc_fate_sums *)&tiles[tile] = halves_of(tile_count > 1 ? both : 0);
        if (tile_count > 1) arrival = mc_arrive(&totals->finished);
    }
    if (tile_count == 1) return thread == 0 ? publish(totals, header, halves_of(both)) : -1;
    mc_barrier();
    if (arrival != tile_count - 1) return -1;

    int32_t each = (tile_count - 1) / MC_SCAN_THREADS + 1, first = works ? thread * each : tile_count;
    int32_t end = first + each < tile_count ? first + each : tile_count;
    mc_fate_sums own = {0, 0}, all;
    for (int32_t i = first; i < end; i++) own.dead += tiles[i].dead, own.born += tiles[i].born;
    mc_fate_sums so_far = {0, 0};
    so_far.dead = before_in_block(own.dead, &all.dead);
    so_far.born = before_in_block(own.born, &all.born);
    MC_NOT_UNROLLED for (int32_t i = first; i < end; i++) {
        own = *(mc_fate_sums *)&tiles[i];
        *(mc_fate_sums *)&tiles[i] = so_far;
        so_far.dead += own.dead, so_far.born += own.born;
    }
    return thread == 0 ? publish(totals, header, all) : -1;
}
#else
__attribute__((always_inline)) static inline int32_t
count_fates(const mc_population_header *header, uint32x4 *dead, uint32_t *parents, uint32_t *fates,
            volatile mc_fate_sums *tiles, volatile mc_fate_totals *totals, int32_t tile, int kinds) {
    int32_t tile_count = header->count / MC_SCAN_TILE + 1;
    if (tile >= tile_count) return -1;
    uint32_t first = (uint32_t)tile * WORDS_IN_TILE, left = (uint32_t)header->count / IN_WORD + 1 - first, both = 0;
    size_t words = left < WORDS_IN_TILE ? left : WORDS_IN_TILE;
    dead += first, parents += first, fates += first;
    for (size_t i = 0; i < words; i++) {
        const uint32_t *four = (const uint32_t *)&dead[i];
        fates[i] = flags_of(kinds & WITH_DEATHS ? (uint32x4){four[0], four[1], four[2], four[3]} : (uint32x4){0},
                            kinds & WITH_BIRTHS ? parents[i] : 0);
    }
    for (size_t i = 0; i < words; i++) {
        uint32_t flags = fates[i];
        fates[i] = both << IN_WORD | flags;
        both += counted(flags);
    }
    if (halves_of(both).dead) __builtin_memset(dead, 0, words * sizeof *dead);
    if (halves_of(both).born) __builtin_memset(parents, 0, words * sizeof *parents);
    *(mc_fate_sums *)&tiles[tile] = halves_of(both);
    if (mc_arrive(&totals->finished) != tile_count - 1) return -1;

    mc_fate_sums so_far = {0, 0};
    for (int32_t i = 0; i < tile_count; i++) {
        mc_fate_sums own = *(mc_fate_sums *)&tiles[i];
        *(mc_fate_sums *)&tiles[i] = so_far;
        so_far.dead += own.dead, so_far.born += own.born;
    }
    return publish(totals, header, so_far);
}
#endif

#define COUNTING(name, kinds)                                                                                          \
    __attribute__((always_inline)) int32_t name(const mc_population_header *header, uint32x4 *dead, uint32_t *parents, \
                                                uint32_t *fates, volatile mc_fate_sums *tiles,                         \
                                                volatile mc_fate_totals *totals, int32_t tile) {                       \
        return count_fates(header, dead, parents, fates, tiles, totals, tile, kinds);                                  \
    }
COUNTING(mc_count_deaths, WITH_DEATHS)
COUNTING(mc_count_births, WITH_BIRTHS)
COUNTING(mc_count_deaths_and_births, WITH_DEATHS | WITH_BIRTHS)

/* For all threads of the block that takes this tile. */
#if MC_IS_GPU
void mc_copy_ids(uint32x4 *restrict to, const uint32x4 *restrict from, uint32_t count, uint32_t tile) {
    uint32_t thread = (uint32_t)mc_thread_number(), first = tile * MC_SCAN_TILE / 2 + thread, pairs = (count + 1) / 2;
    for (uint32_t i = 0; i < MC_SCAN_TILE / 2; i += MC_SCAN_THREADS)
        if (thread < MC_SCAN_THREADS && first + i < pairs) to[first + i] = from[first + i];
}
#else
void mc_copy_ids(int64_t *restrict to, const int64_t *restrict from, uint32_t count, uint32_t tile) {
    uint32_t first = tile * MC_SCAN_TILE, left = count > first ? count - first : 0;
    __builtin_memcpy(to + first, from + first, (left < MC_SCAN_TILE ? left : MC_SCAN_TILE) * sizeof *to);
}

/* For each set of four flags, the places of those that are set, in 16 bits each. */
static const uint64_t PLACES[1 << IN_WORD] = {0,       0,           0x1,         0x10000,        0x2,     0x20000,
                                              0x20001, 0x200010000, 3,           0x30000,        0x30001, 0x300010000,
                                              0x30002, 0x300020000, 0x300020001, 0x3000200010000};

/* Lists the survivors or the parents among first...end, as offsets from `first`, which is a multiple of four. */
uint32_t mc_list_by_fate(const uint32_t *fates, uint32_t first, uint32_t end, uint16_t *list, bool parents) {
    uint32_t length = 0;
    uint64_t offsets = 0;
    for (uint32_t rank = first; rank < end; rank += IN_WORD, offsets += IN_WORD * 0x0001000100010001U) {
        uint32_t flags = (parents ? fates[rank / IN_WORD] >> HALF : ~fates[rank / IN_WORD]) & ((1U << IN_WORD) - 1);
        __builtin_memcpy(list + length, &(uint64_t){offsets + PLACES[flags]}, sizeof offsets);
        length += (uint32_t)__builtin_popcount(flags);
    }
    return parents ? length : length - -end % IN_WORD; /* those beyond the end are not dead either */
}

uint32_t mc_listed_offset(const uint16_t *list, uint32_t place) { return list[place]; }
#endif

static uint32_t flagged_before(uint32_t half, uint32_t rank) {
    return (half >> IN_WORD) + (uint32_t)__builtin_popcount(half & ((1U << rank % IN_WORD) - 1));
}

bool mc_survives(const uint32_t *fates, uint32_t rank) { return !(fates[rank / IN_WORD] >> rank % IN_WORD & 1); }
bool mc_is_parent(const uint32_t *fates, uint32_t rank) { return fates[rank / IN_WORD] >> HALF >> rank % IN_WORD & 1; }

uint32_t mc_dead_before(const uint32_t *fates, const mc_fate_sums *tiles, uint32_t rank) {
    return tiles[rank / MC_SCAN_TILE].dead + flagged_before(halves_of(fates[rank / IN_WORD]).dead, rank);
}

uint32_t mc_born_before(const uint32_t *fates, const mc_fate_sums *tiles, uint32_t rank) {
    return tiles[rank / MC_SCAN_TILE].born + flagged_before(halves_of(fates[rank / IN_WORD]).born, rank);
}

void mc_recount_by_fates(mc_population_header *header, const mc_fate_totals *totals) {
    header->count = totals->survivors + totals->born;
    header->next_id = totals->first_id + totals->born;
}
