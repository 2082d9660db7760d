/* Claims on the cells of a grid that is mostly empty, where each bid would miss the cache. They have two forms.
 *
 * Few such claims are contested. So on a GPU a claim only marks its cell, and bids if it finds the mark set. The first
 * claim on a cell then settles it: it compares its lot with the best bid, if there was any, and runs the winner's
 * block.
 *
 *     body: bid;  winners: if best: block   =>   body: bid if marked;  winners, if first: block(contested ? best :
 * self)
 *
 * The CPU bids in a kernel of its own, which like the winners' runs from a worklist and prefetches the targets.
 *
 * In both, the target is not stored if it can be computed again (rematerialisation). In the first nor is the lot, so a
 * claim that is alone needs no draw. */
#include "builtins/cells.h"
#include "ir/copy.h"
#include "ir/loops.h"
#include "kernels/state.h"
#include "passes/passes.h"
#include "plan/builder.h"
#include "plan/steps.h"
#include "support/knobs.h"

#include <limits.h>
enum { PLAIN_BIDS, MARKS, PREFETCHED_BIDS };
enum { BIDS, TARGET, HAS_PRIORITIES, LOT }; /* the arguments of a bid, and of its test */
enum { FIRST_CLAIM = 1 };                   /* in the claim's flag. Later ones have one more. */
enum { MIN_CELLS_PER_CLAIMANT = 4, MAX_RECOMPUTED_DEPTH = 6, MARK_BITS = 2 };

typedef struct {
    planner *p;
    planned_rule *rule;
    int flags, marks; /* buffers */
    ir_node *bid, *test;
    int bids, tests;
    bool has_long_loop;
    ir_var *is_late; /* 0 or 1 */
} claims;

static void survey_node(ir_node *node, void *data) {
    claims *k = data;
    if (ir_calls(node, "mc_bid_lot")) k->bid = node, k->bids++;
    if (ir_calls(node, "mc_is_best_bid")) k->test = node, k->tests++;
    k->has_long_loop |= ir_visits_many(node);
}

static planned_kernel *kernel_of(const claims *k, rule_part part) {
    return k->p->kernels.items[k->rule->parts[part]->kernel];
}

/* Whether the winners' kernel would get the same value from a copy of this node and its operands. */
static bool can_recompute(const claims *k, const ir_node *node, bool is_of_body, int depth) {
    if (node->op == IR_INPUT) return node->place->buffer == MC_BUFFER_CONTROL;
    if (node->op == IR_LOAD) {
        const ir_place *place = node->place;
        const phase *body = k->rule->parts[PART_BODY];
        if (node->arg[0]->op != IR_ITEM || place->field == MC_NONE || !ir_is_constant(node->arg[1], 0)) return false;
        return !is_of_body || (!body->uses[place->population].fields[place->field].written && !body->totals.count &&
                               !body->swapped.count);
    }
    bool can = depth < MAX_RECOMPUTED_DEPTH && (ir_nature_of(node) >= IR_TOTAL || ir_calls(node, "mc_id_at_rank"));
    for (int i = 0; can && i < node->arg_count; i++) can = can_recompute(k, node->arg[i], is_of_body, depth + 1);
    return can && !node->target;
}

/* Puts a copy of the node and its operands. */
static ir_node *recomputed(ir_builder *b, ir_node *node) {
    ir_node user = {.arg = {node}, .arg_count = 1};
    ir_recompute_operands(b, &IR_MAP(b->c->arena, ir_node *), &user);
    return user.arg[0];
}

/* One hidden field, which the body stores and the winners load. */
typedef struct {
    int buffer;
    ir_node *store;
    int stores;
} spill;

static void find_store(ir_node *node, void *data) {
    spill *s = data;
    if (node->op == IR_STORE && node->place->buffer == s->buffer) s->store = node, s->stores++;
}

