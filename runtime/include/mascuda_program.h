/* A compiled model, as data: its buffers, its kernels, and the order in which to launch them.
 * The compiler writes it; the runtime executes it without knowing the language. runtime/program/format.h
 * lists every member once more, to store it.
 *
 * Three numbers name an agent. Its `id` is the user's. Its `rank` is its place in id order, from 0
 * to count - 1. Its `slot` is where its record lies, which differs from the rank only in a
 * population that the program sorts by cell. */
#ifndef MASCUDA_PROGRAM_H
#define MASCUDA_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A program is a build product, and a runtime runs only its own version. Raise it with any change to this file, to
 * program/format.h, or to the structs of kernels/state.h that the runtime reads. */
#define MC_PROGRAM_VERSION 2
#define MC_NONE (-1) /* in place of any index */
#define MC_MAX_AXES 3
#define MC_MAX_RANK 4 /* of an array param or field */

/* Each has a row in MC_DEVICES (devices/device.c). */
typedef enum { MC_TARGET_CPU, MC_TARGET_CUDA, MC_TARGET_COUNT } mc_target;
/* What code for the CPU runs on. The first is tuned to the compiling machine, and never sent to another. */
typedef enum { MC_THIS_PROCESSOR, MC_X86_64, MC_X86_64_V3, MC_X86_64_V4, MC_AARCH64, MC_PROCESSOR_COUNT } mc_processor;
typedef enum { MC_SINGLE, MC_DOUBLE } mc_precision; /* a "real" is a float or a double accordingly */

/* Checkpoints store these numbers, so a new one goes last. program/field_types.c has a row for each. */
typedef enum {
    MC_BOOL,  /* uint8_t, 0 or 1 */
    MC_BYTE,  /* uint8_t */
    MC_INT,   /* int32_t */
    MC_LONG,  /* int64_t */
    MC_FLOAT, /* one real */
    MC_VEC2,  /* two reals */
    MC_VEC3,  /* three reals */
    MC_ENUM,  /* uint8_t, the symbol's place in the declaration */
    MC_REF,   /* int32_t, the target's rank + 1, so that zeroed memory is nil */
    MC_LABEL, /* int64_t, the code of a text (checkpoints/labels.h), or 0 for nil */
    MC_ELEMENT_COUNT
} mc_element;

typedef struct {
    mc_element element;
    int32_t length;   /* the elements of an array or list, adjacent and the last index fastest; 0 for any other */
    int32_t target;   /* MC_REF: the population */
    int32_t choices;  /* MC_ENUM: how many symbols */
    int32_t capacity; /* of a list, whose size follows its elements (see mc_value_layout); 0 for any other */
} mc_field_type;

static inline int32_t mc_real_bytes(mc_precision precision) { return precision == MC_DOUBLE ? 8 : 4; }

typedef struct {
    int32_t axes;             /* 0 for a population that is in no space */
    double size[MC_MAX_AXES]; /* already rounded to the precision */
    bool wrap[MC_MAX_AXES];
    double origin[MC_MAX_AXES]; /* likewise; 0 for a grid */
} mc_extent;

/* An axis of a space is origin...end. */
static inline double mc_end_of_axis(double origin, double size, mc_precision precision) {
    return precision == MC_DOUBLE ? origin + size : (float)(origin + size);
}

/* A grid's field as bit planes. Each row of `width` cells has `count` planes in turn, the values' lowest bits first.
 * A plane is `words` words of 32 bits, from cell 0 in the lowest bit on, and is padded with zeros. */
typedef struct {
    int32_t count; /* 0 for a field that is stored otherwise */
    int32_t width, words;
} mc_planes;

/* The value of the agent in slot s lies at s * buffers[buffer].bytes + offset, unless the field has planes. Then its
 * buffer is MC_HOLDS_KEY_TILES, and large enough for all rows. */
typedef struct {
    const char *name;
    mc_field_type type;
    int32_t buffer, offset;
    const char *initial;  /* its `default:`, as one value of a column */
    int32_t initial_size; /* 0 if it starts as zeros */
    mc_planes planes;
    /* Not 0 for an Integer that is stored in a byte or in planes, which it may outgrow: the buffer for the values that
     * do. See kernels/narrow_fields.h. */
    int32_t escapes;
} mc_field;

