/* The steps of which plan.c makes its stages. */
#ifndef MC_PLAN_STEPS_H
#define MC_PLAN_STEPS_H

#include "plan/state.h"

void bind_phase(planner *p, phase *ph);
void privatise_environment_adds(planner *p); /* before the phases are bound */
void plan_sparse_claims(planner *p);         /* once no other pass looks for bids */
void choose_warp_per_agent(planner *p, const phase *ph);
void choose_worklists(planner *p, const planned_rule *rule);
void schedule_routines(planner *p, mc_program *program);
void fuse_launches(planner *p, mc_program *program);

/* Each replaces a query that many would run alike by a lookup, and adds the kernels that it looks up. The first takes
 * the next of a kernel's that it can, and the second puts the lookup in `out`. They return false if they cannot. */
bool share_next_query(planner *p, planned_kernel *asker);
bool run_loop_once(planner *p, const planned_kernel *asker, const ir_node *loop, ir_block *out);

/* lazy_deletion.c. The first comes before the phases are bound. */
void defer_removals(planner *p);
ir_node *is_flagged_dead(const planner *p, ir_builder *b, int population, ir_node *rank);

/* fusion.c: the last two need the effects of all rules. */
/* Whether the rule is one kernel that runs once a step, and nothing else changes its agents until it has ended. */
bool is_simple(const planner *p, const planned_rule *rule);
bool ends_steps_sorted(const planner *p, int population);
void fuse_cell_counts(planner *p);

/* quadratic_loops.c: lists them in the program, once all phases are planned. */
void find_quadratic_loops(planner *p);

#endif
