/* The table of a program's buffers, which lowering and the planner both add to. Each buffer is declared on first
 * use, and one that no kernel comes to use takes no memory. */
#ifndef MC_STORE_H
#define MC_STORE_H

#include "ir/ir.h"
#include "program/field_types.h"

typedef struct {
    mc_buffer_plan plan;
    int partner;  /* the second copy, or MC_NONE */
    int copier;   /* the kernel that fills that copy, or MC_NONE */
    bool is_kept; /* even if no kernel uses it */
} stored_buffer;

/* A count for each agent of a population, and their prefix sums; see kernels/algorithms/scan.c. */
typedef struct tally {
    int population;
    int counts, local, tiles, state;
    bool is_by_slot;  /* has a count for each slot of a hash table of them instead; see hash_slots */
    bool is_of_flags; /* its counts are bytes of 0 or 1, and `local` lists those of each tile that are 1 */
    int fixed_keys;   /* if above 0, it has that many counts instead */
} tally;

/* The members of one population, listed by the agent or cell that they point to; see kernels/algorithms/group.c. */
typedef struct {
    int members, field; /* a ref; or `pos`, for the cells of a grid over their space */
    bool by_other_end;  /* of links by one end: whether that orders each run, in place of the members' ids */
    tally keys;
    int tickets, list;
    bool is_large; /* its groups are declared to be; see mc_has_many_description */
    /* Of one whose large groups must be quick to list: a count for each bucket, and an mc_group_sizes. */
    tally *buckets;
    int sizes;
} grouping;

typedef enum { TOTAL_SUM, TOTAL_MAX, TOTAL_MIN } total_kind;

/* A buffer that collects what other agents add to a field, until their phase has ended. */
typedef struct {
    int population, field, buffer;
    total_kind kind;
    int heads, buckets; /* 0 until they are made, and in a copy for a phase that has no use for them; see plan/adds.c */
} totals;

/* How many agents of population `newborn` each agent of `parents` creates. */
typedef struct {
    int parents, newborn;
    tally counts;
} births;

typedef struct {
    tally *dead;
    struct sort_scratch *sort_scratch;
    int bids[2], ranks, index, moving_ids; /* 0 until they are made; the second bids have priorities */
    /* The model's own fields are followed by some that carry claims from one kernel to the next. */
    mc_field_description *fields;
    int field_count;
    const struct field_digits *planes; /* for each field of a grid that has bit planes; else NULL */
} population_store;

typedef struct {
    compilation *c;
    LIST(stored_buffer) buffers;
    mc_param *params;
    int *ids; /* of each population; see store_ids */
    population_store *populations;
    LIST(grouping *) groupings;
    LIST(const struct occupancy *) occupancies;
    LIST(totals) totals;
    LIST(births *) births;
    int heap, turn_scratch, accumulators; /* 0 until they are made */
} store;

enum { MAX_HIDDEN_FIELDS = 128 };

/* With the fixed buffers, the params and the ids. */
store *store_new(compilation *c);
int store_buffer(store *s, const char *name, mc_holds holds, int population, int bytes);
int store_partner(store *s, int buffer);
tally store_tally(store *s, const char *name, int population, mc_holds holds);
tally store_flags(store *s, const char *name, int population);

/* The buffer of a population's ids. A network has one only once this is asked, because ids slow down the making and
 * removing of links. So ask for it wherever code could tell its links' ids, or the order that they give. */
int store_ids(store *s, int population);
int store_moving_ids(store *s, int population); /* while the dead are removed */
const grouping *store_grouping(store *s, int members, int field, int keys);
const grouping *store_links_by(store *s, int network, int end);
void store_buckets(store *s, const grouping *g);
/* A grouping of a population by the slots of a hash table. It is no derived index: a phase builds it for itself. */
const grouping *store_hashed_grouping(store *s, const char *name, int members);
const tally *store_dead(store *s, int population);
const tally *store_births(store *s, int parents, int newborn);
totals store_totals(store *s, int population, int field, total_kind kind);
/* For the values of metrics that do not fit a row; see mc_heap. */
int store_heap(store *s);
int store_turn_scratch(store *s);                              /* see mc_turn_scratch */
int store_bids(store *s, int population, bool has_priorities); /* see kernels/algorithms/claims.c */
int store_accumulators(store *s);                              /* see IR_STRIPE_BYTES */
/* The rank in each slot. Stores to it are dropped unless the population comes to be sorted. */
int store_ranks(store *s, int population);
int store_index(store *s, int population); /* its mc_index, which begins with its mc_cells */
/* The hidden field of this type that has `skipped` such before it; MC_NONE if there are too many. */
int store_hidden_field(store *s, int population, mc_field_type type, int skipped);

/* Where the first part of a field lies. */
ir_place field_place(const store *s, int population, int field);
ir_place list_size_place(const store *s, int population, int field);
static inline int axes_of(mc_element element) { return MC_ELEMENT_TYPES[element].components; }

/* Calls a function of scan.c or group.c, with the tally's two buffers of sums ahead of the other arguments. */
ir_node *call_on_sums(ir_builder *b, ir_op op, const char *function, const tally *t, ir_node *const *args);
/* How many slots a hash table has for the keys of a population's members. Its buffers hold two for each agent. */
ir_node *hash_slots(ir_builder *b, int population);
ir_place count_place(const tally *t);
ir_place total_place(const tally *t);
ir_node *tally_total(ir_builder *b, const tally *t);

#endif
