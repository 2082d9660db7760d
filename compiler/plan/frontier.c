/* Worklist iteration for `until_stable:`. An agent whose inputs have kept their bits since it last ran would give the
 * same result again, so a pass need only run the others. The rule writes to second buffers. A second kernel copies back
 * what differs, and queues those who read it; kernels/algorithms/frontier.c has the queue.
 *
 *     each agent: rule; copy all back   =>   each that is due: rule; each that was due: if changed, its readers are due
 */
#include "plan/frontier.h"
#include "ir/loops.h"
#include "kernels/algorithms/frontier.h"
#include "kernels/state.h"
#include "passes/pipelines.h"
#include "plan/builder.h"
#include "plan/layout.h"
#include "store/occupancy.h"
#include "support/knobs.h"

/* One thread queues an agent's readers. An agent with more links than this makes the next pass take all. */
enum { MAX_CELLS = 7 * 7 * 3, MAX_LINKS = 1024 };
/* With fewer, a pass over all of them costs little more than its launches. */
enum { MIN_AGENTS_ON_GPU = 1 << 17, MIN_AGENTS_ON_CPU = 1 << 12 };

static ir_place pass_place(void) { return ir_buffer_place(MC_BUFFER_CONTROL, offsetof(mc_control, pass), IR_I32); }

static ir_node *pass_of(ir_builder *b) { return ir_input(b, pass_place(), IR_ANY_COUNT); }

/* Draws depend on the pass. The fast paths for loops over agents need whole warps, or adjacent agents. */
static void note_obstacle(ir_node *node, void *found) {
    *(bool *)found |= ir_visits_many(node);
    for (int i = 0; i < node->arg_count; i++) {
        const ir_place *place = node->arg[i]->op == IR_INPUT ? node->arg[i]->place : NULL;
        *(bool *)found |= place && place->buffer == MC_BUFFER_CONTROL && place->offset == pass_place().offset;
    }
}

/* Through an index or a hoisted reduction, anybody's change may reach anybody. */
static bool has_obstacle(const planner *p, const phase *ph, const bool *is_written) {
    const planned_kernel *kernel = p->kernels.items[ph->kernel];
    bool found = ph->first_kernel != ph->kernel || kernel->workspace != MC_NONE;
    ir_walk(&kernel->ir.body, note_obstacle, &found);
    for (int i = 0; i < p->store->groupings.count; i++) {
        const grouping *g = p->store->groupings.items[i];
        found |= g->members == ph->population && is_written[g->field];
    }
    for (int i = 0; i < p->store->occupancies.count; i++)
        found |= p->store->occupancies.items[i]->of->members == ph->population;
    return found;
}

static int64_t cells_in(const dependences *d) {
    int64_t cells = 1;
    for (int axis = 0; axis < MC_MAX_AXES; axis++) cells *= d->offsets[axis].high - d->offsets[axis].low + 1;
    return cells;
}

static dependences reversed(planner *p, dependences d) {
    for (int axis = 0; axis < MC_MAX_AXES; axis++)
        d.offsets[axis] = (ir_range){-d.offsets[axis].high, -d.offsets[axis].low};
    for (int i = 0; i < d.links.count; i++)
        d.links.items[i] = store_links_by(p->store, d.links.items[i]->members, 1 - d.links.items[i]->field);
    return d;
}

/* Whether these are used is up to a knob, which may change no buffer. */
static int kept_buffer(planner *p, const phase *ph, const char *part, mc_holds holds, int bytes) {
    const char *name = FORMAT("frontier of %s, %s", p->kernels.items[ph->kernel]->ir.name, part);
    int buffer = store_buffer(p->store, name, holds, holds == MC_HOLDS_ONE ? MC_NONE : ph->population, bytes);
    p->store->buffers.items[buffer].is_kept = true;
    return buffer;
}

void find_frontier(planner *p, phase *ph) {
    const planned_kernel *kernel = p->kernels.items[ph->kernel];
    bool *is_written = NEW_ARRAY(p->c->arena, bool, all_fields(p, ph->population));
    for (int i = 0; i < all_fields(p, ph->population); i++) is_written[i] = ph->uses[ph->population].fields[i].written;
    dependences read;
    if (p->model->populations[ph->population].kind == MC_ENVIRONMENT || has_obstacle(p, ph, is_written)) return;
    if (!find_dependences(p->store, &kernel->ir, is_written, &read) || cells_in(&read) > MAX_CELLS) return;

    frontier *f = ph->frontier = NEW(p->c->arena, frontier);
    f->dependants = reversed(p, read);
    f->state = kept_buffer(p, ph, "state", MC_HOLDS_ONE, sizeof(mc_frontier));
    f->due = kept_buffer(p, ph, "bits", MC_HOLDS_KEY_TILES, MC_SCAN_TILE / 8);
    f->queue = kept_buffer(p, ph, "queue", MC_HOLDS_AGENTS, 1);
    find_effects(p, ph); /* which now knows the new buffers */
    for (int i = 0; i < f->dependants.links.count; i++)
        ph->buffer_users[f->dependants.links.items[i]->keys.local] = kernel->ir.body.first;
    /* That gives each a second buffer, against which its changes show. */
    for (int i = 0; i < all_fields(p, ph->population); i++)
        ph->uses[ph->population].fields[i].read_by_others |= is_written[i];
}

static void make_due(ir_builder *b, const phase *ph, ir_node *agent_slot) {
    const frontier *f = ph->frontier;
    call_effect(b, "mc_make_due",
                IR_ARGS(ir_buffer(b, f->state), ir_buffer(b, f->due), ir_buffer(b, f->queue),
                        ir_count(b, ph->population), pass_of(b), agent_slot));
}

