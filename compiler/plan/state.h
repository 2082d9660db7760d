/* The planner's state: the phases of the user's code, what they read and write, and the kernels made so far. */
#ifndef MC_PLAN_STATE_H
#define MC_PLAN_STATE_H

#include "frontend/frontend.h"
#include "plan/plan.h"

typedef struct {
    bool read, read_by_others, written;
    bool read_in_loop; /* of every member, in a loop that each agent runs */
} field_use;

typedef struct {
    bool near;    /* needs the agents sorted by cell */
    bool by_rank; /* needs to find a slot from a rank */
    field_use *fields;
} population_use;

typedef struct phase phase;
typedef LIST(phase *) phase_list;
typedef LIST(mc_op) op_list;

/* One kernel of the user's code, after the reductions that were hoisted out of it. */
struct phase {
    int population;
    int first_kernel, kernel;
    bool counts_cells; /* of its agents' new positions, which begins their sort */
    bool is_partial;   /* writes the fields of only some agents */
    bool skips_dead;   /* of its own population, which an earlier rule has left */
    population_use *uses;
    const ir_node **buffer_users; /* for each buffer that existed then, a node that uses it, or NULL */
    int buffer_count;
    LIST(int) swapped; /* the buffers whose second copy it fills */
    phase *counting_pass;
    phase *filter;                     /* of a rule with claims: runs before its first round; see claim_filter.h */
    struct frontier *frontier;         /* under `until_stable:`, or NULL */
    LIST(const struct add_log *) logs; /* of its Float adds; see adds.c */
    struct turn_plan *turns;           /* of which its kernel is one turn, or NULL; see plan/turns.h */
    const turn_effects *turn_effects;
    LIST(const struct occupancy *) followed; /* the counts that it keeps up to date as it changes its agents */
    phase_list totals;                       /* the phases that apply what it adds to the fields of others */
    phase_list passes; /* of a metric: the shared ones whose results it reads; see accumulation.h and trees.h */
    int collector;     /* of a rule: the kernel that collects its fused reductions or commits its frontier, or 0 */
};

/* When those whom a rule's last part kills are removed; see lazy_deletion.c. */
typedef enum { REMOVED_AT_ONCE, REMOVED_AFTER_RULE, REMOVED_BY_LATER_RULE } removal;

typedef struct {
    const mc_rule_description *described; /* NULL for a placement */
    phase *condition;
    phase *parts[PART_WINNERS + 1];
    int claim_field;   /* see rule_needs */
    removal *removals; /* for each population; NULL if all are at once */
} planned_rule;

typedef LIST(planned_rule) rule_list;

/* A derived index: computed from the agents, and invalid once they change. */
typedef struct {
    enum { INDEX_SORT, INDEX_SLOTS, INDEX_MARKS, INDEX_GROUPING, INDEX_COUNTS, INDEX_DYNAMIC } kind;
    int population; /* whose agents it lists */
    const grouping *grouping;
    op_list ops;
    const struct occupancy *counts;
    const struct marked_cells *marked; /* of marks, and of the grouping that they serve, which comes next */
    const struct dynamic_index *dynamic;
    int source; /* of a dynamic one: the index from which its lists are built */
} derived_index;

typedef struct {
    bool sorted; /* by some routine; only then are there cell starts and slots */
    int starts, slots, tickets, arrivals;
    tally cells;
    int coarse, coarseness; /* MC_NONE in one dimension */
    bool is_prefiltered;    /* by some loop; only then are the coarse positions kept */
    ir_node *usual_radius;  /* of such a loop: a constant or a param; 0 if there is none */
    bool keeps_dead;        /* for a while, so that lists and counts must leave them out */
    op_list compactions[2]; /* made on first use; the second keeps the hidden fields of claims */
} population_plan;

struct planner {
    compilation *c;
    const mc_description *model;
    store *store;
    lowering *lowering;
    mc_population *populations;
    mc_field **fields; /* of each population, the hidden ones too */
    mc_metric *metrics;
    mc_computed_column *computed_columns;
    population_plan *plans;
    LIST(derived_index) indexes;
    LIST(planned_kernel *) kernels;
    LIST(mc_site) sites;
    rule_list setups, rules;
    phase_list all, measures, columns, stops;
    LIST(struct shared_reduction *) shared_reductions;
    LIST(struct shared_tree *) shared_trees;
    phase_list tree_passes;                /* that the metrics share */
    phase_list metric_passes, step_passes; /* for commutative reductions: of all metrics, and at the end of a step */
    bool steps_measure;                    /* a step leaves the results of the former */
    int first_step_phase;                  /* in `all`: those before it run in setup */
    bool has_all_rules;                    /* what is planned from then on runs between steps */
    int64_t effort;                        /* an estimate of compile time; see phases.c */
    int workspace;                         /* the buffer for large local arrays, or MC_NONE */
    mc_purpose purpose;                    /* of the kernels that are added from now on */
    mc_program program;                    /* its routines and fusions; export.c adds the rest */
};

/* effects.c finds the effects of a phase, and answers these questions about them. */
void find_effects(planner *p, phase *ph);
const ir_node *user_of(const phase *ph, int buffer);
bool kills(const planner *p, const phase *ph, int population);
const tally *births_in(const planner *p, const phase *ph, int population); /* or NULL */

#define FORMAT(...) arena_format(p->c->arena, __VA_ARGS__)

static inline int all_fields(const planner *p, int population) { return p->store->populations[population].field_count; }

static inline bool is_ref(const mc_field *field) {
    return MC_ELEMENT_TYPES[field->type.element].category == MC_IS_AGENT;
}

#endif
