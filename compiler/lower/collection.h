/* How arrays, ranges and collections of agents are represented. A rule cannot allocate, so `select` and `map` make a
 * lazy chain, and whatever consumes it becomes one loop (loop fusion). builtins/collections.h emits those loops.
 *
 *     others.select(&:ill).sum(&:load)   =>   for each other: if (other.ill) sum += other.load */
#ifndef MC_LOWER_COLLECTION_H
#define MC_LOWER_COLLECTION_H

#include "lower/delayed.h"
#include "lower/variable.h"

/* An array in memory: a field, a param or a constant. Only a live one can change while a rule runs. */
typedef struct view {
    const void *of; /* what it shows, so that it is made once */
    ir_place place;
    ir_node *length;                     /* NULL for a list field, whose record has its size */
    const mc_field_description *element; /* of the last dimension */
    struct view *inner;                  /* else the next dimension */
    bool in_one_record;
    int capacity; /* of a list field */
    bool is_live; /* a field in a rule with turns, whose variants have one more part; see lower/field_arrays.h */
} view;

/* A value stored in IR variables, so that code outside the current branch can load it. */
typedef struct {
    var_group *vars;
    value *type;
} saved;

typedef struct snapshot snapshot;

typedef enum {
    CHAIN_POPULATION,
    CHAIN_OTHERS,     /* input: the agent to leave out */
    CHAIN_NEAR,       /* input: [centre, radius, the agent to leave out or nil] */
    CHAIN_WINDOW,     /* likewise, in a grid */
    CHAIN_GROUP,      /* input: the key */
    CHAIN_LINKS,      /* input: the rank of their own end. Of the links or of their other ends, by the population. */
    CHAIN_TOP_K,      /* input: for each place nil, or [key, member, place] */
    CHAIN_DERIVED,    /* see `derivation` */
    CHAIN_WITH_INDEX, /* arguments: the first index, if it is given */
    CHAIN_KEYED,      /* [the block's value, the member] */
    CHAIN_COPY,
    CHAIN_MAP,
    CHAIN_SELECT,
    CHAIN_REJECT,
    CHAIN_FILTER_MAP
} chain_kind;

typedef enum { WINDOW_SQUARE, WINDOW_DIAMOND, WINDOW_CIRCLE } window_shape;

/* Ruby builds an array at each stage; a chain instead runs the stage's block again wherever its
 * members are needed, on a snapshot of all that the block could see when Ruby would have run it. */
typedef struct chain {
    chain_kind kind;
    int population; /* at its root, or MC_NONE */
    bool of_whole_population;
    bool of_group_or_others; /* which is in the order of ranks too */
    window_shape window;
    bool is_nearby;     /* its cells are marked as NEARBY_CELL */
    bool omits_centre;  /* a window of cells, which leaves out the one that it is around */
    bool counts_places; /* what it gives for a member depends on the members before */
    const grouping *group;
    int length; /* MC_NONE unless it is known when compiling */
    saved input, arguments;
    const struct derivation *derived;
    bool is_indexed;       /* CHAIN_DERIVED, CHAIN_LINKS: its size, and any one member, take no loop */
    bool is_enumerator;    /* CHAIN_DERIVED: Ruby makes an Enumerator, and not an Array */
    const char *waits_for; /* CHAIN_DERIVED: a method such as `map`, to which `with_index` is to give a block */
    bool is_plain;         /* it starts from agents, but `to_a` has made an Array of it */
    bool has_own_rows;     /* no name refers to the arrays that are its members */
    const tally *listed;   /* for the next loop only: it has counted the members by rank, which spares a costly test */
    const ast *block;
    snapshot *snapshot;
    /* In a rule with turns; see builtins/turn_collections.h. */
    const struct moment *made_at; /* NULL for one that is live */
    bool has_mortals;             /* its members may be, or hold, agents of a population that has deaths */
    bool is_entered;              /* a copy without that, for use while its moment is seen */
} chain;

