/* Uniformity analysis, also called divergence analysis. Finds, by iterating to a fixed point, which values and
 * variables may differ between the lanes of a group, and which branches, exits and loops may separate the lanes.
 *
 *     a = reach * 2         uniform
 *     b = id + 1            consecutive
 *     c = 1 if @mass > a    varying, because it is assigned under a divergent branch
 */
#include "codegen/simd/simd.h"
#include "ir/loops.h"
#include "support/knobs.h"

/* The cost of an iteration from which lists pay, by the number of axes. With more axes, a smaller share of a window
 * is within the radius. */
static const int MIN_LISTED_COST[] = {0, 0, 50, 40};

static const ir_node *distance_test_of(const ir_node *near) {
    const ir_node *node = near->body[0].first;
    while (node && !(node->op == IR_WITHIN && node->target == near)) node = node->next;
    return node;
}

/* Lanes share little of a window unless they are sorted by the position that they search from, and are not much
 * sparser than the population that they search. */
static bool lie_apart(const codegen *g, const ir_node *near) {
    const ir_node *x = near->arg[1];
    int own = g->kernel->ir.population;
    bool is_own_place = x->op == IR_LOAD && x->arg[0]->op == IR_ITEM && x->place->field == 0;
    return !is_own_place || g->plan->program.populations[own].ranks == MC_NONE ||
           expected_count(g->c, near->population) > 4 * expected_count(g->c, own);
}

bool chooses_neighbor_lists(const lanes *l, const ir_node *near) {
    const codegen *g = l->g;
    int axes = g->plan->program.populations[near->population].space.axes;
    loop_traits traits = ir_traits_of(g->c, near);
    if (axes == 1 || !distance_test_of(near) || traits.has_loops) return false;
    return KNOB(g->c, g->kernel->ir.name, "neighbor_lists", traits.cost >= MIN_LISTED_COST[axes] || lie_apart(g, near),
                0, 1);
}

typedef struct {
    lanes *l;
    int seen; /* nodes so far */
    bool changed;
} analysis;

uniformity uniformity_of(lanes *l, const ir_node *node) {
    if (node->op == IR_ITEM) return l->items ? LANES_VARYING : LANES_CONSECUTIVE;
    return lane_node_of(l, node)->uniformity;
}

static bool has_uniform_args(lanes *l, const ir_node *node) {
    for (int i = 0; i < node->arg_count; i++)
        if (uniformity_of(l, node->arg[i]) != LANES_UNIFORM) return false;
    return true;
}

static bool is_consecutive(lanes *l, const ir_node *node) {
    if (node->op != IR_ADD && node->op != IR_SUB) return false;
    uniformity x = uniformity_of(l, node->arg[0]), y = uniformity_of(l, node->arg[1]);
    return (x == LANES_CONSECUTIVE && y == LANES_UNIFORM) ||
           (node->op == IR_ADD && x == LANES_UNIFORM && y == LANES_CONSECUTIVE);
}

static uniformity work_out_uniformity(lanes *l, const ir_node *node) {
    if (node->op == IR_NEAR) return chooses_neighbor_lists(l, node) ? LANES_VARYING : LANES_UNIFORM;
    if (node->op == IR_FOR) return uniformity_of(l, node->arg[0]) == LANES_UNIFORM ? LANES_UNIFORM : LANES_VARYING;
    if (node->var && lane_var_of(l, node->var)->varies) return LANES_VARYING;
    if (has_uniform_args(l, node)) return LANES_UNIFORM;
    return is_consecutive(l, node) ? LANES_CONSECUTIVE : LANES_VARYING;
}

static void raise_flag(analysis *a, bool *flag) {
    a->changed |= !*flag;
    *flag = true;
}

/* `divergent` is the depth of the innermost enclosing statement that diverges, or 0. */
static void analyse(analysis *a, const ir_block *block, int depth, int divergent) {
    lanes *l = a->l;
    for (const ir_node *node = block->first; node; node = node->next) {
        lane_node *note = lane_node_of(l, node);
        bool is_alike = has_uniform_args(l, node);
        note->depth = depth;
        a->seen++;
        if (node->op == IR_GET) lane_var_of(l, node->var)->last_read = a->seen;
        if (node->var && (!is_alike || (node->op == IR_SET && divergent)))
            raise_flag(a, &lane_var_of(l, node->var)->varies);
        if (node->op == IR_EXIT) {
            lane_node *scope = lane_node_of(l, node->target);
            note->jumps = divergent <= scope->depth;
            if (!note->jumps) raise_flag(a, &scope->diverges);
        }
        if (node->op == IR_IF || ir_is_loop(node)) note->diverges = !is_alike || node->op == IR_NEAR;
        note->uniformity = work_out_uniformity(l, node);
        for (int side = 0; side < 2; side++)
            analyse(a, &node->body[side], depth + 1, note->diverges ? depth : divergent);
        note->end = a->seen;
    }
}

void find_uniformity(lanes *l, const ir_block *body) {
    for (bool changed = true; changed;) {
        analysis a = {.l = l};
        analyse(&a, body, 1, 0);
        changed = a.changed;
    }
}
