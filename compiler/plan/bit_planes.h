/* Fields of a grid that are stored as bit planes (see mc_planes), and the bit-sliced kernels that work on them. */
#ifndef MC_PLAN_BIT_PLANES_H
#define MC_PLAN_BIT_PLANES_H

#include "passes/bit_slicing/circuit.h"
#include "plan/coarsening.h"
#include "plan/state.h"

typedef LIST(ir_kernel) kernel_list;

/* Decides which fields have planes. `reductions` are those of metrics and `stop_when` that have no kernel yet. */
void choose_bit_planes(planner *p, kernel_list reductions);
/* Gives those fields their buffers. */
void lay_out_planes(planner *p, int population);
/* Emits a copy of the item's value to the second buffer, if this one holds planes. */
bool copy_planes(planner *p, ir_builder *b, int buffer);
/* NULL unless the kernel runs over the cells of a grid with planes. */
const coarsening_plan *plan_bit_slicing(const planner *p, const planned_kernel *kernel);

#endif