static void rewrite_spill(compilation *c, ir_block *block, const spill *s) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = c, .block = block, .where = node->where};
        ir_resolve_args(node);
        if (node->op == IR_LOAD && node->place->buffer == s->buffer)
            node->replacement = recomputed(&b, s->store->arg[2]);
        else if (node != s->store) ir_append(block, node);
        for (int side = 0; side < 2; side++) rewrite_spill(c, &node->body[side], s);
    }
}

static void rematerialise(const claims *k, const ir_node *load) {
    if (!load || load->op != IR_LOAD) return;
    const mc_field *fields = k->p->fields[load->place->population];
    int sharers = 0;
    for (int i = 0; i < all_fields(k->p, load->place->population); i++)
        sharers += fields[i].buffer == load->place->buffer;
    spill s = {.buffer = load->place->buffer};
    ir_walk(&kernel_of(k, PART_BODY)->ir.body, find_store, &s);
    if (sharers != 1 || s.stores != 1 || !can_recompute(k, s.store->arg[2], true, 0)) return;
    k->p->store->buffers.items[s.buffer].is_kept = true; /* since no knob changes a buffer */
    rewrite_spill(k->p->c, &kernel_of(k, PART_BODY)->ir.body, &s);
    rewrite_spill(k->p->c, &kernel_of(k, PART_WINNERS)->ir.body, &s);
}

static void bid_if_late(const claims *k, ir_builder b) {
    ir_node *marks = ir_buffer(&b, k->marks), *bid = k->bid;
    ir_open_if(&b, ir_call(&b, IR_EFFECT, "mc_mark_claim", IR_BOOL, IR_ARGS(marks, bid->arg[TARGET])));
    if (can_recompute(k, bid->arg[LOT], true, 0)) bid->arg[LOT] = recomputed(&b, bid->arg[LOT]);
    ir_append(b.block, bid);
    ir_set(&b, k->is_late, NULL, ir_int(&b, 1));
}

static void rewrite_body(const claims *k, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = k->p->c, .block = block, .where = node->where};
        if (node->op == IR_STORE && node->place->buffer == k->flags)
            node->arg[2] = IR_OP(&b, ADD, node->arg[2], ir_get(&b, k->is_late, NULL));
        if (node == k->bid) bid_if_late(k, b);
        else ir_append(block, node);
        for (int side = 0; side < 2; side++) rewrite_body(k, &node->body[side]);
    }
}

/* The block now runs for an agent that is known to have won. */
static void run_for_winner(const claims *k, ir_block *block, ir_node *winner) {
    ir_builder b = {.c = k->p->c};
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_resolve_args(node);
        for (int i = 0; i < node->arg_count; i++)
            if (node->arg[i]->op == IR_ITEM) node->arg[i] = winner;
        if (node == k->test) node->replacement = ir_bool(&b, true);
        else if (node->op == IR_LOAD && node->place->buffer == k->flags) node->replacement = ir_int(&b, FIRST_CLAIM);
        else if (!ir_calls(node, "mc_clear_bids")) ir_append(block, node);
        for (int side = 0; side < 2; side++) run_for_winner(k, &node->body[side], winner);
    }
}

/* Every agent must hand in its private adds, whose sums are 0 if it has not run the block. */
static void accumulate_outside(ir_block *block, ir_builder *before, ir_block *after) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = before->c, .block = block, .where = node->where}, last = b;
        if (node->op != IR_ACCUMULATE) {
            ir_append(block, node);
            continue;
        }
        ir_var *amount = ir_var_with(before, ir_int(&b, 0));
        ir_set(&b, amount, NULL, node->arg[0]);
        last.block = after;
        node->arg[0] = ir_get(&last, amount, NULL);
        ir_append(after, node);
    }
}

static ir_node *has_first_claim(const claims *k, ir_builder *b) {
    ir_node *flag = ir_load(b, ir_buffer_place(k->flags, 0, IR_U8), ir_item(b), NULL, IR_ANY_INT);
    return IR_OP(b, EQ, flag, ir_int(b, FIRST_CLAIM));
}

