#include "passes/dependences.h"
#include "ir/map.h"

enum { MAX_STEP = 64 }; /* of one addition to a coordinate */

typedef LIST(const ir_node *) node_list;

/* What is known of an Integer in a grid's rule. It is the number that some adjacent axes give to a cell, as all axes
 * give its slot, and that cell lies at one of these offsets from the running one. */
typedef struct {
    bool is_known;
    int first_axis, last_axis;
    ir_range offsets[MC_MAX_AXES];
    bool may_wrap;   /* else the offsets are exact, and not only modulo the size */
    bool is_in_grid; /* as one of several axes always is */
} position;

typedef struct {
    bool is_begun; /* so a value that depends on itself is unknown */
    position found;
} position_note;

typedef struct {
    const store *s;
    int population;
    const mc_population_description *described;
    const bool *is_wanted;
    ir_map assigned; /* a node_list for each variable */
    ir_map positions;
    dependences *found;
    bool is_bounded;
} analysis;

static const position UNKNOWN = {0};

static void note_assignment(ir_node *node, void *data) {
    analysis *a = data;
    if (node->op == IR_SET) PUSH(a->s->c->arena, *(node_list *)ir_note(&a->assigned, node->var->id), node->arg[0]);
}

/* The values that it may be a copy of. A rank and its slot count as one. */
static void add_sources(analysis *a, const ir_node *node, ir_map *seen, node_list *sources) {
    bool *is_seen = ir_note(seen, node->id);
    if (*is_seen) return;
    *is_seen = true;
    if (node->op == IR_GET) {
        const node_list *values = ir_note(&a->assigned, node->var->id);
        for (int i = 0; i < values->count; i++) add_sources(a, values->items[i], seen, sources);
    } else if (node->op == IR_SELECT) {
        for (int i = 1; i <= 2; i++) add_sources(a, node->arg[i], seen, sources);
    } else if ((node->op == IR_SLOT_OF || node->op == IR_RANK_OF) && node->population == a->population) {
        add_sources(a, node->arg[0], seen, sources);
    } else {
        PUSH(a->s->c->arena, *sources, node);
    }
}

static node_list sources_of(analysis *a, const ir_node *node) {
    ir_map seen = IR_MAP(a->s->c->arena, bool);
    node_list sources = {0};
    add_sources(a, node, &seen, &sources);
    return sources;
}

static int64_t size_of(const analysis *a, int first_axis, int last_axis) {
    int64_t cells = 1;
    for (int axis = first_axis; axis <= last_axis; axis++) cells *= (int64_t)a->described->lattice.size[axis];
    return cells;
}

static bool is_one_axis(position p) { return p.is_known && p.first_axis == p.last_axis; }

static position position_of(analysis *a, const ir_node *node);

static position either(position p, position q) {
    if (!p.is_known || !q.is_known || p.first_axis != q.first_axis || p.last_axis != q.last_axis) return UNKNOWN;
    for (int axis = 0; axis < MC_MAX_AXES; axis++) p.offsets[axis] = ir_union(p.offsets[axis], q.offsets[axis]);
    p.may_wrap |= q.may_wrap;
    p.is_in_grid &= q.is_in_grid;
    return p;
}

static position any_source(analysis *a, const ir_node *copy) {
    node_list sources = sources_of(a, copy);
    position p = sources.count ? position_of(a, sources.items[0]) : UNKNOWN;
    for (int i = 1; i < sources.count; i++) p = either(p, position_of(a, sources.items[i]));
    return p;
}

static position moved(position p, ir_range step, bool is_back) {
    if (!is_one_axis(p) || step.low < -MAX_STEP || step.high > MAX_STEP) return UNKNOWN;
    p.offsets[p.first_axis].low += is_back ? -step.high : step.low;
    p.offsets[p.first_axis].high += is_back ? -step.low : step.high;
    p.is_in_grid = false;
    return p;
}

/* `row * width + x` */
static position joined(analysis *a, const ir_node *product, position low) {
    if (product->op != IR_MUL || !is_one_axis(low) || !low.is_in_grid) return UNKNOWN;
    int axis = low.first_axis, side = ir_is_constant(product->arg[0], size_of(a, axis, axis));
    if (!ir_is_constant(product->arg[1 - side], size_of(a, axis, axis))) return UNKNOWN;
    position high = position_of(a, product->arg[side]);
    if (!high.is_known || !high.is_in_grid || high.first_axis != axis + 1) return UNKNOWN;
    high.first_axis = axis;
    high.offsets[axis] = low.offsets[axis];
    high.may_wrap |= low.may_wrap;
    return high;
}

static position sum_of(analysis *a, const ir_node *sum) {
    position p = UNKNOWN;
    for (int side = 0; side < 2 && !p.is_known; side++)
        p = joined(a, sum->arg[side], position_of(a, sum->arg[1 - side]));
    for (int side = 0; side < 2 && !p.is_known; side++)
        p = moved(position_of(a, sum->arg[side]), sum->arg[1 - side]->range, false);
    return p;
}

