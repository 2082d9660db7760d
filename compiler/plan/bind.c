/* Binding of fields to buffers, with double buffering. It rewrites a phase's loads and stores once the layout is
 * known.
 *
 *     load field1 of other; store field1 of item   =>   load buffer7 of other; store buffer9 of item; swap 7 and 9
 *
 * A record that the rule writes while other agents read it goes to a second buffer, whole, and the two are then
 * swapped. For a phase that writes only some agents, the second buffer is first filled from the first. */
#include "passes/pipelines.h"
#include "plan/frontier.h"
#include "plan/layout.h"
#include "plan/steps.h"

typedef struct {
    planner *p;
    const phase *ph;
} binder;

static bool is_swapped(const phase *ph, int buffer) {
    for (int i = 0; i < ph->swapped.count; i++)
        if (ph->swapped.items[i] == buffer) return true;
    return false;
}

static void find_swapped(planner *p, phase *ph, int population) {
    const mc_field *fields = p->fields[population];
    const field_use *uses = ph->uses[population].fields;
    for (int i = 0; i < all_fields(p, population); i++)
        for (int k = 0; uses[i].written && k < all_fields(p, population); k++)
            if (uses[k].read_by_others && fields[k].buffer == fields[i].buffer && !is_swapped(ph, fields[i].buffer))
                PUSH(p->c->arena, ph->swapped, fields[i].buffer);
}

static void carry_unwritten_fields(planner *p, const phase *ph, planned_kernel *kernel) {
    const mc_population *population = &p->populations[ph->population];
    ir_builder b = {.c = p->c, .block = &kernel->ir.body, .where = kernel->ir.where};
    for (int i = 0; i < population->field_count; i++) {
        if (ph->uses[ph->population].fields[i].written || !is_swapped(ph, population->fields[i].buffer)) continue;
        ir_place place = field_place(p->store, ph->population, i);
        for (; place.offset < place.element_bytes; place.offset += ir_storage_bytes(place.storage))
            ir_store(&b, place, ir_item(&b), NULL, ir_load(&b, place, ir_item(&b), NULL, IR_ANY_INT));
    }
}

static void set_place(planner *p, ir_node *node, ir_place place) {
    node->place = arena_copy(p->c->arena, &place, sizeof place);
}

/* Between rank and slot: a table lookup in a sorted population, and the identity in any other. */
static void bind_translation(planner *p, ir_node *node) {
    const population_plan *planned = &p->plans[node->population];
    if (!planned->sorted) {
        node->replacement = node->arg[0];
        return;
    }
    ir_place table = ir_words(node->op == IR_SLOT_OF ? planned->slots : p->populations[node->population].ranks);
    table.population = node->population;
    set_place(p, node, table);
    node->op = IR_LOAD;
    node->population = MC_NONE;
    node->integer = IR_ANYONES;
    node->arg[node->arg_count++] = ir_int(&(ir_builder){.c = p->c}, 0);
    node->range = IR_ANY_INDEX;
}

static bool is_unused_ranks(const planner *p, int buffer) {
    int population = buffer == MC_NONE ? MC_NONE : p->store->buffers.items[buffer].plan.population;
    return population != MC_NONE && p->store->populations[population].ranks == buffer && !p->plans[population].sorted;
}

static void bind_node(ir_node *node, void *data) {
    const binder *k = data;
    planner *p = k->p;
    if (node->op == IR_RANK_OF || node->op == IR_SLOT_OF) bind_translation(p, node);
    if (node->op == IR_NEAR) {
        set_place(p, node, ir_words(p->plans[node->population].starts));
        node->integer = store_index(p->store, node->population);
    }
    /* A replacement drops the store. */
    if (node->op == IR_STORE && is_unused_ranks(p, node->place->buffer)) node->replacement = node->arg[0];
    if (!node->place || node->place->field == MC_NONE) return;
    ir_place place = placed_field(p, *node->place);
    bool wants_new = node->op == IR_STORE || node->integer == IR_VISITED;
    if (wants_new && is_swapped(k->ph, place.buffer)) place.buffer = store_partner(p->store, place.buffer);
    set_place(p, node, place);
}

/* Agents that look at the cells around them run in cell order, so that adjacent threads read alike. */
static void choose_order(ir_node *node, void *data) {
    planned_kernel *kernel = data;
    if (node->op == IR_FOR && node->place && node->population == kernel->ir.population)
        kernel->order = node->place->buffer;
}

void bind_phase(planner *p, phase *ph) {
    for (int i = 0; !ph->turns && i < p->model->population_count; i++) find_swapped(p, ph, i);
    if (ph->population != MC_NONE) {
        if (!ph->is_partial) carry_unwritten_fields(p, ph, p->kernels.items[ph->kernel]);
        p->kernels.items[ph->kernel]->ranks = p->populations[ph->population].ranks;
    }
    for (int i = ph->first_kernel; i <= ph->kernel; i++) {
        planned_kernel *kernel = p->kernels.items[i];
        if (kernel->ir.form == IR_REDUCTION_MERGE) {
            kernel->ir.body = p->kernels.items[i - 1]->ir.body;
            continue;
        }
        ir_walk(&kernel->ir.body, bind_node, &(binder){p, ph});
        optimise_bound(p->c, &kernel->ir);
        if (kernel->own_slot) kernel->ranks = p->populations[kernel->ir.population].ranks;
        else if (!kernel->ir.listing) ir_walk(&kernel->ir.body, choose_order, kernel);
    }
    if (ph->frontier) plan_frontier(p, ph);
}
