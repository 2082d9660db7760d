#include "store/occupancy.h"
#include "kernels/state.h"

#include <string.h>

#define FORMAT(...) arena_format(s->c->arena, __VA_ARGS__)

/* Two counters for each cell take about as much memory as lists do. More are allowed up to 1 GB of excess. */
enum { MAX_COUNTERS = 1 << 28 };

bool is_by_cell(const store *s, const grouping *g) {
    const mc_population_description *members = &s->c->model->populations[g->members];
    return g->field == 0 && (members->grid != MC_NONE || members->space != MC_NONE) && !g->is_large;
}

int values_of_field(const store *s, int population, int field) {
    mc_field_type type = s->populations[population].fields[field].type;
    return type.length ? 0 : type.element == MC_BOOL ? 2 : type.element == MC_ENUM ? type.choices : 0;
}

int combinations_of(const store *s, int population, counted_fields by) {
    int64_t product = 1;
    for (int i = 0; i < by.count; i++) product *= values_of_field(s, population, by.fields[i]);
    return product < INT32_MAX ? (int)product : INT32_MAX;
}

static bool is_too_large(const store *s, const grouping *g, int combinations) {
    const mc_extent *lattice = &s->c->model->populations[g->keys.population].lattice;
    double counters = combinations;
    for (int axis = 0; axis < lattice->axes; axis++) counters *= lattice->size[axis];
    return combinations > MC_COUNTERS_IN_WORD || (combinations > 2 && counters > MAX_COUNTERS);
}

const occupancy *store_occupancy(store *s, const grouping *g, counted_fields by) {
    for (int i = 0; i < s->occupancies.count; i++) {
        const occupancy *known = s->occupancies.items[i];
        if (!known->around && known->of == g && memcmp(&known->by, &by, sizeof by) == 0) return known;
    }
    int combinations = combinations_of(s, g->members, by), cells = g->keys.population;
    if (is_too_large(s, g, combinations)) return NULL;
    const char *name = FORMAT("counts of %s", s->buffers.items[g->list].plan.name);
    for (int i = 0; i < by.count; i++)
        name = FORMAT("%s and %s", name, s->populations[g->members].fields[by.fields[i]].name);
    occupancy *o = NEW(s->c->arena, occupancy);
    *o = (occupancy){.of = g, .by = by, .values = 1};
    while (o->values < combinations) o->values *= 2;
    o->counters = store_buffer(s, name, MC_HOLDS_KEYS, cells, (o->values * MC_COUNTER_BITS + 7) / 8);
    o->excess = store_buffer(s, FORMAT("%s, excess", name), MC_HOLDS_AGENTS, cells, o->values * (int)sizeof(int32_t));
    PUSH(s->c->arena, s->occupancies, o);
    return o;
}

ir_node *combination_with(const store *s, ir_builder *b, const occupancy *o, ir_node *const *stored) {
    ir_node *combination = ir_int(b, 0);
    for (int i = o->by.count - 1; i >= 0; i--) {
        ir_node *values = ir_int(b, values_of_field(s, o->of->members, o->by.fields[i]));
        combination = IR_OP(b, ADD, IR_OP(b, MUL, combination, values), stored[i]);
    }
    return combination;
}

ir_node *first_counter_of(ir_builder *b, const occupancy *o, ir_node *cell) {
    return o->values == 1 ? cell : IR_OP(b, MUL, cell, ir_int(b, o->values));
}

ir_node *count_in_cell(ir_builder *b, const occupancy *o, ir_node *first_counter, int count) {
    ir_node *members =
        ir_call(b, IR_CALL, "mc_count_in_cell", IR_INT,
                IR_ARGS(ir_buffer(b, o->counters), ir_buffer(b, o->excess), first_counter, ir_int(b, count)));
    members->range = IR_ANY_COUNT;
    return members;
}

ir_node *count_in_own_cell(ir_builder *b, const occupancy *o, int first, int count) {
    ir_place counters = ir_buffer_place(o->counters, 0, o->values == 2 ? IR_U8 : IR_U16);
    ir_node *all = ir_load(b, counters, ir_item(b), NULL, ir_storage_range(counters.storage));
    ir_node *full = ir_int(b, (1 << MC_COUNTER_BITS) - 1);
    ir_node *sum = ir_int(b, 0), *is_any_full = ir_bool(b, false);
    for (int i = first; i < first + count; i++) {
        ir_node *counter = IR_OP(b, AND, IR_OP(b, SHR, all, ir_int(b, (int64_t)i * MC_COUNTER_BITS)), full);
        sum = IR_OP(b, ADD, sum, counter);
        is_any_full = IR_OP(b, OR, is_any_full, IR_OP(b, EQ, counter, full));
    }
    ir_var *members = ir_var_with(b, sum);
    ir_builder rare;
    ir_put_if(b, is_any_full, &rare)->integer = IR_RARELY_TAKEN;
    ir_node *first_counter = IR_OP(&rare, ADD, first_counter_of(&rare, o, ir_item(b)), ir_int(b, first));
    ir_set(&rare, members, NULL, count_in_cell(&rare, o, first_counter, count));
    return ir_get(b, members, NULL);
}
