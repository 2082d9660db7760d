/* The planner's last stage. It fills in the mc_program: each kernel's launch shape and buffers, and the source
 * location of each check. */
#include "ir/loops.h"
#include "kernels/state.h"
#include "plan/builder.h"
#include "plan/coarsening.h"
#include "plan/frontier.h"
#include "plan/persistent.h"
#include "plan/simd_width.h"
#include "store/sorting.h"
#include "support/diagnostics.h"
#include "support/knobs.h"

/* A GPU takes 4 KB of arguments. */
enum { MAX_BUFFERS = 500 };
enum { MIN_GPU_THREADS = 1 << 20 }; /* a few times as many as run at once, so that the last to end leave few idle */

typedef struct {
    planner *p;
    const planned_kernel *kernel;
} site_list;

typedef LIST(int32_t) buffer_set;

typedef struct {
    arena *arena;
    buffer_set buffers, written;
    bool has_loop;
} kernel_survey;

static void number_site(ir_node *node, void *data) {
    const site_list *list = data;
    if (node->op == IR_CHECK && !node->arg[1]) node->integer = add_site(list->p, list->kernel, node);
}

static void add_buffer(arena *kept, buffer_set *set, int buffer) {
    for (int i = 0; i < set->count; i++)
        if (set->items[i] == buffer) return;
    if (buffer != MC_NONE) PUSH(kept, *set, buffer);
}

static void use_buffer(kernel_survey *s, int buffer) { add_buffer(s->arena, &s->buffers, buffer); }

static void write_buffer(kernel_survey *s, int buffer) {
    use_buffer(s, buffer);
    add_buffer(s->arena, &s->written, buffer);
}

/* An address counts as written unless its user is known only to read it. */
static bool may_write_through(const ir_node *node, int arg) {
    if (node->arg[arg]->op != IR_BUFFER || node->op == IR_NEAR) return false;
    if (node->op == IR_COPY) return arg == 0;
    return ir_nature_of(node) == IR_STATEMENT || node->type == IR_POINTER;
}

static void survey_node(ir_node *node, void *data) {
    kernel_survey *s = data;
    s->has_loop |= ir_is_loop(node);
    if (node->op == IR_NEAR) use_buffer(s, (int)node->integer);
    bool may_write = is_output(node) || node->op == IR_COLLECT || node->op == IR_ADDRESS;
    if (node->place) (may_write ? write_buffer : use_buffer)(s, node->place->buffer);
    for (int i = 0; i < node->arg_count; i++)
        if (node->arg[i]->place)
            (may_write_through(node, i) ? write_buffer : use_buffer)(s, node->arg[i]->place->buffer);
}

/* A GPU's block first waits for the control block, which takes as long as a light item does. So where there are blocks
 * to spare, each thread takes several items. A search then also has fewer blocks to skip. */
static int items_per_thread(compilation *c, const planned_kernel *kernel, bool has_loop) {
    if (ir_has_long_loop(&kernel->ir.body) || kernel->workspace != MC_NONE || kernel->takes_turns ||
        kernel->over != MC_OVER_AGENTS)
        return 1;
    int64_t spare = expected_count(c, kernel->ir.population) / MIN_GPU_THREADS;
    int usual = has_loop ? 1 : spare >= 8 ? 8 : spare >= 4 ? 4 : spare >= 2 ? 2 : 1;
    if (kernel->is_search && spare >= 4) usual = 32;
    return KNOB(c, kernel->ir.name, "items", usual, 1, 2, 4, 8, 32);
}

/* Larger tiles of flags spend less on their prefix sums. */
static int listed_per_thread(compilation *c, const planned_kernel *kernel) {
    enum { USUAL = MC_SCAN_TILE / MC_SCAN_THREADS, MANY = 4 * USUAL };
    if (!kernel->ir.listing->is_of_flags) return USUAL;
    bool is_many = expected_count(c, kernel->ir.population) >= 4L * MIN_GPU_THREADS;
    return KNOB(c, kernel->ir.name, "items", is_many ? MANY : USUAL, USUAL, MANY);
}

static void note_all_pairs(ir_node *node, void *found) { *(bool *)found |= node->op == IR_FOR && ir_visits_many(node); }

/* Small blocks even out the loads of a GPU's multiprocessors. Among all pairs larger ones are a little faster, once
 * there are several for each. */
static int usual_threads(const compilation *c, const planned_kernel *kernel, bool has_loop) {
    enum { MANY_FOR_ALL_PAIRS = 1 << 17 };
    bool has_all_pairs = false;
    ir_walk(&kernel->ir.body, note_all_pairs, &has_all_pairs);
    if (has_all_pairs && expected_count(c, kernel->ir.population) >= MANY_FOR_ALL_PAIRS) return 256;
    return has_loop && !kernel->specialised ? 128 : 256;
}

