#include "passes/keys.h"
#include "ir/loops.h"
#include "passes/passes.h"
#include "passes/paths.h"

/* Local arrays must fit a thread's own memory on every target. */
enum { MAX_ARRAY_ELEMENTS = 1024 };

typedef struct {
    compilation *c;
    keyed_query *q;
    ir_map inside, assigned, seen;
    int array_elements;
    bool is_possible, allows_unequal;
    node_list tests, askers_checks;
    assumption assumed[MAX_KEY_PARTS + 1];
    int assumptions;
} analysis;

static bool *flag(ir_map *map, int id) { return ir_note(map, id); }

static void note_assignment(ir_node *node, void *assigned) {
    if (node->op == IR_SET) *flag(assigned, node->var->id) = true;
}

static bool is_state_of(const ir_node *reduce, const ir_var *var) {
    return var->is_state && var->born >= reduce->id && var->born < reduce->body[0].last->id;
}

typedef struct {
    ir_builder b;
    const ir_node *reduce;
    ir_map assigned;
    bool is_tied; /* to the reduction, by its state or an exit */
} isolator;

static void note_tie(ir_node *node, void *data) {
    isolator *s = data;
    s->is_tied |= (node->var && is_state_of(s->reduce, node->var)) || node->target == s->reduce;
}

/* `simplify` then uses this read in place of those inside. */
static void read_in_front(ir_node *node, void *data) {
    isolator *s = data;
    if (node->op == IR_GET && !node->var->length && !*flag(&s->assigned, node->var->id)) ir_get(&s->b, node->var, NULL);
}

static void isolate(compilation *c, ir_node *reduce, ir_block *in_front) {
    isolator s = {{.c = c, .block = in_front, .where = reduce->where}, reduce, IR_MAP(c->arena, bool), false};
    ir_block kept = {0};
    const ir_node *loop = reduce->body[0].last;
    bool keeps_rest = false;
    IR_EACH_NODE(node, reduce->body[0].first) {
        s.is_tied = node == loop || keeps_rest;
        note_tie(node, &s);
        ir_walk_bodies(node, note_tie, &s);
        keeps_rest |= s.is_tied && node->op != IR_SET;
        ir_append(s.is_tied ? &kept : in_front, node);
    }
    reduce->body[0] = kept;
    ir_walk_bodies(reduce, note_assignment, &s.assigned);
    ir_walk_bodies(loop, read_in_front, &s);
}

static void isolate_in(compilation *c, ir_block *block, const ir_node *parallel) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        for (int side = 0; side < 2; side++) isolate_in(c, &node->body[side], parallel);
        bool has_loop = node->body[0].last && node->body[0].last->op == IR_FOR;
        if (node->op == IR_REDUCE && node != parallel && has_loop) isolate(c, node, block);
        ir_append(block, node);
    }
}

void isolate_reductions(compilation *c, ir_kernel *kernel) {
    isolate_in(c, &kernel->body, kernel->form == IR_REDUCTION_PART ? kernel->body.last : NULL);
}

static void note_query(ir_node *node, void *found) {
    *(bool *)found |= node->op == IR_REDUCE || (node->op == IR_FOR && ir_visits_many(node));
}

bool has_queries(const ir_kernel *kernel) {
    bool found = false, is_parallel = kernel->form == IR_REDUCTION_PART;
    ir_walk(is_parallel ? &kernel->body.last->body[0].last->body[0] : &kernel->body, note_query, &found);
    return found;
}

static bool is_last_rank(compilation *c, const ir_node *last, int population) {
    if (last->op != IR_SUB || last->arg[0]->op != IR_INPUT || !ir_is_constant(last->arg[1], 1)) return false;
    const ir_place *read = last->arg[0]->place, *count = ir_count(&(ir_builder){.c = c}, population)->place;
    return read->buffer == count->buffer && read->offset == count->offset;
}

