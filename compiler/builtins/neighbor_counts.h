/* Lets a query about an agent's neighbours in a grid read the counts of store/neighbor_counts.h. */
#ifndef MC_BUILTINS_NEIGHBOR_COUNTS_H
#define MC_BUILTINS_NEIGHBOR_COUNTS_H

#include "lower/collection.h"
#include "store/occupancy.h"

/* The fields by which the members of this window are counted already, if any. Such counts give its size too. */
counted_fields fields_counted_in(lowering *L, const chain *window);
/* For a window that leaves out an agent, and whose loaded input this is. Gives the members for each combination in
 * `sums`, the agent included, and returns whether those are known at run time. Returns NULL if the window has no such
 * counts. */
ir_node *read_neighbor_counts(lowering *L, const chain *window, const value *input, const occupancy *o,
                              int combinations, ir_node **sums);

#endif
