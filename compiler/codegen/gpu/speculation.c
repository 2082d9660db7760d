#include "codegen/gpu/speculation.h"
#include "support/knobs.h"

#include <math.h>

bool chooses_speculation(codegen *g, loop_traits traits) {
    bool gains = traits.has_rare_paths || (traits.has_checks && traits.is_total);
    return gains && traits.can_be_undone && !traits.has_loops &&
           KNOB(g->c, g->kernel->ir.name, "speculate", g->target->defaults.speculate, 0, 1);
}

LLVMValueRef guards_hold(const codegen *g) { return load_variable(g, g->speculation->guards_held); }

static void require(const codegen *g, LLVMValueRef holds) {
    LLVMBuildStore(g->b, AND(g, guards_hold(g), holds), g->speculation->guards_held);
}

static LLVMValueRef test_guard(codegen *g, guard tested) {
    LLVMValueRef x = value_of(g, tested.operand), limit = real(g, ldexp(1, tested.power));
    if (tested.kind == NOT_NEGATIVE) return FCMP(g, OGE, x, LLVMConstNull(g->real));
    static const char *const TESTS[] = {
        [BELOW] = "mc_is_below", [AT_LEAST] = "mc_is_at_least", [ZERO_OR_AT_LEAST] = "mc_is_zero_or_at_least"};
    return call_library(g, ir_for_precision(g->c, TESTS[tested.kind]), VALUES(x, limit));
}

static bool is_staged(codegen *g, const ir_node *operand) {
    if (operand->op != IR_LOAD || !ir_reads_member(operand->arg[0], operand)) return false;
    const LLVMValueRef *staged = code_of(g, operand->arg[0])->staged;
    return staged && staged[operand->place->buffer];
}

/* Tests either the guards whose operands are read from a tile, or all the others. */
static void emit_guards(codegen *g, guard_list guards, bool in_tile) {
    for (int i = 0; i < guards.count; i++) {
        if (is_staged(g, guards.items[i].operand) != in_tile) continue;
        if (in_tile) emit_node(g, guards.items[i].operand, NULL);
        require(g, test_guard(g, guards.items[i]));
    }
}

static void guard_if_staged(ir_node *node, void *g) { emit_guards(g, guards_of(g, node)->guards, true); }

void guard_staged_member(codegen *g, const ir_node *loop) { ir_walk(&loop->body[0], guard_if_staged, g); }

static LLVMValueRef emit_speculatively(codegen *g, const ir_node *node) {
    const guarded_node *code = guards_of(g, node);
    emit_guards(g, code->guards, false);
    if (node->op == IR_SQRT)
        return call_library(g, ir_for_precision(g->c, "mc_speculative_sqrt"), VALUES(value_of(g, code->radicand)));
    LLVMValueRef x = value_of(g, node->arg[0]);
    if (node->op != IR_DIV) return call_library(g, ir_moderate_form(node), VALUES(x));
    LLVMValueRef y = value_of(g, node->arg[1]);
    LLVMValueRef inverse = code->inverse ? code->inverse : speculative_inverse(g, y);
    return call_library(g, ir_for_precision(g->c, "mc_speculative_divide"),
                        VALUES(x, y, inverse, int32(g, code->restores_sign)));
}

static bool defer_check(codegen *g, const ir_node *check) {
    if (guards_of(g, check)->is_guarded) return true;
    if (g->speculation->ignores_failures) require(g, value_of(g, check->arg[0]));
    return g->speculation->ignores_failures;
}

static bool emit_if_speculating(codegen *g, const ir_node *node) {
    if (g->speculation && node->op == IR_CHECK) return defer_check(g, node);
    if (!g->speculation || !is_speculated(g, node)) return false;
    code_of(g, node)->value = emit_speculatively(g, node);
    return true;
}

const fast_path SPECULATION = {.emit_node = emit_if_speculating};

static void save_var(ir_node *node, void *data) {
    codegen *g = data;
    if (node->op != IR_SET) return;
    for (int i = 0; i < g->speculation->saved.count; i++)
        if (g->speculation->saved.items[i].var == node->var) return;
    PUSH(g->c->arena, g->speculation->saved, (saved_var){node->var, read_var(g, node->var, NULL)});
}

void begin_speculation(codegen *g, const ir_node *loop, loop_traits traits, bool has_guards) {
    g->speculation = NEW(g->c->arena, speculation);
    *g->speculation = (speculation){.guards_held = variable_of(g, LLVMConstAllOnes(g->i1)),
                                    .ignores_failures = traits.is_total,
                                    .has_guards = has_guards,
                                    .outer = g->failure,
                                    .nodes = IR_MAP(g->c->arena, guarded_node)};
    ir_walk(&loop->body[0], save_var, g);
    emit_guards(g, place_guards(g, loop), false);
    new_failure_path(g);
}

void end_speculation(codegen *g, LLVMValueRef may_stand, LLVMBasicBlockRef done) {
    const speculation *a = g->speculation;
    fail_unless(g, may_stand ? may_stand : guards_hold(g), int32(g, 0));
    jump_and_resume(g, done, g->failure.block);
    for (int i = 0; i < a->saved.count; i++) write_var(g, a->saved.items[i].var, NULL, a->saved.items[i].value);
    g->failure = a->outer;
    g->speculation = NULL;
}
