/* A join by cell, which lists a population's members only in those cells where an agent of another, an *asker*, stands.
 * No step passes over all cells.
 *
 *  1. Each asker marks its cell in a bit vector. The first to do so owns the cell, and says so in a table by cell. Only
 *     marked cells are looked up there, so the table needs no clearing.
 *  2. Each member in a marked cell joins a linked list, which starts at that cell's owner.
 *  3. Each owner copies its linked list to a run of the final list, sorts that by rank, and clears its mark.
 *
 * Who owns a cell, and where its run lies, varies from one time to the next. No rule can see either. */
#include "kernels/algorithms/semi_join.h"
#include "kernels/algorithms/block_steps.h"
#include "kernels/algorithms/run_sorting.h"

#define NOT_KNOWN UINT32_MAX

void mc_expect_asker(const uint32_t *marks, const uint32_t *table, uint32_t cell) {
    prefetch(&marks[cell / MC_MARKS_IN_WORD]);
    prefetch(&table[cell]);
}

void mc_enter_asker(uint32_t *marks, uint32_t *table, mc_joined_run *runs, uint32_t rank, uint32_t cell) {
    uint32_t bit = 1U << cell % MC_MARKS_IN_WORD;
    bool is_first = !(set_bits(&marks[cell / MC_MARKS_IN_WORD], bit) & bit);
    if (is_first) table[cell] = rank;
    runs[rank] = (mc_joined_run){.owner = is_first ? rank : NOT_KNOWN};
}

bool mc_is_marked(const uint32_t *marks, uint32_t cell) {
    return marks[cell / MC_MARKS_IN_WORD] >> cell % MC_MARKS_IN_WORD & 1;
}

void mc_link_member(const uint32_t *table, mc_joined_run *runs, uint32_t *next, uint32_t rank, uint32_t cell) {
    mc_joined_run *run = &runs[table[cell]];
    mc_fetch_add(&run->size, 1);
    next[rank] = exchange(&run->head, rank + 1);
}

#if !MC_IS_GPU
/* The CPU first notes all members of a block, so that it can prefetch what each later step reads. */
void mc_note_member(mc_noted_member *noted, uint32_t place, uint32_t rank, uint32_t cell) {
    noted[place] = (mc_noted_member){cell, rank};
}

void mc_link_noted(const uint32_t *marks, const uint32_t *table, mc_joined_run *runs, uint32_t *next,
                   mc_noted_member *noted, int32_t all) {
    enum { AHEAD = 64 };
    uint32_t count = 0;
    for (int32_t i = 0; i < all; i++) {
        if (i + AHEAD < all) prefetch(&marks[noted[i + AHEAD].cell / MC_MARKS_IN_WORD]);
        if (mc_is_marked(marks, noted[i].cell)) noted[count++] = noted[i];
    }
    for (uint32_t i = 0; i < count; i++) prefetch(&table[noted[i].cell]), prefetch(&next[noted[i].rank]);
    for (uint32_t i = 0; i < count; i++) prefetch(&runs[table[noted[i].cell]]);
    for (uint32_t i = 0; i < count; i++) mc_link_member(table, runs, next, noted[i].rank, noted[i].cell);
}
#endif

void mc_find_owner(uint32_t *marks, const uint32_t *table, mc_joined_run *runs, uint32_t rank, uint32_t cell) {
    marks[cell / MC_MARKS_IN_WORD] = 0;
    if (runs[rank].owner == NOT_KNOWN) runs[rank].owner = table[cell];
}

static void copy_members(const mc_joined_run *run, const uint32_t *next, uint64_t *entries) {
    uint32_t member = run->head;
    MC_NOT_UNROLLED for (int32_t at = run->size; at-- > 0; member = at ? next[member - 1] : 0) entries[at] = member - 1;
}

/* For all threads of a block, which has MC_GROUP_THREADS of the askers. `used` counts the places of the list that have
 * been given out. */
#if MC_IS_GPU
INLINED void mc_make_runs(mc_joined_run *runs, const uint32_t *next, uint64_t *list, int32_t *used, uint32_t askers,
                          uint32_t block) {
    BLOCK_LOCAL(int32_t, in_block, );
    BLOCK_LOCAL(int32_t, long_runs, [MC_GROUP_THREADS]);
    uint32_t thread = (uint32_t)mc_thread_number(), first = block * MC_GROUP_THREADS;
    if (first >= askers) return;
    bool asks = thread < MC_GROUP_THREADS && first + thread < askers;
    mc_joined_run own = asks ? runs[first + thread] : (mc_joined_run){0};
    if (thread == 0) *in_block = 0;
    mc_barrier();
    if (own.size) own.first = mc_fetch_add(in_block, own.size);
    mc_barrier();
    /* Without `volatile` all threads would read it, while the first writes. */
    if (thread == 0 && *(volatile int32_t *)in_block) *in_block = mc_fetch_add(used, *in_block);
    mc_barrier();
    if (own.size) runs[first + thread].first = own.first += *in_block;
    copy_members(&own, next, list + own.first);
    if (own.size <= MAX_INSERTED) sort_few(list + own.first, (uint32_t)own.size);
    if (thread < MC_GROUP_THREADS) long_runs[thread] = own.size > MAX_INSERTED ? own.size : 0;
    if (!mc_any_in_block(own.size > MAX_INSERTED)) return;
    for (uint32_t i = 0; i < MC_GROUP_THREADS; i++)
        if (long_runs[i]) sort_many(list + *(volatile int32_t *)&runs[first + i].first, (uint32_t)long_runs[i]);
}
#else
void mc_make_runs(mc_joined_run *runs, const uint32_t *next, uint64_t *list, int32_t *used, uint32_t askers,
                  uint32_t block) {
    uint32_t first = block * MC_GROUP_THREADS, end = lesser(first + MC_GROUP_THREADS, askers), count = 0;
    mc_joined_run *filled[MC_GROUP_THREADS];
    int32_t members = 0;
    for (uint32_t rank = first; rank < end; rank++) {
        filled[count] = &runs[rank];
        count += runs[rank].size > 0;
        members += runs[rank].size;
    }
    int32_t place = members ? mc_fetch_add(used, members) : 0;
    for (uint32_t i = 0; i < count; place += filled[i++]->size) {
        filled[i]->first = place;
        copy_members(filled[i], next, list + place);
        (filled[i]->size <= MAX_INSERTED ? sort_few : sort_many)(list + place, (uint32_t)filled[i]->size);
    }
}
#endif

void mc_drop_dead_from_run(mc_joined_run *runs, uint64_t *list, const uint32_t *dead, uint32_t rank) {
    uint32_t size = (uint32_t)runs[rank].size, kept = 0;
    if (!size) return;
    uint64_t *entries = list + runs[rank].first;
    MC_NOT_UNROLLED for (uint32_t at = 0; at < size; at++) if (!dead[entries[at]]) entries[kept++] = entries[at];
    runs[rank].size = (int32_t)kept;
}

uint32_t mc_start_of_run(const mc_joined_run *runs, uint32_t asker) { return (uint32_t)runs[runs[asker].owner].first; }

uint32_t mc_end_of_run(const mc_joined_run *runs, uint32_t asker) {
    return (uint32_t)(runs[runs[asker].owner].first + runs[runs[asker].owner].size);
}
