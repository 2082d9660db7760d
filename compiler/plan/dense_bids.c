#include "plan/dense_bids.h"

#include "ir/copy.h"
#include "ir/loops.h"
#include "passes/pipelines.h"
#include "support/knobs.h"

enum {
    MAX_VARIABLES_PASSED = 8,
    BID_INDEX = 1,
    SEARCHED_PLACE = 3,
    SEARCHED_TILE = 4
}; /* the last three are arguments */

typedef LIST(ir_node *) node_list;

/* What a kernel does with the target of its claim. */
typedef struct {
    compilation *c;
    node_list tests, searches, stores, sets;
    bool has_long_loop;
} survey;

static void survey_node(ir_node *node, void *data) {
    survey *s = data;
    if (ir_calls(node, "mc_is_best_bid")) PUSH(s->c->arena, s->tests, node);
    if (ir_calls(node, "mc_flagged_at")) PUSH(s->c->arena, s->searches, node);
    if (node->op == IR_STORE) PUSH(s->c->arena, s->stores, node);
    if (node->op == IR_SET) PUSH(s->c->arena, s->sets, node);
    s->has_long_loop |= ir_visits_many(node);
}

static survey survey_of(compilation *c, const ir_kernel *kernel) {
    survey s = {.c = c};
    ir_walk(&kernel->body, survey_node, &s);
    return s;
}

/* Whether the value is that of the search, whenever it has one. */
static bool comes_from(const survey *s, const ir_node *value, const ir_node *search, int depth) {
    if (value->op != IR_GET || value->var->length || depth == 0) return value == search;
    for (int i = 0; i < s->sets.count; i++)
        if (s->sets.items[i]->var == value->var && !comes_from(s, s->sets.items[i]->arg[0], search, depth - 1))
            return false;
    return true;
}

static bool is_outside_loops(const ir_block *block, const ir_node *wanted) {
    for (const ir_node *node = block->first; node; node = node->next)
        if (node == wanted || (!ir_is_loop(node) &&
                               (is_outside_loops(&node->body[0], wanted) || is_outside_loops(&node->body[1], wanted))))
            return true;
    return false;
}

/* A ref is stored as a rank plus 1. Gives the node that has the rank, if the kernel tests one bid, at its target. */
static ir_node *tested_target(const survey *s) {
    ir_node *rank = s->tests.count == 1 && !s->has_long_loop ? s->tests.items[0]->arg[BID_INDEX] : NULL;
    bool is_loaded = rank && rank->op == IR_SUB && ir_is_constant(rank->arg[1], 1) && rank->arg[0]->op == IR_LOAD;
    return is_loaded && rank->arg[0]->place->field != MC_NONE ? rank : NULL;
}

static ir_node *only_store(const survey *s, const ir_place *field) {
    ir_node *found = NULL;
    for (int i = 0; i < s->stores.count; i++) {
        ir_node *store = s->stores.items[i];
        if (store->place->population != field->population || store->place->field != field->field) continue;
        if (found) return NULL;
        found = store;
    }
    return found;
}

static bool is_bid(const ir_node *node) {
    return ir_calls(node, "mc_bid_lot") || ir_calls(node, "mc_bid_priority") || ir_calls(node, "mc_is_best_bid") ||
           ir_calls(node, "mc_clear_bids");
}

static void keep_place(compilation *c, ir_block *block, const ir_node *search, const ir_node *store, ir_var *place) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = c, .block = block, .where = node->where};
        for (int side = 0; side < 2; side++) keep_place(c, &node->body[side], search, store, place);
        if (node == search) ir_set(&b, place, NULL, search->arg[SEARCHED_PLACE]);
        if (node == store) node->arg[2] = IR_OP(&b, ADD, ir_get(&b, place, NULL), ir_int(&b, 1));
        if (is_bid(node)) node->arg[BID_INDEX] = ir_get(&b, place, NULL);
        ir_append(block, node);
    }
}

