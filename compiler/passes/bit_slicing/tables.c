/* Uniform values and tables of them in a circuit (see values.h). Tables give a circuit for any function of one small
 * integer, whatever operations it takes:
 *
 *     count / 8.0 > threshold   =>   nine uniform tests, 0 / 8.0 > threshold and so on; a multiplexer by count */
#include "ir/intervals.h"
#include "passes/bit_slicing/values.h"

/* Every task computes them, so more would cost as much as the gates. */
enum { MAX_UNIFORM_NODES = 1000 };

void give_up(slicer *s) { longjmp(s->failed, 1); }

/* What ir_fold leaves to LLVM. */
static ir_node *fold_more(ir_builder *b, const ir_node *node) {
    if (node->type != IR_INT || node->arg_count != 2 || node->arg[0]->op != IR_CONSTANT ||
        node->arg[1]->op != IR_CONSTANT)
        return NULL;
    int64_t x = node->arg[0]->integer, y = node->arg[1]->integer;
    if (node->op == IR_SHR) return ir_int(b, x >> (y & 63));
    if (node->op == IR_SHL) return ir_int(b, (int64_t)((uint64_t)x << (y & 63)));
    if (node->op == IR_MOD && y > 0) return ir_int(b, x % y + (x % y < 0 ? y : 0));
    return node->op == IR_DIV && y > 0 ? ir_int(b, x / y - (x % y < 0)) : NULL;
}

/* A table may have entries for values that no cell can have, and which the plain body would not look up. */
static ir_node *within_table(slicer *s, const ir_place *place, ir_node *index) {
    ir_node *last = ir_int(&s->b, place->table->size / ir_storage_bytes(place->storage) - 1);
    return UNIFORM_OP(s, MAX, UNIFORM_OP(s, MIN, index, last), ir_int(&s->b, 0));
}

ir_node *uniform_like(slicer *s, const ir_node *node, ir_node *const *args) {
    ir_node *copy = ir_make(&s->b, node->op, args);
    if (node->op == IR_LOAD && node->place->table) copy->arg[0] = within_table(s, node->place, args[0]);
    copy->type = node->type;
    copy->name = node->name;
    copy->place = node->place;
    copy->range = node->op == IR_LOAD ? node->range : IR_ANY_INT;
    ir_node *simpler = node->op == IR_LOAD ? table_entry(&s->b, copy) : ir_fold(&s->b, copy);
    if (!simpler) simpler = fold_more(&s->b, copy);
    if (simpler) return simpler;
    if (++s->uniform_nodes > MAX_UNIFORM_NODES) give_up(s);
    /* Such a range relies on the check in front, which is not made for a value that no cell comes to use. */
    bool overflows = false;
    if (node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL)
        ir_range_corners(node->op, args[0]->range, args[1]->range, &overflows);
    if (copy->type == IR_INT && !overflows) copy->range = ir_range_of(copy);
    return ir_put(&s->b, copy);
}

ir_node *uniform_operation(slicer *s, ir_op op, ir_node *x, ir_node *y) {
    return uniform_like(s, ir_make(&s->b, op, IR_ARGS(x, y)), IR_ARGS(x, y));
}

sliced_value sum_value(slicer *s, sum x) { return (sliced_value){.sum = arena_copy(s->b.c->arena, &x, sizeof x)}; }

sliced_value wire_value(slicer *s, wire x) {
    if (x <= ALWAYS) return (sliced_value){.uniform = ir_bool(&s->b, x == ALWAYS)};
    return sum_value(s, sum_of_digits(s->gates, 0, &x, 1, (ir_range){0, 1}));
}

static ir_range range_of(const ir_node *uniform) {
    return uniform->type == IR_BOOL ? (ir_range){0, 1} : uniform->range;
}

static wire uniform_digit(slicer *s, ir_node *x, int64_t origin, int digit) {
    if (x->type == IR_BOOL) return uniform_wire(s->gates, x);
    ir_node *bit = UNIFORM_OP(s, AND, UNIFORM_OP(s, SUB, x, ir_int(&s->b, origin)), ir_int(&s->b, (int64_t)1 << digit));
    return uniform_wire(s->gates, UNIFORM_OP(s, LT, ir_int(&s->b, 0), bit));
}

static int entry_count(const sum *selector) { return (int)(selector->range.high - selector->range.low + 1); }

