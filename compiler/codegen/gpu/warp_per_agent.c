/* Warp per agent: a whole warp runs one agent, for populations too small to fill a GPU. All lanes compute the same
 * values, and only the first has side effects. A loop over agents is shared out by loop fission (ir/slices.h). Each
 * lane runs the independent part for a different member, and saves the values that the rest needs, its notes, in the
 * scratch. All lanes then run the ordered part over the notes, so that the result has the serial loop's bits.
 *
 *     for (m in members) sum += f(m)   =>   notes[lane] = f(members[lane]); for (note in notes) sum += note
 */
#include "codegen/kernel.h"
#include "codegen/near.h"
#include "ir/slices.h"

enum { NOTE_ALIGNMENT = 16 };

typedef struct warp_loop {
    ir_slices *slices;
    int record_bytes;
    LLVMValueRef count;   /* of the notes that wait; a variable */
    LLVMValueRef notes;   /* one member's: a variable while they are taken, and in the scratch when they are used */
    LLVMValueRef matters; /* a variable: whether the iteration reached the ordered part */
    LLVMBasicBlockRef iteration_end;
    bool is_using_notes;
} warp_loop;

static LLVMTypeRef note_type(const codegen *g, const ir_node *node) {
    if (node->type == IR_REAL) return g->real;
    return ir_note_bytes(g->c, node) == 8 ? g->i64 : g->i32;
}

static LLVMValueRef note_address(const codegen *g, const ir_node *node) {
    return offset_by(g, g->warp_loop->notes, int32(g, ir_slice_of(g->warp_loop->slices, node)->offset), 1);
}

static void take_note(codegen *g, const ir_node *node) {
    if (!ir_slice_of(g->warp_loop->slices, node)->is_noted) return;
    LLVMBuildStore(g->b, convert(g, value_of(g, node), note_type(g, node)), note_address(g, node));
}

static void use_note(ir_node *node, void *data) {
    codegen *g = data;
    const slice_of_node *slice = ir_slice_of(g->warp_loop->slices, node);
    if (node->op == IR_SCOPE) code_of(g, node)->exit = g->warp_loop->iteration_end;
    if (!slice->is_noted) return;
    LLVMValueRef note =
        load_aligned(g, note_type(g, node), note_address(g, node), alignment_of(slice->offset | NOTE_ALIGNMENT));
    if (node->type == IR_BOOL) note = LLVMBuildIsNotNull(g->b, note, "");
    code_of(g, node)->value = node->type == IR_INT ? widen(g, note, node->range) : note;
}

static void use_notes(codegen *g, warp_loop *t) {
    const ir_node *loop = t->slices->loop;
    call_library(g, "mc_gather_lanes", VALUES(NULL));
    counted_loop noted = begin_counting(g, int32(g, 0), load_variable(g, t->count), int32(g, 1));
    t->notes = offset_by(g, warp_scratch(g), noted.index, t->record_bytes);
    t->is_using_notes = true;
    g->warp_loop->iteration_end = noted.next;
    use_note((ir_node *)loop, g);
    ir_walk(&loop->body[0], use_note, g);
    clear_vars(g, &loop->body[0], loop->id);
    emit_nodes(g, t->slices->first, NULL);
    t->is_using_notes = false;
    end_counting(g, &noted);
    call_library(g, "mc_gather_lanes", VALUES(NULL));
    LLVMBuildStore(g->b, int32(g, 0), t->count);
}

/* After if-conversion, an iteration reaches the ordered part even for a slot that is out of range. */
static LLVMValueRef is_member(codegen *g, const ir_node *loop) {
    for (const ir_node *node = loop->body[0].first; node; node = node->next)
        if (node->op == IR_WITHIN && node->target == loop && !ir_slice_of(g->warp_loop->slices, node)->is_ordered)
            return value_of(g, node);
    return LLVMConstAllOnes(g->i1);
}

/* The notes of the iterations that matter are appended to the scratch in lane order, by stream compaction. */
static void take_notes(codegen *g, warp_loop *t, LLVMValueRef member, LLVMValueRef end) {
    const ir_node *loop = t->slices->loop;
    LLVMTypeRef record = LLVMVectorType(g->i32, (unsigned)t->record_bytes / 4);
    t->notes = variable_of(g, LLVMConstNull(record));
    LLVMBuildStore(g->b, LLVMConstNull(g->i1), t->matters);
    counted_loop own = begin_counting(g, member, end, NULL);
    emit_iteration(g, loop, member);
    take_note(g, loop);
    LLVMValueRef reached = load_variable(g, t->matters);
    LLVMBuildStore(g->b, AND(g, reached, is_member(g, loop)), t->matters);
    end_counting(g, &own);

    LLVMValueRef matters = load_variable(g, t->matters);
    LLVMValueRef place = call_library(g, "mc_line_up", VALUES(t->count, matters));
    LLVMBasicBlockRef filed = new_block(g, "filed");
    leave_unless(g, matters, filed, false);
    LLVMValueRef to = offset_by(g, warp_scratch(g), place, t->record_bytes);
    store_aligned(g, load_variable(g, t->notes), to, NOTE_ALIGNMENT);
    continue_at(g, filed);
}

