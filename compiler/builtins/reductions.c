/* The methods that reduce a collection to one value, in one pass. */
#include "builtins/derived.h"
#include "builtins/dynamic_indexes.h"
#include "builtins/hashes.h"
#include "builtins/numbers.h"
#include "builtins/occupancy.h"
#include "builtins/random.h"
#include "builtins/reduction.h"
#include "builtins/shared_sort.h"
#include "builtins/space.h"
#include "builtins/turn_collections.h"
#include "builtins/turn_totals.h"
#include "builtins/value_counts.h"
#include "lower/agents.h"

static void visit(lowering *L, value *member, void *data) {
    reduction *r = data;
    r->step(L, r, member);
}

static void lower_merge(lowering *L, reduction *r) {
    flow after = flow_now(L);
    ir_block *outer = L->ir.block;
    L->ir.block = &r->done->node->body[1];
    r->merge(L, r, var_group_read_other(L, r->state->vars, L->types.items[r->state->at]));
    L->ir.block = outer;
    flow_restore(L, after);
}

value *run_reduction(lowering *L, reduction r, value *neutral) {
    if (L->ir.unreachable) return never(L);
    const chain *ch = chain_of(r.call->self);
    bool is_mergeable = r.merge && ch && (ch->of_whole_population || ch->of_group_or_others);
    L->population_reductions += is_mergeable && ch->of_whole_population;
    r.state = variable_new(L, false);
    r.done = join_open(L, is_mergeable ? IR_REDUCE : IR_SCOPE);
    r.done->node->listing = r.listing;
    r.done->node->is_ordered = is_mergeable && !ch->of_whole_population;
    r.state->vars = var_group_new(L); /* after the join, as it belongs inside */
    r.state->vars->is_state = true;
    variable_set(L, r.state, neutral);
    L->open_reductions += is_mergeable;
    each_member(L, r.call->self, visit, &r);
    L->open_reductions -= is_mergeable;
    if (is_mergeable && !L->ir.unreachable) lower_merge(L, &r);
    join_close(L, r.done, never(L));
    value *result = variable_get(L, r.state);
    L->types.count = r.state->at;
    return result;
}

void finish_if(lowering *L, reduction *r, ir_node *condition, value *result) {
    EMIT_IF (condition) {
        variable_set(L, r->state, result);
        join_leave(L, r->done, never(L));
    }
}

void keep_state(UNUSED lowering *L, UNUSED reduction *r, UNUSED value *other_state) {}

ir_node *passes(lowering *L, const call *c, value *member) {
    if (!c->count) return is_truthy(L, yield_member(L, c, member));
    if (!is_among(" any? all? none? one? ", c->name)) return are_equal(L, member, c->args[0]);
    refuse_override(L, c->args[0], "===");
    return case_matches(L, c->args[0], member);
}

static void add_to_state(lowering *L, reduction *r, value *amount) {
    variable_set(L, r->state, call_named(L, variable_get(L, r->state), "+", amount));
}

static ir_node *one_if_counted(lowering *L, const call *c, value *member) {
    ir_node *counts = c->count || c->block ? passes(L, c, member) : BOOL(true);
    return OP(SELECT, counts, INT(1), INT(0));
}

static void count_step(lowering *L, reduction *r, value *member) {
    add_to_state(L, r, number_value(L, one_if_counted(L, r->call, member)));
}

static value *count_with(lowering *L, call *c) {
    return run_reduction(L, (reduction){.call = c, .step = count_step, .merge = add_to_state}, number_value(L, INT(0)));
}

ir_node *count_members(lowering *L, variant *members) {
    return node_of(L, count_with(L, &(call){.self = members}), IR_INT);
}

static value *count_directly(lowering *L, call *c) {
    counted_sum sum;
    if (sum_by_occupancy(L, c, one_if_counted, &sum)) return number_value(L, sum.total);
    return c->count || c->block ? by_value_counts(L, c, QUERY_COUNT, count_with) : number_value(L, size_of(L, c->self));
}

static value *count_or_rank(lowering *L, call *c) {
    value *rank = count_as_rank(L, c, count_directly);
    return rank ? rank : count_directly(L, c);
}

static value *lower_count_of(lowering *L, call *c) { return by_running_total(L, c, QUERY_COUNT, count_or_rank); }

static void index_step(lowering *L, reduction *r, value *pair) {
    finish_if(L, r, OP(EQ, node_of(L, item_of(L, pair, 1), IR_INT), r->wanted), item_of(L, pair, 0));
}

