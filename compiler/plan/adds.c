/* Float adds in one run of the rule. An add that is in no loop has its own entry in a log for each agent, so the second
 * pass that a reproducible sum needs can go over the log. kernels/algorithms/adds.c has the lists that it holds.
 *
 *     counting pass; rule; apply   =>   rule, which logs; scale what is pending; add what is pending; apply
 *
 * Only amounts for crowded targets stay pending, so the kernels between often have nothing to do. */
#include "plan/adds.h"
#include "kernels/algorithms/adds.h"
#include "plan/builder.h"
#include "support/knobs.h"

#include <string.h>

/* With more adds than this to a target, the accumulators are few enough to stay cached, and lists would be slower. */
enum { MAX_ADDS_FOR_LISTS = 2 };
enum { MIN_UNCACHED_TARGETS = 1 << 19 };

typedef struct add_log {
    totals of;
    int adders, axes;
    int entries;      /* of each adder; each axis of a vector has its own */
    int flags;        /* the buffer that says which are pending */
    bool lists_later; /* in a kernel of its own, where the CPU can prefetch the heads */
} add_log;

typedef struct {
    compilation *c;
    add_log log;
    bool is_in_loop;
    int placed; /* how many adds have their entry */
} logger;

static bool calls_on(const ir_node *node, const char *function, int buffer) {
    return node->op == IR_EFFECT && strcmp(node->name, function) == 0 && node->arg[0]->place->buffer == buffer;
}

static void count_adds(logger *g, const ir_block *block, bool is_in_loop) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool adds = calls_on(node, "mc_add_real", g->log.of.buffer);
        g->log.entries += adds;
        g->is_in_loop |= adds && is_in_loop;
        for (int i = 0; i < 2; i++) count_adds(g, &node->body[i], is_in_loop || ir_is_loop(node));
    }
}

static ir_node *in_item(ir_builder *b, int per_item, ir_node *number) {
    return IR_OP(b, ADD, IR_OP(b, MUL, ir_item(b), ir_int(b, per_item)), number);
}

static void list_entry(ir_builder *b, const add_log *log, ir_node *entry) {
    ir_node *adds = IR_OP(b, MUL, ir_count(b, log->adders), ir_int(b, log->entries / log->axes));
    ir_node *pays = IR_OP(b, LE, adds, IR_OP(b, MUL, ir_count(b, log->of.population), ir_int(b, MAX_ADDS_FOR_LISTS)));
    call_effect(
        b, "mc_list_logged",
        IR_ARGS(ir_buffer(b, log->of.buffer), ir_buffer(b, log->of.heads), ir_buffer(b, log->of.log), entry, pays));
}

static void flag_if_pending(ir_builder *b, const add_log *log, ir_node *number, ir_node *entry) {
    call_effect(b, "mc_flag_if_pending",
                IR_ARGS(ir_buffer(b, log->flags), ir_item(b), number, ir_buffer(b, log->of.log), entry));
}

static void replace_adds(logger *g, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        for (int i = 0; i < 2; i++) replace_adds(g, &node->body[i]);
        if (!calls_on(node, "mc_add_real", g->log.of.buffer)) {
            ir_append(block, node);
            continue;
        }
        ir_builder b = {.c = g->c, .block = block, .where = node->where};
        ir_node *number = ir_int(&b, g->placed++), *entry = in_item(&b, g->log.entries, number);
        call_effect(&b, "mc_log_real", IR_ARGS(ir_buffer(&b, g->log.of.log), entry, node->arg[1], node->arg[2]));
        if (!g->log.lists_later) list_entry(&b, &g->log, entry);
        flag_if_pending(&b, &g->log, number, entry);
    }
}

static void declare_log(planner *p, add_log *log) {
    totals *of = &log->of;
    const char *name = p->store->buffers.items[of->buffer].plan.name;
    log->axes = axes_of(p->model->populations[of->population].fields[of->field].type.element);
    of->heads = store_buffer(p->store, FORMAT("%s, lists", name), MC_HOLDS_AGENTS, of->population,
                             log->axes * (int)sizeof(uint32_t));
    of->log = store_buffer(p->store, FORMAT("%s, log", name), MC_HOLDS_AGENTS, log->adders,
                           log->entries * (int)sizeof(mc_logged_add));
    log->flags = store_buffer(p->store, FORMAT("%s, pending", name), MC_HOLDS_AGENTS, log->adders, sizeof(uint8_t));
}

bool log_adds(planner *p, phase *adder) {
    ir_kernel *kernel = &p->kernels.items[adder->kernel]->ir;
    bool needs_counting_pass = false;
    for (int i = 0; i < p->store->totals.count; i++) {
        logger g = {.c = p->c, .log = {.of = p->store->totals.items[i], .adders = adder->population}};
        if (user_of(adder, g.log.of.buffer)) count_adds(&g, &kernel->body, false);
        if (!g.log.entries) continue;
        if (g.is_in_loop || g.log.entries > MC_MAX_LOGGED_ADDS) {
            needs_counting_pass = true;
            continue;
        }
        bool misses = p->c->target->needs_prefetch && expected_count(p->c, g.log.of.population) >= MIN_UNCACHED_TARGETS;
        g.log.lists_later = KNOB(p->c, kernel->name, "list_adds_later", misses, 0, 1);
        declare_log(p, &g.log);
        replace_adds(&g, &kernel->body);
        PUSH(p->c->arena, adder->logs, arena_copy(p->c->arena, &g.log, sizeof g.log));
    }
    if (adder->logs.count) find_effects(p, adder);
    return needs_counting_pass;
}

