/* The kernels that group a population by a ref or by cell: a counting sort into compressed sparse row (CSR) form.
 * They call runtime/kernels/algorithms/group.c.
 *
 *     keys of members 0..3: 1 0 1 0   =>   counts 2 2   =>   starts 0 2   =>   list 1 3 0 2
 *
 * One block sorts each run of the list, which is too slow for a large group. Where that matters, a second counting sort
 * first splits the groups into buckets: always if they are declared large, and else in the steps in which one is. */
#include "kernels/state.h"
#include "passes/pipelines.h"
#include "plan/histogram.h"
#include "plan/index.h"
#include "plan/steps.h"

ir_node *has_groups_over(ir_builder *b, const grouping *g, int size) {
    size_t offset = size == MC_GROUP_CHUNK ? offsetof(mc_group_sizes, has_long) : offsetof(mc_group_sizes, has_large);
    return IR_OP(b, LT, ir_int(b, 0), ir_input(b, ir_buffer_place(g->sizes, offset, IR_I32), (ir_range){0, 1}));
}

ir_node *place_of_rank(ir_builder *b, const grouping *g, ir_node *first, ir_node *end, ir_node *rank) {
    ir_node *place = ir_call(b, IR_CALL, "mc_place_of_rank", IR_INT, IR_ARGS(ir_buffer(b, g->list), first, end, rank));
    place->range = IR_ANY_COUNT;
    return place;
}

static ir_node *uses_buckets(ir_builder *b, const grouping *g) {
    return !g->buckets || g->is_large ? ir_bool(b, g->is_large) : has_groups_over(b, g, MC_LARGE_GROUP - 1);
}

/* One of the buffers of the tally by which the members were last entered. */
#define OF_LAST_TALLY(b, g, buffer)                                                                                    \
    IR_OP(b, SELECT, uses_buckets(b, g), ir_buffer(b, ((g)->buckets ? (g)->buckets : &(g)->keys)->buffer),             \
          ir_buffer(b, (g)->keys.buffer))

static void add_listing(planner *p, op_list *ops, const char *name, const grouping *g) {
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("%s_scatter", name), g->members);
    ir_node *tickets = ir_buffer(&b, g->tickets), *list = ir_buffer(&b, g->list);
    ir_node *other_end = order_in_grouping(p, &b, g, ir_item(&b));
    ir_node *rank = g->buckets ? ir_item(&b) : rank_of_item(p, &b, g->members);
    call_effect(&b, "mc_group_scatter",
                IR_ARGS(OF_LAST_TALLY(&b, g, local), OF_LAST_TALLY(&b, g, tiles), tickets, list, rank, other_end));

    begin_block_kernel(p, ops, &b, FORMAT("%s_sort", name), g->members, MC_GROUP_THREADS, MC_GROUP_THREADS);
    call_effect(&b, "mc_group_sort",
                IR_ARGS(OF_LAST_TALLY(&b, g, local), OF_LAST_TALLY(&b, g, tiles), OF_LAST_TALLY(&b, g, state), tickets,
                        list, ir_item(&b), uses_buckets(&b, g)));
}

void enter_bucket(ir_builder *b, const grouping *g, ir_node *rank, ir_node *key) {
    ir_node *counts = ir_buffer(b, g->buckets->counts), *tickets = ir_buffer(b, g->tickets);
    call_on_sums(b, IR_EFFECT, "mc_group_enter_bucket", &g->keys,
                 IR_ARGS(counts, tickets, rank, key, ir_count(b, g->members)));
}

void add_listing_by_bucket(planner *p, op_list *ops, const char *name, const grouping *g) {
    ir_builder b;
    begin_scan(p, ops, &b, FORMAT("%s_scan_buckets", name), g->buckets, MC_OVER_KEYS);
    if (!g->is_large) {
        ir_block *body = &p->kernels.items[p->kernels.count - 1]->ir.body, scan = *body;
        *(b.block = body) = (ir_block){0};
        ir_open_if(&b, uses_buckets(&b, g));
        *b.block = scan;
    }
    add_listing(p, ops, name, g);
}

