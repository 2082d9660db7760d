/* Chooses the fields that are stored as bit planes, and divides the kernels that are then bit-sliced into tasks.
 *
 * One cell's bits are slower to reach than a byte. So a grid gets planes only if everything that goes over its cells in
 * a step has a circuit, and then for all the fields that those use. Setup, pictures and agents reach single bits.
 *
 *     alive: :bool => 1 plane      state: %i[off on dying] => 2      an Integer that is likely in 0..3 => 2 and an
 * escape
 *
 * No knob changes a buffer, so the choice is made before any reduction is fused into a rule. */
#include "plan/bit_planes.h"

#include "kernels/bit_planes.h"
#include "plan/guesses.h"
#include "plan/small_fields.h"
#include "support/knobs.h"

enum {
    MIN_WIDTH = 2 * MC_CELLS_IN_WORD,
    MAX_SMALL_PLANES = 4,     /* of an Integer, besides its escape */
    MAX_GATES = 1500,         /* a larger circuit takes long to compile, and gains little */
    MAX_GATES_IN_TASK = 4000, /* likewise, whatever the knobs say */
    USUAL_GATES_IN_TASK = 2600,
    MIN_CPU_CELLS = 1 << 14,
    MIN_GPU_CELLS = 1 << 20, /* fewer take no longer than their launch */
    MIN_GPU_TASKS = 1 << 16, /* to keep a GPU busy */
    GPU_WORDS = 4,           /* in its widest load */
    CPU_WORDS_IN_BLOCK = 1 << 12
};

static field_digits planes_for(mc_field_type type, int likely_digits) {
    const mc_element_type *element = &MC_ELEMENT_TYPES[type.element];
    if (likely_digits && likely_digits <= MAX_SMALL_PLANES) return (field_digits){likely_digits, true};
    if (type.length || element->bytes != 1 || element->min < 0) return (field_digits){0};
    int planes = 1;
    while ((element->category == MC_IS_SYMBOL ? type.choices - 1 : element->max) >> planes) planes++;
    return (field_digits){planes, false};
}

typedef struct {
    planner *p;
    int grid;
    field_digits *possible, *used; /* the planes of each field: if it had any, and if a circuit uses it */
    bool *is_barred;               /* of each field: something uses it that needs bytes, or would lose by planes */
    bool has_rule;
} survey;

static bool is_field_of(const ir_node *node, int population) {
    return node->place && node->place->population == population && node->place->field != MC_NONE;
}

static void note_used(ir_node *node, void *data) {
    const survey *s = data;
    if (is_field_of(node, s->grid)) s->used[node->place->field] = s->possible[node->place->field];
}

static void bar(ir_node *node, void *data) {
    const survey *s = data;
    if (is_field_of(node, s->grid)) s->is_barred[node->place->field] = true;
}

static void bar_unless_plain(ir_node *node, void *data) {
    if (node->op != IR_LOAD && node->op != IR_STORE) bar(node, data);
}

/* Fills in the circuits for even and for odd rows, if there are any. */
static bool find_circuits(const planner *p, const ir_kernel *kernel, const field_digits *planes, const circuit **out) {
    if (kernel->form != IR_PER_ITEM || kernel->listing || kernel->sorting) return false;
    circuit_inputs inputs = {planes, likely_params(p, kernel), likely_limits(p)};
    out[0] = out[1] = build_circuit(p->c, kernel, inputs, false);
    if (out[0] && out[0]->is_by_parity) out[1] = build_circuit(p->c, kernel, inputs, true);
    return out[1] != NULL;
}

static bool survey_sliced(survey *s, const ir_kernel *kernel) {
    const circuit *circuits[2];
    ir_walk(&kernel->body, note_used, s);
    return find_circuits(s->p, kernel, s->possible, circuits) && circuits[0]->size <= MAX_GATES;
}

static bool survey_phase(survey *s, const phase *ph, bool runs_in_steps) {
    const planner *p = s->p;
    for (int i = ph->first_kernel; i <= ph->kernel; i++) {
        const ir_kernel *kernel = &p->kernels.items[i]->ir;
        bool is_over_grid = kernel->population != MC_NONE && p->model->populations[kernel->population].kind == MC_GRID;
        bool needs_bytes = ph->turns || kernel->form == IR_PER_WAVE;
        if (runs_in_steps && kernel->population == s->grid) {
            if (needs_bytes || !survey_sliced(s, kernel)) return false;
            s->has_rule |= ph->population == s->grid;
        } else {
            ir_walk(&kernel->body, needs_bytes || (runs_in_steps && is_over_grid) ? bar : bar_unless_plain, s);
        }
    }
    return true;
}

