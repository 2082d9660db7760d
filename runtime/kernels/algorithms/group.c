/* Lists of agents by a key: by cell, by a ref field, by either end of a link. A counting sort puts each
 * key's entries together, in the order in which atomics let them come, and a last kernel sorts them.
 * An entry is (what to order by << 32 | rank). */
#include "kernels/algorithms/run_sorting.h"
#include "kernels/algorithms/scan.h"

/* A negative key is in no list. */
void mc_group_enter(int32_t *counts, ticket *tickets, uint32_t rank, int32_t key) {
    tickets[rank] = (ticket){key, key < 0 ? 0 : mc_fetch_add(&counts[(uint32_t)key], 1)};
}

void mc_group_note_size(volatile mc_group_sizes *sizes, const ticket *tickets, uint32_t rank) {
    if (tickets[rank].arrival == MC_GROUP_CHUNK) sizes->seen_long = true;
    if (tickets[rank].arrival == MC_LARGE_GROUP - 1) sizes->seen_large = true;
}

void mc_group_publish_sizes(mc_group_sizes *sizes) {
    *sizes = (mc_group_sizes){.has_long = sizes->seen_long, .has_large = sizes->seen_large};
}

/* Bucket sort, for large groups. A group of n has the n buckets from its start on, each for an equal range of ranks. No
 * bucket can then hold more than the square root of the population, and most hold one member. */
void mc_group_enter_bucket(const uint32_t *local, const uint32_t *tiles, int32_t *counts, ticket *tickets,
                           uint32_t rank, int32_t key, uint32_t population) {
    if (key >= 0) {
        uint32_t first = start_of(local, tiles, (uint32_t)key),
                 size = start_of(local, tiles, (uint32_t)key + 1) - first;
        key = (int32_t)(first + high_word(rank * (UINT32_MAX / population), size));
    }
    mc_group_enter(counts, tickets, rank, key);
}

void mc_group_scatter(const uint32_t *local, const uint32_t *tiles, const ticket *tickets, uint64_t *list,
                      uint32_t rank, uint32_t order) {
    ticket own = tickets[rank];
    if (own.key >= 0)
        list[start_of(local, tiles, (uint32_t)own.key) + (uint32_t)own.arrival] = (uint64_t)order << 32 | rank;
}

typedef struct {
    uint32_t first, count;
} run;

/* The key's entries, if they start at `place`. Whatever entry lies there while they are sorted has that key. */
static run run_from(const uint32_t *local, const uint32_t *tiles, const ticket *tickets, const uint64_t *list,
                    uint32_t place) {
    uint32_t key = (uint32_t)tickets[(uint32_t)*(const volatile uint64_t *)&list[place]].key;
    return (run){place, start_of(local, tiles, key) == place ? start_of(local, tiles, key + 1) - place : 0};
}

#if MC_IS_GPU
/* A thread sorts a short run, and the whole block each long one. */
__attribute__((always_inline)) void mc_group_sort(const uint32_t *local, const uint32_t *tiles, const mc_tally *tally,
                                                  const ticket *tickets, uint64_t *list, uint32_t block,
                                                  bool are_buckets) {
    static MC_SHARED uint32_t long_runs[MC_GROUP_THREADS] __attribute__((loader_uninitialized));
    (void)are_buckets;
    if (!tally->is_crowded) return;
    uint32_t thread = (uint32_t)mc_thread_number(), first = block * MC_GROUP_THREADS;
    bool is_idle = thread >= MC_GROUP_THREADS;
    run own =
        !is_idle && first + thread < tally->total ? run_from(local, tiles, tickets, list, first + thread) : (run){0, 0};
    if (own.count <= MAX_INSERTED) sort_few(list + own.first, own.count);
    if (!is_idle) long_runs[thread] = own.count > MAX_INSERTED ? own.count : 0;
    if (!mc_any_in_block(own.count > MAX_INSERTED)) return;
    for (uint32_t i = 0; i < MC_GROUP_THREADS; i++)
        if (long_runs[i]) sort_many(list + first + i, long_runs[i]);
}
#else
static run run_of(const uint32_t *local, const uint32_t *tiles, uint32_t key) {
    uint32_t first = start_of(local, tiles, key);
    return (run){first, start_of(local, tiles, key + 1) - first};
}

/* There are as many buckets as places, so a block can take a range of them, and need not look up their keys. */
void mc_group_sort(const uint32_t *local, const uint32_t *tiles, const mc_tally *tally, const ticket *tickets,
                   uint64_t *list, uint32_t block, bool are_buckets) {
    if (!tally->is_crowded) return;
    for (uint32_t place = block * MC_GROUP_THREADS, end = place + MC_GROUP_THREADS; place < end && place < tally->total;
         place++) {
        run own = are_buckets ? run_of(local, tiles, place) : run_from(local, tiles, tickets, list, place);
        if (own.count <= MAX_INSERTED) sort_few(list + own.first, own.count);
        else sort_many(list + own.first, own.count);
        if (own.count && !are_buckets) place += own.count - 1;
    }
}
#endif

/* The first place in first...end whose member has at least this rank, or `end`. */
uint32_t mc_place_of_rank(const uint64_t *list, uint32_t first, uint32_t end, int32_t rank) {
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        if ((int32_t)list[middle] < rank) first = middle + 1;
        else end = middle;
    }
    return first;
}

/* The rank of the first entry under `key` with this order, or -1. */
int32_t mc_group_find(const uint32_t *local, const uint32_t *tiles, const uint64_t *list, uint32_t key,
                      uint32_t order) {
    uint32_t low = start_of(local, tiles, key), end = start_of(local, tiles, key + 1);
    for (uint32_t high = end; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (list[middle] >> 32 < order) low = middle + 1;
        else high = middle;
    }
    return low < end && list[low] >> 32 == order ? (int32_t)list[low] : -1;
}

/* Of the links of one pair only the first stays, or the second where the first has just been unlinked. */
void mc_drop_repeated_link(const ticket *tickets, const uint64_t *list, uint32_t *dead, uint32_t place) {
    uint32_t rank = (uint32_t)list[place], earlier = 0;
    for (; earlier < 2 && earlier < place; earlier++) {
        uint64_t entry = list[place - earlier - 1];
        if (entry >> 32 != list[place] >> 32 || tickets[(uint32_t)entry].key != tickets[rank].key) break;
    }
    if (earlier == 2 || (earlier == 1 && !dead[(uint32_t)list[place - 1]])) dead[rank] = 1;
}
