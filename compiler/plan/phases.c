/* The planner's first stage. It lowers each setup, rule, metric, `draw_at` and `stop_when` to phases, runs the first
 * passes on them, and refuses a kernel that is too large. A phase is one kernel of the user's code, after the
 * reductions that were hoisted out of it. A rule may need several:
 *
 *     a rule with `if:` and births   =>   its condition; a counting pass, which counts the births; its body */
#include "passes/pipelines.h"
#include "plan/accumulation.h"
#include "plan/adds.h"
#include "plan/frontier.h"
#include "plan/index.h"
#include "plan/steps.h"
#include "plan/trees.h"
#include "plan/turns.h"
#include "store/sorting.h"
#include "support/diagnostics.h"

/* LLVM's time grows with the square of a kernel's branches, so they count for more than arithmetic. These
 * limits keep it to seconds for a kernel. */
enum { BRANCH_EFFORT = 8, LOOP_EFFORT = 100, KERNEL_EFFORT = 500 };
enum { MAX_EFFORT = 20 * 1000, MAX_EFFORT_IN_ALL = 1000 * 1000 };
typedef struct {
    planner *p;
    planned_kernel *kernel;
    int effort;
} phase_builder;

typedef struct {
    int effort, elements;
    ir_map counted;
} kernel_size;

static int effort_of(const ir_node *node) {
    if (ir_is_loop(node)) return node->op == IR_NEAR ? 3 * LOOP_EFFORT : LOOP_EFFORT;
    bool divides =
        node->type == IR_INT && (node->op == IR_DIV || node->op == IR_MOD) && node->arg[1]->op != IR_CONSTANT;
    if (divides || node->op == IR_MATH || node->op == IR_CALL) return 3 * BRANCH_EFFORT;
    return node->op == IR_IF || node->op == IR_CHECK ? BRANCH_EFFORT : node->op != IR_SET && node->op != IR_GET;
}

static void measure(ir_node *node, void *data) {
    kernel_size *size = data;
    size->effort += effort_of(node);
    if (!node->var || !node->var->length) return;
    bool *counted = ir_note(&size->counted, node->var->id);
    if (!*counted) size->elements += node->var->length;
    *counted = true;
}

static void refuse_if_large(phase_builder *d, planned_kernel *kernel) {
    compilation *c = d->p->c;
    kernel_size size = {.counted = IR_MAP(c->arena, bool)};
    ir_walk(&kernel->ir.body, measure, &size);
    d->effort += KERNEL_EFFORT + size.effort;
    d->p->effort += KERNEL_EFFORT + size.effort;
    if (size.effort > MAX_EFFORT || d->effort > 3 * MAX_EFFORT) REFUSE_AT(c, d->kernel->ir.where, KERNEL_TOO_LARGE);
    if (d->p->effort > MAX_EFFORT_IN_ALL) REFUSE_AT(c, d->kernel->ir.where, MODEL_TOO_LARGE);
    if (size.elements > IR_MAX_ARRAY_ELEMENTS) REFUSE_AT(c, kernel->ir.where, ARRAYS_TOO_LARGE, IR_MAX_ARRAY_ELEMENTS);
    kernel->array_elements = size.elements;
}

static int adopt_reduction(const ir_kernel *hoisted, void *data);

/* A planned kernel begins with its IR. */
static bool share_query(ir_kernel *kernel, void *d) {
    return share_next_query(((phase_builder *)d)->p, (planned_kernel *)kernel);
}

static void optimise(phase_builder *d, planned_kernel *kernel) {
    planner *p = d->p;
    kernel->owner = d->kernel->owner;
    kernel->error_population = d->kernel->ir.population;
    optimise_lowered(p->c, &kernel->ir, adopt_reduction, share_query, d);
    refuse_if_large(d, kernel);
    if (kernel->array_elements <= p->c->target->max_local_elements) return;
    /* Kernels run one at a time, so all share one workspace. */
    if (p->workspace == MC_NONE)
        p->workspace = store_buffer(p->store, "workspace", MC_HOLDS_ONE, MC_NONE, WORKSPACE_BYTES);
    kernel->workspace = p->workspace;
}

static void use_own_slot(ir_node *node, void *data) {
    const planned_kernel *reduction = data;
    if (node->op == IR_SLOT_OF && node->population == reduction->ir.population &&
        node->arg[0] == reduction->ir.body.last->body[0].last)
        node->replacement = reduction->own_slot;
}

