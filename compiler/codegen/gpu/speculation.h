/* Guarded speculation. Emits a loop without the branches for rare operands (a zero divisor, a subnormal) and for
 * failing checks. Guards collect one flag that says whether any occurred. If so, the variables are restored and the
 * plain loop runs. The result has the same bits either way.
 *
 *     sum += d / sqrt(q)   =>   ok &= in_range(d) & in_range(q); sum += branch_free_divide(d, branch_free_sqrt(q))
 */
#ifndef MC_GPU_SPECULATION_H
#define MC_GPU_SPECULATION_H

#include "codegen/control.h"
#include "ir/loops.h"

/* What a speculative operation assumes about an operand. The first three kinds test its absolute value. */
typedef struct {
    enum { BELOW, AT_LEAST, ZERO_OR_AT_LEAST, NOT_NEGATIVE } kind;
    const ir_node *operand;
    int power; /* of two */
} guard;

typedef LIST(guard) guard_list;

typedef struct {
    guard_list guards;
    LLVMValueRef inverse;           /* of a quotient's divisor, if that is loop-invariant */
    bool restores_sign, is_guarded; /* of a quotient; of a check that a guard makes needless */
    const ir_node *radicand;        /* of a root */
} guarded_node;

typedef struct {
    const ir_var *var;
    LLVMValueRef value;
} saved_var;

typedef struct speculation {
    LLVMValueRef guards_held; /* a variable */
    bool ignores_failures;    /* until the end; else a failing check bails out at once */
    bool has_guards;
    LIST(saved_var) saved;
    failure_path outer;
    ir_map nodes;
} speculation;

static inline guarded_node *guards_of(codegen *g, const ir_node *node) {
    return ir_note(&g->speculation->nodes, node->id);
}

static inline LLVMValueRef speculative_inverse(codegen *g, LLVMValueRef divisor) {
    return call_library(g, ir_for_precision(g->c, "mc_speculative_inverse"), VALUES(divisor));
}

/* Whether the loop can gain from speculation, and the knob asks for it. */
bool chooses_speculation(codegen *g, loop_traits traits);

/* What is emitted between these two is speculative. Without `has_guards` only its checks are deferred. The second
 * branches to `done` if `may_stand` is true, or, where that is NULL, if all guards held. Otherwise it restores the
 * variables, and leaves the builder where the fallback goes. */
void begin_speculation(codegen *g, const ir_node *loop, loop_traits traits, bool has_guards);
void end_speculation(codegen *g, LLVMValueRef may_stand, LLVMBasicBlockRef done);
LLVMValueRef guards_hold(const codegen *g);

/* A value in a tile (tiles.c) is guarded once for the whole warp, not at each use. One lane runs this for each member.
 */
void guard_staged_member(codegen *g, const ir_node *loop);

/* magnitudes.c. Gives each node its guards, and returns the loop-invariant ones, to be tested before the loop. */
guard_list place_guards(codegen *g, const ir_node *loop);
bool is_speculated(const codegen *g, const ir_node *node);

#endif
