/* Reproducible sums for `add`, in a fixed-point accumulator: a total does not depend on the order in which amounts
 * arrive. An amount is cut into pieces of 32 bits, and each piece is added atomically to a word of 64. Floats are first
 * scaled to the largest amount that their target receives, and keep 96 bits below it. That takes two passes over the
 * amounts: either two runs of the rule, or one run that writes them to a log. */
#include "kernels/algorithms/adds.h"
#include "kernels/arch/arch.h"

__extension__ typedef __int128 wide;

enum { FRACTION_BITS = 52, SPARE_BITS = 43, NOT_FINITE = 0x7FF, BIAS = 1023 };

typedef union {
    double real;
    uint64_t bits;
} either;

static wide joined(const mc_total *total) {
    return total->piece[0] + (wide)total->piece[1] * ((wide)1 << 32) + (wide)total->piece[2] * ((wide)1 << 64);
}

static void add_piece(mc_total *total, int piece, int64_t amount) {
    if (amount) mc_add_to(&total->piece[piece], amount);
}

void mc_add_integer(mc_total *totals, int64_t index, int64_t amount) {
    int64_t low = (int32_t)amount;
    add_piece(&totals[index], 0, low);
    add_piece(&totals[index], 1, (amount >> 32) + (low < 0));
}

bool mc_has_total(const mc_total *totals, int64_t index) {
    const mc_total *total = &totals[index];
    return (total->scale | (uint64_t)(total->piece[0] | total->piece[1] | total->piece[2])) != 0;
}

bool mc_total_fits(const mc_total *totals, int64_t index, int64_t field) {
    wide sum = joined(&totals[index]) + field;
    return sum == (int64_t)sum;
}

int64_t mc_integer_total(const mc_total *totals, int64_t index, int64_t field) {
    return (int64_t)(joined(&totals[index]) + field);
}

void mc_clear_total(mc_total *totals, int64_t index) { totals[index] = (mc_total){0}; }

static uint64_t exponent_of(either x) { return x.bits >> FRACTION_BITS & NOT_FINITE; }

static uint64_t scale_of(double amount) {
    uint64_t exponent = exponent_of((either){amount});
    return exponent ? exponent : 1;
}

void mc_scale_total(mc_total *totals, int64_t index, double amount) {
    mc_raise_to(&totals[index].scale, scale_of(amount));
}

/* Once any amount is not finite, the pieces count the NaNs and the infinities of each sign instead. */
static mc_total in_pieces(double amount, uint64_t scale) {
    either x = {amount};
    uint64_t exponent = exponent_of(x), fraction = x.bits & (((uint64_t)1 << FRACTION_BITS) - 1);
    if (scale == NOT_FINITE)
        return (mc_total){scale, {amount != amount, amount == __builtin_inf(), amount == -__builtin_inf()}};
    uint64_t below = scale - scale_of(amount);
    wide scaled = below < 96 ? (wide)(fraction | (uint64_t)(exponent != 0) << FRACTION_BITS) << SPARE_BITS >> below : 0;
    mc_total cut = {.scale = scale};
    for (int piece = 0; piece < 3; piece++, scaled >>= 32)
        cut.piece[piece] = amount < 0 ? -(int64_t)(uint32_t)scaled : (uint32_t)scaled;
    return cut;
}

void mc_add_real(mc_total *totals, int64_t index, double amount) {
    mc_total cut = in_pieces(amount, totals[index].scale);
    for (int piece = 0; piece < 3; piece++) add_piece(&totals[index], piece, cut.piece[piece]);
}

static double two_to(int64_t power) { return (either){.bits = (uint64_t)(power + BIAS) << FRACTION_BITS}.real; }

double mc_real_total(const mc_total *totals, int64_t index) {
    const mc_total *total = &totals[index];
    if (total->scale == NOT_FINITE)
        return total->piece[0] || (total->piece[1] && total->piece[2]) ? __builtin_nan("")
               : total->piece[1]                                       ? __builtin_inf()
                                                                       : -__builtin_inf();
    wide sum = joined(total), size = sum < 0 ? -sum : sum;
    /* The top 64 bits, with the rest as a sticky bit, round as the whole would. */
    int dropped = size >> 64 ? 64 - __builtin_clzll((uint64_t)(size >> 64)) : 0;
    uint64_t top = (uint64_t)(size >> dropped) | (size >> dropped << dropped != size);
    int64_t power = (int64_t)total->scale - BIAS - FRACTION_BITS - SPARE_BITS + dropped;
    double real = (double)top * two_to(power / 2) * two_to(power - power / 2);
    return sum < 0 ? -real : real;
}

/* With a log, each target's first amounts form a linked list there, which one thread later sums without atomics. A head
 * has 32 bits, so that few bytes are touched at random and swept: whether the list is closed, its length, and its first
 * entry. A list is closed by the first amount that does not fit. That one and all later ones are pending, and go to the
 * accumulator once the rule has ended, so a crowded target is never one thread's work. */
enum { ENTRY_BITS = 28, MAX_ENTRY = (1 << ENTRY_BITS) - 1, MAX_LISTED = 7 };
#define CLOSED 0x80000000U

/* The link of a pending entry has the index of its total above these bits. */
enum { PENDING = 1, CLOSES = 2, ROLE_BITS = 2 };

static uint32_t length_of(uint32_t head) { return head >> ENTRY_BITS & MAX_LISTED; }
static uint32_t rest_of(const mc_logged_add *log, uint32_t head) {
    return (uint32_t)(log[head & MAX_ENTRY].link >> ROLE_BITS);
}

