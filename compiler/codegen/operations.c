/* Instruction selection for arithmetic, comparisons and calls. Most operations name their LLVM instruction in
 * ir/operations.h, and the others are built here. An integer is an i64 between nodes, but is computed in 32 bits where
 * range analysis shows that it fits:
 *
 *     x + y, all in 0..1000   =>   zext(add i32 (trunc x), (trunc y))
 */
#include "codegen/values.h"

#include <math.h>

LLVMValueRef value_of(codegen *g, const ir_node *node) {
    switch (node->op) {
    case IR_CONSTANT:
        if (node->type == IR_REAL) return real(g, node->real);
        return LLVMConstInt(node->type == IR_BOOL ? g->i1 : g->i64, (uint64_t)node->integer, false);
    case IR_INPUT: return emit_input(g, node->place);
    case IR_BUFFER: return offset_by(g, g->buffers[node->place->buffer], int64(g, node->place->offset), 1);
    case IR_ARGUMENT: return LLVMBuildZExt(g->b, g->argument, g->i64, "");
    case IR_ITEM: return LLVMBuildZExt(g->b, g->item, g->i64, "");
    default: return code_of(g, node)->value;
    }
}

LLVMValueRef widen(const codegen *g, LLVMValueRef integer, ir_range range) {
    return LLVMBuildIntCast2(g->b, integer, g->i64, range.low < 0, "");
}

typedef struct {
    enum { NO_INSTRUCTION, IS_BINARY, IS_SHIFT, IS_ICMP, IS_FCMP, IS_INTRINSIC, IS_OVERFLOW_TEST } kind;
    int code; /* an opcode or a predicate */
    const char *intrinsic;
} instruction;

/* The last two columns of ir/operations.h. */
#define NONE NO_INSTRUCTION, 0, NULL
#define BINARY(opcode) IS_BINARY, LLVM##opcode, NULL
#define SHIFT(opcode) IS_SHIFT, LLVM##opcode, NULL
#define COMPARE_INTS(predicate) IS_ICMP, LLVMInt##predicate, NULL
#define COMPARE_REALS(predicate) IS_FCMP, LLVMReal##predicate, NULL
#define INTRINSIC(name) IS_INTRINSIC, 0, "llvm." #name
#define NO_OVERFLOW(name) IS_OVERFLOW_TEST, 0, "llvm." #name ".with.overflow"
#define AS_INSTRUCTIONS(op, name, nature, type, operands, on_integers, on_reals) {{on_integers}, {on_reals}},
static const instruction INSTRUCTIONS[][2] = {IR_OPERATIONS(AS_INSTRUCTIONS)};

static LLVMValueRef intrinsic(const codegen *g, const char *name, const LLVMValueRef *args) {
    return call_intrinsic(g, name, LLVMTypeOf(args[0]), args);
}

LLVMValueRef emit_instruction(const codegen *g, const ir_node *node, const LLVMValueRef *args) {
    const instruction *row = &INSTRUCTIONS[node->op][node->arg[0]->type == IR_REAL];
    LLVMValueRef x = args[0], y = args[1];
    switch (row->kind) {
    case IS_BINARY: return LLVMBuildBinOp(g->b, row->code, x, y, "");
    case IS_SHIFT: return LLVMBuildBinOp(g->b, row->code, x, AND(g, y, int64(g, 63)), "");
    case IS_ICMP: return LLVMBuildICmp(g->b, row->code, x, y, "");
    case IS_FCMP: return LLVMBuildFCmp(g->b, row->code, x, y, "");
    case IS_INTRINSIC: return intrinsic(g, row->intrinsic, args);
    case IS_OVERFLOW_TEST: return NOT(g, LLVMBuildExtractValue(g->b, intrinsic(g, row->intrinsic, args), 1, ""));
    default: return NULL;
    }
}

