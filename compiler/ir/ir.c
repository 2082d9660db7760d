/* Queries on IR nodes, ranges and storage types, and the linked lists that blocks are made of. */
#include "ir/ir.h"
#include "program/field_types.h"

#include <string.h>

#define AS_NATURE(op, name, nature, ...) IR_##nature,
#define AS_NAME(op, name, nature, ...) name,
static const ir_nature NATURES[] = {IR_OPERATIONS(AS_NATURE)};
static const char *const NAMES[] = {IR_OPERATIONS(AS_NAME)};

ir_nature ir_nature_of(const ir_node *node) { return NATURES[node->op]; }

const char *ir_name_of(const ir_node *node) { return NAMES[node->op]; }

bool ir_is_loop(const ir_node *node) { return node->op == IR_LOOP || node->op == IR_FOR || node->op == IR_NEAR; }

bool ir_has_effect(const ir_node *node) {
    return node->op == IR_STORE || node->op == IR_WRITE || node->op == IR_COPY || node->op == IR_EFFECT ||
           node->op == IR_PREFETCH || node->op == IR_ACCUMULATE || node->op == IR_COLLECT;
}

bool ir_is_constant(const ir_node *node, int64_t integer) {
    return node->op == IR_CONSTANT && node->type != IR_REAL && node->integer == integer;
}

bool ir_calls(const ir_node *node, const char *function) {
    return (node->op == IR_CALL || node->op == IR_EFFECT || node->op == IR_MATH) && strcmp(node->name, function) == 0;
}

ir_range ir_union(ir_range x, ir_range y) {
    return (ir_range){x.low < y.low ? x.low : y.low, x.high > y.high ? x.high : y.high};
}

bool ir_fits_32_bits(ir_range range) { return range.low >= INT32_MIN && range.high <= INT32_MAX; }

int ir_storage_bytes(ir_storage storage) {
    static const int BYTES[] = {[IR_U8] = 1,  [IR_I8] = 1,  [IR_I16] = 2, [IR_U16] = 2, [IR_I32] = 4,
                                [IR_U32] = 4, [IR_I64] = 8, [IR_F32] = 4, [IR_F64] = 8};
    return BYTES[storage];
}

ir_range ir_storage_range(ir_storage storage) {
    int64_t high = INT64_MAX >> (64 - 8 * ir_storage_bytes(storage));
    bool is_unsigned = storage == IR_U8 || storage == IR_U16 || storage == IR_U32;
    return is_unsigned ? (ir_range){0, 2 * high + 1} : (ir_range){-high - 1, high};
}

ir_storage ir_storage_of(mc_element element, mc_precision precision) {
    const mc_element_type *type = &MC_ELEMENT_TYPES[element];
    if (type->category == MC_IS_REAL) return ir_real_storage(precision);
    for (ir_storage storage = IR_U8; storage < IR_I64; storage++) {
        ir_range range = ir_storage_range(storage);
        if (ir_storage_bytes(storage) == type->bytes && range.low <= type->min && type->max <= range.high)
            return storage;
    }
    return IR_I64;
}

bool ir_block_ends(const ir_block *block) {
    const ir_node *last = block->last;
    if (!last) return false;
    if (last->op == IR_IF) return ir_block_ends(&last->body[0]) && ir_block_ends(&last->body[1]);
    return last->op == IR_EXIT || last->op == IR_LOOP || (last->op == IR_CHECK && ir_is_constant(last->arg[0], false));
}

void ir_append(ir_block *block, ir_node *node) {
    node->next = NULL;
    ir_splice(block, (ir_block){node, node});
}

void ir_splice(ir_block *block, ir_block tail) {
    if (!tail.first) return;
    if (block->last) block->last->next = tail.first;
    else block->first = tail.first;
    block->last = tail.last;
}

void ir_replace(ir_block *block, const ir_node *node, ir_node *next, ir_block substitute) {
    ir_node **link = &block->first;
    while (*link != node) link = &(*link)->next;
    *link = substitute.first;
    substitute.last->next = next;
    if (!next) block->last = substitute.last;
}

ir_node *ir_take_nodes(ir_block *block) {
    ir_node *first = block->first;
    *block = (ir_block){0};
    return first;
}

void ir_resolve_args(ir_node *node) {
    for (int i = 0; i < node->arg_count; i++)
        while (node->arg[i]->replacement) node->arg[i] = node->arg[i]->replacement;
}

void ir_walk(const ir_block *block, void (*visit)(ir_node *node, void *data), void *data) {
    for (ir_node *node = block->first; node; node = node->next) {
        visit(node, data);
        ir_walk_bodies(node, visit, data);
    }
}

void ir_walk_bodies(const ir_node *node, void (*visit)(ir_node *node, void *data), void *data) {
    for (int side = 0; side < 2; side++) ir_walk(&node->body[side], visit, data);
}