value *find_member_at(lowering *L, variant *members, ir_node *index) {
    call c = {.self = stage_chain(L, CHAIN_WITH_INDEX, members, NULL)->variants};
    return run_reduction(L, (reduction){.call = &c, .step = index_step, .wanted = index}, nil_value(L));
}

enum { ANY = QUERY_ANY, ALL = QUERY_ALL, NONE = QUERY_NONE, EMPTY = QUERY_EMPTY };

static ir_node *decides_test(lowering *L, const call *c, value *member) {
    ir_node *holds = c->code == EMPTY ? BOOL(true) : passes(L, c, member);
    return c->code == ALL ? OP(NOT, holds) : holds;
}

static void test_step(lowering *L, reduction *r, value *member) {
    finish_if(L, r, decides_test(L, r->call, member), bool_value(L, BOOL(r->call->code == ANY)));
}

static ir_node *one_if_deciding(lowering *L, const call *c, value *member) {
    return OP(SELECT, decides_test(L, c, member), INT(1), INT(0));
}

static value *test_by_loop(lowering *L, call *c) {
    counted_sum deciding;
    if (sum_by_occupancy(L, c, one_if_deciding, &deciding))
        return bool_value(L, c->code == ANY ? OP(LT, INT(0), deciding.total) : OP(EQ, deciding.total, INT(0)));
    return run_reduction(L, (reduction){.call = c, .step = test_step, .merge = keep_state},
                         bool_value(L, BOOL(c->code != ANY)));
}

static value *test_directly(lowering *L, call *c) {
    if (!c->count && !c->block && c->code != ALL && is_tested_by_index(L, c->self)) {
        ir_node *is_empty = has_no_members(L, c->self);
        return bool_value(L, c->code == ANY ? OP(NOT, is_empty) : is_empty);
    }
    return c->code == EMPTY ? test_by_loop(L, c) : by_value_counts(L, c, (total_query)c->code, test_by_loop);
}

static value *lower_test(lowering *L, call *c) { return by_running_total(L, c, (total_query)c->code, test_directly); }

static value *lower_include(lowering *L, call *c) {
    ir_node *is_member = L->turn ? membership_by_rank(L, c->self, c->args[0]) : NULL;
    if (is_member) return bool_value(L, is_member);
    const value *index = index_without_loop(L, c->self, c->args[0]);
    return index ? bool_value(L, has_kind(L, index, KIND(INT))) : lower_test(L, c);
}

static void expect_countable(lowering *L, const call *c) {
    if (c->self->shape->kind == K_RANGE || is_enumerator(c->self)) REFUSE(NOT_IN_RUBY, describe(L, c->self), c->name);
}

static value *lower_length(lowering *L, call *c) {
    expect_countable(L, c);
    return lower_count_of(L, c);
}

static value *lower_empty(lowering *L, call *c) {
    expect_countable(L, c);
    const chain *ch = chain_of(c->self);
    if (is_dynamic_group(L, c->self)) return lower_test(L, c);
    if (ch && ch->kind != CHAIN_POPULATION && ch->kind != CHAIN_GROUP && !ch->is_indexed) return lower_test(L, c);
    return bool_value(L, OP(EQ, size_of(L, c->self), INT(0)));
}

static void find_step(lowering *L, reduction *r, value *member) {
    finish_if(L, r, r->call->block ? passes(L, r->call, member) : BOOL(true), member);
}

static value *lower_find(lowering *L, call *c) {
    return run_reduction(L, (reduction){.call = c, .step = find_step, .merge = keep_state}, nil_value(L));
}

static void merge_listed(lowering *L, reduction *r, value *other_state) {
    const value *state = variable_get(L, r->state);
    ir_node *count = OP(ADD, node_of(L, item_of(L, state, 1), IR_INT), node_of(L, item_of(L, other_state, 1), IR_INT));
    variable_set(L, r->state, tuple_value(L, 2, (value *[]){item_of(L, state, 0), number_value(L, count)}));
}

void add_listed(lowering *L, reduction *r, ir_node *count) {
    merge_listed(L, r, tuple_value(L, 2, (value *[]){nil_value(L), number_value(L, count)}));
}

const tally *new_listing(lowering *L, int population, bool has_sums) {
    tally *list = NEW(L->c->arena, tally);
    const char *name = FORMAT("selection in line %d", L->ir.where.line);
    *list = has_sums ? store_tally(L->store, name, population, MC_HOLDS_KEYS) : store_flags(L->store, name, population);
    return list;
}

