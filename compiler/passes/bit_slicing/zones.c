/* Arithmetic on functions of a cell's position; see zones.h. An operation applies to each sample. One that is not
 * linear must treat both ends of the interior alike, and so, as its operands are affine there, all cells between. */
#include "passes/bit_slicing/zones.h"

#include <stdlib.h>

enum { SEVERAL_AXES = -1, INTERIOR = EDGE_CELLS };

/* Sums of a few values below this cannot overflow. */
static const int64_t MAX_VALUE = (int64_t)1 << 56;

#define EACH_AXIS for (int axis = 0; axis < MC_MAX_AXES; axis++)
#define EACH_SAMPLE for (int i = 0; i < SAMPLES; i++)

zone zone_meet(zone x, zone y) {
    EACH_AXIS x.along[axis] &= y.along[axis];
    return x;
}

bool zone_is_empty(zone z) { return !z.along[0] || !z.along[1] || !z.along[2]; }

zone zone_hull(zone x, zone y) {
    if (zone_is_empty(x) || zone_is_empty(y)) return zone_is_empty(x) ? y : x;
    EACH_AXIS x.along[axis] |= y.along[axis];
    return x;
}

bool zone_covers(zone outer, zone inner) {
    uint32_t outside = 0;
    EACH_AXIS outside |= inner.along[axis] & ~outer.along[axis];
    return !outside || zone_is_empty(inner);
}

static bool has_interior(const grid_shape *grid, int axis) { return grid->size[axis] > SAMPLES; }

/* A short axis repeats its last cell. */
static int64_t coordinate_of(const grid_shape *grid, int axis, int sample) {
    int size = grid->size[axis];
    if (!has_interior(grid, axis)) return sample < size ? sample : size - 1;
    return sample <= INTERIOR ? sample : size - SAMPLES + sample;
}

static int64_t stride_of(const grid_shape *grid, int axis) {
    return axis ? grid->size[axis - 1] * stride_of(grid, axis - 1) : 1;
}

static int64_t floor_divide(int64_t x, int64_t divisor) { return x / divisor - (x % divisor < 0); }

static int64_t floor_modulo(int64_t x, int64_t divisor) { return x - divisor * floor_divide(x, divisor); }

bool constant_position(int64_t value, position *out) {
    *out = (position){0};
    EACH_SAMPLE out->at[0][i] = value;
    return value > -MAX_VALUE && value < MAX_VALUE;
}

position own_position(const grid_shape *grid) {
    position slot;
    EACH_AXIS EACH_SAMPLE slot.at[axis][i] = coordinate_of(grid, axis, i) * stride_of(grid, axis);
    return slot;
}

static bool varies_along(const position *x, int axis) {
    EACH_SAMPLE if (x->at[axis][i] != x->at[axis][0]) return true;
    return false;
}

static bool is_constant(const position *x) { return !varies_along(x, 0) && !varies_along(x, 1) && !varies_along(x, 2); }

static int only_axis(const position *x) {
    int found = 0, count = 0;
    EACH_AXIS if (varies_along(x, axis)) found = count++ ? SEVERAL_AXES : axis;
    return found;
}

/* At that sample of one axis, and the first of the others. */
static int64_t value_at(const position *x, int axis, int sample) {
    return x->at[0][0] + x->at[1][0] + x->at[2][0] - x->at[axis][0] + x->at[axis][sample];
}

static ir_range range_of(const position *x) {
    ir_range total = {0, 0};
    EACH_AXIS {
        ir_range part = {x->at[axis][0], x->at[axis][0]};
        EACH_SAMPLE part = ir_union(part, (ir_range){x->at[axis][i], x->at[axis][i]});
        total = (ir_range){total.low + part.low, total.high + part.high};
    }
    return total;
}

/* x + factor * y */
static bool add_multiple(const position *x, int64_t factor, const position *y, position *out) {
    EACH_AXIS EACH_SAMPLE {
        int64_t product;
        if (__builtin_mul_overflow(factor, y->at[axis][i], &product) || product <= -MAX_VALUE || product >= MAX_VALUE)
            return false;
        out->at[axis][i] = x->at[axis][i] + product;
        if (llabs(out->at[axis][i]) >= MAX_VALUE) return false;
    }
    return true;
}

