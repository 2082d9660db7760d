/* Integers as circuits. One is kept in carry-save form, as a constant plus bits that each have a weight, so that adding
 * takes no gates. Adders are built only when its binary digits are needed.
 *
 *     a + b + c == 2   =>   the terms a, b, c   =>   one full adder; carry && !sum */
#ifndef MC_BIT_SLICING_SUMS_H
#define MC_BIT_SLICING_SUMS_H

#include "passes/bit_slicing/gates.h"

enum { MAX_DIGITS = 40 };

typedef struct {
    wire bit;
    int shift; /* its weight is 2 to this power */
} term;

typedef struct {
    int64_t base;
    LIST(term) terms;
    ir_range range; /* within which it lies for every cell, also one that would not compute it */
} sum;

/* From binary digits, lowest first. */
sum sum_of_digits(gates *c, int64_t base, const wire *digits, int count, ir_range range);
sum constant_sum(gates *c, int64_t value);
int digits_for(gates *c, int64_t highest);
/* The lowest binary digits of x - origin. */
void digits_of(gates *c, const sum *x, int64_t origin, int count, wire *out);
sum sum_choice(gates *c, wire test, const sum *x, const sum *y);
wire sum_test(gates *c, ir_op op, const sum *x, const sum *y); /* IR_EQ, IR_LT or IR_LE */
/* Returns false for an operation that it has no circuit for. */
bool sum_arithmetic(gates *c, ir_op op, const sum *x, const sum *y, sum *out);

#endif
