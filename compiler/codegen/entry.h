/* How a kernel is called: its parameters, a GPU's launch bounds, and the CPU's loop over blocks. */
#ifndef MC_ENTRY_H
#define MC_ENTRY_H

#include "codegen/generator.h"

static inline const mc_kernel *shape_of(const codegen *g) { return &g->plan->program.kernels[g->number]; }

static inline bool takes_block_number(const codegen *g) { return !g->gpu || g->is_member; }

/* Makes the function for one block the current one, and its parameters the buffers. */
void declare_kernel_function(codegen *g);

/* Adds the function that calls the current one for a range of blocks. */
void emit_host_entry(codegen *g);

#endif
