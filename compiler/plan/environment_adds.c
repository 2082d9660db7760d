/* Privatisation of Integer adds to the environment, where all agents would contend for one word. Each agent sums its
 * amounts in a variable, and hands that to the accumulators of a commutative reduction. Their collector makes one add.
 *
 *     env.add(eaten: 1) if hungry   =>   sum = 0; sum += 1 if hungry; accumulate sum   and then   env.add(eaten: total)
 */
#include "plan/accumulation.h"
#include "plan/builder.h"
#include "plan/steps.h"
#include "support/knobs.h"

#include <string.h>

/* So few do not repay the collector's launch. */
enum { FEW_AGENTS = 1 << 12 };
/* With at most so many amounts of 32 bits from each of fewer than 2**31 agents, a total fits 64 bits. */
enum { MAX_ADDS_BY_AGENT = 2 };

typedef struct {
    int totals; /* a buffer */
    ir_var *sum;
    int64_t bound; /* on the size of an agent's sum */
} private_sum;

typedef struct {
    planner *p;
    ir_block start; /* which clears the variables */
    private_sum sums[IR_MAX_ACCUMULATORS];
    int count;
} rewriter;

static bool adds_to_environment(const planner *p, const ir_node *node) {
    if (node->op != IR_EFFECT || strcmp(node->name, "mc_add_integer") != 0) return false;
    int receiver = p->store->buffers.items[node->arg[0]->place->buffer].plan.population;
    return p->populations[receiver].kind == MC_ENVIRONMENT && ir_fits_32_bits(node->arg[2]->range);
}

/* NULL if the add must stay as it is. */
static ir_var *sum_for(rewriter *r, const ir_node *add) {
    private_sum *own = r->sums;
    while (own < r->sums + r->count && own->totals != add->arg[0]->place->buffer) own++;
    if (own == r->sums + IR_MAX_ACCUMULATORS) return NULL;
    if (own == r->sums + r->count) {
        ir_builder b = {.c = r->p->c, .block = &r->start};
        r->sums[r->count++] = (private_sum){add->arg[0]->place->buffer, ir_var_with(&b, ir_int(&b, 0)), 0};
    }
    ir_range range = add->arg[2]->range;
    int64_t bound = own->bound + (-range.low > range.high ? -range.low : range.high);
    if (bound > MAX_ADDS_BY_AGENT * (int64_t)INT32_MAX) return NULL;
    own->bound = bound;
    return own->sum;
}

static void privatise_outside_loops(rewriter *r, ir_block *block) {
    ir_builder b = {.c = r->p->c, .block = block};
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_var *sum = adds_to_environment(r->p, node) ? sum_for(r, node) : NULL;
        b.where = node->where;
        if (sum) ir_set(&b, sum, NULL, IR_OP(&b, ADD, ir_get(&b, sum, NULL), node->arg[2]));
        else ir_append(block, node);
        for (int side = 0; side < 2 && !ir_is_loop(node); side++) privatise_outside_loops(r, &node->body[side]);
    }
}

static void add_collector(const rewriter *r, phase *ph) {
    planner *p = r->p;
    planned_kernel *kernel = p->kernels.items[ph->kernel], *collector = new_collector(p);
    ir_builder each = {.c = p->c, .block = &kernel->ir.body, .where = kernel->ir.where};
    ir_builder b = {.c = p->c, .block = &collector->ir.body};
    ir_node *totals[IR_MAX_ACCUMULATORS];
    for (int i = 0; i < r->count; i++) {
        ir_place word = ir_buffer_place(store_accumulators(p->store), sizeof(int64_t) * (size_t)i, IR_I64);
        ir_access(&each, IR_ACCUMULATE, word, IR_ARGS(ir_get(&each, r->sums[i].sum, NULL)))->integer = IR_ADD;
        totals[i] = ir_access(&b, IR_COLLECT, word, NULL);
        totals[i]->integer = IR_ADD;
    }
    ir_open_if(&b, IR_OP(&b, EQ, ir_item(&b), ir_int(&b, 0)));
    for (int i = 0; i < r->count; i++)
        call_effect(&b, "mc_add_integer", IR_ARGS(ir_buffer(&b, r->sums[i].totals), ir_int(&b, 0), totals[i]));
    kernel->accumulated_words = r->count;
    ph->collector = add_kernel(p, collector, FORMAT("%s_collect", kernel->ir.name));
    collector->purpose = kernel->purpose;
}

typedef struct {
    const planner *p;
    bool is_found;
} search;

static void note_add(ir_node *node, void *data) {
    search *s = data;
    s->is_found |= adds_to_environment(s->p, node);
}

static void privatise_in(planner *p, phase *ph) {
    if (!ph || ph->turns) return;
    planned_kernel *kernel = p->kernels.items[ph->kernel];
    search s = {.p = p};
    ir_walk(&kernel->ir.body, note_add, &s);
    if (!s.is_found || kernel->ir.form != IR_PER_ITEM || ir_block_ends(&kernel->ir.body)) return;
    int accumulators = store_accumulators(p->store);
    p->store->buffers.items[accumulators].is_kept = true; /* since no knob changes a buffer */
    if (!KNOB(p->c, kernel->ir.name, "private_adds", expected_count(p->c, ph->population) > FEW_AGENTS, 0, 1)) return;
    rewriter r = {.p = p};
    privatise_outside_loops(&r, &kernel->ir.body);
    if (!r.count) return;
    ir_splice(&r.start, kernel->ir.body);
    kernel->ir.body = r.start;
    add_collector(&r, ph);
}

void privatise_environment_adds(planner *p) {
    for (const planned_rule *rule = p->rules.items; rule < p->rules.items + p->rules.count; rule++) {
        privatise_in(p, rule->parts[PART_BODY]);
        privatise_in(p, rule->parts[PART_WINNERS]);
    }
}
