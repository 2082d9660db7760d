/* Emits a bit-sliced kernel (see passes/bit_slicing/circuit.h and plan/bit_planes.h). A task evaluates the circuit on a
 * vector of words for each of its rows, and LLVM merges the gates that rows have in common.
 *
 *     the cells to the left   =>   each word shifted by one, with the top bit of the word before it
 *
 * If a check fails in any of its cells, or a value has escaped, the task stores nothing, and runs the plain body for
 * each. */
#include "codegen/accumulators.h"
#include "codegen/kernel.h"
#include "kernels/bit_planes.h"
#include "plan/bit_planes.h"

enum { CELLS = MC_CELLS_IN_WORD, MAX_ROWS = 8, MAX_WORDS = 16 };

/* The task's words in one plane of one row, and the words on either side of them. In a grid that wraps, the row's first
 * cells follow its last. */
typedef struct {
    int buffer, plane, y, z; /* the row is counted from the task's first */
    LLVMValueRef own, before, after;
} loaded_row;

typedef struct {
    codegen *g;
    const coarsening_plan *plan;
    const grid_shape *grid;
    int words, words_in_row; /* the second counts those that hold cells */
    LLVMTypeRef vector;
    LLVMValueRef word, y, z; /* of its first cell */
    LIST(loaded_row) loaded;
} task;

static LLVMValueRef plus(const codegen *g, LLVMValueRef x, int64_t y) { return ADD(g, x, int32(g, y)); }

static LLVMValueRef shuffled(const task *t, LLVMValueRef x, LLVMValueRef y, int first, int stride) {
    LLVMValueRef lanes[MAX_WORDS];
    for (int i = 0; i < t->words; i++) lanes[i] = int32(t->g, first + i * stride);
    return LLVMBuildShuffleVector(t->g->b, x, y, LLVMConstVector(lanes, (unsigned)t->words), "");
}

static LLVMValueRef in_each_word(const task *t, LLVMValueRef word) {
    LLVMValueRef first = LLVMBuildInsertElement(t->g->b, LLVMGetPoison(t->vector), word, int32(t->g, 0), "");
    return shuffled(t, first, first, 0, 0);
}

static LLVMValueRef in_each_cell(const task *t, LLVMValueRef test) {
    return in_each_word(t, LLVMBuildSExt(t->g->b, test, t->g->i32, ""));
}

/* `bits` in the task's word that is this one of the row, if it has it, and 0 in the others. */
static LLVMValueRef only_in_word(const task *t, int number, LLVMValueRef bits) {
    const codegen *g = t->g;
    int lane = number % t->words;
    bits = SELECT(g, ICMP(g, EQ, t->word, int32(g, number - lane)), bits, int32(g, 0));
    return LLVMBuildInsertElement(g->b, LLVMConstNull(t->vector), bits, int32(g, lane), "");
}

static LLVMValueRef cells_in_row(const task *t) {
    const codegen *g = t->g;
    LLVMValueRef all = LLVMConstAllOnes(t->vector), lanes[MAX_WORDS];
    int left = t->grid->size[0] - (t->plan->band_width - 1) * t->words * CELLS;
    for (int i = 0; i < t->words; i++, left -= CELLS)
        lanes[i] = int32(g, left >= CELLS ? UINT32_MAX : left > 0 ? (1U << left) - 1 : 0);
    LLVMValueRef is_last = ICMP(g, EQ, t->word, int32(g, (int64_t)(t->plan->band_width - 1) * t->words));
    return SELECT(g, is_last, LLVMConstVector(lanes, (unsigned)t->words), all);
}

/* Of y or z. It wraps whether or not the grid does, so that a load is always safe. */
static LLVMValueRef wrapped(const task *t, int axis, int offset) {
    int size = t->grid->size[axis];
    LLVMValueRef start = axis == 1 ? t->y : t->z, moved = plus(t->g, start, (offset % size + size) % size);
    if (axis == 1 && size % t->plan->rows == 0 && offset >= 0 && offset < t->plan->rows) return moved;
    return offset % size ? umin(t->g, moved, plus(t->g, moved, -size)) : start;
}

static LLVMValueRef is_in_grid(const task *t, int axis, int offset) {
    bool is_own = axis == 1 && t->grid->size[1] % t->plan->rows == 0 && offset >= 0 && offset < t->plan->rows;
    if (is_own || offset == 0) return LLVMConstAllOnes(t->g->i1);
    return is_below(t->g, plus(t->g, axis == 1 ? t->y : t->z, offset), t->grid->size[axis]);
}

