/* Windows: the square, diamond or circle of cells around a cell, and the agents in them. Offsets ascend, x fastest, and
 * reach no cell twice, even in a small grid that wraps.
 *
 *     neighbors(1)   =>   for dy in -1..1: for dx in -1..1: visit the cell at (x + dx, y + dy), unless it is self
 *
 * Hexagons that share a corner also share an edge, so there the square and the diamond both count steps. */
#include "builtins/random.h"
#include "builtins/space.h"
#include "kernels/algorithms/lattice.h"
#include "lower/bounds.h"
#include "lower/fields.h"
#include "lower/likely.h"
#include "lower/turns.h"
#include "support/knobs.h"

#include <math.h>

static const int64_t FARTHEST_CELL = (int64_t)1 << 31, FARTHEST_HEXAGON = (int64_t)1 << 25;

enum { MAX_INTERIOR_CELLS = 49, MAX_VERSIONED_NODES = 3000 };
enum { SPARSE_CELLS = 8 }; /* to an agent, at which few share a cell by chance */

/* In whole cells; -1 finds nothing. */
static value *as_reach(lowering *L, variant *radius, UNUSED void *data) {
    ir_node *r = radius->part[0];
    if (r->type == IR_REAL && r->op == IR_CONSTANT) r = INT(r->real >= 0 ? (int64_t)fmin(r->real, UINT32_MAX) : -1);
    if (r->type == IR_INT) return number_value(L, OP(MAX, OP(MIN, r, INT(UINT32_MAX)), INT(-1)));
    ir_node *whole = OP(SELECT, OP(LT, r, REAL(UINT32_MAX)), OP(TO_INT, r), INT(UINT32_MAX));
    return number_value(L, OP(SELECT, OP(LE, REAL(0), r), whole, INT(-1)));
}

/* A function of kernels/algorithms/lattice.c, whose result is from -1 to `most`. */
static ir_node *call_whole(lowering *L, const char *name, int64_t most, ir_node *const *args) {
    ir_node *node = ir_make(&L->ir, IR_MATH, args);
    node->name = name;
    node->type = IR_INT;
    node->range = (ir_range){-1, most};
    ir_node *folded = ir_fold(&L->ir, node);
    return folded ? folded : ir_put(&L->ir, node);
}

static ir_node *root_of(lowering *L, ir_node *square) {
    return call_whole(L, "mc_whole_root", FARTHEST_CELL, IR_ARGS(square));
}

/* A circle's reach is a squared distance, which is a whole number between any two centres. */
static value *as_squared_reach(lowering *L, variant *radius, UNUSED void *data) {
    ir_node *r = radius->part[0], *is_single = BOOL(L->model->precision == MC_SINGLE);
    if (r->type == IR_REAL)
        return number_value(L, call_whole(L, "mc_whole_square", FARTHEST_CELL * FARTHEST_CELL, IR_ARGS(r, is_single)));
    ir_node *cells = OP(MAX, OP(MIN, r, INT(FARTHEST_CELL)), INT(0)), *square = OP(MUL, cells, cells);
    return number_value(L, OP(SELECT, OP(LT, r, INT(0)), INT(-1), square));
}

static window_shape shape_given(lowering *L, const call *c) {
    static const char *const NAMES[] = {
        [WINDOW_SQUARE] = "moore", [WINDOW_DIAMOND] = "von_neumann", [WINDOW_CIRCLE] = "circle"};
    if (c->count < 2) return WINDOW_SQUARE;
    const char *name = constant_symbol(L, c->args[1]);
    for (int i = 0; name && i < COUNT_OF(NAMES); i++)
        if (same_name(name, NAMES[i])) return (window_shape)i;
    REFUSE(NEIGHBORHOOD_SHAPE, c->name);
}

