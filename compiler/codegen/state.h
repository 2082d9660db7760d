/* The code generator's state: the LLVM module, the kernel that is being emitted, and what is known of each node. */
#ifndef MC_CODEGEN_STATE_H
#define MC_CODEGEN_STATE_H

#include "codegen/backend.h"
#include "codegen/codegen.h"

#include <llvm-c/DebugInfo.h>
#include <pthread.h>

/* The most object files of a program, and so the most threads that compile it. */
enum { MAX_FILES = 16 };

/* The block to which a failing check branches, and the phi there that receives the number of its error site. */
typedef struct {
    LLVMBasicBlockRef block;
    LLVMValueRef site;
} failure_path;

typedef struct {
    const char *file;
    LLVMMetadataRef subprogram;
} debug_scope;

typedef struct {
    const ir_table *table;
    LLVMValueRef global;
} constant_table;

/* The variables in which a thread accumulates one word; see accumulators.h. */
typedef struct {
    const ir_node *node;
    LLVMValueRef scalar, lanes; /* the second is a vector, or NULL */
    bool is_signed;             /* of its lanes */
} accumulator;

struct codegen {
    compilation *c;
    const plan *plan;
    const target_description *target;
    mc_processor processor; /* of its object files */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    LLVMMemoryBufferRef files[MAX_FILES];
    char *printed;
    LLVMBuilderRef b;
    LLVMBuilderRef entry;    /* for allocas */
    LLVMBuilderRef prologue; /* for loads of inputs, after the test that the kernel may run */
    LLVMDIBuilderRef debug;
    problem problem;
    LLVMTypeRef i1, i8, i32, i64, real, pointer;
    LIST(constant_table) tables;

    /* Of one that makes the host's part of a GPU's program. */
    bool is_for_host;
    bool has_thread; /* that is still to be joined, and until then owns the module, the problem and the files */
    pthread_t thread;

    /* Of the current kernel. */
    int number;
    const planned_kernel *kernel;
    bool is_fused_part;             /* whether it is being emitted again, for a persistent kernel to call */
    bool is_divided;                /* likewise, and to run the one agent whose slot is given as its block */
    const struct fused_plan *fused; /* of that kernel */
    LLVMValueRef reduction_memory;  /* shared by all reductions in it */
    LLVMValueRef seed;              /* of a fused part */
    LLVMValueRef stored_control;    /* the control block that the host writes, of which a fused part may have a copy */
    LLVMValueRef function;
    LLVMValueRef *buffers; /* by the program's numbers */
    ir_map nodes, vars;
    LIST(debug_scope) debug_scopes;
    LLVMValueRef item, argument;
    LLVMValueRef work;               /* a variable: the work done since the last poll; see control.c */
    const LLVMValueRef *other_state; /* the partial result that a reduction is merging in */
    LIST(accumulator) accumulators;
    failure_path failure;
    LLVMBasicBlockRef abandoned;     /* where to go once the host has abandoned the step */
    struct speculation *speculation; /* while a loop is emitted under guarded speculation */
    const ir_node *unrolled;         /* the IR_NEAR whose unrolled iterations are being emitted */
    struct warp_loop *warp_loop;     /* while a loop that a warp shares out is emitted */

    LLVMValueRef scratch; /* see warp_scratch */
    struct {
        LLVMValueRef region, own; /* the block's region, and the thread's arrays in it */
        int used;                 /* elements of those */
    } workspace;
    int versioned_loops; /* see may_version_loop */
    int rare_depth;      /* how many rarely taken branches enclose the current node */
};

/* What has been emitted for one node of the IR, and what the enclosing fast path knows of it. */
typedef struct {
    LLVMValueRef value;
    LLVMBasicBlockRef exit; /* of a scope */
    bool interior;          /* of an IR_NEAR, in the version for windows that cross no edge */
    LLVMValueRef admits;    /* of an IR_NEAR: whether the current slot is a candidate; NULL if all are */
    bool is_false;          /* of a loop's self test, in a version that never visits that agent */
    LLVMValueRef *staged;   /* of a tiled loop: each buffer's copy in the scratch, or NULL */
    LLVMValueRef place_in_tile;
    LLVMValueRef resumed; /* of a strip's loop: the first member that tiling has not visited, or NULL */
} node_code;

enum { BUFFER_ALIGNMENT = MC_BUFFER_ALIGNMENT, WARP_SCRATCH_BYTES = 3072, MAX_LIBRARY_ARGS = 10 };

static inline bool emits_kernel(const codegen *g, int number) {
    const mc_program *program = &g->plan->program;
    return program->target == MC_TARGET_CPU || program->kernels[number].runs_on_host == g->is_for_host;
}
static inline const mc_kernel *shape_of(const codegen *g) { return &g->plan->program.kernels[g->number]; }
static inline int buffer_bytes(const codegen *g, int buffer) { return g->plan->program.buffers[buffer].bytes; }
static inline bool is_warp_per_agent(const codegen *g) {
    return g->is_fused_part ? g->is_divided : g->kernel->warp_per_agent;
}
static inline bool is_single(const codegen *g) { return g->c->model->precision == MC_SINGLE; }
static inline void refuse_on_problem(codegen *g) {
    if (*g->problem.text) refuse_as_bug(g->c, (location){0}, g->problem.text);
}

#endif
