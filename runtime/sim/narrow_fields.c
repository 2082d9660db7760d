/* Moves an Integer field that has escapes (see kernels/narrow_fields.h) to and from its declared form, which need not
 * be aligned. The escapes pass through the staging buffer, and only for a batch that has any. */
#include <stdlib.h>

#include "kernels/narrow_fields.h"
#include "sim/columns.h"

static size_t record_bytes(const mc_sim *sim, const mc_field *field) {
    return (size_t)sim->base.program->buffers[field->escapes].bytes;
}

static bool has_escape(const mc_field *field, const uint8_t *codes, size_t count) {
    uint8_t all = 0;
    for (size_t i = 0; i < count; i++) all |= codes[i];
    return all >= mc_escape_for(field->planes);
}

static mc_status decode(mc_sim *sim, const mc_field *field, size_t first, size_t count, const uint8_t *codes, char *out,
                        mc_error *err) {
    size_t record = record_bytes(sim, field);
    int32_t escape = mc_escape_for(field->planes), copies = (int32_t)(record / sizeof(int32_t));
    for (size_t at = 0; at < count; at += MC_STAGING_SLOTS) {
        size_t slots = mc_min_size(count - at, MC_STAGING_SLOTS);
        if (has_escape(field, codes + at, slots))
            MC_TRY(mc_download(sim, sim->staging, field->escapes, (first + at) * record, slots * record, err));
        for (size_t i = 0; i < slots; i++) {
            int32_t value = mc_value_of_code(codes[at + i], escape, (const int32_t *)sim->staging, copies, (int64_t)i);
            if (field->type.element == MC_BYTE) out[at + i] = (char)value;
            else memcpy(out + (at + i) * sizeof value, &value, sizeof value);
        }
    }
    return MC_OK;
}

mc_status mc_read_narrow(mc_sim *sim, const mc_field *field, size_t first, size_t count, char *out, mc_error *err) {
    uint8_t *codes = mc_host_allocate(count, 1, err);
    if (!codes) return MC_DEVICE_ERROR;
    mc_status status = field->planes.count ? mc_read_planes(sim, field, first, count, codes, err)
                                           : mc_download(sim, codes, field->buffer, first, count, err);
    if (status == MC_OK) status = decode(sim, field, first, count, codes, out, err);
    free(codes);
    return status;
}

static mc_status encode(mc_sim *sim, void *escapes, const mc_field *field, size_t count, const char *values,
                        uint8_t *codes, mc_error *err) {
    size_t record = record_bytes(sim, field);
    int32_t escape = mc_escape_for(field->planes);
    for (size_t at = 0; at < count; at += MC_STAGING_SLOTS) {
        size_t slots = mc_min_size(count - at, MC_STAGING_SLOTS);
        for (size_t i = 0; i < slots; i++) {
            int32_t value = (uint8_t)values[at + i];
            if (field->type.element != MC_BYTE) memcpy(&value, values + (at + i) * sizeof value, sizeof value);
            memcpy(sim->staging + i * record, &value, sizeof value);
            codes[at + i] = (uint8_t)(mc_is_own_code(value, escape) ? value : escape);
        }
        if (has_escape(field, codes + at, slots))
            MC_TRY(mc_upload(sim, escapes, at * record, sim->staging, slots * record, err));
    }
    return MC_OK;
}

mc_status mc_write_narrow(mc_sim *sim, const mc_buffers *set, const mc_field *field, size_t count, const char *values,
                          mc_error *err) {
    uint8_t *codes = mc_host_allocate(count, 1, err);
    if (!codes) return MC_DEVICE_ERROR;
    mc_status status = encode(sim, set->addresses[field->escapes], field, count, values, codes, err);
    if (status == MC_OK)
        status = field->planes.count ? mc_write_planes(sim, field, count, codes, err)
                                     : mc_upload(sim, set->addresses[field->buffer], 0, codes, count, err);
    free(codes);
    return status;
}
