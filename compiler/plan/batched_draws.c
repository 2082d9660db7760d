/* The first draws of the coming turns, made with vectors for a batch of them at a time.
 *
 *     for each place: f(draw 0 of order[place])   =>   for each place: refill if due; f(batch[place - start]) */
#include "plan/lookahead.h"
#include "store/sorting.h"

/* The rank of the running agent is its slot, or is loaded from there. */
static bool is_own_id(const ir_node *id) {
    if (!ir_calls(id, "mc_id_at_rank")) return id->op == IR_ITEM;
    const ir_node *rank = id->arg[2];
    return rank->op == IR_ITEM || (rank->op == IR_LOAD && rank->place->field == MC_NONE &&
                                   rank->place->population != MC_NONE && rank->arg[0]->op == IR_ITEM);
}

/* Whether it is a draw whose number is a constant, and which so depends on the agent's id alone. */
static bool is_fixed_draw(const ir_node *node) {
    return ir_calls(node, "mc_random_bits") && ir_calls(node->arg[0], "mc_stream_key") && is_own_id(node->arg[1]) &&
           node->arg[2]->op == IR_INPUT && node->arg[3]->op == IR_CONSTANT;
}

static bool is_batched(const lookahead *a, const ir_node *node) {
    if (!is_fixed_draw(node) || (uint64_t)node->arg[3]->integer >= MC_BATCHED_DRAWS) return false;
    return !a->draw || node->arg[0]->arg[1]->integer == a->draw->arg[0]->arg[1]->integer;
}

typedef struct {
    lookahead *a;
    ir_builder *b;
} opening;

static void open_batch(ir_node *node, void *data) {
    const opening *o = data;
    if (!is_batched(o->a, node)) return;
    o->a->draw = node;
    ir_node **batch = &o->a->batches[node->arg[3]->integer / 2];
    if (!*batch) *batch = put_local(o->b, sizeof(mc_draw_batch));
}

void open_batches(lookahead *a, ir_builder *b) {
    if (a->plan->count == 1) ir_walk(&a->plan->members->turn, open_batch, &(opening){a, b});
    a->batch_start = ir_var_with(b, ir_int(b, 0));
    a->batch_end = ir_var_with(b, ir_int(b, 0));
}

/* Prefetching reads beyond the turns for which a batch is made. */
void refill_batches(const lookahead *a, ir_builder *b, ir_node *place) {
    if (!a->draw) return;
    ir_builder due, each;
    ir_put_if(b, IR_OP(b, LE, ir_get(b, a->batch_end, NULL), place), &due)->integer = IR_RARELY_TAKEN;
    ir_node *usable = ir_int(b, MC_DRAW_BATCH - a->stages * PREFETCH_DISTANCE);
    ir_set(&due, a->batch_start, NULL, place);
    ir_set(&due, a->batch_end, NULL, IR_OP(&due, ADD, place, usable));
    ir_node *length = IR_OP(&due, MIN, IR_OP(&due, SUB, a->total, place), ir_int(b, MC_DRAW_BATCH));

    ir_node *index = ir_put_for(&due, ir_int(b, 0), IR_OP(&due, SUB, length, ir_int(b, 1)), &each);
    const sorting *order = a->plan->members->order;
    ir_node *later = IR_OP(&each, ADD, place, index), *id = order ? sorted_rank(&each, order, later) : later;
    const ir_node *own = a->draw->arg[1], *stream = a->draw->arg[0];
    if (own->op != IR_ITEM) id = ir_call(&each, IR_CALL, own->name, IR_INT, IR_ARGS(own->arg[0], own->arg[1], id));
    ir_node *key = ir_call(&due, IR_MATH, stream->name, IR_INT, stream->arg);
    for (int pair = 0; pair < COUNT_OF(a->batches); pair++) {
        if (!a->batches[pair]) continue;
        call_effect(&each, "mc_batch_id", IR_ARGS(a->batches[pair], index, id));
        call_effect(&due, "mc_draw_for_batch",
                    IR_ARGS(a->batches[pair], length, key, a->draw->arg[2], ir_int(b, pair)));
    }
}

ir_node *batched_draw(const lookahead *a, ir_builder *b, const ir_node *node, ir_node *place) {
    if (!a->draw || !is_batched(a, node)) return NULL;
    int64_t number = node->arg[3]->integer;
    ir_node *index = IR_OP(b, SUB, place, ir_get(b, a->batch_start, NULL));
    return ir_call(b, IR_CALL, "mc_batched_draw", IR_INT,
                   IR_ARGS(a->batches[number / 2], index, ir_int(b, number % 2)));
}