static void rewrite_winners(const claims *k) {
    planned_kernel *kernel = kernel_of(k, PART_WINNERS);
    ir_block block = kernel->ir.body;
    kernel->ir.body = (ir_block){0};
    ir_builder b = {.c = k->p->c, .block = &kernel->ir.body, .where = kernel->ir.where}, first, contested;
    ir_block sums = {0};
    accumulate_outside(&block, &b, &sums);
    ir_var *winner = ir_var_with(&b, ir_item(&b));
    winner->range = IR_ANY_INDEX;
    ir_put_if(&b, has_first_claim(k, &b), &first);
    ir_node *target = recomputed(&first, k->test->arg[TARGET]);
    ir_put_if(&first,
              ir_call(&first, IR_EFFECT, "mc_take_claim_marks", IR_BOOL, IR_ARGS(ir_buffer(&b, k->marks), target)),
              &contested);
    ir_node *lot = recomputed(&contested, k->test->arg[LOT]);
    ir_set(&contested, winner, NULL,
           ir_call(&contested, IR_EFFECT, "mc_take_best_bid", IR_INT, IR_ARGS(k->test->arg[BIDS], target, lot)));
    if (k->rule->described->rounds > 1)
        call_effect(&contested, "mc_call_again", IR_ARGS(ir_buffer(&b, MC_BUFFER_CONTROL)));
    ir_node *slot = ir_get(&first, winner, NULL);
    slot->range = IR_ANY_INDEX;
    run_for_winner(k, &block, slot);
    ir_splice(first.block, block);
    ir_splice(b.block, sums);
    kernel->failing_rank = winner;
}

static void use_marks(claims *k) {
    compilation *c = k->p->c;
    ir_kernel *body = &kernel_of(k, PART_BODY)->ir;
    rematerialise(k, k->test->arg[LOT]->arg[0]);
    ir_block start = {0};
    ir_builder b = {.c = c, .block = &start, .where = body->where};
    k->is_late = ir_var_with(&b, ir_int(&b, 0));
    k->is_late->range = (ir_range){0, 1};
    rewrite_body(k, &body->body);
    ir_splice(&start, body->body);
    body->body = start;
    rewrite_winners(k);
}

static void drop_node(ir_block *block, const ir_node *dropped) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        if (node != dropped) ir_append(block, node);
        for (int side = 0; side < 2; side++) drop_node(&node->body[side], dropped);
    }
}

typedef struct {
    ir_builder b;
    const ir_node *target;
    ir_node *later_target;
} prefetcher;

static void prefetch_if_of_target(ir_node *node, void *data) {
    prefetcher *f = data;
    if ((node->op == IR_LOAD || node->op == IR_STORE) && node->arg[0] == f->target)
        ir_access(&f->b, IR_PREFETCH, *node->place, IR_ARGS(f->later_target, ir_int(&f->b, 0)));
}

static void prefetch_targets(const claims *k, planned_kernel *kernel) {
    prefetcher f = {.b = {.c = k->p->c, .block = &kernel->worklist.prefetches}, .target = k->test->arg[TARGET]};
    f.later_target = recomputed(&f.b, k->test->arg[TARGET]);
    ir_access(&f.b, IR_PREFETCH, ir_words(k->test->arg[BIDS]->place->buffer), IR_ARGS(f.later_target, ir_int(&f.b, 0)));
    ir_walk(&kernel->ir.body, prefetch_if_of_target, &f);
}

