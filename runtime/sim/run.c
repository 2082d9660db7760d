/* Runs setup, steps and metrics. Steps go in batches: the host waits for the device once a batch, to
 * collect rows and counts, and to learn whether it halted or paused. */
#include "sim/columns.h"
#include "sim/fallback.h"
#include "sim/heap.h"
#include "sim/launch.h"
#include "sim/mirror.h"
#include "sim/turn_scratch.h"

#define BATCH_NANOSECONDS 40e6            /* long enough to hide the wait, short enough for Ctrl-C */
#define BATCH_NANOSECONDS_WITH_BIRTHS 3e6 /* a GPU still launches the rest of a batch that has paused for room */
#define MAX_STEPS_IN_A_BATCH MC_ROW_CAPACITY

static mc_status report_failure(mc_sim *sim, uint64_t failure, mc_error *err) {
    uint32_t site_index = (uint32_t)failure, rank = (uint32_t)(failure >> 32);
    if (site_index >= (uint32_t)sim->base.program->site_count) {
        return MC_FAIL(err, MC_DEVICE_ERROR, "a kernel failed without saying why");
    }
    const mc_site *site = &sim->base.program->sites[site_index];
    mc_set_error(err, MC_RULE_ERROR, "%s", site->message);
    err->site = site;
    err->step = sim->base.steps;
    if (site->population != MC_NONE) err->id = mc_fetch_id(sim, site->population, rank);
    return MC_RULE_ERROR;
}

/* Says how the routines that were waited for ended, and lets the device run again. */
static mc_status resolve_halt(mc_sim *sim, mc_control control, mc_error *err) {
    if (sim->base.is_abandoned) return mc_report_abandoned(sim, err);
    if (control.halt == MC_RUNNING) return MC_OK;
    mc_control cleared = {.step = control.step, .seed = control.seed, .failure = MC_NO_FAILURE};
    MC_TRY(mc_upload(sim, sim->control, 0, &cleared, MC_OWN_CONTROL_BYTES, err));
    if (control.halt < MC_HALT_FAILED) return MC_OK;
    MC_TRY(mc_empty_heap(sim, err));
    return report_failure(sim, control.failure, err);
}

/* Waits for everything that was launched. */
static mc_status fetch_control(mc_sim *sim, mc_control *control, mc_error *err) {
    mc_forget_link_orders(sim);
    sim->fallback.halt = MC_RUNNING;
    MC_TRY(mc_finish_timed(sim, err));
    return mc_download(sim, control, MC_BUFFER_CONTROL, 0, MC_OWN_CONTROL_BYTES, err);
}

static bool is_paused(const mc_sim *sim, const mc_control *control) {
    return !sim->base.is_abandoned && control->halt > MC_HALT_STOPPED && control->halt < MC_HALT_FAILED;
}

static void mark_buffers(mc_sim *sim) { memcpy(sim->batch_addresses, sim->buffers.addresses, mc_address_bytes(sim)); }

/* The host went on swapping buffers for steps that the device no longer made. */
static void rewind_buffers(mc_sim *sim, int64_t steps, uint32_t rows) {
    memcpy(sim->buffers.addresses, sim->batch_addresses, mc_address_bytes(sim));
    mc_apply_step_swaps(sim, steps, rows);
}

/* Moves the device's rows to the host. */
static mc_status drain_rows(mc_sim *sim, uint32_t rows, mc_error *err) {
    if (sim->base.record_every > 0 && !mc_computes_rows(sim))
        sim->base.row_count = sim->base.steps / sim->base.record_every + 1;
    if (rows == 0) return mc_collect_heap(sim, 0, 0, err);
    if (rows > sim->base.row_capacity - sim->base.row_count) {
        return MC_FAIL(err, MC_DEVICE_ERROR, "the device recorded more rows than were due");
    }
    char *end = sim->base.rows + (size_t)sim->base.row_count * mc_row_bytes(sim);
    MC_TRY(mc_download(sim, end, MC_BUFFER_ROWS, 0, rows * mc_row_bytes(sim), err));
    MC_TRY(mc_collect_heap(sim, sim->base.row_count, rows, err));
    sim->base.row_count += rows;
    return sim->calls->zero(sim->device, (char *)sim->control + offsetof(mc_control, rows), sizeof rows, err);
}

