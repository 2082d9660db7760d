/* A box filter over occupancy counts (occupancy.c), a word of 16 counters at a time: for each cell, the sums of the
 * counters in the window around it. A sum has `bits` bits, 4 or 8, and is stored complemented. A stored 0 means that
 * the sum is unknown, because the window crosses an edge or holds a counter above `most`, which might overflow it.
 *
 *     counters 0 1 1 0 1, a window of three   =>   sums ? 2 2 2 ? */
#include "kernels/arch/arch.h"

enum { BITS = MC_COUNTER_BITS, FULL = (1 << BITS) - 1, PER_WORD = MC_COUNTERS_IN_WORD };

#define EACH_COUNTER 0x1111111111111111U
#define EACH_BYTE 0x0101010101010101U

/* The 16 counters that start `skipped` into a word. */
uint64_t mc_counters_at(const uint64_t *words, int64_t word, int32_t skipped) {
    return skipped ? words[word] >> BITS * skipped | words[word + 1] << (64 - BITS * skipped) : words[word];
}

/* With sums of 8 bits, one call adds the even counters and another the odd ones. */
uint64_t mc_plus_counters(uint64_t sums, uint64_t counters, int32_t bits, int32_t most, bool is_odd) {
    return sums + (counters >> BITS * is_odd & (uint64_t)most * (bits == BITS ? EACH_COUNTER : EACH_BYTE));
}

static uint64_t first_counters(int64_t count) {
    return count <= 0 ? 0 : count >= PER_WORD ? UINT64_MAX : ((uint64_t)1 << BITS * count) - 1;
}

/* Fills the counters of those cells in a word that are within `margin` cells of a multiple of `period`. */
uint64_t mc_counters_at_edge(int64_t word, int32_t values, uint32_t period, uint32_t margin) {
    int64_t passed = ((uint32_t)word * (uint32_t)(PER_WORD / values) + margin) % period;
    int64_t length = 2 * (int64_t)margin * values, next = (period - passed) * values;
    return first_counters(length - passed * values) | (first_counters(next + length) & ~first_counters(next));
}

/* Puts four bytes in the even ones of a word. */
static uint64_t spread(uint32_t bytes) {
    uint64_t halves = (bytes | (uint64_t)bytes << 16) & 0x0000FFFF0000FFFFU;
    return (halves | halves << 8) & 0x00FF00FF00FF00FFU;
}

/* `seen` is the bitwise or of all counters that went into the sums, and of those at an edge. */
void mc_store_window_sums(uint64_t *sums, int64_t word, uint64_t even, uint64_t odd, uint64_t seen, int32_t bits,
                          int32_t most) {
    uint64_t above = seen & ~((uint64_t)most * EACH_COUNTER);
    above |= above >> 2 & 3 * EACH_COUNTER;
    uint64_t unknown = (above | above >> 1) & EACH_COUNTER;
    if (bits == BITS) {
        sums[word] = ~(even | unknown * FULL);
        return;
    }
    even |= (unknown & EACH_BYTE) * UINT8_MAX;
    odd |= (unknown >> BITS & EACH_BYTE) * UINT8_MAX;
    sums[2 * word] = ~(spread((uint32_t)even) | spread((uint32_t)odd) << 8);
    sums[2 * word + 1] = ~(spread((uint32_t)(even >> 32)) | spread((uint32_t)(odd >> 32)) << 8);
}