static void bid_separately(const claims *k) {
    planner *p = k->p;
    planned_kernel *body = kernel_of(k, PART_BODY), *winners = kernel_of(k, PART_WINNERS);
    drop_node(&body->ir.body, k->bid);
    ir_builder b;
    p->purpose = body->purpose;
    planned_kernel *bidding = begin_kernel(p, NULL, &b, FORMAT("%s_bid", body->ir.name), body->ir.population);
    ir_open_if(&b, has_first_claim(k, &b));
    call_effect(&b, "mc_bid_lot",
                IR_ARGS(k->test->arg[BIDS], recomputed(&b, k->test->arg[TARGET]), ir_bool(&b, false),
                        recomputed(&b, k->test->arg[LOT]), ir_int(&b, 0)));
    k->rule->parts[PART_BID_LOTS] = add_phase_of_last_kernel(p);
    bidding->worklist = winners->worklist;
    if (!winners->worklist.items) return;
    prefetch_targets(k, bidding);
    prefetch_targets(k, winners);
}

static int marks_of(planner *p, int grid) {
    const char *name = FORMAT("claims on %s, marks", p->populations[grid].name);
    int marks = buffer_named(p, name, MC_HOLDS_KEY_TILES, grid, MC_SCAN_TILE * MARK_BITS / CHAR_BIT);
    p->store->buffers.items[marks].is_kept = true; /* since no knob changes a buffer */
    return marks;
}

/* The rule has one place that claims, which bids by lot alone and only at its target. */
static bool has_simple_claim(claims *k) {
    const planned_rule *rule = k->rule;
    for (rule_part part = PART_BODY + 1; part < PART_WINNERS; part++)
        if (rule->parts[part]) return false;
    const phase *winners = rule->parts[PART_WINNERS];
    if (!winners || winners->counting_pass || rule->parts[PART_BODY]->counting_pass) return false;
    const mc_field *flag = &k->p->fields[winners->population][rule->claim_field];
    if (flag->type.element != MC_BYTE || k->p->plans[winners->population].sorted) return false;
    k->flags = flag->buffer;
    ir_walk(&kernel_of(k, PART_BODY)->ir.body, survey_node, k);
    ir_walk(&kernel_of(k, PART_WINNERS)->ir.body, survey_node, k);
    if (k->bids != 1 || k->tests != 1 || k->has_long_loop || !ir_is_constant(k->bid->arg[HAS_PRIORITIES], false))
        return false;
    return kernel_of(k, PART_WINNERS)->order == MC_NONE && can_recompute(k, k->test->arg[TARGET], false, 0) &&
           can_recompute(k, k->test->arg[LOT], false, 0);
}

static void choose_form(planner *p, planned_rule *rule) {
    claims k = {.p = p, .rule = rule};
    if (!has_simple_claim(&k)) return;
    int grid = p->store->buffers.items[k.bid->arg[BIDS]->place->buffer].plan.population;
    if (p->populations[grid].kind != MC_GRID) return;
    k.marks = marks_of(p, grid);
    planned_kernel *body = kernel_of(&k, PART_BODY), *winners = kernel_of(&k, PART_WINNERS);
    int64_t cells = cell_count(&p->model->populations[grid]);
    bool pays = cells * (int64_t)sizeof(uint64_t) > p->c->target->cache_bytes &&
                expected_count(p->c, body->ir.population) * MIN_CELLS_PER_CLAIMANT <= cells;
    int usual = pays && p->c->target->is_simt ? MARKS : pays && winners->worklist.items ? PREFETCHED_BIDS : PLAIN_BIDS;
    int form = KNOB(p->c, body->ir.name, "sparse_claims", usual, PLAIN_BIDS, MARKS, PREFETCHED_BIDS);
    if (form == PLAIN_BIDS) return;
    rematerialise(&k, k.test->arg[TARGET]->arg[0]);
    if (form == MARKS) use_marks(&k);
    else bid_separately(&k);
    remove_dead_code(p->c, &body->ir);
    remove_dead_code(p->c, &winners->ir);
    ir_verify(p->c, &body->ir);
    ir_verify(p->c, &winners->ir);
}

void plan_sparse_claims(planner *p) {
    for (int i = 0; i < p->rules.count; i++) choose_form(p, &p->rules.items[i]);
}
