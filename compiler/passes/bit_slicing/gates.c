/* Builds the gates of gates.h. Besides constants, it folds the tests for a grid's edges that change nothing:
 *
 *     x > 0 && (the cell to the left is alive)   =>   the cell to the left is alive, as there is none at x = 0 */
#include "passes/bit_slicing/gates.h"

#include <string.h>

/* So that a gate's kind and inputs fit the key of a map. */
enum { WIRE_BITS = 15, MAX_GATES = 1 << (WIRE_BITS - 1) };

static wire add_gate(gates *c, gate made) {
    if (c->all.count == MAX_GATES) longjmp(*c->too_large, 1);
    PUSH(c->arena, c->all, made);
    return 2 * (c->all.count - 1);
}

void begin_gates(gates *out, arena *a, const grid_shape *grid, jmp_buf *too_large) {
    *out = (gates){.arena = a, .grid = grid, .known = IR_MAP(a, wire), .too_large = too_large};
    add_gate(out, (gate){.kind = GATE_FALSE, .where = {[1] = WHOLE_GRID}, .row = NO_ROW});
}

static bool is_same_input(const gate *x, const gate *y) {
    if (x->kind != y->kind) return false;
    if (x->kind == GATE_UNIFORM) return x->uniform == y->uniform;
    if (x->kind == GATE_COORDINATE) return x->axis == y->axis && x->digit == y->digit;
    if (x->kind == GATE_ZONE) return memcmp(x->where, y->where, sizeof(zone)) == 0;
    return x->cell.place->field == y->cell.place->field && x->cell.place->buffer == y->cell.place->buffer &&
           x->cell.plane == y->cell.plane && memcmp(x->cell.offset, y->cell.offset, sizeof x->cell.offset) == 0;
}

static wire input_wire(gates *c, gate input) {
    for (int i = 0; i < c->inputs.count; i++)
        if (is_same_input(&c->all.items[c->inputs.items[i]], &input)) return 2 * c->inputs.items[i];
    PUSH(c->arena, c->inputs, c->all.count);
    return add_gate(c, input);
}

wire cell_wire(gates *c, cell_bit cell) {
    int row = (cell.offset[2] + EDGE_CELLS) * SAMPLES + cell.offset[1] + EDGE_CELLS;
    zone exists = zone_with_neighbor(c->grid, cell.offset);
    return input_wire(c, (gate){.kind = GATE_CELL, .cell = cell, .where = {exists, WHOLE_GRID}, .row = row});
}

/* The cells outside a zone are a zone too if it is bounded along one axis only. */
static bool complement_of(zone z, zone *out) {
    int bounded = 0;
    for (int axis = 0; axis < MC_MAX_AXES; axis++) {
        bounded += z.along[axis] != UINT32_MAX;
        out->along[axis] = z.along[axis] == UINT32_MAX ? UINT32_MAX : ~z.along[axis];
    }
    if (bounded > 1) *out = WHOLE_GRID;
    return bounded == 1;
}

wire zone_wire(gates *c, zone z) {
    if (zone_is_empty(z) || zone_covers(z, WHOLE_GRID)) return zone_is_empty(z) ? NEVER : ALWAYS;
    gate made = {.kind = GATE_ZONE, .where = {z}, .row = NO_ROW};
    complement_of(z, &made.where[1]);
    return input_wire(c, made);
}

wire coordinate_wire(gates *c, int axis, int digit) {
    return input_wire(
        c, (gate){GATE_COORDINATE, .axis = axis, .digit = digit, .where = {WHOLE_GRID, WHOLE_GRID}, .row = NO_ROW});
}

wire uniform_wire(gates *c, const ir_node *test) {
    if (test->op == IR_CONSTANT) return test->integer ? ALWAYS : NEVER;
    return input_wire(c, (gate){GATE_UNIFORM, .uniform = test, .where = {WHOLE_GRID, WHOLE_GRID}, .row = NO_ROW});
}

/* Whether the wire is true in all cells in which it may be. */
static bool is_zone(const gates *c, wire x) {
    return gate_of(c, x)->kind == GATE_ZONE && (x % 2 == 0 || complement_of(gate_of(c, x)->where[0], &(zone){0}));
}

static bool implies(const gates *c, wire x, wire y) {
    if (x == y || zone_is_empty(zone_meet(where_true(c, x), where_true(c, not_of(y))))) return true;
    if (is_zone(c, y) && zone_covers(where_true(c, y), where_true(c, x))) return true;
    const gate *both = gate_of(c, x);
    return both->kind == GATE_AND && x % 2 == 0 && (both->inputs[0] == y || both->inputs[1] == y);
}

static wire joined(gates *c, gate_kind kind, wire x, wire y, zone if_true, zone if_false) {
    wire first = x < y ? x : y, second = x < y ? y : x;
    wire *known = ir_note(&c->known, (first << WIRE_BITS | second) << 1 | (kind == GATE_XOR));
    int row = gate_of(c, x)->row, other = gate_of(c, y)->row;
    if (row != other && other != NO_ROW) row = row == NO_ROW ? other : SEVERAL_ROWS;
    if (!*known) *known = add_gate(c, (gate){kind, {first, second}, .where = {if_true, if_false}, .row = row});
    return *known;
}

wire and_of(gates *c, wire x, wire y) {
    if (implies(c, x, not_of(y)) || implies(c, y, not_of(x))) return NEVER;
    if (implies(c, x, y)) return x;
    if (implies(c, y, x)) return y;
    zone both = zone_meet(where_true(c, x), where_true(c, y));
    if (is_zone(c, x) && is_zone(c, y)) return zone_wire(c, both);
    return joined(c, GATE_AND, x, y, both, zone_hull(where_true(c, not_of(x)), where_true(c, not_of(y))));
}

wire xor_of(gates *c, wire x, wire y) {
    if (x / 2 == y / 2 || x <= ALWAYS || y <= ALWAYS) return x ^ y;
    int inverts = (x ^ y) % 2;
    x -= x % 2;
    y -= y % 2;
    return joined(c, GATE_XOR, x, y, zone_hull(where_true(c, x), where_true(c, y)), WHOLE_GRID) ^ inverts;
}

wire choice_of(gates *c, wire test, wire x, wire y) {
    if (x == y) return x;
    if (x == not_of(y)) return xor_of(c, test, y);
    if (x == ALWAYS || x == test) return or_of(c, test, y);
    if (y == ALWAYS) return or_of(c, not_of(test), x);
    return or_of(c, and_of(c, test, x), and_of(c, not_of(test), y));
}

/* It shares x ^ y with the sum of a full adder. */
wire majority_of(gates *c, wire x, wire y, wire z) {
    if (z <= ALWAYS) return z == ALWAYS ? or_of(c, x, y) : and_of(c, x, y);
    if (x <= ALWAYS || y <= ALWAYS) return majority_of(c, y, z, x);
    return choice_of(c, xor_of(c, x, y), z, x);
}
