/* Replicated persistent kernels. The loops over agents in a tiny model are too much work for one multiprocessor, and
 * all else in its step is too little to be worth dividing. So each of many blocks keeps a replica of the whole state in
 * its shared memory, and does all the light work. A rule with such loops is divided among them, with a warp for each
 * agent, and they exchange its results (runtime/kernels/algorithms/exchange.c).
 *
 *     flock; sort; metrics   =>   first block:  receive; sort; metrics
 *                                 each other:   flock, for its share; send; receive; sort
 *
 * The first block has no share. It alone computes the metrics and `stop_when`, and writes the state back. */
#include "kernels/algorithms/exchange.h"
#include "plan/builder.h"
#include "plan/persistent.h"

typedef struct {
    const planner *p;
    const ir_node *cell_count; /* the effect that enters the agent in its new cell, or NULL */
    divided_rule rule;
    bool has_other_effects;
} survey;

static const phase *phase_of(const planner *p, int kernel) {
    for (int i = 0; i < p->rules.count; i++)
        if (p->rules.items[i].parts[PART_BODY]->kernel == kernel) return p->rules.items[i].parts[PART_BODY];
    return NULL;
}

static void note_effect(ir_node *node, void *data) {
    survey *s = data;
    if (!ir_has_effect(node) || node == s->cell_count) return;
    if (node->op != IR_STORE || node->arg[0]->op != IR_ITEM) {
        s->has_other_effects = true;
        return;
    }
    for (int i = 0; i < s->rule.outputs.count; i++)
        if (s->rule.outputs.items[i] == node->place->buffer) return;
    const mc_buffer_plan *plan = &s->p->store->buffers.items[node->place->buffer].plan;
    s->has_other_effects |= plan->holds != MC_HOLDS_AGENTS;
    PUSH(s->p->c->arena, s->rule.outputs, node->place->buffer);
    s->rule.words += plan->bytes / piece_bytes(plan->bytes);
}

/* NULL unless all that the kernel does is to store a few words of each agent's own. */
static const divided_rule *as_divided(const planner *p, int number) {
    const planned_kernel *kernel = p->kernels.items[number];
    const phase *ph = phase_of(p, number);
    if (!ph || !kernel->warp_per_agent || kernel->order != MC_NONE || kernel->ir.listing || kernel->worklist.items)
        return NULL;
    const ir_node *last = kernel->ir.body.last;
    survey s = {.p = p, .cell_count = ph->counts_cells && last->op == IR_EFFECT ? last : NULL};
    ir_walk(&kernel->ir.body, note_effect, &s);
    if (s.has_other_effects || s.rule.words == 0 || s.rule.words > MC_MAX_EXCHANGED_WORDS) return NULL;
    return arena_copy(p->c->arena, &s.rule, sizeof s.rule);
}

bool can_divide(const planner *p, int kernel) { return as_divided(p, kernel) != NULL; }

static mc_op first_op_of_sort(const planner *p, int population) {
    const derived_index *index = p->indexes.items;
    while (index->kind != INDEX_SORT || index->population != population) index++;
    return index->ops.items[0];
}

/* The other blocks leave out all but the rules, so nothing else may move the agents. */
static bool suits_first_block(const planner *p, mc_routine part) {
    for (const mc_op *op = part.ops; op < part.ops + part.op_count; op++)
        if (op->kind == MC_SWAP || can_divide(p, op->first)) return false;
    return true;
}

/* A divided rule cannot count all agents into their new cells, so the sort's own kernel does that after it. */
bool divide_searches(planner *p, fused_plan *fused) {
    for (int i = 1; i < fused->part_count; i++)
        if (!suits_first_block(p, fused->parts[i])) return false;
    mc_routine *parts = arena_copy(p->c->arena, fused->parts, sizeof *parts * (size_t)fused->part_count);
    const mc_op *end = parts->ops + parts->op_count;
    op_list ops = {0};
    fused->divided = NEW_ARRAY(p->c->arena, const divided_rule *, p->kernels.count);
    for (const mc_op *op = parts->ops; op < end; op++) {
        PUSH(p->c->arena, ops, *op);
        const divided_rule *rule = op->kind == MC_LAUNCH ? as_divided(p, op->first) : NULL;
        if (!rule) continue;
        fused->divided[op->first] = rule;
        if (mc_exchange_bytes(rule->words) > fused->exchange_bytes)
            fused->exchange_bytes = mc_exchange_bytes(rule->words);
        const phase *ph = phase_of(p, op->first);
        while (op + 1 < end && op[1].kind == MC_SWAP) PUSH(p->c->arena, ops, *++op);
        if (ph->counts_cells) PUSH(p->c->arena, ops, first_op_of_sort(p, ph->population));
    }
    *parts = (mc_routine){ops.items, ops.count};
    fused->parts = parts;
    return fused->exchange_bytes > 0;
}
