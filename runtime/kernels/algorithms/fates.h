/* What fates.c leaves for the kernels that move a population's survivors and newborns. */
#ifndef MC_ALGORITHMS_FATES_H
#define MC_ALGORITHMS_FATES_H

#include <stdint.h>

/* Of one tile of agents and, once all are counted, of the tiles before it. */
typedef struct __attribute__((aligned(8))) {
    uint32_t dead, born;
} mc_fate_sums;

typedef struct {
    int64_t first_id; /* of the newborns */
    int32_t count, survivors, born;
    int32_t finished; /* tiles, while they are counted */
} mc_fate_totals;

#endif