ir_node *count_listed(lowering *L, reduction r, ir_node **is_listed) {
    r.merge = merge_listed;
    value *none = tuple_value(L, 2, (value *[]){bool_value(L, BOOL(false)), number_value(L, INT(0))});
    const value *state = run_reduction(L, r, none);
    *is_listed = node_of(L, item_of(L, state, 0), IR_BOOL);
    return node_of(L, item_of(L, state, 1), IR_INT);
}

ir_node *listed_rank(lowering *L, const tally *list, ir_node *place) {
    ir_node *state = ir_buffer(&L->ir, list->state);
    if (!list->is_of_flags) return call_on_sums(&L->ir, IR_CALL, "mc_key_at", list, IR_ARGS(state, place));
    ir_node *tile =
        ir_call(&L->ir, IR_CALL, "mc_tile_at", IR_INT, IR_ARGS(ir_buffer(&L->ir, list->tiles), state, place));
    tile->range = IR_ANY_INDEX;
    return call_on_sums(&L->ir, IR_CALL, "mc_flagged_at", list, IR_ARGS(state, place, tile));
}

static void listed_step(lowering *L, reduction *r, UNUSED value *member) { add_listed(L, r, INT(1)); }

/* An agent that is listed has passed the filters already. */
static value *listed_member(lowering *L, call *c, ir_node *rank) {
    if (!L->turn && !L->ir.unreachable && is_selection_of_population(c->self))
        return agent_at_rank(L, chain_of(c->self)->population, rank);
    L->only_rank = rank;
    value *member = run_reduction(L, (reduction){.call = c, .step = find_step}, nil_value(L));
    L->only_rank = NULL;
    return member;
}

/* If the members are the same for all agents with one key they are listed once, and a sample then finds its rank in
 * that list. */
static value *sample_of_population(lowering *L, variant *members) {
    const tally *list = new_listing(L, chain_of(members)->population, false);
    call c = {.self = members};
    ir_node *is_listed;
    ir_node *count = count_listed(L, (reduction){.call = &c, .step = listed_step, .listing = list}, &is_listed);
    ir_node *bits = draw(L);
    join *any = branch_if(L, OP(LT, INT(0), count));
    ir_node *place = random_integer(L, bits, INT(0), OP(SUB, count, INT(1)));
    join *listed = branch_if(L, is_listed);
    branch_else(L, listed, listed_member(L, &c, listed_rank(L, list, place)));
    branch_else(L, any, branch_end(L, listed, L->ir.unreachable ? never(L) : find_member_at(L, members, place)));
    return branch_end(L, any, nil_value(L));
}

typedef value *(*combiner)(lowering *L, reduction *r, value *earlier, value *later);

/* For a state that is nil until there is a member, and a tuple from then on. */
static void combine(lowering *L, reduction *r, value *later, combiner both) {
    EMIT_IF (has_kind(L, later, KIND(TUPLE))) {
        later = narrow(L, later, KIND(TUPLE));
        value *earlier = variable_get(L, r->state);
        variable_set(
            L, r->state,
            EMIT_IF_ELSE(has_kind(L, earlier, KIND(TUPLE)), both(L, r, narrow(L, earlier, KIND(TUPLE)), later), later));
    }
}

static value *unless_empty(lowering *L, value *state, value *(*result)(lowering *L, const value *tuple)) {
    return EMIT_IF_ELSE(has_kind(L, state, KIND(TUPLE)), result(L, narrow(L, state, KIND(TUPLE))), nil_value(L));
}

static value *rank_value(lowering *L, variant *agent, UNUSED void *data) {
    /* Of an agent's links the first wins, which is the one whose other end has the lowest id. */
    return number_value(L, is_link_from_end(agent->shape) ? INT(0) : rank_of(L, agent));
}

static ir_node *place_of(lowering *L, const value *candidate) { return node_of(L, item_of(L, candidate, 2), IR_INT); }

static ir_node *wins_tie(lowering *L, ranking by, const value *x, const value *y) {
    ir_node *is_first = OP(LT, place_of(L, x), place_of(L, y));
    if (!by.ties_by_id) return is_first;
    const value *members[] = {item_of(L, x, 1), item_of(L, y, 1)};
    ir_node *is_agent = has_kind(L, members[0], AGENTS);
    join *both = branch_if(L, OP(AND, is_agent, has_kind(L, members[1], AGENTS)));
    ir_node *ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] = node_of(L, dispatch(L, narrow(L, members[i], AGENTS), rank_value, NULL), IR_INT);
    ir_node *same = OP(EQ, ranks[0], ranks[1]);
    branch_else(L, both, bool_value(L, OP(SELECT, same, is_first, OP(LT, ranks[0], ranks[1]))));
    return node_of(L, branch_end(L, both, bool_value(L, is_first)), IR_BOOL);
}

