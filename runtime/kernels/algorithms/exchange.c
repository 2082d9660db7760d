/* An all-gather among the blocks of a replicated kernel (compiler/plan/replicas.c), which all run at once.
 *
 * It needs no barrier and no fence. Each word travels with a tag, in one store of 64 bits, and its receivers poll it
 * until the tag has the number of the round. Rounds use two sets of slots in turn. Every block sends something in every
 * round, so no block begins round n + 2 before all have received round n.
 *
 * Nobody waits for ever: the other blocks take part in every round, whatever happens, until the first has ended. */
#include "kernels/algorithms/exchange.h"
#include "kernels/algorithms/block_steps.h"

#if MC_IS_GPU
enum { HAS_FAILED = 1, POLLS_BETWEEN_TESTS = 4 };

/* A block in which the kernel has failed, or which the host has abandoned, says so in its tags. */
INLINED uint32_t mc_tag_of_round(mc_exchange *exchange, const mc_control *control, uint32_t kernel, uint32_t round) {
    if (__builtin_expect(control->halt != MC_HALT_FAILING + kernel && control->halt != MC_HALT_FAILED, 1))
        return 2 * round;
    mc_raise_to(&exchange->failure, ~control->failure);
    fence();
    return 2 * round + HAS_FAILED;
}

INLINED void mc_send(mc_exchange *exchange, uint32_t tag, uint32_t slot, const uint32_t *words, uint32_t count) {
    uint64_t above = (uint64_t)tag << 32;
#pragma unroll
    for (uint32_t i = 0; i < MC_MAX_EXCHANGED_WORDS; i += 2)
        if (i < count)
            store_two(exchange->messages[i / 2][tag / 2 % 2][slot].halves, above | words[i],
                      above | (i + 1 < count ? words[i + 1] : 0));
}

static void adopt_failure(mc_exchange *exchange, mc_control *control, uint32_t kernel) {
    fence();
    mc_lower_to(&control->failure, ~*(volatile uint64_t *)&exchange->failure);
    compare_and_swap(&control->halt, MC_RUNNING, MC_HALT_FAILING + kernel);
}

/* Returns false if the first block has ended. */
INLINED bool mc_receive(mc_exchange *exchange, mc_control *control, uint32_t kernel, uint32_t round, uint32_t slot,
                        uint32_t *words, uint32_t count) {
    MC_NOT_UNROLLED
    for (uint32_t polls = 1;; polls++) {
        uint32_t differences = 0;
#pragma unroll
        for (uint32_t i = 0; i < MC_MAX_EXCHANGED_WORDS; i += 2) {
            if (i >= count) continue;
            uint64_t first, second;
            load_two(exchange->messages[i / 2][round % 2][slot].halves, &first, &second);
            words[i] = (uint32_t)first;
            if (i + 1 < count) words[i + 1] = (uint32_t)second;
            differences |= ((uint32_t)(first >> 32) ^ 2 * round) | ((uint32_t)(second >> 32) ^ 2 * round);
        }
        if (__builtin_expect(differences == HAS_FAILED, 0)) adopt_failure(exchange, control, kernel);
        if (differences <= HAS_FAILED) return true;
        if (polls % POLLS_BETWEEN_TESTS == 0 && *(volatile uint32_t *)&exchange->has_ended) return false;
    }
}

void mc_end_exchanges(mc_exchange *exchange) { *(volatile uint32_t *)&exchange->has_ended = true; }
#endif
