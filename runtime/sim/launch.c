/* Launches steps.
 *
 * On a GPU, up to 32 consecutive steps go out as one CUDA graph. The first time that such a sequence occurs, it is
 * launched kernel by kernel. The second time its graph is built, while the device is still busy with the first, and
 * from then on the cached graph is launched. Steps in which the host awaits a request to run a kernel get no graph. */
#include "sim/launch.h"

/* Building a graph takes some microseconds a launch, and longer ones run no faster. */
#define MAX_STEPS_PER_GRAPH 32
#define MAX_LAUNCHES_PER_GRAPH 256
/* A longer step never gets a graph, which takes kilobytes for each launch. */
#define MAX_LAUNCHES_FOR_A_GRAPH 8192

mc_status mc_launch_end_of_step(mc_sim *sim, int64_t finished, mc_error *err) {
    const mc_routine *routines = sim->base.program->routines;
    if (mc_computes_rows(sim) && finished % sim->base.record_every == 0) {
        MC_TRY(mc_launch_routine(sim, routines[MC_ROUTINE_RECORD], err));
    }
    return mc_launch_routine(sim, routines[MC_ROUTINE_STOP], err);
}

static mc_status launch_each(mc_sim *sim, int64_t step, int32_t steps, mc_error *err) {
    for (int64_t finished = step + 1; finished <= step + steps; finished++) {
        MC_TRY(mc_launch_routine(sim, sim->base.program->routines[MC_ROUTINE_STEP], err));
        MC_TRY(mc_launch_end_of_step(sim, finished, err));
    }
    return MC_OK;
}

static int64_t launches_in_a_step(const mc_sim *sim) {
    const mc_routine *routines = sim->base.program->routines;
    int64_t launches = mc_launches_in(sim, routines[MC_ROUTINE_STEP]) + mc_launches_in(sim, routines[MC_ROUTINE_STOP]);
    return mc_computes_rows(sim) ? launches + mc_launches_in(sim, routines[MC_ROUTINE_RECORD]) : launches;
}

static bool may_use_graphs(const mc_sim *sim) { return sim->calls->launch_graph && !sim->fallback.is_awaited; }

/* An even number, unless one step fills a graph: the swaps of a full graph then cancel out, so it can follow itself. */
int32_t mc_steps_per_graph(const mc_sim *sim) {
    if (!may_use_graphs(sim)) return 1;
    int64_t launches = launches_in_a_step(sim);
    if (launches > MAX_LAUNCHES_PER_GRAPH) return 1;
    int32_t steps = MAX_STEPS_PER_GRAPH;
    while (steps > 2 && steps * launches > MAX_LAUNCHES_PER_GRAPH) steps /= 2;
    return steps;
}

static int64_t steps_until_row(const mc_sim *sim, int64_t step) {
    return mc_computes_rows(sim) ? sim->base.record_every - step % sim->base.record_every : INT64_MAX;
}

/* A graph ends with a row where it can, so that the following ones are alike. */
static mc_cached_graph next_graph(const mc_sim *sim, int64_t step, int64_t steps_left) {
    int64_t steps = mc_steps_per_graph(sim);
    int64_t until_row = steps_until_row(sim, step);
    if (until_row <= steps) steps -= (steps - until_row) % sim->base.record_every;
    if (steps > steps_left) steps = steps_left;
    return (mc_cached_graph){.steps = (int32_t)steps, .first_row = until_row <= steps ? (int32_t)until_row : 0};
}

/* A graph only saves time, so failing to make one is no error. */
static void build_graph(mc_sim *sim, mc_cached_graph *entry, int64_t step) {
    mc_error ignored;
    if (entry->graph || sim->calls->begin_graph(sim->device, &ignored) != MC_OK) return;
    bool is_whole = launch_each(sim, step, entry->steps, &ignored) == MC_OK;
    sim->calls->end_graph(sim->device, is_whole ? &entry->graph : NULL, &ignored);
    memcpy(sim->buffers.addresses, entry->addresses, mc_address_bytes(sim));
}

void mc_build_graph_ahead(mc_sim *sim) {
    if (mc_steps_per_graph(sim) == 1 || mc_persistent_launch(sim, MAX_STEPS_PER_GRAPH).blocks) return;
    mc_cached_graph wanted = next_graph(sim, sim->base.steps, INT64_MAX), *known = mc_find_graph(sim, wanted);
    build_graph(sim, known ? known : mc_add_graph(sim, wanted), sim->base.steps);
}

/* Follows the swaps of the `steps` steps after `step`, which have been launched at once. */
static void follow_swaps(mc_sim *sim, int64_t step, int32_t steps) {
    int64_t until_row = steps_until_row(sim, step);
    mc_apply_step_swaps(sim, steps, until_row <= steps ? 1 + (steps - until_row) / sim->base.record_every : 0);
}

static mc_status launch_cached(mc_sim *sim, mc_cached_graph wanted, int64_t step, mc_error *err) {
    if (may_use_graphs(sim) && launches_in_a_step(sim) <= MAX_LAUNCHES_FOR_A_GRAPH) {
        mc_cached_graph *known = mc_find_graph(sim, wanted);
        if (known) build_graph(sim, known, step);
        else mc_add_graph(sim, wanted);
        if (known && known->graph) {
            MC_TRY(sim->calls->launch_graph(sim->device, known->graph, err));
            follow_swaps(sim, step, known->steps);
            return MC_OK;
        }
    }
    return launch_each(sim, step, wanted.steps, err);
}

mc_status mc_launch_steps(mc_sim *sim, int64_t *step, int64_t steps, mc_error *err) {
    int64_t end = *step + steps;
    mc_launch persistent = mc_persistent_launch(sim, (int32_t)steps);
    if (sim->timer || persistent.blocks) {
        *step = end;
        if (sim->timer) return launch_each(sim, end - steps, (int32_t)steps, err);
        MC_TRY(sim->calls->launch(sim->device, &persistent, err));
        follow_swaps(sim, end - steps, (int32_t)steps);
        return MC_OK;
    }
    do {
        mc_cached_graph entry = next_graph(sim, *step, end - *step);
        MC_TRY(launch_cached(sim, entry, *step, err));
        *step += entry.steps;
    } while (*step < end && !sim->base.is_interrupted && !mc_has_halted(sim));
    return MC_OK;
}
