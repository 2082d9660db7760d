/* The structs that kernels share with the runtime and the compiler. Their layouts are the same on every target. They
 * may change freely along with MC_PROGRAM_VERSION, since a runtime runs only programs of its own version. */
#ifndef MC_KERNELS_STATE_H
#define MC_KERNELS_STATE_H

#include <stdbool.h>
#include <stdint.h>

/* Before a loop: keeps a model's code small. GCC builds only the runtime's own copy of a kernel. */
#ifdef __clang__
#define MC_NOT_UNROLLED _Pragma("nounroll")
#else
#define MC_NOT_UNROLLED
#endif

#define MC_MAX_ID ((int64_t)1 << 47) /* ids and steps share the generator's counter, 48 bits each */
#define MC_MAX_STEP ((int64_t)1 << 47)
#define MC_SCAN_TILE 2048
#define MC_SCAN_THREADS (MC_SCAN_TILE / 4)
#define MC_GROUP_THREADS 256
/* A group of more than MC_GROUP_CHUNK members is reduced once for all who ask. From MC_LARGE_GROUP members on, its list
 * is sorted in buckets, and it is reduced in chunks of MC_GROUP_CHUNK. That is part of the results, as it groups Float
 * sums. */
#define MC_GROUP_CHUNK 32
#define MC_LARGE_GROUP 256
/* Scans, sorts and reductions also run in a block of this many threads, of which the rest idle. */
#define MC_FUSED_THREADS 1024
#define MC_COUNTER_BITS 4 /* of an occupancy count; see algorithms/occupancy.c */
#define MC_COUNTERS_IN_WORD (64 / MC_COUNTER_BITS)
#define MC_MARKS_IN_WORD 32 /* see algorithms/marked_cells.c */
#define MC_WINDOW_BYTES 48
#define MC_PREFILTER_BYTES 48
#define MC_PREFILTER_QUEUE 12 /* entries of 8 bytes */
#define MC_NO_FAILURE UINT64_MAX

/* Values of mc_control.halt. Only the host clears those from MC_HALT_STOPPED on.
 *
 * Two of them pause SETUP or STEP at the op `paused_at`, whose kernel has done its work. After
 * MC_HALT_FULL the host gives each population at least mc_population_header.wanted capacity, and goes on with the
 * next op; within a repeat, with the rest of that pass and then whole passes. MC_HALT_UNFINISHED comes
 * from the op just after a repeat: the host goes back to that MC_REPEAT. Either way it changes nothing
 * else in the control block.
 *
 * MC_HALT_SERIAL pauses likewise, just before a kernel that `runs_on_host`. The host runs it, and goes on after it.
 *
 * MC_HALT_HEAP_FULL ends RECORD or a metric's routine, after all its swaps. The host empties or grows the heap, and
 * runs that routine again from its start. */
enum {
    MC_RUNNING,
    MC_HALT_SKIPPING,    /* between the two ends of a rule whose `every:` or `if:` does not hold */
    MC_HALT_SETTLED,     /* in the spare passes of a repeat */
    MC_HALT_TURNS_TAKEN, /* until the end of a rule whose turns need not be sorted after all */
    MC_HALT_STOPPED,     /* by `stop_when` */
    MC_HALT_FULL,
    MC_HALT_UNFINISHED,
    MC_HALT_SERIAL,
    MC_HALT_HEAP_FULL,
    MC_HALT_FAILED,
    MC_HALT_FAILING /* plus the kernel's number: that kernel alone goes on, to find the lowest id */
};

typedef struct {
    uint32_t halt;
    uint32_t rows;
    int64_t step;
    uint64_t seed;
    uint64_t failure; /* the least (rank << 32 | site), or MC_NO_FAILURE */
    int32_t paused_at;
    int32_t pass;         /* of the repeat at hand, from 0; 0 outside one */
    int32_t again;        /* whether that pass calls for another */
    uint32_t abandoned;   /* set by the host while kernels run; long loops poll it and leave */
    int64_t record_every; /* 0 if no rows are computed; only the host writes it */
} mc_control;

/* How a space is cut into cells; see algorithms/cells.h. */
typedef struct {
    int32_t cells[3]; /* along each axis; 1 beyond the space's own */
    int32_t is_fitted;
    float density_f32[3]; /* cells per unit of length; in a fitted cut, where the agents are */
    int32_t cell_count;
    double density_f64[3];
} mc_cut;

/* A population's size, and the even cut of its space. Where it varies, kernels
 * keep all of this up to date but for the capacity, it is never gapless, and its ids are all stored. */
typedef struct {
    int64_t next_id;
    int32_t count;
    int32_t capacity, wanted;
    int32_t gapless; /* whether id == rank for every agent */
    mc_cut even_cut;
} mc_population_header;

/* The start of mc_program.heap. It is followed by mc_tagged items, to which metrics append their Hashes and long
 * arrays. Such a value is its own item, an integer with the width of a record, and a record for each element or entry.
 * A record starts with the element, or with the key and then the value. Entries come in any order. */
typedef struct {
    int64_t used; /* it passes the capacity by what did not fit */
    int64_t capacity;
    int32_t arrived; /* the threads of a metric's kernel that are done with `used` */
    int32_t unused[3];
} mc_heap;

#define MC_HEAP_HEAD_ITEMS 2

/* The rest is scratch, of which the compiler needs the layout and the runtime nothing. */

/* What a scan leaves besides its sums. It begins as a reduction's result does. */
typedef struct {
    uint64_t ending; /* the site + 1 of the first member that failed, in the lower half; or 0 */
    int64_t total;
    uint64_t failing; /* until the scan: the complement of the least (rank << 32 | site), or 0 */
    int32_t keys, finished;
    bool crowding, is_crowded; /* whether any count is above 1: until the scan ends, and after */
    uint8_t tile_bits;         /* the logarithm of a tile's size */
} mc_tally;

/* Of work that goes in steps, each of several shares; see algorithms/block_steps.h. Blocks poll
 * `steps_done`, so it lies apart. */
typedef struct {
    int32_t tickets, arrived;
    int32_t unused[30];
    int32_t steps_done;
} mc_progress;

/* Whether any group has more than MC_GROUP_CHUNK members, and whether any is large. */
typedef struct {
    int32_t has_long, has_large;
    int32_t seen_long, seen_large; /* so far, while they are counted */
} mc_group_sizes;

/* The units of a population's coarse positions; see algorithms/prefilter.c. */
typedef struct {
    float scale[3], max_scale; /* units to a length of 1 */
    float slack;               /* what rounding can add to a distance, in units */
} mc_coarseness;

/* What has been added to one number of one agent. */
typedef struct {
    uint64_t scale;
    int64_t piece[3];
} mc_total;

#endif
