/* Neighbours. Agents that lie side by side share most of their windows, so all lanes visit the members of one window
 * that covers them all, and each lane's IR_WITHIN picks its own. Lanes that lie far apart take turns. */
#include "codegen/lanes/lanes.h"
#include "kernels/state.h"
#include "support/knobs.h"

enum { WORTH_SIFTING = 40, SIFTED_AT_ONCE = 512 };

typedef struct {
    lanes *l;
    const ir_node *near;
    const mc_extent *space;
    const ir_node *within; /* the test, if members are sifted by it before any is visited */
    LLVMValueRef centre[MC_MAX_AXES], radius;
    LLVMValueRef mask, window; /* of the pass at hand */
    LLVMBasicBlockRef done;    /* likewise */
} search;

static LLVMValueRef real(const codegen *g, double value) { return LLVMConstReal(g->real, value); }

static LLVMValueRef magnitude(const codegen *g, LLVMValueRef x) {
    return call_intrinsic(g, "llvm.fabs", LLVMTypeOf(x), VALUES(x));
}

/* Of the lanes in the mask, none of which holds a NaN. */
static LLVMValueRef extreme(const search *s, LLVMValueRef vector, LLVMValueRef one_of_them, LLVMRealPredicate beats) {
    const lanes *l = s->l;
    LLVMBuilderRef b = l->g->b;
    vector = LLVMBuildSelect(b, s->mask, vector, broadcast(l, one_of_them), "");
    for (int half = l->width / 2, picks[MOST_LANES]; half > 0; half /= 2) {
        for (int i = 0; i < 2 * half; i++) picks[i] = i;
        LLVMValueRef low = shuffled(l, vector, NULL, picks, half), high = shuffled(l, vector, NULL, picks + half, half);
        vector = LLVMBuildSelect(b, LLVMBuildFCmp(b, beats, low, high, ""), low, high, "");
    }
    return LLVMBuildExtractElement(b, vector, int32(l->g, 0), "");
}

static LLVMValueRef cells_a_unit(codegen *g, const search *s, int axis) {
    bool is_single = g->c->model->precision == MC_SINGLE;
    size_t offset = is_single ? offsetof(mc_census, density_f32) + sizeof(float) * (size_t)axis
                              : offsetof(mc_census, density_f64) + sizeof(double) * (size_t)axis;
    return LLVMBuildLoad2(g->b, g->real, offset_by(g, census_of(g, s->near->population), int64(g, (int64_t)offset), 1),
                          "");
}

/* The first lane that is left, and those whose windows overlap its own or would follow in the same rows. */
static LLVMValueRef choose_company(const search *s, LLVMValueRef left, LLVMValueRef leader) {
    const lanes *l = s->l;
    codegen *g = l->g;
    LLVMValueRef radius = LLVMBuildExtractElement(g->b, s->radius, leader, ""), company = left;
    for (int axis = 0; axis < s->space->axes; axis++) {
        LLVMValueRef cells = LLVMBuildFDiv(g->b, real(g, axis ? 1 : l->width), cells_a_unit(g, s, axis), "");
        LLVMValueRef most = LLVMBuildFAdd(g->b, LLVMBuildFMul(g->b, radius, real(g, axis ? 1 : 2), ""), cells, "");
        LLVMValueRef own = broadcast(l, LLVMBuildExtractElement(g->b, s->centre[axis], leader, ""));
        LLVMValueRef apart = magnitude(g, LLVMBuildFSub(g->b, s->centre[axis], own, ""));
        company = both(l, company, LLVMBuildFCmp(g->b, LLVMRealULE, apart, broadcast(l, most), ""));
    }
    return company;
}

