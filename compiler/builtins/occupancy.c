#include "builtins/occupancy.h"
#include "builtins/neighbor_counts.h"
#include "builtins/space.h"
#include "ir/copy.h"
#include "kernels/state.h"
#include "lower/agents.h"
#include "lower/bounds.h"
#include "passes/passes.h"
#include "store/occupancy.h"
#include "support/knobs.h"

#include <limits.h>
#include <math.h>

/* The code for a member is copied for each value, so it must be short. */
enum { MAX_NODES = 100, MAX_CHOICE_DEPTH = 8 };
/* Any sum of fewer than 2^31 multiples of 1 / EXACT_SCALE up to EXACT_SCALE is exact as a double. */
enum { EXACT_SCALE = 1024 };

static const char STAND_IN[] = "stand-in", AMOUNT[] = "amount";

/* The query's code for one member, who is a placeholder. An IR_EFFECT takes the amount of one that is not left out. */
typedef struct {
    lowering *L;
    const call *call;
    amount_of_member amount;
    int members;
    ir_node *slot;
    ir_block code;
    ir_type type; /* of the amounts */
    counted_fields by;
    int nodes;
    bool is_possible;
} member_trial;

/* The cell or window that the members come from, through stages that look at one member at a time; or NULL. */
static const chain *source_in_grid(const lowering *L, const variant *members) {
    const chain *ch = chain_of(members);
    if (ch && ch->counts_places) return NULL;
    while (ch && ch->kind >= CHAIN_COPY && ch->input.type->count) ch = chain_of(ch->input.type->variants);
    bool is_grouped = ch && (ch->kind == CHAIN_GROUP || ch->kind == CHAIN_WINDOW) && ch->group;
    return is_grouped && is_by_cell(L->store, ch->group) ? ch : NULL;
}

static void give_amount(lowering *L, value *member, void *data) {
    member_trial *t = data;
    ir_node *amount = t->amount(L, t->call, member);
    t->is_possible &= amount && (t->type == IR_VOID || t->type == amount->type);
    if (!t->is_possible) return;
    t->type = amount->type;
    ir_call(&L->ir, IR_EFFECT, AMOUNT, IR_VOID, IR_ARGS(amount));
}

static void lower_for_stand_in(lowering *L, member_trial *t) {
    int oldest_assigned = L->oldest_assigned, oldest_left = L->oldest_left, clock = L->c->node_count;
    flow before = flow_now(L);
    ir_block *outer = L->ir.block;
    t->slot = ir_make(&L->ir, IR_MATH, NULL);
    t->slot->name = STAND_IN;
    t->slot->type = IR_INT;
    L->ir.block = &t->code;
    L->oldest_assigned = L->oldest_left = INT_MAX;
    L->stand_in = ref_value(L, t->members, t->slot);
    each_member(L, t->call->self, give_amount, t);
    t->is_possible &=
        !L->stand_in && L->oldest_assigned >= before.count && L->oldest_left > clock && !L->ir.unreachable;
    L->stand_in = NULL;
    L->ir.block = outer;
    L->oldest_assigned = oldest_assigned;
    L->oldest_left = oldest_left;
    flow_restore(L, before);
}

typedef struct {
    ir_builder in_front;
    ir_map is_assigned;
} isolator;

static void note_assignment(ir_node *node, void *is_assigned) {
    if (node->op == IR_SET) *(bool *)ir_note(is_assigned, node->var->id) = true;
}

static bool read_in_front(ir_copier *copy, const ir_node *node) {
    isolator *s = copy->data;
    if (node->op != IR_GET || node->var->length || *(bool *)ir_note(&s->is_assigned, node->var->id)) return false;
    ir_substitute(copy, node, ir_get(&s->in_front, node->var, NULL));
    return true;
}

/* Simplifies the code on its own. Returns the reads of the rule's variables, which must then come before it. */
static ir_block isolate(lowering *L, member_trial *t) {
    ir_block reads = {0};
    isolator s = {{.c = L->c, .block = &reads, .where = L->ir.where}, IR_MAP(L->c->arena, bool)};
    ir_walk(&t->code, note_assignment, &s.is_assigned);
    ir_kernel *alone = ir_new_kernel(L->c, MC_NONE);
    ir_copier copy = ir_new_copier(&(ir_builder){.c = L->c, .block = &alone->body});
    copy.intercept = read_in_front;
    copy.data = &s;
    ir_copy_block(&copy, &t->code);
    simplify(L->c, alone);
    remove_dead_code(L->c, alone);
    t->code = alone->body;
    return reads;
}

