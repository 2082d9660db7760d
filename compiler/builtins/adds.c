/* `add`: a scatter-reduce onto the fields of other agents. Amounts are collected atomically, by rank, in a buffer of
 * totals, and a later kernel combines each total with its field. kernels/algorithms/adds.c has the arithmetic. */
#include "builtins/effects.h"
#include "builtins/space.h"
#include "builtins/turn_effects.h"

static const mc_field_description *described_field(const lowering *L, const totals *of) {
    return &population_at(L, of->population)->fields[of->field];
}

static ir_node *index_in(lowering *L, const totals *of, ir_node *rank, int axis) {
    return OP(ADD, OP(MUL, rank, INT(axes_of(described_field(L, of)->type.element))), INT(axis));
}

static ir_node *on_total(lowering *L, ir_op op, const char *function, ir_type type, const totals *of, ir_node *rank,
                         int axis, ir_node *argument) {
    ir_node *index = index_in(L, of, rank, axis);
    return ir_call(&L->ir, op, function, type, IR_ARGS(ir_buffer(&L->ir, of->buffer), index, argument));
}

static void add_parts_at_once(lowering *L, const totals *to, const variant *agent, point parts) {
    mc_element element = described_field(L, to)->type.element;
    if (L->ir.unreachable) return;
    if (!is_real(element)) {
        add_at_once(L, agent, to->field, parts.at[0]);
        return;
    }
    point sum = coordinates_of(L, field_of(L, agent, to->field));
    for (int axis = 0; axis < axes_of(element); axis++) sum.at[axis] = OP(ADD, sum.at[axis], parts.at[axis]);
    assign_at_once(L, agent, to->field, point_value(L, axes_of(element), sum.at));
}

static void add_to_sum(lowering *L, const totals *to, const variant *agent, value *amount) {
    const mc_field_description *described = described_field(L, to);
    mc_element element = described->type.element;
    int axes = axes_of(element);
    point parts = {{NULL}};
    if (axes > 1) amount = expect(L, amount, KIND(VECTOR), "a vector");
    for (int i = 0; axes > 1 && i < amount->count; i++)
        if (amount->variants[i].shape->size != axes)
            REFUSE(ADD_AXES, describe(L, &amount->variants[i]), described->name, axes);
    if (axes > 1) parts = coordinates_of(L, amount);
    else parts.at[0] = is_real(element) ? expect_real(L, amount) : expect_integer(L, amount);
    if (L->turn) {
        add_parts_at_once(L, to, agent, parts);
        return;
    }
    if (L->replays || (L->is_counting_pass && !is_real(element))) return;
    const char *function = !is_real(element)     ? "mc_add_integer"
                           : L->is_counting_pass ? "mc_scale_total"
                                                 : "mc_add_real";
    ir_node *rank = rank_of(L, agent);
    for (int axis = 0; axis < axes; axis++) on_total(L, IR_EFFECT, function, IR_VOID, to, rank, axis, parts.at[axis]);
}

/* An Integer that is greater for a better number, so that both extremes are one atomic maximum. */
static ir_node *key_of(lowering *L, const totals *of, ir_node *number) {
    if (number->type == IR_REAL) {
        check(L, OP(EQ, number, number), "NaN cannot be compared for `add`'s `by:`");
        number = ir_call(&L->ir, IR_MATH, "mc_total_order", IR_INT, IR_ARGS(number));
    }
    return of->kind == TOTAL_MAX ? number : OP(XOR, number, INT(-1));
}

static void add_to_extreme(lowering *L, const totals *to, const variant *agent, value *amount) {
    mc_element element = described_field(L, to)->type.element;
    if (axes_of(element) > 1) REFUSE(EXTREME_OF_VECTORS, described_field(L, to)->name);
    ir_node *number = is_real(element) ? expect_real(L, amount) : expect_integer(L, amount),
            *key = key_of(L, to, number);
    if (L->turn) {
        ir_node *old = key_of(L, to, node_of(L, field_of(L, agent, to->field), number->type));
        EMIT_IF (OP(LT, old, key)) assign_at_once(L, agent, to->field, number_value(L, number));
    } else if (emits_effects(L)) on_total(L, IR_EFFECT, "mc_raise_extreme", IR_VOID, to, rank_of(L, agent), 0, key);
}

/* Totals of two kinds would give a result that depends on which is applied first. */
static void refuse_mixed_kinds(lowering *L, totals added) {
    for (const totals *other = L->added.items; other < L->added.items + L->added.count; other++) {
        if (other->population != added.population || other->field != added.field) continue;
        if (other->kind != added.kind) REFUSE(MIXED_ADDS, described_field(L, &added)->name);
        return;
    }
    PUSH(L->c->arena, L->added, added);
}

static total_kind kind_named(lowering *L, const value *by) {
    const char *name = constant_symbol(L, by);
    if (L->ir.unreachable || (name && same_name(name, "max"))) return TOTAL_MAX;
    if (!name || !same_name(name, "min")) REFUSE(ADD_BY);
    return TOTAL_MIN;
}

