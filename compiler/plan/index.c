/* The spatial index, known as a cell list or uniform grid: the buffers and kernels of a counting sort that puts a
 * population's records in cell order. They call runtime/kernels/algorithms/index.c.
 *
 *     count the agents in each cell => prefix sum => scatter their ranks => gather their records
 *
 * Where agents crowd, further steps fit the cells to them and sort the fullest; see crowded_index.c there. */
#include "plan/index.h"
#include "builtins/cells.h"
#include "kernels/algorithms/index.h"
#include "support/knobs.h"

_Static_assert(MC_MAX_NEVER_FITTED >= MC_MAX_FUSED_AGENTS, "a fused kernel takes none of the steps for crowds");

static ir_node *index_of(const planner *p, ir_builder *b, int population) {
    return ir_buffer(b, store_index(p->store, population));
}

ir_node *cells_in_index(const planner *p, ir_builder *b, int population) {
    return ir_input(
        b, ir_buffer_place(store_index(p->store, population), offsetof(mc_index, cells.cut.cell_count), IR_I32),
        IR_ANY_COUNT);
}

void add_cell_count(planner *p, ir_builder *b, int population, ir_node *const *at) {
    const population_plan *planned = &p->plans[population];
    ir_node *cell = cell_in_even_cut(b, population, &p->populations[population].space, at);
    ir_place is_fitted =
        ir_buffer_place(store_index(p->store, population), offsetof(mc_index, cells.cut.is_fitted), IR_I32);
    call_effect(b, "mc_index_enter",
                IR_ARGS(ir_input(b, is_fitted, (ir_range){0, 1}), ir_buffer(b, planned->cells.counts),
                        ir_buffer(b, planned->tickets), ir_item(b), cell));
}

static void load_position(const planner *p, ir_builder *b, int population, ir_node *agent_slot, ir_node **at) {
    int axes = p->populations[population].space.axes;
    for (int axis = 0; axis < MC_MAX_AXES; axis++)
        at[axis] = axis < axes ? load_placed(p, b, population, 0, axis, agent_slot) : ir_real(b, 0);
}

ir_node *cell_of_slot(const planner *p, ir_builder *b, int population, ir_node *slot) {
    ir_node *at[MC_MAX_AXES];
    load_position(p, b, population, slot, at);
    return cell_in_index(b, index_of(p, b, population), &p->populations[population].space, at);
}

/* Agents arrive from several rows of cells, in no pattern that a CPU's prefetcher follows. */
static void prefetch_later_arrival(planner *p, ir_builder *b, int population) {
    enum { AHEAD = 48 };
    ir_node *last = IR_OP(b, SUB, ir_count(b, population), ir_int(b, 1));
    ir_node *later = IR_OP(b, MIN, IR_OP(b, ADD, ir_item(b), ir_int(b, AHEAD)), last);
    ir_node *slot = ir_load(b, ir_buffer_place(p->plans[population].arrivals, 4, IR_I32), later, NULL, IR_ANY_INDEX);
    ir_access(b, IR_PREFETCH, ir_words(p->fields[population][0].buffer), IR_ARGS(slot, ir_int(b, 0)));
}

static void add_gather(planner *p, op_list *ops, ir_builder *b, int population) {
    const population_plan *planned = &p->plans[population];
    int ranks = p->populations[population].ranks;
    if (p->c->target->needs_prefetch) prefetch_later_arrival(p, b, population);
    ir_node *rank = ir_load(b, ir_words(planned->arrivals), ir_item(b), NULL, IR_ANY_INDEX);
    ir_node *from = ir_load(b, ir_buffer_place(planned->arrivals, 4, IR_I32), ir_item(b), NULL, IR_ANY_INDEX);
    ir_node *at[MC_MAX_AXES];
    load_position(p, b, population, from, at);
    ir_node *cell = cell_in_index(b, index_of(p, b, population), &p->populations[population].space, at);
    ir_node *to = ir_call(b, IR_CALL, "mc_index_place", IR_INT,
                          IR_ARGS(index_of(p, b, population), ir_buffer(b, planned->starts),
                                  ir_buffer(b, planned->arrivals), cell, rank, ir_item(b)));
    ir_store(b, ir_words(store_partner(p->store, ranks)), to, NULL, rank);
    if (planned->is_prefiltered) add_coarse_position(p, b, population, at, to);
    add_swap(p, ops, ranks);
    move_records(p, ops, b, population, all_fields(p, population), from, to);
}

