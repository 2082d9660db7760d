/* The pass pipelines that a kernel of the user's code goes through. Their lists are in pipelines.c.
 *
 * With `dump_after=NAME` among the knob settings, `--emit ir` shows each kernel after every run of that pass in place
 * of the final IR. The name `lower` shows the passes' input, and `all` every step:
 *
 *     MASCUDA_KNOBS=dump_after=peephole mascudac life --emit ir */
#ifndef MC_PASSES_PIPELINES_H
#define MC_PASSES_PIPELINES_H

#include "passes/passes.h"

/* Replaces one query that hoisting has left by a lookup of results that are computed once, or returns false. */
typedef bool (*query_sharer)(ir_kernel *kernel, void *data);
/* Straight after lowering, while loads and stores still name fields. `share` may be NULL. */
void optimise_lowered(compilation *c, ir_kernel *kernel, reduction_adopter adopt, query_sharer share, void *data);
/* The same for a kernel that computes such results. */
void optimise_generated(compilation *c, ir_kernel *kernel);
/* Once fields have been bound to buffers. */
void optimise_bound(compilation *c, ir_kernel *kernel);
/* After that, for a kernel without loops over many agents that has been changed or copied. It rounds as before. */
void optimise_again(compilation *c, ir_kernel *kernel);
/* Likewise, for the body of one turn that is to run serially. */
void optimise_serial_turn(compilation *c, ir_kernel *turn);
/* Fills in a specialised body and shrinks its box. Returns false if the kernel can have none. */
bool build_specialised_body(compilation *c, const ir_kernel *kernel, ir_guesses guesses,
                            const mc_population *populations, ir_specialised_body *out);

/* For code that has been put together from parts that are optimised already. */
void optimise_copy(compilation *c, ir_kernel *kernel);

#endif
