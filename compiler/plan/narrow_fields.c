/* Speculative narrowing of Integer fields. One that is likely to stay small is stored as bytes. A byte may also be an
 * escape, which sends its reader to a second buffer. The plain body handles those, and the specialised body assumes
 * that there are none:
 *
 *     n = load countdown   =>   plain:        n = call "mc_load_narrow" bytes, ..., escapes
 *                               specialised:  byte = load bytes; check byte < 128; n = byte & 127
 *
 * The top bit is the escape, because SWAR compares bytes faster when it is free. */
#include "plan/narrow_fields.h"

#include "ir/copy.h"
#include "ir/loops.h"
#include "kernels/bit_planes.h"
#include "kernels/narrow_fields.h"
#include "plan/small_fields.h"
#include "support/knobs.h"

/* Records that are sorted or compacted would have to take their escapes along. */
static bool stays_in_place(const planner *p, int population) {
    const mc_population_description *described = &p->model->populations[population];
    for (int i = 0; i < p->all.count; i++) {
        const phase *ph = p->all.items[i];
        if (births_in(p, ph, population) || kills(p, ph, population) ||
            (ph->turn_effects && varies_in_turns(ph->turn_effects, population)))
            return false;
    }
    return described->kind == MC_GRID || (described->kind == MC_AGENTS && described->space == MC_NONE);
}

static void note_obstacle(ir_node *node, void *found) {
    *(bool *)found |= node->op == IR_EFFECT || ir_visits_many(node) ||
                      (ir_is_loop(node) && node->population != MC_NONE) ||
                      (node->op == IR_STORE && (node->arg[0]->op != IR_ITEM || node->place->field == MC_NONE));
}

/* Bytes pay where a rule rewrites the field for all agents. Only a specialised body reads them as fast as it would
 * read words, so each of the population's rules that uses the field must be fit for one. */
static bool may_pay(const planner *p, int population, int field) {
    bool is_written = false, has_obstacle = false;
    for (int i = p->first_step_phase; i < p->all.count; i++) {
        const phase *ph = p->all.items[i];
        const field_use *use = &ph->uses[population].fields[field];
        has_obstacle |= use->read_in_loop && p->model->populations[population].kind != MC_GRID;
        if (ph->population != population || !(use->read || use->written) || is_among(ph, p->columns)) continue;
        ir_walk(&p->kernels.items[ph->kernel]->ir.body, note_obstacle, &has_obstacle);
        is_written |= use->written;
    }
    return is_written && !has_obstacle;
}

void lay_out_narrow_fields(planner *p) {
    int **digits = NULL;
    for (int population = 0; population < p->model->population_count; population++) {
        const mc_population_description *described = &p->model->populations[population];
        if (!described->is_large && !integer_setting(p->c, "narrow_fields")) continue;
        for (int i = 0; i < described->field_count && !integer_setting(p->c, "wide_fields"); i++) {
            mc_field *field = &p->fields[population][i];
            if (field->type.element != MC_INT || field->buffer != MC_NONE || !stays_in_place(p, population) ||
                !may_pay(p, population, i))
                continue;
            if (!digits) digits = likely_digits(p);
            if (!digits[population][i]) continue;
            field->buffer =
                store_buffer(p->store, FORMAT("%s %s", described->name, field->name), MC_HOLDS_AGENTS, population, 1);
            add_escapes(p, population, i);
        }
    }
}

static const mc_field *narrow_field_of(const planner *p, const ir_node *node) {
    const ir_place *place = node->place;
    const mc_field *field = place && place->field != MC_NONE ? &p->fields[place->population][place->field] : NULL;
    return field && (field->escapes || field->planes.count) ? field : NULL;
}

static void call_for_value(ir_node *node, void *data) {
    const planner *p = data;
    const mc_field *field = narrow_field_of(p, node);
    if (!field) return;
    ir_builder b = {.c = p->c};
    ir_node *codes = ir_buffer(&b, node->place->buffer), *layout = ir_int(&b, mc_layout_of_planes(field->planes));
    ir_node *slot = node->arg[0], *value = node->arg[2];
    if (!field->escapes) {
        ir_turn_into_call(node, value ? "mc_store_bits" : "mc_load_bits", IR_ARGS(codes, layout, slot, value));
        return;
    }
    ir_node *escapes = ir_buffer(&b, field->escapes), *copies = ir_int(&b, copies_of_escapes(p, field));
    ir_turn_into_call(
        node, value ? "mc_store_narrow" : "mc_load_narrow",
        IR_ARGS(codes, layout, slot, escapes, copies, value, value ? ir_buffer(&b, field->buffer) : NULL));
}

static bool copy_for_bytes(ir_copier *copy, const ir_node *node) {
    const mc_field *field = narrow_field_of(copy->data, node);
    if (!field) return false;
    ir_builder *b = &copy->b;
    if (field->planes.count) {
        copy->intercept = NULL;
        ir_copy_node(copy, node);
        call_for_value(b->block->last, copy->data);
        copy->intercept = copy_for_bytes;
        return true;
    }
    b->where = node->where;
    ir_place place = *node->place;
    place.storage = IR_U8;
    place.element_bytes = 1;
    ir_node *slot = ir_copy_of(copy, node->arg[0]), *most = ir_int(b, MC_BYTE_ESCAPE - 1);
    ir_node *value =
        node->op == IR_LOAD ? ir_load(b, place, slot, NULL, ir_storage_range(IR_U8)) : ir_copy_of(copy, node->arg[2]);
    ir_assume(b, IR_OP(b, AND, IR_OP(b, LE, ir_int(b, 0), value), IR_OP(b, LE, value, most)));
    if (node->op == IR_LOAD) ir_substitute(copy, node, IR_OP(b, AND, value, most));
    else ir_store(b, place, slot, NULL, value);
    return true;
}

typedef struct {
    const planner *p;
    bool found;
} search;

static void note_narrow_field(ir_node *node, void *data) {
    search *s = data;
    s->found |= narrow_field_of(s->p, node) != NULL;
}

ir_kernel assuming_no_escapes(const planner *p, const ir_kernel *kernel) {
    search s = {p, false};
    ir_walk(&kernel->body, note_narrow_field, &s);
    ir_kernel in_bytes = *kernel;
    if (!s.found) return in_bytes;
    in_bytes.body = (ir_block){0};
    ir_copier copy = ir_new_copier(&(ir_builder){.c = p->c, .block = &in_bytes.body});
    copy.intercept = copy_for_bytes;
    copy.data = (void *)p;
    ir_copy_block(&copy, &kernel->body);
    return in_bytes;
}

void call_for_narrow_fields(const planner *p, ir_kernel *kernel) { ir_walk(&kernel->body, call_for_value, (void *)p); }