/* Returns whether a member may lie across a wrapped edge. The margin covers the roundings here. */
static LLVMValueRef open_window(const search *s, LLVMValueRef leader) {
    codegen *g = s->l->g;
    LLVMValueRef radius = LLVMBuildExtractElement(g->b, s->radius, leader, ""), crosses = LLVMConstNull(g->i1);
    if (form_of(s->l, s->near->arg[0]) != LANES_UNIFORM) radius = extreme(s, s->radius, radius, LLVMRealOGT);
    for (int axis = 0; axis < s->space->axes; axis++) {
        LLVMValueRef halves = LLVMBuildFMul(g->b, s->centre[axis], broadcast(s->l, real(g, 0.5)), "");
        LLVMValueRef own = LLVMBuildExtractElement(g->b, halves, leader, "");
        LLVMValueRef low = extreme(s, halves, own, LLVMRealOLT), high = extreme(s, halves, own, LLVMRealOGT);
        LLVMValueRef middle = LLVMBuildFAdd(g->b, low, high, "");
        LLVMValueRef reach = LLVMBuildFAdd(g->b, radius, LLVMBuildFSub(g->b, high, low, ""), "");
        LLVMValueRef margin = real(g, g->c->model->precision == MC_SINGLE ? 0x1p-21 : 0x1p-50);
        margin = LLVMBuildFMul(g->b, LLVMBuildFAdd(g->b, reach, magnitude(g, middle), ""), margin, "");
        LLVMValueRef size = real(g, s->space->size[axis]);
        reach = LLVMBuildFAdd(g->b, reach, margin, "");
        call_library(g, ir_for_precision(g->c, "mc_window_open"),
                     VALUES(middle, reach, size, s->window, census_of(g, s->near->population), int32(g, axis),
                            int32(g, s->space->wrap[axis])));
        if (!s->space->wrap[axis]) continue;
        LLVMValueRef on_axis =
            call_library(g, ir_for_precision(g->c, "mc_window_crosses"), VALUES(middle, reach, size));
        crosses = LLVMBuildOr(g->b, crosses, on_axis, "");
    }
    return crosses;
}

static void visit(const search *s, LLVMValueRef slot) {
    code_of(s->l->g, s->near)->value = widen(s->l->g, slot, s->near->range);
    emit_lane_turn(s->l, s->near, lanes_for_turn(s->l, s->near, s->mask, s->done));
}

/* Gives the next run's ends, or goes to `after`. */
static LLVMValueRef next_run(const search *s, bool crosses, LLVMBasicBlockRef after, LLVMValueRef *end) {
    codegen *g = s->l->g;
    LLVMValueRef run =
        call_library(g, "mc_window_next",
                     VALUES(s->window, census_of(g, s->near->population), g->buffers[s->near->place->buffer],
                            int32(g, s->space->axes), int32(g, crosses)));
    *end = convert(g, LLVMBuildLShr(g->b, run, int64(g, 32), ""), g->i32);
    leave_unless(g, LLVMBuildICmp(g->b, LLVMIntSGE, *end, int32(g, 0), ""), after, false);
    return convert(g, run, g->i32);
}

static void visit_all(const search *s, bool crosses) {
    codegen *g = s->l->g;
    LLVMBasicBlockRef start = new_block(g, "run");
    continue_at(g, start);
    LLVMValueRef end, first = next_run(s, crosses, s->done, &end);
    counted_loop slots = begin_counting(g, first, end, int32(g, 1));
    visit(s, slots.index);
    end_counting(g, &slots);
    jump(g, start);
}

static LLVMValueRef load_word(const codegen *g, LLVMValueRef address) {
    return LLVMBuildLoad2(g->b, g->i32, address, "");
}

/* Appends those of the slots first...end that some lane wants. */
static void sift(const search *s, LLVMValueRef first, LLVMValueRef end, LLVMValueRef list, LLVMValueRef listed) {
    lanes *l = s->l;
    codegen *g = l->g;
    counted_loop slots = begin_counting(g, first, end, int32(g, 1));
    code_of(g, s->near)->value = widen(g, slots.index, s->near->range);
    for (const ir_node *node = s->near->body[0].first; node != s->within->next; node = node->next)
        emit_lane_node(l, node);
    LLVMValueRef is_wanted = any_lane(l, both(l, s->mask, lane_values(l, s->within))), count = load_word(g, listed);
    LLVMBuildStore(g->b, slots.index, offset_by(g, list, count, 4));
    LLVMBuildStore(g->b, LLVMBuildNUWAdd(g->b, count, convert(g, is_wanted, g->i32), ""), listed);
    end_counting(g, &slots);
}

