/* Loop fusion for the commutative reductions of metrics and `stop_when`. Those over one population share one pass. If
 * they are needed after every step, each is appended to the last rule that writes what it reads, and so takes its
 * values from that rule's registers.
 *
 *     rule { @alive = ... }; metric { cells.count(&:alive) }   =>   rule { a = ...; @alive = a; accumulate a }
 *
 * The step then leaves the results for the metrics to read. Before the first step, and when a metric is asked for, the
 * shared passes compute them. */
#include "ir/loops.h"
#include "passes/passes.h"
#include "plan/accumulation.h"
#include "plan/bit_planes.h"
#include "plan/builder.h"
#include "plan/steps.h"
#include "support/knobs.h"

/* In instructions. A costlier reduction might keep the rule from being specialised, and gains little. */
enum { MAX_FUSED_COST = 100 };

typedef LIST(const ir_node *) load_list;

typedef struct shared_reduction {
    commutative_reduction code;
    const planned_kernel *asker, *tree;
    mc_purpose purpose;
    load_list fields; /* the loads of those that it reads */
    int cost;
    bool is_local, is_for_stop, is_fused;
    phase *pass; /* that computes it for the metrics */
} shared_reduction;

typedef struct {
    planner *p;
    shared_reduction *r;
} survey;

static bool is_in_params(const planner *p, const ir_place *place) {
    return place->table || place->buffer == MC_BUFFER_PARAMS ||
           (place->buffer != MC_NONE && p->store->buffers.items[place->buffer].plan.holds == MC_HOLDS_PARAM);
}

static bool is_local(const planner *p, const ir_node *node) {
    for (int i = 0; i < node->arg_count; i++)
        if (ir_nature_of(node->arg[i]) == IR_LEAF && node->arg[i]->place && !is_in_params(p, node->arg[i]->place))
            return false;
    if (node->op != IR_LOAD) return !ir_is_loop(node) && ir_nature_of(node) != IR_PURE;
    if (node->place->field == MC_NONE) return is_in_params(p, node->place);
    return node->arg[0]->op == IR_ITEM || p->model->populations[node->place->population].kind == MC_ENVIRONMENT;
}

static void survey_node(ir_node *node, void *data) {
    const survey *s = data;
    s->r->is_local &= is_local(s->p, node);
    s->r->cost += 1 + cost_of_speculating(node);
    if (node->op == IR_LOAD && node->place->field != MC_NONE) PUSH(s->p->c->arena, s->r->fields, node);
}

/* Takes over the reduction if it needs nothing but each agent's own fields, the environment and the params. */
static bool defer_if_local(planner *p, const planned_kernel *asker, const planned_kernel *reduction,
                           const commutative_reduction *code) {
    if (!p->has_all_rules || asker->ir.population != MC_NONE) return false;
    shared_reduction r = {.code = *code, .asker = asker, .tree = reduction, .purpose = p->purpose, .is_local = true};
    r.is_for_stop = p->measures.count == p->model->metric_count;
    ir_walk(&code->each, survey_node, &(survey){p, &r});
    if (r.is_local) PUSH(p->c->arena, p->shared_reductions, arena_copy(p->c->arena, &r, sizeof r));
    return r.is_local;
}

bool adopt_commutative(planner *p, const planned_kernel *asker, const planned_kernel *reduction) {
    commutative_reduction code;
    if (reduction->array_elements || reduction->ir.state.count > IR_MAX_ACCUMULATORS ||
        !make_commutative(p->c, &reduction->ir, store_accumulators(p->store), reduction->result, &code))
        return false;
    if (defer_if_local(p, asker, reduction, &code)) return true;
    planned_kernel *pass = new_kernel(p, reduction->ir.population), *collector = new_collector(p);
    pass->owner = reduction->owner;
    pass->ir.where = reduction->ir.where;
    append_reduction(p, pass, collector, &code);
    pass->is_search = code.is_search;
    add_kernel(p, pass, reduction->ir.name);
    add_kernel(p, collector, FORMAT("%s_collect", pass->ir.name));
    return true;
}

