/* Commits deaths and births together. An agent that has at most one child of its own kind needs no counting pass: the
 * rule writes the child at the parent's slot in a second set of buffers, and flags the parent. One prefix sum over both
 * kinds of flags then places survivors and children alike; see kernels/algorithms/fates.c.
 *
 *     counting pass; make room; rule; append; scan the dead; move; recount   =>   rule; scan and make room; move */
#include "plan/fates.h"

#include "kernels/algorithms/fates.h"
#include "kernels/state.h"
#include "passes/passes.h"
#include "plan/builder.h"
#include "plan/layout.h"
#include "support/knobs.h"

enum { MOVING_THREADS = 256, MOVED_IN_BLOCK = 512 };

typedef struct {
    int words, tiles, totals;
    int parents; /* a flag for each agent */
} fate_buffers;

bool has_plain_ranks(const planner *p, int population) {
    for (int i = 0; i < p->model->population_count; i++)
        for (int k = 0; k < p->populations[i].field_count; k++)
            if (is_ref(&p->fields[i][k]) && p->fields[i][k].type.target == population) return false;
    return p->populations[population].kind == MC_AGENTS && !p->plans[population].sorted &&
           !integer_setting(p->c, "plain_indexes");
}

static fate_buffers buffers_of(planner *p, int population) {
    const char *name = p->populations[population].name;
    fate_buffers made;
    made.words = buffer_named(p, FORMAT("%s, fates", name), MC_HOLDS_KEYS, population, 1);
    made.tiles =
        buffer_named(p, FORMAT("%s, fates of tiles", name), MC_HOLDS_KEY_TILES, population, sizeof(mc_fate_sums));
    made.totals = buffer_named(p, FORMAT("%s, fates in all", name), MC_HOLDS_ONE, MC_NONE, sizeof(mc_fate_totals));
    made.parents = buffer_named(p, FORMAT("%s, parents", name), MC_HOLDS_KEYS, population, 1);
    return made;
}

/* Has the children's copy of the record in which that field lies. */
static int newborns_buffer(planner *p, int population, int field) {
    mc_buffer_plan own = p->store->buffers.items[p->fields[population][field].buffer].plan;
    return buffer_named(p, FORMAT("%s, newborn", own.name), own.holds, population, own.bytes);
}

typedef struct {
    planner *p;
    int population;
    const tally *births;
    ir_map is_place; /* of each node: whether it is a newborn's rank or id, or a part of one */
    bool is_possible;
} survey;

static bool *is_place(survey *s, const ir_node *node) { return ir_note(&s->is_place, node->id); }

static bool stores_id(const survey *s, const ir_node *node) {
    return node->op == IR_STORE && node->place->buffer == s->p->populations[s->population].ids;
}

/* A child's rank is not known yet, so it may serve only to store the child. */
static void note_use_of_place(ir_node *node, void *data) {
    survey *s = data;
    bool is_place_now = ir_calls(node, "mc_start_of") && node->arg[0]->place->buffer == s->births->local;
    bool stores_field = node->op == IR_STORE && node->integer == IR_NEWBORNS;
    for (int i = 0; i < node->arg_count; i++) {
        if (!*is_place(s, node->arg[i])) continue;
        is_place_now = node->op == IR_ADD;
        s->is_possible &= is_place_now || stores_id(s, node) || (stores_field && i == 0);
    }
    if (stores_field) s->is_possible &= node->place->field < s->p->populations[s->population].field_count;
    *is_place(s, node) = is_place_now;
}

/* The counting pass may do nothing but count, to at most 1. */
static void note_output(ir_node *node, void *data) {
    survey *s = data;
    if (!ir_has_effect(node)) return;
    s->is_possible &= node->op == IR_STORE && node->place->buffer == s->births->counts && node->arg[2]->range.high <= 1;
}

