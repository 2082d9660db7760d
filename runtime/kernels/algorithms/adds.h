/* The buffers for Float adds in one run of a rule, of which the compiler needs the sizes; see adds.c. */
#ifndef MC_KERNELS_ADDS_H
#define MC_KERNELS_ADDS_H

#include "kernels/state.h"

enum { MC_BUCKET_THREADS = 256 };

typedef struct {
    _Alignas(16) double amount;
    uint32_t place; /* of its total, within the tile */
    uint32_t rest;  /* the head of its list before it joined */
} mc_bucketed_add;

/* The amounts for a tile of MC_SCAN_TILE totals. */
typedef struct {
    int32_t count;                  /* it may pass the number of entries */
    _Alignas(128) bool is_any_full; /* only in the first bucket */
    _Alignas(128) mc_bucketed_add entries[MC_SCAN_TILE];
} mc_bucket;

typedef struct {
    _Alignas(16) double amount;
    int64_t index;
} mc_logged_add;

#endif