/* A grid's cells (x fastest) and the one environment are agents that are never added or removed. A network's links are
 * agents too, and lie in the order in which they were made. */
typedef enum { MC_AGENTS, MC_GRID, MC_ENVIRONMENT, MC_NETWORK } mc_kind;

typedef enum { MC_NO_GRAPH, MC_UNIFORM_GRAPH, MC_SMALL_WORLD, MC_SCALE_FREE } mc_graph_kind;
#define MC_GRAPH_NUMBERS 2

/* The random graph that a network starts with; see graphs/graphs.h. Its draws have the key seed + stream. */
typedef struct {
    mc_graph_kind kind;
    uint64_t stream;
    int32_t params[MC_GRAPH_NUMBERS]; /* the param that gives each number, or MC_NONE for the one below */
    double numbers[MC_GRAPH_NUMBERS];
} mc_start_graph;

/* In a space, the first field is `pos`; in a grid it is `cell`, a ref that is never nil. A network's
 * first two are the refs `from` and `to`: never nil, and no pair twice. If both point to one population they
 * are never equal, and unless it is directed `from` is the lower. */
typedef struct {
    const char *name;
    mc_kind kind;
    mc_extent space;
    bool in_grid, directed;
    bool varies; /* kernels change its count, and keep its ids: see mc_population_header */
    const mc_field *fields;
    int32_t field_count;
    int32_t ranks; /* buffer of int32_t, the rank in each slot; MC_NONE where slot == rank always */
    int32_t ids;   /* MC_HOLDS_IDS buffer, which is never swapped; MC_NONE for links whose ids no code can tell */
    mc_start_graph start;
} mc_population;

typedef struct {
    const char *name;
} mc_symbol;

/* Closed. Its ends hold int64_t or double, as the elements of an mc_param_value do. */
typedef struct {
    int64_t low, high;
} mc_interval;

/* The values that a param's `in:` allows: some intervals, or for an MC_ENUM the symbols that its values index. */
typedef struct {
    const char *text; /* "in 0.0..1.0"; NULL if it has no `in:` */
    const mc_interval *intervals;
    int32_t interval_count;
    const mc_symbol *symbols;
    int32_t symbol_count;
} mc_domain;

/* A scalar lies at the start of the 8-byte word `word` of MC_BUFFER_PARAMS. An array has one int32_t
 * length a word from there on, outermost first, and its elements in `buffer`, last index fastest. */
typedef struct {
    const char *name;
    mc_element element; /* MC_BOOL, MC_INT, MC_LONG, MC_FLOAT or MC_ENUM */
    int32_t rank, word, buffer;
    mc_domain domain;
} mc_param;

/* What decides a buffer's size. Every buffer starts zeroed and 256-byte aligned, and is followed by
 * MC_PADDING_RECORDS spare records, which unrolled loops may read and ignore. When a population's
 * capacity changes, all its buffers keep their contents as far as they fit. */
typedef enum {
    MC_HOLDS_ONE,       /* one record */
    MC_HOLDS_AGENTS,    /* a record for each agent that `population` has the capacity for */
    MC_HOLDS_CELLS,     /* mc_max_cells(capacity) + 1 records, rounded up to whole MC_SCAN_TILEs */
    MC_HOLDS_TILES,     /* a record for each of those tiles */
    MC_HOLDS_KEYS,      /* capacity + 1 records, rounded up likewise */
    MC_HOLDS_KEY_TILES, /* a record for each of those tiles */
    MC_HOLDS_IDS,       /* the id (int64_t) at each rank; may be empty while mc_population_header.gapless */
    MC_HOLDS_PARAM,     /* the elements of an array param */
    MC_HOLDS_ROWS       /* MC_ROW_CAPACITY rows of metrics; the host resizes mc_program.heap */
} mc_holds;

#define MC_BUFFER_ALIGNMENT 256
#define MC_PADDING_RECORDS 8
#define MC_ROW_CAPACITY 1024

typedef struct {
    const char *name;
    mc_holds holds;
    int32_t population;
    int32_t bytes; /* of one record; may be 0 */
} mc_buffer_plan;

/* Every program's first buffers. */
enum {
    MC_BUFFER_CONTROL, /* an mc_control */
    MC_BUFFER_HEADERS, /* an mc_population_header for each population */
    MC_BUFFER_PARAMS,
    MC_BUFFER_ROW,  /* the metrics as last computed, each as tagged values */
    MC_BUFFER_ROWS, /* recorded copies of that row; mc_control.rows says how many */
    MC_FIXED_BUFFERS
};