/* If steps end with the population sorted, a reduction can go by slot and need not look each agent up by rank. */
static void reduce_in_place(planner *p, planned_kernel *reduction) {
    if (reduction->ir.listing || !ends_steps_sorted(p, reduction->ir.population)) return;
    reduction->own_slot = ir_item(&(ir_builder){.c = p->c});
    ir_walk(&reduction->ir.body, use_own_slot, reduction);
}

static int adopt_sort(phase_builder *d, const ir_kernel *hoisted) {
    planner *p = d->p;
    planned_kernel *keys = new_kernel(p, hoisted->population);
    keys->ir = *hoisted;
    keys->ir.name = FORMAT("%s_keys", d->kernel->ir.name);
    optimise(d, keys);
    add_kernel(p, keys, keys->ir.name);
    return MC_NONE;
}

static int adopt_reduction(const ir_kernel *hoisted, void *data) {
    phase_builder *d = data;
    if (hoisted->sorting) return adopt_sort(d, hoisted);
    planner *p = d->p;
    planned_kernel *reduction = new_kernel(p, hoisted->population);
    reduction->ir = *hoisted;
    reduction->ir.name = FORMAT("%s_%s", d->kernel->ir.name, hoisted->listing ? "select" : "reduce");
    if (p->has_all_rules) reduce_in_place(p, reduction);
    optimise(d, reduction);
    if (hoisted->listing) {
        add_kernel(p, reduction, reduction->ir.name);
        reduction->over = MC_OVER_KEYS;
        return reduction->result = hoisted->listing->state;
    }
    int bytes = 8 * (1 + reduction->ir.state.count);
    reduction->result = store_buffer(p->store, reduction->ir.name, MC_HOLDS_ONE, MC_NONE, bytes);
    if (!adopt_commutative(p, d->kernel, reduction)) adopt_tree(p, d->kernel, reduction);
    return reduction->result;
}

static phase_builder begin_phase(planner *p, const char *name, const char *owner, int population,
                                 const mc_source *source) {
    phase_builder d = {p, new_kernel(p, population), 0};
    d.kernel->owner = keep_string(p->c, owner);
    d.kernel->ir.name = name;
    if (source) d.kernel->ir.where = (location){source->file, source->line, source->column};
    return d;
}

static phase *end_phase(phase_builder *d) {
    planner *p = d->p;
    phase *ph = NEW(p->c->arena, phase);
    *ph = (phase){.population = d->kernel->ir.population, .first_kernel = p->kernels.count};
    optimise(d, d->kernel);
    ph->kernel = add_kernel(p, d->kernel, d->kernel->ir.name);
    find_effects(p, ph);
    PUSH(p->c->arena, p->all, ph);
    return ph;
}

static const char *name_of_rule(planner *p, const mc_rule_description *rule, const char *part) {
    const char *population = p->model->populations[rule->population].name;
    return rule->name ? FORMAT("rule_%s_%s%s", population, rule->name, part) : FORMAT("setup_%s%s", population, part);
}

static const char *owner_of(planner *p, const mc_rule_description *rule) {
    return rule->name ? FORMAT("rule :%s", rule->name) : "setup";
}

static rule_needs plan_part(planner *p, planned_rule *planned, rule_part part) {
    static const char *const SUFFIXES[] = {"", "_bid_priorities", "_bid", "_places", "_winners"};
    const mc_rule_description *rule = planned->described;
    const char *name = name_of_rule(p, rule, SUFFIXES[part]);
    phase_builder d = begin_phase(p, name, owner_of(p, rule), rule->population, &rule->body);
    rule_needs needs = lower_rule(p->lowering, rule, part, false, &d.kernel->ir);
    phase *ph = planned->parts[part] = end_phase(&d);
    ph->is_partial = part == PART_WINNERS || rule->order == MC_ID_ORDER;
    if (bucket_adds(p, ph) || needs.needs_counting_pass) {
        d = begin_phase(p, FORMAT("%s_count", name), d.kernel->owner, rule->population, &rule->body);
        lower_rule(p->lowering, rule, part, true, &d.kernel->ir);
        drop_bucketed_adds(ph, &d.kernel->ir);
        ph->counting_pass = end_phase(&d);
    }
    return needs;
}