/* Whether any sum of such amounts is exact, and so the same in any order. In single precision that holds for the first
 * 2^24 members, beyond which a loop would not be exact either. */
static bool is_exact(const lowering *L, const ir_node *amount, int depth) {
    if (amount->op == IR_SELECT && depth > 0)
        return is_exact(L, amount->arg[1], depth - 1) && is_exact(L, amount->arg[2], depth - 1);
    if (amount->op != IR_CONSTANT) return false;
    if (amount->type == IR_INT) return ir_fits_32_bits(amount->range);
    double scale = L->model->precision == MC_DOUBLE ? EXACT_SCALE : 1, x = amount->real;
    return fabs(x) <= scale && x * scale == floor(x * scale) && (x != 0 || !signbit(x));
}

static bool add_field(counted_fields *by, int field) {
    int at = 0;
    while (at < by->count && by->fields[at] < field) at++;
    if (at < by->count && by->fields[at] == field) return true;
    if (by->count == MAX_COUNTED_FIELDS) return false;
    for (int i = by->count++; i > at; i--) by->fields[i] = by->fields[i - 1];
    by->fields[at] = field;
    return true;
}

/* Which error comes first would depend on the order, so there may be no check. */
static void examine(ir_node *node, void *data) {
    member_trial *t = data;
    if (node->name == AMOUNT) {
        t->is_possible &= is_exact(t->L, node->arg[0], MAX_CHOICE_DEPTH);
    } else if (node->op == IR_LOAD && node->arg[0] == t->slot) {
        int field = node->place->population == t->members ? node->place->field : MC_NONE;
        t->is_possible &=
            field != MC_NONE && values_of_field(t->L->store, t->members, field) && add_field(&t->by, field);
    } else {
        for (int i = 0; i < node->arg_count; i++) t->is_possible &= node->arg[i] != t->slot;
        t->is_possible &= !ir_has_effect(node) && !ir_is_loop(node) && node->op != IR_CHECK && node->op != IR_REDUCE;
        t->is_possible &= !(node->var && node->var->length) && ++t->nodes <= MAX_NODES;
    }
}

/* The members of a source, for each combination of values. */
typedef struct {
    const grouping *group;
    const occupancy *counts; /* NULL if there is one combination; the planner then chooses between counts and lists */
    int combinations;
    int64_t longest_run; /* of cells */
    ir_var *sums[MC_COUNTERS_IN_WORD];
    ir_node *own_cell; /* of the agent that is left out, or NULL */
    ir_var *has_own;
} census;

static void add_to(ir_builder *b, ir_var *sum, ir_node *amount) {
    ir_set(b, sum, NULL, IR_OP(b, ADD, ir_get(b, sum, NULL), amount));
}

static ir_node *ranged(ir_node *node, ir_range range) {
    node->range = range;
    return node;
}

