#include "plan/claim_filter.h"

#include "ir/copy.h"
#include "kernels/state.h"
#include "passes/pipelines.h"
#include "plan/layout.h"
#include "store/neighbor_counts.h"

/* In instructions. A flagged agent pays for the filter's code twice. */
enum { MAX_COST = 250 };

typedef struct {
    planner *p;
    ir_place flags;
    ir_node *whole; /* a scope around the filter */
    int cost;
    bool may_leave_out;
} slicer;

/* The filter runs before the rule's hoisted reductions, so it cannot read their results. */
static bool is_ready(const slicer *s, const ir_place *place) {
    const store *buffers = s->p->store;
    for (int i = 0; i < buffers->occupancies.count; i++)
        if (buffers->occupancies.items[i]->around && buffers->occupancies.items[i]->counters == place->buffer)
            return true;
    if (place->table || place->field != MC_NONE || place->buffer < MC_FIXED_BUFFERS) return true;
    mc_holds holds = buffers->buffers.items[place->buffer].plan.holds;
    return holds == MC_HOLDS_PARAM || holds == MC_HOLDS_IDS;
}

static bool is_cheap(slicer *s, const ir_node *node) {
    for (int i = 0; i < node->arg_count; i++)
        if (ir_nature_of(node->arg[i]) == IR_LEAF && node->arg[i]->place && !is_ready(s, node->arg[i]->place))
            return false;
    if (node->op == IR_LOAD) return is_ready(s, node->place) && (node->arg[0]->op == IR_ITEM || node->is_uniform);
    if (node->var) return !node->var->length;
    if (node->op == IR_IF || node->op == IR_SCOPE || node->op == IR_EXIT) return true;
    int cost = 1 + cost_of_speculating(node);
    if (ir_nature_of(node) == IR_STATEMENT || s->cost + cost > MAX_COST) return false;
    s->cost += cost;
    return true;
}

static bool is_pass_number(const ir_node *node) {
    return node->op == IR_INPUT && node->place->buffer == MC_BUFFER_CONTROL &&
           node->place->offset == offsetof(mc_control, pass);
}

static bool stores_flag(const slicer *s, const ir_node *node) {
    return node->op == IR_STORE && node->place->buffer == s->flags.buffer;
}

/* A claim has effects, so an agent that comes to store its flag without any has made none. */
static bool slice_node(ir_copier *copy, const ir_node *node) {
    slicer *s = copy->data;
    ir_builder *b = &copy->b;
    if (ir_block_ends(b->block)) return true;
    for (int i = 0; i < node->arg_count; i++)
        if (is_pass_number(node->arg[i])) ir_substitute(copy, node->arg[i], ir_int(b, 0));
    if (stores_flag(s, node)) return true;
    if (is_cheap(s, node)) return false;
    ir_store(b, s->flags, ir_item(b), NULL, ir_int(b, 1));
    ir_exit(b, s->whole);
    b->unreachable = false;
    return true;
}

static void note_clearing(ir_node *node, void *data) {
    slicer *s = data;
    s->may_leave_out |= stores_flag(s, node) && !ir_is_constant(node->arg[2], 1);
}

ir_kernel *slice_claim_filter(planner *p, const planned_rule *rule) {
    const phase *body = rule->parts[PART_BODY];
    const planned_kernel *whole = p->kernels.items[body->kernel];
    if (rule->described->times || rule->described->until_stable || body->counting_pass || body->swapped.count)
        return NULL;
    ir_kernel *filter = ir_new_kernel(p->c, body->population);
    filter->name = FORMAT("%s_filter", whole->ir.name);
    filter->where = whole->ir.where;
    slicer s = {.p = p, .flags = placed_field(p, field_place(p->store, body->population, rule->claim_field))};
    ir_builder b = {.c = p->c, .block = &filter->body, .where = whole->ir.where}, inside;
    s.whole = ir_put_scope(&b, &inside);
    ir_copier copy = ir_new_copier(&inside);
    copy.intercept = slice_node;
    copy.data = &s;
    ir_copy_block(&copy, &whole->ir.body);
    if (ir_block_ends(inside.block)) return NULL;
    ir_store(&inside, s.flags, ir_item(&inside), NULL, ir_int(&inside, 0));
    optimise_again(p->c, filter);
    ir_walk(&filter->body, note_clearing, &s);
    return s.may_leave_out ? filter : NULL;
}

void add_claim_filter(planner *p, phase *body, const ir_kernel *filter) {
    planned_kernel *kernel = new_kernel(p, body->population);
    kernel->ir = *filter;
    kernel->owner = p->kernels.items[body->kernel]->owner;
    p->purpose = p->kernels.items[body->kernel]->purpose;
    phase *ph = NEW(p->c->arena, phase);
    ph->population = body->population;
    ph->first_kernel = ph->kernel = add_kernel(p, kernel, filter->name);
    find_effects(p, ph);
    for (int i = 0; i < p->store->occupancies.count; i++) {
        const occupancy *o = p->store->occupancies.items[i];
        if (o->around && user_of(ph, o->counters)) ph->buffer_users[o->around->of->counters] = user_of(ph, o->counters);
    }
    PUSH(p->c->arena, p->all, ph);
    body->filter = ph;
}
