/* Dependence analysis: whose records a kernel's accesses can reach, in terms of the running agent.
 *
 *     tiles[x + 1, y], neighbors   =>   cells at offsets within a box
 *     linked(:roads)               =>   the other ends of its links, as that grouping lists them */
#ifndef MC_PASSES_DEPENDENCES_H
#define MC_PASSES_DEPENDENCES_H

#include "store/store.h"

typedef struct {
    ir_range offsets[MC_MAX_AXES]; /* in a grid, modulo its size. Each includes 0. */
    LIST(const grouping *) links;
} dependences;

/* For the accesses to those fields of its own population for which `is_wanted` is true. Returns false if one of them
 * may reach any other agent. The kernel has its ranges, and is not bound yet. */
bool find_dependences(const store *s, const ir_kernel *kernel, const bool *is_wanted, dependences *found);

#endif