static bool is_large_enough(compilation *c, const mc_extent *lattice) {
    double cells = 1;
    for (int axis = 0; axis < lattice->axes; axis++) cells *= lattice->size[axis];
    return lattice->size[0] >= MIN_WIDTH &&
           (cells >= (c->target->is_simt ? MIN_GPU_CELLS : MIN_CPU_CELLS) || integer_setting(c, "narrow_fields"));
}

/* NULL if the grid keeps its bytes. Fields of eight planes gain nothing, but may come along with narrower ones. */
static const field_digits *planes_of_grid(planner *p, int grid, kernel_list reductions) {
    const population_store *stored = &p->store->populations[grid];
    survey s = {.p = p,
                .grid = grid,
                .possible = NEW_ARRAY(p->c->arena, field_digits, stored->field_count + MAX_HIDDEN_FIELDS),
                .used = NEW_ARRAY(p->c->arena, field_digits, stored->field_count + MAX_HIDDEN_FIELDS),
                .is_barred = NEW_ARRAY(p->c->arena, bool, stored->field_count)};
    const int *digits = likely_digits(p)[grid];
    for (int i = 0; i < p->model->populations[grid].field_count; i++)
        s.possible[i] = planes_for(stored->fields[i].type, digits[i]);
    for (int i = 0; i < p->all.count; i++)
        if (!survey_phase(&s, p->all.items[i], i >= p->first_step_phase && !is_among(p->all.items[i], p->columns)))
            return NULL;
    for (int i = 0; i < reductions.count; i++)
        if (reductions.items[i].population == grid && !survey_sliced(&s, &reductions.items[i])) return NULL;
    int bits = 0, bytes = 0;
    for (int i = 0; i < stored->field_count; i++) {
        if (s.used[i].count && s.is_barred[i]) return NULL;
        bits += s.used[i].count + s.used[i].has_escape;
        bytes += s.used[i].count > 0;
    }
    return s.has_rule && bytes && bits <= 6 * bytes ? s.used : NULL;
}

void choose_bit_planes(planner *p, kernel_list reductions) {
    for (int i = 0; i < p->model->population_count && !integer_setting(p->c, "wide_fields"); i++)
        if (p->model->populations[i].kind == MC_GRID && is_large_enough(p->c, &p->model->populations[i].lattice))
            p->store->populations[i].planes = planes_of_grid(p, i, reductions);
}

static int rounded_up(int count, int each) { return (int)(((int64_t)count + each - 1) / each); }

/* The most words that a task may take from a row. Planes are padded to a multiple of it. */
static int widest_task(const compilation *c, int width) {
    int words = c->target->is_simt ? GPU_WORDS : c->target->vector_bytes / (int)sizeof(uint32_t);
    while (words > rounded_up(width, MC_CELLS_IN_WORD)) words /= 2;
    return words;
}

void lay_out_planes(planner *p, int population) {
    const field_digits *planes = p->store->populations[population].planes;
    const mc_population_description *grid = &p->model->populations[population];
    for (int i = 0; planes && i < grid->field_count; i++) {
        if (!planes[i].count) continue;
        int width = (int)grid->lattice.size[0], words = widest_task(p->c, width);
        mc_field *field = &p->fields[population][i];
        field->planes = (mc_planes){planes[i].count + planes[i].has_escape, width,
                                    words * rounded_up(width, MC_CELLS_IN_WORD * words)};
        field->buffer = store_buffer(p->store, FORMAT("%s %s as bits", grid->name, field->name), MC_HOLDS_KEY_TILES,
                                     population, (int)mc_plane_bytes_in_tile(field->planes));
        if (planes[i].has_escape) add_escapes(p, population, i);
    }
}

