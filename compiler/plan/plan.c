/* The planner's stages, each as a list of steps over all phases or populations. */
#include "plan/fates.h"
#include "plan/index.h"
#include "plan/sorts.h"
#include "plan/steps.h"
#include "plan/turns.h"

planner *planner_new(compilation *c) {
    int count = c->model->population_count;
    planner *p = NEW(c->arena, planner);
    *p = (planner){.c = c,
                   .model = c->model,
                   .store = store_new(c),
                   .workspace = MC_NONE,
                   .populations = NEW_ARRAY(c->kept, mc_population, count),
                   .fields = NEW_ARRAY(c->arena, mc_field *, count),
                   .plans = NEW_ARRAY(c->arena, population_plan, count)};
    p->lowering = lowering_new(p->store);
    return p;
}

static void declare_population(planner *p, int number) {
    const mc_population_description *described = &p->model->populations[number];
    const mc_field_description *fields = p->store->populations[number].fields;
    p->fields[number] = NEW_ARRAY(p->c->kept, mc_field, all_fields(p, number));
    for (int i = 0; i < all_fields(p, number); i++) {
        int size = fields[i].initial_size;
        const char *initial = size ? arena_copy(p->c->kept, fields[i].initial, (size_t)size) : NULL;
        p->fields[number][i] = (mc_field){keep_string(p->c, fields[i].name), fields[i].type, MC_NONE,
                                          .initial = initial, .initial_size = size};
    }
    p->populations[number] = (mc_population){.name = keep_string(p->c, described->name),
                                             .kind = described->kind,
                                             .space = described->extent,
                                             .in_grid = described->grid != MC_NONE,
                                             .directed = described->directed,
                                             .start = described->start,
                                             .fields = p->fields[number],
                                             .field_count = described->field_count,
                                             .ranks = MC_NONE,
                                             .ids = p->store->ids[number]};
}

void lay_out_buffers(planner *p) {
    choose_occupancies(p);
    for (int i = 0; i < p->model->population_count; i++) declare_population(p, i);
    lay_out_fields(p);
    for (int i = 0; i < p->model->population_count; i++) declare_index(p, i);
}

void optimise_kernels(planner *p) {
    defer_removals(p);
    privatise_environment_adds(p);
    for (int i = 0; i < p->all.count; i++) bind_phase(p, p->all.items[i]);
    set_newborns_aside(p);
    for (int i = 0; i < p->all.count; i++)
        if (!p->all.items[i]->turns) choose_warp_per_agent(p, p->all.items[i]);
    for (int i = 0; i < p->all.count; i++)
        if (!p->all.items[i]->turns) choose_prefilters(p, p->all.items[i]);
    for (int i = 0; i < p->rules.count; i++) choose_worklists(p, &p->rules.items[i]);
    plan_sparse_claims(p);
    fuse_cell_counts(p);
}

static bool is_launched(const planner *p, int kernel) {
    int routines = MC_ROUTINE_COUNT + p->measures.count + p->columns.count;
    for (int i = 0; i < routines; i++) {
        int metric = i - MC_ROUTINE_COUNT, column = metric - p->measures.count;
        mc_routine r = metric < 0   ? p->program.routines[i]
                       : column < 0 ? p->metrics[metric].routine
                                    : p->computed_columns[column].routine;
        for (const mc_op *op = r.ops; op < r.ops + r.op_count; op++)
            if (op->kind == MC_LAUNCH && op->first == kernel) return true;
    }
    return false;
}

/* Turns may keep lists in place of a grouping, whose kernels then need no time to compile. */
static void drop_unused_groupings(const planner *p) {
    for (const derived_index *index = p->indexes.items; index < p->indexes.items + p->indexes.count; index++)
        for (int i = 0; index->kind == INDEX_GROUPING && i < index->ops.count; i++) {
            mc_op op = index->ops.items[i];
            if (op.kind == MC_LAUNCH && !is_launched(p, op.first)) p->kernels.items[op.first]->ir.body = (ir_block){0};
        }
}

void schedule_launches(planner *p) {
    for (int i = 0; i < p->model->population_count; i++) plan_index(p, i);
    for (int i = 0; i < p->store->groupings.count; i++) plan_grouping(p, p->store->groupings.items[i]);
    for (int i = 0; i < p->store->occupancies.count; i++) plan_occupancy(p, p->store->occupancies.items[i]);
    plan_sorts(p);
    for (int i = 0; i < p->all.count; i++) {
        const phase *ph = p->all.items[i];
        if (!ph->turns || ph != ph->turns->members->body) continue;
        for (int k = 0; k < ph->turn_effects->indexes.count; k++)
            plan_dynamic_index(p, ph->turn_effects->indexes.items[k]);
        plan_turn_kernels(p, ph->turns);
    }
    schedule_routines(p, &p->program);
    drop_unused_groupings(p);
    fuse_launches(p, &p->program);
}
