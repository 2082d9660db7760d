/* The memory through which the blocks of a replicated kernel exchange their results; see exchange.c. */
#ifndef MC_ALGORITHMS_EXCHANGE_H
#define MC_ALGORITHMS_EXCHANGE_H

#include "kernels/state.h"

enum { MC_MAX_EXCHANGED_WORDS = 24 }; /* of one agent, which a thread holds in registers */
enum { MC_EXCHANGE_SLOTS = MC_FUSED_THREADS + 8 };

/* Two words of an agent's results. Each is in a lower half, under its tag. */
typedef struct __attribute__((aligned(16))) {
    uint64_t halves[2];
} mc_message;

/* It is all zeros at the start of a launch. */
typedef struct __attribute__((aligned(128))) {
    uint64_t failure; /* the complement of the least (rank << 32 | site), or 0 */
    uint32_t has_ended;
    __attribute__((aligned(128))) mc_message messages[][2][MC_EXCHANGE_SLOTS]; /* by word / 2, round % 2 and slot */
} mc_exchange;

static inline int32_t mc_exchange_bytes(int32_t words) {
    return (int32_t)sizeof(mc_exchange) + (words + 1) / 2 * 2 * MC_EXCHANGE_SLOTS * (int32_t)sizeof(mc_message);
}

#endif
