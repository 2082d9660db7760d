/* Code sinking. A value that only a rarely taken branch uses is computed there.
 *
 *     c = load cell; if rarely then f(c)   =>   if rarely then c = load cell; f(c) */
#ifndef MC_PASSES_SINKING_H
#define MC_PASSES_SINKING_H

#include "ir/ir.h"

void sink_into_rare_branches(compilation *c, ir_kernel *kernel);

#endif
