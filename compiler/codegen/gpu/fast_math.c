/* Fast math: the arithmetic of reals under `math: :fast`, which may round differently from Ruby. Every target may
 * contract products and use reciprocals. A GPU also uses its approximate reciprocal roots, and in single precision its
 * approximate roots and quotients:
 *
 *     m / (q * Math.sqrt(q))   =>   r = rsqrt(q); (m * r) * (r * r)
 */
#include "codegen/control.h"

static bool is_root_of(const ir_node *root, const ir_node *x) {
    return root->op == IR_SQRT && (root->arg[0] == x || (root->arg[0]->op == IR_ABS && root->arg[0]->arg[0] == x));
}

/* The root in a divisor that is sqrt(x) or x * sqrt(x), or NULL. */
static const ir_node *root_in(const ir_node *divisor) {
    for (int side = 0; divisor->op == IR_MUL && side < 2; side++)
        if (is_root_of(divisor->arg[side], divisor->arg[1 - side])) return divisor->arg[side];
    return divisor->op == IR_SQRT ? divisor : NULL;
}

/* Dividing by either needs only the one estimate of 1 / sqrt(x). */
static LLVMValueRef estimate_quotient(codegen *g, LLVMValueRef numerator, const ir_node *divisor) {
    const ir_node *root = root_in(divisor);
    if (!root) return call_intrinsic(g, g->target->approximate_divide, NULL, VALUES(numerator, value_of(g, divisor)));
    LLVMValueRef inverse =
        call_library(g, ir_for_precision(g->c, "mc_approximate_rsqrt"), VALUES(value_of(g, root->arg[0])));
    LLVMValueRef once = FMUL(g, numerator, inverse);
    return root == divisor ? once : FMUL(g, once, FMUL(g, inverse, inverse));
}

static bool is_dot_product(const ir_node *node) {
    if (node->op != IR_FMA) return false;
    const ir_node *rest = node->arg[2];
    return rest->op == IR_MUL || (rest->op == IR_FMA && rest->arg[2]->op == IR_MUL);
}

/* Reassociation: a term that is added to a sum of products can start the chain of FMAs, which saves an instruction. */
static LLVMValueRef onto_products(codegen *g, const ir_node *sum, LLVMValueRef addend) {
    if (sum->op == IR_FMA) addend = onto_products(g, sum->arg[2], addend);
    return call_intrinsic(g, "llvm.fma", g->real, VALUES(value_of(g, sum->arg[0]), value_of(g, sum->arg[1]), addend));
}

/* The usual instruction, with LLVM's flags that let it contract products and use reciprocals. */
static LLVMValueRef with_fast_math_flags(codegen *g, const ir_node *node) {
    LLVMValueRef x = value_of(g, node->arg[0]), value = emit_instruction(g, node, VALUES(x, value_of(g, node->arg[1])));
    if (LLVMIsAInstruction(value) && LLVMCanValueUseFastMathFlags(value))
        LLVMSetFastMathFlags(value, LLVMFastMathAllowContract | LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc);
    return value;
}

static LLVMValueRef emit_fast_math(codegen *g, const ir_node *node) {
    bool estimates = g->target->approximate_divide != NULL;
    if (estimates && node->op == IR_ADD && is_dot_product(node->arg[0]))
        return onto_products(g, node->arg[0], value_of(g, node->arg[1]));
    if (estimates && node->op == IR_DIV && (is_single(g) || root_in(node->arg[1])))
        return estimate_quotient(g, value_of(g, node->arg[0]), node->arg[1]);
    if (estimates && node->op == IR_SQRT && is_single(g))
        return call_intrinsic(g, g->target->approximate_sqrt, NULL, VALUES(value_of(g, node->arg[0])));
    bool is_arithmetic = node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL || node->op == IR_DIV;
    return is_arithmetic ? with_fast_math_flags(g, node) : NULL;
}

static bool emit_if_fast_math(codegen *g, const ir_node *node) {
    LLVMValueRef value = g->c->model->fast_math && node->type == IR_REAL ? emit_fast_math(g, node) : NULL;
    if (value) code_of(g, node)->value = value;
    return value != NULL;
}

const fast_path FAST_MATH = {.emit_node = emit_if_fast_math};