/* A bound on the cells of a window, its centre included. */
static int64_t window_capacity(const mc_population_description *grid, window_shape shape, int64_t reach) {
    if (reach < 0) return 0;
    int64_t cells = 1, along = reach < FARTHEST_CELL * FARTHEST_CELL ? reach : FARTHEST_CELL * FARTHEST_CELL;
    if (shape == WINDOW_CIRCLE) along = whole_root(along + (grid->is_hexagonal ? along / 3 : 0));
    for (int axis = 0; axis < grid->lattice.axes; axis++)
        cells *= 2 * along < cells_along(grid, axis) ? 2 * along + 1 : cells_along(grid, axis);
    return cells;
}

/* A cell may hold any number of agents. */
int window_bound(lowering *L, const chain *window) {
    const value *reach = item_of(L, window->input.type, 1);
    if (window->group || !reach->count) return UNBOUNDED;
    int64_t farthest = known_range(reach->variants->part[0]).high;
    return (int)window_capacity(population_at(L, window->population), window->window, farthest);
}

/* The call has the radius and the shape, if any. input: [the centre or nil, the reach, whom to leave out or nil] */
static value *window_value(lowering *L, int population, value *centre, const call *c, value *left_out) {
    window_shape shape = shape_given(L, c);
    value *radius = expect(L, c->count ? c->args[0] : number_value(L, INT(1)), NUMBERS, "a number");
    value *input[] = {centre, dispatch(L, radius, shape == WINDOW_CIRCLE ? as_squared_reach : as_reach, NULL),
                      left_out};
    value *window = source_chain(L, CHAIN_WINDOW, population, tuple_value(L, COUNT_OF(input), input));
    chain *made = chain_of(window->variants);
    made->window = shape;
    if (population_at(L, population)->grid != MC_NONE)
        made->group = cell_members(L, population_at(L, population)->grid, population);
    return window;
}

static value *as_centre(lowering *L, variant *v, void *data) {
    int grid = *(int *)data;
    if (!is_of(v, AGENTS)) return cell_at_point(L, grid, only(L, v));
    if (grid_of(L, v) == grid) return ref_value(L, grid, cell_of(L, v));
    int space = population_at(L, v->shape->size)->space;
    if (space == MC_NONE || space != population_at(L, grid)->over)
        REFUSE(OTHER_GRID, describe(L, v), population_at(L, grid)->name);
    return cell_at_point(L, grid, load_field(L, v->shape->size, 0, slot_of(L, v), IR_ANYONES));
}

value *grid_within(lowering *L, int population, value *centre, const call *c, value *left_out) {
    int grid = grid_of(L, ref_value(L, population, NULL)->variants);
    centre = dispatch(L, expect(L, centre, AGENTS | NUMBERS | KIND(VECTOR), "a cell, an agent or a point"), as_centre,
                      &grid);
    return window_value(L, population, centre, c, left_out);
}

static void mark_if_nearby(lowering *L, chain *window, const variant *centre) {
    const mc_population_description *grid = population_at(L, grid_of(L, centre));
    int64_t reach = known_range(item_of(L, window->input.type, 1)->variants->part[0]).high;
    if (reach < 0 || reach > FARTHEST_CELL) return;
    if (window->window == WINDOW_CIRCLE)
        reach = whole_root(reach + (grid->is_hexagonal ? reach / 3 : 0)) + grid->is_hexagonal;
    bool is_diamond = window->window == WINDOW_DIAMOND && !grid->is_hexagonal;
    window->is_nearby = note_nearby(L, centre, reach, is_diamond ? reach : MC_MAX_AXES * reach);
}

value *lower_grid_neighbors(lowering *L, call *c) {
    value *centre = ref_value(L, grid_of(L, c->self), cell_of(L, c->self));
    value *window = window_value(L, c->self->shape->size, centre, c, only(L, c->self));
    if (!L->ir.unreachable) chain_of(window->variants)->omits_centre = is_kind(L, c->self, MC_GRID);
    if (L->turn && !L->ir.unreachable) mark_if_nearby(L, chain_of(window->variants), c->self);
    return window;
}