/* Takes in what the device has done since the mark. A routine that broke off counts as not begun. */
static mc_status collect(mc_sim *sim, mc_control *control, mc_error *err) {
    MC_TRY(fetch_control(sim, control, err));
    if (control->halt != MC_RUNNING || sim->base.is_abandoned)
        rewind_buffers(sim, control->step - sim->base.steps, control->rows);
    sim->base.steps = control->step;
    sim->base.is_stopped = control->halt == MC_HALT_STOPPED;
    MC_TRY(drain_rows(sim, control->rows, err));
    return mc_fetch_headers(sim, err);
}

static mc_status clear_halt(mc_sim *sim, mc_error *err) {
    return sim->calls->zero(sim->device, (char *)sim->control + offsetof(mc_control, halt), sizeof(uint32_t), err);
}

static bool is_for_host(const mc_sim *sim, mc_routine routine, int32_t op) {
    return op < routine.op_count && routine.ops[op].kind == MC_LAUNCH &&
           sim->base.program->kernels[routine.ops[op].first].runs_on_host;
}

/* Gives the device what it paused for, and launches the rest of the routine. */
static mc_status end_pause(mc_sim *sim, mc_routine routine, const mc_control *pause, mc_error *err) {
    bool is_op = pause->paused_at >= 0 && pause->paused_at < routine.op_count;
    int32_t repeat = is_op ? mc_repeat_before(routine, pause->paused_at) : MC_NONE;
    if (!is_op || (pause->halt == MC_HALT_UNFINISHED && repeat == MC_NONE) ||
        (pause->halt == MC_HALT_SERIAL && !is_for_host(sim, routine, pause->paused_at + 1))) {
        return MC_FAIL(err, MC_DEVICE_ERROR, "a kernel paused without saying where");
    }
    if (pause->halt == MC_HALT_FULL) {
        MC_TRY(mc_grow_populations(sim, err));
        MC_TRY(mc_grow_turn_scratch(sim, err));
    } else if (pause->halt == MC_HALT_UNFINISHED) {
        mc_add_passes(sim, &routine.ops[repeat]);
    }
    if (pause->halt == MC_HALT_SERIAL) sim->fallback.is_awaited = true; /* the request stands, for the next op to see */
    else MC_TRY(clear_halt(sim, err));
    mark_buffers(sim);
    return mc_launch_after_pause(sim, routine, pause, err);
}

static mc_status prepare(mc_sim *sim, mc_error *err) {
    if (sim->is_prepared) return MC_OK;
    sim->is_prepared = true;
    mc_outdate_mirror(sim);
    return mc_poison_unless_ok(sim, mc_launch_untimed(sim, sim->base.program->routines[MC_ROUTINE_PREPARE], err), err);
}

static mc_status run_setup(mc_sim *sim, mc_error *err) {
    mc_routine setup = sim->base.program->routines[MC_ROUTINE_SETUP];
    mc_control control = {0};
    mc_outdate_mirror(sim);
    sim->fallback.is_awaited = mc_may_fall_back(sim->base.program);
    mark_buffers(sim);
    MC_TRY(mc_launch_routine(sim, setup, err));
    for (;;) {
        MC_TRY(fetch_control(sim, &control, err));
        MC_TRY(mc_fetch_headers(sim, err));
        if (!is_paused(sim, &control)) return resolve_halt(sim, control, err);
        rewind_buffers(sim, 0, 0);
        MC_TRY(end_pause(sim, setup, &control, err));
    }
}

mc_status mc_local_setup(mc_sim *sim, mc_error *err) {
    mc_note_edit(sim);
    return mc_poison_unless_ok(sim, run_setup(sim, err), err);
}

