/* SIMD execution on the CPU, by whole-function vectorisation as in ISPC. A group of consecutive agents runs as the
 * lanes of LLVM vectors, and gives the same bits as the scalar code. A branch on which lanes may disagree becomes a
 * mask of active lanes; a value that is the same in all lanes stays a scalar.
 *
 * Vector code never raises. A lane whose check fails, or that needs a rare path, is marked in a bail-out mask. A group
 * with a marked lane is discarded and run again by the scalar code, which raises if it must. So all stores and effects
 * are deferred until the end of the group.
 *
 *     if x > 0: check y != 0; @v = x / y   =>   mask = x > 0; bailout |= mask & (y == 0); q = x / y
 *                                               if any(bailout) goto scalar; @v = select(mask, q, @v)
 */
#ifndef MC_SIMD_SIMD_H
#define MC_SIMD_SIMD_H

#include "codegen/kernel.h"
#include "plan/simd_width.h"

enum { MAX_LANES = 64, MAX_PARTS = 8, LINE_BYTES = 64, MAX_PREFETCHED = 4 * LINE_BYTES };

/* How a value differs between lanes. The first two kinds are kept as scalars, which `value_of` gives; for
 * consecutive integers (n, n + 1, ...) that is lane 0's. */
typedef enum { LANES_UNIFORM, LANES_CONSECUTIVE, LANES_VARYING } uniformity;

/* What is known of an IR node in vector code. */
typedef struct {
    uniformity uniformity;
    LLVMValueRef vector;      /* of a varying node */
    LLVMValueRef *slots;      /* of a loop over neighbour lists: each lane's member, which is always safe to read */
    LLVMValueRef expanded;    /* an array of its values for a batch of iterations, or NULL; see fission.c */
    LLVMValueRef admitted;    /* of an IR_NEAR: the lanes for which its IR_WITHIN may hold in this iteration */
    int depth;                /* of its block, from 1; 0 for a leaf */
    int end;                  /* of a loop: the position of its last node, counting in program order */
    bool diverges;            /* of a branch, scope or loop: some lanes may wait at its end for others */
    bool is_early;            /* it depends on the loop's member alone, so fission may compute it in advance */
    bool has_no_sign;         /* of an IR_ABS, or an IR_LT with 0: its operand is assumed not to be negative */
    bool jumps;               /* of an exit: all lanes in its scope take it together, so it is a real branch */
    LLVMValueRef exited;      /* of a divergent scope, while it is open: a variable with the lanes that have left */
    struct lane_write *write; /* of a store or effect */
} lane_node;

/* What is known of an IR variable in vector code. */
typedef struct {
    bool varies;
    int last_read;       /* a position, counted as a loop's `end` is */
    LLVMValueRef home;   /* its alloca */
    LLVMValueRef merged; /* its value after a masked update, if that also stands for the node assigned; or NULL */
} lane_var;

/* A deferred store or effect. Its mask and arguments wait in variables, unless all lanes are certain to reach it. */
typedef struct lane_write {
    const ir_node *node;
    LLVMValueRef mask, args[IR_MAX_ARGS];
    bool is_certain, is_done;
} lane_write;

/* The state of emitting one group. */
typedef struct {
    codegen *g;
    int width;
    int narrowest;      /* the least bits of an integer lane: narrower ones would only be widened again */
    LLVMValueRef items; /* of the lanes if they come from a worklist; NULL if they are consecutive */
    ir_map nodes, vars;
    LIST(lane_write *) writes;
    bool has_effects;          /* among those */
    LLVMValueRef stage, lists; /* memory shared by all loops with neighbour lists, which never nest */

    LLVMValueRef mask; /* the active lanes */
    bool any_active;   /* whether the mask is known not to be empty */

    LLVMValueRef place_in_batch; /* of the current iteration; see fission.c */
    bool estimates;              /* whether square roots come from an estimate; see roots.c */
    bool in_list_loop; /* each lane is at a neighbour of its own, so a mask is rarely empty and not worth testing */
    int depth;         /* of the current block */
    LLVMBasicBlockRef block_end; /* its end, once something branches there */

    LLVMValueRef bailout_mask; /* a variable, negative in each marked lane */
    int bailouts, tested;      /* how many places mark lanes, and how many of those were tested on every path here */
    LLVMBasicBlockRef bailout; /* where the scalar code takes over */
    LLVMValueRef credit;       /* a variable of the block, or NULL; see utilisation.c */
} lanes;

