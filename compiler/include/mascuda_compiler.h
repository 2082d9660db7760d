/* The compiler: a model's description in, a program out. Safe to call from several threads at once. */
#ifndef MASCUDA_COMPILER_H
#define MASCUDA_COMPILER_H

#include <stdatomic.h>

#include "mascuda_runtime.h"

/* The value of a constant or of a local that a block captures. */
typedef struct mc_constant {
    enum {
        MC_CONSTANT_NIL,
        MC_CONSTANT_BOOL,    /* integer */
        MC_CONSTANT_INTEGER, /* integer */
        MC_CONSTANT_FLOAT,   /* real */
        MC_CONSTANT_SYMBOL,  /* text */
        MC_CONSTANT_ARRAY,   /* items */
        MC_CONSTANT_HASH,    /* items: an array of [key, value], and the default */
        MC_CONSTANT_VECTOR,  /* items: 2 or 3 floats */
        MC_CONSTANT_RANGE,   /* items: both ends; integer: whether it excludes the last */
        MC_CONSTANT_MATH,    /* Ruby's Math module */
        MC_CONSTANT_UNUSABLE /* text says why, after the name: "is a String", "is not defined" */
    } kind;
    int64_t integer;
    double real;
    const char *text;
    const struct mc_constant *items;
    int32_t item_count;
} mc_constant;

typedef struct {
    const char *name; /* a local's name, or a constant's path as written: "Math::PI", "::LIMIT" */
    mc_constant value;
} mc_capture;

typedef enum {
    MC_FORM_BLOCK,  /* from `{` or `do` */
    MC_FORM_LAMBDA, /* what follows `->`: optional parameters, then `{` or `do` */
    MC_FORM_METHOD  /* from `def` */
} mc_form;

typedef enum {
    MC_ON_NIL,
    MC_ON_BOOLEAN,
    MC_ON_INTEGER,
    MC_ON_FLOAT,
    MC_ON_SYMBOL,
    MC_ON_VECTOR,
    MC_ON_RANGE,
    MC_ON_ARRAY,
    MC_ON_HASH,
    MC_ON_ENUMERATOR,
    MC_ON_MATH,
    MC_ON_COLLECTION, /* of agents */
    MC_ON_AGENT,
    MC_ON_MODEL
} mc_receiver;

/* A method of the user's that Ruby would call in place of the one that the compiler knows by that name. */
typedef struct {
    mc_receiver receiver;
    int32_t population; /* MC_ON_AGENT: whose agents have it, or MC_NONE for all */
    const char *name;
    const char *origin;             /* "exact.rb:3", or NULL */
    const struct mc_source *source; /* if it can be inlined like a helper */
} mc_override;

/* The exact text of one block or method, in UTF-8. */
typedef struct mc_source {
    const char *file;
    int32_t line, column; /* of the text's first byte, from 1; the column in bytes */
    const char *text;     /* NULL where an optional block is absent */
    size_t length;
    mc_form form;
    bool implicit_it;         /* Ruby 3.4 and later: a bare `it` is a block's parameter */
    const mc_capture *locals; /* the outer locals that Ruby sees as locals in this text */
    const mc_capture *constants;
    const mc_override *refinements; /* those that are active where it is written */
    int32_t local_count, constant_count, refinement_count;
} mc_source;

/* Only the helpers that a rule calls are parsed, so an unused one may hold any Ruby. */
typedef struct {
    const char *name;
    mc_source source;
    bool is_private, is_protected;
    const char *problem; /* why it has no source, after the name: "is not written in Ruby"; or NULL */
} mc_helper_description;

typedef struct {
    const char *name;
    mc_field_type type;
    const char *const *symbols; /* MC_ENUM: type.choices of them */
    int32_t rank;               /* 1 for an array or a list, 2 for one of arrays, and so on */
    int32_t shape[MC_MAX_RANK]; /* the length of each axis, outermost first */
    const char *initial;        /* as in mc_field */
    int32_t initial_size;
} mc_field_description;

typedef struct {
    const char *name;
    int32_t population, field; /* the members, and their ref field that points here */
    bool is_large;             /* whether the declared counts make large groups. It decides speed alone. */
} mc_has_many_description;

/* The first fields are as mc_population has them. A model has at most one environment. */
typedef struct {
    const char *name;
    mc_kind kind;
    int32_t space; /* of agents: equal for populations that share one; MC_NONE for none */
    mc_extent extent;
    int32_t grid; /* of agents: the population of their cells, or MC_NONE */
    bool distinct_cells;
    bool is_large;             /* by its declared count, so that narrow fields pay. It decides speed alone. */
    uint64_t placement_stream; /* setup begins by placing the agents at random, drawn from this */
    mc_extent lattice;         /* of a grid: its cells along each axis */
    bool is_hexagonal;         /* of a grid with two axes: odd rows lie half a cell to the right */
    int32_t over;              /* of a grid: the space that it tiles, or MC_NONE */
    mc_extent over_extent;
    bool directed; /* of a network, as is `start` */
    mc_start_graph start;
    const mc_field_description *fields;
    const mc_helper_description *helpers;
    const mc_has_many_description *has_many;
    int32_t field_count, helper_count, has_many_count;
} mc_population_description;

typedef struct {
    const char *name;
    mc_element element;
    int32_t rank;
    bool is_constant; /* it gives an array field's length, and so is `value` for the whole simulation */
    int64_t value;
    /* These two decide speed alone. */
    int32_t likely;       /* a small Integer's first value, a short array's first length, or 0 */
    int32_t likely_limit; /* a round number that is at least a small Integer's first value, or 0 */
    mc_domain domain;
} mc_param_description;