/* LLVM's own `round` is a library call on some targets. */
static LLVMValueRef round_away(const codegen *g, LLVMValueRef x) {
    LLVMValueRef one = LLVMConstReal(LLVMTypeOf(x), 1), half = LLVMConstReal(LLVMTypeOf(x), 0.5);
    LLVMValueRef whole = intrinsic(g, "llvm.trunc", VALUES(x));
    LLVMValueRef rest = intrinsic(g, "llvm.fabs", VALUES(FSUB(g, x, whole)));
    LLVMValueRef away = FADD(g, whole, intrinsic(g, "llvm.copysign", VALUES(one, x)));
    return SELECT(g, FCMP(g, OGE, rest, half), away, whole);
}

LLVMValueRef shortened(const codegen *g, LLVMValueRef offset, double size) {
    LLVMValueRef period = LLVMConstReal(LLVMTypeOf(offset), size), half = LLVMConstReal(LLVMTypeOf(offset), size / 2);
    LLVMValueRef far = FCMP(g, OGT, intrinsic(g, "llvm.fabs", VALUES(offset)), half);
    period = g->target->copysign.text && is_single(g)
                 ? call_assembly(g, g->real, g->target->copysign, VALUES(offset, period))
                 : intrinsic(g, "llvm.copysign", VALUES(period, offset));
    return SELECT(g, far, FSUB(g, offset, period), offset);
}

/* Whether its lower 32 bits are 0, and the others are those of a finite single. */
static bool fits_upper_half(double x) {
    int exponent = 0;
    double digits = ldexp(frexp(x, &exponent), 21);
    return x > 0x1p-1000 && x < 0x1p1000 && digits == floor(digits);
}

static LLVMValueRef upper_half(const codegen *g, LLVMValueRef x) {
    LLVMValueRef bits = LLVMBuildLShr(g->b, LLVMBuildBitCast(g->b, x, g->i64, ""), int64(g, 32), "");
    return LLVMBuildBitCast(g->b, convert(g, bits, g->i32), LLVMFloatTypeInContext(g->context), "");
}

/* A GPU's arithmetic on doubles is slower than on integers. Doubles that are never negative have the order of their
 * bits, and a NaN comes last. So where the limit stays the same, integers can make the comparison. */
static LLVMValueRef compare_bits(const codegen *g, const ir_node *node, const LLVMValueRef *args) {
    bool is_strict = node->op == IR_LT, has_limit = is_strict || node->op == IR_LE;
    if (!g->target->is_simt || is_single(g)) return NULL;
    if (node->op != IR_WITHIN && !(has_limit && ir_nature_of(node->arg[1]) == IR_LEAF)) return NULL;
    if (!ir_is_never_negative(node->arg[0])) return NULL;
    if (is_strict && node->arg[1]->op == IR_CONSTANT && fits_upper_half(node->arg[1]->real))
        return FCMP(g, OLT, upper_half(g, args[0]), upper_half(g, args[1]));
    LLVMValueRef limit = LLVMBuildBitCast(g->b, args[1], g->i64, "");
    LLVMValueRef end = ADD(g, AND(g, limit, int64(g, INT64_MAX)), int64(g, !is_strict));
    end = SELECT(g, FCMP(g, OGE, args[1], real(g, 0)), end, int64(g, 0));
    return ICMP(g, ULT, LLVMBuildBitCast(g->b, args[0], g->i64, ""), end);
}

LLVMValueRef on_reals(codegen *g, const ir_node *node, const LLVMValueRef *args) {
    switch (node->op) {
    case IR_NEG: return LLVMBuildFNeg(g->b, args[0], "");
    case IR_ROUND: return round_away(g, args[0]);
    case IR_TO_INT: return LLVMBuildFreeze(g->b, LLVMBuildFPToSI(g->b, args[0], g->i64, ""), "");
    case IR_OFFSET: {
        LLVMValueRef offset = FSUB(g, args[1], args[0]);
        return node->target && code_of(g, node->target)->interior ? offset : shortened(g, offset, node->arg[2]->real);
    }
    default: {
        LLVMValueRef result = compare_bits(g, node, args);
        if (!result) result = emit_instruction(g, node, args);
        LLVMValueRef admits = node->op == IR_WITHIN ? code_of(g, node->target)->admits : NULL;
        return admits ? AND(g, admits, result) : result;
    }
    }
}