static void add_scan(planner *p, op_list *ops, int population, bool merges) {
    const population_plan *planned = &p->plans[population];
    ir_builder b;
    begin_scan(p, ops, &b, FORMAT("index_%s_scan", p->populations[population].name), &planned->cells, MC_OVER_CELLS);
    call_effect(&b, "mc_index_plan_steps",
                IR_ARGS(index_of(p, &b, population), ir_population_header(&b, population), ir_bool(&b, merges)));
    if (planned->is_prefiltered) add_coarseness(p, &b, population);

    /* The survey goes in front, because the scan clears the counts. */
    ir_block *body = &p->kernels.items[p->kernels.count - 1]->ir.body, scan = *body;
    *(b.block = body) = (ir_block){0};
    call_effect(&b, "mc_index_survey",
                IR_ARGS(index_of(p, &b, population), ir_buffer(&b, planned->cells.counts),
                        ir_population_header(&b, population), ir_item(&b)));
    ir_splice(body, scan);
}

/* What takes the scan's place in a GPU's fused kernel. Returns its number. */
static int add_scan_of_few(planner *p, int population) {
    const population_plan *planned = &p->plans[population];
    ir_builder b;
    planned_kernel *kernel =
        begin_kernel(p, NULL, &b, FORMAT("index_%s_scan_few", p->populations[population].name), population);
    kernel->over = MC_OVER_ONE;
    kernel->ir.helpers = p->c->target->warp_width - 1;
    call_on_sums(&b, IR_EFFECT, "mc_index_scan_few", &planned->cells,
                 IR_ARGS(ir_buffer(&b, planned->cells.counts), ir_item(&b)));
    ir_open_if(&b, IR_OP(&b, EQ, ir_item(&b), ir_int(&b, 0)));
    call_effect(&b, "mc_index_keep_even", IR_ARGS(index_of(p, &b, population), ir_population_header(&b, population)));
    if (planned->is_prefiltered) add_coarseness(p, &b, population);
    return p->kernels.count - 1;
}

/* With several agents to a thread, a smaller population would leave most multiprocessors without a block. */
static int choose_coarsening(const planner *p, const char *scatter, int population) {
    enum { MAX_UNCOARSENED = 1 << 18, FACTOR = MC_MERGING_TILE / MC_FITTING_THREADS };
    return KNOB(p->c, scatter, "coarsen", expected_count(p->c, population) > MAX_UNCOARSENED ? FACTOR : 1, 1, FACTOR);
}

/* These two return their kernel's number. */
static int add_scatter(planner *p, int population, const char *name) {
    const population_plan *planned = &p->plans[population];
    ir_builder b;
    begin_kernel(p, NULL, &b, FORMAT("index_%s_%s", p->populations[population].name, name), population);
    call_on_sums(&b, IR_EFFECT, "mc_index_scatter", &planned->cells,
                 IR_ARGS(ir_buffer(&b, planned->tickets), ir_buffer(&b, p->populations[population].ranks),
                         ir_buffer(&b, planned->arrivals), ir_item(&b)));
    call_on_sums(
        &b, IR_EFFECT, "mc_index_publish", &planned->cells,
        IR_ARGS(index_of(p, &b, population), ir_count(&b, population), ir_buffer(&b, planned->starts), ir_item(&b)));
    return p->kernels.count - 1;
}

static int add_crowded_steps(planner *p, int population, bool merges) {
    const population_plan *planned = &p->plans[population];
    const mc_population *agents = &p->populations[population];
    ir_builder b;
    const char *name = FORMAT("index_%s_%s", agents->name, merges ? "scatter" : "crowds");
    int coarsening = merges ? choose_coarsening(p, name, population) : 1;
    planned_kernel *kernel = begin_block_kernel(p, NULL, &b, name, population, MC_FITTING_THREADS,
                                                merges ? coarsening * MC_FITTING_THREADS : MC_SORTING_TILE);
    kernel->max_blocks = merges ? 0 : MC_SORTING_BLOCKS;
    kernel->is_cooperative = p->c->target->is_simt;
    ir_node *job = ir_put(&b, ir_make(&b, IR_LOCAL, NULL));
    job->integer = sizeof(mc_index_job);
    call_on_sums(&b, IR_EFFECT, "mc_index_give_tally", &planned->cells,
                 IR_ARGS(job, ir_buffer(&b, planned->cells.counts), ir_buffer(&b, planned->cells.state)));
    call_effect(&b, "mc_index_give_buffers",
                IR_ARGS(job, index_of(p, &b, population), ir_buffer(&b, planned->starts),
                        ir_buffer(&b, planned->tickets), ir_buffer(&b, planned->arrivals),
                        ir_buffer(&b, agents->ranks)));
    const mc_field *position = &p->fields[population][0];
    call_effect(&b, "mc_index_give_agents",
                IR_ARGS(job, ir_count(&b, population), ir_buffer(&b, position->buffer), ir_int(&b, position->offset),
                        ir_int(&b, p->store->buffers.items[position->buffer].plan.bytes),
                        ir_int(&b, agents->space.axes), ir_bool(&b, p->model->precision == MC_DOUBLE)));
    for (int axis = 0; axis < MC_MAX_AXES; axis++)
        call_effect(&b, "mc_index_give_axis",
                    IR_ARGS(job, ir_int(&b, axis), ir_real(&b, agents->space.origin[axis]),
                            ir_real(&b, agents->space.size[axis])));
    ir_node *has_adopted =
        ir_call(&b, IR_EFFECT, "mc_index_step_in", IR_BOOL,
                IR_ARGS(job, ir_make(&b, IR_ARGUMENT, NULL), ir_item(&b), ir_bool(&b, merges), ir_int(&b, coarsening)));
    if (planned->is_prefiltered) {
        ir_open_if(&b, has_adopted);
        add_coarseness(p, &b, population);
    }
    return p->kernels.count - 1;
}