/* A lazy collection that is made of the chain's input and arguments in some other way than by a block for each member:
 * a slice, a concatenation, a zip, a sort. See builtins/derived.h. */
typedef struct derivation {
    void (*each)(lowering *L, const chain *ch, visitor visit, void *data); /* NULL: by `at` */
    ir_node *(*size)(lowering *L, const chain *ch);                        /* NULL: by counting */
    value *(*at)(lowering *L, const chain *ch, ir_node *index);            /* NULL: by a search */
    int (*bound)(lowering *L, const chain *ch);                            /* NULL: that of the input */
    const struct derivation *reversed; /* the same from the other end, if that is quicker than by `at` */
    /* These two may be NULL. The second gives the first index of a value or nil, or NULL if that would take a loop. */
    value *(*slice)(lowering *L, const chain *ch, ir_node *start, ir_node *count);
    value *(*index_of)(lowering *L, const chain *ch, value *sought);
    bool prefers_each; /* to a loop with `at`, even if it is indexed */
} derivation;

static inline chain *chain_of(const variant *v) { return v->shape->kind == K_CHAIN ? v->shape->detail : NULL; }

static inline bool is_enumerator(const variant *v) {
    if (delayed_of(v)) return delayed_of(v)->is_enumerator;
    return v->shape->kind == K_RANGE
               ? v->shape->size == RANGE_TIMES
               : chain_of(v) && (chain_of(v)->kind == CHAIN_WITH_INDEX || chain_of(v)->is_enumerator);
}

/* The population for a chain that is made from this collection. */
static inline int agents_in(const variant *v) {
    if (delayed_of(v) && delayed_of(v)->as_chain && v->items[0]->count) v = v->items[0]->variants;
    return chain_of(v) && !chain_of(v)->is_plain ? chain_of(v)->population : MC_NONE;
}

static inline bool is_of_agents(const variant *v) { return agents_in(v) != MC_NONE; }

/* Whether members that die in a turn may leave it. Then it has no fixed places. */
static inline bool loses_dead(const variant *v) { return chain_of(v) && chain_of(v)->has_mortals && is_of_agents(v); }

static inline bool is_array(const variant *v) {
    return is_of(v, COLLECTIONS & ~KIND(RANGE)) && !is_enumerator(v) && !is_of_agents(v);
}

/* collection.c */
view *view_for(lowering *L, const void *of); /* zeroed but for `of`, the first time */
value *view_value(lowering *L, view *array, ir_node *record);
value *param_value(lowering *L, int param);
value *range_value(lowering *L, range_style style, value *first, value *last);
int static_length(lowering *L, const variant *v); /* or MC_NONE */
bool mentions_mortals(const lowering *L, const value *type);
saved save_value(lowering *L, value *v);
value *load_saved(lowering *L, saved s);
value *chain_value(lowering *L, chain made, int created_at);
value *population_value(lowering *L, int population);
value *source_chain(lowering *L, chain_kind kind, int population, value *input);
const grouping *cell_members(lowering *L, int grid, int population); /* or NULL */
value *group_value(lowering *L, const grouping *g, ir_node *key);

/* snapshot.c */
value *copy_if_mutable(lowering *L, value *v);
snapshot *take_snapshot(lowering *L, const closure *block);
void mark_impure(snapshot *e);
bool is_impure(const snapshot *e);

typedef struct {
    closure block;
    variable **own;
    scope *outer;
} replay;
replay replay_begin(lowering *L, const ast *block, const snapshot *e);
void replay_end(lowering *L, const replay *r);

/* A block that can be called anywhere in the kernel, since the locals that it uses are known when compiling. */
typedef struct {
    const ast *node;
    const frame *frame;
    int self; /* its population, or MC_NONE for the model */
    LIST(struct known_local) locals;
} closed_block;
bool close_block(lowering *L, const ast *block, const snapshot *e, closed_block *closed); /* if it is such a one */
bool is_same_block(const closed_block *x, const closed_block *y);
value *call_closed(lowering *L, const closed_block *block, ir_node *slot_of_self, value *argument);

#endif
