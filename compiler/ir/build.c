/* The IR builder: constructors that give a node its id, type and source location, and append it to the current
 * block. */
#include "ir/ir.h"
#include "kernels/state.h"

#define AS_TYPE(op, name, nature, type, ...) IR_##type,
static const ir_type TYPES[] = {IR_OPERATIONS(AS_TYPE)};

ir_node *ir_make(ir_builder *b, ir_op op, ir_node *const *args) {
    ir_node *node = NEW(b->c->arena, ir_node);
    *node = (ir_node){.op = op, .type = TYPES[op], .population = MC_NONE, .range = IR_ANY_INT, .where = b->where};
    node->id = ++b->c->node_count;
    for (int i = 0; args && i < IR_MAX_ARGS && args[i]; i++) {
        node->arg[node->arg_count++] = args[i];
        if (TYPES[op] == IR_AS_OPERANDS) node->type = args[i]->type;
    }
    return node;
}

ir_node *ir_put(ir_builder *b, ir_node *node) {
    if (!b->unreachable) ir_append(b->block, node);
    return node;
}

void ir_open_if(ir_builder *b, ir_node *condition) {
    b->block = &ir_put(b, ir_make(b, IR_IF, IR_ARGS(condition)))->body[0];
}

ir_builder ir_inside(const ir_builder *b, ir_node *node, int side) {
    return (ir_builder){.c = b->c, .block = &node->body[side], .where = b->where};
}

static ir_node *put_around(ir_builder *b, ir_op op, ir_node *const *args, ir_builder *inside) {
    ir_node *node = ir_put(b, ir_make(b, op, args));
    *inside = ir_inside(b, node, 0);
    return node;
}

ir_node *ir_put_if(ir_builder *b, ir_node *condition, ir_builder *inside) {
    return put_around(b, IR_IF, IR_ARGS(condition), inside);
}

ir_node *ir_put_scope(ir_builder *b, ir_builder *inside) { return put_around(b, IR_SCOPE, NULL, inside); }

ir_node *ir_put_for(ir_builder *b, ir_node *first, ir_node *last, ir_builder *inside) {
    return put_around(b, IR_FOR, IR_ARGS(first, last), inside);
}

void ir_exit(ir_builder *b, ir_node *scope) { ir_put(b, ir_make(b, IR_EXIT, NULL))->target = scope; }

ir_var *ir_var_with(ir_builder *b, ir_node *value) {
    ir_var *var = ir_new_var(b->c, value->type, 0, ++b->c->node_count);
    ir_set(b, var, NULL, value);
    return var;
}

ir_node *ir_zero(ir_builder *b, ir_type type) {
    ir_node *node = ir_make(b, IR_CONSTANT, NULL);
    node->type = type;
    node->range = (ir_range){0, 0};
    return node;
}

ir_node *ir_int(ir_builder *b, int64_t value) {
    ir_node *node = ir_zero(b, IR_INT);
    node->integer = value;
    node->range = (ir_range){value, value};
    return node;
}

ir_node *ir_real(ir_builder *b, double value) {
    ir_node *node = ir_zero(b, IR_REAL);
    node->real = b->c->model->precision == MC_SINGLE ? (float)value : value;
    return node;
}

ir_node *ir_bool(ir_builder *b, bool value) {
    ir_node *node = ir_zero(b, IR_BOOL);
    node->integer = value;
    return node;
}

ir_node *ir_item(ir_builder *b) {
    ir_node *node = ir_make(b, IR_ITEM, NULL);
    node->range = IR_ANY_INDEX;
    return node;
}

ir_place ir_buffer_place(int buffer, size_t offset, ir_storage storage) {
    return (ir_place){
        .population = MC_NONE, .field = MC_NONE, .buffer = buffer, .offset = (int)offset, .storage = storage};
}

static ir_node *at_place(ir_builder *b, ir_node *node, ir_place place) {
    node->place = arena_copy(b->c->arena, &place, sizeof place);
    return node;
}

