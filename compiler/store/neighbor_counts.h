/* Neighbour counts: for each member of an occupancy, the sums of the counters in one window around its cell. They
 * replace a random access for each row of the window by a read of the agent's own record, and all who ask between two
 * changes share them. kernels/algorithms/window_sums.c has the form of a sum.
 *
 * They are listed among the occupancies, with their records as `counters`, and so are invalidated alike. */
#ifndef MC_STORE_NEIGHBOR_COUNTS_H
#define MC_STORE_NEIGHBOR_COUNTS_H

#include "store/occupancy.h"

enum { MAX_SUMMED_CELLS = 81 };

/* Symmetric about its centre. */
typedef struct {
    int along;                     /* its reach along an axis */
    int offsets[MAX_SUMMED_CELLS]; /* of its cells, in ascending order */
    int count;
} cell_window;

typedef struct neighbor_counts {
    const occupancy *of;
    cell_window window;
    int bits, most; /* of a sum, and the largest counter that may go into one */
    int sums;       /* the buffer that has them for each cell */
    ir_storage storage;
} neighbor_counts;

/* Those of that occupancy, or for NULL of any that the grouping has. NULL if there are none yet. */
const occupancy *find_neighbor_counts(const store *s, const grouping *g, const occupancy *o, const cell_window *window);
/* NULL if a member's sums would not fit 32 bits. The buffers are kept whether or not a kernel comes to use them. */
const occupancy *store_neighbor_counts(store *s, const occupancy *o, const cell_window *window);
ir_place neighbor_counts_place(const occupancy *o);

#endif
