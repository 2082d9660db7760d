/* What semi_join.c keeps for each agent that asks about its cell. */
#ifndef MC_ALGORITHMS_SEMI_JOIN_H
#define MC_ALGORITHMS_SEMI_JOIN_H

#include <stdint.h>

typedef struct __attribute__((aligned(16))) {
    uint32_t owner;      /* the asker whose record stands for the cell. Any other has no members. */
    int32_t first, size; /* of the cell's run in the list */
    uint32_t head;       /* the rank + 1 of the member that was linked last */
} mc_joined_run;

typedef struct {
    uint32_t cell, rank;
} mc_noted_member;

#endif