static void add_count(planner *p, op_list *ops, const char *name, const grouping *g, const marked_cells *marked) {
    ir_builder b;
    begin_kernel(p, ops, &b, name, g->members);
    ir_node *tickets = ir_buffer(&b, g->tickets), *rank = rank_of_item(p, &b, g->members);
    ir_node *key = key_in_grouping(p, &b, marked ? marked->of : g, ir_item(&b));
    if (marked) key = number_of_cell(&b, marked, key);
    call_effect(&b, "mc_group_enter", IR_ARGS(ir_buffer(&b, g->keys.counts), tickets, rank, key));
    if (g->buckets) call_effect(&b, "mc_group_note_size", IR_ARGS(ir_buffer(&b, g->sizes), tickets, rank));
}

static void add_count_of_large(planner *p, op_list *ops, const char *name, const grouping *g) {
    row_layout counts = counts_of(&g->keys, (key_table){.population = g->keys.population, .rows = 1});
    histogram h = begin_histogram(p, ops, name, g->members, &counts);
    add_to_histogram(&h, &h.each, key_in_grouping(p, &h.each, g, h.slot), IR_ARGS(ir_int(&h.each, 1)));
    end_histogram(&h);
    optimise_bound(p->c, &h.kernel->ir);
}

/* Its blocks are large, so that there are few to start in the steps in which it has nothing to do. */
static void add_bucketing(planner *p, op_list *ops, const char *name, const grouping *g) {
    ir_builder b, each;
    int per_block = g->is_large ? MC_GROUP_THREADS : MC_SCAN_TILE, ranks = p->populations[g->members].ranks;
    begin_block_kernel(p, ops, &b, FORMAT("%s_bucket", name), g->members, MC_GROUP_THREADS, per_block);
    ir_open_if(&b, uses_buckets(&b, g));
    ir_node *slot = items_of_block(&b, MC_GROUP_THREADS, per_block, ir_count(&b, g->members), &each);
    ir_node *rank = ranks == MC_NONE ? slot : ir_load(&each, ir_words(ranks), slot, NULL, IR_ANY_INDEX);
    enter_bucket(&each, g, rank, key_in_grouping(p, &each, g, slot));
    add_listing_by_bucket(p, ops, name, g);
}

static bool is_list_used(const planner *p, const grouping *g) {
    for (int i = 0; i < p->all.count; i++)
        if (user_of(p->all.items[i], g->list)) return true;
    return false;
}

void plan_grouping(planner *p, const grouping *g) {
    const char *members = p->populations[g->members].name, *key = p->fields[g->members][g->field].name;
    const char *name = FORMAT("group_%s_by_%s", members, key);
    set_purpose(p, FORMAT("list of %s by %s", members, key), NULL);
    join_list joins = {0};
    derived_index made = {
        .kind = INDEX_GROUPING, .population = g->members, .grouping = g, .marked = choose_marks(p, g, &joins)};
    for (int i = 0; i < joins.count; i++) plan_semi_join(p, joins.items[i]);
    if (joins.count) return;
    grouping by_number = *g;
    if (made.marked) {
        plan_marks(p, made.marked, name);
        by_number.keys = made.marked->keys;
        g = &by_number;
    }
    ir_builder b;
    if (g->is_large) add_count_of_large(p, &made.ops, FORMAT("%s_count", name), g);
    else add_count(p, &made.ops, FORMAT("%s_count", name), g, made.marked);
    begin_scan(p, &made.ops, &b, FORMAT("%s_scan", name), &g->keys, MC_OVER_KEYS);
    if (g->buckets && !g->is_large) call_effect(&b, "mc_group_publish_sizes", IR_ARGS(ir_buffer(&b, g->sizes)));
    if (!g->buckets) add_listing(p, &made.ops, name, g);
    else if (!g->is_large || is_list_used(p, g)) add_bucketing(p, &made.ops, name, g);
    PUSH(p->c->arena, p->indexes, made);
}