/* A replacement drops the effect. */
static void drop_if_logged(ir_node *node, void *data) {
    const phase *adder = data;
    for (int i = 0; i < adder->logs.count; i++)
        if (calls_on(node, "mc_scale_total", adder->logs.items[i]->of.buffer)) node->replacement = node->arg[1];
}

void drop_logged_adds(const phase *adder, const ir_kernel *counting_pass) {
    ir_walk(&counting_pass->body, drop_if_logged, (void *)adder);
}

static void open_if_any(ir_builder *b, ir_node *bits, ir_node *mask) {
    ir_open_if(b, IR_OP(b, LT, ir_int(b, 0), IR_OP(b, AND, bits, mask)));
}

/* Adds a kernel for the adders that have one of those flags. Points `each` at what runs for each of their pending
 * entries, and returns its number among the adder's. A pass for all flags clears them.
 * The adders may have been sorted or joined by newborns since the rule, but entries and flags keep their places. */
static ir_node *begin_pass(planner *p, const add_log *log, const char *verb, int mask, ir_builder *each) {
    const mc_population_description *targets = &p->model->populations[log->of.population];
    const char *name = FORMAT("%s_pending_for_%s_%s", verb, targets->name, targets->fields[log->of.field].name);
    ir_builder b;
    begin_kernel(p, NULL, &b, name, log->adders)->worklist.flags = log->flags;
    ir_place place = ir_buffer_place(log->flags, 0, IR_U8);
    ir_node *flags = ir_load(&b, place, ir_item(&b), NULL, ir_storage_range(IR_U8));
    open_if_any(&b, flags, ir_int(&b, mask));
    if (mask == UINT8_MAX) ir_store(&b, place, ir_item(&b), NULL, ir_int(&b, 0));
    ir_node *number = ir_put_for(&b, ir_int(&b, 0), ir_int(&b, log->entries - 1), each);
    open_if_any(each, flags, IR_OP(each, SHL, ir_int(&b, 1), number));
    return number;
}

/* For the last kernel, by a function that takes a buffer with a record for each target. */
static void prefetch_targets(planner *p, const add_log *log, const char *function, int buffer) {
    ir_builder b = {.c = p->c, .block = &p->kernels.items[p->kernels.count - 1]->worklist.ahead[0]};
    for (int i = 0; i < log->entries; i += log->axes)
        call_effect(
            &b, function,
            IR_ARGS(ir_buffer(&b, buffer), ir_buffer(&b, log->of.log), in_item(&b, log->entries, ir_int(&b, i))));
}

static void add_passes_over_pending(planner *p, phase *adder, const add_log *log) {
    ir_builder b = {.c = p->c};
    ir_node *sums = ir_buffer(&b, log->of.buffer), *entries = ir_buffer(&b, log->of.log);
    if (log->lists_later) {
        ir_node *number = begin_pass(p, log, "list", UINT8_MAX, &b), *entry = in_item(&b, log->entries, number);
        list_entry(&b, log, entry);
        flag_if_pending(&b, log, number, entry);
        prefetch_targets(p, log, "mc_prefetch_head", log->of.heads);
        PUSH(p->c->arena, adder->totals, add_phase_of_last_kernel(p));
    }
    ir_node *number = begin_pass(p, log, "scale", MC_CLOSES_A_LIST, &b);
    call_effect(&b, "mc_scale_closed_list",
                IR_ARGS(sums, ir_buffer(&b, log->of.heads), entries, in_item(&b, log->entries, number)));
    PUSH(p->c->arena, adder->totals, add_phase_of_last_kernel(p));

    number = begin_pass(p, log, "add", UINT8_MAX, &b);
    call_effect(&b, "mc_add_pending", IR_ARGS(sums, entries, in_item(&b, log->entries, number)));
    prefetch_targets(p, log, "mc_prefetch_total", log->of.buffer);
    PUSH(p->c->arena, adder->totals, add_phase_of_last_kernel(p));
}

totals finish_log(planner *p, phase *adder, totals added) {
    for (int i = 0; i < adder->logs.count; i++) {
        if (adder->logs.items[i]->of.buffer != added.buffer) continue;
        add_passes_over_pending(p, adder, adder->logs.items[i]);
        return adder->logs.items[i]->of;
    }
    return added;
}

void list_targets(planner *p, planned_kernel *applier, totals added) {
    int axes = axes_of(p->model->populations[added.population].fields[added.field].type.element);
    applier->worklist.flags = added.heads;
    for (int stage = 0; stage < 2; stage++) {
        ir_builder b = {.c = p->c, .block = &applier->worklist.ahead[stage]};
        call_effect(&b, "mc_prefetch_listed",
                    IR_ARGS(ir_buffer(&b, added.heads), in_item(&b, axes, ir_int(&b, 0)), ir_buffer(&b, added.log),
                            ir_bool(&b, stage)));
    }
}