/* min(x, 0) */
static bool negative_part(const grid_shape *grid, const position *x, position *out) {
    ir_range range = range_of(x);
    *out = range.high <= 0 ? *x : (position){0};
    if (range.high <= 0 || range.low >= 0) return true;
    int axis = only_axis(x);
    if (axis == SEVERAL_AXES) return false;
    EACH_SAMPLE out->at[axis][i] = value_at(x, axis, i) < 0 ? value_at(x, axis, i) : 0;
    int64_t first = value_at(x, axis, INTERIOR), last = value_at(x, axis, INTERIOR + 1);
    return !has_interior(grid, axis) || (first <= 0 && last <= 0) || (first >= 0 && last >= 0);
}

static bool changes_by_multiples(const grid_shape *grid, const position *x, int axis, int64_t divisor) {
    const int64_t *at = x->at[axis];
    EACH_SAMPLE if ((at[i] - at[0]) % divisor) return false;
    if (!has_interior(grid, axis)) return true;
    return (at[INTERIOR + 1] - at[INTERIOR]) / (grid->size[axis] - SAMPLES + 1) % divisor == 0;
}

static bool quotient_of(const grid_shape *grid, const position *x, int64_t divisor, position *out) {
    position rest = *x;
    *out = (position){0};
    EACH_AXIS if (changes_by_multiples(grid, x, axis, divisor)) EACH_SAMPLE {
        out->at[axis][i] = (x->at[axis][i] - x->at[axis][0]) / divisor;
        rest.at[axis][i] = x->at[axis][0];
    }
    ir_range range = range_of(&rest);
    int axis = floor_divide(range.low, divisor) == floor_divide(range.high, divisor) ? 0 : only_axis(&rest);
    if (axis == SEVERAL_AXES) return false;
    int64_t quotients[SAMPLES];
    EACH_SAMPLE out->at[axis][i] += quotients[i] = floor_divide(value_at(&rest, axis, i), divisor);
    return !has_interior(grid, axis) || quotients[INTERIOR] == quotients[INTERIOR + 1];
}

bool position_arithmetic(const grid_shape *grid, ir_op op, const position *x, const position *y, position *out) {
    position first, second;
    switch (op) {
    case IR_ADD: return add_multiple(x, 1, y, out);
    case IR_SUB: return add_multiple(x, -1, y, out);
    case IR_MUL:
        if (is_constant(x)) return add_multiple(&(position){0}, value_at(x, 0, 0), y, out);
        return is_constant(y) && add_multiple(&(position){0}, value_at(y, 0, 0), x, out);
    case IR_MIN:
    case IR_MAX:
        return add_multiple(x, -1, y, &first) && negative_part(grid, &first, &second) &&
               (op == IR_MIN ? add_multiple(y, 1, &second, out) : add_multiple(x, -1, &second, out));
    case IR_DIV:
    case IR_MOD:
        if (!is_constant(y) || value_at(y, 0, 0) <= 0 || !quotient_of(grid, x, value_at(y, 0, 0), &first)) return false;
        *out = first;
        return op == IR_DIV || add_multiple(x, -value_at(y, 0, 0), &first, out);
    default: return false;
    }
}

static bool holds(ir_op op, int64_t difference) {
    return op == IR_EQ ? difference == 0 : op == IR_LT ? difference < 0 : difference <= 0;
}

/* The samples that have the same value as this one, or none unless it is the first of them. */
static uint32_t samples_like(const position *x, int axis, int sample) {
    uint32_t alike = 0;
    EACH_SAMPLE alike |= (uint32_t)(x->at[axis][i] == x->at[axis][sample]) << i;
    return alike & ((1U << sample) - 1) ? 0 : alike;
}

/* Tries each combination of the distinct values along the axes from this one on. */
static bool list_zones(ir_op op, const position *difference, int axis, int64_t sum, zone z, zone_list *out) {
    if (axis == MC_MAX_AXES) {
        if (!holds(op, sum)) return true;
        if (out->count == MAX_ZONES) return false;
        out->items[out->count++] = z;
        return true;
    }
    EACH_SAMPLE {
        z.along[axis] = samples_like(difference, axis, i);
        if (z.along[axis] && !list_zones(op, difference, axis + 1, sum + difference->at[axis][i], z, out)) return false;
    }
    return true;
}

