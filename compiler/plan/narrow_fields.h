/* Integer fields that are stored as bytes, because their values are likely to be small; see mc_field.escapes. */
#ifndef MC_PLAN_NARROW_FIELDS_H
#define MC_PLAN_NARROW_FIELDS_H

#include "plan/state.h"

/* Gives their buffers to such fields, among those that have none yet. */
void lay_out_narrow_fields(planner *p);
/* The kernel, or a copy of it that reads and writes only the bytes, and has a check where that would not do. */
ir_kernel assuming_no_escapes(const planner *p, const ir_kernel *kernel);
/* Has the kernel make a call for each value of a field that has escapes or bit planes. */
void call_for_narrow_fields(const planner *p, ir_kernel *kernel);

#endif
