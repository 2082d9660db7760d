/* Launch fusion and persistent kernels. For a tiny model a launch costs more than the work in it, so consecutive
 * launches become one kernel of one block. If that covers a whole step, the kernel is persistent: it runs many steps
 * by itself.
 *
 *     launch a; launch b; launch c   =>   launch { a; barrier; b; barrier; c } */
#include "plan/persistent.h"
#include "ir/loops.h"
#include "kernels/state.h"
#include "plan/builder.h"
#include "plan/steps.h"
#include "support/knobs.h"

enum { NO_FUSION, WITHOUT_SEARCHES, WITH_SEARCHES };

/* Fused code is compiled a second time, so its size is limited. A reduction keeps its state in registers. */
enum { MAX_NODES = 2000, NODES_PER_LAUNCH = 40, MAX_STATE_WORDS = 20, MAX_BUFFERS = 400 };

typedef struct {
    planner *p;
    int level;    /* the knob's value */
    int nodes;    /* fused so far */
    bool divides; /* its searches among replicas */
    LIST(mc_fusion) made;
} fuser;

typedef struct {
    int nodes;
    bool searches; /* each agent loops over many others, which is too much for one multiprocessor */
} weight;

static void weigh(ir_node *node, void *data) {
    weight *w = data;
    w->nodes++;
    w->searches |= ir_visits_many(node);
}

static weight weight_of(const fuser *f, mc_op op) {
    if (op.kind != MC_LAUNCH) return (weight){0};
    const planned_kernel *kernel = f->p->kernels.items[op.first];
    weight w = {.nodes = NODES_PER_LAUNCH};
    bool is_reduction = kernel->ir.form == IR_REDUCTION_PART || kernel->ir.form == IR_REDUCTION_MERGE;
    ir_walk(is_reduction ? &kernel->ir.body.last->body[0].last->body[0] : &kernel->ir.body, weigh, &w);
    return w;
}

static bool can_fuse(const fuser *f, mc_op op) {
    if (op.kind != MC_LAUNCH) return op.kind == MC_SWAP;
    const planned_kernel *kernel = f->p->kernels.items[op.first];
    return kernel->ir.form != IR_PER_WAVE && !kernel->takes_turns && kernel->workspace == MC_NONE &&
           !kernel->is_cooperative && !kernel->has_cache && !kernel->frontier &&
           kernel->ir.state.count <= MAX_STATE_WORDS &&
           expected_count(f->p->c, kernel->ir.population) <= MC_MAX_FUSED_AGENTS &&
           (f->level == WITH_SEARCHES || !weight_of(f, op).searches || (f->divides && can_divide(f->p, op.first)));
}

static bool reserve_nodes(fuser *f, const mc_routine *parts, int count) {
    int nodes = f->nodes;
    for (int part = 0; part < count; part++)
        for (int i = 0; i < parts[part].op_count; i++) {
            if (!can_fuse(f, parts[part].ops[i])) return false;
            nodes += weight_of(f, parts[part].ops[i]).nodes;
        }
    if (nodes <= MAX_NODES) f->nodes = nodes;
    return nodes <= MAX_NODES;
}

static fused_plan *new_fused_plan(planner *p, const mc_routine *parts, int count) {
    fused_plan plan = {.kernel = *new_kernel(p, MC_NONE),
                       .parts = arena_copy(p->c->arena, parts, sizeof *parts * (size_t)count),
                       .part_count = count};
    plan.kernel.ir.form = IR_FUSED;
    return arena_copy(p->c->arena, &plan, sizeof plan);
}

static void add_fused_kernel(fuser *f, mc_fusion fusion, fused_plan *plan, const char *name) {
    fusion.kernel = add_kernel(f->p, &plan->kernel, name);
    PUSH(f->p->c->kept, f->made, fusion);
}

static void add_fusion(fuser *f, mc_fusion fusion, const mc_routine *parts, int count, const char *name) {
    fused_plan *plan = new_fused_plan(f->p, parts, count);
    choose_homes(f->p, plan);
    add_fused_kernel(f, fusion, plan, name);
}

