/* Where agents are, and who is near them: in a continuous space, in a grid, or by a ref or a link. */
#ifndef MC_BUILTINS_SPACE_H
#define MC_BUILTINS_SPACE_H

#include "builtins/cells.h"
#include "builtins/table.h"
#include "lower/arithmetic.h"

/* space.c */
void each_near(lowering *L, const chain *near, visitor visit, void *data);

/* grids.c */
ir_node *cell_of(lowering *L, const variant *agent); /* where it stood when the rule began */
value *cell_position(lowering *L, int population,
                     ir_node *cell);          /* its centre if it is over a space, else its x, y, z */
ir_node *row_parity(lowering *L, point cell); /* 1 in an odd row */
/* To and from the units in which a grid measures; see measures_in_rows. */
point point_in_grid(lowering *L, const mc_population_description *grid, variant *where);
value *from_rows(lowering *L, point p);
value *cell_at_point(lowering *L, int grid, value *where);
value *random_cell(lowering *L, int grid);
point coordinates_of_cell(lowering *L, const mc_population_description *grid, ir_node *cell);

/* windows.c */
value *lower_grid_neighbors(lowering *L, call *c);
value *grid_within(lowering *L, int population, value *centre, const call *c, value *left_out);
int window_bound(lowering *L, const chain *window);
void each_in_window(lowering *L, const chain *window, visitor visit, void *data);
/* Whether it is a square window of cells, of which one can be drawn without a walk. */
bool is_box_of_cells(lowering *L, const chain *ch);
value *sample_of_box(lowering *L, const chain *window);
void each_cell_of_window(lowering *L, const chain *window, visitor visit, void *data); /* of a window of agents */
/* Likewise, but for a run of adjacent cells at a time, and only outside turns. */
typedef void (*run_visitor)(lowering *L, ir_node *first_cell, ir_node *last_cell, void *data);
void each_run_of_window(lowering *L, const chain *window, run_visitor visit, void *data);

/* id_order.c */
value *mark_by_order(lowering *L, value *cell, const call *neighbor, ir_node *wrapped);
void derive_wavefront(lowering *L, ir_kernel *kernel);

/* groups.c */
void group_bounds(lowering *L, const grouping *g, ir_node *key, ir_node **first, ir_node **end);
ir_node *members_in_groups(lowering *L, const grouping *g, ir_node *first_key, ir_node *last_key);
value *group_member(lowering *L, const grouping *g, ir_node *place);
/* A dynamic index takes one key at a time. */
void each_in_groups(lowering *L, const grouping *g, ir_node *first_key, ir_node *last_key, visitor visit, void *data);
enum { FROM, TO };                                        /* a link's first two fields */
bool has_symmetric_links(const lowering *L, int network); /* so that an agent may be at either end */
/* A member of the chain, for a link in that one of its network's groupings. Both numbers are ranks. */
value *seen_from_end(lowering *L, const chain *links, const grouping *g, ir_node *link, ir_node *other_end);
void each_link(lowering *L, const chain *links, visitor visit, void *data);

#endif
