/* Where a cell's bits lie in a field that is stored as bit planes; see mc_planes. For kernels and for the host. */
#ifndef MC_KERNELS_BIT_PLANES_H
#define MC_KERNELS_BIT_PLANES_H

#include "kernels/state.h"
#include "mascuda_program.h"

enum { MC_CELLS_IN_WORD = 32 };

/* A cell's bit in the first plane. Each further plane is `words` words on. */
typedef struct {
    uint64_t word;
    uint32_t bit;
} mc_bit_place;

static inline mc_bit_place mc_place_in_planes(mc_planes planes, int64_t slot) {
    uint32_t row = (uint32_t)slot / (uint32_t)planes.width, x = (uint32_t)slot % (uint32_t)planes.width;
    uint64_t first_of_row = (uint64_t)row * (uint32_t)planes.count * (uint32_t)planes.words;
    return (mc_bit_place){first_of_row + x / MC_CELLS_IN_WORD, x % MC_CELLS_IN_WORD};
}

/* Generated code passes planes as one constant, which is 0 for none. */
static inline int64_t mc_layout_of_planes(mc_planes planes) {
    return (int64_t)planes.count << 59 | (int64_t)planes.words << 32 | planes.width;
}

static inline mc_planes mc_planes_of_layout(int64_t layout) {
    return (mc_planes){(int32_t)(layout >> 59), (int32_t)layout, (int32_t)(layout >> 32) & ((1 << 27) - 1)};
}

/* The size of the records that give a buffer with one for each tile of cells room for all rows. */
static inline int64_t mc_plane_bytes_in_tile(mc_planes planes) {
    return 4 * (((int64_t)planes.count * planes.words * MC_SCAN_TILE + planes.width - 1) / planes.width);
}

static inline int32_t mc_value_in_planes(const uint32_t *words, mc_planes planes, int64_t slot) {
    mc_bit_place at = mc_place_in_planes(planes, slot);
    uint32_t value = 0;
    for (int32_t plane = 0; plane < planes.count; plane++, at.word += (uint32_t)planes.words)
        value |= (words[at.word] >> at.bit & 1) << plane;
    return (int32_t)value;
}

#endif
