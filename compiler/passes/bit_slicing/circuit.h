/* Bit slicing. A kernel over the cells of a grid, whose fields are stored as bit planes, becomes a boolean circuit.
 * Each gate is then one instruction on a word, which has a bit for each of 32 cells.
 *
 *     @alive = neighbors.count(&:alive) == 3   =>   shifts of three rows; a tree of adders; a test of its digits
 *
 * Unlike a specialised body, a circuit also holds at the grid's edges. */
#ifndef MC_BIT_SLICING_CIRCUIT_H
#define MC_BIT_SLICING_CIRCUIT_H

#include "passes/bit_slicing/sums.h"
#include "passes/passes.h"

/* The value of an IR_STORE or the amount of an IR_ACCUMULATE: `base` plus a number with these binary digits. */
typedef struct {
    const ir_node *node;
    int64_t base;
    int count;
    wire digits[MAX_DIGITS];
} circuit_output;

typedef struct circuit {
    grid_shape grid;
    ir_block uniform; /* computes what its GATE_UNIFORMs test */
    gates gates;
    bool *is_used; /* of each gate */
    int size;      /* how many are */
    LIST(circuit_output) outputs;
    wire fails;             /* in the cells for which a check or a guess fails, which the plain body must then run */
    LIST(cell_bit) escapes; /* it must also run if any of these is set */
    bool is_by_parity;      /* it holds only for even rows, or only for odd ones */
} circuit;

/* How a field of the grid is stored. */
typedef struct field_digits {
    int count;       /* 0 if it has no planes */
    bool has_escape; /* in one more plane; see kernels/narrow_fields.h */
} field_digits;

static inline bool may_fail(const circuit *c) { return c->fails != NEVER || c->escapes.count; }

typedef struct {
    const field_digits *fields;
    ir_guesses guesses;
    const int *limits; /* for each word of the params: a bound that it is likely to stay within, or 0 */
} circuit_inputs;

/* NULL if the kernel does what a circuit cannot, or would need too large a one. */
const circuit *build_circuit(compilation *c, const ir_kernel *kernel, circuit_inputs inputs, bool in_odd_rows);

#endif