static LLVMValueRef start_of_plane(const task *t, const ir_place *place, int plane, int y, int z) {
    const codegen *g = t->g;
    mc_planes planes = g->plan->program.populations[place->population].fields[place->field].planes;
    LLVMValueRef row = ADD(g, MUL(g, wrapped(t, 2, z), int32(g, t->grid->size[1])), wrapped(t, 1, y));
    int64_t bytes = planes.words * (int64_t)sizeof(uint32_t);
    return offset_by(g, offset_by(g, g->buffers[place->buffer], row, planes.count * bytes), int64(g, plane), bytes);
}

static LLVMValueRef word_at(const task *t, LLVMValueRef plane, LLVMValueRef number) {
    return LOAD(t->g, t->g->i32, offset_by(t->g, plane, number, sizeof(uint32_t)));
}

static unsigned alignment_of_words(const task *t) { return (unsigned)t->words * (unsigned)sizeof(uint32_t); }

static LLVMValueRef funnel(const codegen *g, LLVMValueRef high, LLVMValueRef low, LLVMValueRef right_shift) {
    return call_intrinsic(g, "llvm.fshr", LLVMTypeOf(high), VALUES(high, low, right_shift));
}

/* For a width that is no multiple of a task's: the row's last cells come before its first, and its first fill the
 * padding after its last. */
static void join_ends(const task *t, LLVMValueRef plane, LLVMValueRef is_first, loaded_row *row) {
    const codegen *g = t->g;
    int last = t->words_in_row - 1, used = t->grid->size[0] % CELLS;
    LLVMValueRef zero = int32(g, 0), head = word_at(t, plane, zero), tail = word_at(t, plane, int32(g, last));
    if (used) tail = funnel(g, tail, word_at(t, plane, int32(g, last - 1)), int32(g, used));
    row->before = SELECT(g, is_first, tail, row->before);
    LLVMValueRef parts[] = {used ? LLVMBuildShl(g->b, head, int32(g, used), "") : zero,
                            used ? LLVMBuildLShr(g->b, head, int32(g, CELLS - used), "") : head};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        row->own = OR(g, row->own, only_in_word(t, last + i, parts[i]));
        LLVMValueRef is_next = ICMP(g, EQ, t->word, int32(g, last + i - t->words));
        if ((last + i) % t->words == 0) row->after = OR(g, row->after, SELECT(g, is_next, parts[i], zero));
    }
}

static void load_row(const task *t, const ir_place *place, loaded_row *row) {
    const codegen *g = t->g;
    LLVMValueRef plane = start_of_plane(t, place, row->plane, row->y, row->z), zero = int32(g, 0);
    LLVMValueRef next = plus(g, t->word, t->words);
    LLVMValueRef is_first = ICMP(g, EQ, t->word, zero), has_next = is_below(g, next, t->words_in_row);
    row->own = load_aligned(g, t->vector, offset_by(g, plane, t->word, sizeof(uint32_t)), alignment_of_words(t));
    row->before = word_at(t, plane, SELECT(g, is_first, int32(g, t->words_in_row - 1), plus(g, t->word, -1)));
    row->after = word_at(t, plane, SELECT(g, has_next, next, zero));
    if (!t->grid->wraps[0] || t->grid->size[0] % (CELLS * t->words)) {
        row->after = SELECT(g, has_next, row->after, zero);
        if (t->grid->wraps[0]) join_ends(t, plane, is_first, row);
        else row->before = SELECT(g, is_first, zero, row->before);
    }
    for (int axis = 1; axis < MC_MAX_AXES; axis++) {
        if (t->grid->wraps[axis]) continue;
        LLVMValueRef exists = LLVMBuildSExt(g->b, is_in_grid(t, axis, axis == 1 ? row->y : row->z), g->i32, "");
        row->own = AND(g, row->own, in_each_word(t, exists));
        row->before = AND(g, row->before, exists);
        row->after = AND(g, row->after, exists);
    }
}

static loaded_row row_for(task *t, const cell_bit *cell, int row) {
    loaded_row wanted = {.buffer = cell->place->buffer, cell->plane, row + cell->offset[1], cell->offset[2]};
    for (const loaded_row *r = t->loaded.items; r < t->loaded.items + t->loaded.count; r++)
        if (r->buffer == wanted.buffer && r->plane == wanted.plane && r->y == wanted.y && r->z == wanted.z) return *r;
    load_row(t, cell->place, &wanted);
    PUSH(t->g->c->arena, t->loaded, wanted);
    return wanted;
}

