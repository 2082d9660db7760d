/* Deaths and births in one pass, for a population whose slots are its ranks and to which no field points. */
#ifndef MC_PLAN_FATES_H
#define MC_PLAN_FATES_H

#include "plan/state.h"

bool has_plain_ranks(const planner *p, int population); /* whether it is such a one */

/* Once the phases are bound: lets those rules that can put their newborns aside, in place of a counting pass. */
void set_newborns_aside(planner *p);
bool sets_newborns_aside(const planner *p, const phase *ph);

/* For one thread of the newest kernel: pauses the step if the phase's newborns, however they were counted, do not fit.
 */
void make_room(planner *p, ir_builder *b, const phase *ph, int newborn, ir_node *born);

/* `parents` is the phase that has put newborns aside, or NULL. */
op_list plan_fates(planner *p, int population, const phase *parents, bool removes_dead);

#endif
