/* The intermediate representation: typed, with structured control flow. A node is a value in SSA form, which may be
 * used later in its block or in the blocks nested there. There are no phi nodes: a value leaves a block through a
 * variable.
 *
 *     @energy -= 1 if @hungry   =>   %1: int = load field0+0 item, 0
 *                                    %2: bool = lt 0, %1
 *                                    if %2
 *                                      ...
 *                                      set $1 %5
 *
 * Loads are pure, because agents' memory does not change while a rule runs: its stores come last, or go to a second
 * buffer. What a rule with turns changes is never loaded or stored, but read and written; see store/turns.h.
 * No operation fails by itself; an IR_CHECK in front of it does. operations.h lists the operations. */
#ifndef MC_IR_H
#define MC_IR_H

#include "ir/operations.h"
#include "support/compilation.h"

/* An IR_INT has 64 bits; the code generator uses 32 where its range allows. */
typedef enum { IR_VOID, IR_BOOL, IR_INT, IR_REAL, IR_POINTER, IR_AS_OPERANDS } ir_type;

/* How freely a node may be moved. From IR_PURE on, each level has the properties of those listed before it. */
typedef enum {
    IR_STATEMENT,
    IR_PURE,  /* equal arguments give an equal result; may be dropped */
    IR_TOTAL, /* safe for any arguments, so it may run where the program would not have reached it */
    IR_CHEAP, /* and costs less than a branch around it */
    IR_LEAF   /* is in no block, and has one value while an agent runs */
} ir_nature;

/* The loops over agents.
 *
 * An IR_FOR with a `place` runs over the agents in a row of cells, through the list of agents by cell in that buffer.
 * One with a `target` is the outer loop of strip mining: the target, in its body, runs over IR_STRIP_MEMBERS members,
 * and a third argument is the population's last member.
 *
 * IR_NEAR visits the slots of at least all agents within the radius, in canonical order. Three nodes may have it as
 * their target. An IR_OFFSET measures from its centre to the member. An IR_EQ, if true, leaves one slot out. An
 * IR_WITHIN is the distance test: an iteration in which it is false does nothing and reads only the member's position.
 * So the loop may visit more slots, even those of the padding if that test is then made false. Two more arguments, the
 * buffers of coarse positions and of their units, ask for the prefilter. Once bound, its `place` is the cells' starts,
 * and its `integer` the buffer of their cut.
 *
 * IR_REDUCE is an IR_SCOPE whose body gives its state variables their identity values, then reduces a whole population
 * into them in a last IR_FOR. Its second body merges another such state into them. A body that leaves the scope has set
 * the state from that member alone. One with a `listing` counts members, and also has a boolean in its state, which is
 * true afterwards if the tally has been filled in. One that `is_ordered` may be over a group instead, and the
 * state that it merges in must be that of later members. */

#define IR_AS_ENUM(op, ...) IR_##op,
typedef enum { IR_OPERATIONS(IR_AS_ENUM) IR_OP_COUNT } ir_op;

enum { IR_MAX_ARGS = 7, IR_MAX_ITERATIONS = 10 * 1000 * 1000 };
enum { IR_MAX_ARRAY_ELEMENTS = 16 * 1024 }; /* in all the array variables of a kernel */

typedef struct {
    int64_t low, high;
} ir_range;

#define IR_ANY_INT ((ir_range){INT64_MIN, INT64_MAX})
#define IR_ANY_INT32 ((ir_range){INT32_MIN, INT32_MAX})
#define IR_ANY_COUNT ((ir_range){0, INT32_MAX})
#define IR_ANY_INDEX ((ir_range){0, INT32_MAX - 1})

/* How a value lies in memory. Integers come first, by size. */
typedef enum { IR_U8, IR_I8, IR_I16, IR_U16, IR_I32, IR_U32, IR_I64, IR_F32, IR_F64 } ir_storage;

typedef struct {
    const void *bytes;
    int size;
} ir_table;