static LLVMValueRef emit_cell(task *t, const cell_bit *cell, int row) {
    loaded_row r = row_for(t, cell, row);
    int dx = cell->offset[0];
    if (dx == 0) return r.own;
    LLVMValueRef shift = in_each_word(t, int32(t->g, dx > 0 ? dx : CELLS + dx));
    if (dx > 0) return funnel(t->g, shuffled(t, r.own, in_each_word(t, r.after), 1, 1), r.own, shift);
    return funnel(t->g, r.own, shuffled(t, in_each_word(t, r.before), r.own, t->words - 1, 1), shift);
}

/* The cells along x whose samples are in the set. */
static LLVMValueRef cells_among(const task *t, uint32_t samples) {
    const codegen *g = t->g;
    bool has_interior = samples >> EDGE_CELLS & 1;
    LLVMValueRef cells = in_each_word(t, int32(g, -has_interior));
    uint32_t unlike = has_interior ? ~samples : samples;
    int start = t->grid->size[0] - SAMPLES;
    uint64_t at_end = (uint64_t)(unlike >> EDGE_CELLS << EDGE_CELLS) << start % CELLS;
    cells = XOR(g, cells, only_in_word(t, 0, int32(g, unlike & ((1U << EDGE_CELLS) - 1))));
    for (int i = 0; i < 2; i++)
        cells = XOR(g, cells, only_in_word(t, start / CELLS + i, int32(g, (uint32_t)(at_end >> CELLS * i))));
    return cells;
}

static LLVMValueRef emit_zone(const task *t, zone z, int row) {
    const codegen *g = t->g;
    LLVMValueRef cells = cells_among(t, z.along[0]);
    for (int axis = 1; axis < MC_MAX_AXES; axis++) {
        if (z.along[axis] == UINT32_MAX) continue;
        LLVMValueRef sample = wrapped(t, axis, axis == 1 ? row : 0), edge = int32(g, EDGE_CELLS);
        LLVMValueRef from_end = plus(g, sample, SAMPLES - t->grid->size[axis]);
        if (t->grid->size[axis] > SAMPLES)
            sample = call_intrinsic(g, "llvm.smax", g->i32, VALUES(umin(g, sample, edge), from_end));
        LLVMValueRef is_in = LLVMBuildTrunc(g->b, LLVMBuildLShr(g->b, int32(g, z.along[axis]), sample, ""), g->i1, "");
        cells = AND(g, cells, in_each_cell(t, is_in));
    }
    return cells;
}

/* The lowest digits of x are the same pattern in every word, and the others are those of the word's number. */
static LLVMValueRef emit_coordinate(const task *t, int axis, int digit, int row) {
    static const uint32_t PATTERNS[] = {0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000};
    const codegen *g = t->g;
    if (axis == 0 && digit < COUNT_OF(PATTERNS)) return in_each_word(t, int32(g, PATTERNS[digit]));
    LLVMValueRef lanes[MAX_WORDS];
    for (int i = 0; i < t->words; i++) lanes[i] = int32(g, axis == 0 ? i : axis == 1 ? row : 0);
    LLVMValueRef numbers = in_each_word(t, axis == 0 ? t->word : axis == 1 ? t->y : t->z);
    numbers = ADD(g, numbers, LLVMConstVector(lanes, (unsigned)t->words));
    LLVMValueRef bit = in_each_word(t, int32(g, 1U << (axis == 0 ? digit - COUNT_OF(PATTERNS) : digit)));
    return LLVMBuildSExt(g->b, LLVMBuildIsNotNull(g->b, AND(g, numbers, bit), ""), t->vector, "");
}

static const circuit *circuit_of(const task *t, int row) { return t->plan->circuits[row % 2]; }

static LLVMValueRef on_wire(const task *t, const LLVMValueRef *values, wire x) {
    return x % 2 ? NOT(t->g, values[x / 2]) : values[x / 2];
}

static LLVMValueRef emit_gate(task *t, const gate *it, const LLVMValueRef *values, int row) {
    switch (it->kind) {
    case GATE_AND: return AND(t->g, on_wire(t, values, it->inputs[0]), on_wire(t, values, it->inputs[1]));
    case GATE_XOR: return XOR(t->g, on_wire(t, values, it->inputs[0]), on_wire(t, values, it->inputs[1]));
    case GATE_CELL: return emit_cell(t, &it->cell, row);
    case GATE_ZONE: return emit_zone(t, it->where[0], row);
    case GATE_COORDINATE: return emit_coordinate(t, it->axis, it->digit, row);
    case GATE_UNIFORM: return in_each_cell(t, value_of(t->g, it->uniform));
    default: return LLVMConstNull(t->vector);
    }
}

