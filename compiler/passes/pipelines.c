/* The pass manager: the lists of passes in their order, with verification and dumps between them. */
#include "passes/pipelines.h"
#include "passes/keys.h"
#include "support/knobs.h"

#include <string.h>

typedef struct {
    const char *name;
    void (*run)(compilation *c, ir_kernel *kernel);
} pass;

static const pass SIMPLIFY = {"simplify", simplify}, DEAD_CODE = {"dead_code", remove_dead_code},
                  RANGES = {"ranges", find_ranges};
static const pass SERIALISE = {"serialise", serialise_reductions}, BLOCK_SUMS = {"block_sums", block_sums};
static const pass ISOLATE = {"isolate", isolate_reductions};
static const pass PEEPHOLE = {"peephole", peephole}, NARROW_LIMITS = {"narrow_limits", narrow_limits};
static const pass ASSUME_SMALL = {"assume_small", assume_small};

static const pass *const BEFORE_HOISTING[] = {&SIMPLIFY, &DEAD_CODE, NULL};
static const pass *const BEFORE_SHARING[] = {&SIMPLIFY, &ISOLATE, &RANGES, &SIMPLIFY, &DEAD_CODE, NULL};
static const pass *const AFTER_HOISTING[] = {&SERIALISE, &RANGES, &SIMPLIFY, &DEAD_CODE, NULL};
static const pass *const AFTER_BINDING[] = {&SIMPLIFY, &RANGES, &SIMPLIFY, &DEAD_CODE, &BLOCK_SUMS, NULL};
static const pass *const AFTER_UNROLLING[] = {&SIMPLIFY, &RANGES, &SIMPLIFY, &DEAD_CODE, NULL};
static const pass *const AFTER_IF_CONVERSION[] = {
    &SIMPLIFY,     &DEAD_CODE,                             /* what if-conversion left */
    &RANGES,       &PEEPHOLE,      &SIMPLIFY,  &DEAD_CODE, /* each rewrite sharpens the ranges, */
    &RANGES,       &PEEPHOLE,      &SIMPLIFY,  &DEAD_CODE, /* so this runs twice */
    &RANGES,       &NARROW_LIMITS, &RANGES,    &SIMPLIFY,  /* comparisons in bytes */
    &ASSUME_SMALL, &SIMPLIFY,      &DEAD_CODE, NULL};

/* A checked build verifies the IR after every pass. Others do so at the end of a pipeline, and while dumping. */
#ifdef MC_CHECKED_BUILD
enum { VERIFIES_EACH_PASS = true };
#else
enum { VERIFIES_EACH_PASS = false };
#endif

static void end_pass(compilation *c, const char *name, const ir_kernel *kernel) {
    const char *wanted = c->options->emit == MC_EMIT_IR ? text_setting(c, "dump_after") : NULL;
    if (VERIFIES_EACH_PASS || wanted) ir_verify(c, kernel);
    if (!wanted || (strcmp(wanted, name) != 0 && strcmp(wanted, "all") != 0)) return;
    text_print(&c->pass_dumps, "kernel %s after %s\n", kernel->name, name);
    ir_dump(&c->pass_dumps, &kernel->body);
    text_print(&c->pass_dumps, "\n");
}

static void run_passes(compilation *c, const pass *const *list, ir_kernel *kernel) {
    for (; *list; list++) {
        (*list)->run(c, kernel);
        end_pass(c, (*list)->name, kernel);
    }
}

static void hoist_all(compilation *c, ir_kernel *kernel, reduction_adopter adopt, void *data) {
    for (bool changed = kernel->form != IR_REDUCTION_PART; changed;) {
        run_passes(c, BEFORE_HOISTING, kernel);
        changed = hoist_sorts(c, kernel, adopt, data) || hoist_reductions(c, kernel, adopt, data);
        end_pass(c, "hoist", kernel);
    }
}

void optimise_lowered(compilation *c, ir_kernel *kernel, reduction_adopter adopt, query_sharer share, void *data) {
    end_pass(c, "lower", kernel);
    hoist_all(c, kernel, adopt, data);
    while (share && has_queries(kernel)) {
        run_passes(c, BEFORE_SHARING, kernel);
        if (!share(kernel, data)) break;
        end_pass(c, "share", kernel);
        hoist_all(c, kernel, adopt, data);
    }
    run_passes(c, AFTER_HOISTING, kernel);
}

void optimise_generated(compilation *c, ir_kernel *kernel) {
    end_pass(c, "share", kernel);
    run_passes(c, BEFORE_HOISTING, kernel);
    run_passes(c, AFTER_HOISTING, kernel);
}

void optimise_copy(compilation *c, ir_kernel *kernel) {
    end_pass(c, "commute", kernel);
    run_passes(c, AFTER_UNROLLING, kernel);
}

void optimise_bound(compilation *c, ir_kernel *kernel) {
    end_pass(c, "bind", kernel);
    run_passes(c, AFTER_BINDING, kernel);
    ir_verify(c, kernel);
}

/* A sum that has not been fused by now must not be, as another copy of the code would round otherwise. */
static void forbid_fusing(ir_node *node, void *has_strips) {
    if (node->op == IR_ADD || node->op == IR_SUB) node->integer = false;
    *(bool *)has_strips |= node->op == IR_FOR && node->target;
}

void optimise_again(compilation *c, ir_kernel *kernel) {
    ir_walk(&kernel->body, forbid_fusing, &(bool){false});
    run_passes(c, AFTER_UNROLLING, kernel);
    ir_verify(c, kernel);
}

void optimise_serial_turn(compilation *c, ir_kernel *turn) {
    enum { MAX_ROUNDS = MC_MAX_AXES + 1 };
    bool has_strips = false;
    ir_walk(&turn->body, forbid_fusing, &has_strips);
    for (int round = 0; round < MAX_ROUNDS && !has_strips && unroll_loops(c, turn); round++) {
        end_pass(c, "unroll", turn);
        run_passes(c, AFTER_UNROLLING, turn);
    }
    if (split_filters(c, turn)) end_pass(c, "split_filters", turn);
    if (has_strips || !speculate_sparse_lists(c, turn)) return;
    end_pass(c, "sparse_lists", turn);
    run_passes(c, AFTER_UNROLLING, turn);
}

bool build_specialised_body(compilation *c, const ir_kernel *kernel, ir_guesses guesses,
                            const mc_population *populations, ir_specialised_body *out) {
    if (!if_convert(c, kernel, guesses, out)) return false;
    ir_kernel branch_free = *kernel;
    branch_free.body = out->body;
    end_pass(c, "if_conversion", &branch_free);
    assume_gapless(c, &branch_free, populations);
    end_pass(c, "assume_gapless", &branch_free);
    run_passes(c, AFTER_IF_CONVERSION, &branch_free);
    ir_verify(c, &branch_free);
    out->body = branch_free.body;
    return true;
}