/* A value lies at record * (the buffer's record size) + offset + element * element_bytes. */
typedef struct {
    int population, field; /* MC_NONE if it is no field; tables of ranks and slots have a population */
    int buffer;
    const ir_table *table; /* constants, in place of a buffer */
    int offset, element_bytes;
    ir_storage storage;
    bool is_bounded; /* the record is always in bounds, even without the checks in front */
} ir_place;

typedef struct {
    int id;
    ir_type type;
    int length;          /* 0 unless it is an array */
    int born;            /* a node id: it is local to each iteration of the loops with lower ids */
    bool is_state;       /* of an IR_REDUCE */
    bool is_cold;        /* so rarely used that a GPU should spend no register on it */
    bool is_running_sum; /* of reals, which a loop over a whole population may add in blocks */
    ir_range range;
} ir_var;

typedef struct ir_node ir_node;

typedef struct {
    ir_node *first, *last;
} ir_block;

struct ir_node {
    ir_op op;
    ir_type type;
    int id;
    int population;
    ir_node *next;
    ir_node *arg[IR_MAX_ARGS]; /* NULL after the last */
    int arg_count;
    ir_block body[2];
    ir_node *target;
    ir_var *var;
    const struct tally *listing;
    struct sorting *sorting; /* whose keys an IR_FOR writes; see passes/sorts.c */
    const ir_place *place;
    const char *name;
    int64_t integer;
    double real;
    ir_range range;  /* of an IR_INT: given for what reads memory or calls, else worked out */
    bool is_uniform; /* the same for all agents, and safe to compute anywhere; see simplify */
    bool is_ordered; /* see IR_REDUCE */
    location where;
    ir_node *replacement; /* what its users should use instead; see ir_resolve_args */
};

/* The `integer` of an IR_LOAD or IR_STORE of a field: whose it is, where that is not plain from the record. */
typedef enum {
    IR_ANYONES,
    IR_NEWBORNS,  /* beyond the count, where nobody reads */
    IR_TARGETS,   /* of a claim that has won, which nobody else writes */
    IR_EXISTING,  /* of an IR_SLOT_OF: its rank is in bounds, even without the checks in front */
    IR_VISITED,   /* of a cell that a rule in id order has already been to: the new value */
    IR_NEARBY,    /* of a cell near the one whose turn it is; see turn_effects */
    IR_ADDED,     /* of an IR_READ or IR_WRITE that is part of an Integer's `add` */
    IR_CONTIGUOUS /* in a specialised body: at the item plus a constant, and safe to read unchecked */
} ir_whose;

/* The `integer` of an IR_IF that must stay a branch, of an IR_FOR over one strip of a whole population, and of one
 * that looks up a reduction by key, which takes no longer for more members. One over a linked list leaves if its
 * pointer is 0, and else first reads the next. One over several lists is alike, but goes on from each to the next. */
enum { IR_RARELY_TAKEN = 1, IR_STRIP = 1, IR_LOOKUP = 2, IR_LIST = 3, IR_LISTS = 4 };
/* That of an IR_SET which appends to an array. It is harmless where it was not reached, as the length stays. */
enum { IR_APPENDS = 1 };
enum { IR_STRIP_MEMBERS = 256 };

typedef enum {
    IR_PER_ITEM,        /* the body runs for each agent, or once */
    IR_PER_BLOCK,       /* all of a block's `threads` run it together, for `items_per_block` items */
    IR_PER_WAVE,        /* it runs for the cells of those tiles that the launch's argument names; see ir_wavefront */
    IR_REDUCTION_PART,  /* the body ends in an IR_REDUCE; each block reduces a share of the agents into `partials` */
    IR_REDUCTION_MERGE, /* the same body; one block merges those into `result` */
    IR_FUSED            /* no body: one block does the ops in `parts`; see mc_fusion */
} ir_form;

