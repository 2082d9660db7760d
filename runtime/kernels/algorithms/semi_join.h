/* What semi_join.c keeps for each agent that asks about its cell. Only the owner's, which stands for the cell, is used.
 */
#ifndef MC_ALGORITHMS_SEMI_JOIN_H
#define MC_ALGORITHMS_SEMI_JOIN_H

#include <stdint.h>

typedef struct __attribute__((aligned(16))) {
    int32_t first, size; /* of the cell's run in the list */
    uint32_t head;       /* the rank + 1 of the member that was linked last, until the run is sorted */
    uint32_t slot;       /* + 1, in the hash table, until the run is made */
} mc_joined_run;

#endif
