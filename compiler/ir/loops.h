/* Loop analysis: the cost and side effects of the body of a loop over agents, from which the planner and the code
 * generator choose how to run it. The agent that an iteration visits is the loop's member. */
#ifndef MC_IR_LOOPS_H
#define MC_IR_LOOPS_H

#include "ir/ir.h"

typedef struct {
    int cost; /* of one iteration, roughly in instructions */
    bool has_loops, has_checks;
    bool has_rare_paths; /* roots, quotients or sines of reals, which branch for unusual operands */
    bool can_be_undone;  /* it changes nothing but plain variables, and only a failure leaves it early */
    bool is_total;       /* it is safe to go on after one of its checks has failed */
} loop_traits;

loop_traits ir_traits_of(compilation *c, const ir_node *loop);

/* Whether it loads a field, the rank or the slot of the loop's member. Such a load is safe for every slot, and for the
 * padding. */
bool ir_reads_member(const ir_node *loop, const ir_node *node);
/* Whether a node of the loop's body is safe even after a check has failed. */
bool ir_needs_no_check(const ir_node *loop, const ir_node *node);

/* Whether it is a loop over the neighbours in a space, or over a whole population or a strip of one. */
bool ir_visits_many(const ir_node *node);
/* Whether there is such a loop anywhere in the block. */
bool ir_has_long_loop(const ir_block *block);

/* Whether something in the node's bodies may leave a scope around the node. */
bool ir_has_exit_beyond(const ir_node *node);

/* The IR_EQ that tells the member from one agent that the loop leaves out, or NULL. */
const ir_node *ir_self_test(const ir_node *loop);

/* For an IR_MATH: the function that gives its bits without a branch, for angles of a moderate size; or NULL. */
const char *ir_moderate_form(const ir_node *node);

#endif
