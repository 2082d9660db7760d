/* Adds kernels to the plan, and launches and buffer swaps to a list of ops. */
#ifndef MC_PLAN_BUILDER_H
#define MC_PLAN_BUILDER_H

#include "plan/state.h"

/* One that runs for each agent of a population, or once for MC_NONE. It is not in the plan yet. */
planned_kernel *new_kernel(planner *p, int population);
/* `source` may be NULL. */
void set_purpose(planner *p, const char *name, const mc_source *source);
int add_kernel(planner *p, planned_kernel *kernel, const char *name);
/* Adds a kernel that runs for each agent of a population, or once for MC_NONE, launches it from `ops`
 * unless that is NULL, and points `b` at its body. */
planned_kernel *begin_kernel(planner *p, op_list *ops, ir_builder *b, const char *name, int population);
/* Likewise, one that takes the prefix sum of a tally. Points `b` at what runs once it is done, and returns the total.
 */
ir_node *begin_scan(planner *p, op_list *ops, ir_builder *b, const char *name, const tally *t, mc_over over);
/* Likewise, one whose body all threads of a block run together. Its item is the block's number. */
planned_kernel *begin_block_kernel(planner *p, op_list *ops, ir_builder *b, const char *name, int population,
                                   int threads, int items_per_block);
/* In such a body these return an index, for `inside` to deal with. The threads share out 0...count, or the block's own
 * part of it. */
ir_node *share_in_block(ir_builder *b, int threads, int count, ir_builder *inside);
ir_node *items_of_block(ir_builder *b, int threads, int per_block, ir_node *count, ir_builder *inside);
phase *add_phase_of_last_kernel(planner *p);
/* Makes a phase of the last two kernels, which compute reductions for other phases. */
phase *add_shared_pass(planner *p);
/* Notes that the metric with that kernel needs such a pass. */
void require_pass(planner *p, const planned_kernel *asker, phase *pass);
void add_phase_once(planner *p, phase_list *list, phase *ph);
/* Lists a check that the kernel's errors may name, and returns its number. */
int add_site(planner *p, const planned_kernel *kernel, const ir_node *check);
/* Does so for all checks in the code, which then keep those numbers in any kernel. */
void fix_sites(planner *p, const planned_kernel *kernel, const ir_block *code);
/* Declares it on first use, so that rules can share it. */
int buffer_named(planner *p, const char *name, mc_holds holds, int population, int bytes);
void add_launch(planner *p, op_list *ops, int kernel, int argument);
void add_swap(planner *p, op_list *ops, int buffer);
void add_ops(planner *p, op_list *ops, op_list more);
void call_effect(ir_builder *b, const char *function, ir_node *const *args);

#endif
