/* Builds a kernel's circuit (see circuit.h). If-conversion first makes the body straight for the whole grid. Each node
 * that an output or a check needs then gets a value in one of the forms of values.h. */
#include "passes/bit_slicing/values.h"

/* Up to this many values of an integer are worth a uniform computation each, even where a comparator would do. */
enum { FEW_ENTRIES = 16 };

typedef struct {
    slicer s;
    int population;
    const field_digits *fields;
    const int *limits;
    bool in_odd_rows;
    ir_map values;
} translator;

static sliced_value translate(translator *t, const ir_node *node);

static bool is_constant(sliced_value x) { return x.uniform && x.uniform->op == IR_CONSTANT; }

static sliced_value position_value(translator *t, const position *x) {
    return (sliced_value){.position = arena_copy(t->s.b.c->arena, x, sizeof *x)};
}

static bool as_position(sliced_value x, position *out) {
    if (x.position) *out = *x.position;
    return x.position || (is_constant(x) && x.uniform->type == IR_INT && constant_position(x.uniform->integer, out));
}

static bool is_comparison(ir_op op) { return op == IR_EQ || op == IR_LT || op == IR_LE; }

static bool is_overflow_test(ir_op op) { return op == IR_ADD_FITS || op == IR_SUB_FITS || op == IR_MUL_FITS; }

static ir_op tested_operation(ir_op op) { return op == IR_ADD_FITS ? IR_ADD : op == IR_SUB_FITS ? IR_SUB : IR_MUL; }

/* Hexagons' offsets depend on whether the row is odd. A circuit for each makes them constants. */
static bool take_parity(translator *t, const ir_node *node, const position *x, sliced_value divisor,
                        sliced_value *out) {
    int64_t constant, times[MC_MAX_AXES];
    if ((node->op != IR_AND && node->op != IR_MOD) || !divisor.uniform ||
        !ir_is_constant(divisor.uniform, node->op == IR_AND ? 1 : 2) ||
        !is_affine(t->s.gates->grid, x, &constant, times) || times[0] || times[1] != 1 || times[2])
        return false;
    t->s.circuit->is_by_parity = true;
    *out = (sliced_value){.uniform = ir_int(&t->s.b, (constant + t->in_odd_rows) & 1)};
    return true;
}

/* Returns false if the result is neither a position nor a union of zones. */
static bool on_positions(translator *t, const ir_node *node, const sliced_value *args, sliced_value *out) {
    slicer *s = &t->s;
    const grid_shape *grid = s->gates->grid;
    position x, y, result;
    if (node->arg_count != 2 || node->name || !as_position(args[0], &x) || !as_position(args[1], &y)) return false;
    zone_list zones;
    if (is_comparison(node->op) && position_test(grid, node->op, &x, &y, &zones)) {
        wire holds = NEVER;
        for (int i = 0; i < zones.count; i++) holds = or_of(s->gates, holds, zone_wire(s->gates, zones.items[i]));
        *out = wire_value(s, holds);
        return true;
    }
    if (take_parity(t, node, &x, args[1], out)) return true;
    if (!position_arithmetic(grid, is_overflow_test(node->op) ? tested_operation(node->op) : node->op, &x, &y, &result))
        return false;
    *out = is_overflow_test(node->op) ? wire_value(s, ALWAYS) : position_value(t, &result);
    return true;
}