/* Whether the loop is over a whole population or over one group, which then becomes the first part of the key. */
static bool find_members(const store *s, keyed_query *q) {
    const ir_node *loop = q->loop, *first = loop ? loop->arg[0] : NULL;
    if (!first || loop->op != IR_FOR || loop->population == MC_NONE || loop->place) return false;
    q->members = loop->population;
    if (ir_is_constant(first, 0)) return is_last_rank(s->c, loop->arg[1], q->members);
    for (int i = 0; ir_calls(first, "mc_start_of") && i < s->groupings.count; i++)
        if (s->groupings.items[i]->keys.local == first->arg[0]->place->buffer) q->group = s->groupings.items[i];
    if (!q->group || q->group->by_other_end) return false;
    q->parts[0] = (key_part){.asked = first->arg[2], .value = first->arg[2]};
    q->domains[q->part_count++] = (key_domain){IR_ANY_INDEX, q->group->keys.population};
    return true;
}

static void survey_var(analysis *a, ir_var *var) {
    keyed_query *q = a->q;
    if (*flag(&a->seen, var->id)) return;
    *flag(&a->seen, var->id) = true;
    a->array_elements += var->length;
    if (is_state_of(q->reduce, var) && !var->length) PUSH(a->c->arena, q->state, var);
    else if (var->length && !*flag(&a->assigned, var->id)) PUSH(a->c->arena, q->outer_arrays, var);
    else if (var->born < q->loop->id) a->is_possible = false; /* it is carried from member to member */
}

static void survey_node(ir_node *node, void *data) {
    analysis *a = data;
    *flag(&a->inside, node->id) = true;
    if (node->var) survey_var(a, node->var);
    if (ir_has_effect(node)) a->is_possible = false;
    if (node->op == IR_EXIT && !*flag(&a->inside, node->target->id)) a->is_possible = false;
}

static void note_test(ir_node *node, void *data) {
    analysis *a = data;
    if (node->op == IR_EQ && !node->arg[0]->is_uniform && !node->arg[1]->is_uniform) PUSH(a->c->arena, a->tests, node);
}

static bool is_self_contained(analysis *a) {
    const ir_node *reduce = a->q->reduce;
    for (const ir_node *node = reduce->body[0].first; node != a->q->loop; node = node->next)
        if (node->op != IR_SET || node->arg[0]->op != IR_CONSTANT) return false;
    *flag(&a->inside, reduce->id) = a->is_possible = true;
    ir_walk_bodies(reduce, note_assignment, &a->assigned);
    ir_walk_bodies(reduce, survey_node, a);
    return a->is_possible && a->array_elements <= MAX_ARRAY_ELEMENTS;
}

/* How an operand names the member, if it does. */
typedef enum { BY_NOTHING, BY_RANK, BY_SLOT, BY_ID } naming;

static naming naming_of(const keyed_query *q, const ir_node *x) {
    if (is_member_rank(q, x)) return BY_RANK;
    if (x->op == IR_SLOT_OF && x->population == q->members && is_member_rank(q, x->arg[0])) return BY_SLOT;
    if (!ir_calls(x, "mc_id_at_rank") || !is_member_rank(q, x->arg[2])) return BY_NOTHING;
    ir_builder b = {.c = q->c};
    return x->arg[0]->place->offset == ir_population_header(&b, q->members)->place->offset ? BY_ID : BY_NOTHING;
}

static ir_node *rank_of_slot(ir_builder *b, int population, ir_node *slot) {
    ir_node *rank = ir_put(b, ir_make(b, IR_RANK_OF, IR_ARGS(slot)));
    rank->population = population;
    return rank;
}