/* Shapes affect only speed, but a reduction's fixes the order of its sums, so it is the same on all targets. */
static void choose_shape(const planner *p, planned_kernel *kernel, bool has_loop, mc_kernel *out) {
    const target_description *target = p->c->target;
    out->max_blocks = INT32_MAX;
    if (kernel->ir.listing) {
        out->threads = MC_SCAN_THREADS;
        out->items_per_block = MC_SCAN_THREADS * listed_per_thread(p->c, kernel);
        if (!target->is_simt && kernel->ir.listing->is_of_flags) kernel->simd_width = choose_simd_width(p->c, kernel);
    } else if (kernel->ir.form == IR_PER_BLOCK) {
        out->threads = kernel->threads;
        out->items_per_block = kernel->items_per_block;
        if (kernel->max_blocks) out->max_blocks = kernel->max_blocks;
    } else if (kernel->ir.form == IR_PER_WAVE) {
        out->threads = kernel->ir.wavefront.tile[1] * kernel->ir.wavefront.tile[2];
        out->items_per_block = 1;
        out->max_blocks = kernel->ir.wavefront.tiles[1] * kernel->ir.wavefront.tiles[2];
    } else if (kernel->ir.form == IR_FUSED) {
        out->threads = out->items_per_block = MC_FUSED_THREADS;
    } else if (kernel->ir.form != IR_PER_ITEM) {
        out->threads = out->items_per_block = IR_REDUCTION_THREADS;
        out->max_blocks = IR_REDUCTION_BLOCKS;
    } else if (kernel->over == MC_OVER_ONE) {
        out->threads = out->items_per_block = 1 + kernel->ir.helpers;
    } else if (kernel->worklist.items) {
        out->threads = target->is_simt ? KNOB(p->c, kernel->ir.name, "threads", 256, 64, 128, 256, 512) : 1;
        out->items_per_block = kernel->worklist.items;
        if (kernel->frontier) out->max_blocks = kernel->max_blocks;
        if (!target->is_simt) kernel->simd_width = choose_simd_width(p->c, kernel);
    } else if (kernel->warp_per_agent) {
        out->threads = target->is_simt ? KNOB(p->c, kernel->ir.name, "threads", 128, 64, 128, 256, 512) : 1;
        out->items_per_block = target->is_simt ? out->threads / target->warp_width : 16;
    } else if (kernel->coarsening) {
        const coarsening_plan *tasks = kernel->coarsening;
        out->threads = target->is_simt ? tasks->tasks_per_block : 1;
        out->items_per_block = tasks->blocks ? 1 : tasks->tasks_per_block * tasks->factor;
        if (tasks->blocks) out->max_blocks = tasks->blocks;
    } else if (target->is_simt) {
        out->threads = KNOB(p->c, kernel->ir.name, "threads", usual_threads(p->c, kernel, has_loop), 64, 128, 256, 512);
        out->items_per_block = out->threads * items_per_thread(p->c, kernel, has_loop);
    } else {
        out->threads = 1;
        kernel->simd_width = choose_simd_width(p->c, kernel);
        out->items_per_block = has_loop ? items_in_simd_block(p->c, kernel) : 1024;
    }
}

static void note_ending(ir_node *node, void *data) {
    planned_kernel *kernel = data;
    kernel->may_end |= node->op == IR_CHECK || (node->op == IR_EXIT && node->target == kernel->ir.body.last);
}

/* In a persistent kernel the first of the two kernels writes the result. */
static void survey_tree(kernel_survey *s, planned_kernel *kernel) {
    ir_walk(&kernel->ir.body, note_ending, kernel);
    write_buffer(s, kernel->partials);
    write_buffer(s, kernel->result);
    for (int i = 0; kernel->result_words && i < kernel->ir.state.count; i++)
        write_buffer(s, kernel->result_words[i].buffer);
}

static void survey_ops(kernel_survey *s, mc_routine part, const mc_kernel *exported) {
    for (const mc_op *op = part.ops; op < part.ops + part.op_count; op++) {
        if (op->kind == MC_SWAP) {
            use_buffer(s, op->first);
            use_buffer(s, op->second);
        }
        for (int i = 0; op->kind == MC_LAUNCH && i < exported[op->first].buffer_count; i++)
            use_buffer(s, exported[op->first].buffers[i]);
    }
}

static kernel_survey survey_kernel(planner *p, planned_kernel *kernel) {
    kernel_survey s = {.arena = p->c->kept};
    if (kernel->runs_on_host) kernel->workspace = MC_NONE; /* the host's stack holds any arrays */
    write_buffer(&s, MC_BUFFER_CONTROL);
    use_buffer(&s, MC_BUFFER_HEADERS);
    use_buffer(&s, kernel->ranks);
    if (kernel->frontier) write_buffer(&s, kernel->frontier->state);
    if (kernel->worklist.items) use_buffer(&s, kernel->worklist.flags);
    if (kernel->ir.form == IR_REDUCTION_PART || kernel->ir.form == IR_REDUCTION_MERGE) survey_tree(&s, kernel);
    if (kernel->ir.listing) write_buffer(&s, kernel->result);
    write_buffer(&s, kernel->workspace);
    if (kernel->ir.sorting) write_buffer(&s, kernel->ir.sorting->bounds);
    if (kernel->ir.listing) {
        write_buffer(&s, kernel->ir.listing->counts);
        write_buffer(&s, kernel->ir.listing->local);
        write_buffer(&s, kernel->ir.listing->tiles);
    }
    ir_walk(&kernel->ir.body, survey_node, &s);
    return s;
}

