#include "store/store.h"
#include "kernels/algorithms/index.h"
#include "kernels/turn_state.h"

#define FORMAT(...) arena_format(s->c->arena, __VA_ARGS__)

static const char *name_of(const store *s, int population) { return s->c->model->populations[population].name; }

int store_buffer(store *s, const char *name, mc_holds holds, int population, int bytes) {
    PUSH(s->c->arena, s->buffers,
         (stored_buffer){{keep_string(s->c, name), holds, population, bytes}, MC_NONE, MC_NONE, false});
    return s->buffers.count - 1;
}

int store_partner(store *s, int buffer) {
    if (s->buffers.items[buffer].partner == MC_NONE) {
        mc_buffer_plan first = s->buffers.items[buffer].plan;
        int second = store_buffer(s, FORMAT("%s, next", first.name), first.holds, first.population, first.bytes);
        s->buffers.items[buffer].partner = second;
    }
    return s->buffers.items[buffer].partner;
}

static mc_domain keep_domain(compilation *c, mc_domain domain) {
    if (!domain.text) return (mc_domain){0};
    mc_symbol *symbols = NEW_ARRAY(c->kept, mc_symbol, domain.symbol_count);
    for (int i = 0; i < domain.symbol_count; i++) symbols[i].name = keep_string(c, domain.symbols[i].name);
    return (mc_domain){keep_string(c, domain.text),
                       arena_copy(c->kept, domain.intervals, sizeof(mc_interval) * (size_t)domain.interval_count),
                       domain.interval_count, symbols, domain.symbol_count};
}

static void declare_params(store *s) {
    const mc_description *model = s->c->model;
    int words = 0;
    s->params = NEW_ARRAY(s->c->kept, mc_param, model->param_count);
    for (int i = 0; i < model->param_count; i++) {
        const mc_param_description *param = &model->params[i];
        int bytes = mc_element_bytes(param->element, model->precision);
        int buffer =
            param->rank ? store_buffer(s, FORMAT("param %s", param->name), MC_HOLDS_PARAM, MC_NONE, bytes) : MC_NONE;
        s->params[i] = (mc_param){keep_string(s->c, param->name),  param->element, param->rank, words, buffer,
                                  keep_domain(s->c, param->domain)};
        words += param->rank ? param->rank : 1;
    }
    s->buffers.items[MC_BUFFER_PARAMS].plan.bytes = 8 * words;
}

int store_ids(store *s, int population) {
    if (s->ids[population] == MC_NONE)
        s->ids[population] = store_buffer(s, FORMAT("%s ids", name_of(s, population)), MC_HOLDS_IDS, population, 8);
    return s->ids[population];
}

/* Links that run code draw and fail by their ids, a `has_many` lists them by id, and a ref is saved as an id. */
static void declare_link_ids(store *s) {
    const mc_description *model = s->c->model;
    for (int i = 0; i < model->setup_count; i++) store_ids(s, model->setups[i].population);
    for (int i = 0; i < model->rule_count; i++) store_ids(s, model->rules[i].population);
    for (int i = 0; i < model->population_count; i++) {
        const mc_population_description *holder = &model->populations[i];
        for (int k = 0; k < holder->has_many_count; k++) store_ids(s, holder->has_many[k].population);
        for (int k = 0; k < holder->field_count; k++)
            if (mc_element_is(holder->fields[k].type.element, MC_IS_AGENT)) store_ids(s, holder->fields[k].type.target);
    }
}

store *store_new(compilation *c) {
    int count = c->model->population_count;
    store *s = NEW(c->arena, store);
    *s = (store){
        .c = c, .ids = NEW_ARRAY(c->arena, int, count), .populations = NEW_ARRAY(c->arena, population_store, count)};
    store_buffer(s, "control", MC_HOLDS_ONE, MC_NONE, sizeof(mc_control));
    store_buffer(s, "header", MC_HOLDS_ONE, MC_NONE, (int)sizeof(mc_population_header) * count);
    store_buffer(s, "params", MC_HOLDS_ONE, MC_NONE, 0);
    store_buffer(s, "metrics", MC_HOLDS_ONE, MC_NONE, 0);
    store_buffer(s, "recorded metrics", MC_HOLDS_ROWS, MC_NONE, 0);
    declare_params(s);
    for (int i = 0; i < count; i++) {
        const mc_population_description *described = &c->model->populations[i];
        s->ids[i] = MC_NONE;
        if (described->kind != MC_NETWORK) store_ids(s, i);
        s->populations[i].fields =
            NEW_ARRAY(c->arena, mc_field_description, described->field_count + MAX_HIDDEN_FIELDS);
        s->populations[i].field_count = described->field_count;
        for (int k = 0; k < described->field_count; k++) s->populations[i].fields[k] = described->fields[k];
    }
    declare_link_ids(s);
    return s;
}

