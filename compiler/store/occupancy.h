/* Occupancy counts: how many members of a grouping each cell of a grid holds, for each combination of the values of
 * some enum and boolean fields. They serve the queries that need no more, in place of the grouping's lists.
 * kernels/algorithms/occupancy.c has their layout.
 *
 *     field group: %i[red blue], ill: :bool   =>   4 counters for each cell, at group + 2 * ill */
#ifndef MC_STORE_OCCUPANCY_H
#define MC_STORE_OCCUPANCY_H

#include "store/store.h"

enum { MAX_COUNTED_FIELDS = 4 };

/* In ascending order. */
typedef struct {
    int fields[MAX_COUNTED_FIELDS], count;
} counted_fields;

typedef struct occupancy {
    const grouping *of;
    counted_fields by;
    int values; /* counters for each cell: a power of two */
    int counters, excess;
    const struct neighbor_counts *around; /* NULL, but for those of store/neighbor_counts.h */
} occupancy;

/* Whether the grouping is by the cell in which a member stands, as that of an occupancy must be. */
bool is_by_cell(const store *s, const grouping *g);
/* How many values a field can have if it is a boolean or an enum; else 0. */
int values_of_field(const store *s, int population, int field);
/* The number of combinations of the fields' values, which may be less than an occupancy's `values`. */
int combinations_of(const store *s, int population, counted_fields by);
/* NULL if the counters would take too much memory. */
const occupancy *store_occupancy(store *s, const grouping *g, counted_fields by);
/* The combination of these stored values, which are in the order of the fields. */
ir_node *combination_with(const store *s, ir_builder *b, const occupancy *o, ir_node *const *stored);
ir_node *first_counter_of(ir_builder *b, const occupancy *o, ir_node *cell);
/* The members that `count` counters of one cell stand for. */
ir_node *count_in_cell(ir_builder *b, const occupancy *o, ir_node *first_counter, int count);
/* Likewise for the running cell, from its counter `first` on, if it has two or four. */
ir_node *count_in_own_cell(ir_builder *b, const occupancy *o, int first, int count);

#endif