static const LLVMValueRef *emit_gates(task *t, int row) {
    const circuit *c = circuit_of(t, row);
    LLVMValueRef *values = NEW_ARRAY(t->g->c->arena, LLVMValueRef, c->gates.all.count);
    for (int i = 0; i < c->gates.all.count; i++)
        if (i == 0 || c->is_used[i]) values[i] = emit_gate(t, &c->gates.all.items[i], values, row);
    return values;
}

static LLVMValueRef has_any(const task *t, LLVMValueRef cells) {
    return LLVMBuildIsNotNull(t->g->b, call_intrinsic(t->g, "llvm.vector.reduce.or", t->vector, VALUES(cells)), "");
}

/* What a task has computed for each of its rows. */
typedef struct {
    const LLVMValueRef *values[MAX_ROWS];
    LLVMValueRef cells[MAX_ROWS]; /* that exist */
} results;

static LLVMValueRef digit_in(const task *t, const results *r, int row, const circuit_output *output, int digit) {
    return AND(t->g, on_wire(t, r->values[row], output->digits[digit]), r->cells[row]);
}

/* Each row may have a circuit of its own, and so digits and a base of its own. */
static LLVMValueRef total_of(const task *t, const results *r, int number) {
    const codegen *g = t->g;
    LLVMValueRef total = int64(g, 0);
    for (int digit = -1; digit < MAX_DIGITS; digit++)
        for (int parity = 0, stride = 1 + circuit_of(t, 0)->is_by_parity; parity < stride; parity++) {
            const circuit_output *output = &circuit_of(t, parity)->outputs.items[number];
            int64_t weight = digit < 0 ? output->base : digit < output->count ? (int64_t)1 << digit : 0;
            if (!weight) continue;
            LLVMValueRef counts = LLVMConstNull(t->vector);
            for (int row = parity; row < t->plan->rows; row += stride) {
                LLVMValueRef bits = digit < 0 ? r->cells[row] : digit_in(t, r, row, output, digit);
                counts = ADD(g, counts, call_intrinsic(g, "llvm.ctpop", t->vector, VALUES(bits)));
            }
            LLVMValueRef count = call_intrinsic(g, "llvm.vector.reduce.add", t->vector, VALUES(counts));
            total = ADD(g, total, MUL(g, LLVMBuildZExt(g->b, count, g->i64, ""), int64(g, weight)));
        }
    return total;
}

/* From the highest digit down, it keeps the cells that can still have the extreme. */
static LLVMValueRef extreme_in(const task *t, const results *r, int row, const circuit_output *output) {
    const codegen *g = t->g;
    bool is_least = output->node->integer == IR_MIN;
    LLVMValueRef left = r->cells[row], extreme = int64(g, output->base);
    for (int digit = output->count - 1; digit >= 0; digit--) {
        LLVMValueRef better = AND(g, left, on_wire(t, r->values[row], output->digits[digit] ^ is_least));
        LLVMValueRef found = has_any(t, better), is_set = is_least ? NOT(g, found) : found;
        left = SELECT(g, found, better, left);
        extreme = ADD(g, extreme, SELECT(g, is_set, int64(g, (int64_t)1 << digit), int64(g, 0)));
    }
    return extreme;
}

static void emit_outputs(const task *t, const results *r, int row) {
    codegen *g = t->g;
    const circuit *c = circuit_of(t, row);
    for (const circuit_output *output = c->outputs.items; output < c->outputs.items + c->outputs.count; output++) {
        const ir_node *node = output->node;
        for (int plane = 0; node->op == IR_STORE && plane < output->count; plane++) {
            LLVMValueRef to = offset_by(g, start_of_plane(t, node->place, plane, row, 0), t->word, sizeof(uint32_t));
            store_aligned(g, digit_in(t, r, row, output, plane), to, alignment_of_words(t));
        }
        if (node->op == IR_ACCUMULATE && node->integer != IR_ADD) accumulate(g, node, extreme_in(t, r, row, output));
    }
}

static void emit_plain_cells(const task *t) {
    codegen *g = t->g;
    const int *size = t->grid->size;
    counted_loop rows = begin_counting(g, t->y, umin(g, plus(g, t->y, t->plan->rows), int32(g, size[1])), int32(g, 1));
    LLVMValueRef start = MUL(g, ADD(g, MUL(g, t->z, int32(g, size[1])), rows.index), int32(g, size[0]));
    LLVMValueRef first = MUL(g, t->word, int32(g, CELLS));
    LLVMValueRef end = umin(g, plus(g, first, (int64_t)t->words * CELLS), int32(g, size[0]));
    counted_loop cells = begin_counting(g, first, end, int32(g, 1));
    emit_plain_item(g, ADD(g, start, cells.index));
    end_rolled(g, cells);
    end_rolled(g, rows);
}

