/* Occupancy counts: how many agents each cell of a grid holds, for each value of a few small fields. They are
 * saturating counters of four bits, so that those of a large grid stay in the cache. Counter `cell * values + value` is
 * in an array of 64-bit words, lowest bits first.
 *
 * A counter that reaches 15 stays there until all are cleared. From then on its changes go to a second array, the
 * excess, whose entry may become negative:
 *
 *     17 arrive, 3 leave   =>   counter 15, excess -1 */
#include "kernels/arch/arch.h"

enum { BITS = MC_COUNTER_BITS, FULL = (1 << BITS) - 1, PER_WORD = MC_COUNTERS_IN_WORD };

#define LOWEST_BITS 0x1111111111111111U
#define LOW_HALVES 0x0F0F0F0F0F0F0F0FU
#define EACH_BYTE 0x0101010101010101U

/* `amount` is 1 or -1. Counts that are out of date may be changed too, so an empty counter must not borrow. */
void mc_change_counter(uint32_t *words, int32_t *excess, int64_t counter, int32_t amount) {
    uint32_t *word = &words[(uint64_t)counter / (PER_WORD / 2)], shift = (uint32_t)counter % (PER_WORD / 2) * BITS;
    for (uint32_t seen = *(volatile uint32_t *)word, expected = ~seen; seen != expected;) {
        uint32_t count = seen >> shift & FULL;
        if (count == FULL) mc_fetch_add(&excess[counter], amount);
        if (count == FULL || (int32_t)count + amount < 0) return;
        expected = seen;
        seen = compare_and_swap(word, expected, expected + ((uint32_t)amount << shift));
    }
}

void mc_change_counter_prefetch(const uint32_t *words, const int32_t *excess, int64_t counter) {
    (void)excess;
    prefetch(&words[(uint64_t)counter / (PER_WORD / 2)]);
}

/* The lowest bit of each counter that is full. */
static uint64_t full_among(uint64_t counters) {
    counters &= counters >> 1;
    return counters & counters >> 2 & LOWEST_BITS;
}

bool mc_any_is_full(uint64_t counters) { return full_among(counters) != 0; }

void mc_clear_counters(uint64_t *words, int32_t *excess, int64_t word) {
    for (uint64_t full = full_among(words[word]); full; full &= full - 1)
        excess[word * PER_WORD + __builtin_ctzll(full) / BITS] = 0;
    words[word] = 0;
}

/* From 1 to 16 consecutive counters, as a word. A CPU would mispredict the branch that saves a GPU a load. */
uint64_t mc_counters_from(const uint64_t *words, int64_t first, int32_t count) {
    const uint64_t *word = &words[(uint64_t)first / PER_WORD];
    uint32_t shift = (uint32_t)first % PER_WORD * BITS, bits = (uint32_t)count * BITS;
    uint64_t counters = word[0] >> shift;
    if (!MC_IS_GPU || shift + bits > 64) counters |= word[1] << 1 << (63 - shift);
    return counters & UINT64_MAX >> (64 - bits);
}

/* All bits of the first counter and of every `values`-th after it. */
static uint64_t every(int32_t values) { return FULL * (UINT64_MAX / (UINT64_MAX >> (64 - BITS * values))); }

/* The sum of the counters for one value, in a word that starts at a cell. */
int32_t mc_sum_counters(uint64_t counters, int32_t value, int32_t values) {
    uint64_t bytes = counters >> BITS * value & every(values) & LOW_HALVES;
    if (values == 1) bytes += counters >> BITS & LOW_HALVES;
    return (int32_t)(((uint32_t)bytes + (uint32_t)(bytes >> 32)) * (uint32_t)EACH_BYTE >> 24);
}

/* What that sum lacks, for the word that starts at counter `first`. */
int32_t mc_sum_excess(const int32_t *excess, int64_t first, uint64_t counters, int32_t value, int32_t values) {
    int32_t sum = 0;
#pragma clang loop unroll(disable)
    for (uint64_t full = full_among(counters) & every(values) << BITS * value; full; full &= full - 1)
        sum += excess[first + __builtin_ctzll(full) / BITS];
    return sum;
}

/* What `count` counters of one cell add up to. */
int32_t mc_count_in_cell(const uint64_t *words, const int32_t *excess, int64_t first, int32_t count) {
    uint64_t counters = words[(uint64_t)first / PER_WORD] >> (uint32_t)first % PER_WORD * BITS;
    counters &= UINT64_MAX >> (64 - BITS * count);
    int32_t sum =
        count <= 2 ? (int32_t)(counters & FULL) + (int32_t)(counters >> BITS) : mc_sum_counters(counters, 0, 1);
    if (__builtin_expect(count == 1 ? sum == FULL : mc_any_is_full(counters), false))
        sum += count == 1 ? excess[first] : mc_sum_excess(excess, first, counters, 0, 1);
    return sum;
}

/* Likewise for the counters first...end, of any cells. */
int32_t mc_count_in_cells(const uint64_t *words, const int32_t *excess, int64_t first, int64_t end) {
    int32_t sum = 0;
#pragma clang loop unroll(disable)
    for (; first < end; first += PER_WORD) {
        uint64_t counters = mc_counters_from(words, first, end - first < PER_WORD ? (int32_t)(end - first) : PER_WORD);
        int32_t more = mc_sum_counters(counters, 0, 1);
        if (__builtin_expect(mc_any_is_full(counters), false)) more += mc_sum_excess(excess, first, counters, 0, 1);
        sum += more;
    }
    return sum;
}

/* How many cells in a row, up to `most`, have only 0 in `count` of their counters. Those of the first start at `first`,
 * and those of each next one `step` further, which is a power of two or its negative. */
int32_t mc_empty_run(const uint64_t *words, int64_t first, int32_t count, int32_t step, int32_t most) {
    int32_t stride = step < 0 ? -step : step, passed = 0;
    uint64_t wanted = every(stride) / FULL * (UINT64_MAX >> (64 - BITS * count));
#pragma clang loop unroll(disable)
    while (passed < most) {
        int32_t cells = most - passed < PER_WORD / stride ? most - passed : PER_WORD / stride;
        int64_t lowest = first + (int64_t)step * (step < 0 ? passed + cells - 1 : passed);
        uint64_t found = mc_counters_from(words, lowest, (cells - 1) * stride + count) & wanted;
        if (found && step > 0) return passed + __builtin_ctzll(found) / (BITS * stride);
        if (found) return passed + cells - 1 - (63 - __builtin_clzll(found)) / (BITS * stride);
        passed += cells;
    }
    return passed;
}
