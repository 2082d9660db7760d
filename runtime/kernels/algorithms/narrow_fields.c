/* Reads and writes one agent's value of a field that is stored as bit planes or has escapes, for code that is neither
 * bit-sliced nor assumes the value to be small. `layout` is from mc_layout_of_planes. */
#include "kernels/narrow_fields.h"
#include "kernels/arch/arch.h"
#include "kernels/bit_planes.h"

int32_t mc_load_bits(const uint32_t *words, int64_t layout, int64_t slot) {
    return mc_value_in_planes(words, mc_planes_of_layout(layout), slot);
}

/* Other threads change the other bits of these words, but never this cell's. So adding the difference cannot carry. */
void mc_store_bits(uint32_t *words, int64_t layout, int64_t slot, uint32_t value) {
    mc_planes planes = mc_planes_of_layout(layout);
    mc_bit_place at = mc_place_in_planes(planes, slot);
    for (int32_t plane = 0; plane < planes.count; plane++, at.word += (uint32_t)planes.words) {
        uint32_t change = (value >> plane & 1) - (*(volatile uint32_t *)&words[at.word] >> at.bit & 1);
        if (change) mc_fetch_add((int32_t *)&words[at.word], (int32_t)(change << at.bit));
    }
}

static int32_t code_at(const void *codes, int64_t layout, int64_t slot) {
    return layout ? mc_load_bits(codes, layout, slot) : ((const uint8_t *)codes)[slot];
}

int32_t mc_load_narrow(const void *codes, int64_t layout, int64_t slot, const int32_t *escapes, int32_t copies) {
    int32_t escape = mc_escape_for(mc_planes_of_layout(layout));
    return mc_value_of_code(code_at(codes, layout, slot), escape, escapes, copies, slot);
}

/* `old` has the codes that others may still read. */
void mc_store_narrow(void *codes, int64_t layout, int64_t slot, int32_t *escapes, int32_t copies, int32_t value,
                     const void *old) {
    int32_t escape = mc_escape_for(mc_planes_of_layout(layout)), code = value;
    if (!mc_is_own_code(value, escape)) {
        code = escape + (copies > 1 && code_at(old, layout, slot) == escape);
        escapes[slot * copies + code - escape] = value;
    }
    if (layout) mc_store_bits(codes, layout, slot, (uint32_t)code);
    else ((uint8_t *)codes)[slot] = (uint8_t)code;
}
