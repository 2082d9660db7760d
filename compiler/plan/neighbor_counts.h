/* Plans the counts of store/neighbor_counts.h. A stencil kernel sums each cell's window in the order of memory, and a
 * second kernel does nothing but gather the members' sums, so that many of its cache misses overlap. */
#ifndef MC_PLAN_NEIGHBOR_COUNTS_H
#define MC_PLAN_NEIGHBOR_COUNTS_H

#include "plan/builder.h"

void add_neighbor_counts(planner *p, op_list *ops, const char *name, const struct occupancy *o);
bool reads_neighbor_counts(const planner *p, const ir_kernel *kernel);
/* For a bound phase in which few agents run: they count for themselves, so that nobody has to count for all. Its first
 * round still reads the counts that its filter has needed. */
void drop_neighbor_counts(planner *p, phase *ph);

#endif