/* The rank of the member that the asker's value names, or -1. */
static ir_node *named_rank(const keyed_query *q, ir_builder *b, const ir_node *name, ir_node *value) {
    if (naming_of(q, name) == BY_ID) {
        ir_node *rank = ir_call(b, IR_CALL, "mc_rank_of_id", IR_INT, IR_ARGS(name->arg[0], name->arg[1], value));
        rank->range = (ir_range){MC_NONE, IR_ANY_INDEX.high};
        return rank;
    }
    if (value->op == IR_ITEM && naming_of(q, name) == BY_SLOT) return rank_of_slot(b, q->members, value);
    if (value->op == IR_RANK_OF && value->population == q->members && naming_of(q, name) == BY_RANK) return value;
    ir_var *rank = ir_var_with(b, ir_int(b, MC_NONE));
    ir_builder exists;
    ir_node *natural = IR_OP(b, LE, ir_int(b, 0), value);
    ir_put_if(b, IR_OP(b, AND, natural, IR_OP(b, LT, value, ir_count(b, q->members))), &exists);
    ir_set(&exists, rank, NULL, naming_of(q, name) == BY_SLOT ? rank_of_slot(&exists, q->members, value) : value);
    return ir_get(b, rank, NULL);
}

/* The asker's side of one test, computed in front of the loop. */
typedef struct {
    ir_copier copy;
    forward_slice code;
    int side;
} asked_operand;

static bool find_asked_operand(const analysis *a, const ir_node *test, asked_operand *out) {
    ir_builder b = {.c = a->c, .where = test->where};
    ir_node *scope = ir_make(&b, IR_SCOPE, NULL);
    b.block = &scope->body[0];
    out->copy = asker_copier(a->q, &b);
    out->code = new_slice(&out->copy, scope);
    out->code.loop = a->q->loop;
    if (!slice_up_to(&out->code, &a->q->loop->body[0], test)) return false;
    out->side = availability_of(&out->code, test->arg[1]) == IS_FROM_INPUTS;
    return availability_of(&out->code, test->arg[out->side]) == IS_FROM_INPUTS &&
           availability_of(&out->code, test->arg[!out->side]) == IS_UNAVAILABLE;
}

/* Adds the operand's code to the query's, and returns its value. */
static ir_node *ask(analysis *a, ir_builder *b, const ir_node *test, asked_operand *operand) {
    keyed_query *q = a->q;
    const forward_slice *code = &operand->code;
    for (int i = 0; i < code->input_checks.count; i++) PUSH(a->c->arena, a->askers_checks, code->input_checks.items[i]);
    ir_node *value = ir_copy_of(&operand->copy, test->arg[operand->side]);
    if (!code->may_leave) {
        ir_splice(b->block, code->scope->body[0]);
        return value;
    }
    ir_var *result = ir_var_with(b, ir_zero(b, value->type)), *arrived = ir_var_with(b, ir_bool(b, false));
    ir_set(&operand->copy.b, result, NULL, value);
    ir_set(&operand->copy.b, arrived, NULL, ir_bool(b, true));
    ir_put(b, code->scope);
    q->has_key = IR_OP(b, AND, q->has_key ? q->has_key : ir_bool(b, true), ir_get(b, arrived, NULL));
    return ir_get(b, result, NULL);
}

static bool skips_if(analysis *a, const ir_node *test, bool outcome) {
    a->assumed[a->assumptions] = (assumption){test, outcome};
    return skips_member(a->c, a->q->reduce, a->assumed, a->assumptions + 1);
}

static key_domain domain_of(const ir_node *test) {
    if (test->arg[0]->type != IR_INT)
        return (key_domain){test->arg[0]->type == IR_BOOL ? (ir_range){0, 1} : IR_ANY_INT, MC_NONE};
    ir_range x = test->arg[0]->range, y = test->arg[1]->range;
    return (key_domain){{x.low > y.low ? x.low : y.low, x.high < y.high ? x.high : y.high}, test->population};
}

