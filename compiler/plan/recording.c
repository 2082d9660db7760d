/* Schedules the metrics for a row. Each ends in a kernel of one thread that turns its reductions into a value, and a
 * launch costs far more than that. So consecutive ones are joined, and the last also appends the row.
 *
 *     reduce a; metric a; reduce b; metric b; append the row   =>   reduce a; reduce b; { a; b; append the row } */
#include "ir/copy.h"
#include "plan/scheduler.h"

/* A larger kernel is not worth compiling twice. */
enum { MAX_NODES = 200, MAX_JOINED_NODES = 2000 };

typedef struct {
    scheduler *s;
    phase_list waiting; /* the metrics whose own kernels have not been launched yet */
    int nodes;
} recorder;

static void weigh(ir_node *node, void *nodes) {
    bool only_writes_row = !ir_has_effect(node) || (node->op == IR_STORE && node->place->buffer == MC_BUFFER_ROW);
    *(int *)nodes += only_writes_row && !ir_is_loop(node) ? 1 : MAX_NODES + 1;
}

static int weight_of(const planned_kernel *kernel) {
    int nodes = kernel->ir.helpers || kernel->array_elements ? MAX_NODES + 1 : 0;
    ir_walk(&kernel->ir.body, weigh, &nodes);
    return nodes;
}

/* Others, such as sorts, may reuse the buffers that a waiting metric has yet to read. */
static bool has_buffers_to_itself(const planner *p, const phase *ph) {
    for (int i = ph->first_kernel; i < ph->kernel; i++) {
        const planned_kernel *kernel = p->kernels.items[i];
        bool collects = i > ph->first_kernel && p->kernels.items[i - 1]->accumulated_words;
        bool is_tree = kernel->ir.form == IR_REDUCTION_PART || kernel->ir.form == IR_REDUCTION_MERGE;
        if (!is_tree && !kernel->accumulated_words && !collects) return false;
    }
    return true;
}

/* Launches the waiting metrics as one kernel, and points `b` at its end. */
static void join_waiting(recorder *r, ir_builder *b, const char *name) {
    planner *p = r->s->p;
    planned_kernel *joined = begin_kernel(p, &r->s->ops, b, name, MC_NONE);
    if (r->waiting.count == 1) joined->purpose = p->kernels.items[r->waiting.items[0]->kernel]->purpose;
    else if (r->waiting.count) joined->purpose = (mc_purpose){.name = "metrics"};
    for (int i = 0; i < r->waiting.count; i++) {
        const planned_kernel *metric = p->kernels.items[r->waiting.items[i]->kernel];
        ir_block copied = {0};
        ir_copier copy = ir_new_copier(&(ir_builder){.c = p->c, .block = &copied});
        ir_copy_block(&copy, &metric->ir.body);
        fix_sites(p, metric, &copied); /* so that an error still names the metric */
        ir_splice(b->block, copied);
        joined->ir.where = metric->ir.where;
    }
    r->waiting.count = r->nodes = 0;
}

static void launch_waiting(recorder *r) {
    if (r->waiting.count > 1) join_waiting(r, &(ir_builder){0}, "metrics");
    if (r->waiting.count) add_launches(r->s, r->waiting.items[0]->kernel);
    r->waiting.count = r->nodes = 0;
}

void add_row(scheduler *s) {
    planner *p = s->p;
    recorder r = {.s = s};
    for (int i = 0; i < p->measures.count; i++) {
        phase *ph = p->measures.items[i];
        int nodes = weight_of(p->kernels.items[ph->kernel]);
        if (nodes > MAX_NODES || r.nodes + nodes > MAX_JOINED_NODES || !has_buffers_to_itself(p, ph))
            launch_waiting(&r);
        for (int k = ph->first_kernel; k < ph->kernel; k++) add_launches(s, k);
        PUSH(p->c->arena, r.waiting, ph);
        r.nodes += nodes;
        if (nodes > MAX_NODES) launch_waiting(&r);
    }
    ir_builder b;
    join_waiting(&r, &b, "record_metrics");
    ir_node *row = ir_call(&b, IR_EFFECT, "mc_next_row", IR_INT, IR_ARGS(ir_buffer(&b, MC_BUFFER_CONTROL)));
    IR_OP(&b, COPY, ir_buffer(&b, MC_BUFFER_ROWS), row, ir_buffer(&b, MC_BUFFER_ROW), ir_int(&b, 0));
}