/* A branch around a dear body would often be mispredicted. So members are listed first, until the list is full. */
static void visit_sifted(const search *s, bool crosses) {
    codegen *g = s->l->g;
    LLVMValueRef list = local_variable(g, LLVMArrayType2(g->i32, SIFTED_AT_ONCE)), listed = local_variable(g, g->i32);
    LLVMValueRef next = local_variable(g, g->i32), run_end = local_variable(g, g->i32);
    LLVMBasicBlockRef batch = new_block(g, "batch"), more = new_block(g, "more"), in_run = new_block(g, "in_run"),
                      sifted = new_block(g, "sifted");
    LLVMBuildStore(g->b, int32(g, 0), next);
    LLVMBuildStore(g->b, int32(g, 0), run_end);
    continue_at(g, batch);
    LLVMBuildStore(g->b, int32(g, 0), listed);
    continue_at(g, more);
    leave_unless(g, LLVMBuildICmp(g->b, LLVMIntEQ, load_word(g, next), load_word(g, run_end), ""), in_run, false);
    LLVMValueRef end, first = next_run(s, crosses, sifted, &end);
    LLVMBuildStore(g->b, first, next);
    LLVMBuildStore(g->b, end, run_end);
    continue_at(g, in_run);
    first = load_word(g, next);
    LLVMValueRef room = LLVMBuildSub(g->b, int32(g, SIFTED_AT_ONCE), load_word(g, listed), "");
    end = call_intrinsic(g, "llvm.umin", g->i32, VALUES(load_word(g, run_end), LLVMBuildAdd(g->b, first, room, "")));
    sift(s, first, end, list, listed);
    LLVMBuildStore(g->b, end, next);
    leave_unless(g, LLVMBuildICmp(g->b, LLVMIntUGE, load_word(g, listed), int32(g, SIFTED_AT_ONCE / 2), ""), more,
                 false);
    continue_at(g, sifted);
    LLVMValueRef count = load_word(g, listed);
    counted_loop members = begin_counting(g, int32(g, 0), count, int32(g, 1));
    visit(s, load_word(g, offset_by(g, list, members.index, 4)));
    end_counting(g, &members);
    leave_unless(g, LLVMBuildICmp(g->b, LLVMIntUGE, count, int32(g, SIFTED_AT_ONCE / 2), ""), s->done, false);
    jump(g, batch);
}

static void visit_window(const search *s, bool crosses) {
    code_of(s->l->g, s->near)->interior = !crosses;
    if (s->within) visit_sifted(s, crosses);
    else visit_all(s, crosses);
}

/* The loop's IR_WITHIN, if all that comes before it may run twice. */
static const ir_node *sifting_test(lanes *l, const ir_node *near) {
    const ir_node *node = near->body[0].first;
    while (node && node->op != IR_WITHIN &&
           (node->op == IR_LOAD ? is_always_readable(l, node) : ir_nature_of(node) >= IR_CHEAP))
        node = node->next;
    if (!node || node->op != IR_WITHIN || node->target != near) return NULL;
    return KNOB(l->g->c, l->g->kernel->name, "sift_lanes", effort_from(node) >= WORTH_SIFTING, 0, 1) ? node : NULL;
}

static void note_near(ir_node *node, void *found) { *(bool *)found |= node->op == IR_NEAR; }

void emit_lane_near(lanes *l, const ir_node *near) {
    codegen *g = l->g;
    search s = {l, near, &g->plan->program.populations[near->population].space, .within = sifting_test(l, near)};
    LLVMValueRef radius = lane_values(l, near->arg[0]), zero = LLVMConstNull(LLVMTypeOf(radius));
    s.radius = LLVMBuildSelect(g->b, LLVMBuildFCmp(g->b, LLVMRealOGT, radius, zero, ""), radius, zero, "");
    s.window = local_variable(g, LLVMArrayType2(g->i32, MC_WINDOW_BYTES / 4));
    bool wraps = false, is_nested = false;
    for (int axis = 0; axis < s.space->axes; axis++) {
        s.centre[axis] = lane_values(l, near->arg[1 + axis]);
        wraps |= s.space->wrap[axis];
    }
    ir_walk(&near->body[0], note_near, &is_nested);

    LLVMValueRef waiting = mask_variable(l, l->mask);
    LLVMBasicBlockRef after = new_block(g, "visited");
    s.done = new_block(g, "pass");
    continue_at(g, s.done);
    LLVMValueRef left = read_mask(l, waiting);
    leave_unless(g, any_lane(l, left), after, false);
    LLVMValueRef leader = first_lane(l, left);
    s.mask = choose_company(&s, left, leader);
    LLVMBuildStore(g->b, without(l, left, s.mask), waiting);
    LLVMValueRef crosses = open_window(&s, leader);
    if (wraps && !is_nested) {
        LLVMBasicBlockRef at_edge = new_block(g, "edge");
        leave_unless(g, LLVMBuildNot(g->b, crosses, ""), at_edge, false);
        visit_window(&s, false);
        continue_at(g, at_edge);
    }
    visit_window(&s, wraps);
    continue_at(g, after);
}
