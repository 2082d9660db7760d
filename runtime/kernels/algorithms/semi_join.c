/* A hash join by cell, which lists a population's members only in those cells where an agent of another, an *asker*,
 * stands. No step passes over all cells.
 *
 *  1. Each asker enters its cell in a hash table. The first to do so owns the cell, and marks it in a bit vector.
 *  2. Each member in a marked cell joins a linked list, which starts at that cell's owner.
 *  3. Each owner copies its linked list to a run of the final list and sorts that by rank. It also takes its cell out
 *     of the table and the bit vector, which leaves both empty.
 *
 * Who owns a cell, and where its run lies, varies from one time to the next. No rule can see either. */
#include "kernels/algorithms/semi_join.h"
#include "kernels/algorithms/run_sorting.h"

#define GOLDEN_RATIO 0x9E3779B97F4A7C15U

/* The table has linear probing, and is at most half full. A slot holds ((cell + 1) << 32 | owner), or 0. */
static uint32_t home_of(uint32_t cell, uint32_t slots) {
    uint64_t mixed = cell * GOLDEN_RATIO;
    return high_word((uint32_t)((mixed ^ mixed >> 32) * GOLDEN_RATIO >> 32), slots);
}

static uint32_t after(uint32_t slot, uint32_t slots) { return slot + 1 < slots ? slot + 1 : 0; }

void mc_expect_asker(const uint32_t *marks, const uint64_t *table, uint32_t slots, uint32_t cell) {
    prefetch(&marks[cell / MC_MARKS_IN_WORD]);
    prefetch(&table[home_of(cell, slots)]);
}

void mc_enter_asker(uint32_t *marks, uint64_t *table, uint32_t slots, mc_joined_run *runs, uint32_t *owners,
                    uint32_t rank, uint32_t cell) {
    uint32_t slot = home_of(cell, slots);
    uint64_t own = (uint64_t)(cell + 1) << 32 | rank, held;
    set_bits(&marks[cell / MC_MARKS_IN_WORD], 1U << cell % MC_MARKS_IN_WORD);
    while ((held = set_if_zero(&table[slot], own)) && held >> 32 != own >> 32) slot = after(slot, slots);
    owners[rank] = held ? (uint32_t)held : rank;
    runs[rank] = (mc_joined_run){.slot = held ? 0 : slot + 1};
}

bool mc_is_marked(const uint32_t *marks, uint32_t cell) {
    return marks[cell / MC_MARKS_IN_WORD] >> cell % MC_MARKS_IN_WORD & 1;
}

/* The cell is marked, and so it is in the table. */
void mc_link_member(const uint64_t *table, uint32_t slots, mc_joined_run *runs, uint32_t *next, uint32_t rank,
                    uint32_t cell) {
    uint32_t slot = home_of(cell, slots);
    while (table[slot] >> 32 != cell + 1) slot = after(slot, slots);
    mc_joined_run *run = &runs[(uint32_t)table[slot]];
    mc_fetch_add(&run->size, 1);
    next[rank] = exchange(&run->head, rank + 1);
}

void mc_leave_table(uint32_t *marks, uint64_t *table, mc_joined_run *runs, uint32_t rank, uint32_t cell) {
    if (!runs[rank].slot) return;
    table[runs[rank].slot - 1] = marks[cell / MC_MARKS_IN_WORD] = 0;
    runs[rank].slot = 0;
}

/* `used` counts the places of the list that have been given out. */
void mc_make_run(mc_joined_run *runs, const uint32_t *next, uint64_t *list, int32_t *used, uint32_t rank) {
    mc_joined_run *run = &runs[rank];
    if (!run->head) return;
    uint32_t size = (uint32_t)run->size, member = run->head;
    uint64_t *entries = list + (run->first = mc_fetch_add(used, run->size));
    MC_NOT_UNROLLED for (uint32_t at = size; at-- > 0; member = at ? next[member - 1] : 0) entries[at] = member - 1;
    if (size <= MAX_INSERTED) sort_few(entries, size);
#if MC_IS_GPU
    else return;
#else
    else sort_many(entries, size);
#endif
    run->head = 0;
}

void mc_drop_dead_from_run(mc_joined_run *runs, uint64_t *list, const uint32_t *dead, uint32_t rank) {
    uint32_t size = (uint32_t)runs[rank].size, kept = 0;
    if (!size) return;
    uint64_t *entries = list + runs[rank].first;
    MC_NOT_UNROLLED for (uint32_t at = 0; at < size; at++) if (!dead[entries[at]]) entries[kept++] = entries[at];
    runs[rank].size = (int32_t)kept;
}

#if MC_IS_GPU
/* For all threads of a block, which has made the runs of its share of `askers`. */
__attribute__((always_inline)) void mc_sort_long_runs(mc_joined_run *runs, uint64_t *list, uint32_t askers,
                                                      uint32_t block) {
    static MC_SHARED uint32_t sizes[MC_GROUP_THREADS] __attribute__((loader_uninitialized));
    static MC_SHARED uint32_t firsts[MC_GROUP_THREADS] __attribute__((loader_uninitialized));
    uint32_t thread = (uint32_t)mc_thread_number(), rank = block * MC_GROUP_THREADS + thread;
    bool is_unsorted = thread < MC_GROUP_THREADS && rank < askers && runs[rank].head;
    if (!mc_any_in_block(is_unsorted)) return;
    if (thread < MC_GROUP_THREADS) sizes[thread] = is_unsorted ? (uint32_t)runs[rank].size : 0;
    if (is_unsorted) firsts[thread] = (uint32_t)runs[rank].first, runs[rank].head = 0;
    mc_barrier();
    for (uint32_t i = 0; i < MC_GROUP_THREADS; i++)
        if (sizes[i]) sort_many(list + firsts[i], sizes[i]);
}
#endif

uint32_t mc_start_of_run(const mc_joined_run *runs, const uint32_t *owners, uint32_t asker) {
    return (uint32_t)runs[owners[asker]].first;
}

uint32_t mc_end_of_run(const mc_joined_run *runs, const uint32_t *owners, uint32_t asker) {
    return (uint32_t)(runs[owners[asker]].first + runs[owners[asker]].size);
}
