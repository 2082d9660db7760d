/* Bit-sliced arithmetic: carry-save adders, ripple comparators and multiplexers. See sums.h. */
#include "passes/bit_slicing/sums.h"

#include "ir/intervals.h"

enum { MAX_TERMS = 1024 };

typedef LIST(wire) column;

static void require_small(const gates *c, int64_t value) {
    if (value >> MAX_DIGITS != 0 && value >> MAX_DIGITS != -1) longjmp(*c->too_large, 1);
}

static bool is_constant(const sum *x) { return x->range.low == x->range.high; }

static void add_term(gates *c, sum *to, wire bit, int shift) {
    if (shift >= MAX_DIGITS || to->terms.count == MAX_TERMS) longjmp(*c->too_large, 1);
    if (bit == ALWAYS) to->base += (int64_t)1 << shift;
    else if (bit != NEVER) PUSH(c->arena, to->terms, (term){bit, shift});
}

/* A negative weight counts the inverse bit: -w * b is w * !b - w. */
static void add_weighted(gates *c, sum *to, wire bit, int64_t weight) {
    require_small(c, weight);
    if (weight < 0) {
        to->base += weight;
        weight = -weight;
        bit = not_of(bit);
    }
    for (int shift = 0; weight >> shift; shift++)
        if (weight >> shift & 1) add_term(c, to, bit, shift);
}

static sum within(const gates *c, sum x, ir_range range) {
    int64_t highest = x.base;
    for (int i = 0; i < x.terms.count; i++) highest += (int64_t)1 << x.terms.items[i].shift;
    x.range = (ir_range){range.low > x.base ? range.low : x.base, range.high < highest ? range.high : highest};
    if (is_constant(&x)) x = (sum){.base = x.range.low, .range = x.range};
    require_small(c, x.base);
    require_small(c, x.range.high);
    return x;
}

sum constant_sum(gates *c, int64_t value) { return within(c, (sum){.base = value}, IR_ANY_INT); }

sum sum_of_digits(gates *c, int64_t base, const wire *digits, int count, ir_range range) {
    sum x = constant_sum(c, base);
    for (int i = 0; i < count; i++) add_term(c, &x, digits[i], i);
    return within(c, x, range);
}

int digits_for(gates *c, int64_t highest) {
    require_small(c, highest);
    return highest > 0 ? 64 - __builtin_clzll((uint64_t)highest) : 0;
}

/* Full adders take three bits of a weight at a time, until at most `most` are left of each. */
static void compress(gates *c, column *columns, int count, int most) {
    for (int shift = 0; shift < count; shift++) {
        column *bits = &columns[shift];
        while (bits->count > most) {
            int taken = bits->count > 2 ? 3 : 2;
            wire x = bits->items[0], y = bits->items[1], z = taken == 3 ? bits->items[2] : NEVER;
            for (int i = taken; i < bits->count; i++) bits->items[i - taken] = bits->items[i];
            bits->count -= taken;
            PUSH(c->arena, *bits, xor_of(c, xor_of(c, x, y), z));
            if (shift + 1 < count) PUSH(c->arena, columns[shift + 1], majority_of(c, x, y, z));
        }
    }
}

static int row_of(const gates *c, const sum *x, int i) { return gate_of(c, x->terms.items[i].bit)->row; }

static bool begins_row(const gates *c, const sum *x, int first) {
    for (int i = 0; i < first; i++)
        if (row_of(c, x, i) == row_of(c, x, first)) return false;
    return true;
}

/* The bits of each row of cells are added first. A task of several rows then needs those adders only once. */
void digits_of(gates *c, const sum *x, int64_t origin, int count, wire *out) {
    column all[MAX_DIGITS] = {0};
    for (int first = 0; first < x->terms.count; first++) {
        if (!begins_row(c, x, first)) continue;
        column own[MAX_DIGITS] = {0};
        for (int i = first; i < x->terms.count; i++)
            if (row_of(c, x, i) == row_of(c, x, first))
                PUSH(c->arena, own[x->terms.items[i].shift], x->terms.items[i].bit);
        compress(c, own, count, 2);
        for (int shift = 0; shift < count; shift++)
            for (int i = 0; i < own[shift].count; i++) PUSH(c->arena, all[shift], own[shift].items[i]);
    }
    for (int shift = 0; shift < count; shift++)
        if ((x->base - origin) >> shift & 1) PUSH(c->arena, all[shift], ALWAYS);
    compress(c, all, count, 1);
    for (int shift = 0; shift < count; shift++) out[shift] = all[shift].count ? all[shift].items[0] : NEVER;
}