/* Not 0 if any word that the row reads has an escape. Which cell it is does not matter. */
static LLVMValueRef escapes_near(task *t, int row) {
    const circuit *c = circuit_of(t, row);
    LLVMValueRef any = LLVMConstNull(t->vector);
    for (const cell_bit *bit = c->escapes.items; bit < c->escapes.items + c->escapes.count; bit++) {
        loaded_row r = row_for(t, bit, row);
        any = OR(t->g, any, r.own);
        LLVMValueRef beside = bit->offset[0] < 0 ? r.before : r.after;
        if (bit->offset[0])
            any = OR(t->g, any, LLVMBuildInsertElement(t->g->b, LLVMConstNull(t->vector), beside, int32(t->g, 0), ""));
    }
    return any;
}

static void emit_task(task *t) {
    codegen *g = t->g;
    results r;
    LLVMValueRef none = LLVMConstNull(t->vector), failures = none;
    bool has_guards = false;
    for (int row = 0; row < t->plan->rows; row++) {
        r.values[row] = emit_gates(t, row);
        r.cells[row] = SELECT(g, is_in_grid(t, 1, row), cells_in_row(t), none);
        failures = OR(g, failures, AND(g, on_wire(t, r.values[row], circuit_of(t, row)->fails), r.cells[row]));
        failures = OR(g, failures, escapes_near(t, row));
        has_guards |= may_fail(circuit_of(t, row));
    }
    LLVMBasicBlockRef done = new_block(g, "sliced"), plain = has_guards ? new_block(g, "plain") : NULL;
    if (has_guards) leave_unless(g, NOT(g, has_any(t, failures)), plain, true);
    for (int i = 0; i < circuit_of(t, 0)->outputs.count; i++) {
        const ir_node *node = circuit_of(t, 0)->outputs.items[i].node;
        if (node->op == IR_ACCUMULATE && node->integer == IR_ADD) accumulate(g, node, total_of(t, &r, i));
    }
    for (int row = 0; row < t->plan->rows; row++) {
        leave_unless(g, is_in_grid(t, 1, row), done, true);
        emit_outputs(t, &r, row);
    }
    if (has_guards) {
        jump_and_resume(g, done, plain);
        emit_plain_cells(t);
    }
    continue_at(g, done);
}

static bool emit_sliced(codegen *g, LLVMValueRef block) {
    const coarsening_plan *plan = g->kernel->coarsening;
    if (!plan || !plan->circuits[0] || g->is_fused_part) return false;
    task t = {.g = g, .plan = plan, .grid = &plan->circuits[0]->grid, .words = plan->factor / CELLS};
    t.words_in_row = (t.grid->size[0] - 1) / CELLS + 1;
    t.vector = LLVMVectorType(g->i32, (unsigned)t.words);
    for (int parity = 0; parity <= plan->circuits[0]->is_by_parity; parity++)
        emit_nodes(g, plan->circuits[parity]->uniform.first, NULL);
    if (plan->from != MC_NONE) {
        LLVMValueRef is_odd_step = ICMP(g, ULT, g->buffers[plan->to], g->buffers[plan->from]);
        block = SELECT(g, is_odd_step, SUB(g, int32(g, plan->blocks - 1), block), block);
    }
    LLVMValueRef first = MUL(g, block, int32(g, plan->tasks_per_block));
    LLVMValueRef end = umin(g, plus(g, first, plan->tasks_per_block), int32(g, plan->tasks));
    counted_loop tasks = begin_threads(g, first, end, plan->tasks_per_block);
    LLVMValueRef columns = int32(g, plan->band_width), bands = int32(g, (t.grid->size[1] - 1) / plan->rows + 1);
    LLVMValueRef band = LLVMBuildUDiv(g->b, tasks.index, columns, "");
    t.word = MUL(g, LLVMBuildURem(g->b, tasks.index, columns, ""), int32(g, t.words));
    t.z = t.grid->size[2] > 1 ? LLVMBuildUDiv(g->b, band, bands, "") : int32(g, 0);
    t.y = MUL(g, SUB(g, band, MUL(g, t.z, bands)), int32(g, plan->rows));
    lines_move_to(g, g->kernel->ir.where);
    emit_task(&t);
    end_rolled(g, tasks);
    return true;
}

const fast_path BIT_SLICING = {.emit_items = emit_sliced};