bool copy_planes(planner *p, ir_builder *b, int buffer) {
    int population = p->store->buffers.items[buffer].plan.population;
    for (int i = 0; i < all_fields(p, population); i++) {
        const mc_field *field = &p->fields[population][i];
        if (field->buffer != buffer || !field->planes.count) continue;
        ir_place place = field_place(p->store, population, i);
        place.buffer = buffer;
        ir_node *value = ir_load(b, place, ir_item(b), NULL, ir_storage_range(place.storage));
        place.buffer = store_partner(p->store, buffer);
        ir_store(b, place, ir_item(b), NULL, value);
        return true;
    }
    return false;
}

static int usual_rows(const compilation *c, const coarsening_plan *plan, int gates_in_row) {
    const grid_shape *grid = &plan->circuits[0]->grid;
    int64_t groups = (int64_t)plan->band_width * grid->size[1] * grid->size[2];
    int rows = c->target->is_simt && plan->factor < GPU_WORDS * MC_CELLS_IN_WORD ? 8 : 4;
    while (rows > 1 && (rows * gates_in_row > USUAL_GATES_IN_TASK || rows > grid->size[1] ||
                        (c->target->is_simt && groups < (int64_t)rows * MIN_GPU_TASKS)))
        rows /= 2;
    return rows;
}

static void choose_direction(const planner *p, const char *name, coarsening_plan *plan) {
    const circuit *first = plan->circuits[0];
    int64_t bits = 0;
    for (const circuit_output *out = first->outputs.items; out < first->outputs.items + first->outputs.count; out++) {
        const ir_place *place = out->node->place;
        if (out->node->op != IR_STORE) continue;
        bits += (int64_t)2 * out->count * plan->tasks * plan->rows * plan->factor;
        if (place->buffer == p->fields[place->population][place->field].buffer) continue;
        plan->from = p->fields[place->population][place->field].buffer;
        plan->to = place->buffer;
    }
    bool pays = p->c->target->defaults.alternate && bits / 8 > p->c->target->cache_bytes;
    if (plan->from != MC_NONE && !KNOB(p->c, name, "alternate", pays, 0, 1)) plan->from = plan->to = MC_NONE;
}

/* A GPU has no vectors, so each word of a task takes instructions of its own. */
static void divide_into_tasks(compilation *c, const char *name, coarsening_plan *plan) {
    const circuit *first = plan->circuits[0];
    const int *size = first->grid.size;
    bool is_simt = c->target->is_simt;
    int widest = widest_task(c, size[0]), words = widest;
    while (is_simt && words > 1 && 4 * words * first->size > USUAL_GATES_IN_TASK) words /= 2;
    words = is_simt ? KNOB(c, name, "words", words, 1, 2, 4) : KNOB(c, name, "words", words, 1, 2, 4, 8, 16);
    if (words > widest) words = widest;
    plan->factor = MC_CELLS_IN_WORD * words;
    plan->band_width = rounded_up(size[0], plan->factor);
    int gates_in_row = first->size * (is_simt ? words : 1);
    plan->rows = size[1] > 1 ? KNOB(c, name, "rows", usual_rows(c, plan, gates_in_row), 1, 2, 4, 8) : 1;
    while (plan->rows > 1 && plan->rows * gates_in_row > MAX_GATES_IN_TASK) plan->rows /= 2;
    if (first->is_by_parity && plan->rows == 1) plan->rows = 2;
    plan->tasks = plan->band_width * rounded_up(size[1], plan->rows) * size[2];
    plan->tasks_per_block =
        is_simt ? KNOB(c, name, "threads", 128, 64, 128, 256, 512) : CPU_WORDS_IN_BLOCK / (words * plan->rows);
    plan->blocks = rounded_up(plan->tasks, plan->tasks_per_block);
}

const coarsening_plan *plan_bit_slicing(const planner *p, const planned_kernel *kernel) {
    int population = kernel->ir.population;
    const field_digits *planes = population == MC_NONE ? NULL : p->store->populations[population].planes;
    coarsening_plan plan = {.uses_swar = true, .from = MC_NONE, .to = MC_NONE};
    if (!planes || kernel->over != MC_OVER_AGENTS || !find_circuits(p, &kernel->ir, planes, plan.circuits)) return NULL;
    divide_into_tasks(p->c, kernel->ir.name, &plan);
    choose_direction(p, kernel->ir.name, &plan);
    return arena_copy(p->c->arena, &plan, sizeof plan);
}
