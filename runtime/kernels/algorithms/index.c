/* Builds the spatial index (a cell list) by a counting sort by (cell, id), in four kernels: enter, scan, scatter, and a
 * gather that asks mc_index_place where each agent goes. Atomics decide only an order of arrival, which the gather
 * undoes, so the result depends on the agents alone.
 *
 * The agents enter the even cut. The scan also surveys its counts, and if they are high crowded_index.c steps in. */
#include "kernels/algorithms/index.h"
#include "kernels/algorithms/block_steps.h"
#include "kernels/algorithms/eights.h"
#include "kernels/algorithms/fitted_cells.h"

/* The cell that an agent enters. */
int32_t mc_entry_cell_f32(const mc_population_header *header, int32_t axes, float x, float y, float z) {
    return even_cell_at_f32(&header->even_cut, axes, x, y, z);
}

int32_t mc_entry_cell_f64(const mc_population_header *header, int32_t axes, double x, double y, double z) {
    return even_cell_at_f64(&header->even_cut, axes, x, y, z);
}

/* The cell that holds a point, once the index is built. */
INLINED int32_t mc_cell_at_f32(const mc_cells *cells, int32_t axes, float x, float y, float z) {
    return cell_at_f32(cells, axes, x, y, z);
}

INLINED int32_t mc_cell_at_f64(const mc_cells *cells, int32_t axes, double x, double y, double z) {
    return cell_at_f64(cells, axes, x, y, z);
}

/* An overfull cell has all agents counted again, so its later arrivals need not queue for its counter. Looking at that
 * pays only if the last cut was fitted. */
void mc_index_enter(bool was_fitted, int32_t *counts, ticket *tickets, uint32_t slot, int32_t cell) {
    int32_t *count = &counts[(uint32_t)cell];
    if (__builtin_expect(was_fitted, 0) && *(volatile int32_t *)count >= MC_OVERFULL_CELL) return;
    fetch_ahead(count);
    fetch_ahead(&tickets[slot]);
    tickets[slot] = (ticket){cell, mc_fetch_add(count, 1)};
}

/* For one thread, after the first scan. */
void mc_index_plan_steps(mc_index *index, const mc_population_header *header, bool merges) {
    mc_cell_survey found = end_survey(index, header->count);
    bool may_fit = is_crowded(header->count, header->even_cut.cell_count, found);
    bool has_long = found.fullest > MC_MAX_COUNTED_CELL;
    index->cells.cut = header->even_cut;
    index->has_steps = may_fit || has_long;
    index->step = may_fit ? MC_INDEX_SAMPLE : !has_long ? MC_INDEX_DONE : merges ? MC_INDEX_SCATTER : MC_INDEX_SORT;
    index->merges = index->progress.tickets = index->progress.steps_done = 0;
}

#if MC_IS_GPU
/* The scan of a population that is never fitted. It has so few cells that one warp takes them all, with no barrier. */
INLINED void mc_index_scan_few(uint32x4 *local, uint32_t *tiles, uint32x4 *counts, int32_t lane) {
    enum { FOURS = MC_MAX_NEVER_FITTED / 2 / 32 / 4 };
    uint32x4 own[FOURS];
    uint32_t total = 0;
    for (int32_t i = 0; i < FOURS; i++) {
        uint32x4 c = counts[lane * FOURS + i];
        own[i] = total + (uint32x4){0, c[0], c[0] + c[1], c[0] + c[1] + c[2]};
        total = own[i][3] + c[3];
    }
    uint32_t through = total;
    for (int32_t distance = 1; distance < 32; distance *= 2) {
        uint32_t below = from_lower_lane(through, distance);
        if (lane >= distance) through += below;
    }
    for (int32_t i = 0; i < FOURS; i++) {
        local[lane * FOURS + i] = own[i] + (through - total);
        counts[lane * FOURS + i] = (uint32x4){0};
    }
    if (lane == 0) tiles[0] = 0;
}

/* For one thread, in place of mc_index_plan_steps. */
void mc_index_keep_even(mc_index *index, const mc_population_header *header) {
    index->cells.cut = header->even_cut;
    index->has_steps = false;
}
#endif

