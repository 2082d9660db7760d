/* Plans the launches that put agents in random order. They call runtime/kernels/algorithms/sorting/shuffle.c. */
#include "plan/turns.h"
#include "store/sorting.h"
#include "support/knobs.h"

/* Adds a kernel, and gives what it computes the keys from. */
static ir_node *begin_step(planner *p, op_list *ops, ir_builder *b, const turn_member *member, const char *step) {
    int population = member->described->population;
    const char *name = FORMAT("%s_%s", p->kernels.items[member->body->kernel]->ir.name, step);
    planned_kernel *kernel = begin_block_kernel(p, ops, b, name, population, MC_SHUFFLE_THREADS, MC_SHUFFLE_TILE);
    kernel->max_blocks = MC_SHUFFLE_BLOCKS(p->c->target->is_simt);
    kernel->is_cooperative = kernel->is_library_code = true;
    ir_node *keys = put_local(b, MC_SHUFFLE_KEYS_BYTES), *base = turn_key_base(b, member->described);
    int key_bits = __builtin_popcountll((uint64_t)turn_key_mask(p->c)) % 64;
    bool has_ids = p->populations[population].kind != MC_GRID && p->populations[population].kind != MC_ENVIRONMENT;
    ir_node *header = ir_population_header(b, population);
    call_effect(b, "mc_shuffle_keys",
                IR_ARGS(keys, base, header, has_ids ? ir_buffer(b, p->populations[population].ids) : header,
                        ir_bool(b, has_ids), ir_int(b, key_bits)));
    return keys;
}

static void declare_scratch(planner *p, sort_scratch *scratch) {
    if (scratch->shuffle_state) return;
    const char *name = FORMAT("shuffle of %s", p->populations[scratch->population].name);
    scratch->shuffle_state = store_buffer(p->store, name, MC_HOLDS_ONE, MC_NONE, sizeof(mc_shuffle_state));
    scratch->shuffled = store_buffer(p->store, FORMAT("%s, entries", name), MC_HOLDS_AGENTS, scratch->population, 8);
    scratch->shuffle_spare = store_buffer(p->store, FORMAT("%s, spare", name), MC_HOLDS_AGENTS, scratch->population, 8);
}

void add_shuffle(planner *p, op_list *ops, const turn_member *member) {
    sort_scratch *scratch = member->order->scratch;
    declare_scratch(p, scratch);
    ir_builder b = {.c = p->c};
    ir_node *state = ir_buffer(&b, scratch->shuffle_state), *entries = ir_buffer(&b, scratch->shuffled);
    ir_node *spare = ir_buffer(&b, scratch->shuffle_spare), *block = ir_item(&b);

    ir_node *keys = begin_step(p, ops, &b, member, "count_parts");
    call_effect(&b, "mc_shuffle_count", IR_ARGS(keys, state, spare, block));
    keys = begin_step(p, ops, &b, member, "split");
    call_effect(&b, "mc_shuffle_split", IR_ARGS(keys, state, spare, entries, block));
    keys = begin_step(p, ops, &b, member, "shuffle");
    const char *name = p->kernels.items[p->kernels.count - 1]->ir.name;
    bool counts = p->c->target->is_simt || KNOB(p->c, name, "shuffle_by_counting", 0, 0, 1);
    call_effect(&b, counts ? "mc_shuffle_by_counting" : "mc_shuffle_by_digits",
                IR_ARGS(keys, state, entries, spare, ir_buffer(&b, member->order->order), block));
}