/* A rule's `order:`. With any but the first, its agents act one at a time. */
typedef enum { MC_ALL_AT_ONCE, MC_RANDOM_ORDER, MC_ID_ORDER, MC_KEY_ORDER } mc_order;

typedef struct {
    const char *name; /* NULL for a setup */
    int32_t population;
    uint64_t stream;                     /* keeps its draws apart from those of other rules */
    int64_t every;                       /* at least 1 */
    int32_t rounds, until_stable, times; /* 0 where not given; at most one is */
    double tolerance;                    /* of `until_stable` */
    mc_order order;                      /* never with `rounds` or `until_stable` */
    bool joins_previous;                 /* its turns are shuffled with those of the rule before it */
    mc_source body, condition, key;      /* the last is for MC_KEY_ORDER */
} mc_rule_description;

/* A metric or a `stop_when`. It draws as agent 0. */
typedef struct {
    const char *name;
    uint64_t stream;
    mc_source body;
} mc_query_description;

/* The block of a `draw_at`, or the block or helper of a `color_by`, which each member of a population runs. */
typedef struct {
    int32_t population;
    mc_query_description query;
} mc_member_query;

typedef struct {
    mc_precision precision;
    bool fast_math;
    const mc_param_description *params;
    const mc_population_description *populations;
    const mc_rule_description *setups, *rules; /* in the order in which they run */
    const mc_query_description *metrics, *stops;
    const mc_helper_description *helpers; /* what metrics, `stop_when` and `if:` can call */
    int32_t param_count, population_count, setup_count, rule_count, metric_count, stop_count, helper_count;
    const mc_member_query *placings, *colorings;
    int32_t placing_count, coloring_count;
    const mc_override *redefinitions; /* in core classes that have been reopened */
    int32_t redefinition_count;
} mc_description;

/* Why a model was refused. `file` is empty if the cause has no place in the source. */
typedef struct {
    char file[1024];
    int32_t line, column; /* from 1; the column in bytes */
    char message[512];    /* "strings do not compile" */
    char hint[512];       /* what to write instead: "use a symbol, such as :red" */
} mc_diagnostic;

/* All that is refused in a model, in the order of the source. */
#define MC_MAX_REFUSALS 10
typedef struct {
    mc_diagnostic items[MC_MAX_REFUSALS];
    int32_t count; /* at least 1 */
    bool has_more;
} mc_refusals;

typedef enum {
    MC_EMIT_PROGRAM,
    MC_EMIT_AST,
    MC_EMIT_IR,
    MC_EMIT_PLAN,
    MC_EMIT_LLVM,
    MC_EMIT_PTX,
    MC_EMIT_COLORS, /* a line for each coloring, with what it can give; see frontend/color_by.c */
    /* Refuses mistakes in the model, but not Ruby that merely does not compile. Its text has a digit for each
     * population: 0 for a network whose program would keep no ids, else 1. The lines after that say which samples are
     * drawn once for a rule; see builtins/sort_sites.h. */
    MC_EMIT_CHECK
} mc_emit;

typedef struct {
    mc_target target;
    /* A program is linked only if it has code for MC_THIS_PROCESSOR. */
    mc_processor processor; /* MC_TARGET_CPU */
    uint32_t hosts;         /* a GPU: a bit for each processor that may drive it; 0 stands for this one */
    int32_t arch;           /* 90 for sm_90; at least 70. A GPU newer than LLVM gets the newest that LLVM knows. */
    mc_emit emit;
    /* These two decide speed alone, and may be NULL. Programs that differ only in them have the same buffers,
     * populations and sites, so that a running simulation can change from one to another. */
    const int32_t *expected_counts; /* roughly, for each population */
    const char *knobs;              /* "rule_boids_flock.unroll=4 threads=64": for one kernel, or for all */
    /* The methods of Ruby's core classes, with a space around each, or NULL. No hint takes one for a misspelling. */
    const char *ruby_methods;
    /* May be NULL. Once another thread sets it, the compilation fails at the start of its next stage. */
    const atomic_bool *cancelled;
} mc_compile_options;

typedef struct mc_compiled mc_compiled;

/* Returns NULL and fills `why` on a refusal. The result does not point into `description`. */
mc_compiled *mc_compile(const mc_description *description, const mc_compile_options *options, mc_refusals *why);
/* From the bytes of mc_program_write, whose code the caller must trust. Returns NULL and fills `err` if it cannot. */
mc_compiled *mc_load(const void *bytes, size_t size, mc_error *err);
/* The program for MC_EMIT_PROGRAM, the text for the others. Both live as long as `compiled`. */
const mc_program *mc_compiled_program(const mc_compiled *compiled);
const char *mc_compiled_text(const mc_compiled *compiled);
void mc_compiled_free(mc_compiled *compiled);

/* One source's tree, as MC_EMIT_AST shows it. Returns NULL and fills `why`, or text to free(). */
char *mc_parse_to_text(const mc_source *source, mc_diagnostic *why);

/* What mc_sim_draw needs on a GPU. */
const char *mc_paint_ptx(void);

/* "19.1.7" */
const char *mc_llvm_version(void);
/* Names all that decides a program besides its description and options: this very build, the LLVM that it has
 * loaded, and the host's processor. False if the linker gave this build no id. */
#define MC_BUILD_BYTES 8192
bool mc_compiler_build(char out[MC_BUILD_BYTES]);

#endif