INLINED void mc_index_give_tally(uint32_t *local, uint32_t *tiles, mc_index_job *j, uint32_t *counts, mc_tally *tally) {
    j->counts = counts, j->local = local, j->tiles = tiles, j->tally = tally;
}

INLINED void mc_index_give_buffers(mc_index_job *j, mc_index *index, uint32_t *starts, ticket *tickets,
                                   mc_arrival *arrivals, const int32_t *ranks) {
    j->index = index, j->starts = starts, j->tickets = tickets, j->arrivals = arrivals, j->ranks = ranks;
}

INLINED void mc_index_give_agents(mc_index_job *j, uint32_t count, const char *records, uint32_t offset,
                                  uint32_t record_bytes, uint32_t axes, bool is_double) {
    j->count = count, j->positions = records + offset, j->record_bytes = record_bytes;
    j->axes = axes, j->is_double = is_double;
}

INLINED void mc_index_give_axis(mc_index_job *j, int32_t axis, double origin, double size) {
    j->origin[axis] = origin, j->size[axis] = size;
}

/* On the CPU these two call into the runtime. */
INLINED void mc_index_survey(mc_index *index, const uint32_t *counts, const mc_population_header *header,
                             int32_t tile) {
    if (header->count > MC_MAX_NEVER_FITTED) mc_survey_cells(index, counts, header->even_cut.cell_count, tile);
}

INLINED bool mc_index_step_in(const mc_index_job *j, int32_t launched_step, uint32_t block, bool merges,
                              uint32_t coarsening) {
    return mc_index_take_steps(j, launched_step, block, merges, coarsening);
}

/* Cell c holds the slots starts[c]...starts[c + 1]. There are no more cells than agents to write them. */
void mc_index_publish(const uint32_t *local, const uint32_t *tiles, const mc_index *index, uint32_t count,
                      uint32_t *starts, uint32_t item) {
    uint32_t cell_count = (uint32_t)index->cells.cut.cell_count;
    if (item < cell_count) starts[item] = start_of(local, tiles, item);
    if (item == 0) starts[cell_count] = count;
}

/* Only 8 bytes an agent are scattered; the fields move once, in the gather. */
void mc_index_scatter(const uint32_t *local, const uint32_t *tiles, const ticket *tickets, const int32_t *ranks,
                      mc_arrival *arrivals, uint32_t slot) {
    ticket own = tickets[slot];
    mc_arrival *place = &arrivals[start_of(local, tiles, (uint32_t)own.key) + (uint32_t)own.arrival];
    fetch_ahead(&local[(uint32_t)own.key]);
    fetch_ahead(place);
    *place = (mc_arrival){ranks[slot], (int32_t)slot};
}

/* The new slot of the agent that is at `place` among the arrivals. Reads ahead into the buffer's padding. */
int32_t mc_index_place(const mc_index *index, const int32_t *starts, const mc_arrival *arrivals, uint32_t cell,
                       int32_t rank, int32_t place) {
    uint32_t first = (uint32_t)starts[cell], end = (uint32_t)starts[cell + 1], slot = first;
    if (__builtin_expect(end - first > MC_MAX_COUNTED_CELL, 0) && index->has_steps) return place;
#if MC_IS_GPU
#pragma clang loop unroll(disable)
    for (uint32_t at = first; at < end; at += 4) {
        const mc_arrival *mates = arrivals + at;
        for (uint32_t i = 0; i < 4; i++) slot += (at + i < end) & (mates[i].rank < rank);
    }
#else
    /* Eight at once, so that the loop nearly always has one iteration. */
    typedef int32_t words __attribute__((ext_vector_type(16), aligned(8)));
#pragma clang loop unroll(disable)
    do {
        uint32_t lower = MC_BITS_OF(((const words *)(arrivals + first))->even < rank);
        slot += (uint32_t)__builtin_popcount(lower & ((1U << (end - first < 8 ? end - first : 8)) - 1));
        first += 8;
    } while (first < end);
#endif
    return (int32_t)slot;
}