tally store_tally(store *s, const char *name, int population, mc_holds holds) {
    tally t = {.population = population};
    t.counts = store_buffer(s, FORMAT("%s, counts", name), holds, population, 4);
    t.local = store_buffer(s, FORMAT("%s, sums in tile", name), holds, population, 4);
    t.tiles = store_buffer(s, FORMAT("%s, sums of tiles", name),
                           holds == MC_HOLDS_CELLS ? MC_HOLDS_TILES : MC_HOLDS_KEY_TILES, population, 4);
    t.state = store_buffer(s, FORMAT("%s, total", name), MC_HOLDS_ONE, MC_NONE, sizeof(mc_tally));
    return t;
}

tally store_flags(store *s, const char *name, int population) {
    tally t = store_tally(s, name, population, MC_HOLDS_KEYS);
    t.is_of_flags = true;
    s->buffers.items[t.counts].plan.bytes = sizeof(uint8_t);
    s->buffers.items[t.local].plan.bytes = sizeof(uint16_t);
    return t;
}

static grouping *new_grouping(store *s, const char *name, int members, int field, int keys) {
    grouping *g = NEW(s->c->arena, grouping);
    *g = (grouping){.members = members, .field = field, .keys = store_tally(s, name, keys, MC_HOLDS_KEYS)};
    g->tickets = store_buffer(s, FORMAT("%s, tickets", name), MC_HOLDS_AGENTS, members, 8);
    g->list = store_buffer(s, name, MC_HOLDS_AGENTS, members, 8);
    return g;
}

static bool is_declared_large(const store *s, const grouping *g) {
    const mc_population_description *owner = &s->c->model->populations[g->keys.population];
    for (const mc_has_many_description *many = owner->has_many; many < owner->has_many + owner->has_many_count; many++)
        if (many->population == g->members && many->field == g->field) return many->is_large && !g->by_other_end;
    return false;
}

void store_buckets(store *s, const grouping *g) {
    if (g->buckets) return;
    grouping *own = (grouping *)g; /* the store made it */
    const char *name = s->buffers.items[g->list].plan.name;
    own->buckets = NEW(s->c->arena, tally);
    *own->buckets = store_tally(s, FORMAT("%s, buckets", name), g->members, MC_HOLDS_KEYS);
    own->sizes = store_buffer(s, FORMAT("%s, sizes", name), MC_HOLDS_ONE, MC_NONE, sizeof(mc_group_sizes));
}

const grouping *store_hashed_grouping(store *s, const char *name, int members) {
    grouping *g = new_grouping(s, name, members, MC_NONE, members);
    g->is_large = g->keys.is_by_slot = true;
    const int doubled[] = {g->keys.counts, g->keys.local, g->keys.tiles};
    for (int i = 0; i < COUNT_OF(doubled); i++) s->buffers.items[doubled[i]].plan.bytes *= 2;
    store_buckets(s, g);
    return g;
}

static const grouping *find_or_add_grouping(store *s, int members, int field, int keys, bool by_other_end) {
    for (int i = 0; i < s->groupings.count; i++) {
        const grouping *g = s->groupings.items[i];
        if (g->members == members && g->field == field && g->keys.population == keys && g->by_other_end == by_other_end)
            return g;
    }
    const char *name = FORMAT("%s by %s", name_of(s, members), s->populations[members].fields[field].name);
    grouping *g = new_grouping(s, name, members, field, keys);
    g->by_other_end = by_other_end;
    g->is_large = is_declared_large(s, g);
    if (g->is_large) store_buckets(s, g);
    PUSH(s->c->arena, s->groupings, g);
    return g;
}

const grouping *store_grouping(store *s, int members, int field, int keys) {
    return find_or_add_grouping(s, members, field, keys, false);
}

const grouping *store_links_by(store *s, int network, int end) {
    return find_or_add_grouping(s, network, end, s->populations[network].fields[end].type.target, true);
}

const tally *store_dead(store *s, int population) {
    tally **dead = &s->populations[population].dead;
    if (!*dead) {
        *dead = NEW(s->c->arena, tally);
        **dead = store_tally(s, FORMAT("dead %s", name_of(s, population)), population, MC_HOLDS_KEYS);
    }
    return *dead;
}

const tally *store_births(store *s, int parents, int newborn) {
    for (int i = 0; i < s->births.count; i++)
        if (s->births.items[i]->parents == parents && s->births.items[i]->newborn == newborn)
            return &s->births.items[i]->counts;
    births *b = NEW(s->c->arena, births);
    *b = (births){
        parents, newborn,
        store_tally(s, FORMAT("%s made by %s", name_of(s, newborn), name_of(s, parents)), parents, MC_HOLDS_KEYS)};
    PUSH(s->c->arena, s->births, b);
    return &b->counts;
}