/* Launches at most `steps` steps, after the row of step 0 if that is due, and says how many have then been launched. */
static mc_status launch_batch(mc_sim *sim, int64_t steps, int64_t *launched, mc_error *err) {
    *launched = sim->base.steps;
    mark_buffers(sim);
    if (*launched == 0 && mc_computes_rows(sim)) {
        MC_TRY(mc_launch_untimed(sim, sim->base.program->routines[MC_ROUTINE_MEASURE], err));
        MC_TRY(mc_launch_untimed(sim, sim->base.program->routines[MC_ROUTINE_RECORD], err));
    }
    return mc_launch_steps(sim, launched, steps, err);
}

/* Launches the row that did not fit the heap once more, and what is left of its step. */
static mc_status retake_row(mc_sim *sim, int64_t *launched, mc_error *err) {
    MC_TRY(mc_size_heap(sim, &(int64_t){1}, err));
    MC_TRY(clear_halt(sim, err));
    mc_apply_swaps(sim, sim->base.program->routines[MC_ROUTINE_RECORD], 1);
    if (sim->base.steps == 0) return launch_batch(sim, 1, launched, err);
    *launched = sim->base.steps;
    mark_buffers(sim);
    return mc_launch_end_of_step(sim, *launched, err);
}

static mc_status finish_step(mc_sim *sim, const mc_control *pause, int64_t *launched, mc_error *err) {
    if (pause->halt == MC_HALT_HEAP_FULL) return retake_row(sim, launched, err);
    *launched = sim->base.steps + 1;
    MC_TRY(end_pause(sim, sim->base.program->routines[MC_ROUTINE_STEP], pause, err));
    return mc_launch_end_of_step(sim, *launched, err);
}

/* Ends early with a step that pauses, but never in the middle of it. */
static mc_status run_batch(mc_sim *sim, int64_t steps, mc_error *err) {
    int64_t first = sim->base.steps, launched = first, start = mc_nanoseconds();
    mc_control control = {0};
    MC_TRY(launch_batch(sim, steps, &launched, err));
    MC_TRY(collect(sim, &control, err));
    if (sim->max_batch_steps < 2 * steps) sim->max_batch_steps = 2 * steps;

    while (is_paused(sim, &control)) {
        MC_TRY(finish_step(sim, &control, &launched, err));
        MC_TRY(collect(sim, &control, err));
        sim->max_batch_steps = 2 * (int64_t)mc_steps_per_graph(sim); /* the first half hides the making of a graph */
    }
    if (sim->base.steps > first && !sim->timer)
        sim->step_nanoseconds = (double)(mc_nanoseconds() - start) / (double)(sim->base.steps - first);
    MC_TRY(resolve_halt(sim, control, err));
    if (sim->base.steps != launched && !sim->base.is_stopped)
        return MC_FAIL(err, MC_DEVICE_ERROR, "the device lost count of its steps");
    mc_cut_passes(sim);
    return mc_shrink_populations(sim, err);
}

static int64_t max_batch_steps(const mc_sim *sim) {
    const mc_program *program = sim->base.program;
    bool may_pause =
        sim->repeat_count > 0 || mc_any_varies(program) || program->turn_scratch || mc_may_fall_back(program);
    if (!may_pause) return MAX_STEPS_IN_A_BATCH;
    return sim->max_batch_steps < MAX_STEPS_IN_A_BATCH ? sim->max_batch_steps : MAX_STEPS_IN_A_BATCH;
}

static bool may_soon_lack_room(const mc_sim *sim) {
    for (int32_t p = 0; !sim->calls->is_host && p < sim->base.program->population_count; p++) {
        const mc_population_header *header = &sim->id_tables[p].header;
        if (sim->base.program->populations[p].varies && header->count > header->capacity / 4 * 3) return true;
    }
    return false;
}

/* The first batch is one step, which leaves room for the row of step 0. A timed batch is one step too, so that the
 * empty launches after a halt are not counted. */
