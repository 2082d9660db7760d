#include "ir/loops.h"
#include "ir/map.h"

#include <string.h>

enum { QUOTIENT_COST = 8, CALL_COST = 20, LOOP_COST = 50 };

typedef struct {
    const ir_node *loop;
    ir_map inside;
    loop_traits traits;
} survey;

const char *ir_moderate_form(const ir_node *node) {
    static const char *const FORMS[][2] = {{"mc_sin_f32", "mc_sin_moderate_f32"},
                                           {"mc_cos_f32", "mc_cos_moderate_f32"},
                                           {"mc_sin_f64", "mc_sin_moderate_f64"},
                                           {"mc_cos_f64", "mc_cos_moderate_f64"}};
    for (int i = 0; node->op == IR_MATH && i < COUNT_OF(FORMS); i++)
        if (strcmp(node->name, FORMS[i][0]) == 0) return FORMS[i][1];
    return NULL;
}

static int cost_of(const ir_node *node) {
    if (ir_is_loop(node)) return LOOP_COST;
    if (node->op == IR_MATH || node->op == IR_CALL || node->op == IR_EFFECT) return CALL_COST;
    if (node->op == IR_DIV || node->op == IR_MOD || node->op == IR_SQRT) return QUOTIENT_COST;
    return node->op != IR_GET && node->op != IR_SET && node->op != IR_NEG && node->op != IR_ABS && node->op != IR_NOT;
}

static bool has_side_effect(survey *s, const ir_node *node) {
    if (node->op == IR_EXIT) return !*(bool *)ir_note(&s->inside, node->target->id);
    if (node->op == IR_SET) return node->var->length > 0;
    return ir_has_effect(node);
}

bool ir_reads_member(const ir_node *loop, const ir_node *node) {
    return node->op == IR_LOAD && node->arg[0] == loop && ir_is_constant(node->arg[1], 0) &&
           node->place->population == loop->population;
}

/* A loop over a sorted population goes by rank, and looks each slot up. */
static bool reads_by_slot(const ir_node *loop, const ir_node *load) {
    const ir_node *slot = load->arg[0];
    return loop->op == IR_FOR && ir_reads_member(loop, slot) && slot->place->field == MC_NONE &&
           load->place->population == loop->population && ir_is_constant(load->arg[1], 0);
}

bool ir_needs_no_check(const ir_node *loop, const ir_node *node) {
    if (node->op == IR_LOAD) return ir_reads_member(loop, node) || reads_by_slot(loop, node);
    if (node->var) return !node->var->length;
    return !ir_is_loop(node) && ir_nature_of(node) != IR_PURE;
}

static void note_node(ir_node *node, void *data) {
    survey *s = data;
    *(bool *)ir_note(&s->inside, node->id) = true;
    s->traits.cost += cost_of(node);
    s->traits.has_loops |= ir_is_loop(node);
    s->traits.has_checks |= node->op == IR_CHECK;
    s->traits.has_rare_paths |=
        node->op == IR_SQRT || (node->op == IR_DIV && node->type == IR_REAL) || ir_moderate_form(node);
    s->traits.can_be_undone &= !has_side_effect(s, node);
    s->traits.is_total &= ir_needs_no_check(s->loop, node);
}

loop_traits ir_traits_of(compilation *c, const ir_node *loop) {
    survey s = {loop, IR_MAP(c->arena, bool), {.can_be_undone = true, .is_total = true}};
    ir_walk(&loop->body[0], note_node, &s);
    return s.traits;
}

const ir_node *ir_self_test(const ir_node *loop) {
    for (const ir_node *node = loop->body[0].first; node; node = node->next) {
        if (node->op != IR_EQ || node->arg[0] != loop) continue;
        if (loop->op == IR_NEAR ? node->target == loop : node->arg[1]->op == IR_ITEM) return node;
    }
    return NULL;
}

bool ir_visits_many(const ir_node *node) {
    if (node->op != IR_FOR) return node->op == IR_NEAR;
    if (node->integer == IR_STRIP) return true;
    return node->population != MC_NONE && !node->place && ir_is_constant(node->arg[0], 0) && node->arg[1]->is_uniform;
}

static void note_long_loop(ir_node *node, void *found) { *(bool *)found |= ir_visits_many(node); }

bool ir_has_long_loop(const ir_block *block) {
    bool found = false;
    ir_walk(block, note_long_loop, &found);
    return found;
}

static void note_exit(ir_node *node, void *data) {
    int *least_target = data;
    if (node->op == IR_EXIT && node->target->id < *least_target) *least_target = node->target->id;
}

/* A scope is made before all that is in it, so one with a lower id lies outside. */
bool ir_has_exit_beyond(const ir_node *node) {
    int least_target = node->id;
    ir_walk_bodies(node, note_exit, &least_target);
    return least_target < node->id;
}
