/* Guard placement for guarded speculation (speculation.h), by an interval analysis of the exponents of reals. A guard
 * that has held bounds all that is computed from its operand, which makes later guards redundant. Guards on
 * loop-invariant operands are hoisted.
 *
 *     m / (r2 * Math.sqrt(r2))   =>   guards for m and r2, and none for the divisor
 */
#include "codegen/gpu/speculation.h"
#include "kernels/math/elementary.h"

#include <math.h>

/* The absolute value is from 2^low to 2^high, or is zero if `may_be_zero`. `is_signed` says that it may be negative. */
typedef struct {
    int low, high;
    bool may_be_zero, is_signed;
} magnitude;

/* MAX_DEPTH limits size_of's recursion. */
enum { UNBOUNDED = 10000, MAX_DEPTH = 6 };

/* Guards keep an operand between 2^-bound and 2^bound. That of a root is such that x * sqrt(x) needs no guard as a
 * divisor. Exponents up to `normal` are safely inside the precision's normal range. */
typedef struct {
    int quotient, root, angle, normal;
} bounds;

enum { SINGLE_ANGLE = 16, DOUBLE_ANGLE = 30 };
static const bounds OF_SINGLES = {60, 40, SINGLE_ANGLE, 120}, OF_DOUBLES = {480, 320, DOUBLE_ANGLE, 960};
_Static_assert((long)MC_MODERATE_ANGLE_F32 == 1L << SINGLE_ANGLE && (long)MC_MODERATE_ANGLE_F64 == 1L << DOUBLE_ANGLE,
               "the guards must match the functions");

static const magnitude ANY = {-UNBOUNDED, UNBOUNDED, true, true};

typedef struct {
    const ir_node *node;
    magnitude size;
} fact;

typedef struct {
    codegen *g;
    bounds most;
    ir_map inside;
    LIST(fact) facts;
    guard_list *before_loop;
} analysis;

static magnitude of_constant(double real) {
    int exponent = 0;
    if (real == 0 || !isfinite(real)) return ANY;
    (void)frexp(real, &exponent);
    return (magnitude){exponent - 1, exponent, false, real < 0};
}

/* Rounding cannot pass a power of two, but an underflow or overflow can do anything. */
static magnitude normal(const analysis *a, magnitude m) {
    if (m.high > a->most.normal) return ANY;
    return m.low < -a->most.normal ? (magnitude){-UNBOUNDED, m.high, true, m.is_signed} : m;
}

static magnitude size_of(const analysis *a, const ir_node *node, int depth) {
    for (int i = a->facts.count - 1; i >= 0; i--)
        if (a->facts.items[i].node == node) return a->facts.items[i].size;
    if (node->op == IR_CONSTANT) return of_constant(node->real);
    if (node->op == IR_TO_REAL) return (magnitude){0, ir_fits_32_bits(node->arg[0]->range) ? 31 : 63, true, true};
    if (depth == MAX_DEPTH || (node->op != IR_MUL && node->op != IR_ABS && node->op != IR_NEG)) return ANY;
    magnitude x = size_of(a, node->arg[0], depth + 1);
    if (node->op != IR_MUL) return (magnitude){x.low, x.high, x.may_be_zero, node->op == IR_NEG};
    magnitude y = size_of(a, node->arg[1], depth + 1);
    if (x.high == UNBOUNDED || y.high == UNBOUNDED) return ANY;
    return normal(a, (magnitude){x.low + y.low, x.high + y.high, x.may_be_zero || y.may_be_zero,
                                 (x.is_signed || y.is_signed) && node->arg[0] != node->arg[1]});
}

static void learn(analysis *a, const ir_node *node, magnitude size) {
    PUSH(a->g->c->arena, a->facts, (fact){node, size});
}

static bool is_invariant(analysis *a, const ir_node *node) { return !*(bool *)ir_note(&a->inside, node->id); }

static void add_guard(analysis *a, const ir_node *user, guard needed) {
    guard_list *list = is_invariant(a, needed.operand) ? a->before_loop : &guards_of(a->g, user)->guards;
    PUSH(a->g->c->arena, *list, needed);
}

