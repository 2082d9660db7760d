/* Two bits for each target of claims: whether it has one, and whether it has several; see
 * compiler/plan/sparse_claims.c. They take a thirty-second of the memory that bids do, and so stay cached. */
#include "kernels/arch/arch.h"

enum { CLAIMED = 1, CONTESTED = 2, BITS = 2, IN_WORD = 32 / BITS, RANK_BITS = 31 };

static uint32_t shift_of(uint32_t target) { return target % IN_WORD * BITS; }

/* Returns whether another claim came first. */
bool mc_mark_claim(uint32_t *marks, uint32_t target) {
    uint32_t *word = &marks[target / IN_WORD], before = set_bits(word, (uint32_t)CLAIMED << shift_of(target));
    if ((before >> shift_of(target) & (CLAIMED | CONTESTED)) == CLAIMED)
        set_bits(word, (uint32_t)CONTESTED << shift_of(target));
    return before >> shift_of(target) & CLAIMED;
}

/* For the claim that came first. Returns whether others followed. */
bool mc_take_claim_marks(uint32_t *marks, uint32_t target) {
    uint32_t *word = &marks[target / IN_WORD], own = *(volatile uint32_t *)word & 3U << shift_of(target);
    mc_fetch_add((int32_t *)word, (int32_t)-own);
    return own >> shift_of(target) & CONTESTED;
}

/* Returns the rank of the winner among that claim and the others, and clears their bid. */
uint32_t mc_take_best_bid(uint64_t *bids, uint32_t target, uint64_t first_lot) {
    uint64_t best = bids[target] > first_lot ? bids[target] : first_lot;
    bids[target] = 0;
    return (uint32_t)(best - 1) & ((1U << RANK_BITS) - 1);
}
