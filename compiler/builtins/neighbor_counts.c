#include "builtins/neighbor_counts.h"
#include "builtins/space.h"
#include "kernels/algorithms/lattice.h"
#include "kernels/state.h"
#include "lower/agents.h"
#include "lower/likely.h"
#include "store/neighbor_counts.h"
#include "support/knobs.h"

#include <stdlib.h>

/* With fewer cells the counters stay in the cache, and with fewer agents the filter over all cells does not pay. */
enum { MIN_CELLS_ON_GPU = 1 << 20, MIN_CELLS_ON_CPU = 1 << 14, MAX_CELLS_PER_AGENT = 16 };
/* Of a grid's length along each axis, the share that may be too near an edge for its sums to be known. */
enum { EDGE_SHARE = 16 };
enum { NOWHERE, WHERE_THEY_PAY, EVERYWHERE }; /* the values of the knob */

static bool is_in_window(window_shape shape, const int *at, int64_t reach) {
    int64_t spent = 0;
    for (int axis = 0; axis < MC_MAX_AXES; axis++)
        spent += shape == WINDOW_CIRCLE ? at[axis] * at[axis] : abs(at[axis]);
    return shape == WINDOW_SQUARE || spent <= reach;
}

/* Returns false if the window is a single cell, has too many, or leaves the grid no interior. */
static bool list_cells(const mc_population_description *grid, window_shape shape, int64_t reach, cell_window *out) {
    int64_t along = shape == WINDOW_CIRCLE ? whole_root(reach) : reach, box = 1;
    if (along < 1 || along > MAX_SUMMED_CELLS || cells_along(grid, 0) < MC_COUNTERS_IN_WORD) return false;
    int side = 2 * (int)along + 1;
    for (int axis = 0; axis < grid->lattice.axes; axis++, box *= side)
        if (cells_along(grid, axis) < side) return false;
    out->along = (int)along;
    for (int i = 0; i < box; i++) {
        int at[MC_MAX_AXES] = {0};
        for (int axis = 0, rest = i; axis < grid->lattice.axes; axis++, rest /= side)
            at[axis] = rest % side - out->along;
        if (!is_in_window(shape, at, reach)) continue;
        if (out->count == MAX_SUMMED_CELLS) return false;
        out->offsets[out->count++] = (int)(at[0] + cells_along(grid, 0) * (at[1] + cells_along(grid, 1) * at[2]));
    }
    return true;
}

static bool pays(lowering *L, const grouping *g, int along) {
    const mc_population_description *grid = population_at(L, g->keys.population);
    for (int axis = 0; axis < grid->lattice.axes; axis++)
        if (cells_along(grid, axis) < 2L * along * EDGE_SHARE) return false;
    return cell_count(grid) >= (L->c->target->is_simt ? MIN_CELLS_ON_GPU : MIN_CELLS_ON_CPU) &&
           expected_count(L->c, g->members) * MAX_CELLS_PER_AGENT >= cell_count(grid);
}

/* Gives the likely reach of a window around an agent, and its cells then; or NULL if it can have no neighbour counts.
 */
static ir_node *likely_window(lowering *L, const chain *window, cell_window *cells) {
    const value *input = window->input.type, *reach = item_of(L, input, 1);
    const mc_population_description *grid = population_at(L, window->group->keys.population);
    if (!is_only(item_of(L, input, 0), AGENTS) || !is_only(item_of(L, input, 2), AGENTS) || reach->count != 1 ||
        population_at(L, window->group->members)->grid == MC_NONE || grid->is_hexagonal)
        return NULL;
    ir_node *likely = likely_value(L, reach->variants->part[0]);
    return likely && list_cells(grid, window->window, likely->integer, cells) ? likely : NULL;
}

counted_fields fields_counted_in(lowering *L, const chain *window) {
    cell_window cells = {0};
    const occupancy *known =
        likely_window(L, window, &cells) ? find_neighbor_counts(L->store, window->group, NULL, &cells) : NULL;
    return known ? known->by : (counted_fields){0};
}

ir_node *read_neighbor_counts(lowering *L, const chain *window, const value *input, const occupancy *o,
                              int combinations, ir_node **sums) {
    cell_window cells = {0};
    ir_node *likely = likely_window(L, window, &cells);
    if (!likely) return NULL;
    const occupancy *counts = find_neighbor_counts(L->store, o->of, o, &cells);
    /* An earlier query for the window's size can then use them too. */
    if (!counts && store_neighbor_counts(L->store, o, &cells)) restart_lowering(L);
    if (!counts) return NULL;
    int level = KNOB(L->c, NULL, "neighbor_counts", WHERE_THEY_PAY, NOWHERE, WHERE_THEY_PAY, EVERYWHERE);
    if (level == NOWHERE || (level == WHERE_THEY_PAY && !pays(L, o->of, cells.along))) return NULL;

    const variant *agent = item_of(L, input, 2)->variants;
    ir_node *slot = slot_of(L, agent), *all_ones = INT((1 << counts->around->bits) - 1);
    ir_place place = neighbor_counts_place(counts);
    ir_node *record = ir_load(&L->ir, place, slot, NULL, ir_storage_range(place.storage));
    ir_node *is_known = OP(EQ, node_of(L, item_of(L, input, 1), IR_INT), likely);
    is_known = OP(AND, is_known, OP(EQ, node_of(L, item_of(L, input, 0), IR_INT), cell_of(L, agent)));
    for (int i = 0; i < combinations; i++) {
        ir_node *stored = OP(AND, OP(SHR, record, INT((int64_t)i * counts->around->bits)), all_ones);
        is_known = OP(AND, is_known, OP(LT, INT(0), stored));
        sums[i] = OP(SUB, all_ones, stored);
    }
    return is_known;
}
