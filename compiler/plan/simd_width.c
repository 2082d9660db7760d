#include "plan/simd_width.h"

#include <math.h>
#include <string.h>

#include "ir/loops.h"
#include "support/knobs.h"

enum { MAX_EFFORT = 20000, MAX_USUAL_EFFORT = 4000, MAX_ARRAY_LENGTH = 256, LOOP_EFFORT = 100 };
/* Assumed trip counts: of a loop whose lanes run in step, and of any other. */
enum { EVEN_ITERATIONS = 30, UNEVEN_ITERATIONS = 6 };
static const double MIN_GAIN = 1.2, RARE_CHANCE = 1.0 / 256;
/* With fewer agents, a step takes less than a thousandth of the time that compiling the SIMD body does. */
enum { MIN_ITEMS = 1 << 16, MIN_IN_LOOPS = 1 << 12 };
enum { MIN_LISTED_ITEMS = 1 << 20 }; /* fewer stay in the cache */
/* What an iteration spends on its masks. A shorter loop than the second cannot lose much to idle lanes. */
enum { MASK_EFFORT = 2, MIN_GUARDED_ITERATIONS = 32 };
/* Agents in a block of a rule with loops. The guard starts anew in each, which must repay its first trial. */
enum { USUAL_BLOCK = 16, GUARDED_BLOCK = 512 };

static int effort_of(const ir_node *node) {
    if (ir_is_loop(node)) return LOOP_EFFORT;
    if (node->op == IR_MATH || node->op == IR_CALL) return 30;
    if (node->op == IR_DIV || node->op == IR_MOD || node->op == IR_SQRT) return 8;
    return node->op != IR_GET;
}

int effort_from(const ir_node *first) {
    int effort = 0;
    for (const ir_node *node = first; node; node = node->next)
        effort += effort_of(node) + effort_from(node->body[0].first) + effort_from(node->body[1].first);
    return effort;
}

static bool can_defer_writes(const ir_block *block, bool in_loop) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool writes = node->op == IR_STORE || node->op == IR_EFFECT;
        if (node->op == IR_COPY || node->op == IR_REDUCE || (writes && (in_loop || node->type != IR_VOID)) ||
            (node->var && node->var->length > MAX_ARRAY_LENGTH))
            return false;
        if (!can_defer_writes(&node->body[0], in_loop || ir_is_loop(node)) ||
            !can_defer_writes(&node->body[1], in_loop))
            return false;
    }
    return true;
}

bool suits_simd(const ir_block *body) {
    return can_defer_writes(body, false) && effort_from(body->first) <= MAX_EFFORT;
}

bool host_has_avx512(const compilation *c) { return c->target->vector_bytes == 64; }

/* The work of one group of agents, as scalar and as vector code. */
typedef struct {
    int lanes;
    int reals, longs; /* in a register */
    bool enters_loops;
    double one_by_one, as_vector;
    bool searches, has_all_pairs, draws, has_loops;
} survey;

static bool is_unit_stride(const ir_node *record) {
    if (record->op == IR_ADD || record->op == IR_SUB)
        return record->arg[1]->is_uniform && is_unit_stride(record->arg[0]);
    if (record->op == IR_FOR) return record->arg[0]->is_uniform || ir_visits_many(record);
    return record->op == IR_ITEM || record->op == IR_NEAR || record->is_uniform;
}

/* Such a call does little but load from two tables, as in finding where an agent's links begin. */
static bool is_lookup(const ir_node *node) {
    return node->op == IR_CALL && node->arg_count == 3 && node->arg[0]->op == IR_BUFFER &&
           node->arg[1]->op == IR_BUFFER && node->arg[0]->place->buffer != MC_BUFFER_HEADERS;
}

/* The instructions in a function that has no branch, and so is as long in vector code; else 0. */
static int straight_length(const ir_node *node) {
    if (node->op != IR_MATH) return 0;
    if (strcmp(node->name, "mc_random_bits") == 0) return 90;
    return strncmp(node->name, "mc_random_chance", strlen("mc_random_chance")) == 0 ||
                   strcmp(node->name, "mc_lot_of") == 0
               ? 3
               : 0;
}

static double scalar_effort(const survey *s, const ir_node *node) {
    if (straight_length(node)) return straight_length(node);
    bool is_short_function = node->op == IR_MATH && node->type == IR_REAL && s->reals > s->longs;
    return is_lookup(node) ? 4 : is_short_function ? 20 : effort_of(node);
}

