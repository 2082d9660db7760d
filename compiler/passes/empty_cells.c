/* An iteration is run symbolically, under three assumptions: counters are 0, no coordinate wraps or is clamped, and
 * tests of coordinates hold. Each value is then a linear function of the loop's counter, and each assumption about a
 * coordinate limits how many iterations may be skipped. */
#include "passes/empty_cells.h"
#include "ir/map.h"
#include "kernels/state.h"
#include "support/knobs.h"

#include <stdlib.h>
static const int64_t FARTHEST = (int64_t)1 << 40; /* so that no difference overflows */

/* `first` is the value in the first iteration, or NULL if it is unknown. */
typedef struct {
    ir_node *first;
    int64_t slope;
    bool is_inside;
} linear;

typedef struct {
    const ir_node *call;
    linear counter;
} probe;

typedef struct {
    ir_builder b; /* in front of the loop */
    const ir_node *loop;
    ir_map nodes, vars;
    ir_node *most; /* iterations for which the assumptions hold */
    LIST(probe) probes;
    bool has_effect, has_exit;
} trial;

static linear *note_of(trial *t, const ir_node *node) { return ir_note(&t->nodes, node->id); }

static linear value_of(trial *t, ir_node *node) {
    return note_of(t, node)->is_inside ? *note_of(t, node) : (linear){.first = node};
}

static bool is_near(const ir_node *node) {
    return node->type == IR_INT && node->range.low > -FARTHEST && node->range.high < FARTHEST;
}

/* Assumes that `room` is not negative, which changes by `slope` in each iteration. */
static void assume_room(trial *t, ir_node *room, int64_t slope) {
    ir_builder *b = &t->b;
    ir_node *most = slope < 0 ? IR_OP(b, ADD, room, ir_int(b, 1))
                              : IR_OP(b, SELECT, IR_OP(b, LT, room, ir_int(b, 0)), ir_int(b, 0), t->most);
    t->most = IR_OP(b, MIN, t->most, most);
}

static void assume_ordered(trial *t, linear low, linear high, int gap) {
    ir_builder *b = &t->b;
    assume_room(t, IR_OP(b, SUB, IR_OP(b, SUB, high.first, low.first), ir_int(b, gap)), high.slope - low.slope);
}

/* Of a node with two integer operands, of which at least one changes. */
static linear evaluate_changing(trial *t, const ir_node *node, linear x, linear y) {
    ir_builder *b = &t->b;
    bool by_constant = y.slope == 0 && y.first->op == IR_CONSTANT;
    if (node->op == IR_ADD) return (linear){IR_OP(b, ADD, x.first, y.first), x.slope + y.slope, true};
    if (node->op == IR_SUB) return (linear){IR_OP(b, SUB, x.first, y.first), x.slope - y.slope, true};
    if (node->op == IR_MUL && by_constant && llabs(x.slope * y.first->integer) <= MC_COUNTERS_IN_WORD)
        return (linear){IR_OP(b, MUL, x.first, y.first), x.slope * y.first->integer, true};
    if (llabs(x.slope) + llabs(y.slope) != 1) return (linear){0};
    if (node->op == IR_LE || node->op == IR_LT) {
        assume_ordered(t, x, y, node->op == IR_LT);
        return (linear){.first = ir_bool(b, true)};
    }
    if (!by_constant) return (linear){0};
    if (node->op == IR_MOD && y.first->integer > 0) {
        x.first = IR_OP(b, MOD, x.first, y.first);
        assume_ordered(t, x.slope > 0 ? x : (linear){.first = ir_int(b, -1)}, x.slope > 0 ? y : x, 1);
        return x;
    }
    if (node->op == IR_MIN) assume_ordered(t, x, y, 0);
    if (node->op == IR_MAX) assume_ordered(t, y, x, 0);
    return node->op == IR_MIN || node->op == IR_MAX ? x : (linear){0};
}

static linear evaluate_probe(trial *t, const ir_node *call) {
    linear counter = value_of(t, call->arg[2]);
    int64_t stride = llabs(counter.slope);
    if (!counter.first || stride < call->arg[3]->integer || stride > MC_COUNTERS_IN_WORD || (stride & (stride - 1)))
        return (linear){0};
    PUSH(t->b.c->arena, t->probes, (probe){call, counter});
    return (linear){.first = ir_int(&t->b, 0)};
}

