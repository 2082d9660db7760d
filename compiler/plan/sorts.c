/* Plans the launches of the device sort. They call runtime/kernels/algorithms/sorting.
 *
 *     all:        begin; keys; sort; results
 *     top k:      begin; keys; select; keep; then that sort of the k, if their order is used
 *     quantiles:  begin; keys; select; results */
#include "plan/sorts.h"
#include "plan/builder.h"

#include <string.h>

/* The argument of a launch of `select` is the number of targets, plus this. */
enum { BREAKS_TIES = 2 * MC_SELECT_TARGETS };

typedef struct {
    planner *p;
    sorting *s;
    int number; /* of the kernel that writes the keys */
    op_list ops;
    int bits;                              /* that its keys can have at most */
    ir_range ranges[MC_MAX_KEY_PARTS + 1]; /* of each part */
    int first_word[MC_MAX_KEY_PARTS + 2];
} sort_plan;

static bool is_key_part(const ir_node *node) { return node->op == IR_EFFECT && strcmp(node->name, "mc_sort_key") == 0; }

static void note_range(ir_node *node, void *data) {
    ir_range *ranges = data;
    if (is_key_part(node)) ranges[node->arg[4]->integer] = ir_union(ranges[node->arg[4]->integer], node->arg[3]->range);
}

static void give_words(ir_node *node, void *data) {
    const sort_plan *plan = data;
    if (!is_key_part(node)) return;
    const int *first = &plan->first_word[node->arg[4]->integer];
    ir_builder b = {.c = plan->p->c};
    node->arg[4] = ir_int(&b, first[0]);
    node->arg[5] = ir_int(&b, first[1] - first[0]);
}

static int bits_of(ir_range range) {
    if (!ir_fits_32_bits(range)) return 64;
    return range.high > range.low ? 64 - __builtin_clzll((uint64_t)(range.high - range.low)) : 0;
}

/* A part that value range analysis has shown to fit 32 bits takes one word. */
static void lay_out_keys(sort_plan *plan) {
    sorting *s = plan->s;
    const ir_block *body = &plan->p->kernels.items[plan->number]->ir.body;
    ir_walk(body, note_range, plan->ranges);
    if (s->groups != MC_NONE) plan->ranges[0] = IR_ANY_INDEX;
    for (int i = 0; i < (s->groups != MC_NONE) + s->parts; i++) {
        plan->bits += bits_of(plan->ranges[i]);
        s->words = plan->first_word[i + 1] = plan->first_word[i] + (ir_fits_32_bits(plan->ranges[i]) ? 1 : 2);
    }
    ir_walk(body, give_words, plan);
    if (s->words == 0) s->words = 1;
    int32_t *bytes = &plan->p->store->buffers.items[s->scratch->keys].plan.bytes;
    if (*bytes < 1 + 4 * s->words) *bytes = 1 + 4 * s->words;
}

static planned_kernel *begin_step(sort_plan *plan, ir_builder *b, const char *step, int population) {
    planner *p = plan->p;
    return begin_kernel(p, &plan->ops, b, FORMAT("%s_%s", p->kernels.items[plan->number]->ir.name, step), population);
}

static void run_by_blocks(planned_kernel *kernel, int threads, int tile, int most_blocks) {
    kernel->ir.form = IR_PER_BLOCK;
    kernel->threads = threads;
    kernel->items_per_block = tile;
    kernel->max_blocks = most_blocks;
    kernel->is_cooperative = kernel->is_library_code = true;
}

/* A kernel that all sorts of the population share. */
static planned_kernel *begin_shared(const sort_plan *plan, int *number, ir_builder *b, const char *name) {
    planner *p = plan->p;
    const char *population = p->populations[plan->s->members].name;
    mc_purpose outer = p->purpose;
    set_purpose(p, FORMAT("sorting of %s", population), NULL);
    planned_kernel *kernel = begin_kernel(p, NULL, b, FORMAT("%s_%s", name, population), plan->s->members);
    p->purpose = outer;
    *number = p->kernels.count - 1;
    return kernel;
}

/* Where a block's threads run together, one launch makes all the steps. */
static int launches_for(const sort_plan *plan, int steps) { return plan->p->c->target->is_simt ? 1 : steps; }

#define SCRATCH(name) ir_buffer(&b, plan->s->scratch->name)

static void add_keys(sort_plan *plan) {
    const sorting *s = plan->s;
    ir_builder b;
    run_by_blocks(begin_step(plan, &b, "begin", s->groups), MC_SORT_THREADS, MC_SORT_TILE, 0);
    ir_node *groups = s->groups == MC_NONE ? ir_int(&b, 1) : ir_count(&b, s->groups);
    call_effect(&b, "mc_sort_begin",
                IR_ARGS(SCRATCH(state), ir_count(&b, s->members), ir_int(&b, s->words), ir_buffer(&b, s->bounds),
                        groups, ir_item(&b)));
    add_launch(plan->p, &plan->ops, plan->number, 0);
}

static void add_selection(sort_plan *plan, int targets, bool breaks_ties) {
    int *number = &plan->s->scratch->select;
    if (!*number) {
        ir_builder b;
        run_by_blocks(begin_shared(plan, number, &b, "select_from"), MC_SELECT_THREADS, MC_SELECT_TILE,
                      MC_SELECT_BLOCKS);
        ir_node *argument = ir_make(&b, IR_ARGUMENT, NULL),
                *count = IR_OP(&b, AND, argument, ir_int(&b, BREAKS_TIES - 1));
        ir_node *ties = IR_OP(&b, LE, ir_int(&b, BREAKS_TIES), argument);
        call_effect(&b, "mc_select", IR_ARGS(SCRATCH(state), SCRATCH(keys), count, ties, ir_item(&b)));
    }
    for (int i = launches_for(plan, MC_SELECT_ROUNDS_PER_WORD * (plan->s->words + breaks_ties)); i > 0; i--)
        add_launch(plan->p, &plan->ops, *number, targets + (breaks_ties ? BREAKS_TIES : 0));
}

