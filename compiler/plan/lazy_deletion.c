/* Lazy deletion. Removing the dead moves a whole population, so they stay, flagged, for as long as no rule can tell: to
 * the end of a rule with rounds, or until a later rule of the step has deaths of its own. Meanwhile lists and counts
 * leave them out, and that later rule skips them.
 *
 *     eat; compact; eat; compact; starve and breed; compact   =>   eat; eat; starve and breed; compact
 *
 * Ranks then have gaps, but keep their order, and that is all that lots, ties and the ids of newborns depend on. */
#include "kernels/state.h"
#include "plan/fates.h"
#include "plan/steps.h"

typedef struct {
    const planner *p;
    int population;
    const tally *own_births; /* or NULL */
    bool sees_dead;
} survey;

static bool is_header_of(const ir_node *leaf, int population) {
    const ir_place *place = leaf->place;
    return place && place->buffer == MC_BUFFER_HEADERS &&
           place->offset / (int)sizeof(mc_population_header) == population;
}

/* The rank or the id of a newborn, which is the count or the next id plus the births before it. */
static bool places_newborn(const survey *s, const ir_node *sum) {
    if (!s->own_births || sum->op != IR_ADD) return false;
    const ir_node *before = sum->arg[1]->op == IR_ADD ? sum->arg[1]->arg[0] : sum->arg[1];
    return ir_calls(before, "mc_start_of") && before->arg[0]->place->buffer == s->own_births->local;
}

/* Without refs, code finds agents only through lists, or through the header, which has their number. */
static void note_sight(ir_node *node, void *data) {
    survey *s = data;
    if (ir_calls(node, "mc_id_at_rank") || places_newborn(s, node)) return;
    for (int i = 0; i < node->arg_count; i++) s->sees_dead |= is_header_of(node->arg[i], s->population);
}

/* `may_be_own` allows the phase's last kernel to run for the population, since it will be made to skip the dead. */
static bool phase_sees_dead(const planner *p, const phase *ph, survey s, bool may_be_own) {
    if (!ph) return false;
    for (int i = ph->first_kernel; i <= ph->kernel; i++) {
        const planned_kernel *kernel = p->kernels.items[i];
        bool skips = may_be_own && i == ph->kernel && kernel->ir.form == IR_PER_ITEM && !kernel->ir.sorting;
        s.sees_dead |= kernel->ir.population == s.population && !skips;
        ir_walk(&kernel->ir.body, note_sight, &s);
    }
    return s.sees_dead || ph->turns || phase_sees_dead(p, ph->counting_pass, s, may_be_own);
}

static bool rule_sees_dead(const planner *p, const planned_rule *rule, int population) {
    survey s = {.p = p, .population = population};
    for (int part = PART_BODY; part <= PART_WINNERS; part++)
        if (phase_sees_dead(p, rule->parts[part], s, false)) return true;
    return phase_sees_dead(p, rule->condition, s, false);
}

static bool repeats(const planned_rule *rule) {
    return rule->described->rounds > 1 || rule->described->times > 1 || rule->described->until_stable;
}

/* A kernel may take its agents in the order of such a list, which would lack the dead. */
static bool uses_own_lists(const planner *p, const phase *ph) {
    for (int i = 0; i < p->store->groupings.count; i++)
        if (p->store->groupings.items[i]->members == ph->population && user_of(ph, p->store->groupings.items[i]->list))
            return true;
    return false;
}

/* Whether the rule is sure to run once for the population and to remove its dead, and can skip those who are. */
static bool can_take_over(const planner *p, const planned_rule *rule, int population) {
    const phase *ph = rule->parts[PART_BODY];
    if (ph->population != population || rule->condition || rule->parts[PART_WINNERS] || repeats(rule)) return false;
    survey s = {.p = p, .population = population, .own_births = births_in(p, ph, population)};
    return kills(p, ph, population) && !uses_own_lists(p, ph) && !phase_sees_dead(p, ph, s, true);
}

static void skip_dead(planner *p, phase *ph) {
    if (!ph || ph->skips_dead) return;
    ph->skips_dead = true;
    ir_kernel *kernel = &p->kernels.items[ph->kernel]->ir;
    ir_block body = kernel->body;
    ir_builder b = {.c = p->c, .block = &kernel->body, .where = kernel->where};
    kernel->body = (ir_block){0};
    ir_open_if(&b, IR_OP(&b, NOT, is_flagged_dead(p, &b, ph->population, ir_item(&b))));
    ir_splice(b.block, body);
    skip_dead(p, ph->counting_pass);
}

ir_node *is_flagged_dead(const planner *p, ir_builder *b, int population, ir_node *rank) {
    ir_place flags = ir_words(p->store->populations[population].dead->counts);
    return IR_OP(b, LT, ir_int(b, 0), ir_load(b, flags, rank, NULL, (ir_range){0, 1}));
}

static removal choose_removal(planner *p, int number, int population) {
    const planned_rule *killer = &p->rules.items[number];
    const phase *last = killer->parts[killer->parts[PART_WINNERS] ? PART_WINNERS : PART_BODY];
    if (last->turns || !kills(p, last, population)) return REMOVED_AT_ONCE;
    if (repeats(killer) && rule_sees_dead(p, killer, population)) return REMOVED_AT_ONCE;
    for (const planned_rule *next = killer + 1; next < p->rules.items + p->rules.count; next++) {
        if (can_take_over(p, next, population)) {
            skip_dead(p, next->parts[PART_BODY]);
            return REMOVED_BY_LATER_RULE;
        }
        if (rule_sees_dead(p, next, population)) break;
    }
    return repeats(killer) ? REMOVED_AFTER_RULE : REMOVED_AT_ONCE;
}

void defer_removals(planner *p) {
    int count = p->model->population_count;
    for (int i = 0; i < p->rules.count; i++) {
        removal *removals = p->rules.items[i].removals = NEW_ARRAY(p->c->arena, removal, count);
        for (int population = 0; population < count; population++) {
            if (has_plain_ranks(p, population)) removals[population] = choose_removal(p, i, population);
            p->plans[population].keeps_dead |= removals[population] != REMOVED_AT_ONCE;
        }
    }
}