static bool takes_turns(planner *p, const mc_rule_description *rule) {
    if (!may_be_wavefront(p->model, rule)) return rule->order != MC_ALL_AT_ONCE;
    phase_builder trial = begin_phase(p, "trial", "trial", rule->population, &rule->body);
    return lower_rule(p->lowering, rule, PART_BODY, false, &trial.kernel->ir).takes_turns;
}

static phase *plan_turn(planner *p, turn_plan *turns, turn_member *member) {
    const mc_rule_description *rule = member->described;
    bool is_shuffled = rule->order == MC_RANDOM_ORDER;
    if (member->order && (!is_shuffled || member->kept_keys != MC_NONE)) {
        const mc_source *source = rule->order == MC_KEY_ORDER ? &rule->key : &rule->body;
        phase_builder d = begin_phase(p, name_of_rule(p, rule, "_order"), owner_of(p, rule), rule->population, source);
        lower_turn_keys(p->lowering, rule, is_shuffled ? NULL : member->order, member->kept_keys, &d.kernel->ir);
        member->keys = end_phase(&d);
    }
    phase_builder d = begin_phase(p, name_of_rule(p, rule, ""), owner_of(p, rule), rule->population, &rule->body);
    lower_turn(p->lowering, rule, turns->effects, &d.kernel->ir);
    phase *ph = member->body = end_phase(&d);
    ph->turns = turns;
    ph->turn_effects = turns->effects;
    for (int i = 0; i < turns->effects->indexes.count; i++) note_sources(p, ph, turns->effects->indexes.items[i]);
    /* The kernels that take the turns go from the order to a rank, and from that to a slot. */
    ph->uses[rule->population].by_rank = true;
    if (member->order) ph->buffer_users[member->order->order] = d.kernel->ir.body.first;
    return ph;
}

/* `turns` is NULL for a rule without. */
static planned_rule plan_rule(planner *p, const mc_rule_description *rule, turn_plan *turns) {
    planned_rule planned = {.described = rule};
    if ((rule->every > 1 || rule->condition.text) && !rule->joins_previous) {
        phase_builder d = begin_phase(p, name_of_rule(p, rule, "_condition"), owner_of(p, rule), MC_NONE,
                                      rule->condition.text ? &rule->condition : &rule->body);
        lower_condition(p->lowering, rule, &d.kernel->ir);
        planned.condition = end_phase(&d);
    }
    if (turns) {
        planned.parts[PART_BODY] = plan_turn(p, turns, &turns->members[rule - turns->members->described]);
        return planned;
    }
    rule_needs needs = plan_part(p, &planned, PART_BODY);
    if (rule->until_stable) find_frontier(p, planned.parts[PART_BODY]);
    if (!needs.claims) return planned;
    planned.claim_field = needs.claim_field;

    if (needs.has_exclusive_claims && needs.has_priorities) plan_part(p, &planned, PART_BID_PRIORITIES);
    if (needs.has_exclusive_claims && needs.bids_later) plan_part(p, &planned, PART_BID_LOTS);
    if (needs.has_capacities) plan_part(p, &planned, PART_PLACES);
    plan_part(p, &planned, PART_WINNERS);
    return planned;
}

static void plan_totals(planner *p, const planned_rule *rule, phase *adder) {
    for (int i = 0; adder && i < p->store->totals.count; i++) {
        const ir_node *add = user_of(adder, p->store->totals.items[i].buffer);
        if (!add) continue;
        totals added = finish_adds(p, adder, p->store->totals.items[i]);
        const mc_population_description *population = &p->model->populations[added.population];
        phase_builder d = begin_phase(p, FORMAT("add_to_%s_%s", population->name, population->fields[added.field].name),
                                      owner_of(p, rule->described), added.population, NULL);
        d.kernel->ir.where = add->where;
        if (added.buckets) list_targets(p, d.kernel, added);
        lower_totals(p->lowering, added, &d.kernel->ir);
        PUSH(p->c->arena, adder->totals, end_phase(&d));
    }
}