typedef struct {
    const chain *window;
    const mc_population_description *grid;
    point centre, cell;
    ir_node *reach, *spent;  /* the sum of the offsets' sizes so far, or in a circle of their squares */
    ir_node *offsets[2];     /* the first and last along the axis at hand */
    ir_node *middle, *shift; /* in the interior: the centre's slot, and the cell's distance from it so far */
    ir_node *left_out;       /* a slot; for cells in the interior, its distance */
    int axis;
    visitor visit;
    run_visitor visit_cells; /* or NULL; it takes the place of `visit` */
    void *data;
} walk;

static void visit_unless_left_out(lowering *L, value *member, void *data) {
    const walk *w = data;
    EMIT_IF (w->left_out ? OP(NOT, OP(EQ, node_of(L, member, IR_INT), w->left_out)) : BOOL(true)) {
        if (!L->ir.unreachable) w->visit(L, member, w->data);
    }
}

static void walk_axis(lowering *L, walk *w);

static value *cell_in(lowering *L, const chain *window, ir_node *cell) {
    return shaped(L, shape_of(L, K_REF, window->population, window->is_nearby ? NEARBY_CELL : NULL), cell);
}

static ir_node *spent_after(lowering *L, const walk *w, ir_node *offset) {
    bool is_circle = w->window->window == WINDOW_CIRCLE;
    return OP(ADD, w->spent, is_circle ? OP(MUL, offset, offset) : OP(MAX, offset, OP(SUB, INT(0), offset)));
}

static void step_along(lowering *L, ir_node *offset, void *data) {
    walk w = *(walk *)data;
    int64_t size = cells_along(w.grid, w.axis);
    ir_node *x = OP(ADD, w.centre.at[w.axis], offset);
    w.cell.at[w.axis] = w.grid->lattice.wrap[w.axis] ? OP(MOD, x, INT(size)) : clamp_index(&L->ir, x, size);
    w.spent = spent_after(L, &w, offset);
    if (w.axis-- > 0) {
        walk_axis(L, &w);
        return;
    }
    ir_node *cell = cell_with(&L->ir, w.grid, w.cell.at);
    if (w.window->group) each_in_groups(L, w.window->group, cell, cell, visit_unless_left_out, &w);
    else visit_unless_left_out(L, cell_in(L, w.window, cell), &w);
}

/* The agents of adjacent cells are adjacent in their list, so a row is one run for each lap that it touches. */
static void visit_run(lowering *L, ir_node *period, void *data) {
    walk *w = data;
    int64_t size = cells_along(w->grid, 0);
    point ends[] = {w->cell, w->cell};
    ir_node *keys[2], *origin = OP(SUB, w->centre.at[0], OP(MUL, period, INT(size)));
    for (int i = 0; i < 2; i++) {
        ends[i].at[0] = clamp_index(&L->ir, OP(ADD, origin, w->offsets[i]), size);
        keys[i] = cell_with(&L->ir, w->grid, ends[i].at);
    }
    if (w->visit_cells) w->visit_cells(L, keys[0], keys[1], w->data);
    else each_in_groups(L, w->window->group, keys[0], keys[1], visit_unless_left_out, w);
}

static void visit_row(lowering *L, walk *w) {
    ir_node *periods[2], *size = INT(cells_along(w->grid, 0));
    for (int i = 0; i < 2; i++) {
        ir_node *x = OP(ADD, w->centre.at[0], w->offsets[i]);
        ir_node *beyond = OP(SELECT, i ? OP(LE, size, x) : OP(LT, x, INT(0)), INT(i ? 1 : -1), INT(0));
        periods[i] = w->grid->lattice.wrap[0] ? beyond : INT(0);
    }
    ir_node *last = OP(SELECT, OP(LE, w->offsets[0], w->offsets[1]), periods[1], INT(-2));
    lower_loop(L, ir_make(&L->ir, IR_FOR, IR_ARGS(periods[0], last)), visit_run, w);
}

