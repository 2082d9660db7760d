/* Semi-joins. If rules ask only about the members in the cell where some agent stands, then the members of all other
 * cells need no list. Each population that asks gets lists of its own; see
 * kernels/algorithms/semi_join.c. Members that die meanwhile are dropped from those lists, which need not be built
 * anew.
 *
 *     each wolf: @cell.sheep.sample   =>   enter the wolves' cells; link the sheep in those; each wolf lists its own */
#include "kernels/algorithms/semi_join.h"
#include "kernels/state.h"
#include "plan/builder.h"
#include "plan/index.h"

#include <limits.h>

enum { PREFETCH_DISTANCE = 24, LINKED_IN_BLOCK = 2048 };

typedef struct {
    const planner *p;
    const grouping *g;
    int askers; /* MC_NONE before the first question */
    bool reads_list, asks_elsewhere;
} survey;

static bool is_end_of_cell(const ir_node *key) { return key->op == IR_ADD && ir_is_constant(key->arg[1], 1); }

/* The load of an agent's cell, if the key is that cell or the one after; else NULL. */
static const ir_node *cell_in_key(const survey *s, const ir_node *key) {
    if (is_end_of_cell(key)) key = key->arg[0];
    if (key->op != IR_SUB || !ir_is_constant(key->arg[1], 1)) return NULL;
    const ir_node *ref = key->arg[0];
    if (ref->op != IR_LOAD || ref->place->field != 0) return NULL;
    return s->p->model->populations[ref->place->population].grid == s->g->keys.population ? ref : NULL;
}

static void note_question(ir_node *node, void *data) {
    survey *s = data;
    s->reads_list |= node->place && node->place->buffer == s->g->list;
    for (int i = 0; i < node->arg_count; i++)
        s->asks_elsewhere |= node->arg[i]->op == IR_BUFFER && node->arg[i]->place->buffer == s->g->list;
    if (!is_start_in(s->g, node)) return;
    const ir_node *cell = cell_in_key(s, node->arg[2]);
    s->asks_elsewhere |= !cell || (s->askers != MC_NONE && s->askers != cell->place->population);
    if (cell) s->askers = cell->place->population;
}

static survey survey_kernel(const planner *p, const grouping *g, int number) {
    survey s = {.p = p, .g = g, .askers = MC_NONE};
    const planned_kernel *kernel = p->kernels.items[number];
    if (kernel->ir.form != IR_REDUCTION_MERGE) ir_walk(&kernel->ir.body, note_question, &s);
    s.asks_elsewhere |= (s.reads_list && s.askers == MC_NONE) || kernel->order == g->list;
    return s;
}

/* A buffer that the knob may leave unused is kept all the same, since no knob changes a buffer. */
static int kept_buffer(planner *p, const char *name, const char *part, mc_holds holds, int population, int bytes) {
    int buffer = store_buffer(p->store, FORMAT("%s, %s", name, part), holds, population, bytes);
    p->store->buffers.items[buffer].is_kept = true;
    return buffer;
}

/* The first join takes over the grouping's own buffers. All share the table, which matters only while one is built. */
static semi_join *declare_join(planner *p, const grouping *g, int askers, bool is_first) {
    const char *name = FORMAT("%s of %s", p->store->buffers.items[g->list].plan.name, p->populations[askers].name);
    semi_join *j = NEW(p->c->arena, semi_join);
    *j = (semi_join){.of = g, .askers = askers, .table = g->keys.local, .next = g->tickets, .list = g->list};
    j->marks = kept_buffer(p, name, "marks", MC_HOLDS_KEY_TILES, g->keys.population, MC_SCAN_TILE / CHAR_BIT);
    j->runs = kept_buffer(p, name, "runs", MC_HOLDS_AGENTS, askers, sizeof(mc_joined_run));
    j->used = kept_buffer(p, name, "total", MC_HOLDS_ONE, MC_NONE, sizeof(uint32_t));
    if (is_first) return j;
    j->next = kept_buffer(p, name, "links", MC_HOLDS_AGENTS, g->members, sizeof(uint32_t));
    j->list = kept_buffer(p, name, "list", MC_HOLDS_AGENTS, g->members, sizeof(uint64_t));
    return j;
}