/* The digits of two sums from one origin, which is chosen so that neither needs a constant added if that can be. */
typedef struct {
    int64_t origin;
    int count;
    wire x[MAX_DIGITS], y[MAX_DIGITS];
} aligned;

static aligned align_at(gates *c, const sum *x, const sum *y, int64_t origin) {
    aligned both = {.origin = origin, .count = digits_for(c, ir_union(x->range, y->range).high - origin)};
    digits_of(c, x, origin, both.count, both.x);
    digits_of(c, y, origin, both.count, both.y);
    return both;
}

static aligned align(gates *c, const sum *x, const sum *y) {
    return align_at(c, x, y, x->base < y->base ? x->base : y->base);
}

/* Splits the terms of x into those that y has too, and the rest. */
static void split_terms(gates *c, const sum *x, const sum *y, sum *common, sum *rest) {
    bool *is_matched = NEW_ARRAY(c->arena, bool, y->terms.count);
    for (const term *own = x->terms.items; own < x->terms.items + x->terms.count; own++) {
        int i = 0;
        while (i < y->terms.count &&
               (is_matched[i] || y->terms.items[i].bit != own->bit || y->terms.items[i].shift != own->shift))
            i++;
        if (i < y->terms.count) is_matched[i] = true;
        add_term(c, i < y->terms.count ? common : rest, own->bit, own->shift);
    }
}

/* Where one side only adds to the other, as in a count, the choice masks what it adds. */
sum sum_choice(gates *c, wire test, const sum *x, const sum *y) {
    if (test <= ALWAYS) return test == ALWAYS ? *x : *y;
    ir_range range = ir_union(x->range, y->range);
    sum result = {.base = y->base}, only[2] = {0};
    split_terms(c, x, y, &result, &only[0]);
    split_terms(c, y, x, &(sum){0}, &only[1]);
    bool adds = (!only[0].terms.count || !only[1].terms.count) && (result.terms.count || x->base == y->base);
    if (adds) {
        for (int side = 0; side < 2; side++)
            for (const term *t = only[side].terms.items; t < only[side].terms.items + only[side].terms.count; t++)
                add_term(c, &result, and_of(c, test ^ side, t->bit), t->shift);
        add_weighted(c, &result, test, x->base - y->base);
        return within(c, result, range);
    }
    aligned both = align(c, x, y);
    for (int i = 0; i < both.count; i++) both.x[i] = choice_of(c, test, both.x[i], both.y[i]);
    return sum_of_digits(c, both.origin, both.x, both.count, range);
}

wire sum_test(gates *c, ir_op op, const sum *x, const sum *y) {
    if (op == IR_LE) return not_of(sum_test(c, IR_LT, y, x));
    if (x->range.high < y->range.low) return op == IR_LT ? ALWAYS : NEVER;
    if (x->range.low >= y->range.high + (op == IR_EQ)) return NEVER;
    aligned both = align(c, x, y);
    wire holds = op == IR_EQ ? ALWAYS : NEVER;
    for (int i = 0; i < both.count; i++)
        holds = op == IR_EQ ? and_of(c, holds, xor_of(c, both.x[i], not_of(both.y[i])))
                            : majority_of(c, not_of(both.x[i]), both.y[i], holds);
    return holds;
}

static void add_scaled(gates *c, sum *to, const sum *x, int64_t factor) {
    if (digits_for(c, factor < 0 ? -factor : factor) + digits_for(c, x->range.high - x->base) > MAX_DIGITS ||
        __builtin_mul_overflow(x->base, factor, &(int64_t){0}))
        longjmp(*c->too_large, 1);
    require_small(c, x->base * factor);
    to->base += x->base * factor;
    for (const term *t = x->terms.items; t < x->terms.items + x->terms.count; t++) {
        if (t->shift + digits_for(c, factor < 0 ? -factor : factor) > MAX_DIGITS) longjmp(*c->too_large, 1);
        add_weighted(c, to, t->bit, factor * ((int64_t)1 << t->shift));
    }
}

