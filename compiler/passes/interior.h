/* Integers that follow from a cell's coordinates, for the cells that keep away from the grid's edges. */
#ifndef MC_INTERIOR_H
#define MC_INTERIOR_H

#include "ir/ir.h"
#include "ir/map.h"

typedef struct {
    ir_builder *b;
    ir_box *box; /* shrinks as nodes are folded */
    ir_node *item;
    ir_map sums;
} interior;

/* Without axes in the box, it knows only constants. */
interior begin_interior(ir_builder *b, ir_box *box);

/* A simpler node that has this one's value for all cells in the box, or NULL. An address becomes the item plus
 * a constant. Where leaving out a few cells along an edge settles a test, they are left out. */
ir_node *fold_in_interior(interior *in, const ir_node *node);

/* Whether the node is the item plus a constant, and the slot of a cell for all cells in the box. */
bool stays_in_grid(interior *in, const ir_node *node);

#endif
