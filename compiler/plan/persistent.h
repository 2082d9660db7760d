/* What the planner decides about a fused kernel (persistent.c): where it keeps each buffer (residency.c), and how a
 * GPU's blocks share its searches (replicas.c). */
#ifndef MC_PLAN_PERSISTENT_H
#define MC_PLAN_PERSISTENT_H

#include "plan/kernel.h"

typedef struct planner planner;

typedef struct {
    enum {
        IN_PLACE,
        IN_REGISTERS,  /* a copy of what no kernel changes */
        IN_SHARED,     /* a copy, which is written back at the end */
        SHARED_SCRATCH /* what it holds means nothing outside the launch */
    } kind;
    int offset, bytes; /* in the block's shared memory */
} buffer_home;

/* A rule whose agents are divided among the replicas. */
typedef struct {
    LIST(int) outputs; /* the buffers in which it stores each agent's own record */
    int words;         /* that those records take in the exchange */
} divided_rule;

/* Every kernel of the form IR_FUSED is the start of one. */
typedef struct fused_plan {
    planned_kernel kernel;
    const mc_routine *parts; /* one run of ops, or all ROUTINES_IN_STEP */
    int part_count;
    buffer_home *homes; /* for each buffer */
    int shared_bytes;
    const divided_rule **divided; /* for each kernel, or NULL. The list itself is NULL without replicas. */
    int exchange_bytes;
} fused_plan;

static inline const fused_plan *fused_plan_of(const planned_kernel *kernel) {
    return kernel->ir.form == IR_FUSED ? (const fused_plan *)kernel : NULL;
}

/* The accumulators' stripes in shared memory are this far apart, which puts them in different banks. */
enum { SHARED_STRIPE_BYTES = 8 * (IR_MAX_ACCUMULATORS + 1) };
/* A replica's shared memory starts with the scratch of the warps that run its divided rules. */
enum { REPLICA_SCRATCH_BYTES = 3072 * MC_REPLICA_WARPS };

/* A record goes through the exchange in pieces of this size, one to a word. */
static inline int piece_bytes(int record_bytes) { return (record_bytes | 4) & -(record_bytes | 4); }

/* export.c. Fills in only the lists of the buffers that the kernel takes and writes. */
mc_kernel buffers_of_kernel(planner *p, planned_kernel *kernel);

/* Fills in the homes. Returns false if replicas would have to write a buffer that has none in shared memory. */
bool choose_homes(planner *p, fused_plan *fused);

/* Whether replicas can divide the kernel's agents among them. The second changes a plan of whole steps to do so. */
bool can_divide(const planner *p, int kernel);
bool divide_searches(planner *p, fused_plan *fused);

#endif
