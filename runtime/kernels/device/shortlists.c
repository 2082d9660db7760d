/* Lists the staged members that may lie within one agent's radius; see codegen/lanes/shortlists.c. */
#ifndef __NVPTX__
#include "../shortlists.h"

#include "eights.h"
#include "window.h"

/* What matters lies within 1 of the middle on each axis, so all roundings together are far below this. */
#define MARGIN 0x1p-16F

/* For each byte, the numbers of its bits that are set: lowest first, a byte each. */
#define PLACE(m, b) ((uint64_t)(((m) >> (b) & 1) * (b)) << 8 * __builtin_popcount((m) & ((1 << (b)) - 1)))
#define ROW(m) (PLACE(m, 1) | PLACE(m, 2) | PLACE(m, 3) | PLACE(m, 4) | PLACE(m, 5) | PLACE(m, 6) | PLACE(m, 7))
#define ROWS_4(m) ROW(m), ROW((m) + 1), ROW((m) + 2), ROW((m) + 3)
#define ROWS_16(m) ROWS_4(m), ROWS_4((m) + 4), ROWS_4((m) + 8), ROWS_4((m) + 12)
#define ROWS_64(m) ROWS_16(m), ROWS_16((m) + 16), ROWS_16((m) + 32), ROWS_16((m) + 48)
static const uint64_t SET_BITS[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

#define CHUNK_OF(array) (((const eight_floats *)(array))[chunk])

/* |m - c|^2 <= r^2 is tested as |m|^2 - 2 c.m <= r^2 - |c|^2, which takes one operation an axis. The member at the
 * place `left_out` is never listed. Returns the length of the list. */
INLINE int32_t mc_shortlist(mc_stage *stage, uint32_t chunks, int32_t axes, const float *centre, float radius,
                            uint32_t left_out, int32_t *list) {
    eight_floats x = -2 * centre[0], y = -2 * centre[1], z = axes > 2 ? -2 * centre[2] : 0;
    eight_floats most = radius * radius + MARGIN - (x * x + y * y + z * z) / 4;
    float kept = stage->squares[left_out];
    stage->squares[left_out] = __builtin_inff();
    int32_t *end = list;
#pragma clang loop unroll(disable)
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        eight_floats measure = __builtin_elementwise_fma(x, CHUNK_OF(stage->along[0]), CHUNK_OF(stage->squares));
        measure = __builtin_elementwise_fma(y, CHUNK_OF(stage->along[1]), measure);
        if (axes > 2) measure = __builtin_elementwise_fma(z, CHUNK_OF(stage->along[2]), measure);
        uint32_t near = MC_BITS_OF(measure <= most);
        eight_integers places = __builtin_convertvector(((const eight_bytes *)SET_BITS)[near], eight_integers);
        *(eight_integers *)end = places + stage->first_slot[chunk];
        end += __builtin_popcount(near);
    }
    stage->squares[left_out] = kept;
    return (int32_t)(end - list);
}

/* Fills a list up with slot 0, which can always be read. Most are short of the longest by less than two chunks. */
INLINE void mc_pad_shortlist(int32_t *list, uint32_t length, uint32_t longest) {
#pragma clang loop unroll(disable)
    do {
        *(eight_integers *)(list + length) = *(eight_integers *)(list + length + MC_CHUNK) = 0;
        length += 2 * MC_CHUNK;
    } while (length < longest);
}
#endif