/* Ruby's `/` and `%` round down, as unsigned division does. A remainder by a variable first tries to do without a
 * division, as most only wrap a value that is less than one period out of range. */
static LLVMValueRef divide(codegen *g, const ir_node *node, const LLVMValueRef *args) {
    const ir_node *divisor = node->arg[1];
    bool by_constant = divisor->op == IR_CONSTANT;
    if (by_constant && divisor->integer > 0 && node->arg[0]->range.low >= 0)
        return LLVMBuildBinOp(g->b, node->op == IR_DIV ? LLVMUDiv : LLVMURem, args[0], args[1], "");
    if (node->op == IR_MOD && !by_constant && ir_fits_32_bits(node->arg[0]->range) && ir_fits_32_bits(divisor->range))
        return call_library(g, "mc_lap_modulo_i32", args);
    if (node->op == IR_DIV) return call_library(g, "mc_floor_divide", args);
    return call_library(g, by_constant ? "mc_floor_modulo" : "mc_lap_modulo", args);
}

static LLVMValueRef on_integers(codegen *g, const ir_node *node, const LLVMValueRef *args) {
    switch (node->op) {
    case IR_NOT: return NOT(g, args[0]);
    case IR_TO_REAL: return LLVMBuildSIToFP(g->b, args[0], g->real, "");
    case IR_SELECT: return SELECT(g, args[0], args[1], args[2]);
    case IR_DIV:
    case IR_MOD: return divide(g, node, args);
    default: return emit_instruction(g, node, args);
    }
}

static bool can_narrow(const ir_node *node) {
    ir_op op = node->op;
    if (op == IR_TO_REAL) return ir_fits_32_bits(node->arg[0]->range);
    /* The low 32 bits of these results depend only on the low 32 bits of the operands. */
    if (op == IR_SELECT || INSTRUCTIONS[op][0].kind == IS_BINARY)
        return node->type == IR_INT && ir_fits_32_bits(node->range);
    if (op != IR_MIN && op != IR_MAX && INSTRUCTIONS[op][0].kind != IS_ICMP) return false;
    return node->arg[0]->type == IR_INT && ir_fits_32_bits(ir_union(node->arg[0]->range, node->arg[1]->range));
}

static LLVMValueRef emit_call(codegen *g, const ir_node *node, const LLVMValueRef *args) {
    LLVMValueRef result = call_library(g, node->name, args);
    if (node->type == IR_REAL) return convert(g, result, g->real);
    return node->type == IR_INT ? convert(g, result, g->i64) : result;
}

LLVMValueRef emit_operation(codegen *g, const ir_node *node) {
    if (code_of(g, node)->is_false) return LLVMConstNull(g->i1);

    LLVMValueRef args[IR_MAX_ARGS + 1] = {0};
    bool narrow = can_narrow(node);
    for (int i = 0; i < node->arg_count; i++) {
        args[i] = value_of(g, node->arg[i]);
        if (narrow && node->arg[i]->type == IR_INT) args[i] = convert(g, args[i], g->i32);
    }
    if (node->name) return emit_call(g, node, args);
    if (node->arg[0]->type == IR_REAL) return on_reals(g, node, args);
    LLVMValueRef result = on_integers(g, node, args);
    if (node->type != IR_INT) return result;
    /* Saying that a result fits lets LLVM drop its upper half. */
    return ir_fits_32_bits(node->range) ? widen(g, convert(g, result, g->i32), node->range)
                                        : convert(g, result, g->i64);
}