ir_node *is_better(lowering *L, ranking by, const value *candidate, const value *than) {
    if (by.is_reversed) return is_better(L, (ranking){by.descends, by.ties_by_id, false}, than, candidate);
    ordering o = order_keys(L, item_of(L, candidate, 0), item_of(L, than, 0));
    return node_of(L,
                   EMIT_IF_ELSE(o.equal, bool_value(L, wins_tie(L, by, candidate, than)),
                                bool_value(L, by.descends ? o.greater : o.less)),
                   IR_BOOL);
}

static value *better_candidate(lowering *L, reduction *r, value *earlier, value *later) {
    return EMIT_IF_ELSE(is_better(L, r->ranking, later, earlier), later, earlier);
}

void merge_candidates(lowering *L, reduction *r, value *other_state) { combine(L, r, other_state, better_candidate); }

static bool is_integer(const value *v) { return v->count == 1 && is_of(v->variants, KIND(INT)); }

/* Equal Integers cannot be told apart, so their places do not matter. */
static value *more_extreme(lowering *L, reduction *r, value *earlier, value *later) {
    const value *x = item_of(L, earlier, 1), *y = item_of(L, later, 1);
    if (r->call->block || !is_integer(x) || !is_integer(y)) return better_candidate(L, r, earlier, later);
    ir_node *best =
        ir_emit(&L->ir, r->ranking.descends ? IR_MAX : IR_MIN, IR_ARGS(node_of(L, x, IR_INT), node_of(L, y, IR_INT)));
    return tuple_value(L, 3, (value *[]){number_value(L, best), number_value(L, best), item_of(L, earlier, 2)});
}

static void merge_extremes(lowering *L, reduction *r, value *other_state) { combine(L, r, other_state, more_extreme); }

static void extreme_step(lowering *L, reduction *r, value *member) {
    const chain *ch = chain_of(r->call->self);
    value *key = yield_member(L, r->call, member);
    value *place = number_value(L, ch && ch->of_whole_population ? L->rank : INT(0));
    merge_extremes(L, r, tuple_value(L, 3, (value *[]){key, member, place}));
}

static value *member_in(lowering *L, const value *candidate) { return item_of(L, candidate, 1); }

static value *lower_extreme(lowering *L, call *c) {
    reduction r = {.call = c, .step = extreme_step, .merge = merge_extremes};
    r.ranking = (ranking){.descends = c->code, .ties_by_id = is_of_agents(c->self) && c->block};
    return unless_empty(L, run_reduction(L, r, nil_value(L)), member_in);
}

static value *apply_block(lowering *L, reduction *r, value *earlier, value *later) {
    value *result = call_block(L, r->call->block, 2, (value *[]){item_of(L, earlier, 0), item_of(L, later, 0)});
    return tuple_value(L, 1, &result);
}

static void reduce_step(lowering *L, reduction *r, value *member) {
    combine(L, r, tuple_value(L, 1, &member), apply_block);
}

static value *result_in(lowering *L, const value *state) { return item_of(L, state, 0); }

static value *lower_reduce(lowering *L, call *c) {
    value *filled = inject_into_hash(L, c);
    if (filled) return filled;
    ast named = {.kind = AST_SYMBOL};
    closure operation = {.node = &named};
    if (!c->block) {
        named.name = c->count ? constant_symbol(L, c->args[--c->count]) : NULL;
        c->block = &operation;
    }
    if ((c->block == &operation && !named.name) || c->count > 1) REFUSE(REDUCE_FORM, c->name);
    value *start = c->count ? tuple_value(L, 1, c->args) : nil_value(L);
    return unless_empty(L, run_reduction(L, (reduction){.call = c, .step = reduce_step}, start), result_in);
}

static bool is_worth_listing(const chain *ch) {
    if (ch->counts_places || ch->kind <= CHAIN_DERIVED) return false;
    return ch->of_whole_population ||
           (ch->of_group_or_others && !ch->is_indexed && (!ch->group || ch->group->is_large));
}

