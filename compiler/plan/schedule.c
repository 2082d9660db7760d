/* Builds the routines, the lists of launches and swaps that the runtime runs: setup, prepare, step, record, stop,
 * and one for each metric and `draw_at`. The derived indexes that are valid between steps are a loop invariant,
 * found by iterating to a fixed point: `prepare` builds them, and every step leaves them valid. */
#include "plan/scheduler.h"
#include "plan/steps.h"

static scheduler begin_routine(planner *p, const bool *is_valid) {
    scheduler s = {.p = p, .is_valid = NEW_ARRAY(p->c->arena, bool, p->indexes.count)};
    for (int i = 0; is_valid && i < p->indexes.count; i++) s.is_valid[i] = is_valid[i];
    return s;
}

static mc_routine end_routine(const scheduler *s) {
    mc_op *ops = arena_copy(s->p->c->kept, s->ops.items, sizeof(mc_op) * (size_t)s->ops.count);
    for (int i = 0; i < s->ops.count; i++)
        if (ops[i].kind == MC_LAUNCH && s->p->kernels.items[ops[i].first]->pauses) ops[i].second = i;
    return (mc_routine){ops, s->ops.count};
}

static void add_rules(scheduler *s, rule_list rules) {
    for (int i = 0; i < rules.count; i++) {
        s->p->purpose = s->p->kernels.items[rules.items[i].parts[PART_BODY]->kernel]->purpose;
        add_rule(s, &rules.items[i]);
    }
    s->p->purpose = (mc_purpose){0};
}

/* Queries move no agents, so all their sorts can come first, where a halt cannot cut one short. */
static void rebuild_for_queries(scheduler *s, phase_list phases) {
    for (int i = 0; i < 2 * phases.count; i++) rebuild_for(s, phases.items[i % phases.count], i < phases.count);
}

static void add_phases(scheduler *s, phase_list phases) {
    for (int i = 0; i < phases.count; i++) add_phase(s, phases.items[i]);
}

static scheduler queries(planner *p, const bool *between_steps, phase_list phases) {
    scheduler s = begin_routine(p, between_steps);
    rebuild_for_queries(&s, phases);
    for (int i = 0; i < phases.count; i++) {
        add_phases(&s, phases.items[i]->passes);
        add_phase(&s, phases.items[i]);
    }
    return s;
}

static mc_routine query_routine(planner *p, const bool *between_steps, phase *query) {
    scheduler s = queries(p, between_steps, (phase_list){&query, 1, 1});
    return end_routine(&s);
}

/* Whether every step uses the index before it changes what that lists. */
static bool is_needed_first(planner *p, int number) {
    scheduler dry_run = begin_routine(p, NULL);
    dry_run.is_dry_run = true;
    for (int i = 0; i < p->indexes.count; i++) dry_run.is_valid[i] = true;
    for (int i = 0; i < p->rules.count && dry_run.is_valid[number]; i++) {
        const planned_rule *rule = &p->rules.items[i];
        const derived_index *index = &p->indexes.items[number];
        const phase *body = rule->parts[PART_BODY];
        if (!rule->condition && (is_needed(index, body) || (body->filter && is_needed(index, body->filter))))
            return true;
        add_rule(&dry_run, rule);
    }
    return false;
}

/* Lists and counts that both a metric and the next step need are made once, for the two. */
static void rebuild_for_next_step(scheduler *s) {
    planner *p = s->p;
    for (int i = 0; i < p->indexes.count; i++) {
        const derived_index *index = &p->indexes.items[i];
        bool is_measured = false;
        for (int k = 0; k < p->measures.count; k++) is_measured |= is_needed(index, p->measures.items[k]);
        if (is_measured && (index->kind == INDEX_GROUPING || index->kind == INDEX_COUNTS) && is_needed_first(p, i))
            rebuild_if_invalid(s, i);
    }
}

/* What `stop_when` needs is made at the step's end, where the next step can use it too. */
static void add_step(scheduler *s) {
    add_rules(s, s->p->rules);
    rebuild_for_next_step(s);
    rebuild_for_queries(s, s->p->stops);
    add_phases(s, s->p->step_passes);
}

static bool is_used_in_steps(const planner *p, const derived_index *a) {
    for (int i = p->first_step_phase; i < p->all.count; i++)
        if (is_needed(a, p->all.items[i])) return true;
    return false;
}

static const bool *valid_between_steps(planner *p) {
    scheduler between = begin_routine(p, NULL), dry_run;
    for (int i = 0; i < p->indexes.count; i++) between.is_valid[i] = is_used_in_steps(p, &p->indexes.items[i]);
    do {
        dry_run = begin_routine(p, between.is_valid);
        dry_run.is_dry_run = true;
        add_step(&dry_run);
        /* A metric or a computed column may sort, whenever it is asked for, and that moves the slots. */
        const bool *after_step = copy_of_valid(&dry_run);
        rebuild_for_queries(&dry_run, p->measures);
        rebuild_for_queries(&dry_run, p->columns);
        for (int i = p->indexes.count - 1; i >= 0; i--) {
            bool was_sorted = p->indexes.items[i].kind == INDEX_SLOTS && dry_run.is_valid[i - 1] && !after_step[i - 1];
            dry_run.is_valid[i] = after_step[i] && !was_sorted;
        }
    } while (keep_common(&between, dry_run.is_valid));
    return between.is_valid;
}

void schedule_routines(planner *p, mc_program *program) {
    const bool *between = valid_between_steps(p);
    scheduler routines[MC_ROUTINE_COUNT];
    routines[MC_ROUTINE_SETUP] = begin_routine(p, NULL);
    routines[MC_ROUTINE_PREPARE] = begin_routine(p, NULL);
    routines[MC_ROUTINE_STEP] = begin_routine(p, between);
    add_rules(&routines[MC_ROUTINE_SETUP], p->setups);
    rebuild_all(&routines[MC_ROUTINE_PREPARE], between);
    add_step(&routines[MC_ROUTINE_STEP]);
    add_end_of_step(&routines[MC_ROUTINE_STEP]);
    join_small_launches(&routines[MC_ROUTINE_STEP]);
    routines[MC_ROUTINE_RECORD] = begin_routine(p, between);
    routines[MC_ROUTINE_MEASURE] = begin_routine(p, between);
    rebuild_for_queries(&routines[MC_ROUTINE_RECORD], p->measures);
    add_phases(&routines[p->steps_measure ? MC_ROUTINE_MEASURE : MC_ROUTINE_RECORD], p->metric_passes);
    add_phases(&routines[MC_ROUTINE_RECORD], p->tree_passes);
    add_row(&routines[MC_ROUTINE_RECORD]);
    routines[MC_ROUTINE_STOP] = queries(p, between, p->stops);
    for (int i = 0; i < MC_ROUTINE_COUNT; i++) program->routines[i] = end_routine(&routines[i]);
    for (int i = 0; i < p->measures.count; i++) p->metrics[i].routine = query_routine(p, between, p->measures.items[i]);
    for (int i = 0; i < p->columns.count; i++)
        p->computed_columns[i].routine = query_routine(p, between, p->columns.items[i]);
    load_stored_ids(p);
}
