/* Plans the occupancy counts of store/occupancy.h, as a derived index. A phase that asks a grouping only for the sizes
 * of cells reads counts instead, so that nobody has to list the members.
 *
 *     start_of(cell + 1) - start_of(cell)   =>   count_in_cell(cell)
 *
 * The winners of claims are few, so they update the counts as they change (incremental view maintenance). After any
 * other change all members are counted again. */
#include "store/occupancy.h"
#include "builtins/cells.h"
#include "kernels/state.h"
#include "passes/empty_cells.h"
#include "passes/passes.h"
#include "passes/sinking.h"
#include "plan/index.h"
#include "plan/neighbor_counts.h"
#include "support/knobs.h"

enum { CLEARING_THREADS = 256, WORDS_PER_CLEARING = 1024 };

typedef struct {
    planner *p;
    const grouping *g;
    const occupancy *counts;
    bool reads_lists;
} sizing;

static bool is_start(const grouping *g, const ir_node *node) {
    return ir_calls(node, "mc_start_of") && node->arg[0]->place->buffer == g->keys.local;
}

static bool is_size(const grouping *g, const ir_node *node) {
    return node->op == IR_SUB && is_start(g, node->arg[0]) && is_start(g, node->arg[1]);
}

static bool is_part_of_lists(const grouping *g, const ir_place *place) {
    return place && (place->buffer == g->list || place->buffer == g->keys.local || place->buffer == g->keys.state ||
                     (g->buckets && place->buffer == g->sizes));
}

static void note_use_of_lists(ir_node *node, void *data) {
    sizing *s = data;
    if (is_start(s->g, node) || is_size(s->g, node)) return;
    s->reads_lists |= is_part_of_lists(s->g, node->place);
    for (int i = 0; i < node->arg_count; i++)
        s->reads_lists |= is_start(s->g, node->arg[i]) || is_part_of_lists(s->g, node->arg[i]->place);
}

static bool asks_only_sizes(planner *p, const phase *ph, const grouping *g) {
    sizing s = {.p = p, .g = g};
    if (ph->turns || !user_of(ph, g->keys.local)) return false;
    for (int i = ph->first_kernel; i <= ph->kernel; i++) ir_walk(&p->kernels.items[i]->ir.body, note_use_of_lists, &s);
    return !s.reads_lists;
}

static ir_node *count_between(ir_builder *b, const occupancy *o, ir_node *first, ir_node *end) {
    ir_node *first_counter = first_counter_of(b, o, first);
    if (end->op == IR_ADD && end->arg[0] == first && ir_is_constant(end->arg[1], 1))
        return count_in_cell(b, o, first_counter, o->values);
    ir_node *count = ir_call(
        b, IR_CALL, "mc_count_in_cells", IR_INT,
        IR_ARGS(ir_buffer(b, o->counters), ir_buffer(b, o->excess), first_counter, first_counter_of(b, o, end)));
    count->range = IR_ANY_COUNT;
    return count;
}

static void count_instead(const sizing *s, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = s->p->c, .block = block, .where = node->where};
        ir_resolve_args(node);
        for (int side = 0; side < 2; side++) count_instead(s, &node->body[side]);
        if (!is_size(s->g, node)) ir_append(block, node);
        else node->replacement = count_between(&b, s->counts, node->arg[1]->arg[2], node->arg[0]->arg[2]);
    }
}

static bool changes_in_steps(const planner *p, const occupancy *o) {
    for (int i = p->first_step_phase; i < p->all.count; i++)
        for (int k = 0; k < o->by.count; k++)
            if (p->all.items[i]->uses[o->of->members].fields[o->by.fields[k]].written) return true;
    return false;
}

static bool is_read_by_rules(const planner *p, const occupancy *o) {
    for (int i = 0; i < p->rules.count; i++)
        if (user_of(p->rules.items[i].parts[PART_BODY], o->counters)) return true;
    return false;
}

/* Counts by value give sizes too, at no cost if they are kept up to date anyway. */
static const occupancy *counts_for_sizes(planner *p, const phase *ph, const grouping *g) {
    for (int i = 0; i < p->store->occupancies.count; i++) {
        const occupancy *o = p->store->occupancies.items[i];
        if (o->around) continue;
        if (o->of == g && (user_of(ph, o->counters) || (is_read_by_rules(p, o) && !changes_in_steps(p, o)))) return o;
    }
    return store_occupancy(p->store, g, (counted_fields){0});
}

static void use_counts_for_sizes(planner *p, phase *ph, const grouping *g) {
    sizing s = {.p = p, .g = g, .counts = counts_for_sizes(p, ph, g)};
    for (int i = ph->first_kernel; i <= ph->kernel; i++) {
        ir_kernel *kernel = &p->kernels.items[i]->ir;
        if (kernel->form == IR_REDUCTION_MERGE) {
            kernel->body = p->kernels.items[i - 1]->ir.body;
            continue;
        }
        count_instead(&s, &kernel->body);
        remove_dead_code(p->c, kernel);
    }
    find_effects(p, ph);
}