/* Wavefront parallelism by loop skewing, for a grid rule in id order. Cells are skewed to u = x + uy * y + uz * z,
 * v = y + vz * z and w = z, so that each depends only on cells with no greater u, v or w. Tiles whose coordinates have
 * the same sum can then run at once, as can such cells within a tile. */
typedef struct {
    int size[3];
    int uy, uz, vz;
    int tile[3], tiles[3];
} ir_wavefront;

enum { IR_REDUCTION_THREADS = 256, IR_REDUCTION_BLOCKS = 1024 };

/* The accumulators are a buffer with a stripe of 64-bit words for each lane of a warp. Stripes lie far apart, so that
 * their atomics spread over a GPU's cache. An IR_ACCUMULATE stands outside all branches and loops of an IR_PER_ITEM.
 * The very next launch has the IR_COLLECT, for one whole warp. Their place's storage says how many bits the total
 * needs. */
enum { IR_MAX_ACCUMULATORS = 16, IR_STRIPE_BYTES = 1152 };

typedef LIST(ir_var *) ir_vars;

typedef struct {
    const char *name;
    ir_form form;
    int population; /* MC_NONE if it runs once */
    ir_block body;
    location where;
    ir_wavefront wavefront;      /* of an IR_PER_WAVE */
    const struct tally *listing; /* what a hoisted count fills in and scans, or NULL */
    struct sorting *sorting;     /* whose keys it writes, or NULL; see store/sorting.h */
    ir_vars state;               /* of a reduction */
    int helpers;                 /* of one that runs once: further threads that run its body, as items from 1 */
} ir_kernel;

/* Appends to `block`, unless the code there cannot be reached. */
typedef struct {
    compilation *c;
    ir_block *block;
    location where;
    bool unreachable;
} ir_builder;

ir_nature ir_nature_of(const ir_node *node);
const char *ir_name_of(const ir_node *node);
bool ir_is_loop(const ir_node *node);
bool ir_has_effect(const ir_node *node); /* on memory */
bool ir_is_constant(const ir_node *node, int64_t integer);
bool ir_calls(const ir_node *node, const char *function);
bool ir_is_never_negative(const ir_node *real); /* nor -0.0; it may be NaN */
ir_range ir_union(ir_range x, ir_range y);
bool ir_fits_32_bits(ir_range range);
int ir_storage_bytes(ir_storage storage);
ir_range ir_storage_range(ir_storage storage); /* of an integer; it is signed if this reaches below 0 */
static inline ir_storage ir_real_storage(mc_precision precision) { return precision == MC_DOUBLE ? IR_F64 : IR_F32; }
ir_storage ir_storage_of(mc_element element, mc_precision precision);

/* Whether control never reaches the block's end. */
bool ir_block_ends(const ir_block *block);
void ir_append(ir_block *block, ir_node *node);
void ir_splice(ir_block *block, ir_block tail);
/* Puts other nodes in the place of one, which they may include. `next` is what followed it. */
void ir_replace(ir_block *block, const ir_node *node, ir_node *next, ir_block substitute);
/* Empties the block, for a pass to fill it again, and returns its first node. */
ir_node *ir_take_nodes(ir_block *block);
/* Loops from `first` to the end of its block. The body may move the node to another block. */
#define IR_EACH_NODE(n, first) for (ir_node * (n) = (first), *next; (n) && (next = (n)->next, true); (n) = next)
void ir_resolve_args(ir_node *node);

/* Calls `visit` on each node in the block, or in the node's bodies, at any depth and in preorder. */
void ir_walk(const ir_block *block, void (*visit)(ir_node *node, void *data), void *data);
void ir_walk_bodies(const ir_node *node, void (*visit)(ir_node *node, void *data), void *data);

