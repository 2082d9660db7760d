/* Interval analysis with branch conditions; see likely_ranges.h. */
#include "passes/likely_ranges.h"

#include "ir/intervals.h"
#include "ir/map.h"

/* How many nodes one value may be followed back through. Beyond that, their proven ranges serve. */
enum { MAX_VISITS = 2000 };

/* The conditions that are known at a point. */
typedef struct fact {
    const ir_node *test;
    bool holds;
    const struct fact *outer;
} fact;

typedef struct {
    int sets;            /* so far; of a boolean, only those that may be true */
    ir_range range;      /* of an integer */
    const fact *if_true; /* of a boolean: what was known at the last of those */
} var_note;

typedef struct {
    arena *arena;
    range_guesser guesser;
    ir_map vars;
    int visits;
} analysis;

static ir_range guess(analysis *a, const ir_node *x, const fact *facts);

static ir_range overlap(ir_range x, ir_range y) {
    return (ir_range){x.low > y.low ? x.low : y.low, x.high < y.high ? x.high : y.high};
}

static ir_range refined(analysis *a, const ir_node *x, ir_range range, const ir_node *test, bool holds) {
    if (++a->visits > MAX_VISITS) return range;
    if (test->op == IR_NOT) return refined(a, x, range, test->arg[0], !holds);
    const var_note *flag = test->op == IR_GET && holds ? ir_note(&a->vars, test->var->id) : NULL;
    for (const fact *f = flag && flag->sets == 1 ? flag->if_true : NULL; f; f = f->outer)
        range = refined(a, x, range, f->test, f->holds);
    /* `a && b` is a select of b or of false, which may be `a` itself. */
    bool is_and = test->op == IR_SELECT && (test->arg[2] == test->arg[0] || ir_is_constant(test->arg[2], false));
    if (holds ? is_and || test->op == IR_AND : test->op == IR_OR)
        return refined(a, x, refined(a, x, range, test->arg[0], holds), test->arg[1], holds);
    if ((test->op != IR_EQ && test->op != IR_LT && test->op != IR_LE) || (test->arg[0] != x && test->arg[1] != x))
        return range;
    bool is_first = test->arg[0] == x, is_strict = (test->op == IR_LT) == holds;
    ir_range other = guess(a, test->arg[is_first], NULL);
    if (!ir_fits_32_bits(other)) return range;
    if (test->op != IR_EQ)
        return overlap(range, is_first == holds ? (ir_range){INT64_MIN, other.high - is_strict}
                                                : (ir_range){other.low + is_strict, INT64_MAX});
    if (holds) return overlap(range, other);
    if (other.low != other.high) return range;
    return (ir_range){range.low + (range.low == other.low), range.high - (range.high == other.low)};
}

static ir_range computed(analysis *a, const ir_node *x, const fact *facts) {
    if (x->op == IR_LOAD || x->op == IR_INPUT) return a->guesser.range_read(x, a->guesser.data);
    if (x->op == IR_GET) {
        const var_note *set = ir_note(&a->vars, x->var->id);
        return set->sets ? set->range : x->range;
    }
    if (x->op == IR_SELECT)
        return ir_union(guess(a, x->arg[1], &(fact){x->arg[0], true, facts}),
                        guess(a, x->arg[2], &(fact){x->arg[0], false, facts}));
    if (ir_calls(x, "mc_random_integer"))
        return (ir_range){guess(a, x->arg[1], facts).low, guess(a, x->arg[2], facts).high};
    if (x->name || x->arg_count != 2 || ir_nature_of(x) < IR_TOTAL) return x->range;
    ir_node copy = *x, operands[] = {*x->arg[0], *x->arg[1]};
    for (int i = 0; i < 2; i++) {
        copy.arg[i] = &operands[i];
        operands[i].range = guess(a, x->arg[i], facts);
        if (ir_is_empty(operands[i].range)) return IR_NO_INT;
    }
    if ((x->op == IR_MOD || x->op == IR_DIV) && operands[1].range.low < 1 && operands[1].range.high >= 1)
        operands[1].range.low = 1;
    return ir_range_of(&copy);
}

static ir_range guess(analysis *a, const ir_node *x, const fact *facts) {
    if (++a->visits > MAX_VISITS) return x->range;
    ir_range range = overlap(computed(a, x, facts), x->range);
    for (const fact *f = facts; f && !ir_is_empty(range); f = f->outer) range = refined(a, x, range, f->test, f->holds);
    return ir_is_empty(range) ? IR_NO_INT : range;
}

static const fact *knowing(const analysis *a, const ir_node *test, bool holds, const fact *outer) {
    return arena_copy(a->arena, &(fact){test, holds, outer}, sizeof(fact));
}

static bool is_false(const ir_node *test, const fact *facts) {
    return facts ? (facts->test == test && !facts->holds) || is_false(test, facts->outer) : ir_is_constant(test, false);
}

/* An integer that a loop sets may grow with each iteration, so it keeps its proven range. */
static void note_set(analysis *a, const ir_node *set, const fact *facts, bool in_loop) {
    var_note *note = ir_note(&a->vars, set->var->id);
    if (set->var->type == IR_BOOL && !is_false(set->arg[0], facts)) {
        note->if_true = knowing(a, set->arg[0], true, facts);
        note->sets++;
    } else if (set->var->type == IR_INT) {
        ir_range range = in_loop ? set->var->range : guess(a, set->arg[0], facts);
        note->range = note->sets++ ? ir_union(note->range, range) : range;
    }
}

static void analyse(analysis *a, const ir_block *block, const fact *facts, bool in_loop) {
    for (const ir_node *node = block->first; node; node = node->next) {
        a->visits = 0;
        if (node->op == IR_STORE && node->arg[2]->type == IR_INT)
            a->guesser.note_store(node, guess(a, node->arg[2], facts), a->guesser.data);
        if (node->op == IR_SET) note_set(a, node, facts, in_loop);
        for (int side = 0; side < 2; side++)
            analyse(a, &node->body[side], node->op == IR_IF ? knowing(a, node->arg[0], !side, facts) : facts,
                    in_loop || ir_is_loop(node));
    }
}

void guess_stored_ranges(compilation *c, const ir_kernel *kernel, range_guesser guesser) {
    analyse(&(analysis){c->arena, guesser, IR_MAP(c->arena, var_note), 0}, &kernel->body, NULL, false);
}
