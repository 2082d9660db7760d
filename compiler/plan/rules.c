/* Schedules one rule: its condition, its passes if it repeats, and in each pass its phases with their commits.
 *
 *     a rule that spawns and dies   =>   counting pass; make room; rule; append; compaction */
#include "plan/fates.h"
#include "plan/turns.h"

static int links_by_first_end(const planner *p, int network) {
    int number = 0;
    while (p->indexes.items[number].grouping != store_links_by(p->store, network, 0)) number++;
    return number;
}

/* Whether a later kernel reads what the rule's claims have left in hidden fields, and a removal could change that. */
static bool has_open_claims(const planned_rule *rule, const phase *ph, int removed) {
    if (ph != rule->parts[PART_WINNERS]) return rule->parts[PART_WINNERS] != NULL;
    return rule->described && rule->described->rounds > 1 && removed == ph->population;
}

static void commit_links(scheduler *s, const planned_rule *rule, const phase *ph, int network) {
    planner *p = s->p;
    const tally *made = births_in(p, ph, network);
    const mc_field *ends = p->fields[network];
    bool loses_ends = kills(p, ph, ends[0].type.target) || kills(p, ph, ends[1].type.target);
    if (!made && !loses_ends && !kills(p, ph, network)) return;
    if (made) rebuild_if_invalid(s, links_by_first_end(p, network));
    if (made && !s->is_dry_run) add_link_filter(p, &s->ops, p->indexes.items[links_by_first_end(p, network)].grouping);
    if (loses_ends && !s->is_dry_run) add_unlinking(p, &s->ops, ph, network);
    if (!s->is_dry_run) add_compaction(p, &s->ops, network, made, has_open_claims(rule, ph, network));
    invalidate_population(s, network);
}

static void add_all_at_once(scheduler *s, const phase *ph) {
    planner *p = s->p;
    int count = p->model->population_count;
    rebuild_for(s, ph, false); /* no sort may come between a counting pass and its rule */
    bool counts_first = ph->counting_pass && !sets_newborns_aside(p, ph);
    if (counts_first) add_phase(s, ph->counting_pass);
    for (int i = 0; i < count && counts_first && !s->is_dry_run; i++)
        if (births_in(p, ph, i)) add_room_for(p, &s->ops, ph, i);
    add_phase(s, ph);
    if (ph->counts_cells) finish_sort(s, ph->population);
    for (int i = 0; i < count && counts_first; i++) {
        if (!births_in(p, ph, i)) continue;
        if (!s->is_dry_run) add_append(p, &s->ops, ph, i);
        invalidate_population(s, i);
    }
    for (int i = 0; i < ph->totals.count; i++) add_phase(s, ph->totals.items[i]);
}

static removal removal_in(const planned_rule *rule, int population) {
    return rule->removals ? rule->removals[population] : REMOVED_AT_ONCE;
}

static void add_with_commit(scheduler *s, const planned_rule *rule, const phase *ph) {
    planner *p = s->p;
    int count = p->model->population_count;
    if (ph->turns) add_turns(s, ph->turns);
    else add_all_at_once(s, ph);
    for (int i = 0; i < count; i++)
        if (p->populations[i].kind == MC_NETWORK) commit_links(s, rule, ph, i);
    for (int i = 0; i < count; i++) {
        bool has_newborns = i == ph->population && sets_newborns_aside(p, ph);
        if (p->populations[i].kind == MC_NETWORK || (!kills(p, ph, i) && !has_newborns)) continue;
        bool is_last = !rule->parts[PART_WINNERS] || ph == rule->parts[PART_WINNERS];
        bool removes = kills(p, ph, i) && (!is_last || removal_in(rule, i) == REMOVED_AT_ONCE);
        (removes || has_newborns ? invalidate_population : invalidate_by_flagged_deaths)(s, i);
        if (s->is_dry_run) continue;
        if (has_newborns) add_ops(p, &s->ops, plan_fates(p, i, ph, removes));
        else if (removes) add_compaction(p, &s->ops, i, NULL, has_open_claims(rule, ph, i));
    }
    keep_dynamic_indexes(s, ph);
}

static void add_pass(scheduler *s, const planned_rule *rule) {
    for (int part = PART_BODY; part <= PART_WINNERS; part++)
        if (rule->parts[part]) add_with_commit(s, rule, rule->parts[part]);
}

/* The host swaps buffers whether or not the device skips these ops, so each must end where it began. */
static void even_out_swaps(scheduler *s, int first_op) {
    int count = s->p->store->buffers.count;
    bool *odd = NEW_ARRAY(s->p->c->arena, bool, count);
    for (int i = first_op; i < s->ops.count; i++)
        if (s->ops.items[i].kind == MC_SWAP) odd[s->ops.items[i].first] ^= true;
    for (int buffer = 0; buffer < count; buffer++) {
        if (!odd[buffer]) continue;
        add_copy(s, buffer);
        add_swap(s->p, &s->ops, buffer);
    }
}