static void count_by_words(ir_builder *outer, const census *k, ir_node *first_cell, ir_node *end_cell) {
    const occupancy *o = k->counts;
    ir_builder each, rare, *b = &each;
    ir_node *first = first_counter_of(outer, o, first_cell), *per_word = ir_int(outer, MC_COUNTERS_IN_WORD);
    ir_node *cells = IR_OP(outer, MIN, IR_OP(outer, SUB, end_cell, first_cell), ir_int(outer, k->longest_run));
    ir_node *length = first_counter_of(outer, o, IR_OP(outer, MAX, cells, ir_int(outer, 1))); /* with its range */
    ir_node *last_word = IR_OP(outer, DIV, IR_OP(outer, SUB, length, ir_int(outer, 1)), per_word);
    ir_node *word = ir_put_for(outer, ir_int(outer, 0), last_word, b);
    ir_node *passed = IR_OP(b, MUL, word, per_word), *at = IR_OP(b, ADD, first, passed);
    ir_node *count = IR_OP(b, MIN, IR_OP(b, SUB, length, passed), per_word), *values = ir_int(b, o->values);
    ir_node *counters = ir_call(b, IR_CALL, "mc_counters_from", IR_INT, IR_ARGS(ir_buffer(b, o->counters), at, count));
    for (int i = 0; i < k->combinations; i++) {
        ir_node *sum = ir_call(b, IR_MATH, "mc_sum_counters", IR_INT, IR_ARGS(counters, ir_int(b, i), values));
        add_to(b, k->sums[i], ranged(sum, (ir_range){0, UINT8_MAX}));
    }
    ir_put_if(b, ir_call(b, IR_MATH, "mc_any_is_full", IR_BOOL, IR_ARGS(counters)), &rare)->integer = IR_RARELY_TAKEN;
    for (int i = 0; i < k->combinations; i++) {
        ir_node *more = ir_call(&rare, IR_CALL, "mc_sum_excess", IR_INT,
                                IR_ARGS(ir_buffer(b, o->excess), at, counters, ir_int(b, i), values));
        add_to(&rare, k->sums[i], ranged(more, IR_ANY_INT32));
    }
}

static void count_run(lowering *L, ir_node *first_cell, ir_node *last_cell, void *data) {
    const census *k = data;
    if (L->ir.unreachable) return;
    if (k->own_cell) {
        ir_node *is_past_first = OP(LE, first_cell, k->own_cell);
        ir_node *is_inside = OP(AND, is_past_first, OP(LE, k->own_cell, last_cell));
        ir_set(&L->ir, k->has_own, NULL, OP(OR, ir_get(&L->ir, k->has_own, NULL), is_inside));
    }
    if (!k->counts) {
        add_to(&L->ir, k->sums[0], members_in_groups(L, k->group, first_cell, last_cell));
    } else if (first_cell != last_cell) {
        count_by_words(&L->ir, k, first_cell, OP(ADD, last_cell, INT(1)));
    } else {
        ir_node *first = first_counter_of(&L->ir, k->counts, first_cell);
        for (int i = 0; i < k->combinations; i++)
            add_to(&L->ir, k->sums[i], count_in_cell(&L->ir, k->counts, OP(ADD, first, INT(i)), 1));
    }
}

static ir_node *combination_of(lowering *L, const occupancy *o, ir_node *slot) {
    ir_node *stored[MAX_COUNTED_FIELDS];
    for (int i = 0; o && i < o->by.count; i++) {
        ir_range range = {0, values_of_field(L->store, o->of->members, o->by.fields[i]) - 1};
        stored[i] = ir_load(&L->ir, field_place(L->store, o->of->members, o->by.fields[i]), slot, NULL, range);
    }
    return o ? combination_with(L->store, &L->ir, o, stored) : INT(0);
}

static int64_t longest_run_of(lowering *L, const chain *window) {
    const value *reach = item_of(L, window->input.type, 1);
    int64_t farthest = reach->count ? known_range(reach->variants->part[0]).high : 0;
    return farthest < 0 ? 1 : farthest < INT32_MAX ? 2 * farthest + 1 : INT32_MAX;
}

static void count_window(lowering *L, const chain *window, const value *input, census *k) {
    ir_node *sums[MC_COUNTERS_IN_WORD], *is_known = NULL;
    k->longest_run = longest_run_of(L, window);
    if (k->counts && k->own_cell) is_known = read_neighbor_counts(L, window, input, k->counts, k->combinations, sums);
    if (!is_known) {
        each_run_of_window(L, window, count_run, k);
        return;
    }
    join *unknown = branch_if(L, OP(NOT, is_known));
    unknown->node->integer = IR_RARELY_TAKEN;
    each_run_of_window(L, window, count_run, k);
    branch_else(L, unknown, nil_value(L));
    for (int i = 0; i < k->combinations; i++) ir_set(&L->ir, k->sums[i], NULL, sums[i]);
    ir_set(&L->ir, k->has_own, NULL, BOOL(true));
    branch_end(L, unknown, nil_value(L));
}