static ir_node *reading(ir_builder *b, ir_node *node, ir_place place, ir_range range) {
    node->type = place.storage == IR_F32 || place.storage == IR_F64 ? IR_REAL : IR_INT;
    node->range = range;
    return at_place(b, node, place);
}

ir_node *ir_input(ir_builder *b, ir_place place, ir_range range) {
    return reading(b, ir_make(b, IR_INPUT, NULL), place, range);
}

ir_node *ir_population_header_input(ir_builder *b, int population, size_t offset, ir_storage storage, ir_range range) {
    size_t header = sizeof(mc_population_header) * (size_t)population;
    return ir_input(b, ir_buffer_place(MC_BUFFER_HEADERS, header + offset, storage), range);
}

ir_node *ir_count(ir_builder *b, int population) { return IR_HEADER_COUNT(b, population, count); }

ir_node *ir_buffer(ir_builder *b, int buffer) {
    return at_place(b, ir_make(b, IR_BUFFER, NULL), ir_buffer_place(buffer, 0, IR_U8));
}

ir_node *ir_population_header(ir_builder *b, int population) {
    size_t offset = sizeof(mc_population_header) * (size_t)population;
    return at_place(b, ir_make(b, IR_BUFFER, NULL), ir_buffer_place(MC_BUFFER_HEADERS, offset, IR_U8));
}

ir_node *ir_load(ir_builder *b, ir_place place, ir_node *record, ir_node *element, ir_range range) {
    ir_node *node = ir_make(b, IR_LOAD, IR_ARGS(record, element ? element : ir_int(b, 0)));
    return ir_put(b, reading(b, node, place, range));
}

ir_node *ir_store(ir_builder *b, ir_place place, ir_node *record, ir_node *element, ir_node *value) {
    ir_node *node = ir_make(b, IR_STORE, IR_ARGS(record, element ? element : ir_int(b, 0), value));
    return ir_put(b, at_place(b, node, place));
}

ir_node *ir_access(ir_builder *b, ir_op op, ir_place place, ir_node *const *args) {
    ir_node *node = ir_make(b, op, args);
    return ir_put(b, op == IR_READ ? reading(b, node, place, IR_ANY_INT) : at_place(b, node, place));
}

ir_node *ir_call(ir_builder *b, ir_op op, const char *name, ir_type type, ir_node *const *args) {
    ir_node *node = ir_make(b, op, args);
    node->name = name;
    node->type = type;
    return ir_put(b, node);
}

void ir_turn_into_call(ir_node *access, const char *name, ir_node *const *args) {
    access->op = access->op == IR_STORE ? IR_EFFECT : IR_CALL;
    access->name = name;
    access->place = NULL;
    access->integer = access->arg_count = 0;
    for (int i = 0; i < IR_MAX_ARGS; i++) access->arg_count += (access->arg[i] = args[i]) != NULL;
}

void ir_assume(ir_builder *b, ir_node *condition) { ir_call(b, IR_CHECK, "assumed", IR_VOID, IR_ARGS(condition)); }

const char *ir_for_precision(compilation *c, const char *name) {
    return arena_format(c->arena, "%s_f%d", name, 8 * mc_real_bytes(c->model->precision));
}

ir_kernel *ir_new_kernel(compilation *c, int population) {
    ir_kernel *kernel = NEW(c->arena, ir_kernel);
    kernel->population = population;
    return kernel;
}

ir_var *ir_new_var(compilation *c, ir_type type, int length, int born) {
    ir_var *var = NEW(c->arena, ir_var);
    *var = (ir_var){.id = ++c->var_count, .type = type, .length = length, .born = born, .range = IR_ANY_INT};
    return var;
}

ir_node *ir_get(ir_builder *b, ir_var *var, ir_node *index) {
    ir_node *node = ir_make(b, IR_GET, IR_ARGS(index));
    node->var = var;
    node->type = var->type;
    return ir_put(b, node);
}

void ir_set(ir_builder *b, ir_var *var, ir_node *index, ir_node *value) {
    ir_node *node = ir_make(b, IR_SET, IR_ARGS(value, index));
    node->var = var;
    ir_put(b, node);
}