static void count_pass(scheduler *s, const planned_rule *rule) {
    ir_builder b = {.c = s->p->c};
    if (!s->is_dry_run) add_control(s, &b, "count_pass", IR_VOID, ir_int(&b, rule->described->times));
}

/* Under `times:` an iteration is two passes, whose swaps cancel, so that no buffer has to be copied back. */
static void add_iteration(scheduler *s, const planned_rule *rule, const bool *kept) {
    add_pass(s, rule);
    if (rule->described->times > 1) {
        count_pass(s, rule);
        add_pass(s, rule);
    }
    rebuild_all(s, kept);
}

static void end_open_pass(scheduler *s, const planned_rule *rule, int limit) {
    planner *p = s->p;
    const planned_kernel *body = p->kernels.items[rule->parts[PART_BODY]->kernel];
    ir_builder b = {.c = p->c};
    ir_node *is_done = add_control(s, &b, "end_pass", IR_BOOL, ir_int(&b, limit));
    p->kernels.items[p->kernels.count - 1]->owner = body->owner;
    b.where = body->ir.where;
    if (rule->described->until_stable)
        ir_call(&b, IR_CHECK, FORMAT("it is still not stable after %d passes", limit), IR_VOID, IR_ARGS(is_done));
}

static void end_repeat(scheduler *s, const planned_rule *rule, int repeat) {
    planner *p = s->p;
    even_out_swaps(s, repeat);
    if (rule->described->times > 1) count_pass(s, rule);
    else end_open_pass(s, rule, s->ops.items[repeat].second);
    ir_builder b = {.c = p->c};
    s->ops.items[repeat].first = s->ops.count - repeat - 1;
    s->repeat_end = s->ops.count;
    add_control(s, &b, "end_repeat", IR_VOID, ir_make(&b, IR_ARGUMENT, NULL));
    p->kernels.items[p->kernels.count - 1]->pauses = true;
}

/* 0 for a rule that runs once. */
static int max_iterations(const planned_rule *rule) {
    const mc_rule_description *described = rule->described;
    if (!described) return 0;
    if (described->times) return described->times / 2;
    return rule->parts[PART_WINNERS] && described->rounds > 1 ? described->rounds : described->until_stable;
}

/* Loop-invariant code motion: an index that the rule needs, and that a pass leaves valid, is built before the first. */
static void rebuild_invariants(scheduler *s, const planned_rule *rule) {
    scheduler dry_run = {.p = s->p, .is_valid = copy_of_valid(s), .is_dry_run = true};
    add_pass(&dry_run, rule);
    for (int i = 0; i < s->p->indexes.count; i++)
        dry_run.is_valid[i] &= is_needed(&s->p->indexes.items[i], rule->parts[PART_BODY]);
    rebuild_all(s, dry_run.is_valid);
}

static void remove_after_rule(scheduler *s, const planned_rule *rule) {
    for (int i = 0; i < s->p->model->population_count; i++) {
        if (removal_in(rule, i) != REMOVED_AFTER_RULE) continue;
        if (!s->is_dry_run) add_compaction(s->p, &s->ops, i, NULL, false);
        invalidate_population(s, i);
    }
}

static void add_passes(scheduler *s, const planned_rule *rule) {
    int limit = max_iterations(rule);
    if (rule->parts[PART_BODY]->filter) add_phase(s, rule->parts[PART_BODY]->filter);
    if (!limit || rule->described->times % 2) add_pass(s, rule);
    if (!limit) return;
    if (rule->described->times % 2) count_pass(s, rule);
    rebuild_invariants(s, rule);
    /* An index that is valid now and needed is rebuilt at the end of each pass, where later rules can use it too. Any
     * other is valid at a pass's start only if the previous pass leaves it so, which dry runs iterate to a fixed point.
     */
    bool *kept = copy_of_valid(s);
    for (int i = 0; i < s->p->indexes.count; i++) kept[i] &= is_needed(&s->p->indexes.items[i], rule->parts[PART_BODY]);
    scheduler dry_run = {.p = s->p, .is_dry_run = true};
    do {
        dry_run.is_valid = copy_of_valid(s);
        add_iteration(&dry_run, rule, kept);
    } while (keep_common(s, dry_run.is_valid));
    int repeat = s->ops.count;
    PUSH(s->p->c->arena, s->ops, (mc_op){MC_REPEAT, 0, limit});
    add_iteration(s, rule, kept);
    if (!s->is_dry_run) end_repeat(s, rule, repeat);
}

void add_rule(scheduler *s, const planned_rule *rule) {
    if (rule->described && rule->described->joins_previous) return;
    if (!rule->condition) {
        add_passes(s, rule);
        remove_after_rule(s, rule);
        return;
    }
    add_phase(s, rule->condition);
    const bool *if_skipped = copy_of_valid(s);
    int first_op = s->ops.count;
    add_passes(s, rule);
    remove_after_rule(s, rule);
    keep_common(s, if_skipped);
    if (s->is_dry_run) return;
    even_out_swaps(s, first_op);
    add_control(s, &(ir_builder){0}, "end_skipping", IR_VOID, NULL);
}
