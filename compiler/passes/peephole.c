/* Peephole optimisation of a specialised body. Lowering spells out Ruby's semantics; once the body is branch-free
 * and has ranges, many of those patterns have a cheaper form.
 *
 *     a < b ? a : b   =>   min(a, b)          c ? n + 1 : n   =>   n + (c ? 1 : 0)
 *
 * narrow_limits narrows comparisons. It clamps a uniform operand, so that a small value can be compared with it in a
 * byte:
 *
 *     (x & 7) < limit   =>   (x & 7) < clamp(limit, 0, 8) */
#include "passes/passes.h"

static ir_node *rewritten(ir_builder *b, ir_node *node);

#define OP(op, ...) rewritten(b, ir_make(b, IR_##op, IR_ARGS(__VA_ARGS__)))

static bool compares(const ir_node *test, const ir_node *x, const ir_node *y) {
    return (test->op == IR_LT || test->op == IR_LE) && test->arg[0] == x && test->arg[1] == y;
}

static ir_node *choice_of_booleans(ir_builder *b, ir_node *test, ir_node *x, ir_node *y) {
    if (y == test || ir_is_constant(y, false)) return OP(AND, test, x);
    if (x == test || ir_is_constant(x, true)) return OP(OR, test, y);
    if (ir_is_constant(x, false)) return OP(AND, OP(NOT, test), y);
    return ir_is_constant(y, true) ? OP(OR, OP(NOT, test), x) : NULL;
}

static bool is_bit(const ir_node *x) { return x->type == IR_INT && x->range.low >= 0 && x->range.high <= 1; }

static ir_node *choice_of_integers(ir_builder *b, ir_node *test, ir_node *x, ir_node *y) {
    if (compares(test, x, y)) return OP(MIN, x, y);
    if (compares(test, y, x)) return OP(MAX, x, y);
    if (test->op == IR_LT && ir_is_constant(test->arg[0], 0) && is_bit(test->arg[1]) && ir_is_constant(x, 1) &&
        ir_is_constant(y, 0))
        return test->arg[1];
    bool keeps_zero = test->op == IR_EQ && test->arg[0] == x && ir_is_constant(test->arg[1], 0) && x->range.low >= 0;
    if (keeps_zero && y->op == IR_SUB && y->arg[0] == x && ir_is_constant(y->arg[1], 1))
        return OP(SUB, OP(MAX, x, y->arg[1]), y->arg[1]);
    if ((x->op != IR_ADD && x->op != IR_SUB) || x->arg[0] != y || !ir_is_constant(x->arg[1], 1)) return NULL;
    bool stops_at_zero = test->op == IR_LT && ir_is_constant(test->arg[0], 0) && test->arg[1] == y && y->range.low >= 0;
    if (x->op == IR_SUB && stops_at_zero) return OP(SUB, OP(MAX, y, x->arg[1]), x->arg[1]);
    return rewritten(b, ir_make(b, x->op, IR_ARGS(y, OP(SELECT, test, x->arg[1], ir_int(b, 0)))));
}

static ir_node *choice(ir_builder *b, ir_node *test, ir_node *x, ir_node *y) {
    if (test->op == IR_NOT) return OP(SELECT, test->arg[0], y, x);
    if (x->type == IR_BOOL) return choice_of_booleans(b, test, x, y);
    return x->type == IR_INT ? choice_of_integers(b, test, x, y) : NULL;
}

/* In x != y && x < y, the first test is redundant. */
static bool adds_nothing_to(const ir_node *unequal, const ir_node *less) {
    if (unequal->op != IR_NOT || unequal->arg[0]->op != IR_EQ || less->op != IR_LT) return false;
    const ir_node *x = unequal->arg[0]->arg[0], *y = unequal->arg[0]->arg[1];
    return compares(less, x, y) || compares(less, y, x);
}

/* x < y || x == y, and then || y < x, which is how `<=>` finds that two Integers can be compared. */
static ir_node *either_test(ir_builder *b, const ir_node *first, const ir_node *second) {
    if (first->op != IR_LT && first->op != IR_LE) return NULL;
    ir_node *x = first->arg[0], *y = first->arg[1];
    if (first->op == IR_LE) return x->type == IR_INT && compares(second, y, x) ? ir_bool(b, true) : NULL;
    bool is_same_pair = (second->arg[0] == x && second->arg[1] == y) || (second->arg[0] == y && second->arg[1] == x);
    return second->op == IR_EQ && is_same_pair ? OP(LE, x, y) : NULL;
}

