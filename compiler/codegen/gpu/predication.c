/* Predication (if-conversion) of a short branch in an unrolled neighbour loop. Each assignment becomes a select between
 * the new value and the old, which the GPU's assembler turns into one predicated instruction with no move:
 *
 *     if (p) sum += x   =>   sum = select(p, sum + x, sum)   =>   @p add sum, sum, x
 */
#include "codegen/control.h"
#include "ir/loops.h"

static bool can_predicate(const ir_node *branch, const ir_node *loop) {
    for (const ir_node *node = branch->body[0].first; node; node = node->next) {
        bool is_plain_variable = (node->op == IR_GET || node->op == IR_SET) && !node->var->length;
        if (!is_plain_variable && !ir_reads_member(loop, node) && ir_nature_of(node) < IR_CHEAP) return false;
    }
    return !branch->body[1].first;
}

/* LLVM would turn a select of `x + y` or `x` into a sum with a select, which takes an instruction more. */
static LLVMValueRef choose(const codegen *g, const ir_var *var, LLVMValueRef condition, LLVMValueRef x,
                           LLVMValueRef y) {
    if (g->target->select_real.text && var->type == IR_REAL && is_single(g))
        return call_assembly(g, g->real, g->target->select_real, VALUES(x, y, condition));
    if (!g->target->select_integer.text || var->type != IR_INT || !ir_fits_32_bits(var->range))
        return SELECT(g, condition, x, y);
    const LLVMValueRef *args = VALUES(convert(g, x, g->i32), convert(g, y, g->i32), condition);
    return widen(g, call_assembly(g, g->i32, g->target->select_integer, args), var->range);
}

/* What the variable holds just before `set`, if an earlier node of the block says so. */
static const ir_node *held_before(const ir_block *block, const ir_node *set) {
    const ir_node *held = NULL;
    for (const ir_node *node = block->first; node != set; node = node->next)
        if (node->var == set->var) held = node->op == IR_SET ? node->arg[0] : node;
    return held;
}

static bool stands_in(const ir_block *block, const ir_node *wanted) {
    for (const ir_node *node = block->first; node; node = node->next)
        if (node == wanted) return true;
    return false;
}

static void emit_set(codegen *g, const ir_block *block, const ir_node *set, LLVMValueRef predicate) {
    const ir_node *value = set->arg[0], *given = value;
    if (value->op == IR_SELECT && value->arg[2] == held_before(block, set)) {
        predicate = AND(g, predicate, value_of(g, value->arg[0]));
        given = value->arg[1];
    }
    LLVMValueRef now = choose(g, set->var, predicate, value_of(g, given), read_var(g, set->var, NULL));
    write_var(g, set->var, NULL, now);
    /* The two are equal wherever the branch is taken, and the first then needs no register of its own. */
    if (stands_in(block, value)) code_of(g, value)->value = now;
}

/* Whether the node tests that the member is nearer than some limit, within the loop's own radius. */
static bool tests_nearer(const ir_node *loop, const ir_node *test) {
    if ((test->op != IR_LT && test->op != IR_LE) || ir_nature_of(test->arg[1]) != IR_LEAF) return false;
    for (const ir_node *node = loop->body[0].first; node; node = node->next)
        if (node->op == IR_WITHIN && node->target == loop) return node->arg[0] == test->arg[0];
    return false;
}

static bool uses_any(const ir_node *user, const ir_node *first, const ir_node *end) {
    for (const ir_node *node = first; node != end; node = node->next)
        for (int i = 0; i < user->arg_count; i++)
            if (user->arg[i] == node) return true;
    return false;
}

/* The last of the nodes after the test that only update variables where it holds; or NULL if there are none. */
static const ir_node *last_update_under(const ir_block *block, const ir_node *test) {
    const ir_node *last = NULL;
    for (const ir_node *node = test->next; node; node = node->next) {
        if (node->op != IR_SET) continue;
        const ir_node *value = node->arg[0];
        if (value->op != IR_SELECT || value->arg[0] != test || value->arg[2] != held_before(block, node)) break;
        last = node;
    }
    for (const ir_node *later = last ? last->next : NULL; later; later = later->next)
        if (uses_any(later, test->next, last)) return NULL;
    return last;
}

/* Few members pass such a test. The assembler predicates a short branch again, but then doubles need no selects. */
static void emit_updates(codegen *g, const ir_node *test, const ir_node *last, LLVMValueRef predicate) {
    LLVMBasicBlockRef updates = new_block(g, "nearer"), after = new_block(g, "updated");
    LLVMValueRef holds = AND(g, predicate, value_of(g, test));
    leave_unless(g, NOT(g, holds), updates, true);
    jump_and_resume(g, after, updates);
    for (const ir_node *node = test->next; node != last->next; node = node->next)
        if (node->op == IR_SELECT && node->arg[0] == test) code_of(g, node)->value = value_of(g, node->arg[1]);
        else emit_node(g, node, NULL);
    continue_at(g, after);
}

static bool emit_predicated(codegen *g, const ir_node *branch) {
    if (branch->op != IR_IF || !g->unrolled || !can_predicate(branch, g->unrolled)) return false;
    LLVMValueRef predicate = value_of(g, branch->arg[0]);
    for (const ir_node *node = branch->body[0].first; node; node = node->next) {
        if (node->op == IR_SET) emit_set(g, &branch->body[0], node, predicate);
        else emit_node(g, node, NULL);
        bool may_branch = !is_single(g) && tests_nearer(g->unrolled, node);
        const ir_node *last = may_branch ? last_update_under(&branch->body[0], node) : NULL;
        if (last) emit_updates(g, node, last, predicate), node = last;
    }
    return true;
}

const fast_path PREDICATION = {.emit_node = emit_predicated};