static void take_census(lowering *L, const chain *source, census *k, ir_node **counts) {
    for (int i = 0; i < k->combinations; i++) k->sums[i] = ir_var_with(&L->ir, INT(0));
    const value *input = load_saved(L, source->input);
    const value *left_out = source->kind == CHAIN_WINDOW ? item_of(L, input, 2) : nil_value(L);
    ir_node *own = NULL;
    if (is_only(left_out, AGENTS)) {
        k->own_cell = cell_of(L, left_out->variants);
        k->has_own = ir_var_with(&L->ir, BOOL(false));
        own = combination_of(L, k->counts, slot_of(L, left_out->variants));
    }
    if (source->kind == CHAIN_WINDOW) count_window(L, source, input, k);
    else count_run(L, node_of(L, input, IR_INT), node_of(L, input, IR_INT), k);
    for (int i = 0; i < k->combinations; i++) {
        counts[i] = ir_get(&L->ir, k->sums[i], NULL);
        if (own) {
            ir_node *has_own = ir_get(&L->ir, k->has_own, NULL);
            counts[i] = OP(SUB, counts[i], OP(SELECT, OP(AND, has_own, OP(EQ, own, INT(i))), INT(1), INT(0)));
        }
        counts[i] = OP(MAX, OP(MIN, counts[i], INT(INT32_MAX)), INT(0)); /* which tells its range */
    }
}

typedef struct {
    const member_trial *trial;
    int combination;
    ir_node *count;
    ir_var *members, *total;
} instance;

static int value_in_combination(const instance *one, int field) {
    const member_trial *t = one->trial;
    int rest = one->combination, at = 0;
    for (; t->by.fields[at] != field; at++) rest /= values_of_field(t->L->store, t->members, t->by.fields[at]);
    return rest % values_of_field(t->L->store, t->members, field);
}

static bool instantiate(ir_copier *copy, const ir_node *node) {
    const instance *one = copy->data;
    ir_builder *b = &copy->b;
    if (node->op == IR_LOAD && node->arg[0] == one->trial->slot) {
        ir_substitute(copy, node, ir_int(b, value_in_combination(one, node->place->field)));
        return true;
    }
    if (node->name != AMOUNT) return false;
    ir_node *amount = ir_copy_of(copy, node->arg[0]);
    ir_node *times = amount->type == IR_REAL ? IR_OP(b, TO_REAL, one->count) : one->count;
    add_to(b, one->members, one->count);
    add_to(b, one->total, IR_OP(b, MUL, times, amount));
    return true;
}

bool sum_by_occupancy(lowering *L, const call *c, amount_of_member amount, counted_sum *out) {
    if (L->turn || L->recovery || L->only_rank || L->ir.unreachable) return false;
    const chain *source = source_in_grid(L, c->self);
    if (!source || integer_setting(L->c, "plain_indexes")) return false;
    member_trial t = {.L = L, .call = c, .amount = amount, .members = source->group->members, .is_possible = true};
    lower_for_stand_in(L, &t);
    if (!t.is_possible || t.type == IR_VOID) return false;
    ir_block reads = isolate(L, &t);
    ir_walk(&t.code, examine, &t);
    if (!t.is_possible) return false;
    if (!t.by.count && source->kind == CHAIN_WINDOW) t.by = fields_counted_in(L, source);
    census k = {.group = source->group, .combinations = combinations_of(L->store, t.members, t.by)};
    if (t.by.count) k.counts = store_occupancy(L->store, source->group, t.by);
    if (t.by.count && !k.counts) return false;

    ir_node *counts[MC_COUNTERS_IN_WORD];
    take_census(L, source, &k, counts);
    ir_splice(L->ir.block, reads);
    instance one = {.trial = &t, .members = ir_var_with(&L->ir, INT(0))};
    one.total = ir_var_with(&L->ir, ir_zero(&L->ir, t.type));
    for (; one.combination < k.combinations; one.combination++) {
        one.count = counts[one.combination];
        ir_copier copy = ir_new_copier(&L->ir);
        copy.intercept = instantiate;
        copy.data = &one;
        ir_copy_block(&copy, &t.code);
    }
    out->members = OP(MIN, ir_get(&L->ir, one.members, NULL), INT(INT32_MAX));
    out->total = ir_get(&L->ir, one.total, NULL);
    return true;
}
