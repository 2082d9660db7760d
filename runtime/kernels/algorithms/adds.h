/* The log of a rule's Float adds, of which the compiler needs the layout; see adds.c. */
#ifndef MC_KERNELS_ADDS_H
#define MC_KERNELS_ADDS_H

#include <stdint.h>

/* Each adder has a byte of flags: a bit for each of its entries that is pending, and one if any closes a list. */
enum { MC_MAX_LOGGED_ADDS = 7, MC_CLOSES_A_LIST = 1 << MC_MAX_LOGGED_ADDS };

typedef struct {
    _Alignas(16) double amount;
    uint64_t link; /* to the rest of its target's list, or else to the target */
} mc_logged_add;

#endif