join_list declare_semi_joins(planner *p, const grouping *g) {
    join_list joins = {0};
    bool *asks = NEW_ARRAY(p->c->arena, bool, p->model->population_count);
    for (int i = 0; i < p->kernels.count; i++) {
        survey s = survey_kernel(p, g, i);
        if (s.asks_elsewhere) return joins;
        if (s.askers != MC_NONE) asks[s.askers] = true;
    }
    for (int i = 0; i < p->model->population_count; i++)
        if (asks[i]) {
            semi_join *j = declare_join(p, g, i, !joins.count);
            PUSH(p->c->arena, joins, j);
        }
    return joins;
}

typedef struct {
    survey s;
    const semi_join *j;
} rewriter;

static void read_through_join(ir_node *node, void *data) {
    const rewriter *r = data;
    ir_builder b = {.c = r->s.p->c};
    if (node->place && node->place->buffer == r->j->of->list) {
        ir_place *own = arena_copy(b.c->arena, node->place, sizeof *own);
        own->buffer = r->j->list;
        node->place = own;
    }
    if (!is_start_in(r->j->of, node)) return;
    node->name = is_end_of_cell(node->arg[2]) ? "mc_end_of_run" : "mc_start_of_run";
    node->arg[1] = cell_in_key(&r->s, node->arg[2])->arg[0];
    node->arg[0] = ir_buffer(&b, r->j->runs);
    node->arg[--node->arg_count] = NULL;
}

static void rewrite_questions(planner *p, semi_join *j) {
    for (int i = 0; i < p->kernels.count; i++) {
        survey s = survey_kernel(p, j->of, i);
        if (s.askers != j->askers) continue;
        ir_walk(&p->kernels.items[i]->ir.body, read_through_join, &(rewriter){s, j});
        for (int k = 0; k < p->all.count; k++)
            if (p->all.items[k]->first_kernel <= i && i <= p->all.items[k]->kernel)
                add_phase_once(p, &j->users, p->all.items[k]);
    }
}

static ir_node *cell_of_asker(const planner *p, ir_builder *b, const semi_join *j, ir_node *asker) {
    return IR_OP(b, SUB, load_placed(p, b, j->askers, 0, 0, asker), ir_int(b, 1));
}

static void add_entering(planner *p, op_list *ops, const semi_join *j, const char *name) {
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("%s_enter", name), j->askers);
    ir_node *marks = ir_buffer(&b, j->marks), *table = ir_buffer(&b, j->table);
    if (p->c->target->needs_prefetch) {
        ir_node *last = IR_OP(&b, SUB, ir_count(&b, j->askers), ir_int(&b, 1));
        ir_node *later = IR_OP(&b, MIN, IR_OP(&b, ADD, ir_item(&b), ir_int(&b, PREFETCH_DISTANCE)), last);
        call_effect(&b, "mc_expect_asker", IR_ARGS(marks, table, cell_of_asker(p, &b, j, later)));
    }
    call_effect(&b, "mc_enter_asker",
                IR_ARGS(marks, table, ir_buffer(&b, j->runs), ir_item(&b), cell_of_asker(p, &b, j, ir_item(&b))));
    ir_open_if(&b, IR_OP(&b, EQ, ir_item(&b), ir_int(&b, 0)));
    ir_store(&b, ir_words(j->used), ir_int(&b, 0), NULL, ir_int(&b, 0));
}

