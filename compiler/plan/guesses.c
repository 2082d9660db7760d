/* Value speculation on params: finds those on which a kernel's loop bounds or offsets depend.
 *
 *     param reach: 2; neighbors(reach)   =>   the guess that reach is 2 */
#include "plan/guesses.h"

typedef struct {
    const planner *p;
    ir_map seen;
    ir_guesses guesses;
} guesser;

static void guess_params_in(guesser *k, ir_node *value) {
    bool *seen = ir_note(&k->seen, value->id);
    if (*seen || value->op == IR_LOAD) return;
    *seen = true;
    for (int i = 0; i < value->arg_count; i++) guess_params_in(k, value->arg[i]);
    if (value->op != IR_INPUT || value->place->buffer != MC_BUFFER_PARAMS) return;
    for (int i = 0; i < k->p->model->param_count; i++)
        if (k->p->model->params[i].likely && 8 * k->p->store->params[i].word == value->place->offset)
            PUSH(k->p->c->arena, k->guesses, (ir_guess){value, k->p->model->params[i].likely});
}

/* A param that says how far a rule looks, or how often it loops, is assumed to keep its first value. */
static void guess_reach(ir_node *node, void *data) {
    guesser *k = data;
    bool reads_cell = node->op == IR_LOAD && node->place->field != MC_NONE &&
                      k->p->model->populations[node->place->population].kind == MC_GRID;
    if (node->op == IR_FOR || reads_cell) guess_params_in(k, node->arg[0]);
    if (node->op == IR_FOR) guess_params_in(k, node->arg[1]);
}

ir_guesses likely_params(const planner *p, const ir_kernel *kernel) {
    guesser k = {.p = p, .seen = IR_MAP(p->c->arena, bool)};
    ir_walk(&kernel->body, guess_reach, &k);
    return k.guesses;
}

const int *likely_limits(const planner *p) {
    int *limits = NEW_ARRAY(p->c->arena, int, p->store->buffers.items[MC_BUFFER_PARAMS].plan.bytes / 8);
    for (int i = 0; i < p->model->param_count; i++) limits[p->store->params[i].word] = p->model->params[i].likely_limit;
    return limits;
}
