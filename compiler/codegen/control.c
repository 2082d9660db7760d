#include "codegen/accumulators.h"
#include "codegen/near.h"
#include "codegen/threads.h"

/* A loop that may run for long polls whether the host has abandoned the step. Work is counted in iterations of
 * innermost loops. An innermost loop over agents does not poll: it is short enough, and it is where the time goes. */
enum { WORK_BETWEEN_POLLS = 1 << 16, MAX_WORK_PER_ITERATION = 1 << 10 };
/* All polls read one word, so a GPU serves them one after another. Items that turn out to be short make none. */
enum { WORK_BEFORE_FIRST_POLL = MAX_WORK_PER_ITERATION };

static double trip_count(const ir_node *loop) { return (double)loop->range.high - (double)loop->range.low + 1; }

static double work_in(const ir_block *block) {
    double work = 0;
    for (const ir_node *node = block->first; node; node = node->next) {
        double inside = work_in(&node->body[0]) + work_in(&node->body[1]);
        work += ir_is_loop(node) ? trip_count(node) * (1 + inside) : inside;
    }
    return work;
}

static bool polls_inside(const ir_node *loop) {
    double inside = work_in(&loop->body[0]);
    return trip_count(loop) * (1 + inside) > WORK_BETWEEN_POLLS &&
           (loop->population == MC_NONE || inside >= MAX_WORK_PER_ITERATION);
}

static double work_without_polls(const ir_block *block) {
    double work = 0;
    for (const ir_node *node = block->first; node; node = node->next)
        if (!ir_is_loop(node)) work += work_without_polls(&node->body[0]) + work_without_polls(&node->body[1]);
        else if (!polls_inside(node)) work += trip_count(node) * (1 + work_in(&node->body[0]));
    return work;
}

/* The threads that take turns in parallel wait for each other, so they must all leave together. */
static bool polls_by_itself(const codegen *g) { return g->kernel->takes_turns && g->kernel->is_cooperative; }

static void leave_if_abandoned(codegen *g) {
    LLVMValueRef abandoned =
        call_library(g, "mc_is_abandoned", VALUES(g->buffers[MC_BUFFER_CONTROL], g->stored_control));
    if (is_warp_per_agent(g)) abandoned = call_library(g, "mc_any_lane", VALUES(int32(g, -1), abandoned));
    leave_unless(g, NOT(g, abandoned), g->abandoned, true);
}

/* Items that a GPU starts at once would all queue to read one word. So of that first wave only item 0 polls. The
 * agents of a divided rule all start at once, and all wait for the slowest. */
void poll_before_item(codegen *g, const ir_block *body, LLVMValueRef place) {
    if (polls_by_itself(g) || g->is_divided || work_without_polls(body) <= MAX_WORK_PER_ITERATION) return;
    LLVMBasicBlockRef on = new_block(g, "polled");
    LLVMValueRef before = SUB(g, place, int32(g, 1));
    int wave = g->target->first_wave_items;
    if (wave) leave_unless(g, ICMP(g, UGE, before, int32(g, wave)), on, false);
    leave_if_abandoned(g);
    continue_at(g, on);
}

void poll_now_and_then(codegen *g, const ir_node *loop) {
    if (polls_by_itself(g) || !polls_inside(loop)) return;
    double inside = work_in(&loop->body[0]);
    int work = inside < MAX_WORK_PER_ITERATION ? 1 + (int)inside : MAX_WORK_PER_ITERATION;
    LLVMValueRef done = ADD(g, load_variable(g, g->work), int32(g, work));
    LLVMBuildStore(g->b, done, g->work);
    LLVMBasicBlockRef on = new_block(g, "polled"), poll = new_block(g, "poll");
    leave_unless(g, ICMP(g, SLT, done, int32(g, WORK_BEFORE_FIRST_POLL)), poll, true);
    jump_and_resume(g, on, poll);
    LLVMBuildStore(g->b, int32(g, WORK_BEFORE_FIRST_POLL - WORK_BETWEEN_POLLS), g->work);
    leave_if_abandoned(g);
    continue_at(g, on);
}

void emit_iteration(codegen *g, const ir_node *loop, LLVMValueRef value) {
    code_of(g, loop)->value = widen(g, value, loop->range);
    poll_now_and_then(g, loop);
    clear_vars(g, &loop->body[0], loop->id);
    emit_nodes(g, loop->body[0].first, NULL);
}

enum { MAX_VERSIONED_LOOPS = 4 };

bool may_version_loop(codegen *g) { return !g->rare_depth && g->versioned_loops++ < MAX_VERSIONED_LOOPS; }

