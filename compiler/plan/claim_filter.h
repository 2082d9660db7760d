/* Loop fission of a rule with claims at its guard. Most agents of such a rule often leave it at once. A filter is a
 * copy of the cheap code before that point, and flags the agents that would get further. It is short enough to be
 * vectorised, and the rule itself then runs from a worklist in its first round too.
 *
 *     next if happy?; claim(...)   =>   filter: flag = !happy?
 *                                       each flagged agent: next if happy?; claim(...) */
#ifndef MC_PLAN_CLAIM_FILTER_H
#define MC_PLAN_CLAIM_FILTER_H

#include "plan/builder.h"

/* For a bound rule without loops over many agents. Returns NULL if no agent can leave it so early. */
ir_kernel *slice_claim_filter(planner *p, const planned_rule *rule);
void add_claim_filter(planner *p, phase *body, const ir_kernel *filter);

#endif
