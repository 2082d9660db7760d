/* Resolves claims by atomic maxima (deterministic reservations). Each claim is bid at its claimant and at its target,
 * and wins if it is the best at both. Priorities are bid first; a later kernel breaks ties by a random lot.
 *
 *     wolves 1 and 2 both claim sheep 7, with lots 40 and 90  =>  sheep 7 holds 90, so only wolf 2 wins
 *
 * An agent's record holds its best lot, and then its best priority if the rule has priorities. */
#include "kernels/arch/arch.h"

enum { LOT, PRIORITY };

static uint64_t above_zero(int64_t priority) { return (uint64_t)priority ^ (uint64_t)INT64_MIN; }

static uint64_t record_of(uint32_t rank, bool has_priorities) { return (uint64_t)rank << has_priorities; }

/* No two claims have the same, and none has 0. */
uint64_t mc_lot_of(uint64_t bits, uint32_t rank) { return (bits >> 31 << 31 | rank) + 1; }

/* The best bidder clears them for the next claims. The others lose whether they look before or after. */
void mc_clear_bids(uint64_t *bids, uint32_t rank, bool has_priorities, bool is_best) {
    uint64_t *record = bids + record_of(rank, has_priorities);
    if (is_best) record[LOT] = 0;
    if (is_best && has_priorities) record[PRIORITY] = 0;
}

void mc_bid_priority(uint64_t *bids, uint32_t rank, bool has_priorities, int64_t priority) {
    mc_raise_to(bids + record_of(rank, has_priorities) + PRIORITY, above_zero(priority));
}

void mc_bid_lot(uint64_t *bids, uint32_t rank, bool has_priorities, uint64_t lot, int64_t priority) {
    uint64_t *record = bids + record_of(rank, has_priorities);
    if (!has_priorities || record[PRIORITY] == above_zero(priority)) mc_raise_to(record + LOT, lot);
}

void mc_bid_lot_prefetch(const uint64_t *bids, uint32_t rank, bool has_priorities) {
    prefetch(bids + record_of(rank, has_priorities));
}

bool mc_is_best_bid(const uint64_t *bids, uint32_t rank, bool has_priorities, uint64_t lot) {
    return bids[record_of(rank, has_priorities) + LOT] == lot;
}
