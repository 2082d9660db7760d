/* The passes, each of which transforms the IR of one kernel. They are the same for every target, so that results are
 * too. Each pass's file opens with an example, and pipelines.c gives their order. */
#ifndef MC_PASSES_H
#define MC_PASSES_H

#include "passes/interior.h"

/* Forwards variables to their uses, folds constants, reuses equal values, and turns small branches
 * into selects. Places the fused multiply-adds. */
void simplify(compilation *c, ir_kernel *kernel);

/* Removes what no store, effect or check depends on. */
void remove_dead_code(compilation *c, ir_kernel *kernel);

/* Gives integers and their variables a range, and settles the tests that the ranges decide. */
void find_ranges(compilation *c, ir_kernel *kernel);

/* Unrolls short loops outside rare branches, and returns whether there were any. More may follow after simplifying. */
bool unroll_loops(compilation *c, ir_kernel *kernel);

/* For a turn, once it is unrolled. Returns whether it changed any window. */
bool speculate_sparse_lists(compilation *c, ir_kernel *kernel);

/* For a turn. Returns whether it split any loop. */
bool split_filters(compilation *c, ir_kernel *kernel);

/* How many members a sum in single precision adds before it starts a new block. A power of two. */
enum { SUM_BLOCK = IR_STRIP_MEMBERS };
/* Adds `running` to `total`, and leaves in it what that addition lost. */
void end_sum_block(ir_builder *b, ir_var *running, ir_var *total);
/* Strip-mines the loops that add a whole population to running sums. No other pass may follow it. */
void block_sums(compilation *c, ir_kernel *kernel);

/* The next four are helpers of if-conversion, in speculation.c. */

/* The constant that a load of a table gives, or NULL. */
ir_node *table_entry(ir_builder *b, const ir_node *load);

/* Whether the element is a constant, and one that the field has. */
bool is_in_record(const compilation *c, const ir_place *place, const ir_node *element);

/* Whether a load, in a kernel for the agents of `own`, may be marked IR_CONTIGUOUS. */
bool is_contiguous(interior *in, int own, const ir_node *load);

/* What computing a node unconditionally wastes: instructions, beyond the one that any value takes. */
enum { IR_NEVER_SPECULATED = 1000 };
int cost_of_speculating(const ir_node *node);

/* A value that a specialised body assumes for an input, behind a guard. */
typedef struct {
    ir_node *input;
    int64_t value;
} ir_guess;

typedef LIST(ir_guess) ir_guesses;

/* Makes a branch-free copy of the kernel's body, and shrinks the box to the cells for which it is valid. Returns false
 * if that cannot be done, or would not pay. */
bool if_convert(compilation *c, const ir_kernel *kernel, ir_guesses guesses, ir_specialised_body *out);
/* Likewise for all cells, as the input of bit slicing. It is not fit to run: a load has a third operand, which says
 * whether the plain body would reach it, and may be out of bounds otherwise. */
bool if_convert_with_edges(compilation *c, const ir_kernel *kernel, ir_guesses guesses, ir_block *out);

/* These take a kernel whose body is a specialised one. All but the first need ranges, and `assume_small` leaves some
 * that `find_ranges` would not find again. */
void assume_gapless(compilation *c, ir_kernel *branch_free, const mc_population *populations);
void peephole(compilation *c, ir_kernel *branch_free);
void narrow_limits(compilation *c, ir_kernel *branch_free);
void assume_small(compilation *c, ir_kernel *branch_free);

/* Takes over a reduction that has been given a kernel of its own, and returns the buffer that will hold its result. */
typedef int (*reduction_adopter)(const ir_kernel *reduction, void *data);
/* Moves reductions over a whole population that are the same for all agents to kernels of their own, each of which goes
 * to `adopt` before any that needs its result. Returns whether it moved any; more may follow after simplifying. */
bool hoist_reductions(compilation *c, ir_kernel *kernel, reduction_adopter adopt, void *data);
/* Likewise for the loops that write the keys of a sort, whose results lowering has given buffers already. */
bool hoist_sorts(compilation *c, ir_kernel *kernel, reduction_adopter adopt, void *data);
/* Turns the reductions that were not hoisted into plain loops. */
void serialise_reductions(compilation *c, ir_kernel *kernel);

#endif
