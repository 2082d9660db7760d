/* Joins consecutive launches of one thread each, of which the first may be a collector's warp. Their work costs far
 * less than a launch does. They must serve the same rule, so that a profile can still tell where the time went.
 *
 *     collect; add to the environment; end the pass   =>   { if running: collect; if running: add; end the pass } */
#include "ir/copy.h"
#include "kernels/state.h"
#include "plan/scheduler.h"

/* A larger kernel is not worth compiling twice. */
enum { MAX_NODES = 200 };

static void weigh(ir_node *node, void *nodes) { *(int *)nodes += ir_is_loop(node) ? MAX_NODES + 1 : 1; }

static bool runs_once(const planner *p, mc_op op) {
    const ir_kernel *kernel = op.kind == MC_LAUNCH ? &p->kernels.items[op.first]->ir : NULL;
    if (!kernel || kernel->form != IR_PER_ITEM || kernel->listing || kernel->sorting) return false;
    return kernel->population == MC_NONE || p->populations[kernel->population].kind == MC_ENVIRONMENT;
}

static const planned_kernel *small_kernel(const planner *p, mc_op op, bool may_collect) {
    if (!runs_once(p, op) || op.second) return NULL;
    const planned_kernel *kernel = p->kernels.items[op.first];
    int nodes = 0;
    if (kernel->pauses || kernel->takes_turns || kernel->array_elements || kernel->accumulated_words) return NULL;
    if (kernel->worklist.items || !kernel->ir.body.first) return NULL;
    if (kernel->ir.helpers && (!may_collect || kernel->ir.body.first->op != IR_COLLECT)) return NULL;
    ir_walk(&kernel->ir.body, weigh, &nodes);
    return nodes <= MAX_NODES && kernel->purpose.name ? kernel : NULL;
}

/* An input is read when its kernel begins, and so would miss what the earlier parts have written. */
static bool load_inputs(ir_copier *copy, const ir_node *node) {
    for (int i = 0; i < node->arg_count; i++) {
        const ir_node *arg = node->arg[i];
        if (arg->op != IR_INPUT) continue;
        ir_node *load = ir_make(&copy->b, IR_LOAD, IR_ARGS(ir_int(&copy->b, 0), ir_int(&copy->b, 0)));
        load->place = arg->place;
        load->type = arg->type;
        load->range = arg->range;
        ir_substitute(copy, arg, ir_put(&copy->b, load));
    }
    return false;
}

static void append_part(ir_builder b, const planned_kernel *part) {
    if (!part->ir.helpers) ir_open_if(&b, IR_OP(&b, EQ, ir_item(&b), ir_int(&b, 0)));
    if (!part->ignores_halt) {
        ir_node *halt = ir_call(&b, IR_EFFECT, "mc_halt", IR_INT, IR_ARGS(ir_buffer(&b, MC_BUFFER_CONTROL)));
        ir_open_if(&b, IR_OP(&b, EQ, halt, ir_int(&b, MC_RUNNING)));
    }
    ir_copier copy = ir_new_copier(&b);
    copy.intercept = load_inputs;
    ir_copy_block(&copy, &part->ir.body);
}

static mc_op joined(planner *p, const mc_op *ops, int count) {
    const planned_kernel *first = p->kernels.items[ops[0].first], *last = p->kernels.items[ops[count - 1].first];
    ir_builder b;
    planned_kernel *kernel = begin_kernel(p, NULL, &b, FORMAT("%s_to_%s", first->ir.name, last->ir.name), MC_NONE);
    kernel->purpose = first->purpose;
    kernel->ir.helpers = first->ir.helpers;
    kernel->ir.where = first->ir.where;
    kernel->ignores_halt = true;
    for (int i = 0; i < count; i++) append_part(b, p->kernels.items[ops[i].first]);
    return (mc_op){MC_LAUNCH, p->kernels.count - 1, 0};
}

/* Of the run that starts with the first of these ops. */
static int length_of_run(const planner *p, const mc_op *ops, int most) {
    const planned_kernel *first = small_kernel(p, ops[0], true), *next;
    int length = 1;
    while (first && length < most && (next = small_kernel(p, ops[length], false)) &&
           next->purpose.name == first->purpose.name)
        length++;
    return length;
}

/* No run reaches into or out of a repeat. */
static void join_among(planner *p, op_list *out, const mc_op *ops, int count) {
    for (int i = 0, length; i < count; i += length) {
        int at = out->count;
        length = length_of_run(p, ops + i, count - i);
        mc_op op = length > 1 ? joined(p, ops + i, length) : ops[i];
        PUSH(p->c->arena, *out, op);
        if (op.kind != MC_REPEAT) continue;
        join_among(p, out, ops + i + 1, op.first);
        out->items[at].first = out->count - at - 1;
        length += op.first;
    }
}

void join_small_launches(scheduler *s) {
    /* An error must keep its owner. No knob may change the numbers of sites, so this is for all that could be joined.
     */
    for (const mc_op *op = s->ops.items; op < s->ops.items + s->ops.count; op++)
        if (runs_once(s->p, *op))
            fix_sites(s->p, s->p->kernels.items[op->first], &s->p->kernels.items[op->first]->ir.body);
    op_list out = {0};
    join_among(s->p, &out, s->ops.items, s->ops.count);
    s->ops = out;
}