/* A scattered access is made lane by lane, and so is a test for overflow in a product. A vectorised function takes all
 * its paths, and often needs twice the bits. */
static double vector_effort(const survey *s, const ir_node *node) {
    bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
    if (node->op == IR_EFFECT || (is_access && !is_unit_stride(node->arg[0]))) return 3 * s->lanes;
    if (straight_length(node)) return straight_length(node) * fmax((double)s->lanes / s->longs, 1);
    if (is_lookup(node) || node->op == IR_MUL_FITS) return 8 * s->lanes;
    if (node->op == IR_MATH || node->op == IR_CALL) return 3.0 * effort_of(node) * fmax((double)s->lanes / s->reals, 1);
    bool is_wide = node->type == IR_INT && !ir_fits_32_bits(node->range);
    return effort_of(node) * fmax((double)s->lanes / (is_wide ? s->longs : s->reals), 1);
}

static bool only_fails(const ir_block *block) {
    return block->first && block->first->op == IR_CHECK && ir_block_ends(block);
}

static bool diverges(const ir_node *node) {
    return node->op == IR_IF && !node->arg[0]->is_uniform && !only_fails(&node->body[0]) && !only_fails(&node->body[1]);
}

static bool is_even(const ir_node *loop) {
    return ir_visits_many(loop) || (loop->op == IR_FOR && loop->arg[0]->is_uniform);
}

static bool is_long(const ir_node *loop) {
    return (double)loop->range.high - (double)loop->range.low >= MIN_GUARDED_ITERATIONS;
}

static bool adds_to(const ir_node *value, const ir_var *var) {
    if (value->op == IR_SELECT) return adds_to(value->arg[1], var) && adds_to(value->arg[2], var);
    if (value->op == IR_ADD || value->op == IR_SUB) return adds_to(value->arg[0], var);
    return value->op == IR_GET && value->var == var;
}

/* The share of an iteration's work that LLVM leaves in scalar code. It gives a sum of counters in closed form, and
 * vectorises along the loop any other sum of integers that reads adjacent records. */
static double scalar_share(const survey *s, const ir_node *loop) {
    bool has_closed_form = true;
    if (loop->op != IR_FOR) return 1;
    for (const ir_node *node = loop->body[0].first; node; node = node->next) {
        bool sums = node->var && node->var->type == IR_INT && !node->var->length &&
                    (node->op == IR_GET || adds_to(node->arg[0], node->var));
        bool streams = node->op == IR_LOAD && (node->arg[0] == loop || node->is_uniform);
        if (!sums && !streams && ir_nature_of(node) < IR_CHEAP) return 1;
        has_closed_form &= sums || node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL;
    }
    return has_closed_form ? 0 : 1.0 / s->longs;
}

static void survey_block(survey *s, const ir_block *block, double chance, double iterations);

static void survey_iterations(survey *s, const ir_node *loop, double chance, double iterations) {
    double before = s->one_by_one;
    survey_block(s, &loop->body[0], chance, iterations);
    s->one_by_one = before + (s->one_by_one - before) * scalar_share(s, loop);
}

/* An agent comes to the block with this chance, and then so many times. A group comes if any of its agents does. */
static void survey_block(survey *s, const ir_block *block, double chance, double iterations) {
    for (const ir_node *node = block->first; node; node = node->next) {
        s->draws |= node->op == IR_MATH && strcmp(node->name, "mc_random_bits") == 0;
        if (ir_is_loop(node)) {
            s->has_loops = true;
            s->searches |= is_even(node) && node->population != MC_NONE;
            s->has_all_pairs |=
                is_even(node) && node->op == IR_FOR && node->population != MC_NONE && scalar_share(s, node) == 1;
            if (!s->enters_loops) continue;
            /* Idle lanes in a long loop are left to the guard. */
            survey_iterations(s, node, is_even(node) || is_long(node) ? chance : chance / 2,
                              iterations * (is_even(node) ? EVEN_ITERATIONS : UNEVEN_ITERATIONS));
            continue;
        }
        if (!node->is_uniform) {
            s->one_by_one += iterations * chance * s->lanes * scalar_effort(s, node);
            s->as_vector += iterations * fmin(chance * s->lanes, 1) * vector_effort(s, node);
        }
        bool is_rare = node->op == IR_IF && node->integer == IR_RARELY_TAKEN;
        double each_side = diverges(node) ? chance / 2 : chance;
        survey_block(s, &node->body[0], is_rare ? chance * RARE_CHANCE : each_side, iterations);
        survey_block(s, &node->body[1], is_rare ? chance : each_side, iterations);
    }
}

