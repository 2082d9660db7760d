/* Plans how a phase collects what it adds to Float fields. */
#ifndef MC_PLAN_ADDS_H
#define MC_PLAN_ADDS_H

#include "plan/state.h"

/* Makes the phase put in buckets those of its Float adds that it can. Returns whether any need a counting pass. */
bool bucket_adds(planner *p, phase *adder);
/* Takes out of a counting pass, as it was lowered, what the buckets have made needless. */
void drop_bucketed_adds(const phase *adder, const ir_kernel *counting_pass);
/* Appends to the adder's `totals` the phases that must precede the one which applies these. Returns them, without
 * buckets if the adder uses none. */
totals finish_adds(planner *p, phase *adder, totals added);
/* Lets the kernel that applies totals with buckets run only for the agents that have any. */
void list_targets(planner *p, planned_kernel *applier, totals added);

#endif