/* How far the window extends along the axis at hand. */
static ir_node *reach_among_squares(lowering *L, const walk *w) {
    if (w->window->window == WINDOW_SQUARE) return w->reach;
    ir_node *left = OP(SUB, w->reach, w->spent);
    return w->window->window == WINDOW_CIRCLE ? root_of(L, left) : left;
}

/* Likewise, in rows or in half cells. A centre that is dy rows and h half cells away is at a squared distance of
 * (h * h + 3 * dy * dy) / 4. */
static ir_node *reach_among_hexagons(lowering *L, const walk *w) {
    if (w->window->window != WINDOW_CIRCLE)
        return w->axis == 1 ? w->reach : OP(SUB, OP(MUL, w->reach, INT(2)), w->spent);
    ir_node *limit = OP(MUL, OP(MIN, w->reach, INT(FARTHEST_HEXAGON * FARTHEST_HEXAGON)), INT(4));
    return root_of(L, w->axis == 1 ? OP(DIV, limit, INT(3)) : OP(SUB, limit, OP(MUL, w->spent, INT(3))));
}

static void bound_axis(lowering *L, walk *w, ir_node *reach) {
    int64_t size = cells_along(w->grid, w->axis);
    bool wraps = w->grid->lattice.wrap[w->axis];
    ir_node *x = w->centre.at[w->axis];
    w->offsets[0] = OP(SUB, INT(0), OP(MIN, reach, wraps ? INT((size - 1) / 2) : x));
    w->offsets[1] = OP(MIN, reach, wraps ? INT(size / 2) : OP(SUB, INT(size - 1), x));
}

/* A row that is an odd number of rows away is staggered by half a cell. Offsets in it count from the cell just right of
 * the centre, so that their bounds are the same from odd and even rows. */
static void bound_row_of_hexagons(lowering *L, walk *w, ir_node *half_cells) {
    int64_t size = cells_along(w->grid, 0);
    bool wraps = w->grid->lattice.wrap[0];
    ir_node *stagger = OP(AND, w->spent, INT(1)), *x = w->centre.at[0];
    if (!wraps || size > 1) x = w->centre.at[0] = OP(ADD, x, OP(MUL, row_parity(L, w->centre), stagger));
    ir_node *back = OP(DIV, OP(ADD, OP(MAX, half_cells, INT(0)), stagger), INT(2)), *ahead = OP(SUB, back, stagger);
    ir_node *most_back = wraps ? OP(DIV, OP(ADD, INT(size - 1), stagger), INT(2)) : x;
    w->offsets[0] = OP(SUB, INT(0), OP(MIN, back, most_back));
    w->offsets[1] = OP(MIN, ahead, OP(SUB, INT(size - 1), most_back));
}

static void walk_axis(lowering *L, walk *w) {
    ir_node *reach = w->grid->is_hexagonal ? reach_among_hexagons(L, w) : reach_among_squares(L, w);
    if (w->grid->is_hexagonal && w->axis == 0) bound_row_of_hexagons(L, w, reach);
    else bound_axis(L, w, reach);
    if (w->axis == 0 && w->window->group && !dynamic_grouping(L, w->window->group)) visit_row(L, w);
    else lower_loop(L, ir_make(&L->ir, IR_FOR, IR_ARGS(w->offsets[0], w->offsets[1])), step_along, w);
}

/* The reach of a window that is worth a second version for the interior, or NULL. */
static ir_node *small_reach(lowering *L, const walk *w) {
    const value *reach = item_of(L, w->window->input.type, 1);
    if (!L->turn || L->ir.unreachable || w->grid->is_hexagonal || reach->count != 1) return NULL;
    /* On a GPU only a stencil repays the time to compile it. */
    if (L->c->target->is_simt && population_at(L, L->population)->kind != MC_GRID) return NULL;
    if (w->window->group && !dynamic_grouping(L, w->window->group)) return NULL; /* which goes by rows */
    ir_node *likely = likely_value(L, reach->variants->part[0]);
    int64_t cells = likely ? window_capacity(w->grid, w->window->window, likely->integer) : 0;
    return cells > 1 && cells <= MAX_INTERIOR_CELLS ? likely : NULL;
}

