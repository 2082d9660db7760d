/* Thread coarsening: one thread runs the specialised body for many items, with wide loads and stores.
 *
 *     thread i: cell i   =>   thread i: cells 16 * i .. 16 * i + 15, in each of 4 rows
 *
 * A group is `factor` consecutive items, from a multiple of that number. A task, which one thread runs, is `rows`
 * groups about one grid row apart, so that a stencil reuses what it loads. A band is the tasks that lie side by
 * side. */
#ifndef MC_PLAN_COARSENING_H
#define MC_PLAN_COARSENING_H

#include "plan/kernel.h"

typedef struct coarsening_plan {
    int factor, rows;
    int tasks_per_block;
    bool uses_swar; /* four bytes to a 32-bit word, in place of SIMD vectors */
    /* Two buffers that are swapped in each step, or MC_NONE. Their order in memory decides whether the blocks
     * run backwards, so that a step begins with what the last one left in the cache. */
    int from, to;
    int prefetch; /* how many bytes ahead, or 0 */

    /* Only for grids. The groups cover the items start...end, and leave out those that are not in the box. */
    int start, end;
    int band_width, tasks;
    /* The first blocks take the remaining cells, one to a task, through the plain body: those outside start...end, and
     * with `uses_swar` also those that the groups leave out. */
    int64_t scalar_cells;
    int scalar_blocks, blocks; /* the second counts all */

    /* Only for a bit-sliced kernel, which has no specialised body: its circuits for even and for odd rows. Its groups
     * are whole words of one row, and its bands cover one layer after another. See bit_planes.h. */
    const struct circuit *circuits[2];
} coarsening_plan;

/* How many cells of a row, or rows of a layer, lie outside the box. Those along the last axis are beyond the groups. */
static inline int margin_along(const ir_box *box, int axis) {
    return axis + 1 < box->axes ? box->size[axis] - (box->last[axis] - box->first[axis] + 1) : 0;
}

static inline bool has_margins(const ir_box *box) { return margin_along(box, 0) || margin_along(box, 1); }

static inline int size_along(const ir_box *box, int axis) { return axis < box->axes ? box->size[axis] : 1; }

static inline int cells_in_grid(const ir_box *box) {
    return size_along(box, 0) * size_along(box, 1) * size_along(box, 2);
}

static inline int64_t cells_beside_rows(const ir_box *box) {
    return (int64_t)margin_along(box, 0) * size_along(box, 1) * size_along(box, 2);
}

static inline int64_t cells_beside_layers(const ir_box *box) {
    return (int64_t)(box->size[0] - margin_along(box, 0)) * margin_along(box, 1) * size_along(box, 2);
}

static inline bool is_contiguous_load(const ir_node *node) {
    return node->op == IR_LOAD && node->integer == IR_CONTIGUOUS;
}

/* From the item to the record of such a load, or of a store. */
static inline int64_t records_ahead(const ir_node *access) {
    return access->arg[0]->op == IR_ITEM ? 0 : access->arg[0]->arg[1]->integer;
}

static inline bool fits_a_byte(const ir_node *node) {
    return node->type == IR_BOOL || (node->type == IR_INT && node->range.low >= 0 && node->range.high <= UINT8_MAX);
}

/* NULL if the specialised body is better run for one item at a time. */
const coarsening_plan *plan_coarsening(const store *buffers, const planned_kernel *kernel);

#endif