static bool varies_in(const planner *p, const phase *ph, int population) {
    return births_in(p, ph, population) || kills(p, ph, population) ||
           (ph->turn_effects && varies_in_turns(ph->turn_effects, population));
}

/* Deaths also change the refs to a population. */
static bool changes(const planner *p, const phase *ph, const shared_reduction *r) {
    if (!ph) return false;
    for (int i = 0; i < ph->totals.count; i++)
        if (changes(p, ph->totals.items[i], r)) return true;
    for (int i = 0; i < r->fields.count; i++) {
        const ir_place *place = r->fields.items[i]->place;
        mc_field_type type = p->store->populations[place->population].fields[place->field].type;
        if (ph->uses[place->population].fields[place->field].written) return true;
        if (mc_element_is(type.element, MC_IS_AGENT) && varies_in(p, ph, type.target)) return true;
    }
    return varies_in(p, ph, r->tree->ir.population);
}

static int last_to_change(const planner *p, const shared_reduction *r) {
    for (int i = p->rules.count - 1; i >= 0; i--)
        for (int part = PART_BODY; part <= PART_WINNERS; part++)
            if (changes(p, p->rules.items[i].parts[part], r)) return i;
    return MC_NONE;
}

/* What every agent that does not fail leaves where the load reads, or NULL. */
static ir_node *stored_value(const planner *p, const planned_kernel *kernel, const ir_node *load) {
    const ir_place *place = load->place;
    mc_field_type type = p->store->populations[place->population].fields[place->field].type;
    ir_node *value = NULL;
    for (const ir_node *node = kernel->ir.body.first; node && !type.length; node = node->next)
        if (node->op == IR_STORE && node->arg[0]->op == IR_ITEM && node->place->population == place->population &&
            node->place->field == place->field && node->place->offset == place->offset)
            value = node->arg[2];
    return value && value->type == load->type ? value : NULL;
}

static bool is_written(const phase *ph, const ir_node *node) {
    return node->op == IR_LOAD && node->place->field != MC_NONE &&
           ph->uses[node->place->population].fields[node->place->field].written;
}

/* Beside a rule with loops over agents a pass costs little, and the rule may take a warp for each agent. */
static bool can_fuse(const planner *p, const planned_rule *rule, const shared_reduction *r) {
    const phase *ph = rule->parts[PART_BODY];
    const planned_kernel *kernel = p->kernels.items[ph->kernel];
    if (ph->population != r->tree->ir.population || p->model->populations[ph->population].kind == MC_NETWORK ||
        !is_simple(p, rule) || ph->is_partial || kernel->workspace != MC_NONE || r->cost > MAX_FUSED_COST)
        return false;
    for (int i = 0; i < r->fields.count; i++)
        if (is_written(ph, r->fields.items[i]) && !stored_value(p, kernel, r->fields.items[i])) return false;
    return !ir_has_long_loop(&kernel->ir.body);
}

typedef struct {
    const planner *p;
    const phase *ph;
} forwarding;

static void forward_store(ir_node *node, void *data) {
    const forwarding *f = data;
    if (is_written(f->ph, node)) node->replacement = stored_value(f->p, f->p->kernels.items[f->ph->kernel], node);
}

static bool fuse_into(planner *p, const planned_rule *rule, const shared_reduction *r) {
    if (!can_fuse(p, rule, r)) return false;
    phase *ph = rule->parts[PART_BODY];
    planned_kernel *kernel = p->kernels.items[ph->kernel];
    planned_kernel *collector = ph->collector ? p->kernels.items[ph->collector] : new_collector(p);
    const ir_node *last = kernel->ir.body.last;
    if (!last || !append_reduction(p, kernel, collector, &r->code)) return false;
    ir_walk(&(ir_block){last->next, kernel->ir.body.last}, forward_store, &(forwarding){p, ph});
    if (ph->collector) return true;
    ph->collector = add_kernel(p, collector, FORMAT("%s_collect", kernel->ir.name));
    collector->purpose = r->purpose;
    return true;
}