/* Lets a fast path run what it can of a loop, and returns where the plain loop goes on. */
static LLVMValueRef first_iteration(codegen *g, const ir_node *loop) {
    LLVMValueRef resumed = NULL;
    EACH_FAST_PATH(g) if (!resumed && (*path)->begin_loop) resumed = (*path)->begin_loop(g, loop);
    LLVMValueRef first = value_of(g, loop->arg[0]);
    if (loop->target) code_of(g, loop->target)->resumed = resumed;
    if (resumed) return loop->target ? LLVMBuildUDiv(g->b, resumed, int64(g, IR_STRIP_MEMBERS), "") : resumed;
    resumed = code_of(g, loop)->resumed;
    return resumed ? call_intrinsic(g, "llvm.umax", g->i64, VALUES(first, resumed)) : first;
}

/* The test comes before the increment, so that a loop may end at the largest integer. */
static void emit_loop(codegen *g, const ir_node *loop) {
    LLVMTypeRef type = ir_fits_32_bits(loop->range) ? g->i32 : g->i64;
    LLVMBasicBlockRef iteration = new_block(g, "iteration"), done = new_block(g, "done");
    LLVMValueRef first = int64(g, 0), last = NULL;
    if (loop->op == IR_FOR) {
        first = first_iteration(g, loop);
        last = value_of(g, loop->arg[1]);
        leave_unless(g, ICMP(g, SLE, first, last), done, false);
    }
    LLVMValueRef counter = variable_of(g, convert(g, first, type));
    continue_at(g, iteration);
    LLVMValueRef now = load_variable(g, counter);
    emit_iteration(g, loop, now);
    if (last) leave_unless(g, ICMP(g, SLT, now, convert(g, last, type)), done, false);
    LLVMBuildStore(g->b, LLVMBuildNSWAdd(g->b, now, LLVMConstInt(type, 1, false), ""), counter);
    jump_and_resume(g, iteration, done);
}

static void emit_if(codegen *g, const ir_node *branch) {
    LLVMBasicBlockRef otherwise = new_block(g, "else"), after = new_block(g, "end");
    leave_unless(g, value_of(g, branch->arg[0]), otherwise, false);
    g->rare_depth += branch->integer == IR_RARELY_TAKEN;
    emit_nodes(g, branch->body[0].first, NULL);
    g->rare_depth -= branch->integer == IR_RARELY_TAKEN;
    jump_and_resume(g, after, otherwise);
    emit_nodes(g, branch->body[1].first, NULL);
    continue_at(g, after);
}

void fail_unless(const codegen *g, LLVMValueRef holds, LLVMValueRef site) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(g->b);
    LLVMAddIncoming(g->failure.site, &site, &here, 1);
    leave_unless(g, holds, g->failure.block, true);
}

/* The block gets one edge that is never taken, as a phi may not be empty. */
void new_failure_path(codegen *g) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(g->b), failed = new_block(g, "failed");
    LLVMPositionBuilderAtEnd(g->b, failed);
    g->failure = (failure_path){failed, LLVMBuildPhi(g->b, g->i32, "site")};
    LLVMPositionBuilderAtEnd(g->b, here);
    fail_unless(g, LLVMConstAllOnes(g->i1), int32(g, 0));
}

static void emit_check(codegen *g, const ir_node *check) {
    LLVMValueRef site = check->arg[1] ? convert(g, value_of(g, check->arg[1]), g->i32) : int32(g, check->integer);
    fail_unless(g, value_of(g, check->arg[0]), site);
}

void emit_node(codegen *g, const ir_node *node, const fast_path *skipped) {
    lines_move_to(g, node->where);
    EACH_FAST_PATH(g) if (*path != skipped && (*path)->emit_node && (*path)->emit_node(g, node)) return;
    node_code *code = code_of(g, node);
    switch (node->op) {
    case IR_IF: emit_if(g, node); break;
    case IR_CHECK: emit_check(g, node); break;
    case IR_EXIT: jump(g, code_of(g, node->target)->exit); break;
    case IR_LOOP:
    case IR_FOR: emit_loop(g, node); break;
    case IR_NEAR: emit_near(g, node); break;
    case IR_ACCUMULATE: accumulate(g, node, value_of(g, node->arg[0])); break;
    case IR_COLLECT: code->value = emit_collect(g, node); break;
    case IR_SCRATCH: code->value = shared_memory(g, "cache", (int)node->integer); break;
    case IR_LOCAL: code->value = local_variable(g, LLVMArrayType2(g->i64, (uint64_t)node->integer / 8)); break;
    case IR_SCOPE:
        code->exit = new_block(g, "left");
        emit_nodes(g, node->body[0].first, NULL);
        continue_at(g, code->exit);
        break;
    default:
        code->value =
            node->var || node->place || node->op == IR_COPY ? emit_memory_access(g, node) : emit_operation(g, node);
    }
}

void emit_nodes(codegen *g, const ir_node *first, const ir_node *end) {
    for (const ir_node *node = first; node != end; node = node->next) emit_node(g, node, NULL);
}
