/* The state for building one routine: its ops so far, and which derived indexes are valid after them. */
#ifndef MC_SCHEDULER_H
#define MC_SCHEDULER_H

#include "plan/builder.h"

typedef struct {
    planner *p;
    op_list ops;
    int repeat_end;  /* the op after the last repeat */
    bool *is_valid;  /* for each derived index */
    bool is_dry_run; /* only tracks validity, and makes no kernels */
} scheduler;

/* invalidation.c */
bool *copy_of_valid(const scheduler *s);
/* Keeps valid only what is valid in `other` too. Returns whether that changed anything. */
bool keep_common(scheduler *s, const bool *other);
bool is_needed(const derived_index *a, const phase *ph);
void rebuild_if_invalid(scheduler *s, int number);
void finish_sort(scheduler *s, int population); /* whose cells have been counted */
void rebuild_all(scheduler *s, const bool *wanted);
void rebuild_for(scheduler *s, const phase *ph, bool sorts_only);
void invalidate_written(scheduler *s, const phase *ph);
void invalidate_population(scheduler *s, int population);
void invalidate_by_flagged_deaths(scheduler *s, int population); /* see lazy_deletion.c */
void keep_dynamic_indexes(scheduler *s, const phase *ph);        /* after its commit */

/* commit.c: each appends to `ops`. */
void add_room_for(planner *p, op_list *ops, const phase *ph, int newborn);
void add_recount(planner *p, op_list *ops, int population, ir_place total, bool are_dead);
void add_append(planner *p, op_list *ops, const phase *ph, int newborn);
void add_link_filter(planner *p, op_list *ops, const grouping *by_from);
void add_unlinking(planner *p, op_list *ops, const phase *ph, int network);
/* `new_links` counts those that a network has just gained, or is NULL. */
void add_compaction(planner *p, op_list *ops, int population, const tally *new_links, bool has_open_claims);
/* Once all routines are scheduled. A population that varies always has its ids stored, so each is a plain load. */
void load_stored_ids(planner *p);

/* fusion.c */
void add_end_of_step(scheduler *s);

/* small_launches.c, once the routine is complete */
void join_small_launches(scheduler *s);

/* launches.c */
void add_copy(scheduler *s, int buffer);     /* to its partner */
void add_launches(scheduler *s, int number); /* of a kernel */
void add_phase(scheduler *s, const phase *ph);
/* Calls the function of that name with the control block and `argument`, halted or not. Calls that follow
 * one another share a kernel. */
ir_node *add_control(scheduler *s, ir_builder *b, const char *name, ir_type type, ir_node *argument);

/* recording.c: computes the metrics, whose indexes and shared passes are ready, and appends their row. */
void add_row(scheduler *s);

/* rules.c */
void add_rule(scheduler *s, const planned_rule *rule);

#endif
