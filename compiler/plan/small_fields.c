/* Infers likely ranges for Integer fields. Each starts at one binary digit, and grows until it holds all that is stored
 * in it, supposing that the params stay about as large as they start.
 *
 *     param top: 5; @speed = [@speed + 1, top].min   =>   0..8, so four digits
 *
 * Params can change and the host can write any value, so this is only a guess. */
#include "plan/small_fields.h"

#include "passes/likely_ranges.h"
#include "support/knobs.h"

#include <string.h>

typedef struct {
    const planner *p;
    int **digits;
    int usual_limit; /* of a param that has none. A setting for tests gives them one. */
    bool has_changed;
} inference;

static int *digits_at(const inference *k, const ir_place *place) {
    return place && place->field != MC_NONE ? &k->digits[place->population][place->field] : NULL;
}

static ir_range range_read(const ir_node *node, void *data) {
    const inference *k = data;
    const int *digits = digits_at(k, node->place);
    if (digits) return *digits ? (ir_range){0, (1 << *digits) - 1} : node->range;
    for (int i = 0; node->place->buffer == MC_BUFFER_PARAMS && i < k->p->model->param_count; i++) {
        const mc_param_description *param = &k->p->model->params[i];
        int limit = param->likely ? param->likely : param->likely_limit ? param->likely_limit : k->usual_limit;
        if (limit && 8 * k->p->store->params[i].word == node->place->offset) return (ir_range){0, limit};
    }
    return node->range;
}

static void widen(inference *k, int *digits, ir_range stored) {
    if (!digits || !*digits) return;
    int before = *digits;
    if (stored.low < 0 || stored.high >= 1 << MAX_SMALL_DIGITS) *digits = 0;
    while (*digits && stored.high >= 1 << *digits) ++*digits;
    k->has_changed |= *digits != before;
}

static void note_store(const ir_node *store, ir_range stored, void *k) { widen(k, digits_at(k, store->place), stored); }

static void rule_out(ir_node *node, void *k) { widen(k, digits_at(k, node->place), IR_ANY_INT); }

static void rule_out_unless_plain(ir_node *node, void *k) {
    if (node->op != IR_LOAD && node->op != IR_STORE) rule_out(node, k);
}

static bool is_set_up(const planner *p, int population, int field) {
    for (int i = 0; i < p->first_step_phase; i++)
        if (p->all.items[i]->uses[population].fields[field].written) return true;
    return false;
}

/* A grid's field that setup leaves is likely to be read from a file, about whose values nothing is known. */
static void begin_field(inference *k, int population, int number) {
    const mc_population_description *owner = &k->p->model->populations[population];
    const mc_field_description *field = &owner->fields[number];
    bool is_integer = (field->type.element == MC_INT || field->type.element == MC_BYTE) && !field->type.length;
    if (!is_integer || (owner->kind == MC_GRID && !is_set_up(k->p, population, number))) return;
    int32_t initial = 0;
    if (field->initial_size) memcpy(&initial, field->initial, (size_t)field->initial_size);
    k->digits[population][number] = 1;
    widen(k, &k->digits[population][number], (ir_range){initial, initial});
}

int **likely_digits(const planner *p) {
    inference k = {.p = p, .digits = NEW_ARRAY(p->c->arena, int *, p->model->population_count)};
    if (integer_setting(p->c, "narrow_fields")) k.usual_limit = (1 << MAX_SMALL_DIGITS) - 1;
    for (int i = 0; i < p->model->population_count; i++) {
        k.digits[i] = NEW_ARRAY(p->c->arena, int, all_fields(p, i));
        for (int field = 0; field < p->model->populations[i].field_count; field++) begin_field(&k, i, field);
    }
    for (int i = 0; i < p->all.count; i++)
        for (int number = p->all.items[i]->first_kernel; number <= p->all.items[i]->kernel; number++)
            ir_walk(&p->kernels.items[number]->ir.body, p->all.items[i]->turns ? rule_out : rule_out_unless_plain, &k);
    do {
        k.has_changed = false;
        for (int i = 0; i < p->all.count; i++)
            guess_stored_ranges(p->c, &p->kernels.items[p->all.items[i]->kernel]->ir,
                                (range_guesser){range_read, note_store, &k});
    } while (k.has_changed);
    return k.digits;
}

static bool is_double_buffered(const planner *p, int population, int field) {
    for (int i = 0; i < p->all.count; i++) {
        const field_use *use = &p->all.items[i]->uses[population].fields[field];
        if (use->written && use->read_by_others) return true;
    }
    return false;
}

void add_escapes(planner *p, int population, int field) {
    mc_field *placed = &p->fields[population][field];
    placed->escapes =
        store_buffer(p->store, FORMAT("%s %s, escapes", p->populations[population].name, placed->name), MC_HOLDS_AGENTS,
                     population, (int)sizeof(int32_t) * (1 + is_double_buffered(p, population, field)));
    p->store->buffers.items[placed->escapes].is_kept = true;
}

int copies_of_escapes(const planner *p, const mc_field *field) {
    return p->store->buffers.items[field->escapes].plan.bytes / (int)sizeof(int32_t);
}