static value *lower_pick(lowering *L, variant *members, UNUSED void *data) {
    if (L->turn && is_sampled_by_tries(members)) return sample_by_tries(L, members);
    if (L->turn && is_few_cells(L, members)) return sample_of_few_cells(L, members);
    if (!L->turn && is_box_of_cells(L, chain_of(members))) return sample_of_box(L, chain_of(members));
    if (chain_of(members) && is_worth_listing(chain_of(members))) return sample_of_population(L, members);
    ir_node *first = INT(0), *last;
    if (members->shape->kind == K_RANGE) range_bounds(L, members, &first, &last);
    else last = OP(SUB, size_of(L, members), INT(1));
    ir_node *bits = draw(L);
    join *branch = branch_if(L, OP(LE, first, last));
    ir_node *place = random_integer(L, bits, first, last);
    branch_else(L, branch, members->shape->kind == K_RANGE ? number_value(L, place) : member_at(L, members, place));
    return branch_end(L, branch, nil_value(L));
}

static value *lower_pick_from(lowering *L, call *c) {
    value *items = expect(L, c->args[0], COLLECTIONS | KIND(HASH), "an array or a range");
    if (narrow(L, items, KIND(HASH))->count) items = call_named(L, items, "to_a", NULL);
    return c->block || c->keywords.count ? lower_weighted_pick(L, c, items) : dispatch(L, items, lower_pick, NULL);
}

static value *lower_sample(lowering *L, call *c) { return lower_pick(L, c->self, NULL); }

static value *lower_total(lowering *L, call *c) {
    return by_running_total(L, c, (total_query)c->code, c->code == QUERY_SUM ? lower_sum : lower_mean);
}

const method REDUCTION_METHODS[] = {
    {ON_AGENTS, "mean", 0, 0, MAY_TAKE_BLOCK, lower_total, QUERY_MEAN, NULL},
    {ON_AGENTS | ON_ARRAY, "sample", 0, 0, NO_BLOCK, lower_sample, 0, NULL},
    {ON_COLLECTION, "count", 0, 1, MAY_TAKE_BLOCK, lower_count_of, 0, NULL},
    {ON_COLLECTION, "size", 0, 0, NO_BLOCK, lower_count_of, 0, NULL},
    {ON_COLLECTION, "length", 0, 0, NO_BLOCK, lower_length, 0, NULL},
    {ON_COLLECTION, "empty?", 0, 0, NO_BLOCK, lower_empty, EMPTY, NULL},
    {ON_COLLECTION, "any?", 0, 1, MAY_TAKE_BLOCK, lower_test, ANY, NULL},
    {ON_COLLECTION, "all?", 0, 1, MAY_TAKE_BLOCK, lower_test, ALL, NULL},
    {ON_COLLECTION, "none?", 0, 1, MAY_TAKE_BLOCK, lower_test, NONE, NULL},
    {ON_COLLECTION, "include?", 1, 1, NO_BLOCK, lower_include, ANY, NULL},
    {ON_COLLECTION, "member?", 1, 1, NO_BLOCK, lower_include, ANY, NULL},
    {ON_COLLECTION, "find", 0, 0, NEEDS_BLOCK, lower_find, 0, NULL},
    {ON_COLLECTION, "detect", 0, 0, NEEDS_BLOCK, lower_find, 0, NULL},
    {ON_COLLECTION, "first", 0, 0, NO_BLOCK, lower_find, 0, NULL},
    {ON_COLLECTION, "sum", 0, 1, MAY_TAKE_BLOCK, lower_total, QUERY_SUM, NULL},
    {ON_COLLECTION, "min", 0, 0, NO_BLOCK, lower_extreme, false, NULL},
    {ON_COLLECTION, "max", 0, 0, NO_BLOCK, lower_extreme, true, NULL},
    {ON_COLLECTION, "min_by", 0, 0, NEEDS_BLOCK, lower_extreme, false, NULL},
    {ON_COLLECTION, "max_by", 0, 0, NEEDS_BLOCK, lower_extreme, true, NULL},
    {ON_COLLECTION, "reduce", 0, 2, MAY_TAKE_BLOCK, lower_reduce, 0, NULL},
    {ON_COLLECTION, "inject", 0, 2, MAY_TAKE_BLOCK, lower_reduce, 0, NULL},
    {ON_CONTEXT | RANDOM, "pick", 1, 1, MAY_TAKE_BLOCK, lower_pick_from, 0, "weights"},
    {0},
};