/* A field of the cell in that slot, wherever `reached` holds. */
static sum read_cell(translator *t, const ir_node *load, const ir_node *slot, wire reached) {
    gates *c = t->s.gates;
    if (zone_is_empty(where_true(c, reached))) return constant_sum(c, 0);
    if (slot->op == IR_SLOT_OF) return read_cell(t, load, slot->arg[0], reached);
    if (slot->op == IR_SELECT) {
        wire test = as_wire(&t->s, translate(t, slot->arg[0]));
        sum x = read_cell(t, load, slot->arg[1], and_of(c, reached, test));
        sum y = read_cell(t, load, slot->arg[2], and_of(c, reached, not_of(test)));
        return sum_choice(c, test, &x, &y);
    }
    position there;
    cell_bit bit = {.place = load->place};
    if (!as_position(translate(t, slot), &there) || !find_offset(c->grid, &there, where_true(c, reached), bit.offset))
        give_up(&t->s);
    wire digits[MAX_DIGITS];
    for (; bit.plane < t->fields[load->place->field].count; bit.plane++) digits[bit.plane] = cell_wire(c, bit);
    if (t->fields[load->place->field].has_escape) PUSH(c->arena, t->s.circuit->escapes, bit);
    return sum_of_digits(c, 0, digits, bit.plane, (ir_range){0, load->range.high});
}

static sliced_value translate_load(translator *t, const ir_node *load) {
    slicer *s = &t->s;
    const ir_place *place = load->place;
    if (place->population == t->population && place->field != MC_NONE && t->fields[place->field].count) {
        wire reached = load->arg[2] ? as_wire(s, translate(t, load->arg[2])) : ALWAYS;
        return sum_value(s, read_cell(t, load, load->arg[0], reached));
    }
    /* Any other must be safe to read for all cells, and not change while they run. */
    bool is_of_environment =
        place->field != MC_NONE && s->b.c->model->populations[place->population].kind == MC_ENVIRONMENT;
    if (!(place->is_bounded || is_of_environment) || !ir_is_constant(load->arg[1], 0)) give_up(s);
    ir_node unconditional = *load;
    unconditional.arg_count = 2;
    sliced_value args[] = {translate(t, load->arg[0]), translate(t, load->arg[1])}, table;
    if (args[0].uniform)
        return (sliced_value){.uniform = uniform_like(s, load, IR_ARGS(args[0].uniform, load->arg[1]))};
    if (!tabulate(s, &unconditional, args, MAX_ENTRIES, &table)) give_up(s);
    return table;
}

static sliced_value on_booleans(slicer *s, const ir_node *node, const sliced_value *args) {
    wire x = as_wire(s, args[0]), y = node->arg_count > 1 ? as_wire(s, args[1]) : NEVER;
    switch (node->op) {
    case IR_NOT: return wire_value(s, not_of(x));
    case IR_AND: return wire_value(s, and_of(s->gates, x, y));
    case IR_OR: return wire_value(s, or_of(s->gates, x, y));
    case IR_XOR: return wire_value(s, xor_of(s->gates, x, y));
    case IR_EQ: return wire_value(s, xor_of(s->gates, x, not_of(y)));
    case IR_SELECT: return wire_value(s, choice_of(s->gates, x, y, as_wire(s, args[2])));
    default: give_up(s);
    }
}

/* A uniform limit needs no more digits than what it is compared with, once it is clamped to just outside that. */
static sum limit_for(slicer *s, sliced_value limit, const sum *x) {
    if (!limit.uniform) return as_sum(s, limit);
    ir_node *below = UNIFORM_OP(s, MIN, limit.uniform, ir_int(&s->b, x->range.high + 1));
    return as_sum(s, (sliced_value){.uniform = UNIFORM_OP(s, MAX, below, ir_int(&s->b, x->range.low - 1))});
}

static sliced_value compare(slicer *s, ir_op op, const sliced_value *args) {
    int varying = args[0].uniform != NULL;
    sum sides[2];
    sides[varying] = as_sum(s, args[varying]);
    sides[!varying] = limit_for(s, args[!varying], &sides[varying]);
    return wire_value(s, sum_test(s->gates, op, &sides[0], &sides[1]));
}

/* Returns false if the operation has no circuit of its own. */
static bool on_integers(slicer *s, const ir_node *node, const sliced_value *args, sliced_value *out) {
    if (is_comparison(node->op)) {
        *out = compare(s, node->op, args);
        return true;
    }
    int first = node->op == IR_SELECT;
    sum x = as_sum(s, args[first]), y = as_sum(s, args[first + 1]), result;
    ir_op op = is_overflow_test(node->op) ? tested_operation(node->op) : node->op;
    if (op == IR_SELECT) result = sum_choice(s->gates, as_wire(s, args[0]), &x, &y);
    else if (!sum_arithmetic(s->gates, op, &x, &y, &result)) return false;
    *out = is_overflow_test(node->op) ? wire_value(s, ALWAYS) : sum_value(s, result);
    return true;
}