/* All that comes between the scan and the gather. A population that fits a fused kernel only ever scatters. */
static void add_ordering(planner *p, op_list *ops, int population, bool merges) {
    int scan = p->kernels.count - 1, steps = add_crowded_steps(p, population, merges);
    if (p->c->target->is_simt) {
        add_launch(p, ops, steps, 0);
        if (expected_count(p->c, population) <= MC_MAX_FUSED_AGENTS) {
            int short_scan = add_scan_of_few(p, population), scatter = add_scatter(p, population, "scatter_few");
            p->kernels.items[scan]->when_fused = short_scan;
            p->kernels.items[steps]->when_fused = scatter;
        }
        return;
    }
    for (int step = MC_INDEX_SAMPLE; step <= MC_INDEX_SCAN; step++) add_launch(p, ops, steps, step);
    add_launch(p, ops, merges ? steps : add_scatter(p, population, "scatter"), merges ? MC_INDEX_SCATTER : 0);
    for (int i = 0; i < (merges ? MC_MAX_MERGES : 1); i++)
        add_launch(p, ops, steps, merges ? MC_INDEX_MERGE : MC_INDEX_SORT);
}

/* The count comes first, so that a rule which has done it can skip it. */
static op_list plan_sort(planner *p, int population) {
    const char *name = p->populations[population].name;
    op_list ops = {0};
    ir_builder b;
    ir_node *at[MC_MAX_AXES];
    begin_kernel(p, &ops, &b, FORMAT("index_%s_count", name), population);
    load_position(p, &b, population, ir_item(&b), at);
    add_cell_count(p, &b, population, at);

    bool merges = p->c->target->is_simt || integer_setting(p->c, "merge_long_cells");
    add_scan(p, &ops, population, merges);
    add_ordering(p, &ops, population, merges);

    begin_kernel(p, &ops, &b, FORMAT("index_%s_gather", name), population);
    add_gather(p, &ops, &b, population);
    return ops;
}

static int add(planner *p, int population, const char *what, mc_holds holds, int bytes) {
    return store_buffer(p->store, FORMAT("%s %s", p->populations[population].name, what), holds,
                        holds == MC_HOLDS_ONE ? MC_NONE : population, bytes);
}

void declare_index(planner *p, int population) {
    population_plan *planned = &p->plans[population];
    bool by_rank = false;
    for (int i = 0; i < p->all.count; i++) {
        planned->sorted |= p->all.items[i]->uses[population].near;
        by_rank |= p->all.items[i]->uses[population].by_rank;
    }
    planned->slots = planned->coarse = planned->coarseness = MC_NONE;
    if (!planned->sorted) return;

    p->populations[population].ranks = store_ranks(p->store, population);
    store_index(p->store, population);
    planned->starts = add(p, population, "cell starts", MC_HOLDS_CELLS, 4);
    planned->cells =
        store_tally(p->store, FORMAT("%s by cell", p->populations[population].name), population, MC_HOLDS_CELLS);
    planned->tickets = add(p, population, "tickets", MC_HOLDS_AGENTS, 8);
    planned->arrivals = add(p, population, "arrivals", MC_HOLDS_AGENTS, 8);
    if (by_rank) planned->slots = add(p, population, "slots", MC_HOLDS_AGENTS, 4);
    if (p->populations[population].space.axes == 1) return;
    planned->coarse = add(p, population, "coarse positions", MC_HOLDS_AGENTS, 4);
    planned->coarseness = add(p, population, "coarse units", MC_HOLDS_ONE, sizeof(mc_coarseness));
}

void plan_index(planner *p, int population) {
    const population_plan *planned = &p->plans[population];
    if (!planned->sorted) return;
    set_purpose(p, FORMAT("neighbour index of %s", p->populations[population].name), NULL);
    PUSH(p->c->arena, p->indexes,
         (derived_index){.kind = INDEX_SORT, .population = population, .ops = plan_sort(p, population)});
    if (planned->slots == MC_NONE) return;
    derived_index slots = {.kind = INDEX_SLOTS, .population = population};
    ir_builder b;
    begin_kernel(p, &slots.ops, &b, FORMAT("index_%s_slots", p->populations[population].name), population);
    ir_store(&b, ir_words(planned->slots), rank_of_item(p, &b, population), NULL, ir_item(&b));
    PUSH(p->c->arena, p->indexes, slots);
}