/* Vector code has at least four lanes, and narrower registers count as if they held that many. */
static survey new_survey(const compilation *c) {
    int reals = c->target->vector_bytes / mc_real_bytes(c->model->precision);
    reals = reals < 4 ? 4 : reals;
    return (survey){.lanes = reals, .reals = reals, .longs = c->model->precision == MC_DOUBLE ? reals : reals / 2};
}

simd_effort simd_effort_of(const compilation *c, const planned_kernel *kernel, const ir_node *loop) {
    survey s = new_survey(c);
    s.lanes = kernel->simd_width;
    if (loop) survey_iterations(&s, loop, 1, 1);
    else survey_block(&s, &kernel->ir.body, 1, 1);
    /* Only a neighbour loop is estimated as a whole, as its trip count is not known at its start. */
    int iterations = loop && loop->op == IR_NEAR ? EVEN_ITERATIONS : 1;
    double as_vector = MIN_GAIN * (s.as_vector + (loop ? MASK_EFFORT : 0));
    return (simd_effort){iterations * s.one_by_one / s.lanes, iterations * as_vector};
}

static bool has_long_uneven_loop(const ir_block *block, bool is_masked) {
    for (const ir_node *node = block->first; node; node = node->next) {
        bool is_uneven = diverges(node);
        if (ir_is_loop(node)) {
            bool has_common_bounds = ir_visits_many(node) || node->target ||
                                     (node->op == IR_FOR && node->arg[0]->is_uniform && node->arg[1]->is_uniform);
            is_uneven = !has_common_bounds || ir_has_exit_beyond(node);
            if (is_long(node) && (is_masked || is_uneven)) return true;
        }
        for (int side = 0; side < 2; side++)
            if (has_long_uneven_loop(&node->body[side], is_masked || is_uneven)) return true;
        is_masked |= ir_has_exit_beyond(node);
    }
    return false;
}

bool guards_utilisation(compilation *c, const planned_kernel *kernel) {
    return kernel->simd_width > 1 && has_long_uneven_loop(&kernel->ir.body, false) &&
           !integer_setting(c, "unguarded_simd");
}

int items_in_simd_block(compilation *c, const planned_kernel *kernel) {
    if (guards_utilisation(c, kernel) && expected_count(c, kernel->ir.population) >= MIN_ITEMS) return GUARDED_BLOCK;
    return kernel->simd_width > USUAL_BLOCK ? kernel->simd_width : USUAL_BLOCK;
}

/* Listed agents lie apart, so their time goes on cache misses, which the lanes of a gather overlap. */
static int usual_listed_width(const compilation *c, const planned_kernel *kernel) {
    bool pays = expected_count(c, kernel->ir.population) >= MIN_LISTED_ITEMS &&
                effort_from(kernel->ir.body.first) <= MAX_USUAL_EFFORT;
    return !pays ? 1 : host_has_avx512(c) ? 32 : 16;
}

static int usual_width(const compilation *c, const planned_kernel *kernel) {
    if (kernel->worklist.items) return usual_listed_width(c, kernel);
    survey s = new_survey(c);
    s.enters_loops = true;
    survey_block(&s, &kernel->ir.body, 1, 1);
    bool runs_once = !kernel->owner || strcmp(kernel->owner, "setup") == 0;
    bool is_many = expected_count(c, kernel->ir.population) >= (s.searches ? MIN_IN_LOOPS : MIN_ITEMS);
    bool pays = effort_from(kernel->ir.body.first) <= MAX_USUAL_EFFORT && s.one_by_one >= MIN_GAIN * s.as_vector;
    if (runs_once || !is_many || !pays) return 1;
    /* A draw is one long chain of 32-bit words, which fill only half a register beside doubles. */
    if (s.draws && !s.has_loops && s.reals == s.longs) return 2 * s.lanes;
    /* A second register for each value keeps the divider busy, and among all pairs no lane is idle. */
    return s.has_all_pairs && c->target->vector_bytes >= 32 ? 2 * s.lanes : s.lanes;
}

int choose_simd_width(compilation *c, const planned_kernel *kernel) {
    if (kernel->frontier || kernel->worklist.prefetches.first) return 1;
    if (kernel->order != MC_NONE || !suits_simd(&kernel->ir.body)) return 1;
    return KNOB(c, kernel->ir.name, "simd_width", usual_width(c, kernel), 1, 4, 8, 16, 32, 64);
}