static bool has_own_circuit(const ir_node *node) {
    for (int i = 0; i < node->arg_count; i++)
        if (node->arg[i]->type == IR_REAL) return false;
    return !node->name && node->type != IR_REAL;
}

/* Once a value is a table, what follows from it alone costs no gates. A table also keeps a param's 32 digits out. */
static bool prefers_table(const ir_node *node, const sliced_value *args) {
    bool has_variable = false, has_table = false;
    for (int i = 0; i < node->arg_count; i++) {
        has_variable |= args[i].uniform && !is_constant(args[i]) && node->arg[i]->type == IR_INT;
        has_table |= args[i].entries != NULL;
    }
    return has_table || (has_variable && node->op != IR_LT && node->op != IR_LE);
}

/* A param that a cell's value is made of would bring in all its 32 digits, unless a guard keeps it small. */
static sliced_value within_limit(translator *t, ir_op user, sliced_value x) {
    slicer *s = &t->s;
    bool takes_digits = user == IR_ADD || user == IR_SUB || user == IR_MUL || user == IR_MOD || user == IR_MIN ||
                        user == IR_MAX || user == IR_SELECT;
    if (!takes_digits || !x.uniform || x.uniform->op != IR_INPUT || x.uniform->type != IR_INT ||
        x.uniform->place->buffer != MC_BUFFER_PARAMS)
        return x;
    int limit = t->limits[x.uniform->place->offset / 8];
    if (!limit || limit > FEW_ENTRIES) return x;
    ir_node *clamped = UNIFORM_OP(s, MAX, UNIFORM_OP(s, MIN, x.uniform, ir_int(&s->b, limit)), ir_int(&s->b, 0));
    wire holds = uniform_wire(s->gates, UNIFORM_OP(s, EQ, clamped, x.uniform));
    s->circuit->fails = or_of(s->gates, s->circuit->fails, not_of(holds));
    return (sliced_value){.uniform = clamped};
}

static sliced_value translate_operation(translator *t, const ir_node *node) {
    slicer *s = &t->s;
    sliced_value args[IR_MAX_ARGS] = {0}, result;
    ir_node *uniforms[IR_MAX_ARGS] = {0};
    bool is_uniform = true, has_position = false, has_table = false;
    for (int i = 0; i < node->arg_count; i++) {
        args[i] = translate(t, node->arg[i]);
        if (node->op == IR_SELECT && is_constant(args[0])) return translate(t, node->arg[2 - args[0].uniform->integer]);
        is_uniform &= (uniforms[i] = args[i].uniform) != NULL;
        has_position |= args[i].position != NULL;
        has_table |= args[i].entries != NULL;
    }
    if (has_position && (node->op == IR_SLOT_OF || node->op == IR_RANK_OF)) return args[0];
    if (has_position && on_positions(t, node, args, &result)) return result;
    if (ir_nature_of(node) < IR_TOTAL) give_up(s);
    if (is_uniform) return (sliced_value){.uniform = uniform_like(s, node, uniforms)};
    for (int i = 0; i < node->arg_count; i++) args[i] = within_limit(t, node->op, args[i]);
    if (prefers_table(node, args) && tabulate(s, node, args, has_table ? MAX_ENTRIES : FEW_ENTRIES, &result))
        return result;
    if (has_own_circuit(node) && node->arg[node->arg_count - 1]->type == IR_BOOL) return on_booleans(s, node, args);
    if (has_own_circuit(node) && on_integers(s, node, args, &result)) return result;
    if (!tabulate(s, node, args, MAX_ENTRIES, &result)) give_up(s);
    return result;
}