/* Adds the guards that put the operand between 2^low and 2^high in absolute value, or at zero if `takes_zero`. */
static magnitude bound(analysis *a, const ir_node *user, const ir_node *operand, int low, int high, bool takes_zero) {
    magnitude size = size_of(a, operand, 0);
    if (size.high > high) {
        add_guard(a, user, (guard){BELOW, operand, high});
        size.high = high;
    }
    if (low > -UNBOUNDED && (size.low < low || (size.may_be_zero && !takes_zero))) {
        takes_zero &= size.may_be_zero;
        add_guard(a, user, (guard){takes_zero ? ZERO_OR_AT_LEAST : AT_LEAST, operand, low});
        size.low = size.low > low ? size.low : low;
        size.may_be_zero = takes_zero;
    }
    learn(a, operand, size);
    return size;
}

/* What is under a root is never negative: it is a sum of squares, or stands in an IR_ABS. */
static void note_root(analysis *a, const ir_node *root) {
    const ir_node *x = root->arg[0];
    magnitude size = bound(a, root, x->op == IR_ABS ? x->arg[0] : x, -a->most.root, a->most.root, false);
    guards_of(a->g, root)->radicand = x->op == IR_ABS && !size.is_signed ? x->arg[0] : x;
    learn(a, root, (magnitude){(int)floor(size.low / 2.0), (int)ceil(size.high / 2.0), false, false});
}

static void note_quotient(analysis *a, const ir_node *quotient) {
    magnitude y = bound(a, quotient, quotient->arg[1], -a->most.quotient, a->most.quotient, false);
    magnitude x = bound(a, quotient, quotient->arg[0], -a->most.quotient, a->most.quotient, true);
    guarded_node *code = guards_of(a->g, quotient);
    code->restores_sign = x.may_be_zero && y.is_signed;
    code->inverse =
        is_invariant(a, quotient->arg[1]) ? speculative_inverse(a->g, value_of(a->g, quotient->arg[1])) : NULL;
    learn(a, quotient,
          normal(a, (magnitude){x.low - y.high, x.high - y.low, x.may_be_zero, x.is_signed || y.is_signed}));
}

/* `squares + s < 0` is false all through the loop if s is not negative. */
static void note_check(analysis *a, const ir_node *check) {
    const ir_node *test = check->arg[0]->op == IR_NOT ? check->arg[0]->arg[0] : NULL;
    if (!test || test->op != IR_LT || test->arg[0]->op != IR_ADD || test->arg[0]->type != IR_REAL) return;
    if (test->arg[1]->op != IR_CONSTANT || test->arg[1]->real != 0) return;
    const ir_node *sum = test->arg[0];
    for (int side = 0; side < 2; side++) {
        if (!ir_is_never_negative(sum->arg[side]) || !is_invariant(a, sum->arg[1 - side])) continue;
        add_guard(a, check, (guard){NOT_NEGATIVE, sum->arg[1 - side], 0});
        guards_of(a->g, check)->is_guarded = true;
        magnitude size = size_of(a, sum, 0);
        size.is_signed = false;
        learn(a, sum, size);
        return;
    }
}

bool is_speculated(const codegen *g, const ir_node *node) {
    if (!g->speculation->has_guards || node->type != IR_REAL) return false;
    return node->op == IR_SQRT || node->op == IR_DIV ? !g->c->model->fast_math : ir_moderate_form(node) != NULL;
}

/* What is learnt in a block holds only to its end. */
static void analyse(analysis *a, const ir_block *block) {
    int known = a->facts.count;
    for (const ir_node *node = block->first; node; node = node->next) {
        *(bool *)ir_note(&a->inside, node->id) = true;

        if (node->op == IR_CHECK) note_check(a, node);
        if (is_speculated(a->g, node) && node->op == IR_SQRT) note_root(a, node);
        if (is_speculated(a->g, node) && node->op == IR_DIV) note_quotient(a, node);
        if (is_speculated(a->g, node) && node->op == IR_MATH) {
            bound(a, node, node->arg[0], -UNBOUNDED, a->most.angle, true);
            learn(a, node, (magnitude){-UNBOUNDED, 1, true, true});
        }
        analyse(a, &node->body[0]);
        analyse(a, &node->body[1]);
    }
    a->facts.count = known;
}

guard_list place_guards(codegen *g, const ir_node *loop) {
    guard_list before_loop = {0};
    analysis a = {.g = g,
                  .most = is_single(g) ? OF_SINGLES : OF_DOUBLES,
                  .inside = IR_MAP(g->c->arena, bool),
                  .before_loop = &before_loop};
    *(bool *)ir_note(&a.inside, loop->id) = true;
    analyse(&a, &loop->body[0]);
    return before_loop;
}