static int64_t target_of(const mc_logged_add *log, int64_t entry) { return (int64_t)(log[entry].link >> ROLE_BITS); }

void mc_log_real(mc_logged_add *log, int64_t entry, int64_t index, double amount) {
    log[entry] = (mc_logged_add){amount, (uint64_t)index << ROLE_BITS | PENDING};
}

/* Puts an entry in its target's list if it can. A failed exchange means that the list has grown or been closed, so
 * there are few. */
void mc_list_logged(mc_total *totals, uint32_t *heads, mc_logged_add *log, int64_t entry, bool may_list) {
    mc_logged_add own = log[entry];
    int64_t index = target_of(log, entry);
    uint32_t head = *(volatile uint32_t *)&heads[index];
    while (!(head & CLOSED)) {
        bool fits = may_list && length_of(head) < MAX_LISTED && entry <= MAX_ENTRY;
        uint32_t longer = (length_of(head) + 1) << ENTRY_BITS | (uint32_t)entry;
        uint32_t seen = compare_and_swap(&heads[index], head, fits ? longer : head | CLOSED);
        if (seen == head) {
            own.link = fits ? (uint64_t)head << ROLE_BITS : own.link | (length_of(head) ? CLOSES : 0);
            break;
        }
        head = seen;
    }
    log[entry] = own;
    if (own.link & PENDING) raise_if_lower(&totals[index].scale, scale_of(own.amount));
}

/* `number` is that of the entry among the adder's own. */
void mc_flag_if_pending(uint8_t *flags, int64_t adder, int32_t number, const mc_logged_add *log, int64_t entry) {
    uint64_t link = log[entry].link;
    if (link & PENDING) flags[adder] |= (uint8_t)(1 << number | (link & CLOSES ? MC_CLOSES_A_LIST : 0));
}

static uint64_t scale_of_list(const mc_logged_add *log, uint32_t head) {
    uint64_t scale = 0;
    MC_NOT_UNROLLED for (uint32_t left = length_of(head); left > 0; left--, head = rest_of(log, head)) {
        uint64_t own = scale_of(log[head & MAX_ENTRY].amount);
        if (own > scale) scale = own;
    }
    return scale;
}

/* The listed amounts could not be read while the rule ran. */
void mc_scale_closed_list(mc_total *totals, const uint32_t *heads, const mc_logged_add *log, int64_t entry) {
    int64_t index = target_of(log, entry);
    if (log[entry].link & CLOSES) raise_if_lower(&totals[index].scale, scale_of_list(log, heads[index]));
}

void mc_add_pending(mc_total *totals, const mc_logged_add *log, int64_t entry) {
    mc_add_real(totals, target_of(log, entry), log[entry].amount);
}

bool mc_has_logged(const uint32_t *heads, int64_t index) { return heads[index] != 0; }

/* A single amount is its own total, but that zero has no sign there and NaN no payload. */
double mc_logged_total(const mc_total *totals, int64_t index, const uint32_t *heads, const mc_logged_add *log) {
    uint32_t head = heads[index];
    mc_total total = head & CLOSED ? totals[index] : (mc_total){.scale = scale_of_list(log, head)};
    if (head >> ENTRY_BITS == 1) {
        double amount = log[head & MAX_ENTRY].amount;
        return amount == amount ? amount + 0.0 : __builtin_nan("");
    }
    MC_NOT_UNROLLED for (uint32_t left = length_of(head); left > 0; left--, head = rest_of(log, head)) {
        mc_total cut = in_pieces(log[head & MAX_ENTRY].amount, total.scale);
        for (int piece = 0; piece < 3; piece++) total.piece[piece] += cut.piece[piece];
    }
    return mc_real_total(&total, 0);
}

void mc_clear_logged(mc_total *totals, int64_t index, uint32_t *heads) {
    if (heads[index] & CLOSED) mc_clear_total(totals, index);
    heads[index] = 0;
}

/* For the CPU. Each of these prefetches what an adder or a target will need, and may be given one that has nothing. */
void mc_prefetch_head(const uint32_t *heads, const mc_logged_add *log, int64_t entry) {
    prefetch((const void *)((uintptr_t)heads + sizeof *heads * (uint64_t)target_of(log, entry)));
}

void mc_prefetch_total(const mc_total *totals, const mc_logged_add *log, int64_t entry) {
    prefetch((const void *)((uintptr_t)totals + sizeof *totals * (uint64_t)target_of(log, entry)));
}

void mc_prefetch_listed(const uint32_t *heads, int64_t index, const mc_logged_add *log, bool is_second) {
    prefetch(&log[(is_second ? rest_of(log, heads[index]) : heads[index]) & MAX_ENTRY]);
}

/* For `by: :max` and `by: :min`: the greatest key that has arrived, offset so that a cleared word is the least key. */
void mc_raise_extreme(uint64_t *extremes, int64_t index, int64_t key) {
    mc_raise_to(&extremes[index], (uint64_t)key ^ (uint64_t)INT64_MIN);
}

bool mc_has_extreme(const uint64_t *extremes, int64_t index) { return extremes[index] != 0; }
int64_t mc_extreme(const uint64_t *extremes, int64_t index) { return (int64_t)(extremes[index] ^ (uint64_t)INT64_MIN); }
void mc_clear_extreme(uint64_t *extremes, int64_t index) { extremes[index] = 0; }

static int64_t flipped(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

/* IEEE 754's totalOrder, in which -0.0 lies below 0.0, so that it cannot matter which of them arrives first. */
int64_t mc_total_order(double x) { return flipped((int64_t)(either){x}.bits); }
double mc_with_total_order(int64_t key) { return (either){.bits = (uint64_t)flipped(key)}.real; }