/* A copy of the search, and of the call that finds its tile. */
static ir_node *search_for(ir_builder *b, const ir_node *search, ir_node *place) {
    ir_copier copy = ir_new_copier(b);
    ir_substitute(&copy, search->arg[SEARCHED_PLACE], place);
    ir_copy_node(&copy, search->arg[SEARCHED_TILE]);
    ir_copy_node(&copy, search);
    return ir_copy_of(&copy, search);
}

/* What the kernel has loaded as its target is now a place. A test for nil holds for that as it did for the cell. */
static void search_where_used(compilation *c, ir_block *block, const ir_node *search, ir_node *place) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = c, .block = block, .where = node->where};
        for (int side = 0; side < 2; side++) search_where_used(c, &node->body[side], search, place);
        bool takes_place = is_bid(node) || (node->op == IR_LE && ir_is_constant(node->arg[0], 0));
        for (int i = 0; i < node->arg_count && !takes_place; i++) {
            if (node->arg[i] != place) continue;
            node->arg[i] = search_for(&b, search, place);
        }
        ir_append(block, node);
    }
}

typedef struct {
    const ir_node *rank;
    bool is_only_use;
} use_check;

static void check_use(ir_node *node, void *data) {
    use_check *u = data;
    const ir_node *load = u->rank->arg[0];
    for (int i = 0; i < node->arg_count; i++) u->is_only_use &= node->arg[i] != load || node == u->rank;
    u->is_only_use &= node->op != IR_LOAD || node == load || node->place->population != load->place->population ||
                      node->place->field != load->place->field;
}

static bool can_search(compilation *c, const ir_kernel *kernel, const ir_place *field) {
    survey s = survey_of(c, kernel);
    use_check u = {tested_target(&s), true};
    if (!u.rank || u.rank->arg[0]->place->field != field->field) return false;
    ir_walk(&kernel->body, check_use, &u);
    return u.is_only_use;
}

static void search_in_winners(compilation *c, ir_kernel *kernel, const ir_node *search) {
    survey s = survey_of(c, kernel);
    search_where_used(c, &kernel->body, search, tested_target(&s));
    optimise_again(c, kernel);
}

void bid_by_place(planner *p, const planned_rule *rule) {
    compilation *c = p->c;
    const phase *last = rule->parts[PART_WINNERS];
    ir_kernel *body = &p->kernels.items[rule->parts[PART_BODY]->kernel]->ir;
    ir_kernel *winners = &p->kernels.items[last->kernel]->ir;
    ir_kernel *counting = last->counting_pass ? &p->kernels.items[last->counting_pass->kernel]->ir : NULL;
    survey of_body = survey_of(c, body), of_winners = survey_of(c, winners);
    const ir_node *rank = tested_target(&of_winners);
    if (!rank || rule->parts[PART_PLACES] || of_body.has_long_loop) return;
    const ir_place *field = rank->arg[0]->place;
    /* Agents may be renumbered between a claim and its end. */
    if (p->populations[p->fields[field->population][field->field].type.target].kind != MC_GRID) return;
    const ir_node *store = only_store(&of_body, field), *search = NULL;
    if (!store || store->arg[2]->op != IR_ADD || !ir_is_constant(store->arg[2]->arg[1], 1)) return;
    for (int i = 0; i < of_body.searches.count; i++)
        if (comes_from(&of_body, store->arg[2]->arg[0], of_body.searches.items[i], MAX_VARIABLES_PASSED))
            search = of_body.searches.items[i];
    if (!search || !is_outside_loops(&body->body, search) || !can_search(c, winners, field) ||
        (counting && !can_search(c, counting, field)) || !KNOB(c, NULL, "dense_bids", 1, 0, 1))
        return;
    search_in_winners(c, winners, search);
    if (counting) search_in_winners(c, counting, search);
    keep_place(c, &body->body, search, store, ir_new_var(c, IR_INT, 0, 0));
    optimise_again(c, body);
}