/* A later rule must load the values again, but still saves a launch. */
static bool fuse_into_rule(planner *p, const shared_reduction *r) {
    int writer = last_to_change(p, r);
    if (writer != MC_NONE && fuse_into(p, &p->rules.items[writer], r)) return true;
    for (int i = p->rules.count - 1; i > writer; i--)
        if (fuse_into(p, &p->rules.items[i], r)) return true;
    return false;
}

typedef LIST(shared_reduction *) reduction_list;

/* Takes the first of the list, and as many others over its population as fit. */
static phase *make_pass(planner *p, reduction_list *left, const char *suffix) {
    const shared_reduction *first = left->items[0], *last = first;
    int population = first->tree->ir.population, kept = 0;
    planned_kernel *pass = new_kernel(p, population), *collector = new_collector(p);
    reduction_list taken = {0};
    for (int i = 0; i < left->count; i++) {
        shared_reduction *r = left->items[i];
        bool fits = r->tree->ir.population == population && append_reduction(p, pass, collector, &r->code);
        if (fits) last = r;
        if (fits) PUSH(p->c->arena, taken, r);
        else left->items[kept++] = r;
    }
    left->count = kept;
    const char *name = first->tree->ir.name, *members = p->model->populations[population].name;
    p->purpose = first->purpose;
    if (last->asker != first->asker) {
        set_purpose(p, FORMAT("metrics of %s", members), NULL);
        name = FORMAT("metrics_of_%s", members);
    }
    pass->owner = first->tree->owner;
    pass->ir.where = first->tree->ir.where;
    pass->is_search = last == first && first->code.is_search;
    add_kernel(p, pass, FORMAT("%s%s", name, suffix));
    add_kernel(p, collector, FORMAT("%s_collect", pass->ir.name));
    phase *ph = add_shared_pass(p);
    for (int i = 0; i < taken.count; i++)
        if (!taken.items[i]->pass) taken.items[i]->pass = ph;
    return ph;
}

static void plan_metric_passes(planner *p) {
    reduction_list left = {0};
    for (int i = 0; i < p->shared_reductions.count; i++)
        if (!p->shared_reductions.items[i]->is_for_stop) PUSH(p->c->arena, left, p->shared_reductions.items[i]);
    while (left.count) PUSH(p->c->arena, p->metric_passes, make_pass(p, &left, ""));
    for (int i = 0; i < p->shared_reductions.count; i++)
        require_pass(p, p->shared_reductions.items[i]->asker, p->shared_reductions.items[i]->pass);
}

/* Whether the step can use the pass of the metrics as it is, which saves compiling another. */
static bool has_pass_already(const planner *p, const shared_reduction *r) {
    for (int i = 0; i < p->shared_reductions.count; i++) {
        const shared_reduction *other = p->shared_reductions.items[i];
        if (other->tree->ir.population == r->tree->ir.population && other->is_fused != other->is_for_stop) return false;
    }
    return !r->is_for_stop;
}

static kernel_list deferred_reductions(const planner *p) {
    kernel_list all = {0};
    for (int i = 0; i < p->shared_reductions.count; i++) {
        const shared_reduction *r = p->shared_reductions.items[i];
        PUSH(p->c->arena, all, (ir_kernel){.population = r->tree->ir.population, .body = r->code.each});
    }
    return all;
}

void share_passes(planner *p) {
    choose_bit_planes(p, deferred_reductions(p));
    plan_metric_passes(p);
    p->steps_measure = p->metric_passes.count && KNOB(p->c, NULL, "fuse_metrics", 1, 0, 1);
    for (int i = 0; i < p->shared_reductions.count; i++) {
        shared_reduction *r = p->shared_reductions.items[i];
        r->is_fused = (r->is_for_stop || p->steps_measure) && fuse_into_rule(p, r);
    }
    reduction_list left = {0};
    for (int i = 0; i < p->shared_reductions.count; i++) {
        shared_reduction *r = p->shared_reductions.items[i];
        if (r->is_fused || !(r->is_for_stop || p->steps_measure)) continue;
        if (has_pass_already(p, r)) add_phase_once(p, &p->step_passes, r->pass);
        else PUSH(p->c->arena, left, r);
    }
    while (left.count) PUSH(p->c->arena, p->step_passes, make_pass(p, &left, "_in_step"));
}