static void walk_interior(lowering *L, walk *w);

static void step_in_interior(lowering *L, ir_node *offset, void *data) {
    walk w = *(walk *)data;
    int64_t stride = 1;
    for (int axis = 0; axis < w.axis; axis++) stride *= cells_along(w.grid, axis);
    w.shift = OP(ADD, w.shift, OP(MUL, offset, INT(stride)));
    w.spent = spent_after(L, &w, offset);
    if (w.axis-- > 0) {
        walk_interior(L, &w);
        return;
    }
    ir_node *cell = OP(ADD, w.middle, w.shift);
    if (w.window->group) {
        each_in_groups(L, w.window->group, cell, cell, visit_unless_left_out, &w);
        return;
    }
    EMIT_IF (w.left_out ? OP(NOT, OP(EQ, w.shift, w.left_out)) : BOOL(true))
        if (!L->ir.unreachable) w.visit(L, cell_in(L, w.window, cell), w.data);
}

static void walk_interior(lowering *L, walk *w) {
    ir_node *reach = reach_among_squares(L, w);
    lower_loop(L, ir_make(&L->ir, IR_FOR, IR_ARGS(OP(SUB, INT(0), reach), reach)), step_in_interior, w);
}

static bool is_sparse(lowering *L, int population, int64_t cells) {
    return population_at(L, population)->distinct_cells || expected_count(L->c, population) * SPARSE_CELLS <= cells;
}

/* Loop versioning. A turn has no specialised body, so a small window gets a second form of its own: away from the
 * edges, and while its reach is the likely one, its cells are at constant offsets. A long body is not copied. */
static void walk_in_versions(lowering *L, walk *w, ir_node *centre, ir_node *reach) {
    int64_t along = w->window->window == WINDOW_CIRCLE ? whole_root(reach->integer) : reach->integer;
    int64_t margin = 0, cells = 1;
    ir_node *is_inside = OP(EQ, w->reach, reach);
    for (int axis = 0; axis <= w->axis; axis++) {
        int64_t size = cells_along(w->grid, axis);
        ir_node *x = w->centre.at[axis];
        is_inside = OP(AND, is_inside, OP(AND, OP(LE, INT(along), x), OP(LT, x, INT(size - along))));
        if (size <= 2 * along) is_inside = BOOL(false);
        margin += along * cells;
        cells *= size;
    }
    if (ir_is_constant(is_inside, false)) {
        walk_axis(L, w);
        return;
    }
    walk inner = *w;
    int nodes_before = L->c->node_count;
    join *at_edge = branch_if(L, OP(NOT, is_inside));
    walk_axis(L, w);
    branch_else(L, at_edge, nil_value(L));
    if (L->c->node_count - nodes_before > MAX_VERSIONED_NODES) {
        at_edge->node->arg[0] = BOOL(true);
    } else {
        at_edge->node->integer = IR_RARELY_TAKEN;
        if (w->window->group && is_sparse(L, w->window->population, cells)) at_edge->node->name = TURN_SPARSE;
        inner.reach = reach;
        inner.shift = INT(0);
        inner.middle = OP(MAX, OP(MIN, centre, INT(cells - 1 - margin)), INT(margin)); /* which tells its range */
        if (w->left_out && !w->window->group) inner.left_out = OP(SUB, w->left_out, centre);
        walk_interior(L, &inner);
    }
    branch_end(L, at_edge, nil_value(L));
}

/* `w` has the window and the visitor. */
static void walk_window(lowering *L, walk w, const value *input, const value *left_out) {
    const value *centre = item_of(L, input, 0);
    w.grid = population_at(L, grid_of(L, ref_value(L, w.window->population, NULL)->variants));
    w.spent = INT(0);
    w.reach = node_of(L, item_of(L, input, 1), IR_INT);
    w.left_out = is_only(left_out, AGENTS) ? slot_of(L, left_out->variants) : NULL;
    w.axis = w.grid->lattice.axes - 1;
    EMIT_IF (has_kind(L, centre, AGENTS)) {
        ir_node *cell = node_of(L, narrow(L, centre, AGENTS), IR_INT), *reach = small_reach(L, &w);
        w.centre = coordinates_of_cell(L, w.grid, cell);
        if (reach) walk_in_versions(L, &w, cell, reach);
        else walk_axis(L, &w);
    }
}

