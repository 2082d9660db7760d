#include "plan/width.h"

#include <string.h>

#include "support/knobs.h"

enum { MOST_EFFORT = 20000, MOST_USUAL_EFFORT = 4000, MOST_ARRAY_LENGTH = 256, LOOP_EFFORT = 100, USUAL_TURNS = 30 };
/* A step of fewer agents, or pairs of them, takes less time than a thousandth of what lanes take to compile. */
enum { FEWEST_ITEMS = 1 << 16, FEWEST_IN_LOOPS = 1 << 12 };

static int effort_of(const ir_node *node) {
    if (ir_is_loop(node)) return LOOP_EFFORT;
    if (node->op == IR_MATH || node->op == IR_CALL) return 30;
    if (node->op == IR_DIV || node->op == IR_MOD || node->op == IR_SQRT) return 8;
    return node->op != IR_GET;
}

int effort_from(const ir_node *first) {
    int effort = 0;
    for (const ir_node *node = first; node; node = node->next)
        effort += effort_of(node) + effort_from(node->body[0].first) + effort_from(node->body[1].first);
    return effort;
}

static bool can_wait(const ir_block *block, bool in_loop) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool writes = node->op == IR_STORE || node->op == IR_EFFECT;
        if (node->op == IR_COPY || node->op == IR_REDUCE || (writes && (in_loop || node->type != IR_VOID)) ||
            (node->var && node->var->length > MOST_ARRAY_LENGTH))
            return false;
        if (!can_wait(&node->body[0], in_loop || ir_is_loop(node)) || !can_wait(&node->body[1], in_loop)) return false;
    }
    return true;
}

bool suits_lanes(const ir_block *body) { return can_wait(body, false) && effort_from(body->first) <= MOST_EFFORT; }

int host_vector_bytes(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw")) return 64;
    if (__builtin_cpu_supports("avx2")) return 32;
#endif
    return 16;
}

bool host_has_avx512(void) { return host_vector_bytes() == 64; }

typedef struct {
    bool searches;

    double shared, apart; /* the effort that lanes share, and the accesses that each makes by itself */
} survey;

static bool is_side_by_side(const ir_node *record) {
    if (record->op == IR_ADD || record->op == IR_SUB)
        return record->arg[1]->is_uniform && is_side_by_side(record->arg[0]);
    if (record->op == IR_FOR) return record->arg[0]->is_uniform;
    return record->op == IR_ITEM || record->op == IR_NEAR || record->is_uniform;
}

static void survey_block(survey *s, const ir_block *block, double turns) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
        s->searches |= ir_is_loop(node) && node->population != MC_NONE;
        if (node->op == IR_EFFECT) s->apart += 4 * turns;
        else if (is_access && !is_side_by_side(node->arg[0])) s->apart += turns;
        else if (!node->is_uniform && !ir_is_loop(node)) s->shared += effort_of(node) * turns;
        survey_block(s, &node->body[0], ir_is_loop(node) ? USUAL_TURNS * turns : turns);
        survey_block(s, &node->body[1], turns);
    }
}

static int usual_lanes(const compilation *c, const ir_kernel *kernel) {
    survey s = {0};
    survey_block(&s, &kernel->body, 1);
    bool runs_once = !kernel->owner || strcmp(kernel->owner, "setup") == 0;
    if (runs_once || expected_count(c, kernel->population) < (s.searches ? FEWEST_IN_LOOPS : FEWEST_ITEMS) ||
        effort_from(kernel->body.first) > MOST_USUAL_EFFORT || s.shared < 16 * s.apart)
        return 1;
    int lanes = host_vector_bytes() / mc_real_bytes(c->model->precision);
    return lanes < 4 ? 4 : lanes;
}

int choose_host_lanes(compilation *c, const ir_kernel *kernel) {
    if (kernel->order != MC_NONE || !suits_lanes(&kernel->body)) return 1;
    return KNOB(c, kernel->name, "lanes", usual_lanes(c, kernel), 1, 4, 8, 16, 32, 64);
}
