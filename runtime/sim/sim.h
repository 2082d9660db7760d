/* The local engine, which runs a program on a device of this machine. This header has its state and its entry points,
 * and is private to this folder. The others are by job: buffers.h, populations.h, columns.h and launch.h. */
#ifndef MC_SIM_SIM_H
#define MC_SIM_SIM_H

#include "devices/device.h"
#include "engine/engine.h"
#include "program/field_types.h"
#include "program/params.h"
#include "sim/backoff.h"

/* A population's count and ids, as the host knows them. */
typedef struct {
    mc_population_header header;
    int64_t *ids;         /* ascending, so indexed by rank; NULL while id == rank */
    bool lacks_ids;       /* kernels have changed them: call mc_fetch_ids */
    uint32_t *link_order; /* a network's ranks, by `from` and then `to`; NULL until it is needed */
    mc_backoff backoff;
} mc_id_table;

/* An MC_REPEAT of SETUP or STEP. */
typedef struct {
    const mc_op *op;
    int32_t passes;
    mc_backoff backoff;
} mc_repeat;

/* Some of a program's buffers, each at its index; NULL for the others. */
typedef struct {
    void **addresses;
    size_t *bytes;
} mc_buffers;

/* One allocation that holds several buffers; see buffers.c. */
typedef struct mc_slab mc_slab;

/* Pages of the host's own memory. */
typedef struct {
    char *start;
    size_t size;
} mc_mapping;

/* The host's copy of one buffer; see mirror.h. */
typedef struct {
    size_t offset, bytes; /* in the mirror's memory; no bytes if no kernel uses it there */
    bool is_constant;     /* no step changes the buffer */
    bool is_current;      /* it is constant, and has been copied */
} mc_mirrored;

#define MC_CACHED_GRAPHS 16

/* The graph of some consecutive steps. The first three members are its key: equal keys launch the very same things. */
typedef struct {
    int32_t steps;     /* 0 for an unused entry */
    int32_t first_row; /* the step, from 1, after which a row is first due; 0 for none */
    void **addresses;  /* where the buffers lie at the start */
    mc_graph *graph;
    uint64_t last_use;
} mc_cached_graph;

typedef struct mc_cached_program mc_cached_program;
typedef struct mc_timer mc_timer;

struct mc_sim {
    mc_sim_base base;
    const mc_device_calls *calls;
    mc_device *device;
    mc_blocks *host_memory;        /* holds the arrays of fixed size below */
    mc_sim_options device_options; /* without counts and params */
    mc_cached_program *cached_programs;
    _Atomic(mc_sim *) clone; /* these two are NULL until a picture needs them */
    struct mc_painter *painter;
    mc_timer *timer;    /* NULL unless kernels are timed */
    mc_buffers buffers; /* as they will lie when everything launched is done */
    void *control;      /* for other threads, which cannot read `buffers` */
    mc_slab *slabs;
    mc_id_table *id_tables;
    mc_population_header *headers; /* where the device's are copied to */
    mc_repeat *repeats;
    int32_t repeat_count;
    bool is_prepared; /* whether MC_ROUTINE_PREPARE has run since agents were last edited */

    struct {
        int64_t capacity;  /* in items; 0 until it is first used */
        int64_t row_items; /* what the latest row took */
        mc_bytes copy;
    } heap; /* the device's; see heap.h */

    struct {
        mc_mapping memory;
        mc_mirrored *buffers;
        bool is_pinned;
        bool knows_constants;
    } mirror;

    struct {
        mc_control *control; /* the copy that such a kernel sees, which other threads may tell to abandon it */
        mc_mapping scratch;  /* stands in for mc_program.turn_scratch */
        void **arguments;
        int64_t likely_until; /* the step from which a request no longer seems likely */
        bool is_awaited;      /* whether launching waits at each such kernel */
        bool is_unfinished;   /* whether one has paused until populations have grown */
        uint32_t halt;        /* as the latest such wait left it */
    } fallback;               /* to kernels that run on the host; see fallback.h */

    double step_nanoseconds; /* as last measured; 0 if unknown */
    int64_t max_batch_steps; /* few after a pause, which wastes the rest of its batch */
    void **batch_addresses;  /* where the buffers lay when the batch began */
    mc_cached_graph graphs[MC_CACHED_GRAPHS];
    uint64_t graph_clock;

    /* Agents pass through these on their way to and from the device, so that an edit in place cannot
     * run out of memory half way. */
    char *staging;
    int32_t *staging_ranks;
    size_t staging_bytes;
};

#define MC_STAGING_SLOTS 65536

/* The calls of mc_engine. Each is defined in the file for its job. */

#define MC_DECLARE_LOCAL(name, parameters, arguments) mc_status mc_local_##name parameters;
MC_FORWARDED_CALLS(MC_DECLARE_LOCAL)
mc_status mc_local_setup(mc_sim *sim, mc_error *err);
mc_status mc_local_run(mc_sim *sim, int64_t steps, int64_t nanoseconds, mc_error *err);
mc_status mc_local_change_program(mc_sim *sim, const mc_program *program, mc_error *err);
void mc_local_drop_cached_programs(mc_sim *sim);
void mc_local_take_times(mc_sim *sim, mc_kernel_time *out);
size_t mc_local_bytes(const mc_sim *sim);
void mc_local_close(mc_sim *sim);

/* sim.c: a simulation that has no device, buffers or agents yet. */
mc_status mc_local_new(const mc_engine *engine, const mc_program *program, const mc_sim_options *options, mc_sim **out,
                       mc_error *err);

/* For work that cannot be left half done. */
static inline mc_status mc_poison_unless_ok(mc_sim *sim, mc_status status, const mc_error *err) {
    if (status != MC_OK) sim->base.poisoned = *err;
    return status;
}

/* To be called when the host has changed agents. */
static inline void mc_note_edit(mc_sim *sim) {
    sim->is_prepared = false;
    sim->step_nanoseconds = 0;
}

/* clone.c: makes the clone what the simulation is now. The simulation's device must be idle. */
mc_status mc_refresh_clone(mc_sim *sim, mc_error *err);
static inline void mc_close_clone(mc_sim *sim) { mc_sim_close(atomic_exchange(&sim->clone, NULL)); }

/* graph_cache.c: entries are found and added for the buffers as they lie now. */

mc_cached_graph *mc_find_graph(mc_sim *sim, mc_cached_graph wanted);
mc_cached_graph *mc_add_graph(mc_sim *sim, mc_cached_graph entry);
/* To be called when a buffer moves, or launches change their size or number. */
void mc_clear_graph_cache(mc_sim *sim);

/* start_graphs.c: for a simulation that is not resumed, once its buffers are filled. */
mc_status mc_insert_start_graphs(mc_sim *sim, const mc_sim_options *options, mc_error *err);

/* restore.c: the first comes before the buffers are sized, the second once they are filled. */

mc_status mc_restore_id_tables(mc_sim *sim, const mc_sim_options *options, mc_error *err);
mc_status mc_restore_state(mc_sim *sim, const mc_checkpoint *saved, mc_error *err);

#endif
