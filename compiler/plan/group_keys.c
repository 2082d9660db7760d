/* The key and the order of a member in a grouping, for the kernels that build lists and counts from them. */
#include "builtins/cells.h"
#include "plan/index.h"
#include "plan/steps.h"

static ir_node *rank_in(const planner *p, ir_builder *b, int population, int field, ir_node *slot) {
    return IR_OP(b, SUB, load_placed(p, b, population, field, 0, slot), ir_int(b, 1));
}

ir_node *stored_key(const planner *p, ir_builder *b, const grouping *g, ir_node *slot) {
    if (is_ref(&p->fields[g->members][g->field])) return rank_in(p, b, g->members, g->field, slot);
    ir_node *at[MC_MAX_AXES];
    for (int axis = 0; axis < p->populations[g->members].space.axes; axis++)
        at[axis] = load_placed(p, b, g->members, 0, axis, slot);
    return cell_holding(b, &p->model->populations[g->keys.population], at);
}

ir_node *key_in_grouping(const planner *p, ir_builder *b, const grouping *g, ir_node *slot) {
    ir_node *key = stored_key(p, b, g, slot);
    if (!p->plans[g->members].keeps_dead) return key;
    return IR_OP(b, SELECT, is_flagged_dead(p, b, g->members, slot), ir_int(b, MC_NONE), key);
}

ir_node *order_in_grouping(const planner *p, ir_builder *b, const grouping *g, ir_node *slot) {
    return g->by_other_end ? rank_in(p, b, g->members, 1 - g->field, slot) : ir_int(b, 0);
}

bool is_start_in(const grouping *g, const ir_node *node) {
    return ir_calls(node, "mc_start_of") && node->arg[0]->place->buffer == g->keys.local;
}