/* Replicas take the whole GPU, which they cannot always have. So the runs are fused as well. */
static void add_replicas(fuser *f, const mc_routine *step) {
    fuser trial = {.p = f->p, .level = f->level, .divides = true};
    fused_plan *plan = new_fused_plan(f->p, step, ROUTINES_IN_STEP);
    if (f->p->c->target->is_simt && reserve_nodes(&trial, step, ROUTINES_IN_STEP) && divide_searches(f->p, plan) &&
        choose_homes(f->p, plan) && KNOB(f->p->c, NULL, "replicas", 1, 0, 1))
        add_fused_kernel(f, (mc_fusion){.routine = MC_NONE}, plan, "replicated_steps");
}

static int launches_in(mc_routine run) {
    int launches = 0;
    for (int i = 0; i < run.op_count; i++) launches += run.ops[i].kind == MC_LAUNCH;
    return launches;
}

static mc_routine with_substitutes(const planner *p, mc_routine routine) {
    mc_op *ops = arena_copy(p->c->arena, routine.ops, sizeof *ops * (size_t)routine.op_count);
    for (mc_op *op = ops; op < ops + routine.op_count; op++)
        if (op->kind == MC_LAUNCH && p->kernels.items[op->first]->when_fused)
            op->first = p->kernels.items[op->first]->when_fused;
    return (mc_routine){ops, routine.op_count};
}

/* No run reaches into or out of a repeat. */
static void fuse_runs(fuser *f, const mc_program *program, mc_routine_name name) {
    mc_routine routine = with_substitutes(f->p, program->routines[name]);
    int first = 0, repeat_end = 0;
    for (int i = 0; i <= routine.op_count; i++) {
        bool joins = i < routine.op_count && can_fuse(f, routine.ops[i]);
        if (joins && i != repeat_end) continue;
        mc_routine run = {routine.ops + first, i - first};
        if (launches_in(run) > 1 && reserve_nodes(f, &run, 1))
            add_fusion(f, (mc_fusion){name, first, run.op_count, 0}, &run, 1, "fused_launches");
        first = joins ? i : i + 1;
        if (i < routine.op_count && routine.ops[i].kind == MC_REPEAT) repeat_end = i + 1 + routine.ops[i].first;
    }
}

static bool has_tiny_population(const planner *p) {
    for (int i = 0; i < p->model->population_count; i++)
        if (p->populations[i].kind != MC_ENVIRONMENT && expected_count(p->c, i) <= MC_MAX_FUSED_AGENTS) return true;
    return false;
}

void fuse_launches(planner *p, mc_program *program) {
    if (!has_tiny_population(p) || p->store->buffers.count > MAX_BUFFERS) return;
    /* Rules with loops over agents are left out by default, as one block runs on one multiprocessor. For 1,000 boids on
     * an H100 that took over twice as long as two ordinary launches. */
    int usual = p->c->target->defaults.persistent ? WITHOUT_SEARCHES : NO_FUSION;
    fuser f = {.p = p, .level = KNOB(p->c, NULL, "persistent", usual, NO_FUSION, WITHOUT_SEARCHES, WITH_SEARCHES)};
    if (f.level == NO_FUSION) return;
    mc_routine step[ROUTINES_IN_STEP];
    for (int i = 0; i < ROUTINES_IN_STEP; i++) step[i] = with_substitutes(p, program->routines[MC_ROUTINE_STEP + i]);
    bool fits = reserve_nodes(&f, step, ROUTINES_IN_STEP);
    if (fits) add_fusion(&f, (mc_fusion){.routine = MC_NONE}, step, ROUTINES_IN_STEP, "persistent_steps");
    else add_replicas(&f, step);
    for (int name = MC_ROUTINE_STEP; !fits && name <= MC_ROUTINE_STOP; name++) fuse_runs(&f, program, name);
    program->fusions = f.made.items;
    program->fusion_count = f.made.count;
}
