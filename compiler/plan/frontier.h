/* Plans the frontier of a rule under `until_stable:`. */
#ifndef MC_PLAN_FRONTIER_H
#define MC_PLAN_FRONTIER_H

#include "passes/dependences.h"
#include "plan/state.h"

typedef struct frontier {
    int state, due, queue;  /* buffers */
    dependences dependants; /* who may read an agent's changes */
    int committer;          /* the kernel that takes the place of the rule's swaps, or 0 if the knob is off */
} frontier;

/* Once the rule is lowered: gives its phase a frontier if it can have one. */
void find_frontier(planner *p, phase *ph);
/* Once that phase is bound. */
void plan_frontier(planner *p, phase *ph);

#endif