/* A node that is in no block yet. `args` has IR_MAX_ARGS entries, or is NULL. */
ir_node *ir_make(ir_builder *b, ir_op op, ir_node *const *args);
ir_node *ir_put(ir_builder *b, ir_node *node);
/* Makes and puts a node, or returns a simpler one that has its value. */
ir_node *ir_emit(ir_builder *b, ir_op op, ir_node *const *args);
#define IR_ARGS(...) ((ir_node *const[IR_MAX_ARGS]){__VA_ARGS__})
#define IR_OP(b, op, ...) ir_emit(b, IR_##op, IR_ARGS(__VA_ARGS__))

/* Points `b` into a new branch. */
void ir_open_if(ir_builder *b, ir_node *condition);
/* A builder for one of the node's bodies. */
ir_builder ir_inside(const ir_builder *b, ir_node *node, int side);
/* These put a branch, a scope or a loop, and point `inside` at its first body. */
ir_node *ir_put_if(ir_builder *b, ir_node *condition, ir_builder *inside);
ir_node *ir_put_scope(ir_builder *b, ir_builder *inside);
ir_node *ir_put_for(ir_builder *b, ir_node *first, ir_node *last, ir_builder *inside);
void ir_exit(ir_builder *b, ir_node *scope);
void ir_exit_unless(ir_builder *b, ir_node *condition, ir_node *scope);
/* A new variable that starts as `value`. */
ir_var *ir_var_with(ir_builder *b, ir_node *value);

ir_node *ir_int(ir_builder *b, int64_t value);
ir_node *ir_real(ir_builder *b, double value); /* rounds to the precision */
ir_node *ir_bool(ir_builder *b, bool value);
ir_node *ir_zero(ir_builder *b, ir_type type);
ir_node *ir_item(ir_builder *b);
ir_place ir_buffer_place(int buffer, size_t offset, ir_storage storage);
/* The first 32-bit integer of each record. */
static inline ir_place ir_words(int buffer) { return ir_buffer_place(buffer, 0, IR_I32); }
ir_node *ir_input(ir_builder *b, ir_place place, ir_range range);
ir_node *ir_population_header_input(ir_builder *b, int population, size_t offset, ir_storage storage, ir_range range);
#define IR_HEADER_COUNT(b, population, member)                                                                         \
    ir_population_header_input(b, population, offsetof(mc_population_header, member), IR_I32, IR_ANY_COUNT)
ir_node *ir_count(ir_builder *b, int population);
ir_node *ir_buffer(ir_builder *b, int buffer);
ir_node *ir_population_header(ir_builder *b, int population);
ir_node *ir_load(ir_builder *b, ir_place place, ir_node *record, ir_node *element, ir_range range);
ir_node *ir_store(ir_builder *b, ir_place place, ir_node *record, ir_node *element, ir_node *value);
/* Any other operation on a place. */
ir_node *ir_access(ir_builder *b, ir_op op, ir_place place, ir_node *const *args);
ir_node *ir_call(ir_builder *b, ir_op op, const char *name, ir_type type, ir_node *const *args);
/* Turns a load into an IR_CALL, or a store into an IR_EFFECT, where it stands. */
void ir_turn_into_call(ir_node *access, const char *name, ir_node *const *args);
void ir_assume(ir_builder *b, ir_node *condition); /* a guard of a specialised body */
/* "mc_sin" gives "mc_sin_f32" or "mc_sin_f64". */
const char *ir_for_precision(compilation *c, const char *name);

/* One that runs for each agent of a population, or once for MC_NONE. */
ir_kernel *ir_new_kernel(compilation *c, int population);

ir_var *ir_new_var(compilation *c, ir_type type, int length, int born);
ir_node *ir_get(ir_builder *b, ir_var *var, ir_node *index);
void ir_set(ir_builder *b, ir_var *var, ir_node *index, ir_node *value);

/* A constant or an existing node that has this node's value, or NULL. */
ir_node *ir_fold(ir_builder *b, const ir_node *node);

void ir_dump(text *out, const ir_block *body);
/* Refuses the model, as the compiler's own fault, if a node is used out of scope or with the wrong type. */
void ir_verify(compilation *c, const ir_kernel *kernel);

#endif
