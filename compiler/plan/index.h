/* The derived indexes: the sort by cell (index.c), its coarse positions (prefilter.c), lists by key (grouping.c),
 * counts by cell (occupancy.c) and those that turns keep up to date (dynamic_indexes.c). */
#ifndef MC_PLAN_INDEX_H
#define MC_PLAN_INDEX_H

#include "plan/layout.h"

/* The first declares the buffers, and the second, once the phases are bound, adds the kernels. */
void declare_index(planner *p, int population);
void plan_index(planner *p, int population);
void add_cell_count(planner *p, ir_builder *b, int population, ir_node *const *at); /* of the running agent */
ir_node *cells_in_index(const planner *p, ir_builder *b, int population);           /* how many */
ir_node *cell_of_slot(const planner *p, ir_builder *b, int population, ir_node *slot);

void choose_prefilters(planner *p, const phase *ph);
void add_coarseness(planner *p, ir_builder *b, int population);
void add_coarse_position(planner *p, ir_builder *b, int population, ir_node *const *at, ir_node *slot);

/* A member's key, which is -1 for nil and for the dead, and what orders it within its group before its rank does. */
ir_node *key_in_grouping(const planner *p, ir_builder *b, const grouping *g, ir_node *slot);
ir_node *stored_key(const planner *p, ir_builder *b, const grouping *g, ir_node *slot); /* also for the dead */
ir_node *order_in_grouping(const planner *p, ir_builder *b, const grouping *g, ir_node *slot);

void plan_grouping(planner *p, const grouping *g);
/* For a grouping whose keys have been counted and scanned: what each member does next, and the kernels that follow. */
void enter_bucket(ir_builder *b, const grouping *g, ir_node *rank, ir_node *key);
void add_listing_by_bucket(planner *p, op_list *ops, const char *name, const grouping *g);
/* For one that has buckets but is not large. `size` is MC_GROUP_CHUNK or MC_LARGE_GROUP - 1. */
ir_node *has_groups_over(ir_builder *b, const grouping *g, int size);
/* The first of the places first...end of its list whose member has at least this rank, or `end`. */
ir_node *place_of_rank(ir_builder *b, const grouping *g, ir_node *first, ir_node *end, ir_node *rank);

/* The cells for which a grouping has lists, where that is not all of them; see marked_cells.c. */
typedef struct marked_cells {
    const grouping *of;
    int marks;                    /* the buffer with a bit for each cell */
    tally words;                  /* of the marks in each of its words */
    tally keys;                   /* in place of the grouping's own */
    const struct semi_join *join; /* if not NULL, it takes the place of the last three */
} marked_cells;

/* The lists of a grouping for only those cells in which one population stands; see semi_joins.c. */
typedef struct semi_join {
    const grouping *of;
    int askers;
    int marks, table, runs, used, next, list; /* buffers; see kernels/algorithms/semi_join.c */
    phase_list users;
} semi_join;

typedef LIST(semi_join *) join_list;

/* One for each population that asks, or none if they could not serve all rules. */
join_list declare_semi_joins(planner *p, const grouping *g);
void plan_semi_join(planner *p, semi_join *j);
bool uses_join(const phase *ph, const semi_join *j);

bool is_start_in(const grouping *g, const ir_node *node); /* whether it looks up where a key's members begin */
/* If not NULL, the phases, which are bound, now read the lists through the marks. Or it fills in `joins`, to plan. */
const marked_cells *choose_marks(planner *p, const grouping *g, join_list *joins);
void plan_marks(planner *p, const marked_cells *m, const char *name);
ir_node *number_of_cell(ir_builder *b, const marked_cells *m, ir_node *cell); /* or -1 */

/* The first comes once all phases are lowered, and before the layout. */
void choose_occupancies(planner *p);
void plan_occupancy(planner *p, const struct occupancy *o);
bool writes_key_of(const phase *ph, const struct occupancy *o);
bool changes_counts(const phase *ph, const struct occupancy *o); /* without keeping them up to date */

/* The first is for a turn of the index's rule, and the second comes after all other indexes are planned. */
void note_sources(planner *p, phase *ph, const struct dynamic_index *index);
void plan_dynamic_index(planner *p, const struct dynamic_index *index);

#endif
