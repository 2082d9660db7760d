/* Value speculation on params. One that bounds a loop or a window seldom changes, so code may assume its first value
 * behind a guard. */
#ifndef MC_LOWER_LIKELY_H
#define MC_LOWER_LIKELY_H

#include "lower/state.h"

/* The constant that an integer is while all params have their likely values, or NULL if it depends on more. */
ir_node *likely_value(lowering *L, ir_node *x);

#endif
