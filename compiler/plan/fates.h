/* Deaths and births in one pass, for a population whose slots are its ranks and to which no field points. */
#ifndef MC_PLAN_FATES_H
#define MC_PLAN_FATES_H

#include "plan/state.h"

bool has_plain_ranks(const planner *p, int population); /* whether it is such a one */

/* Once the phases are bound: lets those rules that can put their newborns aside, in place of a counting pass. */
void set_newborns_aside(planner *p);
bool sets_newborns_aside(const planner *p, const phase *ph);

/* `parents` is the phase that has put newborns aside, or NULL. */
op_list plan_fates(planner *p, int population, const phase *parents, bool removes_dead);

#endif
