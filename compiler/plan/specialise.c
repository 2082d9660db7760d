/* Code specialisation (multiversioning). A kernel without long loops gets a second, branch-free body that is valid
 * for nearly all of its agents. Guards send the others to the plain body. passes/pipelines.c builds it.
 *
 *     body   =>   if in the interior and all guards hold: specialised body, else: body */
#include "passes/pipelines.h"
#include "plan/bit_planes.h"
#include "plan/coarsening.h"
#include "plan/guesses.h"
#include "plan/narrow_fields.h"
#include "support/knobs.h"

enum { MAX_NODES = 1500 };

static ir_box whole_box(const mc_population_description *population) {
    ir_box box = {.axes = population->kind == MC_GRID ? population->lattice.axes : 0,
                  .is_hexagonal = population->is_hexagonal};
    for (int axis = 0; axis < box.axes; axis++) {
        box.size[axis] = (int)population->lattice.size[axis];
        box.last[axis] = box.size[axis] - 1;
    }
    return box;
}

static bool runs_once(const planner *p, const planned_kernel *kernel) {
    for (int i = 0; i < p->first_step_phase; i++)
        for (int k = p->all.items[i]->first_kernel; k <= p->all.items[i]->kernel; k++)
            if (p->kernels.items[k] == kernel) return true;
    return false;
}

static void specialise(const planner *p, planned_kernel *kernel) {
    ir_specialised_body *specialised = NEW(p->c->arena, ir_specialised_body);
    specialised->box = whole_box(&p->model->populations[kernel->ir.population]);
    ir_kernel in_bytes = assuming_no_escapes(p, &kernel->ir);
    if (!build_specialised_body(p->c, &in_bytes, likely_params(p, &kernel->ir), p->populations, specialised)) return;

    int nodes = 0;
    for (const ir_node *node = specialised->body.first; node; node = node->next) nodes++;
    if (nodes == 0 || nodes > MAX_NODES || !is_output(specialised->body.last)) return;
    bool pays = expected_count(p->c, kernel->ir.population) >= p->c->target->defaults.min_specialised_agents;
    if (!KNOB(p->c, kernel->ir.name, "specialised", pays, 0, 1)) return;
    kernel->specialised = specialised;
    kernel->coarsening = plan_coarsening(p->store, kernel);
}

void specialise_kernels(planner *p) {
    for (int i = 0; i < p->kernels.count; i++) {
        planned_kernel *kernel = p->kernels.items[i];
        if (!runs_once(p, kernel)) kernel->coarsening = plan_bit_slicing(p, kernel);
        bool is_plain = kernel->ir.form == IR_PER_ITEM && kernel->over == MC_OVER_AGENTS && !kernel->warp_per_agent &&
                        !kernel->worklist.items && !kernel->coarsening;
        if (is_plain && kernel->order == MC_NONE && kernel->owner && !runs_once(p, kernel)) specialise(p, kernel);
        call_for_narrow_fields(p, &kernel->ir);
    }
}