/* A value is a tagged item, followed by its parts if it has any. Checkpoints store these numbers. */
typedef enum {
    MC_TAG_NIL,
    MC_TAG_BOOL,
    MC_TAG_INTEGER,
    MC_TAG_FLOAT,
    MC_TAG_VECTOR, /* its length; then a value for each axis */
    MC_TAG_ARRAY,  /* its length; then a value for each element */
    MC_TAG_HASH,   /* its size; then a key and a value for each entry, in ascending order of keys */
    MC_TAG_SYMBOL, /* the bytes in its name; then MC_TAG_BYTES. A kernel writes only its number in mc_program.symbols.
                    */
    MC_TAG_TEXT,   /* likewise, for a String */
    MC_TAG_BYTES,  /* the next eight bytes of a name, padded with zeros */
    MC_TAG_LABEL,  /* a key's code, until it reaches the engine that knows the label's text */
    MC_TAG_IN_HEAP /* in a row of metrics, in place of a value: the item of the heap at which that starts */
} mc_tag;

typedef struct {
    int64_t kind;
    union {
        int64_t integer; /* also a boolean or a length */
        double real;
    };
} mc_tagged;

/* A kernel's items: one; the population's capacity; mc_max_cells(capacity) + 1; capacity + 1. */
typedef enum { MC_OVER_ONE, MC_OVER_AGENTS, MC_OVER_CELLS, MC_OVER_KEYS } mc_over;

/* What a kernel's time is spent on, in the modeller's terms. */
typedef struct {
    const char *name; /* "rule :drive of cars", "neighbour index of boids"; NULL for the upkeep of a step */
    const char *file; /* NULL where no source stands for it */
    int32_t line;
} mc_purpose;

/* A launch has ceil(items / items_per_block) blocks, at least 1 and at most `max_blocks`. Blocks may
 * run in any order or all at once. A GPU kernel takes the addresses of its buffers, then the
 * launch's int32_t argument. */
typedef struct {
    const char *name;
    mc_over over;
    int32_t population;
    int32_t items_per_block, max_blocks;
    int32_t threads; /* in a block, on a GPU */
    const int32_t *buffers;
    int32_t buffer_count;
    mc_purpose purpose;
    bool runs_on_host; /* a rule's serial turns, which are launched only on request; see MC_HALT_SERIAL */
    int32_t turns;     /* of a rule's serial turns: the buffer that starts with its mc_turns. Else 0. */
    /* Those of its buffers that it may change. A fused kernel lists none, as the ops that it stands for tell. */
    const int32_t *written;
    int32_t written_count;
    int32_t shared_bytes;   /* that a GPU gives each block, besides what the code declares */
    int32_t exchange_bytes; /* of a replicated kernel (see mc_fusion); else 0 */
} mc_kernel;

/* The CPU's program has object files, each with some of its kernels. A GPU's has the PTX of its kernels, and then an
 * object file of those that run on the host, if any do, for each processor that may drive the GPU. A NUL follows the
 * bytes. */
typedef struct {
    const char *bytes;
    int32_t size;
    mc_processor processor; /* of an object file */
} mc_code;

/* A CPU kernel runs the blocks first...end, given the addresses of its buffers. */
typedef void (*mc_host_kernel)(void *const *buffers, int32_t first, int32_t end, int32_t argument);

/* MC_SWAP exchanges the memory behind two buffers of one size. A buffer has at most one partner, so
 * swaps commute, and the host can work out where things lie from how often each routine has run.
 *
 * MC_REPEAT has the host launch the ops that follow it several times over, for a rule that runs until
 * the device says that it is done; spare passes do nothing. Repeats do not nest, and the swaps of one
 * pass cancel out. The host starts with a few passes, and adds more when MC_HALT_UNFINISHED asks.
 * A kernel that can pause gets the number of its op, within the routine, as its argument. */
typedef struct {
    enum { MC_LAUNCH, MC_SWAP, MC_REPEAT } kind;
    int32_t first, second; /* the kernel and its argument; two buffers; how many ops, and the most passes */
} mc_op;

typedef struct {
    const mc_op *ops;
    int32_t op_count;
} mc_routine;

