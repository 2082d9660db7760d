#include "plan/neighbor_counts.h"

#include "builtins/cells.h"
#include "kernels/state.h"
#include "passes/pipelines.h"
#include "plan/index.h"
#include "store/neighbor_counts.h"

enum { THREADS = 256, WORDS_PER_BLOCK = 1024, PER_WORD = MC_COUNTERS_IN_WORD };

static ir_node *math(ir_builder *b, const char *name, ir_node *const *args) {
    return ir_call(b, IR_MATH, name, IR_INT, args);
}

static ir_node *counters_at_edges(ir_builder *b, const mc_population_description *grid, const neighbor_counts *n,
                                  ir_node *word) {
    ir_node *all = ir_int(b, 0);
    for (int64_t axis = 0, stride = 1; axis < grid->lattice.axes; stride *= cells_along(grid, (int)axis++)) {
        ir_node *period = ir_int(b, stride * cells_along(grid, (int)axis)),
                *margin = ir_int(b, stride * n->window.along);
        all =
            IR_OP(b, OR, all, math(b, "mc_counters_at_edge", IR_ARGS(word, ir_int(b, n->of->values), period, margin)));
    }
    return all;
}

/* It leaves out the words whose windows reach beyond the buffer. Theirs stay 0, which is unknown. */
static void add_stencil(planner *p, op_list *ops, const char *name, const neighbor_counts *n) {
    const occupancy *o = n->of;
    const mc_population_description *grid = &p->model->populations[o->of->keys.population];
    int64_t margin = (int64_t)n->window.offsets[n->window.count - 1] * o->values / PER_WORD + 1;
    int64_t words = (int64_t)cell_count(grid) * o->values / PER_WORD - 2 * margin;
    ir_builder block, each, *b = &each;
    begin_block_kernel(p, ops, &block, name, o->of->keys.population, THREADS, WORDS_PER_BLOCK * PER_WORD / o->values);
    if (words < 1) return;
    ir_node *index = items_of_block(&block, THREADS, WORDS_PER_BLOCK, ir_int(&block, words), b);
    ir_node *word = IR_OP(b, ADD, index, ir_int(b, margin)), *seen = counters_at_edges(b, grid, n, word);
    ir_node *bits = ir_int(b, n->bits), *most = ir_int(b, n->most), *sums[] = {ir_int(b, 0), ir_int(b, 0)};
    for (int i = 0; i < n->window.count; i++) {
        int64_t ahead = margin * PER_WORD + (int64_t)n->window.offsets[i] * o->values;
        ir_node *first = IR_OP(b, ADD, index, ir_int(b, ahead / PER_WORD));
        ir_node *counters = ir_call(b, IR_CALL, "mc_counters_at", IR_INT,
                                    IR_ARGS(ir_buffer(b, o->counters), first, ir_int(b, ahead % PER_WORD)));
        seen = IR_OP(b, OR, seen, counters);
        for (int half = 0; half < n->bits / MC_COUNTER_BITS; half++)
            sums[half] = math(b, "mc_plus_counters", IR_ARGS(sums[half], counters, bits, most, ir_bool(b, half)));
    }
    call_effect(b, "mc_store_window_sums", IR_ARGS(ir_buffer(b, n->sums), word, sums[0], sums[1], seen, bits, most));
}

void add_neighbor_counts(planner *p, op_list *ops, const char *name, const occupancy *o) {
    const neighbor_counts *n = o->around;
    add_stencil(p, ops, FORMAT("%s_stencil", name), n);
    ir_builder b;
    begin_kernel(p, ops, &b, name, o->of->members);
    ir_node *cell = IR_OP(&b, MAX, key_in_grouping(p, &b, o->of, ir_item(&b)), ir_int(&b, 0));
    ir_node *sums = ir_load(&b, ir_buffer_place(n->sums, 0, n->storage), cell, NULL, ir_storage_range(n->storage));
    ir_store(&b, neighbor_counts_place(o), ir_item(&b), NULL, sums);
}

/* Counts that are 0 are unknown. */
static void make_unknown(compilation *c, ir_block *block, int buffer, bool spares_first_pass) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = c, .block = block, .where = node->where};
        for (int side = 0; side < 2; side++) make_unknown(c, &node->body[side], buffer, spares_first_pass);
        if (node->op != IR_LOAD || node->place->buffer != buffer) {
            ir_append(block, node);
            continue;
        }
        ir_node *zero = ir_int(&b, 0), *counts = ir_load(&b, *node->place, node->arg[0], NULL, node->range);
        ir_node *pass =
            ir_input(&b, ir_buffer_place(MC_BUFFER_CONTROL, offsetof(mc_control, pass), IR_I32), IR_ANY_COUNT);
        node->replacement = spares_first_pass ? IR_OP(&b, SELECT, IR_OP(&b, EQ, pass, zero), counts, zero) : zero;
    }
}

typedef struct {
    int buffer;
    bool is_found;
} search;

static void note_read(ir_node *node, void *data) {
    search *s = data;
    s->is_found |= node->place && node->place->buffer == s->buffer;
}

static bool reads(const ir_kernel *kernel, int buffer) {
    search s = {.buffer = buffer};
    ir_walk(&kernel->body, note_read, &s);
    return s.is_found;
}

bool reads_neighbor_counts(const planner *p, const ir_kernel *kernel) {
    for (int i = 0; i < p->store->occupancies.count; i++)
        if (p->store->occupancies.items[i]->around && reads(kernel, p->store->occupancies.items[i]->counters))
            return true;
    return false;
}

void drop_neighbor_counts(planner *p, phase *ph) {
    for (int i = 0; i < p->store->occupancies.count; i++) {
        const occupancy *o = p->store->occupancies.items[i];
        if (!o->around || !user_of(ph, o->counters)) continue;
        bool by_reductions = false;
        for (int k = ph->first_kernel; k < ph->kernel; k++)
            by_reductions |= reads(&p->kernels.items[k]->ir, o->counters);
        if (by_reductions) continue;
        bool is_filtered = ph->filter && user_of(ph->filter, o->counters);
        make_unknown(p->c, &p->kernels.items[ph->kernel]->ir.body, o->counters, is_filtered);
        optimise_again(p->c, &p->kernels.items[ph->kernel]->ir);
        ph->buffer_users[o->counters] = NULL;
    }
}