/* A member's counter follows from its cell, which is its first field, and from the fields that are counted by. */
static int key_field(const occupancy *o, int part) { return part ? o->by.fields[part - 1] : 0; }

static int key_part_of(const occupancy *o, const ir_node *store) {
    for (int part = 0; store->op == IR_STORE && part <= o->by.count; part++)
        if (store->place->population == o->of->members && store->place->field == key_field(o, part)) return part;
    return MC_NONE;
}

typedef struct {
    planner *p;
    const occupancy *o;
    ir_var *stored[1 + MAX_COUNTED_FIELDS]; /* what the agent has stored in each part of its key, or -1 */
    bool changes_own, changes_others;
} follower;

static void note_change(ir_node *node, void *data) {
    follower *f = data;
    if (key_part_of(f->o, node) != MC_NONE)
        *(node->arg[0]->op == IR_ITEM ? &f->changes_own : &f->changes_others) = true;
}

static void change_counter(const planner *p, ir_builder *b, const occupancy *o, ir_node *cell, ir_node *const *stored,
                           int amount) {
    ir_node *first = first_counter_of(b, o, cell),
            *counter = IR_OP(b, ADD, first, combination_with(p->store, b, o, stored));
    call_effect(b, "mc_change_counter",
                IR_ARGS(ir_buffer(b, o->counters), ir_buffer(b, o->excess), counter, ir_int(b, amount)));
}

static void follow_store(const follower *f, ir_builder *b, const ir_node *store) {
    const occupancy *o = f->o;
    ir_node *key[1 + MAX_COUNTED_FIELDS], *value = store->arg[2];
    for (int part = 0; part <= o->by.count; part++) {
        ir_place place = field_place(f->p->store, o->of->members, key_field(o, part));
        ir_node *old = ir_load(b, place, ir_item(b), NULL, IR_ANY_COUNT), *stored = ir_get(b, f->stored[part], NULL);
        key[part] = IR_OP(b, SELECT, IR_OP(b, LT, stored, ir_int(b, 0)), old, stored);
    }
    int changed = key_part_of(o, store);
    if (value->type == IR_BOOL) value = IR_OP(b, SELECT, value, ir_int(b, 1), ir_int(b, 0));
    ir_set(b, f->stored[changed], NULL, value);
    ir_builder differs;
    ir_put_if(b, IR_OP(b, NOT, IR_OP(b, EQ, key[changed], value)), &differs);
    change_counter(f->p, &differs, o, IR_OP(&differs, SUB, key[0], ir_int(b, 1)), key + 1, -1);
    key[changed] = value;
    change_counter(f->p, &differs, o, IR_OP(&differs, SUB, key[0], ir_int(b, 1)), key + 1, 1);
}

static void follow_stores(const follower *f, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        for (int side = 0; side < 2; side++) follow_stores(f, &node->body[side]);
        if (key_part_of(f->o, node) != MC_NONE)
            follow_store(f, &(ir_builder){.c = f->p->c, .block = block, .where = node->where}, node);
        ir_append(block, node);
    }
}

static bool is_read(const planner *p, const occupancy *o) {
    for (int i = 0; i < p->all.count; i++)
        if (user_of(p->all.items[i], o->counters)) return true;
    return false;
}

/* Counts may not change under a kernel that reads them. */
static void follow_winners(planner *p, phase *ph, const occupancy *o) {
    int members = o->of->members;
    if (!ph || o->around || ph->population != members || p->model->populations[members].grid == MC_NONE) return;
    if (user_of(ph, o->counters) || kills(p, ph, members) || births_in(p, ph, members) || !is_read(p, o)) return;
    ir_block *body = &p->kernels.items[ph->kernel]->ir.body;
    follower f = {.p = p, .o = o};
    ir_walk(body, note_change, &f);
    if (!f.changes_own || f.changes_others) return;
    ir_block rest = *body;
    ir_builder b = {.c = p->c, .block = body, .where = p->kernels.items[ph->kernel]->ir.where};
    *body = (ir_block){0};
    for (int part = 0; part <= o->by.count; part++) f.stored[part] = ir_var_with(&b, ir_int(&b, MC_NONE));
    follow_stores(&f, &rest);
    ir_splice(body, rest);
    PUSH(p->c->arena, ph->followed, o);
}

/* A cell's rank is its slot. */
static bool is_own_cell(const ir_node *cell) {
    return cell->op == IR_RANK_OF || cell->op == IR_SLOT_OF ? is_own_cell(cell->arg[0]) : cell->op == IR_ITEM;
}

