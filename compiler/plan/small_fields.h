/* Finds the Integer fields that are likely to stay small, and the buffer for their values that do not. */
#ifndef MC_PLAN_SMALL_FIELDS_H
#define MC_PLAN_SMALL_FIELDS_H

#include "plan/state.h"

enum { MAX_SMALL_DIGITS = 7 };

/* For each field of each population, how many binary digits its values are likely to need. 0 for one that is no plain
 * Integer, may be negative, or may need more than MAX_SMALL_DIGITS. */
int **likely_digits(const planner *p);
/* Gives a field that has its place a buffer of escapes too; see mc_field. */
void add_escapes(planner *p, int population, int field);
/* How many values a record of that buffer has. */
int copies_of_escapes(const planner *p, const mc_field *field);

static inline bool is_among(const phase *ph, phase_list list) {
    for (int i = 0; i < list.count; i++)
        if (list.items[i] == ph) return true;
    return false;
}

#endif
