/* Guesses the range of the integers that a kernel stores, from guesses about what it reads. Unlike passes/ranges.c it
 * uses the conditions under which a value is computed, and it need not be sound: only speed may depend on it.
 *
 *     n in 0..127; store (n == 0 ? n : n - 1)   =>   0..126 */
#ifndef MC_PASSES_LIKELY_RANGES_H
#define MC_PASSES_LIKELY_RANGES_H

#include "ir/ir.h"

typedef struct {
    ir_range (*range_read)(const ir_node *load_or_input, void *data);
    void (*note_store)(const ir_node *store, ir_range stored, void *data);
    void *data;
} range_guesser;

void guess_stored_ranges(compilation *c, const ir_kernel *kernel, range_guesser guesser);

#endif
