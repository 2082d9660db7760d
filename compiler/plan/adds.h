/* Plans how a phase collects what it adds to Float fields. */
#ifndef MC_PLAN_ADDS_H
#define MC_PLAN_ADDS_H

#include "plan/state.h"

/* Makes the phase log those of its Float adds that it can. Returns whether any are left that need a counting pass. */
bool log_adds(planner *p, phase *adder);
/* Takes out of a counting pass, as it was lowered, what the adder's logs have made needless. */
void drop_logged_adds(const phase *adder, const ir_kernel *counting_pass);
/* Appends to the adder's `totals` the phases that must precede the one which applies these. Returns them with their
 * log, if they have one. */
totals finish_log(planner *p, phase *adder, totals added);
/* Lets the kernel that applies totals with a log run only for the agents that have any. */
void list_targets(planner *p, planned_kernel *applier, totals added);

#endif
