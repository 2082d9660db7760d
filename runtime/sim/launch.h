/* Launches a program's routines on the device. Waiting for the device is left to run.c and fallback.c. */
#ifndef MC_SIM_LAUNCH_H
#define MC_SIM_LAUNCH_H

#include "sim/buffers.h"

/* routines.c */

/* Whether further launches are known to be in vain. */
bool mc_has_halted(const mc_sim *sim);
mc_status mc_launch_kernel(mc_sim *sim, int32_t kernel, int32_t argument, mc_error *err);
/* May leave off, swaps included, once mc_has_halted. */
mc_status mc_launch_routine(mc_sim *sim, mc_routine routine, mc_error *err);
/* For what is no part of a step. */
mc_status mc_launch_untimed(mc_sim *sim, mc_routine routine, mc_error *err);
/* Launches what a pause left undone. The buffers must lie as they did when the routine began. */
mc_status mc_launch_after_pause(mc_sim *sim, mc_routine routine, const mc_control *pause, mc_error *err);
/* Exchanges buffers as that many runs of the routine do. */
void mc_apply_swaps(mc_sim *sim, mc_routine routine, int64_t runs);
/* Likewise for that many steps, of which `rows` ended with a row. */
void mc_apply_step_swaps(mc_sim *sim, int64_t steps, int64_t rows);
int64_t mc_launches_in(const mc_sim *sim, mc_routine routine);
/* The last MC_REPEAT up to that op, or MC_NONE. */
int32_t mc_repeat_before(mc_routine routine, int32_t op);

/* fusions.c */

/* One that starts with this op, takes in at most `ops_left`, and may be used now; or NULL. */
const mc_fusion *mc_fusion_from(const mc_sim *sim, const mc_op *op, int32_t ops_left);
/* Of the kernel that makes that many whole steps. It has no blocks unless there is one that may be used now. */
mc_launch mc_persistent_launch(const mc_sim *sim, int32_t steps);

/* repeats.c */

int32_t mc_count_repeats(const mc_program *program, mc_routine_name name);
/* Points `repeats` at the ops of the program. After a change of program, each keeps its passes. */
void mc_list_repeats(mc_sim *sim);
int32_t mc_passes_of(const mc_sim *sim, const mc_op *op);
void mc_add_passes(mc_sim *sim, const mc_op *op);
/* Between steps. */
void mc_cut_passes(mc_sim *sim);

/* launch.c */

/* Launches what follows STEP, for the step that makes `finished` in all. */
mc_status mc_launch_end_of_step(mc_sim *sim, int64_t finished, mc_error *err);
/* Launches up to `steps` steps, fewer if interrupted or halted, and adds their number to `*step`. */
mc_status mc_launch_steps(mc_sim *sim, int64_t *step, int64_t steps, mc_error *err);
/* The most steps that one graph holds. */
int32_t mc_steps_per_graph(const mc_sim *sim);
/* Builds the graph that a long run would begin with now. */
void mc_build_graph_ahead(mc_sim *sim);

/* timing.c */

/* Stands in for the device's `launch` while there is a timer. It may hold the launch back until the next call. */
mc_status mc_launch_timed(mc_sim *sim, const mc_launch *launch, mc_error *err);
/* Comes before any wait for the device. */
mc_status mc_finish_timed(mc_sim *sim, mc_error *err);
/* For a kernel that the host has run itself. */
void mc_count_host_time(mc_sim *sim, int32_t kernel, int64_t nanoseconds);
void mc_end_timing(mc_sim *sim);

/* run.c */

/* Runs a metric's or a computed column's routine, and waits. A rule that fails there does not poison the simulation. */
mc_status mc_run_query(mc_sim *sim, mc_routine routine, mc_error *err);

#endif