static void store_aside(ir_node *node, void *data) {
    const survey *s = data;
    if (node->op != IR_STORE || (node->integer != IR_NEWBORNS && !stores_id(s, node))) return;
    ir_builder b = {.c = s->p->c};
    ir_place place = *node->place;
    if (stores_id(s, node)) {
        place = ir_buffer_place(buffers_of(s->p, s->population).parents, 0, IR_U8);
        node->arg[2] = ir_int(&b, 1);
    } else {
        place.buffer = newborns_buffer(s->p, s->population, place.field);
        place.population = place.field = MC_NONE;
    }
    node->place = arena_copy(b.c->arena, &place, sizeof place);
    node->arg[0] = ir_item(&b);
    node->integer = IR_ANYONES;
}

static void drop_counting_pass(planner *p, phase *ph) {
    p->kernels.items[ph->counting_pass->kernel]->ir.body = (ir_block){0};
    int kept = 0;
    for (int i = 0; i < p->all.count; i++)
        if (p->all.items[i] != ph->counting_pass) p->all.items[kept++] = p->all.items[i];
    p->all.count = kept;
}

static void try_setting_aside(planner *p, phase *ph) {
    survey s = {p, ph->population, births_in(p, ph, ph->population), IR_MAP(p->c->arena, bool), true};
    if (!s.births || !has_plain_ranks(p, ph->population)) return;
    ir_kernel *kernel = &p->kernels.items[ph->kernel]->ir;
    ir_walk(&p->kernels.items[ph->counting_pass->kernel]->ir.body, note_output, &s);
    ir_walk(&kernel->body, note_use_of_place, &s);
    if (!s.is_possible) return;
    ir_walk(&kernel->body, store_aside, &s);
    remove_dead_code(p->c, kernel);
    drop_counting_pass(p, ph);
}

bool sets_newborns_aside(const planner *p, const phase *ph) {
    return births_in(p, ph, ph->population) && !p->kernels.items[ph->counting_pass->kernel]->ir.body.first;
}

void set_newborns_aside(planner *p) {
    for (const planned_rule *rule = p->rules.items; rule < p->rules.items + p->rules.count; rule++)
        if (!rule->parts[PART_WINNERS]) try_setting_aside(p, rule->parts[PART_BODY]);
}

void make_room(planner *p, ir_builder *b, const phase *ph, int newborn, ir_node *born) {
    const planned_kernel *parent = p->kernels.items[ph->kernel];
    const char *name = p->populations[newborn].name;
    planned_kernel *kernel = p->kernels.items[p->kernels.count - 1];
    kernel->pauses = true;
    kernel->owner = parent->owner;
    b->where = parent->ir.where;
    ir_node *control = ir_buffer(b, MC_BUFFER_CONTROL), *op = ir_make(b, IR_ARGUMENT, NULL);
    ir_node *fits =
        ir_call(b, IR_EFFECT, "mc_make_room", IR_BOOL, IR_ARGS(control, ir_population_header(b, newborn), born, op));
    ir_call(b, IR_CHECK, FORMAT("the %s would be too many: a population holds fewer than 2**31", name), IR_VOID,
            IR_ARGS(fits));
}

/* They are moved back from there, not swapped, so that the host always finds them in one buffer, even after a failure.
 */
static void copy_ids_out(planner *p, ir_builder *b, int population) {
    call_effect(b, "mc_copy_ids",
                IR_ARGS(ir_buffer(b, store_moving_ids(p->store, population)),
                        ir_buffer(b, p->populations[population].ids), ir_count(b, population), ir_item(b)));
}

static void add_counting(planner *p, op_list *ops, int population, const phase *parents, bool removes_dead) {
    fate_buffers buffers = buffers_of(p, population);
    ir_builder b;
    begin_block_kernel(p, ops, &b,
                       FORMAT("%s_%s_scan", removes_dead ? "compact" : "append", p->populations[population].name),
                       population, MC_SCAN_THREADS, MC_SCAN_TILE)
        ->over = MC_OVER_KEYS;
    if (removes_dead) copy_ids_out(p, &b, population);
    const char *function = !parents ? "deaths" : removes_dead ? "deaths_and_births" : "births";
    int dead = removes_dead ? store_dead(p->store, population)->counts : buffers.parents;
    ir_node *born = ir_call(&b, IR_EFFECT, FORMAT("mc_count_%s", function), IR_INT,
                            IR_ARGS(ir_population_header(&b, population), ir_buffer(&b, dead),
                                    ir_buffer(&b, parents ? buffers.parents : dead), ir_buffer(&b, buffers.words),
                                    ir_buffer(&b, buffers.tiles), ir_buffer(&b, buffers.totals), ir_item(&b)));
    if (!parents) return;
    ir_open_if(&b, IR_OP(&b, LE, ir_int(&b, 0), born));
    make_room(p, &b, parents, population, born);
}