static int64_t batch_steps(const mc_sim *sim, int64_t steps_left) {
    if (sim->base.steps == 0 || sim->step_nanoseconds <= 0 || sim->timer) return 1;
    double fitting =
        (may_soon_lack_room(sim) ? BATCH_NANOSECONDS_WITH_BIRTHS : BATCH_NANOSECONDS) / sim->step_nanoseconds;
    int64_t most = max_batch_steps(sim), steps = fitting < (double)most ? (int64_t)fitting + 1 : most;
    if (steps >= steps_left) return steps_left;
    int32_t per_graph = mc_steps_per_graph(sim);
    return steps > per_graph ? steps - steps % per_graph : steps;
}

mc_status mc_local_run(mc_sim *sim, int64_t steps, int64_t nanoseconds, mc_error *err) {
    int64_t start = mc_nanoseconds();
    mc_outdate_mirror(sim);
    for (int64_t first = sim->base.steps; sim->base.steps - first < steps && !sim->base.is_interrupted;) {
        sim->fallback.is_awaited = mc_expects_request(sim);
        int64_t batch = batch_steps(sim, steps - (sim->base.steps - first));
        if (batch > MC_MAX_STEP - sim->base.steps)
            return MC_FAIL(err, MC_DATA_ERROR, "a simulation makes at most 2**47 steps");
        if (mc_computes_rows(sim)) MC_TRY(mc_size_heap(sim, &batch, err));
        MC_TRY(mc_reserve_rows(sim, sim->base.steps + batch, err));
        MC_TRY(prepare(sim, err));
        MC_TRY(mc_poison_unless_ok(sim, run_batch(sim, batch, err), err));
        if (sim->base.is_stopped) break;
        if (sim->base.steps == 1 && !sim->timer) mc_build_graph_ahead(sim);
        if (mc_nanoseconds() - start >= nanoseconds) break;
    }
    return MC_OK;
}

static mc_status launch_query(mc_sim *sim, mc_routine routine, mc_control *control, mc_error *err) {
    MC_TRY(mc_launch_untimed(sim, routine, err));
    MC_TRY(fetch_control(sim, control, err));
    return resolve_halt(sim, *control, err);
}

static mc_status run_query(mc_sim *sim, mc_routine routine, mc_control *control, mc_error *err) {
    MC_TRY(mc_check_unpoisoned(sim, err));
    MC_TRY(prepare(sim, err));
    mc_status status = launch_query(sim, routine, control, err);
    return status == MC_RULE_ERROR ? status : mc_poison_unless_ok(sim, status, err);
}

mc_status mc_run_query(mc_sim *sim, mc_routine routine, mc_error *err) {
    return run_query(sim, routine, &(mc_control){0}, err);
}

mc_status mc_local_measure(mc_sim *sim, int32_t metric, const mc_tagged **out, mc_error *err) {
    const mc_metric *measured = &sim->base.program->metrics[metric];
    for (mc_control control = {.halt = MC_HALT_HEAP_FULL}; control.halt == MC_HALT_HEAP_FULL;) {
        MC_TRY(mc_size_heap(sim, &(int64_t){1}, err));
        MC_TRY(run_query(sim, measured->routine, &control, err));
        if (control.halt == MC_HALT_HEAP_FULL) MC_TRY(mc_poison_unless_ok(sim, mc_collect_heap(sim, 0, 0, err), err));
    }
    mc_bytes *value = &sim->base.measured;
    size_t offset = (size_t)measured->first_value * sizeof(mc_tagged), bytes = mc_row_bytes(sim) - offset;
    mc_clear(value);
    if (!mc_extend(value, bytes)) return MC_OUT_OF_HOST_MEMORY(err, bytes);
    MC_TRY(mc_download(sim, value->bytes, MC_BUFFER_ROW, offset, bytes, err));
    const mc_tagged *first = (const mc_tagged *)value->bytes;
    if (first->kind == MC_TAG_IN_HEAP) MC_TRY(mc_take_from_heap(sim, first->integer, value, err));
    *out = (const mc_tagged *)value->bytes;
    return MC_OK;
}