/* The box wraps whether or not the grid does, since a rule may wrap its own coordinates. */
static void make_cells_due(const planner *p, const phase *ph, ir_builder b) {
    const mc_extent *grid = &p->model->populations[ph->population].lattice;
    int64_t strides[MC_MAX_AXES + 1] = {1};
    for (int axis = 0; axis < grid->axes; axis++) strides[axis + 1] = strides[axis] * (int64_t)grid->size[axis];
    ir_node *cell = ir_int(&b, 0);
    for (int axis = grid->axes - 1; axis >= 0; axis--) {
        ir_range offsets = ph->frontier->dependants.offsets[axis];
        ir_node *own = IR_OP(&b, DIV, ir_item(&b), ir_int(&b, strides[axis])),
                *size = ir_int(&b, (int64_t)grid->size[axis]);
        ir_builder outside = b;
        ir_node *offset = ir_put_for(&outside, ir_int(&b, offsets.low), ir_int(&b, offsets.high), &b);
        cell = IR_OP(&b, ADD, IR_OP(&b, MUL, cell, size), IR_OP(&b, MOD, IR_OP(&b, ADD, own, offset), size));
    }
    make_due(&b, ph, cell);
}

static void make_linked_due(const planner *p, const phase *ph, ir_builder *b, const grouping *links) {
    ir_node *rank = rank_of_item(p, b, ph->population), *bounds[2];
    for (int i = 0; i < 2; i++) {
        bounds[i] = call_on_sums(b, IR_CALL, "mc_start_of", &links->keys, IR_ARGS(IR_OP(b, ADD, rank, ir_int(b, i))));
        bounds[i]->range = IR_ANY_COUNT;
    }
    ir_builder few, each;
    ir_node *branch = ir_put_if(b, IR_OP(b, LE, IR_OP(b, SUB, bounds[1], bounds[0]), ir_int(b, MAX_LINKS)), &few);
    ir_node *place = ir_put_for(&few, bounds[0], IR_OP(&few, SUB, bounds[1], ir_int(b, 1)), &each);
    ir_node *other = ir_load(&each, ir_buffer_place(links->list, sizeof(int32_t), IR_I32), place, NULL, IR_ANY_INDEX);
    const population_plan *planned = &p->plans[ph->population];
    make_due(&each, ph, planned->sorted ? ir_load(&each, ir_words(planned->slots), other, NULL, IR_ANY_INDEX) : other);
    ir_builder many = ir_inside(b, branch, 1);
    call_effect(&many, "mc_overflow", IR_ARGS(ir_buffer(b, ph->frontier->state), pass_of(b)));
}

static void fill_committer(planner *p, const phase *ph, ir_builder b) {
    const frontier *f = ph->frontier;
    ir_node *changed = ir_bool(&b, false);
    for (int i = 0; i < ph->swapped.count; i++) {
        int buffer = ph->swapped.items[i], second = store_partner(p->store, buffer);
        ir_node *bytes = ir_int(&b, p->store->buffers.items[buffer].plan.bytes);
        ir_node *differed = ir_call(&b, IR_EFFECT, "mc_commit_record", IR_BOOL,
                                    IR_ARGS(ir_buffer(&b, buffer), ir_buffer(&b, second), ir_item(&b), bytes));
        changed = IR_OP(&b, OR, changed, differed);
    }
    ir_open_if(&b, changed);
    ir_open_if(
        &b, IR_OP(&b, NOT,
                  ir_call(&b, IR_EFFECT, "mc_has_overflowed", IR_BOOL, IR_ARGS(ir_buffer(&b, f->state), pass_of(&b)))));
    if (p->populations[ph->population].kind == MC_GRID) make_cells_due(p, ph, b);
    else make_due(&b, ph, ir_item(&b));
    for (int i = 0; i < f->dependants.links.count; i++) make_linked_due(p, ph, &b, f->dependants.links.items[i]);
}

static void take_from_queue(const planner *p, planned_kernel *kernel, const frontier *f) {
    kernel->frontier = f;
    kernel->worklist.flags = f->queue;
    kernel->worklist.items = MC_AGENTS_IN_SEGMENT;
    kernel->max_blocks = MC_MAX_SEGMENTS(p->c->target->is_simt);
}

/* The value of such a field is not one record's bytes. */
static bool writes_narrow_field(const planner *p, const phase *ph) {
    for (int i = 0; i < all_fields(p, ph->population); i++) {
        const mc_field *field = &p->fields[ph->population][i];
        if (ph->uses[ph->population].fields[i].written && (field->escapes || field->planes.count)) return true;
    }
    return false;
}

void plan_frontier(planner *p, phase *ph) {
    planned_kernel *rule = p->kernels.items[ph->kernel];
    int64_t enough = p->c->target->is_simt ? MIN_AGENTS_ON_GPU : MIN_AGENTS_ON_CPU;
    if (!ph->swapped.count || writes_narrow_field(p, ph)) return;
    if (!KNOB(p->c, rule->ir.name, "frontier", expected_count(p->c, ph->population) >= enough, 0, 1)) return;
    ir_builder b;
    planned_kernel *committer = begin_kernel(p, NULL, &b, FORMAT("%s_commit", rule->ir.name), ph->population);
    committer->purpose = rule->purpose;
    ph->collector = ph->frontier->committer = p->kernels.count - 1;
    fill_committer(p, ph, b);
    optimise_bound(p->c, &committer->ir);
    b = (ir_builder){.c = p->c, .block = &rule->ir.body};
    call_effect(&b, "mc_clear_due", IR_ARGS(ir_buffer(&b, ph->frontier->due), ir_item(&b)));
    take_from_queue(p, rule, ph->frontier);
    take_from_queue(p, committer, ph->frontier);
    ph->swapped.count = 0;
}
