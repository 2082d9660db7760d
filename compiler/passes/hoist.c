/* Hoisting of reductions: loop-invariant code motion out of the implicit loop over agents. A reduction over a whole
 * population that is the same for all agents moves to a kernel of its own, which runs once and in parallel.
 *
 *     each agent: @seen = ants.count(&:busy)   =>   once:       n = ants.count(&:busy)
 *                                                   each agent: check that it succeeded; @seen = n
 *
 * That kernel runs whether or not any agent reaches the reduction. So a failure in it is only recorded in its
 * result, and raised by the agents that use the result.
 *
 * Serialisation turns each reduction that stays into a plain loop, and drops its code for merging:
 *
 *     reduce { n = 0; for ...: n += 1 } merge { n += other n }   =>   scope { n = 0; for ...: n += 1 } */
#include "ir/copy.h"
#include "passes/passes.h"
#include "store/store.h"
#include "support/diagnostics.h"

/* A thread's words in 48 KB of shared memory, less the one that says how the reduction ended. */
enum { MAX_STATE = 48 * 1024 / 8 / IR_REDUCTION_THREADS - 1 };

/* Each that needs the result of another costs a round of passes over the whole kernel. More than this would be too
 * large in the end, so they are refused first. */
enum { MAX_REDUCTIONS = 200 };

typedef struct {
    ir_builder b;
    const ir_node *reduce;
    ir_map nodes, own_vars;
    ir_vars state, own_state; /* the variables of the rule, and their copies in the new kernel */
    bool is_hoistable;
} candidate;

typedef struct {
    compilation *c;
    reduction_adopter adopt;
    void *data;
} hoister;

/* What stands for a node in the new kernel: itself if it is inside the reduction, a copy, or NULL so far. */
static ir_node **moved(candidate *f, const ir_node *node) { return (ir_node **)ir_note(&f->nodes, node->id); }

static void examine(ir_node *node, void *data) {
    candidate *f = data;
    *moved(f, node) = node;
    for (int i = 0; i < node->arg_count; i++)
        if (!*moved(f, node->arg[i]) && !node->arg[i]->is_uniform) f->is_hoistable = false;
    if (node->op == IR_EXIT && !*moved(f, node->target)) f->is_hoistable = false;
    if (!node->var) return;
    if (node->var->born < f->reduce->id) f->is_hoistable = false;
    if (node->var->born >= f->reduce->body[0].last->id) return;
    /* Anything else that is carried from member to member cannot be merged. */
    if (!node->var->is_state || node->var->length) f->is_hoistable = false;
    ir_var **own = ir_note(&f->own_vars, node->var->id);
    if (*own) return;
    *own = ir_new_var(f->b.c, node->var->type, 0, node->var->born);
    (*own)->is_state = true;
    PUSH(f->b.c->arena, f->state, node->var);
    PUSH(f->b.c->arena, f->own_state, *own);
}

static bool can_hoist(candidate *f, ir_node *reduce) {
    const ir_node *loop = reduce->body[0].last;
    if (reduce->is_ordered || !loop || loop->op != IR_FOR || loop->population == MC_NONE) return false;
    for (const ir_node *node = reduce->body[0].first; node != loop; node = node->next)
        if (node->op != IR_SET && ir_nature_of(node) < IR_TOTAL) return false; /* every thread runs these */
    *moved(f, reduce) = reduce;
    f->is_hoistable = true;
    ir_walk_bodies(reduce, examine, f);
    return f->is_hoistable && f->state.count <= MAX_STATE;
}

static void detach(ir_node *node, void *data) {
    candidate *f = data;
    ir_recompute_operands(&f->b, &f->nodes, node);
    ir_var *own = node->var ? *(ir_var **)ir_note(&f->own_vars, node->var->id) : NULL;
    if (own) node->var = own;
}