static ir_node *flagged_before(ir_builder *b, const char *function, fate_buffers buffers, ir_node *rank) {
    ir_node *before =
        ir_call(b, IR_CALL, function, IR_INT, IR_ARGS(ir_buffer(b, buffers.words), ir_buffer(b, buffers.tiles), rank));
    before->range = IR_ANY_INDEX;
    return before;
}

#define TOTAL(b, buffers, member, storage, range)                                                                      \
    ir_input(b, ir_buffer_place((buffers).totals, offsetof(mc_fate_totals, member), storage), range)

/* The launch that moves a population's survivors, its children, or both. */
typedef struct {
    planner *p;
    op_list *ops;
    int population;
    fate_buffers buffers;
    bool has_births, removes_dead;
} mover;

static void move_survivor(const mover *m, ir_builder *b, ir_node *rank, ir_node *to) {
    const mc_population *moved = &m->p->populations[m->population];
    IR_OP(b, COPY, ir_buffer(b, moved->ids), to, ir_buffer(b, store_moving_ids(m->p->store, m->population)), rank);
    move_records(m->p, m->ops, b, m->population, moved->field_count, rank, to);
}

static void move_child(const mover *m, ir_builder *b, ir_node *parent, ir_node *born_before) {
    const mc_population *moved = &m->p->populations[m->population];
    ir_node *to = IR_OP(b, ADD, TOTAL(b, m->buffers, survivors, IR_I32, IR_ANY_COUNT), born_before);
    ir_node *id = IR_OP(b, ADD, TOTAL(b, m->buffers, first_id, IR_I64, ((ir_range){0, MC_MAX_ID})), born_before);
    ir_store(b, ir_buffer_place(moved->ids, 0, IR_I64), to, NULL, id);
    for (int i = 0; i < moved->field_count; i++) {
        int buffer = moved->fields[i].buffer;
        if (moved->fields[i].offset > 0) continue;
        IR_OP(b, COPY, ir_buffer(b, m->removes_dead ? store_partner(m->p->store, buffer) : buffer), to,
              ir_buffer(b, newborns_buffer(m->p, m->population, i)), parent);
    }
}

static void move_by_threads(const mover *m, ir_builder *b, ir_node *count) {
    ir_builder each, chosen;
    ir_node *rank = items_of_block(b, MOVING_THREADS, MOVED_IN_BLOCK, count, &each);
    ir_node *const *own = IR_ARGS(ir_buffer(b, m->buffers.words), rank);
    if (m->removes_dead) {
        ir_put_if(&each, ir_call(&each, IR_CALL, "mc_survives", IR_BOOL, own), &chosen);
        ir_node *dead_before = flagged_before(&chosen, "mc_dead_before", m->buffers, rank);
        move_survivor(m, &chosen, rank, IR_OP(&chosen, SUB, rank, dead_before));
    }
    if (!m->has_births) return;
    ir_put_if(&each, ir_call(&each, IR_CALL, "mc_is_parent", IR_BOOL, own), &chosen);
    move_child(m, &chosen, rank, flagged_before(&chosen, "mc_born_before", m->buffers, rank));
}

typedef struct {
    ir_node *first, *offsets, *length;
} agent_list;

