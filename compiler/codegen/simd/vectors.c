/* The vector types of SIMD code, and conversions to them: broadcasts, shuffles and casts. An integer's range chooses
 * its type, so that 0..255 may be <32 x i8> in a kernel that handles bytes. */
#include "codegen/simd/simd.h"

static bool fits_bits(ir_range range, int bits) {
    int64_t half = INT64_C(1) << (bits - 1);
    return range.low >= 0 ? range.high < 2 * half : range.low >= -half && range.high < half;
}

LLVMTypeRef lane_type(const lanes *l, ir_type type, ir_range range) {
    if (type != IR_INT) return lanes_of(l, type == IR_BOOL ? l->g->i1 : l->g->real);
    int bits = l->narrowest;
    while (bits < 64 && !fits_bits(range, bits)) bits *= 2;
    return lanes_of(l, LLVMIntTypeInContext(l->g->context, (unsigned)bits));
}

LLVMValueRef broadcast(const lanes *l, LLVMValueRef value) {
    if (is_vector(value)) return value;
    const codegen *g = l->g;
    LLVMValueRef none = LLVMGetPoison(lanes_of(l, LLVMTypeOf(value)));
    LLVMValueRef one = LLVMBuildInsertElement(g->b, none, value, int32(g, 0), "");
    return LLVMBuildShuffleVector(g->b, one, none, LLVMConstNull(lanes_of(l, g->i32)), "");
}

LLVMValueRef lane_numbers(const lanes *l, LLVMTypeRef vector) {
    LLVMValueRef numbers[MAX_LANES];
    for (int i = 0; i < l->width; i++) numbers[i] = LLVMConstInt(LLVMGetElementType(vector), (uint64_t)i, false);
    return LLVMConstVector(numbers, (unsigned)l->width);
}

/* Picks count through the lanes of `x` and then of `y`, which may be NULL. */
LLVMValueRef shuffled(const lanes *l, LLVMValueRef x, LLVMValueRef y, const int *picks, int count) {
    const codegen *g = l->g;
    LLVMValueRef *order = NEW_ARRAY(g->c->arena, LLVMValueRef, count);
    for (int i = 0; i < count; i++) order[i] = int32(g, picks[i]);
    if (!y) y = LLVMGetPoison(LLVMTypeOf(x));
    return LLVMBuildShuffleVector(g->b, x, y, LLVMConstVector(order, (unsigned)count), "");
}

LLVMValueRef recast(const lanes *l, LLVMValueRef vector, bool is_signed, LLVMTypeRef to) {
    if (LLVMTypeOf(vector) == to) return vector;
    LLVMTypeRef from = LLVMGetElementType(LLVMTypeOf(vector));
    if (LLVMGetTypeKind(from) != LLVMIntegerTypeKind) return LLVMBuildFPCast(l->g->b, vector, to, "");
    return LLVMBuildIntCast2(l->g->b, vector, to, is_signed && from != l->g->i1, "");
}

LLVMValueRef vector_as(lanes *l, const ir_node *node, LLVMTypeRef type) {
    uniformity uniformity = uniformity_of(l, node);
    if (node->op == IR_ITEM && l->items) return recast(l, l->items, false, type);
    if (uniformity == LANES_VARYING) return recast(l, lane_node_of(l, node)->vector, node->range.low < 0, type);
    LLVMValueRef same = broadcast(l, convert(l->g, value_of(l->g, node), LLVMGetElementType(type)));
    return uniformity == LANES_UNIFORM ? same : ADD(l->g, same, lane_numbers(l, type));
}

LLVMValueRef scalar_or_vector(lanes *l, const ir_node *node, LLVMTypeRef scalar) {
    if (uniformity_of(l, node) == LANES_UNIFORM) return convert(l->g, value_of(l->g, node), scalar);
    return vector_as(l, node, lanes_of(l, scalar));
}
