/* Changes a simulation's program between two steps, for the tuner. The agents stay where they are, so the two programs
 * must agree in all but their kernels and routines. Earlier programs stay loaded, so that going back is quick. */
#include <stdlib.h>

#include "sim/launch.h"

struct mc_cached_program {
    const mc_program *program;
    mc_device *device;
    mc_cached_program *next;
};

static bool is_same_text(const char *x, const char *y) { return x && y ? strcmp(x, y) == 0 : x == y; }

static bool is_same_buffer(const mc_buffer_plan *x, const mc_buffer_plan *y) {
    return is_same_text(x->name, y->name) && x->holds == y->holds && x->population == y->population &&
           x->bytes == y->bytes;
}

static bool is_same_field(const mc_field *x, const mc_field *y) {
    return x->type.element == y->type.element && x->type.length == y->type.length && x->type.target == y->type.target &&
           x->type.choices == y->type.choices && x->type.capacity == y->type.capacity && x->buffer == y->buffer &&
           x->offset == y->offset && x->escapes == y->escapes && memcmp(&x->planes, &y->planes, sizeof x->planes) == 0;
}

static bool is_same_space(const mc_extent *x, const mc_extent *y) {
    bool same = x->axes == y->axes;
    for (int32_t i = 0; same && i < x->axes; i++)
        same = x->size[i] == y->size[i] && x->wrap[i] == y->wrap[i] && x->origin[i] == y->origin[i];
    return same;
}

static bool is_same_population(const mc_population *x, const mc_population *y) {
    bool same = x->kind == y->kind && is_same_space(&x->space, &y->space) && x->in_grid == y->in_grid &&
                x->directed == y->directed && x->varies == y->varies && x->ranks == y->ranks && x->ids == y->ids &&
                x->field_count == y->field_count;
    for (int32_t i = 0; same && i < x->field_count; i++) same = is_same_field(&x->fields[i], &y->fields[i]);
    return same;
}

static bool is_same_param(const mc_param *x, const mc_param *y) {
    return x->element == y->element && x->rank == y->rank && x->word == y->word && x->buffer == y->buffer;
}

static bool is_same_metric(const mc_metric *x, const mc_metric *y) { return x->first_value == y->first_value; }

static bool is_same_site(const mc_site *x, const mc_site *y) {
    return is_same_text(x->file, y->file) && x->line == y->line && x->column == y->column &&
           is_same_text(x->message, y->message) && is_same_text(x->owner, y->owner) && x->population == y->population;
}

#define COMPARE(item)                                                                                                  \
    if (x->item##_count != y->item##_count) return #item "s";                                                          \
    for (int32_t i = 0; i < x->item##_count; i++) {                                                                    \
        if (!is_same_##item(&x->item##s[i], &y->item##s[i])) return #item "s";                                         \
    }

/* What keeps one from standing in for the other, or NULL. */
static const char *difference(const mc_program *x, const mc_program *y) {
    if (x->target != y->target) return "target";
    if (x->precision != y->precision) return "precision";
    COMPARE(population)
    COMPARE(buffer)
    if (x->turn_scratch != y->turn_scratch) return "buffers";
    COMPARE(param)
    COMPARE(metric)
    COMPARE(site)
    bool repeats_agree = mc_count_repeats(x, MC_ROUTINE_SETUP) == mc_count_repeats(y, MC_ROUTINE_SETUP) &&
                         mc_count_repeats(x, MC_ROUTINE_STEP) == mc_count_repeats(y, MC_ROUTINE_STEP);
    return repeats_agree ? NULL : "repeated rules";
}

static mc_status find_cached(mc_sim *sim, const mc_program *program, mc_cached_program **out, mc_error *err) {
    for (*out = sim->cached_programs; *out; *out = (*out)->next) {
        if ((*out)->program == program) return MC_OK;
    }
    const char *part = difference(sim->base.program, program);
    if (part)
        return MC_FAIL(err, MC_DATA_ERROR, "a simulation cannot change to a program that differs in its %s", part);
    mc_cached_program *cached = mc_host_allocate(1, sizeof *cached, err);
    if (!cached) return MC_DEVICE_ERROR;
    mc_status status = sim->calls->open(program, &sim->device_options, &cached->device, err);
    if (status != MC_OK) {
        free(cached);
        return status;
    }
    cached->program = program;
    cached->next = sim->cached_programs;
    *out = sim->cached_programs = cached;
    return MC_OK;
}

mc_status mc_local_change_program(mc_sim *sim, const mc_program *program, mc_error *err) {
    mc_cached_program *cached = NULL;
    MC_TRY(find_cached(sim, program, &cached, err));
    MC_TRY(mc_wait_for_device(sim, err));
    mc_close_clone(sim);
    mc_end_timing(sim);
    mc_clear_graph_cache(sim);

    mc_device *device = cached->device;
    *cached = (mc_cached_program){sim->base.program, sim->device, cached->next};
    sim->base.program = program;
    sim->device = device;
    sim->is_prepared = false;
    mc_list_repeats(sim);
    return MC_OK;
}

void mc_local_drop_cached_programs(mc_sim *sim) {
    while (sim->cached_programs) {
        mc_cached_program *cached = sim->cached_programs;
        sim->cached_programs = cached->next;
        sim->calls->close(cached->device);
        free(cached);
    }
}