void each_in_window(lowering *L, const chain *window, visitor visit, void *data) {
    const value *input = load_saved(L, window->input);
    walk_window(L, (walk){.window = window, .visit = visit, .data = data}, input, item_of(L, input, 2));
}

bool is_box_of_cells(lowering *L, const chain *ch) {
    if (!ch || ch->kind != CHAIN_WINDOW || ch->group || ch->window != WINDOW_SQUARE || ch->counts_places) return false;
    bool omits_other = !ch->omits_centre && !is_only(item_of(L, ch->input.type, 2), KIND(NIL));
    return !population_at(L, ch->population)->is_hexagonal && !omits_other &&
           is_only(item_of(L, ch->input.type, 0), AGENTS);
}

/* The place that is drawn is a number in mixed radix, with a digit for each axis. */
value *sample_of_box(lowering *L, const chain *window) {
    const value *input = load_saved(L, window->input);
    walk w = {.grid = population_at(L, window->population), .reach = node_of(L, item_of(L, input, 1), IR_INT)};
    w.centre = coordinates_of_cell(L, w.grid, node_of(L, item_of(L, input, 0), IR_INT));
    ir_node *first[MC_MAX_AXES], *length[MC_MAX_AXES], *cells = INT(1), *centre_place = INT(0);
    for (w.axis = 0; w.axis < w.grid->lattice.axes; w.axis++) {
        bound_axis(L, &w, OP(MAX, w.reach, INT(0)));
        first[w.axis] = OP(ADD, w.centre.at[w.axis], w.offsets[0]);
        length[w.axis] = OP(ADD, OP(SUB, w.offsets[1], w.offsets[0]), INT(1));
        centre_place = OP(SUB, centre_place, OP(MUL, w.offsets[0], cells));
        cells = OP(MUL, cells, length[w.axis]);
    }
    ir_node *last = OP(SUB, cells, INT(1 + window->omits_centre)), *bits = draw(L);
    join *branch = branch_if(L, OP(AND, OP(LE, INT(0), w.reach), OP(LE, INT(0), last)));
    ir_node *place = clamp_index(&L->ir, OP(MIN, random_integer(L, bits, INT(0), last), last), cell_count(w.grid));
    if (window->omits_centre) place = OP(ADD, place, OP(SELECT, OP(LT, place, centre_place), INT(0), INT(1)));
    for (int axis = 0; axis < w.grid->lattice.axes; axis++) {
        int64_t size = cells_along(w.grid, axis);
        ir_node *rest = axis + 1 < w.grid->lattice.axes ? OP(DIV, place, length[axis]) : INT(0);
        ir_node *x = OP(ADD, first[axis], OP(SUB, place, OP(MUL, rest, length[axis])));
        w.cell.at[axis] = w.grid->lattice.wrap[axis] ? OP(MOD, x, INT(size)) : clamp_index(&L->ir, x, size);
        place = rest;
    }
    branch_else(L, branch, cell_in(L, window, cell_with(&L->ir, w.grid, w.cell.at)));
    return branch_end(L, branch, nil_value(L));
}

void each_cell_of_window(lowering *L, const chain *window, visitor visit, void *data) {
    chain cells = *window;
    cells.population = window->group->keys.population;
    cells.group = NULL;
    walk_window(L, (walk){.window = &cells, .visit = visit, .data = data}, load_saved(L, window->input), nil_value(L));
}

void each_run_of_window(lowering *L, const chain *window, run_visitor visit, void *data) {
    walk w = {.window = window, .visit_cells = visit, .data = data};
    walk_window(L, w, load_saved(L, window->input), nil_value(L));
}