static void add_linking_by_blocks(planner *p, op_list *ops, const semi_join *j, const char *name) {
    ir_builder b, each;
    int members = j->of->members, ranks = p->populations[members].ranks;
    begin_block_kernel(p, ops, &b, FORMAT("%s_link", name), members, 1, LINKED_IN_BLOCK);
    ir_node *noted = ir_put(&b, ir_make(&b, IR_LOCAL, NULL));
    noted->integer = LINKED_IN_BLOCK * sizeof(mc_noted_member);
    ir_node *count = ir_count(&b, members), *first = IR_OP(&b, MUL, ir_item(&b), ir_int(&b, LINKED_IN_BLOCK));
    ir_node *slot = items_of_block(&b, 1, LINKED_IN_BLOCK, count, &each);
    ir_node *rank = ranks == MC_NONE ? slot : ir_load(&each, ir_words(ranks), slot, NULL, IR_ANY_INDEX);
    call_effect(&each, "mc_note_member",
                IR_ARGS(noted, IR_OP(&each, SUB, slot, first), rank, stored_key(p, &each, j->of, slot)));
    ir_node *all = IR_OP(&b, MIN, IR_OP(&b, SUB, count, first), ir_int(&b, LINKED_IN_BLOCK));
    call_effect(&b, "mc_link_noted",
                IR_ARGS(ir_buffer(&b, j->marks), ir_buffer(&b, j->table), ir_buffer(&b, j->runs),
                        ir_buffer(&b, j->next), noted, all));
}

static void add_linking(planner *p, op_list *ops, const semi_join *j, const char *name) {
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("%s_link", name), j->of->members);
    ir_node *cell = stored_key(p, &b, j->of, ir_item(&b));
    ir_open_if(&b, ir_call(&b, IR_CALL, "mc_is_marked", IR_BOOL, IR_ARGS(ir_buffer(&b, j->marks), cell)));
    call_effect(&b, "mc_link_member",
                IR_ARGS(ir_buffer(&b, j->table), ir_buffer(&b, j->runs), ir_buffer(&b, j->next),
                        rank_of_item(p, &b, j->of->members), cell));
}

static void add_runs(planner *p, op_list *ops, const semi_join *j, const char *name) {
    ir_builder b, each;
    begin_block_kernel(p, ops, &b, FORMAT("%s_list", name), j->askers, MC_GROUP_THREADS, MC_GROUP_THREADS);
    ir_node *runs = ir_buffer(&b, j->runs), *list = ir_buffer(&b, j->list), *count = ir_count(&b, j->askers);
    ir_node *asker = items_of_block(&b, MC_GROUP_THREADS, MC_GROUP_THREADS, count, &each);
    call_effect(
        &each, "mc_find_owner",
        IR_ARGS(ir_buffer(&b, j->marks), ir_buffer(&b, j->table), runs, asker, cell_of_asker(p, &each, j, asker)));
    call_effect(&b, "mc_make_runs",
                IR_ARGS(runs, ir_buffer(&b, j->next), list, ir_buffer(&b, j->used), count, ir_item(&b)));
}

static void add_pruning(planner *p, op_list *ops, const semi_join *j, const char *name) {
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("%s_prune", name), j->askers);
    call_effect(&b, "mc_drop_dead_from_run",
                IR_ARGS(ir_buffer(&b, j->runs), ir_buffer(&b, j->list),
                        ir_buffer(&b, store_dead(p->store, j->of->members)->counts), ir_item(&b)));
}

/* The lists with and without the flagged dead are two indexes, as deaths invalidate only the second. */
void plan_semi_join(planner *p, semi_join *j) {
    const char *name = FORMAT("join_%s_with_%s", p->populations[j->askers].name, p->populations[j->of->members].name);
    const marked_cells *marked = arena_copy(p->c->arena, &(marked_cells){.of = j->of, .join = j}, sizeof *marked);
    derived_index all = {.kind = INDEX_MARKS, .population = j->askers, .marked = marked};
    derived_index living = {.kind = INDEX_GROUPING, .population = j->of->members, .grouping = j->of, .marked = marked};
    rewrite_questions(p, j);
    add_entering(p, &all.ops, j, name);
    (p->c->target->is_simt ? add_linking : add_linking_by_blocks)(p, &all.ops, j, name);
    add_runs(p, &all.ops, j, name);
    if (p->plans[j->of->members].keeps_dead) add_pruning(p, &living.ops, j, name);
    PUSH(p->c->arena, p->indexes, all);
    PUSH(p->c->arena, p->indexes, living);
}

bool uses_join(const phase *ph, const semi_join *j) {
    for (int i = 0; i < j->users.count; i++)
        if (j->users.items[i] == ph) return true;
    return false;
}