static void read_result(ir_builder *b, const ir_kernel *hoisted, int result, ir_vars state) {
    ir_node *code = ir_input(b, ir_words(result), IR_ANY_INT32);
    ir_node *succeeded = IR_OP(b, LE, code, ir_int(b, 0));
    ir_put(b, ir_make(b, IR_CHECK, IR_ARGS(succeeded, IR_OP(b, SUB, code, ir_int(b, 1)))));
    for (int i = 0; i < state.count; i++) {
        ir_type type = state.items[i]->type;
        ir_storage storage = type == IR_REAL ? ir_real_storage(b->c->model->precision) : IR_I64;
        ir_node *word = ir_input(b, ir_buffer_place(result, 8 * ((size_t)i + 1), storage), IR_ANY_INT);
        if (hoisted->listing) word = type == IR_BOOL ? ir_int(b, 1) : tally_total(b, hoisted->listing);
        ir_set(b, state.items[i], NULL, type == IR_BOOL ? IR_OP(b, EQ, word, ir_int(b, 1)) : word);
    }
}

/* For a count that also lists its members: stores each one's count in the tally, for codegen/kernel.c to scan. */
static void make_listing(ir_builder *b, ir_kernel *kernel, ir_node *reduce, ir_vars state) {
    ir_node *loop = reduce->body[0].last;
    IR_EACH_NODE(node, reduce->body[0].first) {
        if (node != loop) ir_put(b, node);
    }
    loop->replacement = ir_item(b);
    ir_splice(b->block, loop->body[0]);
    for (int i = 0; i < state.count; i++)
        if (state.items[i]->type == IR_INT)
            ir_store(b, count_place(reduce->listing), loop, NULL, ir_get(b, state.items[i], NULL));

    kernel->listing = reduce->listing;
}

/* Moves the reduction out, and puts the reading of its result in `block`. */
static void hoist(hoister *s, candidate *f, ir_node *reduce, ir_block *block) {
    ir_kernel *hoisted = ir_new_kernel(s->c, reduce->body[0].last->population);
    hoisted->where = reduce->where;
    f->b.block = &hoisted->body;
    ir_walk_bodies(reduce, detach, f);
    if (reduce->listing) {
        make_listing(&f->b, hoisted, reduce, f->own_state);
    } else {
        hoisted->form = IR_REDUCTION_PART;
        hoisted->state = f->own_state;
        ir_append(&hoisted->body, reduce);
    }
    int result = s->adopt(hoisted, s->data); /* whose passes free the notes, and so the candidate's maps */
    read_result(&(ir_builder){.c = s->c, .block = block, .where = reduce->where}, hoisted, result, f->state);
}

/* Inner reductions go first. One that has lost an inner one waits until `simplify` has forwarded that result. */
static bool hoist_in(hoister *s, ir_block *block) {
    bool changed = false;
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        bool lost_inner = hoist_in(s, &node->body[0]);
        lost_inner |= hoist_in(s, &node->body[1]);
        candidate f = {.b = {.c = s->c}, .reduce = node, .nodes = IR_MAP(s->c->notes, ir_node *)};
        f.own_vars = IR_MAP(s->c->notes, ir_var *);
        bool moves = node->op == IR_REDUCE && !lost_inner && can_hoist(&f, node);
        if (moves) hoist(s, &f, node, block);
        else ir_append(block, node);
        changed |= moves || lost_inner;
    }
    return changed;
}

static void make_serial(ir_node *node, void *unused) {
    (void)unused;
    if (node->op != IR_REDUCE) return;
    node->op = IR_SCOPE;
    node->body[1] = (ir_block){0};
}

static void count_reduction(ir_node *node, void *count) { *(int *)count += node->op == IR_REDUCE; }

bool hoist_reductions(compilation *c, ir_kernel *kernel, reduction_adopter adopt, void *data) {
    int count = 0;
    ir_walk(&kernel->body, count_reduction, &count);
    if (count > MAX_REDUCTIONS) REFUSE_AT(c, kernel->where, TOO_MANY_REDUCTIONS, count, MAX_REDUCTIONS);
    return hoist_in(&(hoister){c, adopt, data}, &kernel->body);
}

void serialise_reductions(compilation *c, ir_kernel *kernel) {
    ir_walk(kernel->form == IR_REDUCTION_PART ? &kernel->body.last->body[0] : &kernel->body, make_serial, c);
}