/* A bound that the running cell itself meets can only bring a coordinate nearer to it. */
static position clamped(analysis *a, const ir_node *node) {
    int side = node->arg[0]->op == IR_CONSTANT;
    const ir_node *bound = node->arg[1 - side];
    position p = position_of(a, node->arg[side]);
    if (!p.is_known || bound->op != IR_CONSTANT) return UNKNOWN;
    if (node->op == IR_MIN ? bound->integer < size_of(a, p.first_axis, p.last_axis) - 1 : bound->integer > 0)
        return UNKNOWN;
    if (p.is_in_grid) return p;
    p.offsets[p.first_axis] = ir_union(p.offsets[p.first_axis], (ir_range){0, 0});
    return p.may_wrap ? UNKNOWN : p;
}

static position divided(analysis *a, const ir_node *node) {
    position p = position_of(a, node->arg[0]);
    if (!p.is_known || !ir_is_constant(node->arg[1], size_of(a, p.first_axis, p.first_axis))) return UNKNOWN;
    if (node->op == IR_DIV) return p.first_axis++ < p.last_axis ? p : UNKNOWN;
    p.last_axis = p.first_axis;
    p.may_wrap |= !p.is_in_grid;
    p.is_in_grid = true;
    return p;
}

static position new_position(analysis *a, const ir_node *node) {
    switch (node->op) {
    case IR_ITEM: return (position){.is_known = true, .last_axis = a->described->lattice.axes - 1, .is_in_grid = true};
    case IR_ADD: return sum_of(a, node);
    case IR_SUB: return moved(position_of(a, node->arg[0]), node->arg[1]->range, true);
    case IR_MIN:
    case IR_MAX: return clamped(a, node);
    case IR_DIV:
    case IR_MOD: return divided(a, node);
    case IR_GET:
    case IR_SELECT: return any_source(a, node);
    case IR_SLOT_OF:
    case IR_RANK_OF: return node->population == a->population ? position_of(a, node->arg[0]) : UNKNOWN;
    default: return UNKNOWN;
    }
}

static position position_of(analysis *a, const ir_node *node) {
    position_note *note = ir_note(&a->positions, node->id);
    if (note->is_begun) return note->found;
    note->is_begun = true;
    position p = new_position(a, node);
    p.is_in_grid |= p.is_known && node->range.low >= 0 && node->range.high < size_of(a, p.first_axis, p.last_axis);
    return note->found = p;
}

static bool add_cell(analysis *a, const ir_node *cell) {
    position p = position_of(a, cell);
    for (int axis = 0; axis < a->described->lattice.axes; axis++)
        a->found->offsets[axis] = ir_union(a->found->offsets[axis], p.offsets[axis]);
    return p.is_known && p.first_axis == 0 && p.last_axis == a->described->lattice.axes - 1;
}

/* The second word of an entry, in a loop that starts at the running agent's run; see builtins/groups.c. */
static bool is_other_end(const ir_node *load, const grouping *links) {
    if (load->op != IR_LOAD || load->place->buffer != links->list || load->place->offset == 0) return false;
    const ir_node *start = load->arg[0]->op == IR_FOR ? load->arg[0]->arg[0] : NULL;
    if (!start || !ir_calls(start, "mc_start_of")) return false;
    const ir_node *key = start->arg[2];
    return (key->op == IR_RANK_OF ? key->arg[0] : key)->op == IR_ITEM;
}

static bool add_other_end(analysis *a, const ir_node *agent) {
    for (int i = 0; i < a->found->links.count; i++)
        if (is_other_end(agent, a->found->links.items[i])) return true;
    for (int i = 0; i < a->s->groupings.count; i++) {
        const grouping *g = a->s->groupings.items[i];
        if (!g->by_other_end || g->keys.population != a->population || !is_other_end(agent, g)) continue;
        if (a->s->populations[g->members].fields[1 - g->field].type.target != a->population) return false;
        PUSH(a->s->c->arena, a->found->links, g);
        return true;
    }
    return false;
}

static void note_access(ir_node *node, void *data) {
    analysis *a = data;
    const ir_place *place = node->place;
    if (!place || place->field == MC_NONE || place->population != a->population || !a->is_wanted[place->field]) return;
    node_list sources = sources_of(a, node->arg[0]);
    for (int i = 0; i < sources.count; i++) {
        const ir_node *agent = sources.items[i];
        a->is_bounded &=
            agent->op == IR_ITEM || add_other_end(a, agent) || (a->described->kind == MC_GRID && add_cell(a, agent));
    }
}

bool find_dependences(const store *s, const ir_kernel *kernel, const bool *is_wanted, dependences *found) {
    analysis a = {.s = s,
                  .population = kernel->population,
                  .described = &s->c->model->populations[kernel->population],
                  .is_wanted = is_wanted,
                  .assigned = IR_MAP(s->c->arena, node_list),
                  .positions = IR_MAP(s->c->arena, position_note),
                  .found = found,
                  .is_bounded = true};
    *found = (dependences){0};
    ir_walk(&kernel->body, note_assignment, &a);
    ir_walk(&kernel->body, note_access, &a);
    return a.is_bounded;
}