/* A step is STEP, then RECORD if a row is due, then STOP. Once mc_control.halt is set, kernels do
 * nothing: the swaps of the routines that were launched after that one must be undone. */
typedef enum {
    MC_ROUTINE_SETUP,   /* once, when every population exists and the params are set */
    MC_ROUTINE_PREPARE, /* before any routine below, if setup or the host changed agents since; cannot fail */
    MC_ROUTINE_STEP,    /* the rules; adds 1 to mc_control.step */
    MC_ROUTINE_RECORD,  /* computes every metric, appends the row and adds 1 to mc_control.rows */
    MC_ROUTINE_STOP,    /* sets MC_HALT_STOPPED if `stop_when` holds; empty without one */
    MC_ROUTINE_MEASURE, /* before the row of step 0, computes what a step leaves for RECORD; cannot fail or swap */
    MC_ROUTINE_COUNT
} mc_routine_name;

/* A kernel of one block that does what some ops do, and that the host may launch in their place while each of
 * their populations has a capacity of at most MC_MAX_FUSED_AGENTS. The host still makes their swaps. One whose
 * routine is MC_NONE is a program's first: it makes as many whole steps as its argument says, rows included.
 *
 * On a GPU that one may be replicated. It then has two blocks or more, which must all run at once, and a last argument:
 * the address of `exchange_bytes` zeros. Each block but the first takes MC_REPLICA_WARPS agents at a time. */
typedef struct {
    int32_t routine, first_op, op_count;
    int32_t kernel;
} mc_fusion;

#define MC_MAX_FUSED_AGENTS 1024
#define MC_REPLICA_WARPS 8

typedef struct {
    const char *name;
    int32_t first_value;
    mc_routine routine; /* computes this one into MC_BUFFER_ROW; all its swaps precede any failure */
} mc_metric;

/* What a block of `draw_at` or `color_by` gives for each member, by slot: up to three reals, the first of which is NaN
 * for nil. A program has those of `draw_at` first. */
typedef struct {
    int32_t population, components, buffer;
    mc_routine routine; /* all its swaps precede any failure */
} mc_computed_column;

/* A check that can fail while the model runs. */
typedef struct {
    const char *file;
    int32_t line, column; /* from 1; the column in bytes */
    const char *message;  /* "divided by 0" */
    const char *owner;    /* "rule :drive", "setup", "metric :flow", "stop_when" */
    int32_t population;   /* of the agent that runs it, or MC_NONE */
} mc_site;

/* A loop over the whole population `inner` that runs for each member of `outer`. Its purpose has the loop's line. */
typedef struct {
    mc_purpose purpose;
    int32_t outer, inner;
    bool is_conditional; /* it lies in a branch, or may end early */
    bool in_turns;
} mc_quadratic_loop;

/* A choice that the compiler made, and what else it could have chosen. None changes a result. */
typedef struct {
    const char *kernel; /* its name; NULL for a knob of the whole step */
    const char *name;
    int32_t value;
    const int32_t *values;
    int32_t value_count;
} mc_knob;

typedef struct {
    int32_t version;
    mc_target target;
    mc_precision precision;
    const mc_host_kernel *host_kernels; /* for each kernel that has host code, once that is linked */
    /* Every thread of every kernel begins with `griddepcontrol.wait`, so a launch may overlap the one before. */
    bool awaits_previous;

    const mc_population *populations;
    const mc_param *params;
    const mc_metric *metrics;
    const mc_buffer_plan *buffers;
    const mc_kernel *kernels;
    const mc_site *sites;
    const mc_knob *knobs;
    const mc_code *codes;
    const mc_fusion *fusions;
    const mc_computed_column *computed_columns;
    int32_t population_count, param_count, metric_count, buffer_count, kernel_count, site_count, knob_count, code_count;
    int32_t fusion_count, computed_column_count;

    /* The buffer for the values of metrics that do not fit a row, or 0 if there are none; see mc_heap. */
    int32_t heap;
    const mc_symbol *symbols; /* those that may occur there */
    int32_t symbol_count;

    int32_t turn_scratch; /* the buffer that starts with an mc_turn_scratch, or 0 */

    const mc_quadratic_loop *quadratic_loops;
    int32_t quadratic_loop_count;

    mc_routine routines[MC_ROUTINE_COUNT];
} mc_program;

#endif
