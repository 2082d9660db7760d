/* Loop idiom recognition for searches along a row of a grid. If an iteration does nothing while its cell's occupancy
 * counters are 0, the loop can start at the first cell that is not empty, which takes one load for 16 counters.
 *
 *     for d in 1..6: exit if count(x + d) > 0   =>   for d in 1 + empty_run(x + 1, 6)..6: exit if count(x + d) > 0 */
#ifndef MC_PASSES_EMPTY_CELLS_H
#define MC_PASSES_EMPTY_CELLS_H

#include "ir/ir.h"

/* Needs ranges, and leaves code to be simplified. */
void skip_empty_cells(compilation *c, ir_kernel *kernel);

#endif
