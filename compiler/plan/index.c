/* The buffers and kernels that sort a population by cell; see runtime/kernels/device/index.c. */
#include "plan/planner.h"

typedef struct {
    planner *p;
    int population;
    const char *name;
    tally cells;
    int tickets, arrivals;
    ir_builder b;
} sorter;

#define BUFFER(number) ir_buffer(&s->b, number)

static void begin(sorter *s, op_list *ops, const char *job) {
    planner *p = s->p;
    begin_kernel(p, ops, &s->b, FORMAT("index_%s_%s", s->name, job), s->population);
}

static ir_node *arrival_word(sorter *s, size_t offset) {
    return ir_load(&s->b, ir_buffer_place(s->arrivals, offset, IR_I32), ir_item(&s->b), NULL, IR_ANY_INDEX);
}

static ir_node *cell_of(sorter *s, ir_node *agent_slot) {
    int axes = s->p->populations[s->population].space.axes;
    ir_node *at[MC_MAX_AXES];
    for (int axis = 0; axis < MC_MAX_AXES; axis++)
        at[axis] = axis < axes ? load_placed(s->p, &s->b, s->population, 0, axis, agent_slot) : ir_real(&s->b, 0);
    return ir_call(&s->b, IR_CALL, ir_for_precision(s->p->c, "mc_cell_at"), IR_INT,
                   IR_ARGS(ir_census(&s->b, s->population), ir_int(&s->b, axes), at[0], at[1], at[2]));
}

static op_list plan_sort(sorter *s, int starts) {
    planner *p = s->p;
    int ranks = p->populations[s->population].ranks;
    op_list ops = {0};
    begin(s, &ops, "count");
    ir_node *item = ir_item(&s->b);
    call_effect(&s->b, "mc_index_enter", IR_ARGS(BUFFER(s->cells.counts), BUFFER(s->tickets), item, cell_of(s, item)));

    begin_scan(p, &ops, &s->b, FORMAT("index_%s_scan", s->name), &s->cells, MC_OVER_CELLS);

    begin(s, &ops, "scatter");
    call_on_sums(&s->b, IR_EFFECT, "mc_index_scatter", &s->cells,
                 IR_ARGS(BUFFER(s->tickets), BUFFER(ranks), BUFFER(s->arrivals), item));
    call_on_sums(&s->b, IR_EFFECT, "mc_index_publish", &s->cells,
                 IR_ARGS(ir_census(&s->b, s->population), BUFFER(starts), item));

    begin(s, &ops, "gather");
    ir_node *rank = arrival_word(s, 0), *from = arrival_word(s, 4);
    ir_node *to = ir_call(&s->b, IR_CALL, "mc_index_place", IR_INT,
                          IR_ARGS(BUFFER(starts), BUFFER(s->arrivals), cell_of(s, from), rank));
    ir_store(&s->b, ir_buffer_place(store_partner(p->store, ranks), 0, IR_I32), to, NULL, rank);
    add_swap(p, &ops, ranks);
    move_records(p, &ops, &s->b, s->population, from, to);
    return ops;
}

static int add(const sorter *s, const char *what, mc_holds holds, int bytes) {
    planner *p = s->p;
    return store_buffer(p->store, FORMAT("%s %s", s->name, what), holds, s->population, bytes);
}

void plan_index(planner *p, int population) {
    population_plan *planned = &p->plans[population];
    bool by_rank = false;
    for (int i = 0; i < p->all.count; i++) {
        planned->sorted |= p->all.items[i]->uses[population].near;
        by_rank |= p->all.items[i]->uses[population].by_rank;
    }
    if (!planned->sorted) return;

    sorter s = {.p = p, .population = population, .name = p->populations[population].name};
    set_purpose(p, FORMAT("neighbour index of %s", s.name), NULL);
    p->populations[population].ranks = store_ranks(p->store, population);
    planned->starts = add(&s, "cell starts", MC_HOLDS_CELLS, 4);
    s.cells = store_tally(p->store, FORMAT("%s by cell", s.name), population, MC_HOLDS_CELLS);
    s.tickets = add(&s, "tickets", MC_HOLDS_AGENTS, 8);
    s.arrivals = add(&s, "arrivals", MC_HOLDS_AGENTS, 8);
    PUSH(p->c->arena, p->aids, (aid){AID_SORT, population, NULL, plan_sort(&s, planned->starts)});
    if (!by_rank) return;
    aid slots = {.kind = AID_SLOTS, .population = population};
    planned->slots = add(&s, "slots", MC_HOLDS_AGENTS, 4);
    begin(&s, &slots.ops, "slots");
    ir_store(&s.b, ir_buffer_place(planned->slots, 0, IR_I32), rank_of_item(p, &s.b, population), NULL, ir_item(&s.b));
    PUSH(p->c->arena, p->aids, slots);
}
