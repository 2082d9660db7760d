/* The values of params that a kernel's fast forms assume, behind guards. */
#ifndef MC_PLAN_GUESSES_H
#define MC_PLAN_GUESSES_H

#include "passes/passes.h"
#include "plan/state.h"

ir_guesses likely_params(const planner *p, const ir_kernel *kernel);
/* For each word of the params: the `likely_limit` of the Integer there, or 0. */
const int *likely_limits(const planner *p);

#endif
