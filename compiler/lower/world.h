/* Grids, and the ways in which a rule acts beyond its own fields. */
#ifndef MC_LOWER_WORLD_H
#define MC_LOWER_WORLD_H

#include "lower/collection.h"

/* The `detail` of a K_REF that knows more than its slot. */
extern char LINK_OUT[], LINK_IN[]; /* a link seen from one end; a second part is the rank of the other */
extern char VISITED_CELL[];        /* in a rule in id order: one that has its new value */
extern char UNVISITED_CELL[];      /* likewise: one that still has the old */

static inline const mc_population_description *population_at(const lowering *L, int population) {
    return &L->model->populations[population];
}

static inline bool is_kind(const lowering *L, const variant *v, mc_kind wanted) {
    return is_of(v, AGENTS) && population_at(L, v->shape->size)->kind == wanted;
}

typedef struct {
    ir_node *at[MC_MAX_AXES];
} point;

/* space.c */
point coordinates_of(lowering *L, const value *v);
point point_from(lowering *L, variant *v, const mc_extent *extent); /* a number or vector; wraps it */

/* grids.c */
int grid_of(const lowering *L, const variant *agent); /* that it is in or a cell of, or MC_NONE */
ir_node *cell_of(lowering *L, const variant *agent);  /* where it stood when the rule began */
value *cell_position(lowering *L, int population,
                     ir_node *cell); /* its centre if it is over a space, else its x, y, z */
value *cell_at_point(lowering *L, int grid, value *where);
value *random_cell(lowering *L, int grid);
int cell_count(const mc_population_description *grid);
int64_t cells_along(const mc_population_description *grid, int axis);
ir_node *kept_below(ir_builder *b, ir_node *x, int64_t count);
point coordinates_of_cell(lowering *L, const mc_population_description *grid, ir_node *cell);
ir_node *cell_with(ir_builder *b, const mc_population_description *grid, point p);
extern const method CELL_METHODS[], OVER_METHODS[], IN_GRID_METHODS[], GRID_METHODS[];

/* windows.c */
value *lower_grid_neighbors(lowering *L, call *c);
value *grid_within(lowering *L, int population, value *centre, value *radius, value *left_out);
void each_in_window(lowering *L, const chain *window, visitor visit, void *data);

/* ordered.c */
value *mark_by_order(lowering *L, value *cell, const call *neighbor, ir_node *wrapped);
void note_read(lowering *L, const variant *agent, int field);
void derive_wavefront(lowering *L, ir_kernel *kernel);

/* groups.c */
const grouping *cell_members(lowering *L, int grid, int population); /* or NULL */
value *group_value(lowering *L, const grouping *g, ir_node *key);
void group_bounds(lowering *L, const grouping *g, ir_node *key, ir_node **first, ir_node **end);
value *group_member(lowering *L, const grouping *g, ir_node *place);
void each_in_groups(lowering *L, const grouping *g, ir_node *first_key, ir_node *last_key, visitor visit, void *data);
void each_link(lowering *L, const chain *links, visitor visit, void *data);
extern const method NETWORK_METHODS[];

/* acts.c */
bool is_acting(const lowering *L); /* and neither rehearsing nor running a block again */
/* Refuses an effect where there may be none. `of_self` if only the running agent can have it. */
void will_act(lowering *L, const call *c, bool of_self);
int population_named(lowering *L, const value *symbol);
/* Makes a member of `population`. Fields come from the keywords, else from `fields`; NULL there is blank. */
void give_birth(lowering *L, int population, value **fields, const call *c);
void store_birth_counts(lowering *L);
void apply_totals(lowering *L, int field);
void mark_dead(lowering *L, int population, ir_node *rank);
extern const method ACT_METHODS[];

/* claims.c */
void refuse_after_claim(lowering *L, const ast *node);
void refuse_outside_claim(lowering *L, const char *deed);
void lower_claiming_body(lowering *L, void (*body)(lowering *L));
void lower_bids(lowering *L, rule_part part);
void lower_winners(lowering *L);
bool can_be_target(const lowering *L, const variant *agent);
void expect_target(lowering *L, const variant *agent, const char *deed);
value *read_through_target(lowering *L, const variant *agent, int field, value *stored);
void assign_target_field(lowering *L, value *receiver, const char *name, value *v);
extern const method CLAIM_METHODS[];

/* carried.c: values kept in the running agent's hidden fields, from its rule to the block of its claim. */
typedef struct carried carried;
typedef struct {
    LIST(mc_field_type) taken;
} luggage;
int take_hidden_field(lowering *L, luggage *bag, mc_element element, int target);
void store_hidden(lowering *L, int field, ir_node *stored);
ir_node *load_hidden(lowering *L, int field);
carried *carry(lowering *L, luggage *bag, const char *name, value *v);
value *unpack(lowering *L, const carried *kept);

/* metrics.c: returns how many cells that can take. */
int write_metric(lowering *L, value *v, int first_cell);

/* placings.c: returns the number of axes. */
int write_placing(lowering *L, value *v, int buffer);

/* kernels.c */

void run_turn(lowering *L, void (*body)(lowering *L, void *data),
              void *data); /* then stores the fields, unless it died */
void call_again(lowering *L);
ir_node *pass_number(lowering *L);
_Noreturn void lower_again(lowering *L);

#endif
