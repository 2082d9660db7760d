/* Float adds in one run of the rule. A reproducible sum needs two passes over its amounts, and the second can go over
 * stored ones if there is room for them all. There is if no add is in a loop: an amount goes to its target's bucket, or
 * else to an entry that each adder has for that add in a log. kernels/algorithms/adds.c has the details.
 *
 *     counting pass; rule; apply   =>   rule; link each bucket's amounts by target; add what is logged; apply */
#include "plan/adds.h"
#include "kernels/algorithms/adds.h"
#include "plan/builder.h"
#include "support/knobs.h"

#include <string.h>

enum { MAX_ENTRIES = 12 }; /* more would take more memory than they are worth */

typedef struct add_log {
    totals of;
    int adders;
    int entries;       /* of each adder; each axis of a vector has its own */
    int buffer, flags; /* the second has a byte for each entry, which says whether it is in use */
} add_log;

typedef struct {
    compilation *c;
    add_log log;
    bool is_in_loop;
    int placed; /* how many adds have their entry */
} rewriter;

static bool calls_on(const ir_node *node, const char *function, int buffer) {
    return node->op == IR_EFFECT && strcmp(node->name, function) == 0 && node->arg[0]->place->buffer == buffer;
}

static void count_adds(rewriter *r, const ir_block *block, bool is_in_loop) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool adds = calls_on(node, "mc_add_real", r->log.of.buffer);
        r->log.entries += adds;
        r->is_in_loop |= adds && is_in_loop;
        for (int i = 0; i < 2; i++) count_adds(r, &node->body[i], is_in_loop || ir_is_loop(node));
    }
}

static ir_node *in_item(ir_builder *b, int per_item, ir_node *number) {
    return IR_OP(b, ADD, IR_OP(b, MUL, ir_item(b), ir_int(b, per_item)), number);
}

static void replace_adds(rewriter *r, ir_block *block) {
    const add_log *log = &r->log;
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        for (int i = 0; i < 2; i++) replace_adds(r, &node->body[i]);
        if (!calls_on(node, "mc_add_real", log->of.buffer)) {
            ir_append(block, node);
            continue;
        }
        ir_builder b = {.c = r->c, .block = block, .where = node->where};
        ir_node *entry = in_item(&b, log->entries, ir_int(&b, r->placed++));
        call_effect(&b, "mc_bucket_add",
                    IR_ARGS(node->arg[0], node->arg[1], node->arg[2], ir_buffer(&b, log->of.buckets),
                            ir_buffer(&b, log->buffer), ir_buffer(&b, log->flags), entry));
    }
}

static int axes_in(const planner *p, const totals *of) {
    return axes_of(p->model->populations[of->population].fields[of->field].type.element);
}

static void declare_buffers(planner *p, totals *of, add_log *log) {
    store *s = p->store;
    const char *name = s->buffers.items[of->buffer].plan.name;
    if (!of->buckets) {
        of->heads = store_buffer(s, FORMAT("%s, lists", name), MC_HOLDS_AGENTS, of->population,
                                 axes_in(p, of) * (int)sizeof(uint32_t));
        of->buckets = store_buffer(s, FORMAT("%s, buckets", name), MC_HOLDS_KEY_TILES, of->population,
                                   axes_in(p, of) * (int)sizeof(mc_bucket));
    }
    log->of = *of;
    log->buffer = store_buffer(s, FORMAT("%s, log", name), MC_HOLDS_AGENTS, log->adders,
                               log->entries * (int)sizeof(mc_logged_add));
    log->flags = store_buffer(s, FORMAT("%s, logged", name), MC_HOLDS_AGENTS, log->adders, log->entries);
}

bool bucket_adds(planner *p, phase *adder) {
    ir_block *body = &p->kernels.items[adder->kernel]->ir.body;
    bool needs_counting_pass = false;
    for (totals *added = p->store->totals.items; added < p->store->totals.items + p->store->totals.count; added++) {
        rewriter r = {.c = p->c, .log = {.of = *added, .adders = adder->population}};
        if (user_of(adder, added->buffer)) count_adds(&r, body, false);
        bool fits = !r.is_in_loop && r.log.entries <= MAX_ENTRIES;
        needs_counting_pass |= !fits;
        if (!fits || !r.log.entries) continue;
        declare_buffers(p, added, &r.log);
        replace_adds(&r, body);
        PUSH(p->c->arena, adder->logs, arena_copy(p->c->arena, &r.log, sizeof r.log));
    }
    if (adder->logs.count) find_effects(p, adder);
    return needs_counting_pass;
}

