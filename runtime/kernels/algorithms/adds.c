/* Reproducible sums for `add`, in a fixed-point accumulator: a total does not depend on the order in which amounts
 * arrive. An amount is cut into pieces of 32 bits, and each piece is added atomically to a word of 64. Floats are first
 * scaled to the largest amount that their target receives, and keep 96 bits below it. That takes two passes over the
 * amounts: either two runs of the rule, or one run that stores them. */
#include "kernels/algorithms/adds.h"
#include "kernels/algorithms/block_steps.h"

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

static void add_at_scale(mc_total *total, double amount, uint64_t scale) {
    mc_total cut = in_pieces(amount, scale);
    for (int piece = 0; piece < 3; piece++) add_piece(total, piece, cut.piece[piece]);
}

void mc_add_real(mc_total *totals, int64_t index, double amount) {
    add_at_scale(&totals[index], amount, totals[index].scale);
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

/* Adds in one run. The rule appends each amount to the bucket of its total's tile, which touches little memory at
 * random. A block then takes each bucket, and links each total's amounts into a list, which one thread later sums
 * without atomics. A list that would be long is closed, and all its amounts go to the accumulator. So do those of a
 * total for which an amount found the bucket full. Such an amount waits in its adder's log.
 *
 * A head says whether the list is closed, its length, and its first entry. */
enum { TILE = MC_SCAN_TILE, LENGTH_SHIFT = 16, MAX_LISTED = 8 };
#define CLOSED 0x80000000U

static uint32_t length_of(uint32_t head) { return head >> LENGTH_SHIFT; }

/* `entry` is the adder's own, in the log and among its flags. A GPU takes as long for a load at random as for an
 * atomic, so counts are read first only once some bucket is full. Stale values only cost an atomic. */
void mc_bucket_add(mc_total *totals, int64_t index, double amount, mc_bucket *buckets, mc_logged_add *log,
                   uint8_t *flags, int64_t entry) {
    mc_bucket *bucket = &buckets[(uint64_t)index / TILE];
    bool is_any_full = buckets->is_any_full;
    int32_t place = is_any_full && bucket->count >= TILE ? TILE : mc_fetch_add(&bucket->count, 1);
    if (place < TILE) {
        uint64_t bits = (either){amount}.bits;
        /* As a vector, so that it is one store. */
        *(uint32x4 *)&bucket->entries[place] =
            (uint32x4){(uint32_t)bits, (uint32_t)(bits >> 32), (uint32_t)index % TILE};
        prefetch((const char *)&bucket->entries[place] + 64);
        return;
    }
    if (!is_any_full) buckets->is_any_full = true;
    log[entry] = (mc_logged_add){amount, index};
    flags[entry] = true;
    raise_if_lower(&totals[index].scale, scale_of(amount));
}

void mc_add_logged(mc_total *totals, const mc_logged_add *log, int64_t entry) {
    mc_add_real(totals, log[entry].index, log[entry].amount);
}

/* A failed exchange means that the list has grown or been closed, so there are few. Returns whether it is closed. */
static bool join_list(uint32_t *head, mc_bucketed_add *entries, uint32_t entry) {
    for (uint32_t old = MC_IS_GPU ? 0 : *head, seen; old != CLOSED; old = seen) {
        uint32_t longer = length_of(old) < MAX_LISTED ? (length_of(old) + 1) << LENGTH_SHIFT | entry : CLOSED;
        seen = MC_IS_GPU ? compare_and_swap(head, old, longer) : (*head = longer, old);
        if (seen != old) continue;
        if (old) entries[entry].rest = old;
        return longer == CLOSED;
    }
    return true;
}

/* All threads of a block call it together. `all` counts the totals of all tiles. If `is_cached`, the heads are built in
 * `cache`. It leaves the bucket's count at 0. */
MC_INLINED_ON_GPU void mc_list_bucket(mc_total *totals, uint32_t *all_heads, mc_bucket *buckets, int64_t tile,
                                      int64_t all, bool is_cached, uint32_t *cache) {
    mc_bucketed_add *entries = buckets[tile].entries;
    uint32_t count = lesser((uint32_t)buckets[tile].count, TILE);
    if (!count) return;
    bool is_full = count == TILE, has_closed = false;
    uint32_t totals_here = all - tile * TILE < TILE ? (uint32_t)(all - tile * TILE) : TILE;
    uint32_t *heads = is_cached ? cache : all_heads + tile * TILE;
    totals += tile * TILE;
#if MC_IS_GPU
    if (mc_thread_number() >= MC_BUCKET_THREADS) count = totals_here = 0;
#else
    for (uint32_t i = 0; count >= TILE / 16 && i < totals_here; i += 16) prefetch(heads + i);
#endif
    if (is_full || is_cached) {
        EACH_OF(i, 0, totals_here, MC_BUCKET_THREADS) heads[i] = is_full && totals[i].scale ? CLOSED : 0;
        synchronise();
    }
    EACH_OF(i, 0, count, MC_BUCKET_THREADS) has_closed |= join_list(&heads[entries[i].place], entries, i);
#if MC_IS_GPU
    has_closed = mc_any_in_block(has_closed);
#endif
    buckets[tile].count = 0;
    if (is_full) buckets->is_any_full = false;
    EACH_OF(i, 0, is_cached ? totals_here : 0, MC_BUCKET_THREADS) all_heads[tile * TILE + i] = cache[i];
    for (int pass = 0; has_closed && pass < 2; pass++) {
        EACH_OF(i, 0, count, MC_BUCKET_THREADS) {
            mc_total *total = &totals[entries[i].place];
            if (*(volatile uint32_t *)&heads[entries[i].place] != CLOSED) continue;
            if (pass == 0) raise_if_lower(&total->scale, scale_of(entries[i].amount));
            else add_at_scale(total, entries[i].amount, *(volatile uint64_t *)&total->scale);
        }
        synchronise();
    }
}

bool mc_has_list(const uint32_t *heads, int64_t index) { return heads[index] != 0; }

static const mc_bucketed_add *first_of(const mc_bucket *buckets, int64_t index, uint32_t head) {
    return &buckets[(uint64_t)index / TILE].entries[head % TILE];
}

static mc_total sum_of_list(const mc_bucket *buckets, int64_t index, uint32_t head) {
    mc_total total = {0};
    MC_NOT_UNROLLED for (uint32_t at = head, left = length_of(head); left > 0; left--) {
        uint64_t scale = scale_of(first_of(buckets, index, at)->amount);
        if (scale > total.scale) total.scale = scale;
        at = first_of(buckets, index, at)->rest;
    }
    MC_NOT_UNROLLED for (uint32_t at = head, left = length_of(head); left > 0; left--) {
        mc_total cut = in_pieces(first_of(buckets, index, at)->amount, total.scale);
        for (int piece = 0; piece < 3; piece++) total.piece[piece] += cut.piece[piece];
        at = first_of(buckets, index, at)->rest;
    }
    return total;
}

/* One amount, or two whose exponents are near, lose no bits to the scale. Their own sum is then the total, but that
 * zero has no sign there and NaN no payload. */
double mc_listed_total(const mc_total *totals, int64_t index, const uint32_t *heads, const mc_bucket *buckets) {
    uint32_t head = heads[index];
    if (length_of(head) <= 2) {
        const mc_bucketed_add *first = first_of(buckets, index, head);
        double x = first->amount, y = length_of(head) == 2 ? first_of(buckets, index, first->rest)->amount : 0.0;
        bool is_exact = y == 0 || scale_of(x) + SPARE_BITS - scale_of(y) <= (uint64_t)2 * SPARE_BITS;
        double sum = x + y + 0.0;
        if (is_exact && sum == sum) return sum;
    }
    mc_total total = head == CLOSED ? totals[index] : sum_of_list(buckets, index, head);
    return mc_real_total(&total, 0);
}

void mc_clear_list(mc_total *totals, int64_t index, uint32_t *heads) {
    if (heads[index] == CLOSED) mc_clear_total(totals, index);
    heads[index] = 0;
}

/* For the CPU. The entry may be a stale one. */
void mc_prefetch_total(const mc_total *totals, const mc_logged_add *log, int64_t entry) {
    prefetch(&totals[log[entry].index]);
}

void mc_prefetch_list(const uint32_t *heads, int64_t index, const mc_bucket *buckets) {
    prefetch(first_of(buckets, index, heads[index]));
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