/* group.c */
/* For the items first...first + width, which all exist. The width is a power of two, and `first` a multiple of it. */
lanes begin_group(codegen *g, const ir_block *body, int width, LLVMValueRef first, LLVMBasicBlockRef bailout);

/* uniformity.c */
void find_uniformity(lanes *l, const ir_block *body);
static inline lane_node *lane_node_of(lanes *l, const ir_node *node) { return ir_note(&l->nodes, node->id); }
static inline lane_var *lane_var_of(lanes *l, const ir_var *var) { return ir_note(&l->vars, var->id); }
uniformity uniformity_of(lanes *l, const ir_node *node);
bool chooses_neighbor_lists(const lanes *l, const ir_node *near);

/* vectors.c. An integer lane is as narrow as its range allows, and is signed only if the range has negatives. */
static inline LLVMTypeRef lanes_of(const lanes *l, LLVMTypeRef scalar) { return LLVMVectorType(scalar, l->width); }
LLVMTypeRef lane_type(const lanes *l, ir_type type, ir_range range);
static inline LLVMTypeRef own_type(const lanes *l, const ir_node *n) { return lane_type(l, n->type, n->range); }
static inline bool is_vector(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind; }
LLVMValueRef broadcast(const lanes *l, LLVMValueRef value); /* a scalar to all lanes; a vector stays as it is */
LLVMValueRef lane_numbers(const lanes *l, LLVMTypeRef vector);
LLVMValueRef shuffled(const lanes *l, LLVMValueRef x, LLVMValueRef y, const int *picks, int count);
LLVMValueRef recast(const lanes *l, LLVMValueRef vector, bool is_signed, LLVMTypeRef to);
LLVMValueRef vector_as(lanes *l, const ir_node *node, LLVMTypeRef type);
static inline LLVMValueRef lane_values(lanes *l, const ir_node *node) { return vector_as(l, node, own_type(l, node)); }
LLVMValueRef scalar_or_vector(lanes *l, const ir_node *node, LLVMTypeRef scalar); /* a scalar if it is uniform */

/* masks.c */
static inline LLVMValueRef all_lanes(const lanes *l) { return LLVMConstAllOnes(lanes_of(l, l->g->i1)); }
static inline LLVMValueRef no_lanes(const lanes *l) { return LLVMConstNull(lanes_of(l, l->g->i1)); }
LLVMValueRef both(const lanes *l, LLVMValueRef mask, LLVMValueRef other);
LLVMValueRef without(const lanes *l, LLVMValueRef mask, LLVMValueRef other);
LLVMValueRef carried(const lanes *l, LLVMValueRef mask); /* the same mask, in a form that is cheap in later blocks */
LLVMValueRef any_lane(const lanes *l, LLVMValueRef mask);
LLVMValueRef count_lanes(const lanes *l, LLVMValueRef mask);
LLVMValueRef first_lane(const lanes *l, LLVMValueRef mask);
/* What is emitted next runs only if some lane of the mask is set. End it by continuing at the block returned. */
LLVMBasicBlockRef begin_if_any(const lanes *l, LLVMValueRef mask, bool rarely);

void mark_bailout(lanes *l, LLVMValueRef mask); /* adds those lanes to the bail-out mask */
void branch_on_bailout(lanes *l);               /* tests that mask; call it before code that relies on a check */
void skip_if_inactive(lanes *l);                /* goes to the end of the block if no lane is active */

/* A loop over the lanes of a mask, lowest first. */
typedef struct {
    LLVMValueRef lane;
    LLVMBasicBlockRef head, done;
    counted_loop all; /* in place of those two, if all lanes are active */
} lane_loop;
lane_loop begin_each_lane(const lanes *l, LLVMValueRef mask);
lane_loop begin_each_bit(const codegen *g, LLVMValueRef bits); /* for a mask that is an integer */
void end_each_lane(const codegen *g, const lane_loop *loop);

/* utilisation.c */
LLVMValueRef new_credit(codegen *g); /* NULL if the kernel needs no guard */
void leave_without_credit(codegen *g, LLVMValueRef credit, LLVMBasicBlockRef scalar);
/* Counts so many iterations of the loop under the mask, or one for NULL, and bails out if they use up the credit. For
 * what an iteration is, see simd_effort_of. */