/* Selects among the wires for the selector's values from `first` on, by that many of its digits. MC_NONE if it has no
 * such value. */
static wire multiplex(slicer *s, const sum *selector, const wire *digits, int count, int64_t first, const wire *wires) {
    if (first > selector->range.high || first + ((int64_t)1 << count) <= selector->range.low) return MC_NONE;
    if (count-- == 0) return wires[first - selector->range.low];
    wire low = multiplex(s, selector, digits, count, first, wires);
    wire high = multiplex(s, selector, digits, count, first + ((int64_t)1 << count), wires);
    return low == MC_NONE ? high : high == MC_NONE ? low : choice_of(s->gates, digits[count], high, low);
}

static sum table_as_sum(slicer *s, ir_node *const *entries, const sum *selector) {
    ir_range range = IR_NO_INT;
    for (int i = 0; i < entry_count(selector); i++) range = ir_union(range, range_of(entries[i]));
    if (entries[0]->type == IR_REAL || range.low < -((int64_t)1 << MAX_DIGITS) || range.high >> MAX_DIGITS > 0)
        give_up(s);
    wire selecting[MAX_DIGITS], digits[MAX_DIGITS], wires[MAX_ENTRIES];
    int levels = digits_for(s->gates, selector->range.high - selector->base);
    int count = digits_for(s->gates, range.high - range.low);
    digits_of(s->gates, selector, selector->base, levels, selecting);
    for (int digit = 0; digit < count; digit++) {
        for (int i = 0; i < entry_count(selector); i++) wires[i] = uniform_digit(s, entries[i], range.low, digit);
        digits[digit] = multiplex(s, selector, selecting, levels, selector->base, wires);
    }
    return sum_of_digits(s->gates, range.low, digits, count, range);
}

static sum position_as_sum(slicer *s, const position *x) {
    gates *c = s->gates;
    int64_t constant, times[MC_MAX_AXES];
    if (!is_affine(c->grid, x, &constant, times)) give_up(s);
    sum total = constant_sum(c, constant);
    for (int axis = 0; axis < MC_MAX_AXES; axis++) {
        wire digits[MAX_DIGITS];
        int last = c->grid->size[axis] - 1, count = digits_for(c, last);
        for (int digit = 0; digit < count; digit++) digits[digit] = coordinate_wire(c, axis, digit);
        sum coordinate = sum_of_digits(c, 0, digits, count, (ir_range){0, last}), factor = constant_sum(c, times[axis]);
        sum_arithmetic(c, IR_MUL, &coordinate, &factor, &coordinate);
        sum_arithmetic(c, IR_ADD, &total, &coordinate, &total);
    }
    return total;
}

sum as_sum(slicer *s, sliced_value x) {
    if (x.position) return position_as_sum(s, x.position);
    if (x.sum) return *x.sum;
    return x.entries ? table_as_sum(s, x.entries, x.selector) : table_as_sum(s, &x.uniform, &(sum){0});
}

wire as_wire(slicer *s, sliced_value x) {
    sum bit = as_sum(s, x);
    wire digit;
    digits_of(s->gates, &bit, 0, 1, &digit);
    return digit;
}

bool tabulate(slicer *s, const ir_node *node, const sliced_value *args, int most_entries, sliced_value *out) {
    const sum *selector = NULL;
    for (int i = 0; i < node->arg_count; i++) {
        const sum *own = args[i].sum ? args[i].sum : args[i].selector;
        if (args[i].position || (own && selector && own != selector)) return false;
        if (own) selector = own;
    }
    if (!selector || selector->range.high - selector->range.low >= most_entries) return false;
    *out = (sliced_value){.entries = NEW_ARRAY(s->b.c->arena, ir_node *, entry_count(selector)), .selector = selector};
    for (int entry = 0; entry < entry_count(selector); entry++) {
        ir_node *operands[IR_MAX_ARGS] = {0};
        int64_t value = selector->range.low + entry;
        for (int i = 0; i < node->arg_count; i++)
            operands[i] = args[i].uniform                 ? args[i].uniform
                          : args[i].entries               ? args[i].entries[entry]
                          : node->arg[i]->type == IR_BOOL ? ir_bool(&s->b, value)
                                                          : ir_int(&s->b, value);
        out->entries[entry] = uniform_like(s, node, operands);
    }
    return true;
}