mc_kernel buffers_of_kernel(planner *p, planned_kernel *kernel) {
    kernel_survey s = survey_kernel(p, kernel);
    return (mc_kernel){.buffers = s.buffers.items,
                       .buffer_count = s.buffers.count,
                       .written = s.written.items,
                       .written_count = s.written.count};
}

static mc_kernel export_kernel(planner *p, planned_kernel *kernel, const mc_kernel *exported) {
    kernel_survey s = survey_kernel(p, kernel);
    const fused_plan *fused = fused_plan_of(kernel);
    for (int i = 0; fused && i < fused->part_count; i++) survey_ops(&s, fused->parts[i], exported);
    if (s.buffers.count > MAX_BUFFERS) REFUSE_AT(p->c, kernel->ir.where, TOO_MANY_BUFFERS, MAX_BUFFERS);
    mc_kernel out = {.name = keep_string(p->c, kernel->ir.name),
                     .over = kernel->over,
                     .population = kernel->ir.population,
                     .shared_bytes = fused ? fused->shared_bytes : 0,
                     .exchange_bytes = fused ? fused->exchange_bytes : 0,
                     .buffers = s.buffers.items,
                     .buffer_count = s.buffers.count,
                     .purpose = kernel->purpose,
                     .runs_on_host = kernel->runs_on_host,
                     .written = s.written.items,
                     .written_count = kernel->ir.form == IR_FUSED ? 0 : s.written.count,
                     .turns = kernel->turns};
    choose_shape(p, kernel, s.has_loop, &out);
    return out;
}

static void keep_buffer(const planner *p, mc_buffer_plan *buffers, int buffer) {
    if (buffer != MC_NONE) buffers[buffer].bytes = p->store->buffers.items[buffer].plan.bytes;
}

/* Scratch that no kernel came to use takes no room. */
static const mc_buffer_plan *export_buffers(const planner *p, const mc_kernel *kernels) {
    mc_buffer_plan *buffers = NEW_ARRAY(p->c->kept, mc_buffer_plan, p->store->buffers.count);
    for (int i = 0; i < p->store->buffers.count; i++) {
        buffers[i] = p->store->buffers.items[i].plan;
        if (i >= MC_FIXED_BUFFERS && !p->store->buffers.items[i].is_kept && buffers[i].holds != MC_HOLDS_PARAM &&
            buffers[i].holds != MC_HOLDS_IDS)
            buffers[i].bytes = 0;
    }
    for (int i = 0; i < p->kernels.count; i++)
        for (int k = 0; k < kernels[i].buffer_count; k++) keep_buffer(p, buffers, kernels[i].buffers[k]);
    for (int i = 0; i < p->model->population_count; i++) {
        for (int k = 0; k < p->populations[i].field_count; k++) keep_buffer(p, buffers, p->fields[i][k].buffer);

        /* Whether these are used is up to a knob, which may change no buffer. */
        keep_buffer(p, buffers, p->plans[i].coarse);
        keep_buffer(p, buffers, p->plans[i].coarseness);
    }
    for (int i = 0; i < p->columns.count; i++) keep_buffer(p, buffers, p->computed_columns[i].buffer);
    return buffers;
}

static void export_heap(planner *p) {
    p->program.heap = p->store->heap;
    p->program.symbols = lowering_symbols(p->lowering, &p->program.symbol_count);
}

plan export_program(planner *p) {
    mc_program *program = &p->program;
    site_list list = {.p = p};
    mc_kernel *kernels = NEW_ARRAY(p->c->kept, mc_kernel, p->kernels.count);
    for (int i = 0; i < p->kernels.count; i++) {
        list.kernel = p->kernels.items[i];
        if (list.kernel->ir.form != IR_REDUCTION_MERGE) ir_walk(&list.kernel->ir.body, number_site, &list);
        kernels[i] = export_kernel(p, p->kernels.items[i], kernels);
    }

    program->version = MC_PROGRAM_VERSION;
    program->target = p->c->options->target;
    program->awaits_previous = p->c->target->overlaps_launches;
    program->precision = p->model->precision;
    program->populations = p->populations;
    program->population_count = p->model->population_count;
    program->params = p->store->params;
    program->param_count = p->model->param_count;
    program->metrics = p->metrics;
    program->metric_count = p->model->metric_count;
    program->computed_columns = p->computed_columns;
    program->computed_column_count = p->columns.count;
    program->buffers = export_buffers(p, kernels);
    if (p->store->heap && program->buffers[p->store->heap].bytes) export_heap(p);
    if (p->store->turn_scratch && program->buffers[p->store->turn_scratch].bytes)
        program->turn_scratch = p->store->turn_scratch;
    program->buffer_count = p->store->buffers.count;
    program->kernels = kernels;
    program->kernel_count = p->kernels.count;
    program->sites = p->sites.items;
    program->site_count = p->sites.count;
    return (plan){*program, p->kernels.items};
}