void account_for(lanes *l, const ir_node *loop, LLVMValueRef mask, LLVMValueRef iterations);

/* roots.c */
LLVMValueRef root_of_lanes(const lanes *l, LLVMValueRef x);
int rsqrt_period(const lanes *l, const ir_node *loop); /* one iteration in so many estimates; 0 for none */

/* arithmetic.c, calls.c, widen.c */
LLVMValueRef emit_lane_operation(lanes *l, const ir_node *node);
LLVMValueRef emit_lane_call(lanes *l, const ir_node *node, const char *name);
/* Inlines a function of runtime/kernels for the active lanes. Arguments and result are scalars or vectors. Lanes
 * that reach a part with no vector form get no result, and are added to `left_out`; if that part is cold, they bail
 * out. */
LLVMValueRef emit_widened(lanes *l, LLVMValueRef function, const LLVMValueRef *args, LLVMValueRef *left_out);

/* signs.c: sets `has_no_sign` to `assumes` where it applies in the parent's body. Returns the condition under which
 * the assumption is false, or-ed with `fails`; NULL, there and in the result, stands for never. */
LLVMValueRef assume_signs(lanes *l, const ir_node *parent, bool assumes, LLVMValueRef fails);

/* loads.c, variables.c, writes.c */
bool is_always_readable(lanes *l, const ir_node *load);
/* How many values of the access's size make a record, if the lanes' records can be read as one vector; else 0. */
int parts_in_record(lanes *l, const ir_node *access);
LLVMValueRef first_record(lanes *l, const ir_node *access, unsigned *alignment);
LLVMTypeRef index_type(const lanes *l, const ir_node *access);
LLVMValueRef load_records(lanes *l, const ir_node *access, LLVMValueRef mask);
LLVMValueRef joined(const lanes *l, LLVMValueRef *vectors, int count); /* concatenated; overwrites the array */
/* The scalar at `offset` in each lane's record. A record has `bytes` bytes, and at most four such scalars. */
LLVMValueRef part_at(const lanes *l, const LLVMValueRef *addresses, int bytes, LLVMTypeRef scalar, int offset);
LLVMValueRef part_of_records(const lanes *l, LLVMValueRef records, int part);
LLVMValueRef lane_addresses(lanes *l, const ir_place *place, LLVMValueRef records, LLVMValueRef elements);
LLVMValueRef gather(const lanes *l, LLVMTypeRef scalar, LLVMValueRef addresses, LLVMValueRef mask);
void scatter(const lanes *l, LLVMValueRef vector, LLVMValueRef addresses, LLVMValueRef mask);
LLVMValueRef emit_lane_load(lanes *l, const ir_node *load);
LLVMValueRef emit_lane_get(lanes *l, const ir_node *get);
void emit_lane_set(lanes *l, const ir_node *set);
void clear_lane_vars(lanes *l, const ir_block *block, const ir_node *loop); /* NULL for the kernel's body */
void prepare_writes(lanes *l, const ir_block *body);
void defer_write(lanes *l, const ir_node *node);
void emit_writes(lanes *l);

/* flow.c, loops.c, near.c, fission.c, neighbor_lists.c */
void emit_lane_node(lanes *l, const ir_node *node);
void emit_lane_block(lanes *l, const ir_block *block, LLVMValueRef mask, bool any_active);
LLVMValueRef still_inside(lanes *l, const ir_node *parent, LLVMValueRef mask); /* less the lanes that have exited */
void emit_lane_iteration(lanes *l, const ir_node *loop, LLVMValueRef mask);    /* with the loop's value set */
LLVMValueRef lanes_for_iteration(lanes *l, const ir_node *loop, LLVMValueRef mask, LLVMBasicBlockRef done);
/* Visits the agents in the slots first...end, for all lanes of the mask. `crosses` says at run time whether offsets
 * must wrap; NULL if they never do. */
void emit_members(lanes *l, const ir_node *loop, LLVMValueRef first, LLVMValueRef end, LLVMValueRef mask,
                  LLVMValueRef crosses, LLVMBasicBlockRef done);
void emit_lane_loop(lanes *l, const ir_node *loop);
void emit_lane_near(lanes *l, const ir_node *near);
LLVMValueRef load_expanded(lanes *l, const ir_node *node);

#endif
