/* Boolean circuits, as graphs of AND and XOR gates whose edges may invert. A gate is made only once (structural
 * hashing), so equal expressions give the same wire. */
#ifndef MC_BIT_SLICING_GATES_H
#define MC_BIT_SLICING_GATES_H

#include "ir/map.h"
#include "passes/bit_slicing/zones.h"

/* Twice a gate's number, plus 1 for its inverse. */
typedef int wire;
enum { NEVER, ALWAYS };

typedef enum { GATE_FALSE, GATE_AND, GATE_XOR, GATE_CELL, GATE_ZONE, GATE_COORDINATE, GATE_UNIFORM } gate_kind;

/* A gate's `row` tells apart the rows of cells that it reads, or is one of these. */
enum { NO_ROW = -1, SEVERAL_ROWS = -2 };

/* One bit of a field, in the cell at that offset. It is 0 beyond an edge that does not wrap. */
typedef struct {
    const ir_place *place;
    int plane, offset[MC_MAX_AXES];
} cell_bit;

typedef struct {
    gate_kind kind;
    wire inputs[2];
    cell_bit cell;
    int axis, digit;        /* of the cell's coordinate */
    const ir_node *uniform; /* a boolean that is the same for all cells */
    zone where[2];          /* the cells in which it may be true, and false. A GATE_ZONE is true in all of the first. */
    int row;
} gate;

/* Each gate comes after its inputs. */
typedef struct {
    arena *arena;
    const grid_shape *grid;
    LIST(gate) all;
    LIST(int) inputs; /* the gates that have none */
    ir_map known;
    jmp_buf *too_large; /* where to go when the circuit outgrows its limits */
} gates;

void begin_gates(gates *out, arena *a, const grid_shape *grid, jmp_buf *too_large);
static inline const gate *gate_of(const gates *c, wire x) { return &c->all.items[x / 2]; }
static inline zone where_true(const gates *c, wire x) { return gate_of(c, x)->where[x % 2]; }

wire cell_wire(gates *c, cell_bit cell);
wire zone_wire(gates *c, zone z);
wire coordinate_wire(gates *c, int axis, int digit);
wire uniform_wire(gates *c, const ir_node *test);
static inline wire not_of(wire x) { return x ^ 1; }
wire and_of(gates *c, wire x, wire y);
static inline wire or_of(gates *c, wire x, wire y) { return not_of(and_of(c, not_of(x), not_of(y))); }
wire xor_of(gates *c, wire x, wire y);
wire choice_of(gates *c, wire test, wire x, wire y);
wire majority_of(gates *c, wire x, wire y, wire z);

#endif
