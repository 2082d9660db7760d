/* Sizes, allocates and replaces sets of buffers; see buffers.h. */
#include <stdlib.h>

#include "kernels/algorithms/cells.h"
#include "sim/buffers.h"

#define MIN_BYTES_IN_SLAB ((size_t)512 << 10)
#define MAX_SLAB_BYTES ((size_t)512 << 20)
#define ROOM_FOR_SLAB 16 /* times its size must be free */

bool mc_belongs_to(const mc_program *program, int32_t buffer, int32_t population) {
    const mc_buffer_plan *plan = &program->buffers[buffer];
    return buffer >= MC_FIXED_BUFFERS && plan->holds != MC_HOLDS_PARAM && plan->population == population;
}

/* Never 0, so that every buffer has an address of its own. */
size_t mc_buffer_bytes(const mc_buffer_plan *plan, size_t records) {
    return plan->bytes > 0 ? (records + MC_PADDING_RECORDS) * (size_t)plan->bytes : 1;
}

size_t mc_population_buffer_bytes(const mc_buffer_plan *plan, const mc_population_header *header) {
    size_t capacity = (size_t)header->capacity, key_tiles = capacity / MC_SCAN_TILE + 1;
    size_t tiles = (size_t)mc_max_cells(header->capacity) / MC_SCAN_TILE + 1;
    switch (plan->holds) {
    case MC_HOLDS_AGENTS: return mc_buffer_bytes(plan, capacity);
    case MC_HOLDS_CELLS: return mc_buffer_bytes(plan, tiles * MC_SCAN_TILE);
    case MC_HOLDS_TILES: return mc_buffer_bytes(plan, tiles);
    case MC_HOLDS_KEYS: return mc_buffer_bytes(plan, key_tiles * MC_SCAN_TILE);
    case MC_HOLDS_KEY_TILES: return mc_buffer_bytes(plan, key_tiles);
    case MC_HOLDS_IDS: return mc_buffer_bytes(plan, header->gapless ? 0 : capacity);
    default: return mc_buffer_bytes(plan, 1);
    }
}

mc_status mc_buffers_init(const mc_sim *sim, mc_buffers *set, mc_error *err) {
    size_t count = (size_t)sim->base.program->buffer_count;
    set->addresses = mc_host_allocate(count, sizeof *set->addresses, err);
    set->bytes = mc_host_allocate(count, sizeof *set->bytes, err);
    return set->addresses && set->bytes ? MC_OK : MC_DEVICE_ERROR;
}

mc_status mc_buffers_check_room(mc_sim *sim, const mc_buffers *set, mc_error *err) {
    size_t total = 0;
    for (int32_t i = 0; i < sim->base.program->buffer_count; i++) {
        if (__builtin_add_overflow(total, set->bytes[i], &total)) total = SIZE_MAX;
    }
    return sim->calls->check_room(sim->device, total, err);
}

/* A GPU's driver takes as long as a step to make or free a large allocation. So the large buffers of a population that
 * varies, which are replaced together, share one. It is freed with the last of them. */
struct mc_slab {
    mc_slab *next;
    char *start;
    size_t bytes;
    int32_t buffers;
};

static size_t bytes_in_slab(const mc_sim *sim, const mc_buffers *set, int32_t buffer, int32_t population) {
    if (set->bytes[buffer] < MIN_BYTES_IN_SLAB || !mc_belongs_to(sim->base.program, buffer, population)) return 0;
    return (set->bytes[buffer] + MC_BUFFER_ALIGNMENT - 1) / MC_BUFFER_ALIGNMENT * MC_BUFFER_ALIGNMENT;
}

/* Where memory is short, it matters more that buffers can be freed one at a time. */
static mc_status allocate_slab(mc_sim *sim, mc_buffers *set, int32_t population, mc_error *err) {
    mc_slab made = {.next = sim->slabs};
    mc_error ignored;
    for (int32_t i = 0; i < sim->base.program->buffer_count && made.bytes <= MAX_SLAB_BYTES; i++) {
        made.bytes += bytes_in_slab(sim, set, i, population);
        made.buffers += bytes_in_slab(sim, set, i, population) > 0;
    }
    if (made.buffers < 2 || made.bytes > MAX_SLAB_BYTES) return MC_OK;
    if (sim->calls->check_room(sim->device, made.bytes * ROOM_FOR_SLAB, &ignored) != MC_OK) return MC_OK;
    mc_slab *slab = mc_host_allocate(1, sizeof *slab, err);
    mc_status status =
        slab ? sim->calls->allocate(sim->device, made.bytes, (void **)&made.start, err) : MC_DEVICE_ERROR;
    if (status != MC_OK) {
        free(slab);
        return status;
    }
    *(sim->slabs = slab) = made;
    for (int32_t i = 0; i < sim->base.program->buffer_count; i++) {
        if (bytes_in_slab(sim, set, i, population)) set->addresses[i] = made.start;
        made.start += bytes_in_slab(sim, set, i, population);
    }
    return MC_OK;
}

static void release(mc_sim *sim, void *address, size_t bytes) {
    mc_slab **link = &sim->slabs;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->start >= (*link)->bytes) link = &(*link)->next;
    mc_slab *slab = *link;
    if (!slab) sim->calls->release(sim->device, address, bytes);
    if (!slab || --slab->buffers > 0) return;
    sim->calls->release(sim->device, slab->start, slab->bytes);
    *link = slab->next;
    free(slab);
}

mc_status mc_buffers_allocate(mc_sim *sim, mc_buffers *set, mc_error *err) {
    const mc_program *program = sim->base.program;
    MC_TRY(mc_buffers_check_room(sim, set, err));
    for (int32_t p = 0; !sim->calls->is_host && p < program->population_count; p++) {
        if (program->populations[p].varies) MC_TRY(allocate_slab(sim, set, p, err));
    }
    for (int32_t i = 0; i < program->buffer_count; i++) {
        if (set->bytes[i] > 0 && !set->addresses[i])
            MC_TRY(sim->calls->allocate(sim->device, set->bytes[i], &set->addresses[i], err));
    }
    return MC_OK;
}

void mc_buffers_exchange(mc_sim *sim, mc_buffers *set) {
    mc_clear_graph_cache(sim);
    for (int32_t i = 0; i < sim->base.program->buffer_count; i++) {
        if (!set->addresses[i]) continue;
        void *address = sim->buffers.addresses[i];
        size_t bytes = sim->buffers.bytes[i];
        sim->buffers.addresses[i] = set->addresses[i];
        sim->buffers.bytes[i] = set->bytes[i];
        set->addresses[i] = address;
        set->bytes[i] = bytes;
    }
}

void mc_buffers_free(mc_sim *sim, mc_buffers *set) {
    for (int32_t i = 0; set->addresses && set->bytes && i < sim->base.program->buffer_count; i++) {
        if (set->addresses[i]) release(sim, set->addresses[i], set->bytes[i]);
    }
    free(set->addresses);
    free(set->bytes);
    *set = (mc_buffers){0};
}

mc_status mc_resize_buffer(mc_sim *sim, int32_t buffer, size_t bytes, mc_error *err) {
    if (bytes == sim->buffers.bytes[buffer]) return MC_OK;
    mc_buffers set = {0};
    mc_status status = mc_buffers_init(sim, &set, err);
    if (status == MC_OK) {
        set.bytes[buffer] = bytes;
        status = mc_buffers_allocate(sim, &set, err);
    }
    if (status == MC_OK) mc_buffers_exchange(sim, &set);
    mc_buffers_free(sim, &set);
    return status;
}
