/* Calls to functions of runtime/kernels from SIMD code. The function is vectorised as far as it can be (widen.c), and
 * the lanes that this leaves out are scalarised: each makes an ordinary call. */
#include "codegen/simd/simd.h"

/* Results collect in an array. Inserting each into a vector would make every call wait for the one before. */
static LLVMValueRef call_lane_by_lane(lanes *l, LLVMValueRef function, const LLVMValueRef *args, LLVMValueRef mask,
                                      LLVMValueRef others) {
    codegen *g = l->g;
    LLVMTypeRef type = LLVMTypeOf(others),
                element = LLVMGetElementType(type) == g->i1 ? g->i8 : LLVMGetElementType(type);
    LLVMValueRef result = variable_of(g, others), own[IR_MAX_ARGS];
    LLVMBasicBlockRef done = begin_if_any(l, mask, mask != l->mask);
    LLVMValueRef array = variable_of(g, recast(l, others, false, lanes_of(l, element)));
    lane_loop loop = begin_each_lane(l, mask);
    unsigned count = LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++)
        own[i] = is_vector(args[i]) ? LLVMBuildExtractElement(g->b, args[i], loop.lane, "") : args[i];
    LLVMValueRef one = LLVMBuildCall2(g->b, LLVMGlobalGetValueType(function), function, own, count, "");
    LLVMBuildStore(g->b, convert(g, one, element), LLVMBuildGEP2(g->b, element, array, &loop.lane, 1, ""));
    end_each_lane(g, &loop);
    LLVMBuildStore(g->b, recast(l, load_variable(g, array), false, type), result);
    continue_at(g, done);
    return load_variable(g, result);
}

LLVMValueRef emit_lane_call(lanes *l, const ir_node *node, const char *name) {
    codegen *g = l->g;
    LLVMValueRef function = library_function(g, name), args[IR_MAX_ARGS] = {0}, left_out = no_lanes(l);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        args[i] = scalar_or_vector(l, node->arg[i], LLVMTypeOf(LLVMGetParam(function, i)));
    LLVMValueRef result = broadcast(l, emit_widened(l, function, args, &left_out));
    if (!LLVMIsNull(left_out)) result = call_lane_by_lane(l, function, args, left_out, result);
    bool is_signed = LLVMGetElementType(LLVMTypeOf(result)) != g->i8;
    return recast(l, result, is_signed, own_type(l, node));
}