static bool test_along(const grid_shape *grid, ir_op op, const position *difference, int axis, zone_list *out) {
    out->count = 1;
    out->items[0].along[axis] = 0;
    EACH_SAMPLE out->items[0].along[axis] |= (uint32_t)holds(op, value_at(difference, axis, i)) << i;
    int64_t first = value_at(difference, axis, INTERIOR), last = value_at(difference, axis, INTERIOR + 1);
    if (!has_interior(grid, axis)) return true;
    return holds(op, first) == holds(op, last) && (op != IR_EQ || (first < 0) == (last < 0));
}

bool position_test(const grid_shape *grid, ir_op op, const position *x, const position *y, zone_list *out) {
    position difference;
    if (!add_multiple(x, -1, y, &difference)) return false;
    ir_range range = range_of(&difference);
    *out = (zone_list){{WHOLE_GRID}, holds(op, range.low)};
    if (holds(op, range.low) == holds(op, range.high) && (op != IR_EQ || (range.low < 0) == (range.high < 0)))
        return true;
    if (only_axis(&difference) != SEVERAL_AXES) return test_along(grid, op, &difference, only_axis(&difference), out);
    EACH_AXIS
    if (has_interior(grid, axis) && difference.at[axis][INTERIOR] != difference.at[axis][INTERIOR + 1]) return false;
    out->count = 0;
    return list_zones(op, &difference, 0, 0, WHOLE_GRID, out);
}

bool is_affine(const grid_shape *grid, const position *x, int64_t *constant, int64_t times[MC_MAX_AXES]) {
    *constant = value_at(x, 0, 0);
    EACH_AXIS {
        times[axis] = x->at[axis][1] - x->at[axis][0];
        if (llabs(times[axis]) > INT32_MAX) return false;
        EACH_SAMPLE if (x->at[axis][i] - x->at[axis][0] != times[axis] * coordinate_of(grid, axis, i)) return false;
    }
    return true;
}

/* The neighbour's coordinate, or -1 beyond an edge. */
static int64_t shifted(const grid_shape *grid, int axis, int sample, int offset) {
    int64_t at = coordinate_of(grid, axis, sample) + offset, size = grid->size[axis];
    return grid->wraps[axis] ? floor_modulo(at, size) : at < 0 || at >= size ? -1 : at;
}

/* The first cell that is reached gives the offset, and the other samples of each axis must agree. */
bool find_offset(const grid_shape *grid, const position *slot, zone reached, int offset[MC_MAX_AXES]) {
    int64_t first_slot = 0;
    EACH_AXIS first_slot += slot->at[axis][__builtin_ctz(reached.along[axis])];
    if (first_slot < 0 || first_slot >= stride_of(grid, MC_MAX_AXES)) return false;
    EACH_AXIS {
        int first = __builtin_ctz(reached.along[axis]);
        int64_t size = grid->size[axis], stride = stride_of(grid, axis), there = first_slot / stride % size;
        int64_t distance = there - coordinate_of(grid, axis, first);
        if (grid->wraps[axis]) distance = floor_modulo(distance + (size - 1) / 2, size) - (size - 1) / 2;
        if (llabs(distance) > EDGE_CELLS) return false;
        offset[axis] = (int)distance;
        EACH_SAMPLE {
            int64_t at = shifted(grid, axis, i, offset[axis]), change = slot->at[axis][i] - slot->at[axis][first];
            if (reached.along[axis] >> i & 1 && (at < 0 || change != (at - there) * stride)) return false;
        }
    }
    return true;
}

zone zone_with_neighbor(const grid_shape *grid, const int offset[MC_MAX_AXES]) {
    zone z = {0};
    EACH_AXIS EACH_SAMPLE z.along[axis] |= (uint32_t)(shifted(grid, axis, i, offset[axis]) >= 0) << i;
    return z;
}
