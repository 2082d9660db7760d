/* The state of bit slicing (see circuit.h), and the forms that a node's value can take. */
#ifndef MC_BIT_SLICING_VALUES_H
#define MC_BIT_SLICING_VALUES_H

#include "passes/bit_slicing/circuit.h"

enum { MAX_ENTRIES = 256 };

/* Exactly one of the pointers is set. */
typedef struct {
    ir_node *uniform;         /* in the circuit's uniform block, or a leaf */
    const position *position; /* an integer that depends only on where the cell is */
    const sum *sum;           /* an integer, or a boolean as 0 or 1 */
    /* A function of a small integer: a uniform value for each in its range. Any operation can apply to the entries, and
     * a tree of multiplexers selects among them. */
    ir_node **entries;
    const sum *selector;
} sliced_value;

typedef struct {
    circuit *circuit;
    gates *gates;
    ir_builder b; /* for the uniform block */
    int uniform_nodes;
    jmp_buf failed;
} slicer;

/* tables.c */
_Noreturn void give_up(slicer *s);
/* Like `node`, on other operands that are all uniform. */
ir_node *uniform_like(slicer *s, const ir_node *node, ir_node *const *args);
ir_node *uniform_operation(slicer *s, ir_op op, ir_node *x, ir_node *y);
#define UNIFORM_OP(s, op, x, y) uniform_operation(s, IR_##op, x, y)
sliced_value sum_value(slicer *s, sum x);
sliced_value wire_value(slicer *s, wire x);
sum as_sum(slicer *s, sliced_value x);
wire as_wire(slicer *s, sliced_value x);
/* The node as a table, if all of its operands that are not uniform depend on one integer of so many values. */
bool tabulate(slicer *s, const ir_node *node, const sliced_value *args, int most_entries, sliced_value *out);

#endif