static void plan_rules(planner *p, rule_list *planned, const mc_rule_description *rules, int count) {
    turn_plan *turns = NULL;
    for (int i = 0; i < count; i++) {
        int together = 1;
        while (i + together < count && rules[i + together].joins_previous) together++;
        if (!rules[i].joins_previous) turns = takes_turns(p, &rules[i]) ? new_turn_plan(p, &rules[i], together) : NULL;
        set_purpose(p, FORMAT("%s of %s", owner_of(p, &rules[i]), p->model->populations[rules[i].population].name),
                    &rules[i].body);
        planned_rule rule = plan_rule(p, &rules[i], turns);
        plan_totals(p, &rule, rule.parts[PART_BODY]);
        plan_totals(p, &rule, rule.parts[PART_WINNERS]);
        PUSH(p->c->arena, *planned, rule);
    }
}

static void plan_metrics(planner *p) {
    int values = 0;
    p->metrics = NEW_ARRAY(p->c->kept, mc_metric, p->model->metric_count);
    for (int i = 0; i < p->model->metric_count; i++) {
        const mc_query_description *metric = &p->model->metrics[i];
        p->metrics[i] = (mc_metric){.name = keep_string(p->c, metric->name), .first_value = values};
        set_purpose(p, FORMAT("metric :%s", metric->name), &metric->body);
        phase_builder d = begin_phase(p, FORMAT("metric_%s", metric->name), p->purpose.name, MC_NONE, &metric->body);
        values += lower_metric(p->lowering, metric, values, &d.kernel->ir);
        PUSH(p->c->arena, p->measures, end_phase(&d));
    }
    stored_buffer *buffers = p->store->buffers.items;
    buffers[MC_BUFFER_ROW].plan.bytes = buffers[MC_BUFFER_ROWS].plan.bytes = values * (int)sizeof(mc_tagged);
}

static void plan_computed_column(planner *p, const mc_member_query *block, bool is_color) {
    const char *name = p->model->populations[block->population].name, *word = is_color ? "color_by" : "draw_at";
    set_purpose(p, FORMAT("%s of %s", word, name), &block->query.body);
    int buffer = store_buffer(p->store, FORMAT("%s %s", name, word), MC_HOLDS_AGENTS, block->population, 0);
    phase_builder d = begin_phase(p, FORMAT("%s_%s", word, name), word, block->population, &block->query.body);
    int components = (is_color ? lower_coloring : lower_placing)(p->lowering, block, buffer, &d.kernel->ir);
    p->store->buffers.items[buffer].plan.bytes = components * mc_real_bytes(p->model->precision);
    p->computed_columns[p->columns.count] =
        (mc_computed_column){.population = block->population, .components = components, .buffer = buffer};
    PUSH(p->c->arena, p->columns, end_phase(&d));
}

static void plan_computed_columns(planner *p) {
    const mc_description *model = p->model;
    p->computed_columns = NEW_ARRAY(p->c->kept, mc_computed_column, model->placing_count + model->coloring_count);
    for (int i = 0; i < model->placing_count; i++) plan_computed_column(p, &model->placings[i], false);
    for (int i = 0; i < model->coloring_count; i++) plan_computed_column(p, &model->colorings[i], true);
}

void plan_phases(planner *p) {
    const mc_description *model = p->model;
    for (int i = 0; i < model->population_count; i++) {
        if (model->populations[i].space == MC_NONE && model->populations[i].grid == MC_NONE) continue;
        phase_builder d = begin_phase(p, FORMAT("place_%s", model->populations[i].name), "setup", i, NULL);
        lower_placement(p->lowering, i, &d.kernel->ir);
        PUSH(p->c->arena, p->setups, (planned_rule){.parts = {end_phase(&d)}});
    }
    plan_rules(p, &p->setups, model->setups, model->setup_count);
    p->first_step_phase = p->all.count;
    plan_rules(p, &p->rules, model->rules, model->rule_count);
    p->has_all_rules = true;
    plan_metrics(p);
    plan_computed_columns(p);
    for (int i = 0; i < model->stop_count; i++) {
        set_purpose(p, "stop_when", &model->stops[i].body);
        phase_builder d = begin_phase(p, "stop_when", "stop_when", MC_NONE, &model->stops[i].body);
        lower_stop(p->lowering, &model->stops[i], &d.kernel->ir);
        PUSH(p->c->arena, p->stops, end_phase(&d));
    }
    share_trees(p);
    find_quadratic_loops(p);
    share_passes(p);
}
