/* A rule that claims a sample of some of a grid's cells bids at the cell's place in their list, and not at the cell.
 * The bids then lie together and stay in the cache, and only a winner has to find out which cell it has.
 *
 *     cell = list[place]; bid(cell) ... if best(cell): move to cell   =>   bid(place) ... if best(place): move to
 * list[place] */
#ifndef MC_PLAN_DENSE_BIDS_H
#define MC_PLAN_DENSE_BIDS_H

#include "plan/builder.h"

/* For a bound rule with claims. */
void bid_by_place(planner *p, const planned_rule *rule);

#endif
