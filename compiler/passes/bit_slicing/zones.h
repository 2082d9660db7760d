/* Functions of a cell's position, kept as their values at a few samples along each axis. The cells near either edge are
 * samples of their own. The rest of the axis is its interior, where a function must be affine, so that the samples at
 * the interior's two ends stand for all of it.
 *
 *     (x + 1) % 100   =>   1, 2, ... 15, | 16 ... 85, | 86, ... 99, 0
 *
 * Unlike passes/interior.h, this describes the edges too. */
#ifndef MC_BIT_SLICING_ZONES_H
#define MC_BIT_SLICING_ZONES_H

#include "ir/ir.h"

enum { EDGE_CELLS = 15, SAMPLES = 2 * EDGE_CELLS + 2 };

/* A set of cells: those whose sample along each axis has its bit set. */
typedef struct {
    uint32_t along[MC_MAX_AXES];
} zone;

#define WHOLE_GRID ((zone){{UINT32_MAX, UINT32_MAX, UINT32_MAX}})

zone zone_meet(zone x, zone y);
zone zone_hull(zone x, zone y); /* has the cells of both, and maybe more */
bool zone_is_empty(zone z);
bool zone_covers(zone outer, zone inner);

/* An axis that the grid lacks has size 1. */
typedef struct {
    int size[MC_MAX_AXES];
    bool wraps[MC_MAX_AXES];
} grid_shape;

/* The sum of one function of each axis. */
typedef struct {
    int64_t at[MC_MAX_AXES][SAMPLES];
} position;

/* Those that return a bool return false if the result cannot be represented. */
bool constant_position(int64_t value, position *out);
position own_position(const grid_shape *grid); /* the cell's slot */
bool position_arithmetic(const grid_shape *grid, ir_op op, const position *x, const position *y, position *out);
/* The cells in which an IR_EQ, IR_LT or IR_LE holds, as a union of zones. */
enum { MAX_ZONES = 16 };
typedef struct {
    zone items[MAX_ZONES];
    int count;
} zone_list;
bool position_test(const grid_shape *grid, ir_op op, const position *x, const position *y, zone_list *out);
/* Whether the position is constant + times[0] * x + times[1] * y + times[2] * z in all cells. */
bool is_affine(const grid_shape *grid, const position *x, int64_t *constant, int64_t times[MC_MAX_AXES]);
/* Whether, for all cells in `reached`, the slot is that of the cell at one offset. */
bool find_offset(const grid_shape *grid, const position *slot, zone reached, int offset[MC_MAX_AXES]);
/* The cells that have a neighbour at that offset. */
zone zone_with_neighbor(const grid_shape *grid, const int offset[MC_MAX_AXES]);

#endif