static sliced_value translate(translator *t, const ir_node *node) {
    sliced_value *known = ir_note(&t->values, node->id);
    if (known->uniform || known->position || known->sum || known->entries) return *known;
    if (node->op == IR_ITEM) {
        position own = own_position(&t->s.circuit->grid);
        return *known = position_value(t, &own);
    }
    if (ir_nature_of(node) == IR_LEAF) return *known = (sliced_value){.uniform = (ir_node *)node};
    return *known = node->op == IR_LOAD ? translate_load(t, node) : translate_operation(t, node);
}

static void add_output(translator *t, const ir_node *node) {
    gates *c = t->s.gates;
    bool stores = node->op == IR_STORE;
    if (stores && !t->fields[node->place->field].count) give_up(&t->s);
    sum value = as_sum(&t->s, translate(t, node->arg[stores ? 2 : 0]));
    circuit_output output = {.node = node, .base = stores ? 0 : value.base};
    output.count = stores ? t->fields[node->place->field].count : digits_for(c, value.range.high - value.base);
    digits_of(c, &value, output.base, output.count, output.digits);
    if (stores && t->fields[node->place->field].has_escape) {
        sum least = constant_sum(c, 0), most = constant_sum(c, (1 << output.count) - 1);
        wire escapes = or_of(c, sum_test(c, IR_LT, &value, &least), sum_test(c, IR_LT, &most, &value));
        t->s.circuit->fails = or_of(c, t->s.circuit->fails, escapes);
        output.digits[output.count++] = NEVER;
    }
    PUSH(c->arena, t->s.circuit->outputs, output);
}

static void find_used_gates(circuit *made) {
    const gates *c = &made->gates;
    made->is_used = NEW_ARRAY(c->arena, bool, c->all.count);
    made->is_used[made->fails / 2] = true;
    for (int i = 0; i < made->outputs.count; i++)
        for (int k = 0; k < made->outputs.items[i].count; k++)
            made->is_used[made->outputs.items[i].digits[k] / 2] = true;
    for (int i = c->all.count - 1; i > 0; i--) {
        if (!made->is_used[i]) continue;
        made->is_used[c->all.items[i].inputs[0] / 2] = made->is_used[c->all.items[i].inputs[1] / 2] = true;
        made->size++;
    }
}

static bool translate_body(translator *t, const ir_block *body) {
    circuit *made = t->s.circuit;
    if (setjmp(t->s.failed)) return false;
    for (const ir_node *node = body->first; node; node = node->next) {
        t->s.b.where = node->where;
        if (is_output(node)) add_output(t, node);
        if (node->op != IR_CHECK) continue;
        wire holds = as_wire(&t->s, translate(t, node->arg[0]));
        made->fails = or_of(&made->gates, made->fails, not_of(holds));
    }
    find_used_gates(made);
    return made->fails != ALWAYS;
}

const circuit *build_circuit(compilation *c, const ir_kernel *kernel, circuit_inputs inputs, bool in_odd_rows) {
    ir_block straight = {0};
    if (!if_convert_with_edges(c, kernel, inputs.guesses, &straight)) return NULL;
    const mc_extent *lattice = &c->model->populations[kernel->population].lattice;
    circuit *made = NEW(c->arena, circuit);
    for (int axis = 0; axis < MC_MAX_AXES; axis++) {
        made->grid.size[axis] = axis < lattice->axes ? (int)lattice->size[axis] : 1;
        made->grid.wraps[axis] = axis < lattice->axes && lattice->wrap[axis];
    }
    translator *t = NEW(c->arena, translator);
    *t = (translator){.s = {.circuit = made, .gates = &made->gates, .b = {.c = c, .block = &made->uniform}},
                      .population = kernel->population,
                      .fields = inputs.fields,
                      .limits = inputs.limits,
                      .in_odd_rows = in_odd_rows,
                      .values = IR_MAP(c->arena, sliced_value)};
    begin_gates(&made->gates, c->arena, &made->grid, &t->s.failed);
    return translate_body(t, &straight) ? made : NULL;
}
