#include "lower/likely.h"

enum { MAX_DEPTH = 8 };

static ir_node *folded(lowering *L, ir_node *x, int depth) {
    for (int i = 0; x->op == IR_INPUT && x->place->buffer == MC_BUFFER_PARAMS && i < L->model->param_count; i++)
        if (L->model->params[i].likely && 8 * L->store->params[i].word == x->place->offset && x->type == IR_INT)
            return INT(L->model->params[i].likely);
    if (x->op == IR_CONSTANT) return x;
    if (depth == 0 || !x->arg_count || ir_nature_of(x) < IR_TOTAL) return NULL;
    ir_node copy = *x;
    for (int i = 0; i < x->arg_count; i++)
        if (!(copy.arg[i] = folded(L, x->arg[i], depth - 1))) return NULL;
    return ir_fold(&L->ir, &copy);
}

ir_node *likely_value(lowering *L, ir_node *x) { return folded(L, x, MAX_DEPTH); }