static value *lower_add(lowering *L, call *c) {
    begin_effect(L, c, false);
    int population = c->self->shape->size;
    const value *by = find_field(population_at(L, population), "by") == MC_NONE ? keyword_given(c, "by") : NULL;
    total_kind kind = by ? kind_named(L, by) : TOTAL_SUM;
    for (const keyword *amount = c->keywords.items; amount < c->keywords.items + c->keywords.count; amount++) {
        if (by && same_name(amount->name, "by")) continue;
        int field = field_for_keyword(L, population, amount->name);
        mc_field_type type = population_at(L, population)->fields[field].type;
        if (type.length || (!is_real(type.element) && category_of(type.element) != MC_IS_INTEGER))
            REFUSE(ADD_FIELD_TYPE, amount->name);
        totals added = store_totals(L->store, population, field, kind);
        if (!L->turn) refuse_mixed_kinds(L, added);
        (by ? add_to_extreme : add_to_sum)(L, &added, c->self, amount->value);
    }
    return nil_value(L);
}

static ir_node *real_total(lowering *L, const totals *of, ir_node *rank, int axis) {
    if (!of->buckets) return on_total(L, IR_CALL, "mc_real_total", IR_REAL, of, rank, axis, NULL);
    return ir_call(&L->ir, IR_CALL, "mc_listed_total", IR_REAL,
                   IR_ARGS(ir_buffer(&L->ir, of->buffer), index_in(L, of, rank, axis), ir_buffer(&L->ir, of->heads),
                           ir_buffer(&L->ir, of->buckets)));
}

static value *with_sum(lowering *L, const totals *of, ir_node *rank, const value *old) {
    mc_element element = described_field(L, of)->type.element;
    point sum = coordinates_of(L, old);
    if (!is_real(element)) {
        check(L, on_total(L, IR_CALL, "mc_total_fits", IR_BOOL, of, rank, 0, sum.at[0]),
              "the total of the adds needs more than 64 bits");
        return number_value(L, on_total(L, IR_CALL, "mc_integer_total", IR_INT, of, rank, 0, sum.at[0]));
    }
    for (int axis = 0; axis < axes_of(element); axis++)
        sum.at[axis] = OP(ADD, sum.at[axis], real_total(L, of, rank, axis));
    return point_value(L, axes_of(element), sum.at);
}

static value *with_extreme(lowering *L, const totals *of, ir_node *rank, const value *old) {
    ir_node *own = coordinates_of(L, old).at[0], *own_key = key_of(L, of, own);
    ir_node *best = OP(MAX, own_key, on_total(L, IR_CALL, "mc_extreme", IR_INT, of, rank, 0, NULL));
    if (of->kind == TOTAL_MIN) best = OP(XOR, best, INT(-1));
    if (own->type == IR_REAL) best = ir_call(&L->ir, IR_MATH, "mc_with_total_order", IR_REAL, IR_ARGS(best));
    return number_value(L, best);
}

static ir_node *has_received(lowering *L, const totals *of, ir_node *rank) {
    if (!of->buckets)
        return on_total(L, IR_CALL, of->kind == TOTAL_SUM ? "mc_has_total" : "mc_has_extreme", IR_BOOL, of, rank, 0,
                        NULL);
    return ir_call(&L->ir, IR_CALL, "mc_has_list", IR_BOOL,
                   IR_ARGS(ir_buffer(&L->ir, of->heads), index_in(L, of, rank, 0)));
}

static void clear_total(lowering *L, const totals *of, ir_node *rank, int axis) {
    const char *function = of->buckets             ? "mc_clear_list"
                           : of->kind == TOTAL_SUM ? "mc_clear_total"
                                                   : "mc_clear_extreme";
    on_total(L, IR_EFFECT, function, IR_VOID, of, rank, axis, of->buckets ? ir_buffer(&L->ir, of->heads) : NULL);
}

void apply_totals(lowering *L, totals added) {
    bool is_sum = added.kind == TOTAL_SUM;
    ir_node *rank = rank_of(L, running_agent(L));
    EMIT_IF (has_received(L, &added, rank)) {
        const tally *dead = L->store->populations[L->population].dead;
        EMIT_IF (dead ? OP(EQ, ir_load(&L->ir, ir_words(dead->counts), rank, NULL, IR_ANY_INT32), INT(0)) : BOOL(true))
            store_field(L, (field_target){L->population, added.field, ir_item(&L->ir), IR_ANYONES, NULL},
                        (is_sum ? with_sum : with_extreme)(L, &added, rank, variable_get(L, L->own[added.field])));
        for (int axis = 0; axis < axes_of(described_field(L, &added)->type.element); axis++)
            clear_total(L, &added, rank, axis);
    }
}

const method ADD_METHODS[] = {
    {ON_AGENT, "add", 0, 0, NO_BLOCK, lower_add, 0, ANY_KEYWORD},
    {0},
};