static void begin_warp_loop(codegen *g, const ir_node *loop) {
    warp_loop *t = g->warp_loop = NEW(g->c->arena, warp_loop);
    *t = (warp_loop){.slices = ir_slice(g->c, loop), .count = variable_of(g, int32(g, 0))};
    t->matters = local_variable(g, g->i1);
    t->record_bytes = ((t->slices->note_bytes - 1) / NOTE_ALIGNMENT + 1) * NOTE_ALIGNMENT; /* rounded up, and never 0 */
}

static void visit_as_warp(codegen *g, LLVMValueRef first, LLVMValueRef end) {
    warp_loop *t = g->warp_loop;
    counted_loop members = begin_counting(g, first, end, int32(g, g->target->warp_width));
    take_notes(g, t, ADD(g, members.index, lane_in_warp(g)), end);
    LLVMValueRef limit = int32(g, WARP_SCRATCH_BYTES / t->record_bytes - g->target->warp_width);
    leave_unless(g, ICMP(g, UGT, load_variable(g, t->count), limit), members.next, false);
    use_notes(g, t);
    end_rolled(g, members);
}

static void end_warp_loop(codegen *g) {
    use_notes(g, g->warp_loop);
    g->warp_loop = NULL;
}

/* Each lane loads the bounds of a different run, so that the warp waits for all of them at once. */
static void visit_runs_as_warp(codegen *g, const neighbor_loop *s, LLVMBasicBlockRef done) {
    LLVMValueRef axes = int32(g, s->space->axes), width = int32(g, g->target->warp_width);
    LLVMValueRef count = call_library(g, "mc_window_runs", VALUES(s->window, axes));
    begin_warp_loop(g, s->near);
    counted_loop batch = begin_counting(g, int32(g, 0), count, width);
    LLVMValueRef own = call_library(
        g, "mc_window_run",
        VALUES(s->window, s->cells, s->starts, axes, int32(g, s->crosses), ADD(g, batch.index, lane_in_warp(g))));
    LLVMValueRef fetched = umin(g, SUB(g, count, batch.index), width);
    counted_loop runs = begin_counting(g, int32(g, 0), fetched, int32(g, 1));
    LLVMValueRef run = call_library(g, "mc_from_lane", VALUES(own, runs.index));
    visit_as_warp(g, convert(g, run, g->i32), end_of_run(g, run));
    end_rolled(g, runs);
    end_rolled(g, batch);
    end_warp_loop(g);
    jump(g, done);
}

/* Emits a node for all lanes. */
static void emit_unfiltered(codegen *g, const ir_node *node) {
    if (node->op == IR_NEAR) {
        neighbor_loop s = plain_neighbor_loop(g, node);
        s.visit_window = visit_runs_as_warp;
        LLVMBasicBlockRef done = new_block(g, "visited");
        emit_copy_of_loop(g, s, has_wrapped_axis(s.space), done);
        continue_at(g, done);
    } else if (ir_visits_many(node)) {
        begin_warp_loop(g, node);
        LLVMValueRef first = convert(g, value_of(g, node->arg[0]), g->i32);
        visit_as_warp(g, first, ADD(g, convert(g, value_of(g, node->arg[1]), g->i32), int32(g, 1)));
        end_warp_loop(g);
    } else {
        emit_node(g, node, &WARP_PER_AGENT);
    }
}

static void emit_for_leader(codegen *g, const ir_node *node) {
    call_library(g, "mc_gather_lanes", VALUES(NULL));
    counted_loop leader = begin_counting(g, lane_in_warp(g), int32(g, 1), NULL);
    emit_unfiltered(g, node);
    end_counting(g, &leader);
}

static void emit_in_loop(codegen *g, const ir_node *node) {
    const slice_of_node *slice = ir_slice_of(g->warp_loop->slices, node);
    if (g->warp_loop->is_using_notes) {
        if (slice->holds_ordered || slice->holds_exit) emit_node(g, node, &WARP_PER_AGENT);
        return;
    }
    if (node == g->warp_loop->slices->first) LLVMBuildStore(g->b, LLVMConstAllOnes(g->i1), g->warp_loop->matters);
    if (slice->is_ordered) return;
    emit_node(g, node, &WARP_PER_AGENT);
    take_note(g, node);
}

static bool emit_in_warp(codegen *g, const ir_node *node) {
    if (!is_warp_per_agent(g)) return false;
    if (g->is_divided && node->op == IR_EFFECT) return true; /* the count of cells; see plan/replicas.c */
    if (g->warp_loop) emit_in_loop(g, node);
    else if (node->op == IR_STORE || node->op == IR_COPY || node->op == IR_EFFECT) emit_for_leader(g, node);
    else emit_unfiltered(g, node);
    return true;
}

static bool emit_item_of_warp(codegen *g, LLVMValueRef block) {
    if (!g->target->is_simt || !is_warp_per_agent(g)) return false;
    LLVMValueRef count = count_of(g, g->kernel->ir.population);
    LLVMValueRef first = MUL(g, block, int32(g, shape_of(g)->items_per_block));
    counted_loop own = begin_counting(g, g->is_divided ? block : ADD(g, first, warp_in_block(g)), count, NULL);
    emit_item(g, in_order(g, own.index));
    end_counting(g, &own);
    return true;
}

const fast_path WARP_PER_AGENT = {.emit_items = emit_item_of_warp, .emit_node = emit_in_warp};
