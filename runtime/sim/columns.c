/* Reads and writes one field of every agent. A caller's column need not be aligned. */
#include <stdlib.h>

#include "sim/columns.h"

/* In place, and so from the end, as an id is wider than a stored ref. */
static void refs_to_ids(const mc_id_table *target, char *column, size_t count) {
    for (size_t i = count; i-- > 0;) {
        int32_t ref = 0;
        memcpy(&ref, column + i * sizeof ref, sizeof ref);
        int64_t id = ref > 0 && ref <= target->header.count ? mc_id_at(target, ref - 1) : MC_NONE;
        memcpy(column + i * sizeof id, &id, sizeof id);
    }
}

/* A step that broke off may have left unknown choices, which become 0. */
static void present_elements(const mc_sim *sim, mc_field_type type, char *elements, size_t count) {
    if (mc_element_is(type.element, MC_IS_AGENT)) refs_to_ids(&sim->id_tables[type.target], elements, count);
    if (!mc_is_poisoned(sim) || mc_choices_in(type) == 0) return;
    for (uint8_t *choice = (uint8_t *)elements; choice < (uint8_t *)elements + count; choice++)
        if (*choice >= mc_choices_in(type)) *choice = 0;
}

/* From the end too. A size that a broken step has left out of range becomes 0. */
static void present_lists(const mc_sim *sim, mc_field_type type, char *values, size_t members) {
    mc_value_layout record = mc_record_layout(type, sim->base.program->precision);
    mc_value_layout column = mc_column_layout(type, sim->base.program->precision);
    for (size_t i = members; i-- > 0;) {
        int32_t used = mc_elements_used(type, record, values + i * record.bytes);
        if (used == MC_NONE) used = 0;
        char *list = memmove(values + i * column.bytes, values + i * record.bytes, (size_t)used * record.element_bytes);
        present_elements(sim, type, list, (size_t)used);
        mc_finish_list(type, column, list, used / (type.length / type.capacity));
    }
}

/* Turns stored values into those of a column. */
static mc_status present(mc_sim *sim, mc_field_type type, void *values, size_t members, mc_error *err) {
    if (mc_element_is(type.element, MC_IS_AGENT)) MC_TRY(mc_fetch_ids(sim, type.target, err));
    if (type.capacity) present_lists(sim, type, values, members);
    else present_elements(sim, type, values, members * mc_elements_in(type));
    return MC_OK;
}

mc_status mc_local_ids(mc_sim *sim, int32_t population, int64_t *out, mc_error *err) {
    if (sim->base.program->populations[population].kind == MC_NETWORK) MC_TRY(mc_order_links(sim, population, err));
    return mc_list_ids(sim, population, sim->id_tables[population].link_order, out, err);
}

static mc_status read_stored(mc_sim *sim, int32_t population, int32_t field, void *out, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    size_t count = (size_t)mc_sim_count(sim, population);
    if (plan->fields[field].escapes) return mc_read_narrow(sim, &plan->fields[field], 0, count, out, err);
    if (plan->fields[field].planes.count) return mc_read_planes(sim, &plan->fields[field], 0, count, out, err);
    mc_slice slice = mc_field_slice(sim->base.program, population, field);
    return plan->kind == MC_NETWORK ? mc_read_links(sim, slice, out, err) : mc_read_slice(sim, slice, out, err);
}

static mc_status read_stored_at(mc_sim *sim, int32_t population, int32_t field, size_t slot, void *out, mc_error *err) {
    const mc_program *program = sim->base.program;
    const mc_field *plan = &program->populations[population].fields[field];
    if (plan->escapes) return mc_read_narrow(sim, plan, slot, 1, out, err);
    if (plan->planes.count) return mc_read_planes(sim, plan, slot, 1, out, err);
    mc_slice slice = mc_field_slice(program, population, field);
    size_t offset = slot * (size_t)program->buffers[slice.buffer].bytes + slice.offset;
    return mc_download(sim, out, slice.buffer, offset, slice.bytes, err);
}

static mc_status write_stored(mc_sim *sim, int32_t population, int32_t field, const void *values, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    size_t count = (size_t)mc_sim_count(sim, population);
    if (plan->fields[field].escapes)
        return mc_write_narrow(sim, &sim->buffers, &plan->fields[field], count, values, err);
    if (plan->fields[field].planes.count) return mc_write_planes(sim, &plan->fields[field], count, values, err);
    mc_slice slice = mc_field_slice(sim->base.program, population, field);
    return plan->kind == MC_NETWORK ? mc_write_links(sim, slice, values, err) : mc_write_slice(sim, slice, values, err);
}

mc_status mc_local_read(mc_sim *sim, int32_t population, int32_t field, void *out, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    MC_TRY(read_stored(sim, population, field, out, err));
    return present(sim, plan->fields[field].type, out, (size_t)mc_sim_count(sim, population), err);
}

mc_status mc_local_read_member(mc_sim *sim, int32_t population, int64_t id, void *out, bool *found, mc_error *err) {
    const mc_program *program = sim->base.program;
    const mc_population *plan = &program->populations[population];
    int32_t slot = MC_NONE;
    MC_TRY(mc_fetch_ids(sim, population, err));
    MC_TRY(mc_find_slot(sim, population, mc_rank_of(&sim->id_tables[population], id), &slot, err));
    *found = slot != MC_NONE;
    char *next = out;
    for (int32_t f = 0; *found && f < plan->field_count; next += mc_column_bytes(program, population, f++, 1)) {
        MC_TRY(read_stored_at(sim, population, f, (size_t)slot, next, err));
        MC_TRY(present(sim, plan->fields[f].type, next, 1, err));
    }
    return MC_OK;
}

/* Scripts set the environment between single steps, so that must not rerun MC_ROUTINE_PREPARE: no index depends on
 * its fields, but for refs. */
static void note_write(mc_sim *sim, const mc_population *population, int32_t field) {
    if (population->kind != MC_ENVIRONMENT || mc_element_is(population->fields[field].type.element, MC_IS_AGENT))
        mc_note_edit(sim);
    else sim->step_nanoseconds = 0;
}

mc_status mc_write_column(mc_sim *sim, int32_t population, int32_t field, const void *column, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    mc_slice slice = mc_field_slice(sim->base.program, population, field);
    int32_t count = mc_sim_count(sim, population);
    char *stored = mc_host_allocate((size_t)count, slice.bytes, err);
    if (!stored) return MC_DEVICE_ERROR;
    mc_status status = mc_store_column(sim, population, field, NULL, column, count, stored, slice.bytes, err);
    if (status == MC_OK) {
        note_write(sim, plan, field);
        status = write_stored(sim, population, field, stored, err);
    }
    free(stored);
    return status;
}

mc_status mc_local_write(mc_sim *sim, int32_t population, int32_t field, const void *column, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    if (plan->kind != MC_NETWORK || field > MC_TO) return mc_write_column(sim, population, field, column, err);
    return MC_FAIL(err, MC_DATA_ERROR, "%s of %s cannot be written: a link keeps its ends", plan->fields[field].name,
                   plan->name);
}