totals store_totals(store *s, int population, int field, total_kind kind) {
    for (const totals *t = s->totals.items; t < s->totals.items + s->totals.count; t++)
        if (t->population == population && t->field == field && t->kind == kind) return *t;
    static const char *const NAMES[] = {"adds to", "maxima for", "minima for"};
    const mc_field_description *added = &s->populations[population].fields[field];
    int bytes = kind == TOTAL_SUM ? (int)sizeof(mc_total) * axes_of(added->type.element) : (int)sizeof(uint64_t);
    int buffer = store_buffer(s, FORMAT("%s %s %s", NAMES[kind], name_of(s, population), added->name), MC_HOLDS_AGENTS,
                              population, bytes);
    totals made = {population, field, buffer, kind, 0, 0};
    PUSH(s->c->arena, s->totals, made);
    return made;
}

int store_heap(store *s) {
    if (!s->heap) s->heap = store_buffer(s, "heap of metrics", MC_HOLDS_ROWS, MC_NONE, sizeof(mc_tagged));
    return s->heap;
}

int store_accumulators(store *s) {
    int bytes = s->c->target->warp_width * IR_STRIPE_BYTES;
    if (!s->accumulators) s->accumulators = store_buffer(s, "accumulators", MC_HOLDS_ONE, MC_NONE, bytes);
    return s->accumulators;
}

int store_turn_scratch(store *s) {
    if (!s->turn_scratch)
        s->turn_scratch = store_buffer(s, "scratch of turns", MC_HOLDS_ONE, MC_NONE, MC_TURN_SCRATCH_START);
    return s->turn_scratch;
}

int store_bids(store *s, int population, bool has_priorities) {
    int *bids = &s->populations[population].bids[has_priorities];
    if (!*bids)
        *bids = store_buffer(s, FORMAT("bids for %s%s", name_of(s, population), has_priorities ? ", by priority" : ""),
                             MC_HOLDS_AGENTS, population, (1 + has_priorities) * (int)sizeof(uint64_t));
    return *bids;
}

int store_ranks(store *s, int population) {
    int *ranks = &s->populations[population].ranks;
    if (!*ranks) *ranks = store_buffer(s, FORMAT("%s ranks", name_of(s, population)), MC_HOLDS_AGENTS, population, 4);
    return *ranks;
}

int store_index(store *s, int population) {
    int *index = &s->populations[population].index;
    if (!*index)
        *index = store_buffer(s, FORMAT("%s cells", name_of(s, population)), MC_HOLDS_ONE, MC_NONE, sizeof(mc_index));
    return *index;
}

int store_moving_ids(store *s, int population) {
    int *ids = &s->populations[population].moving_ids;
    if (!*ids) *ids = store_buffer(s, FORMAT("%s ids, moving", name_of(s, population)), MC_HOLDS_AGENTS, population, 8);
    return *ids;
}

int store_hidden_field(store *s, int population, mc_field_type type, int skipped) {
    population_store *p = &s->populations[population];
    int own = s->c->model->populations[population].field_count;
    for (int i = own; i < own + MAX_HIDDEN_FIELDS; i++) {
        if (i == p->field_count) p->fields[p->field_count++] = (mc_field_description){.name = "(claim)", .type = type};
        if (p->fields[i].type.element == type.element && p->fields[i].type.target == type.target && skipped-- == 0)
            return i;
    }
    return MC_NONE;
}

ir_place field_place(const store *s, int population, int field) {
    mc_element element = s->populations[population].fields[field].type.element;
    return (ir_place){.population = population,
                      .field = field,
                      .buffer = MC_NONE,
                      .element_bytes = mc_element_bytes(element, s->c->model->precision),
                      .storage = ir_storage_of(element, s->c->model->precision)};
}

ir_place list_size_place(const store *s, int population, int field) {
    ir_place place = field_place(s, population, field);
    mc_field_type type = s->populations[population].fields[field].type;
    place.offset = (int)mc_record_layout(type, s->c->model->precision).size_offset;
    place.storage = IR_I32;
    return place;
}

ir_node *call_on_sums(ir_builder *b, ir_op op, const char *function, const tally *t, ir_node *const *args) {
    ir_node *all[IR_MAX_ARGS] = {ir_buffer(b, t->local), ir_buffer(b, t->tiles)};
    for (int i = 2; i < IR_MAX_ARGS; i++) all[i] = args[i - 2];
    ir_node *node = ir_call(b, op, function, op == IR_EFFECT ? IR_VOID : IR_INT, all);
    node->range = (ir_range){MC_NONE, INT32_MAX};
    return node;
}

ir_node *hash_slots(ir_builder *b, int population) {
    ir_node *twice = IR_OP(b, MUL, ir_count(b, population), ir_int(b, 2));
    return IR_OP(b, MIN, IR_OP(b, ADD, twice, ir_int(b, 1)), ir_int(b, INT32_MAX));
}

ir_place count_place(const tally *t) { return ir_buffer_place(t->counts, 0, t->is_of_flags ? IR_U8 : IR_I32); }

ir_place total_place(const tally *t) { return ir_buffer_place(t->state, offsetof(mc_tally, total), IR_I32); }

ir_node *tally_total(ir_builder *b, const tally *t) { return ir_input(b, total_place(t), IR_ANY_COUNT); }