/* The survey and the passes over the leading bits; for longer keys also the insertion and the passes over all. */
static int most_steps(int bits) {
    int passes = bits ? (bits + MC_SORT_DIGIT_BITS - 1) / MC_SORT_DIGIT_BITS : 1;
    return 1 + 2 * passes + (bits > MC_SORT_LEADING_BITS ? 1 + 2 * MC_SORT_LEADING_BITS / MC_SORT_DIGIT_BITS : 0);
}

static void add_passes(sort_plan *plan) {
    int *number = &plan->s->scratch->sort;
    if (!*number) {
        ir_builder b;
        run_by_blocks(begin_shared(plan, number, &b, "sort"), MC_SORT_THREADS, MC_SORT_TILE, MC_SORT_BLOCKS);
        call_effect(&b, "mc_sort",
                    IR_ARGS(SCRATCH(state), SCRATCH(keys), SCRATCH(entries), SCRATCH(counts),
                            ir_make(&b, IR_ARGUMENT, NULL), ir_item(&b)));
    }
    for (int step = 0; step < launches_for(plan, most_steps(plan->bits)); step++)
        add_launch(plan->p, &plan->ops, *number, step);
}

static bool is_read(const planner *p, int buffer) {
    for (int i = 0; i < p->all.count; i++)
        if (user_of(p->all.items[i], buffer)) return true;
    return false;
}

static void add_results(sort_plan *plan) {
    const sorting *s = plan->s;
    ir_builder b;
    run_by_blocks(begin_step(plan, &b, "results", s->members), MC_SORT_THREADS, MC_SORT_TILE, 0);
    ir_node *tile = ir_item(&b);
    if (is_read(plan->p, s->order))
        call_effect(&b, "mc_sorted_order", IR_ARGS(SCRATCH(state), SCRATCH(entries), ir_buffer(&b, s->order), tile));
    if (is_read(plan->p, s->places))
        call_effect(&b, "mc_sorted_places",
                    IR_ARGS(SCRATCH(state), SCRATCH(keys), SCRATCH(entries), ir_buffer(&b, s->places),
                            ir_bool(&b, s->only_unique_places), tile));
    if (s->kind == SORT_ALL)
        call_effect(&b, "mc_sorted_bounds",
                    IR_ARGS(SCRATCH(state), SCRATCH(entries), ir_buffer(&b, s->bounds),
                            ir_bool(&b, s->groups != MC_NONE), tile));
}

static void add_best(sort_plan *plan) {
    const sorting *s = plan->s;
    ir_builder b;
    add_selection(plan, 1, true);
    begin_step(plan, &b, "keep", s->members);
    ir_node *is_kept = ir_call(&b, IR_EFFECT, "mc_keep_selected", IR_INT,
                               IR_ARGS(SCRATCH(state), SCRATCH(keys), ir_buffer(&b, s->bounds), ir_item(&b)));
    if (is_read(plan->p, s->chosen)) ir_store(&b, ir_buffer_place(s->chosen, 0, IR_U8), ir_item(&b), NULL, is_kept);
    if (!is_read(plan->p, s->order) && !is_read(plan->p, s->places)) return;
    add_passes(plan);
    add_results(plan);
}

/* A leader's quantile has the first two targets, and those that follow it the next in their order. */
static void add_quantiles(sort_plan *plan) {
    planner *p = plan->p;
    LIST(int) results = {0};
    for (int i = plan->number; i < p->kernels.count; i++) {
        const sorting *s = p->kernels.items[i]->ir.sorting;
        if (s && (i == plan->number || s->leader == plan->number)) PUSH(p->c->arena, results, s->bounds);
    }
    add_selection(plan, 2 * results.count, false);
    ir_builder b;
    begin_step(plan, &b, "results", MC_NONE);
    for (int i = 0; i < results.count; i++)
        call_effect(
            &b, "mc_selected_quantile",
            IR_ARGS(SCRATCH(state), ir_int(&b, i), ir_buffer(&b, plan->s->bounds), ir_buffer(&b, results.items[i])));
}

static void plan_sort(planner *p, int number) {
    const planned_kernel *keys = p->kernels.items[number];
    sort_plan plan = {.p = p, .s = keys->ir.sorting, .number = number};
    p->purpose = keys->purpose;
    lay_out_keys(&plan);
    add_keys(&plan);
    if (plan.s->kind == SORT_QUANTILE) {
        add_quantiles(&plan);
    } else if (plan.s->kind == SORT_BEST) {
        add_best(&plan);
    } else {
        add_passes(&plan);
        add_results(&plan);
    }
    plan.s->launches = (mc_routine){plan.ops.items, plan.ops.count};
}

void plan_sorts(planner *p) {
    share_quantiles(p);
    for (int i = 0, count = p->kernels.count; i < count; i++)
        if (p->kernels.items[i]->ir.sorting) plan_sort(p, i);
}

void add_sort(planner *p, op_list *ops, int kernel) {
    const sorting *s = p->kernels.items[kernel]->ir.sorting;
    for (int i = 0; i < ops->count; i++)
        if (ops->items[i].kind == MC_LAUNCH && ops->items[i].first == s->leader) return;
    for (int i = 0; i < s->launches.op_count; i++) PUSH(p->c->arena, *ops, s->launches.ops[i]);
}