static linear evaluate(trial *t, const ir_node *node) {
    if (ir_calls(node, "mc_count_in_cell")) return evaluate_probe(t, node);
    if (ir_nature_of(node) < IR_TOTAL || node->op == IR_MATH || node->type == IR_REAL) return (linear){0};
    linear args[IR_MAX_ARGS] = {0};
    bool changes = false;
    for (int i = 0; i < node->arg_count; i++) {
        args[i] = value_of(t, node->arg[i]);
        if (!args[i].first) return (linear){0};
        changes |= args[i].slope != 0;
    }
    if (node->op == IR_SELECT && args[0].first && args[0].first->op == IR_CONSTANT)
        return args[args[0].first->integer ? 1 : 2];
    if (!changes)
        return (linear){.first = ir_emit(&t->b, node->op, IR_ARGS(args[0].first, args[1].first, args[2].first))};
    bool suits = node->arg_count == 2 && is_near(node->arg[0]) && is_near(node->arg[1]);
    return suits ? evaluate_changing(t, node, args[0], args[1]) : (linear){0};
}

static void run_block(trial *t, const ir_block *block) {
    for (const ir_node *node = block->first; node && !t->has_effect; node = node->next) {
        linear given = node->arg[0] ? value_of(t, node->arg[0]) : (linear){0}, result = {0};
        bool is_known = given.first && given.first->op == IR_CONSTANT && !given.slope;
        bool is_own_var = node->var && !node->var->length && node->var->born > t->loop->id;
        if (node->op == IR_IF && is_known) run_block(t, &node->body[!given.first->integer]);
        else if (node->op == IR_CHECK) t->has_effect = !is_known || !given.first->integer;
        else if (node->op == IR_SET && is_own_var) *(linear *)ir_note(&t->vars, node->var->id) = given;
        else if (node->op == IR_GET && is_own_var) result = *(linear *)ir_note(&t->vars, node->var->id);
        else if (ir_nature_of(node) != IR_STATEMENT) result = evaluate(t, node);
        else t->has_effect = node->op != IR_GET;
        result.is_inside = true;
        *note_of(t, node) = result;
    }
}

static void note_exit(ir_node *node, void *t) { ((trial *)t)->has_exit |= node->op == IR_EXIT; }

static void skip_in_loop(compilation *c, const ir_kernel *kernel, ir_block *block, ir_node *loop) {
    if (loop->op != IR_FOR || loop->population != MC_NONE || !is_near(loop->arg[0]) || !is_near(loop->arg[1])) return;
    ir_block in_front = {0};
    trial t = {.b = {.c = c, .block = &in_front, .where = loop->where}, .loop = loop};
    ir_builder *b = &t.b;
    t.nodes = IR_MAP(c->arena, linear);
    t.vars = IR_MAP(c->arena, linear);
    ir_walk_bodies(loop, note_exit, &t);
    if (!t.has_exit) return;
    *note_of(&t, loop) = (linear){loop->arg[0], 1, true};
    t.most = IR_OP(b, ADD, IR_OP(b, SUB, loop->arg[1], loop->arg[0]), ir_int(b, 1));
    run_block(&t, &loop->body[0]);
    if (t.has_effect || !t.probes.count || !KNOB(c, kernel->name, "skip_empty", 1, 0, 1)) return;
    ir_node *skipped = IR_OP(b, MAX, IR_OP(b, MIN, t.most, ir_int(b, INT32_MAX)), ir_int(b, 0));
    for (const probe *one = t.probes.items; one < t.probes.items + t.probes.count; one++) {
        ir_node *const *args = one->call->arg;
        skipped = ir_call(b, IR_CALL, "mc_empty_run", IR_INT,
                          IR_ARGS(args[0], one->counter.first, args[3], ir_int(b, one->counter.slope), skipped));
        skipped->range = IR_ANY_COUNT;
    }
    loop->arg[0] = IR_OP(b, ADD, loop->arg[0], skipped);
    ir_splice(block, in_front);
}

static void note_count(ir_node *node, void *found) { *(bool *)found |= ir_calls(node, "mc_count_in_cell"); }

static void skip_in(compilation *c, const ir_kernel *kernel, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        for (int side = 0; side < 2; side++) skip_in(c, kernel, &node->body[side]);
        skip_in_loop(c, kernel, block, node);
        ir_append(block, node);
    }
}

void skip_empty_cells(compilation *c, ir_kernel *kernel) {
    bool counts = false;
    ir_walk(&kernel->body, note_count, &counts);
    if (counts) skip_in(c, kernel, &kernel->body);
}