static agent_list list_by_fate(const mover *m, ir_builder *b, ir_node *first, ir_node *end, bool parents) {
    agent_list list = {.first = first, .offsets = ir_put(b, ir_make(b, IR_LOCAL, NULL))};
    list.offsets->integer = MOVED_IN_BLOCK * sizeof(uint16_t);
    list.length = ir_call(b, IR_EFFECT, "mc_list_by_fate", IR_INT,
                          IR_ARGS(ir_buffer(b, m->buffers.words), first, end, list.offsets, ir_bool(b, parents)));
    list.length->range = (ir_range){0, MOVED_IN_BLOCK};
    return list;
}

/* Returns the place in the list. */
static ir_node *each_listed(ir_builder *b, agent_list list, ir_builder *inside, ir_node **rank) {
    ir_node *place = ir_put_for(b, ir_int(b, 0), IR_OP(b, SUB, list.length, ir_int(b, 1)), inside);
    ir_node *offset = ir_call(inside, IR_EFFECT, "mc_listed_offset", IR_INT, IR_ARGS(list.offsets, place));
    offset->range = (ir_range){0, MOVED_IN_BLOCK - 1};
    *rank = IR_OP(inside, ADD, list.first, offset);
    return place;
}

/* The CPU goes by lists, which need no branches. The children's records lie far apart, so it prefetches them first. */
static void move_by_lists(const mover *m, ir_builder *b, ir_node *count) {
    ir_builder each;
    ir_node *first = IR_OP(b, MUL, ir_item(b), ir_int(b, MOVED_IN_BLOCK)), *rank;
    ir_open_if(b, IR_OP(b, LT, first, count));
    ir_node *end = IR_OP(b, MIN, IR_OP(b, ADD, first, ir_int(b, MOVED_IN_BLOCK)), count);
    agent_list parents = m->has_births ? list_by_fate(m, b, first, end, true) : (agent_list){0};
    if (m->has_births) each_listed(b, parents, &each, &rank);
    for (int i = 0; m->has_births && i < m->p->populations[m->population].field_count; i++)
        if (m->p->fields[m->population][i].offset == 0)
            ir_access(&each, IR_PREFETCH, ir_words(newborns_buffer(m->p, m->population, i)),
                      IR_ARGS(rank, ir_int(b, 0)));
    if (m->removes_dead) {
        ir_node *start = IR_OP(b, SUB, first, flagged_before(b, "mc_dead_before", m->buffers, first));
        ir_node *place = each_listed(b, list_by_fate(m, b, first, end, false), &each, &rank);
        move_survivor(m, &each, rank, IR_OP(&each, ADD, start, place));
    }
    if (!m->has_births) return;
    ir_node *start = flagged_before(b, "mc_born_before", m->buffers, first),
            *place = each_listed(b, parents, &each, &rank);
    move_child(m, &each, rank, IR_OP(&each, ADD, start, place));
}

/* It takes the count from the totals, so one of its threads can change the header. */
static void add_move(const mover *m) {
    ir_builder b, first_block, once;
    planner *p = m->p;
    const char *name = FORMAT("%s_%s_move", m->removes_dead ? "compact" : "append", p->populations[m->population].name);
    begin_block_kernel(p, m->ops, &b, name, m->population, MOVING_THREADS, MOVED_IN_BLOCK);
    ir_put_if(&b, IR_OP(&b, EQ, ir_item(&b), ir_int(&b, 0)), &first_block);
    share_in_block(&first_block, MOVING_THREADS, 1, &once);
    call_effect(&once, "mc_recount_by_fates",
                IR_ARGS(ir_population_header(&b, m->population), ir_buffer(&b, m->buffers.totals)));
    (p->c->target->is_simt ? move_by_threads : move_by_lists)(m, &b,
                                                              TOTAL(&b, m->buffers, count, IR_I32, IR_ANY_COUNT));
}

op_list plan_fates(planner *p, int population, const phase *parents, bool removes_dead) {
    op_list ops = {0};
    p->populations[population].varies = true;
    add_counting(p, &ops, population, parents, removes_dead);
    add_move(&(mover){p, &ops, population, buffers_of(p, population), parents != NULL, removes_dead});
    return ops;
}
