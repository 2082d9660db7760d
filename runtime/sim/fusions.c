/* Kernel fusion for tiny populations, where launches cost more than the work. Finds the fused kernel that may take the
 * place of several launches, or the persistent kernel that makes whole steps. Neither is used while kernels are timed.
 */
#include "sim/launch.h"

/* Replicas take longer to start than the launches of a step do. */
#define MIN_REPLICATED_STEPS 4

static int32_t largest_capacity(const mc_sim *sim, mc_routine routine) {
    int32_t largest = 0;
    for (int32_t i = 0; i < routine.op_count; i++) {
        if (routine.ops[i].kind != MC_LAUNCH) continue;
        int32_t population = sim->base.program->kernels[routine.ops[i].first].population;
        if (population != MC_NONE && sim->id_tables[population].header.capacity > largest)
            largest = sim->id_tables[population].header.capacity;
    }
    return largest;
}

static bool is_tiny(const mc_sim *sim, mc_routine routine) {
    return largest_capacity(sim, routine) <= MC_MAX_FUSED_AGENTS;
}

const mc_fusion *mc_fusion_from(const mc_sim *sim, const mc_op *op, int32_t ops_left) {
    for (int32_t i = 0; !sim->timer && i < sim->base.program->fusion_count; i++) {
        const mc_fusion *fusion = &sim->base.program->fusions[i];
        if (fusion->routine == MC_NONE || sim->base.program->routines[fusion->routine].ops + fusion->first_op != op)
            continue;
        return fusion->op_count <= ops_left && is_tiny(sim, (mc_routine){op, fusion->op_count}) ? fusion : NULL;
    }
    return NULL;
}

/* A warp for each agent, and the first block. With less than half of that, ordinary launches are left to do the work.
 */
static int32_t replicas_for(const mc_sim *sim, int32_t most) {
    int32_t agents = largest_capacity(sim, sim->base.program->routines[MC_ROUTINE_STEP]);
    int32_t wanted = 2 + (agents - 1) / MC_REPLICA_WARPS;
    return wanted <= most ? wanted : 2 * most > wanted + 1 ? most : 0;
}

mc_launch mc_persistent_launch(const mc_sim *sim, int32_t steps) {
    const mc_program *program = sim->base.program;
    mc_launch none = {0};
    if (sim->timer || program->fusion_count == 0 || program->fusions[0].routine != MC_NONE) return none;
    for (int32_t name = MC_ROUTINE_STEP; name <= MC_ROUTINE_STOP; name++) {
        if (!is_tiny(sim, program->routines[name])) return none;
    }
    int32_t most = sim->calls->is_host ? 1 : sim->calls->max_persistent_blocks(sim->device);
    mc_launch launch = {program->fusions[0].kernel, most, steps, sim->buffers.addresses};
    if (program->kernels[launch.kernel].exchange_bytes)
        launch.blocks = steps >= MIN_REPLICATED_STEPS ? replicas_for(sim, most) : 0;
    return launch;
}