/* A replacement drops the effect. */
static void drop_if_bucketed(ir_node *node, void *data) {
    const phase *adder = data;
    for (int i = 0; i < adder->logs.count; i++)
        if (calls_on(node, "mc_scale_total", adder->logs.items[i]->of.buffer)) node->replacement = node->arg[1];
}

void drop_bucketed_adds(const phase *adder, const ir_kernel *counting_pass) {
    ir_walk(&counting_pass->body, drop_if_bucketed, (void *)adder);
}

static const char *name_for(planner *p, const char *verb, const totals *of) {
    const mc_population_description *targets = &p->model->populations[of->population];
    return FORMAT("%s_for_%s_%s", verb, targets->name, targets->fields[of->field].name);
}

static phase *list_buckets(planner *p, const totals *of) {
    ir_builder b, each;
    planned_kernel *kernel =
        begin_block_kernel(p, NULL, &b, name_for(p, "list_adds", of), of->population, MC_BUCKET_THREADS, MC_SCAN_TILE);
    bool pays = p->c->target->is_simt && expected_count(p->c, of->population) > MC_MAX_FUSED_AGENTS;
    kernel->has_cache = KNOB(p->c, kernel->ir.name, "cached_heads", pays, 0, 1);
    ir_node *cache = kernel->has_cache ? ir_put(&b, ir_make(&b, IR_SCRATCH, NULL)) : ir_buffer(&b, of->heads);
    if (kernel->has_cache) cache->integer = MC_SCAN_TILE * sizeof(uint32_t);
    ir_node *all = IR_OP(&b, MUL, ir_count(&b, of->population), ir_int(&b, axes_in(p, of)));
    ir_node *number = ir_put_for(&b, ir_int(&b, 0), ir_int(&b, axes_in(p, of) - 1), &each);
    call_effect(&each, "mc_list_bucket",
                IR_ARGS(ir_buffer(&b, of->buffer), ir_buffer(&b, of->heads), ir_buffer(&b, of->buckets),
                        in_item(&each, axes_in(p, of), number), all, ir_bool(&b, kernel->has_cache), cache));
    return add_phase_of_last_kernel(p);
}

/* The adders may have been sorted or joined by newborns since the rule, but entries and flags keep their places. */
static phase *add_logged(planner *p, const add_log *log) {
    ir_builder b, each;
    planned_kernel *kernel = begin_kernel(p, NULL, &b, name_for(p, "add_logged", &log->of), log->adders);
    ir_node *sums = ir_buffer(&b, log->of.buffer), *entries = ir_buffer(&b, log->buffer);
    ir_place flag = ir_buffer_place(log->flags, 0, IR_U8);
    flag.element_bytes = 1;
    ir_node *number = ir_put_for(&b, ir_int(&b, 0), ir_int(&b, log->entries - 1), &each);
    ir_open_if(&each, IR_OP(&each, LT, ir_int(&b, 0), ir_load(&each, flag, ir_item(&b), number, (ir_range){0, 1})));
    call_effect(&each, "mc_add_logged", IR_ARGS(sums, entries, in_item(&each, log->entries, number)));
    ir_store(&each, flag, ir_item(&b), number, ir_int(&b, 0));
    if (log->entries == 1) {
        kernel->worklist.flags = log->flags;
        b.block = &kernel->worklist.prefetches;
        call_effect(&b, "mc_prefetch_total", IR_ARGS(sums, entries, ir_item(&b)));
    }
    return add_phase_of_last_kernel(p);
}

totals finish_adds(planner *p, phase *adder, totals added) {
    for (int i = 0; i < adder->logs.count; i++) {
        if (adder->logs.items[i]->of.buffer != added.buffer) continue;
        PUSH(p->c->arena, adder->totals, list_buckets(p, &added));
        PUSH(p->c->arena, adder->totals, add_logged(p, adder->logs.items[i]));
        return added;
    }
    added.heads = added.buckets = 0;
    return added;
}

/* Heads go by rank and a worklist by slot, which may differ in a space. */
void list_targets(planner *p, planned_kernel *applier, totals added) {
    if (p->model->populations[added.population].space != MC_NONE) return;
    ir_builder b = {.c = p->c, .block = &applier->worklist.prefetches};
    ir_node *index = in_item(&b, axes_in(p, &added), ir_int(&b, 0));
    call_effect(&b, "mc_prefetch_list", IR_ARGS(ir_buffer(&b, added.heads), index, ir_buffer(&b, added.buckets)));
    applier->worklist.flags = added.heads;
}
