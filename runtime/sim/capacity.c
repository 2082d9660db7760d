/* Grows and shrinks the buffers of populations that vary. Their contents stay on the device. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/populations.h"

#define SPARE_AGENTS 16
#define CAPACITY_WORTH_SHRINKING 1024
#define LARGE_CAPACITY (1 << 22)
#define DOUBLED_BELOW (1 << 20) /* from here on, spare records cost more than pauses do */

static int32_t clamp_count(int64_t agents) { return agents < INT32_MAX ? (int32_t)agents : INT32_MAX; }

int32_t mc_first_capacity(int32_t count) { return clamp_count((int64_t)count + count / 4 + SPARE_AGENTS); }

static int32_t generous_capacity(int32_t count) {
    return clamp_count((int64_t)count + (count < DOUBLED_BELOW ? count : count / 2) + SPARE_AGENTS);
}

static mc_status copy_contents(mc_sim *sim, const mc_buffers *set, mc_error *err) {
    for (int32_t i = 0; i < sim->base.program->buffer_count; i++) {
        if (!set->addresses[i]) continue;
        size_t bytes = mc_min_size(set->bytes[i], sim->buffers.bytes[i]);
        bytes -= mc_buffer_bytes(&sim->base.program->buffers[i], 0);
        if (bytes > 0) MC_TRY(sim->calls->copy(sim->device, set->addresses[i], sim->buffers.addresses[i], bytes, err));
    }
    return MC_OK;
}

/* Gives the population's buffers among first...end that capacity: all of them, or none. */
static mc_status move_buffers(mc_sim *sim, int32_t population, int32_t capacity, int32_t first, int32_t end,
                              mc_error *err) {
    mc_population_header header = {.capacity = capacity};
    mc_buffers set = {0};
    mc_status status = mc_buffers_init(sim, &set, err);
    for (int32_t i = first; i < end && status == MC_OK; i++) {
        if (!mc_belongs_to(sim->base.program, i, population)) continue;
        size_t bytes = mc_population_buffer_bytes(&sim->base.program->buffers[i], &header);
        if (bytes != sim->buffers.bytes[i]) set.bytes[i] = bytes;
    }
    if (status == MC_OK) status = mc_buffers_allocate(sim, &set, err);
    if (status == MC_OK) status = copy_contents(sim, &set, err);
    if (status == MC_OK) mc_buffers_exchange(sim, &set);
    mc_buffers_free(sim, &set);
    return status;
}

static mc_status upload_member(mc_sim *sim, int32_t population, size_t offset, int32_t value, mc_error *err) {
    return mc_upload(sim, sim->buffers.addresses[MC_BUFFER_HEADERS],
                     (size_t)population * sizeof(mc_population_header) + offset, &value, sizeof value, err);
}

static mc_status announce_capacity(mc_sim *sim, int32_t population, int32_t capacity, mc_error *err) {
    sim->id_tables[population].header.capacity = capacity;
    return upload_member(sim, population, offsetof(mc_population_header, capacity), capacity, err);
}

/* Needs room for only one buffer twice. A failure leaves each at least as large as it was. */
static mc_status grow_frugally(mc_sim *sim, int32_t population, int32_t wanted, mc_error *err) {
    for (int32_t i = 0; i < sim->base.program->buffer_count; i++) {
        if (mc_belongs_to(sim->base.program, i, population))
            MC_TRY(move_buffers(sim, population, wanted, i, i + 1, err));
    }
    return announce_capacity(sim, population, wanted, err);
}

static mc_status grow(mc_sim *sim, int32_t population, int32_t wanted, mc_error *err) {
    int32_t capacity = generous_capacity(wanted);
    mc_status status = move_buffers(sim, population, capacity, 0, sim->base.program->buffer_count, err);
    if (status == MC_OK) return announce_capacity(sim, population, capacity, err);
    return err->out_of_memory ? grow_frugally(sim, population, wanted, err) : status;
}

static void explain_shortage(const mc_sim *sim, int32_t population, mc_error *err) {
    const mc_population *plan = &sim->base.program->populations[population];
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used,
             "; %s needed room for %d %s at step %" PRId64 ", and the simulation cannot go on", plan->name,
             sim->id_tables[population].header.wanted, plan->kind == MC_NETWORK ? "links" : "agents",
             (int64_t)sim->base.steps);
    err->out_of_memory = false;
}

mc_status mc_grow_populations(mc_sim *sim, mc_error *err) {
    for (int32_t p = 0; p < sim->base.program->population_count; p++) {
        mc_id_table *table = &sim->id_tables[p];
        if (table->header.wanted <= table->header.capacity) continue;
        mc_note_need(&table->backoff, sim->base.steps);
        mc_status status = grow(sim, p, table->header.wanted, err);
        if (status != MC_OK && err->out_of_memory) explain_shortage(sim, p, err);
        MC_TRY(status);
    }
    return MC_OK;
}

/* Clears the header's `wanted`, or a pause for another population would grow this one back. */
static mc_status shrink(mc_sim *sim, int32_t population, mc_error *err) {
    int32_t capacity = generous_capacity(mc_sim_count(sim, population));
    mc_status status = move_buffers(sim, population, capacity, 0, sim->base.program->buffer_count, err);
    if (status != MC_OK) return err->out_of_memory ? MC_OK : status;
    sim->is_prepared = false;
    MC_TRY(upload_member(sim, population, offsetof(mc_population_header, wanted), 0, err));
    return announce_capacity(sim, population, capacity, err);
}

/* New buffers and graphs take as long as many steps. So a population waits longer unless much memory is at stake, or it
 * would become small enough for fused kernels. */
static bool is_worth_shrinking(const mc_population_header *header) {
    bool is_urgent = header->capacity >= LARGE_CAPACITY || generous_capacity(header->count) <= MC_MAX_FUSED_AGENTS;
    return header->capacity >= CAPACITY_WORTH_SHRINKING && header->count < header->capacity / (is_urgent ? 4 : 16);
}

mc_status mc_shrink_populations(mc_sim *sim, mc_error *err) {
    for (int32_t p = 0; p < sim->base.program->population_count; p++) {
        mc_id_table *table = &sim->id_tables[p];
        if (!is_worth_shrinking(&table->header)) continue;
        if (mc_may_shrink(&table->backoff, sim->base.steps)) MC_TRY(shrink(sim, p, err));
    }
    return MC_OK;
}
