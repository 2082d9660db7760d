/* The frontier of a rule under `until_stable:`: a queue of the agents that are due in a pass, because something that
 * they read has changed in the one before. A bit for each agent keeps it from being queued twice.
 *
 * The queue has segments, to which agents go by a hash of their slot. That spreads the atomics, and gives each block an
 * even share. It has room for an eighth of the agents. If a segment overflows, the next pass takes all agents, which
 * is then about as quick. The buffer has a byte for each agent, and holds the queues of two passes. */
#include "kernels/algorithms/frontier.h"
#include "kernels/arch/arch.h"

enum { SEGMENTS = MC_MAX_SEGMENTS(MC_IS_GPU), SPACING = MC_MAX_SEGMENTS(1) / SEGMENTS };
enum { RETRY = 4 };
enum { ADJACENT_AGENTS = 4 }; /* that go to one segment */

static uint32_t segments_for(uint32_t agents) {
    uint32_t wanted = (agents + MC_AGENTS_IN_SEGMENT - 1) / MC_AGENTS_IN_SEGMENT;
    return wanted < SEGMENTS ? wanted : SEGMENTS;
}

static uint32_t room_in_segment(uint32_t agents) { return agents / 8 / segments_for(agents); }

static uint32_t start_of_segment(uint32_t agents, uint32_t segment, int32_t pass) {
    return (2 * segment + (uint32_t)(pass & 1)) * room_in_segment(agents);
}

static int32_t *length_of_segment(mc_frontier *f, uint32_t segment, int32_t pass) {
    return &f->lengths[pass & 1][(uint64_t)segment * SPACING];
}

bool mc_is_listed(const mc_frontier *f, int32_t pass) { return pass > 0 && !f->overflowed[pass & 1]; }

/* The block's places in the queue, or else its slots: the first, and in the upper half the end. */
uint64_t mc_share_of_frontier(mc_frontier *f, uint32_t agents, uint32_t block, int32_t pass) {
    if (block >= segments_for(agents)) return 0;
    if (mc_is_listed(f, pass)) {
        uint64_t first = start_of_segment(agents, block, pass);
        return first | (first + (uint32_t)*length_of_segment(f, block, pass)) << 32;
    }
    uint64_t each = (agents / segments_for(agents) | (MC_AGENTS_IN_SEGMENT / 8 - 1)) + 1, end = (block + 1) * each;
    return block * each | (end < agents ? end : agents) << 32;
}

uint32_t mc_due_at(const uint32_t *queue, uint32_t place, bool is_listed) { return is_listed ? queue[place] : place; }

/* While the queue keeps overflowing, only one pass in RETRY tries to fill it. */
void mc_empty_next_segment(mc_frontier *f, uint32_t block, int32_t pass) {
    *length_of_segment(f, block, pass + 1) = 0;
    if (block == 0) f->overflowed[(pass + 1) & 1] = pass > RETRY && pass % RETRY && !mc_is_listed(f, pass);
}

/* All who are due run in the same launch, so any of them may clear the others' bits. */
void mc_clear_due(uint32_t *due, int64_t slot) { due[slot / 32] = 0; }

#define DEFINE_COMMIT(word)                                                                                            \
    static inline __attribute__((always_inline)) word commit_##word(void *to, const void *from, int64_t bytes) {       \
        word changes = 0;                                                                                              \
        for (int64_t i = 0; i < bytes / (int64_t)sizeof(word); i++) {                                                  \
            word difference = ((word *)to)[i] ^ ((const word *)from)[i];                                               \
            if (difference) ((word *)to)[i] ^= difference;                                                             \
            changes |= difference;                                                                                     \
        }                                                                                                              \
        return changes;                                                                                                \
    }
DEFINE_COMMIT(uint8_t)
DEFINE_COMMIT(uint32_t)
DEFINE_COMMIT(uint64_t)

/* Makes a record equal to that of the second buffer, and returns whether any bit differed. */
__attribute__((always_inline)) bool mc_commit_record(char *to, const char *from, int64_t slot, int64_t bytes) {
    to += slot * bytes;
    from += slot * bytes;
    if (bytes % 8 == 0) return commit_uint64_t(to, from, bytes);
    return bytes % 4 == 0 ? commit_uint32_t(to, from, bytes) : commit_uint8_t(to, from, bytes);
}

bool mc_has_overflowed(const volatile mc_frontier *f, int32_t pass) { return f->overflowed[(pass + 1) & 1]; }
void mc_overflow(volatile mc_frontier *f, int32_t pass) { f->overflowed[(pass + 1) & 1] = true; }

void mc_make_due(mc_frontier *f, uint32_t *due, uint32_t *queue, uint32_t agents, int32_t pass, uint32_t slot) {
    uint32_t bit = 1U << slot % 32;
    if (*(volatile uint32_t *)&due[slot / 32] & bit || set_bits(&due[slot / 32], bit) & bit) return;
    uint32_t segment = high_word(slot / ADJACENT_AGENTS * 0x9E3779B9U, segments_for(agents));
    uint32_t place = (uint32_t)mc_fetch_add(length_of_segment(f, segment, pass + 1), 1);
    if (place < room_in_segment(agents)) queue[start_of_segment(agents, segment, pass + 1) + place] = slot;
    else mc_overflow(f, pass);
}
