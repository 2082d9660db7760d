/* The values of an Integer field that is stored in fewer bits than it may need; see mc_field.escapes. For kernels and
 * for the host.
 *
 * Each agent has a code, which is a byte or a number in bit planes. One whose top bit is clear is the value itself.
 * Otherwise its lowest bit is an index into the agent's record of escapes, which has room for `copies` values. Under
 * double buffering only the codes are swapped, so a new value goes to the copy that the old code does not name. */
#ifndef MC_KERNELS_NARROW_FIELDS_H
#define MC_KERNELS_NARROW_FIELDS_H

#include "mascuda_program.h"

enum { MC_BYTE_ESCAPE = 128 };

/* The top bit of a code. */
static inline int32_t mc_escape_for(mc_planes planes) {
    return planes.count > 0 ? 1 << (planes.count - 1) : MC_BYTE_ESCAPE;
}

static inline int32_t mc_value_of_code(int32_t code, int32_t escape, const int32_t *escapes, int32_t copies,
                                       int64_t slot) {
    return __builtin_expect(code < escape, 1) ? code : escapes[slot * copies + (code & (copies - 1))];
}

static inline bool mc_is_own_code(int32_t value, int32_t escape) {
    return __builtin_expect((uint32_t)value < (uint32_t)escape, 1);
}

#endif