static bool is_byte(const ir_node *x) { return x->range.low >= 0 && x->range.high <= UINT8_MAX; }

/* Saturating arithmetic that stays within a byte: min(x + 1, 255) becomes min(x, 254) + 1. */
static ir_node *limited_first(ir_builder *b, ir_op op, const ir_node *step, const ir_node *limit) {
    if (limit->op != IR_CONSTANT || step->op != (op == IR_MIN ? IR_ADD : IR_SUB) || is_byte(step)) return NULL;
    ir_node *x = step->arg[0], *amount = step->arg[1];
    if (amount->op != IR_CONSTANT || !is_byte(x) || !is_byte(amount) || !is_byte(limit)) return NULL;
    ir_node *before = ir_int(b, limit->integer + (op == IR_MIN ? -amount->integer : amount->integer));
    return ir_emit(b, step->op, IR_ARGS(ir_emit(b, op, IR_ARGS(x, before)), amount));
}

static ir_node *extreme(ir_builder *b, ir_op op, ir_node *x, ir_node *y) {
    if (x->range.high <= y->range.low) return op == IR_MIN ? x : y;
    if (y->range.high <= x->range.low) return op == IR_MIN ? y : x;
    return x->op == IR_CONSTANT ? limited_first(b, op, y, x) : limited_first(b, op, x, y);
}

static ir_node *shorter(ir_builder *b, const ir_node *node) {
    ir_node *x = node->arg[0], *y = node->arg[1];
    switch (node->op) {
    case IR_SELECT: return choice(b, x, y, node->arg[2]);
    case IR_AND: return x == y || adds_nothing_to(x, y) ? y : NULL;
    case IR_OR: return x == y ? x : either_test(b, x, y);
    case IR_MOD: return x->range.low >= 0 && x->range.high < y->range.low ? x : NULL;
    case IR_MIN:
    case IR_MAX: return extreme(b, node->op, x, y);
    default: return NULL;
    }
}

static ir_node *rewritten(ir_builder *b, ir_node *node) {
    ir_node *simpler = ir_fold(b, node);
    if (!simpler) simpler = shorter(b, node);
    return simpler ? simpler : ir_put(b, node);
}

static bool is_small_count(const ir_node *x) {
    return x->op != IR_CONSTANT && x->range.low >= 0 && x->range.high < INT8_MAX - 1;
}

/* `side` is the operand that may be the limit. It is clamped to just outside the range of the other. */
static ir_node *with_small_limit(ir_builder *b, const ir_node *test, int side) {
    ir_node *limit = test->arg[side], *x = test->arg[1 - side];
    if (x->type != IR_INT || x->is_uniform || !is_small_count(x) || !limit->is_uniform || limit->op == IR_CONSTANT ||
        (limit->range.low >= 0 && limit->range.high <= INT8_MAX))
        return NULL;
    ir_node *beyond = ir_int(b, x->range.high + 1), *zero = ir_int(b, 0), *near = OP(MIN, limit, beyond);
    if (test->op == IR_EQ) return OP(EQ, x, OP(SELECT, OP(LT, limit, zero), beyond, OP(MAX, near, zero)));
    if ((test->op == IR_LT) != side) near = OP(ADD, near, ir_int(b, 1));
    near = OP(MAX, near, zero);
    return side ? OP(LT, x, near) : OP(LE, near, x);
}

static ir_node *in_bytes(ir_builder *b, ir_node *node) {
    bool is_test = node->op == IR_EQ || node->op == IR_LT || node->op == IR_LE;
    ir_node *narrower = is_test ? with_small_limit(b, node, node->arg[1]->is_uniform) : NULL;
    return narrower ? narrower : ir_put(b, node);
}

static void rewrite(compilation *c, ir_kernel *branch_free, ir_node *(*rule)(ir_builder *b, ir_node *node)) {
    ir_builder b = {.c = c, .block = &branch_free->body};
    IR_EACH_NODE(node, ir_take_nodes(&branch_free->body)) {
        if (node->replacement) continue;
        b.where = node->where;
        ir_resolve_args(node);
        ir_node *result = rule(&b, node);
        if (result != node) node->replacement = result;
    }
}

void peephole(compilation *c, ir_kernel *branch_free) { rewrite(c, branch_free, rewritten); }

void narrow_limits(compilation *c, ir_kernel *branch_free) { rewrite(c, branch_free, in_bytes); }