/* The constant that a counter's number has beyond the first of the kernel's own cell, or MC_NONE. */
static int own_counter(const occupancy *o, const ir_node *counter) {
    bool is_later = counter->op == IR_ADD && counter->arg[1]->op == IR_CONSTANT;
    const ir_node *first = is_later ? counter->arg[0] : counter;
    int64_t beyond = is_later ? counter->arg[1]->integer : 0;
    bool is_own = first->op == IR_MUL && is_own_cell(first->arg[0]) && ir_is_constant(first->arg[1], o->values);
    return is_own && beyond >= 0 && beyond < o->values ? (int)beyond : MC_NONE;
}

/* A cell that asks about itself reads adjacent records. As plain loads, those can be vectorised. */
static void load_own_counters(planner *p, const occupancy *o, ir_block *block) {
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        ir_builder b = {.c = p->c, .block = block, .where = node->where};
        for (int side = 0; side < 2; side++) load_own_counters(p, o, &node->body[side]);
        bool counts = ir_calls(node, "mc_count_in_cell") && node->arg[0]->place->buffer == o->counters;
        int first = counts ? own_counter(o, node->arg[2]) : MC_NONE;
        if (first == MC_NONE) ir_append(block, node);
        else node->replacement = count_in_own_cell(&b, o, first, (int)node->arg[3]->integer);
    }
}

static void speed_up_reads(planner *p, ir_kernel *kernel) {
    if (reads_neighbor_counts(p, kernel)) sink_into_rare_branches(p->c, kernel);
    skip_empty_cells(p->c, kernel);
    for (int i = 0; i < p->store->occupancies.count; i++) {
        const occupancy *o = p->store->occupancies.items[i];
        if (!o->around && o->of->keys.population == kernel->population && (o->values == 2 || o->values == 4))
            load_own_counters(p, o, &kernel->body);
    }
}

void choose_occupancies(planner *p) {
    if (integer_setting(p->c, "plain_indexes")) return;
    for (int i = 0; i < p->store->groupings.count; i++) {
        const grouping *g = p->store->groupings.items[i];
        for (int k = 0; is_by_cell(p->store, g) && k < p->all.count; k++)
            if (asks_only_sizes(p, p->all.items[k], g)) use_counts_for_sizes(p, p->all.items[k], g);
    }
    for (int i = 0; i < p->kernels.count && p->store->occupancies.count; i++)
        if (p->kernels.items[i]->ir.form != IR_REDUCTION_MERGE) speed_up_reads(p, &p->kernels.items[i]->ir);
    for (int i = 0; i < p->store->occupancies.count; i++)
        for (int k = 0; k < p->rules.count; k++)
            follow_winners(p, p->rules.items[k].parts[PART_WINNERS], p->store->occupancies.items[i]);
}

bool writes_key_of(const phase *ph, const occupancy *o) {
    for (int part = 0; part <= o->by.count; part++)
        if (ph->uses[o->of->members].fields[key_field(o, part)].written) return true;
    return false;
}

bool changes_counts(const phase *ph, const occupancy *o) {
    for (int i = 0; i < ph->followed.count; i++)
        if (ph->followed.items[i] == o) return false;
    return writes_key_of(ph, o);
}

static void add_clearing(planner *p, op_list *ops, const char *name, const occupancy *o) {
    int grid = o->of->keys.population, cells_in_word = MC_COUNTERS_IN_WORD / o->values;
    ir_builder b, each;
    begin_block_kernel(p, ops, &b, name, grid, CLEARING_THREADS, WORDS_PER_CLEARING * cells_in_word);
    ir_node *words = ir_int(&b, (cell_count(&p->model->populations[grid]) - 1) / cells_in_word + 1);
    ir_node *word = items_of_block(&b, CLEARING_THREADS, WORDS_PER_CLEARING, words, &each);
    call_effect(&each, "mc_clear_counters", IR_ARGS(ir_buffer(&b, o->counters), ir_buffer(&b, o->excess), word));
}

static void add_counting(planner *p, op_list *ops, const char *name, const occupancy *o) {
    int members = o->of->members;
    add_clearing(p, ops, FORMAT("%s_clear", name), o);
    ir_builder b;
    ir_node *stored[MAX_COUNTED_FIELDS];
    begin_kernel(p, ops, &b, name, members);
    for (int i = 0; i < o->by.count; i++) stored[i] = load_placed(p, &b, members, o->by.fields[i], 0, ir_item(&b));
    ir_node *cell = key_in_grouping(p, &b, o->of, ir_item(&b));
    ir_open_if(&b, IR_OP(&b, LE, ir_int(&b, 0), cell));
    change_counter(p, &b, o, cell, stored, 1);
}

/* Neighbour counts come after the counts that they sum, and whoever needs them needs those too. */
void plan_occupancy(planner *p, const occupancy *o) {
    if (!is_read(p, o)) return;
    const char *name = p->store->buffers.items[o->counters].plan.name;
    set_purpose(p, name, NULL);
    derived_index made = {.kind = INDEX_COUNTS, .population = o->of->members, .counts = o};
    (o->around ? add_neighbor_counts : add_counting)(p, &made.ops, name, o);
    PUSH(p->c->arena, p->indexes, made);
}