/* Whether a check in front of the test could fail for a member that the test would rule out. */
static bool follows_members_check(const ir_block *block, const ir_node *test, const forward_slice *code,
                                  bool *is_past) {
    for (const ir_node *node = block->first; node && !*is_past; node = node->next) {
        *is_past = node == test;
        bool is_askers = false;
        for (int i = 0; node->op == IR_CHECK && i < code->input_checks.count; i++)
            is_askers |= code->input_checks.items[i] == node;
        if ((node->op == IR_CHECK && !is_askers) || follows_members_check(&node->body[0], test, code, is_past) ||
            follows_members_check(&node->body[1], test, code, is_past))
            return true;
    }
    return false;
}

static void consider(analysis *a, const ir_node *test) {
    keyed_query *q = a->q;
    ir_builder b = {.c = a->c, .block = &q->asking, .where = test->where};
    asked_operand operand;
    if (!find_asked_operand(a, test, &operand)) return;
    const ir_node *own = test->arg[!operand.side], *asked = test->arg[operand.side];
    bool selects = skips_if(a, test, false);
    if (naming_of(q, own) != BY_NOTHING && q->takes == ALL_MEMBERS) {
        bool is_only = selects && !a->assumptions &&
                       !follows_members_check(&q->loop->body[0], test, &operand.code, &(bool){false});
        if (is_only || (!selects && skips_if(a, test, true))) {
            q->takes = is_only ? ONE_MEMBER : ALL_BUT_ONE;
            q->identity = (key_part){test, asked, named_rank(q, &b, own, ask(a, &b, test, &operand))};
            return;
        }
    }
    /* Looping over a small group is quicker than hashing its members. */
    if (q->part_count == MAX_KEY_PARTS || (q->group && !q->group->is_large)) return;
    if (!selects && !(a->allows_unequal && q->unequal_part == MC_NONE && skips_if(a, test, true))) return;
    if (!selects) q->unequal_part = q->part_count;
    a->assumed[a->assumptions++] = (assumption){test, selects};
    q->parts[q->part_count] = (key_part){test, asked, key_integer(&b, ask(a, &b, test, &operand), INT64_MAX)};
    q->domains[q->part_count++] = domain_of(test);
}

bool find_keys(const store *s, const ir_kernel *kernel, ir_node *reduce, bool allows_unequal, keyed_query *out) {
    compilation *c = s->c;
    *out = (keyed_query){.c = c, .kernel = kernel, .reduce = reduce, .loop = reduce->body[0].last};
    out->unequal_part = MC_NONE;
    analysis a = {.c = c, .q = out, .allows_unequal = allows_unequal};
    a.inside = a.assigned = a.seen = IR_MAP(c->arena, bool);
    if (!find_members(s, out) || !is_self_contained(&a)) return false;
    if (ir_block_ends(&out->loop->body[0])) return false; /* it stops at the first member anyway */
    ir_walk(&out->loop->body[0], note_test, &a);
    for (int i = 0; i < a.tests.count && out->takes != ONE_MEMBER; i++) consider(&a, a.tests.items[i]);
    return out->takes == ONE_MEMBER || make_member_code(out, a.askers_checks);
}

typedef struct {
    const store *s;
    const ir_kernel *kernel;
    bool holds;
} trial;

static void try_count(ir_node *node, void *data) {
    trial *t = data;
    keyed_query q;
    if (node->op != IR_REDUCE || !t->holds) return;
    t->holds = find_keys(t->s, t->kernel, node, false, &q) && has_tests(&q) && q.state.count == 1 &&
               q.state.items[0]->type == IR_INT && !q.keying.may_fail;
}

bool only_counts_by_key(const store *s, const ir_block *code) {
    ir_kernel *kernel = ir_new_kernel(s->c, MC_NONE);
    ir_copier copy = ir_new_copier(&(ir_builder){.c = s->c, .block = &kernel->body});
    ir_copy_block(&copy, code);
    simplify(s->c, kernel);
    isolate_reductions(s->c, kernel);
    simplify(s->c, kernel);
    trial t = {s, kernel, true};
    ir_walk(&kernel->body, try_count, &t);
    return t.holds;
}