/* With one term of each weight. */
static sum in_binary(gates *c, const sum *x) {
    wire digits[MAX_DIGITS];
    int count = digits_for(c, x->range.high - x->base);
    digits_of(c, x, x->base, count, digits);
    return sum_of_digits(c, x->base, digits, count, x->range);
}

static void add_product(gates *c, sum *to, const sum *x, const sum *y) {
    sum first = in_binary(c, x), second = in_binary(c, y), bits = second;
    bits.base = 0;
    bits.range = (ir_range){0, second.range.high - second.base};
    add_scaled(c, to, &first, second.base);
    add_scaled(c, to, &bits, first.base);
    for (const term *t = first.terms.items; t < first.terms.items + first.terms.count; t++)
        for (const term *u = bits.terms.items; u < bits.terms.items + bits.terms.count; u++)
            add_term(c, to, and_of(c, t->bit, u->bit), t->shift + u->shift);
}

static sum bitwise(gates *c, ir_op op, const sum *x, const sum *y) {
    aligned both = align_at(c, x, y, 0);
    for (int i = 0; i < both.count; i++)
        both.x[i] = (op == IR_AND ? and_of : op == IR_OR ? or_of : xor_of)(c, both.x[i], both.y[i]);
    return sum_of_digits(c, 0, both.x, both.count, IR_ANY_INT);
}

/* The floored quotient or remainder by 2 to that power. */
static sum split_at(gates *c, const sum *x, int shift, bool wants_quotient) {
    wire digits[MAX_DIGITS] = {0};
    int64_t whole = x->base >> shift, origin = whole * ((int64_t)1 << shift);
    int count = digits_for(c, x->range.high - origin), low = shift < count ? shift : count;
    digits_of(c, x, origin, count, digits);
    if (!wants_quotient) return sum_of_digits(c, 0, digits, low, IR_ANY_INT);
    return sum_of_digits(c, whole, digits + low, count - low, (ir_range){x->base >> shift, x->range.high >> shift});
}

static sum extreme(gates *c, ir_op op, const sum *x, const sum *y) {
    ir_range both = ir_union(x->range, y->range);
    if (op == IR_MIN) both.high = x->range.high < y->range.high ? x->range.high : y->range.high;
    else both.low = x->range.low > y->range.low ? x->range.low : y->range.low;
    if (x->range.high <= y->range.low) return op == IR_MIN ? *x : *y;
    wire is_less = sum_test(c, IR_LT, x, y);
    return within(c, sum_choice(c, op == IR_MIN ? is_less : not_of(is_less), x, y), both);
}

bool sum_arithmetic(gates *c, ir_op op, const sum *x, const sum *y, sum *out) {
    bool is_shift = is_constant(y) && y->base >= 0 && y->base < MAX_DIGITS;
    bool is_power = is_constant(y) && y->base > 0 && !(y->base & (y->base - 1));
    sum result = {0};
    switch (op) {
    case IR_ADD:
    case IR_SUB:
        add_scaled(c, &result, x, 1);
        add_scaled(c, &result, y, op == IR_ADD ? 1 : -1);
        break;
    case IR_MUL: add_product(c, &result, x, y); break;
    case IR_SHL:
        if (!is_shift) return false;
        result = constant_sum(c, (int64_t)1 << y->base);
        return sum_arithmetic(c, IR_MUL, x, &result, out);
    case IR_MIN:
    case IR_MAX: *out = extreme(c, op, x, y); return true;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (x->range.low < 0 || y->range.low < 0) return false;
        *out = bitwise(c, op, x, y);
        return true;
    case IR_SHR:
        if (is_shift) *out = split_at(c, x, (int)y->base, true);
        return is_shift;
    case IR_DIV:
    case IR_MOD:
        if (is_power) *out = split_at(c, x, __builtin_ctzll((uint64_t)y->base), op == IR_DIV);
        return is_power;
    default: return false;
    }
    *out = within(c, result, ir_range_arithmetic(op, x->range, y->range));
    return true;
}
