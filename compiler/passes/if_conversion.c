/* If-conversion with full loop unrolling, by symbolic execution. It makes the specialised body: both sides of each
 * branch are computed and joined by selects, checks become guards, and the stores come last.
 *
 *     if c then @x = f(a) end   =>   t = f(a); store x, select(c, t, load x)
 *
 * It gives up on a loop without constant bounds, on a store to another agent, and past the limits below. */
#include "ir/intervals.h"
#include "passes/passes.h"

/* MAX_STEPS counts the nodes that are executed. MAX_WASTE is in instructions that the plain body might have skipped. */
enum { MAX_BINDINGS = 192, MAX_STEPS = 20000, MAX_ITERATIONS = 128, MAX_WASTE = 400 };

/* What can be assigned: a variable, an element of one, or a part of the agent's own records. */
typedef struct {
    const ir_var *var;
    const ir_node *store;
    int64_t element;
} binding;

typedef struct {
    ir_node *active;               /* the path condition; NULL if this point is unreachable */
    ir_node *values[MAX_BINDINGS]; /* NULL until written */
} state;

typedef struct {
    const ir_node *scope;
    state *then;
} pending_exit;

typedef struct {
    ir_builder b;
    const ir_kernel *kernel;
    interior inside;
    ir_map copies;
    binding bindings[MAX_BINDINGS];
    int binding_count, steps, waste;
    state now;
    LIST(pending_exit) exits; /* from scopes that are still open */
    ir_block accumulations;
    bool keeps_edges; /* see if_convert_with_edges */
    bool failed;
} converter;

static ir_node *put(converter *f, ir_node *node) {
    ir_node *simpler = ir_fold(&f->b, node);
    if (!simpler) simpler = fold_in_interior(&f->inside, node);
    if (f->keeps_edges && node->type == IR_INT) node->range = ir_range_of(node);
    return simpler ? simpler : ir_put(&f->b, node);
}

#define OP(op, ...) put(f, ir_make(&f->b, IR_##op, IR_ARGS(__VA_ARGS__)))

static ir_node **copy_note(converter *f, const ir_node *node) { return (ir_node **)ir_note(&f->copies, node->id); }

static ir_node *argument(converter *f, const ir_node *node, int i) {
    ir_node *arg = node->arg[i];
    if (arg->op == IR_INPUT && *copy_note(f, arg)) return *copy_note(f, arg);
    return arg->op == IR_ITEM ? f->inside.item : ir_nature_of(arg) == IR_LEAF ? arg : *copy_note(f, arg);
}

/* Its `integer` is left out: a sum that the plain body does not fuse must not be fused here. */
static ir_node *copy_of(converter *f, const ir_node *node) {
    ir_node *args[IR_MAX_ARGS] = {0};
    for (int i = 0; i < node->arg_count; i++) args[i] = argument(f, node, i);
    ir_node *copy = ir_make(&f->b, node->op, args);
    copy->type = node->type;
    copy->name = node->name;
    copy->place = node->place;
    copy->range = node->range;
    return copy;
}

static state *snapshot(converter *f) { return arena_copy(f->b.c->arena, &f->now, sizeof f->now); }

static bool is_certain(const converter *f) { return ir_is_constant(f->now.active, true); }

static bool same_binding(binding x, binding y) {
    if (x.var != y.var || x.element != y.element) return false;
    if (!x.store || !y.store) return true;
    return x.store->place->buffer == y.store->place->buffer && x.store->place->offset == y.store->place->offset;
}

static ir_node **value_in(converter *f, binding wanted, const ir_node *index) {
    wanted.element = index ? index->integer : 0;
    int i = 0;
    while (i < f->binding_count && !same_binding(f->bindings[i], wanted)) i++;
    f->failed |= i == MAX_BINDINGS || (index && index->op != IR_CONSTANT);
    if (f->failed) return &f->now.values[0];
    if (i == f->binding_count) f->bindings[f->binding_count++] = wanted;
    return &f->now.values[i];
}

/* The value on a path that did not assign it. Such a variable is never read, but a record keeps its old value. */
static ir_node *unwritten(converter *f, binding c, ir_node *other) {
    if (c.var) return other;
    ir_range range = other->type == IR_REAL ? IR_ANY_INT : ir_storage_range(c.store->place->storage);
    ir_node *old = ir_load(&f->b, *c.store->place, f->inside.item, ir_int(&f->b, c.element), range);
    old->integer = IR_CONTIGUOUS;
    f->failed |= old->type != other->type;
    return old;
}

/* Merges another path into this one. `taken` is true on the other. */
static void join(converter *f, ir_node *taken, const state *other) {
    if (!other->active) return;
    if (!f->now.active) {
        f->now = *other;
        return;
    }
    f->now.active = OP(OR, other->active, f->now.active);
    for (int i = 0; i < f->binding_count; i++) {
        ir_node *x = other->values[i], *y = f->now.values[i];
        if (x == y) continue;
        if (!x) x = unwritten(f, f->bindings[i], y);
        if (!y) y = unwritten(f, f->bindings[i], x);
        f->now.values[i] = OP(SELECT, taken, x, y);
    }
}

static void convert_block(converter *f, const ir_block *block);

/* The second body of a loop is empty. */
static void convert_if(converter *f, ir_node *condition, const ir_node *branch) {
    if (condition->op == IR_CONSTANT) {
        convert_block(f, &branch->body[!condition->integer]);
        return;
    }
    int exits_before = f->exits.count;
    const state *before = snapshot(f);
    f->now.active = OP(AND, before->active, condition);
    convert_block(f, &branch->body[0]);
    const state *taken = snapshot(f);
    f->now = *before;
    f->now.active = OP(AND, before->active, OP(NOT, condition));
    convert_block(f, &branch->body[1]);
    join(f, condition, taken);
    if (f->now.active && f->exits.count == exits_before) f->now.active = before->active;
}

static void convert_scope(converter *f, const ir_node *scope) {
    int first = f->exits.count, kept = first;
    ir_node *before = f->now.active;
    convert_block(f, &scope->body[0]);
    pending_exit *all = f->exits.items;
    for (int i = f->exits.count - 1; i >= first; i--)
        if (all[i].scope == scope) join(f, all[i].then->active, all[i].then);
    for (int i = first; i < f->exits.count; i++)
        if (all[i].scope != scope) all[kept++] = all[i];
    f->exits.count = kept;
    if (f->now.active && kept == first) f->now.active = before;
}

/* Bounds that vary become the condition of each iteration that their ranges allow. */
static void unroll(converter *f, const ir_node *loop) {
    ir_node *first = argument(f, loop, 0), *last = argument(f, loop, 1);
    f->failed |= !f->keeps_edges && (first->op != IR_CONSTANT || last->op != IR_CONSTANT);
    if (f->failed || first->range.low > last->range.high) return;
    uint64_t span = (uint64_t)last->range.high - (uint64_t)first->range.low;
    f->failed |= span >= MAX_ITERATIONS;
    for (int iteration = 0; iteration <= (int)span && f->now.active && !f->failed; iteration++) {
        ir_node *index = *copy_note(f, loop) = ir_int(&f->b, first->range.low + iteration);
        convert_if(f, OP(AND, OP(LE, first, index), OP(LE, index, last)), loop);
    }
}

static void convert_check(converter *f, const ir_node *check) {
    ir_node *holds = argument(f, check, 0), *passes = OP(OR, OP(NOT, f->now.active), holds);
    if (!ir_is_constant(passes, true)) ir_assume(&f->b, passes);
    if (ir_is_constant(holds, false)) f->now.active = NULL;
}

/* A hexagon's neighbour lies at one offset from even rows and at another from odd ones. Two contiguous loads and a
 * select cost less than a gather. */
static ir_node *load_by_row(converter *f, const ir_node *load) {
    ir_node *slots[2], *loads[2];
    if (!split_by_row(&f->inside, load->arg[0], slots)) return NULL;
    for (int parity = 0; parity < 2; parity++) {
        ir_node *one = loads[parity] = ir_make(&f->b, IR_LOAD, IR_ARGS(slots[parity], load->arg[1]));
        one->type = load->type;
        one->place = load->place;
        one->range = load->range;
        one->integer = IR_CONTIGUOUS;
        if (!is_contiguous(&f->inside, f->kernel->population, one)) return NULL;
    }
    ir_node *even = ir_put(&f->b, loads[0]), *odd = ir_put(&f->b, loads[1]);
    return OP(SELECT, in_odd_row(&f->inside), odd, even);
}

/* Where the plain body would not read, this one reads the buffer's first record, which always exists. */
static ir_node *convert_load(converter *f, ir_node *load) {
    ir_node *simpler = table_entry(&f->b, load);
    if (!simpler) simpler = load_by_row(f, load);
    if (simpler) return simpler;
    if (f->keeps_edges) {
        load->arg[load->arg_count++] = f->now.active;
        return ir_put(&f->b, load);
    }
    if (is_contiguous(&f->inside, f->kernel->population, load)) load->integer = IR_CONTIGUOUS;
    for (int i = 0; i < 2 && load->integer != IR_CONTIGUOUS; i++)
        if (!ir_is_constant(load->arg[i], 0) && !(load->arg[i]->op == IR_CONSTANT && load->place->is_bounded))
            load->arg[i] = OP(SELECT, f->now.active, load->arg[i], ir_int(&f->b, 0));
    return ir_put(&f->b, load);
}

static ir_node *convert_value(converter *f, ir_node *node) {
    if (node->op == IR_LOAD) return convert_load(f, node);
    if (ir_calls(node, "mc_id_at_rank") && node->arg[2]->op != IR_ITEM)
        node->arg[2] = OP(SELECT, f->now.active, node->arg[2], ir_int(&f->b, 0));
    ir_node *result = put(f, node);
    if (result == node && !is_certain(f) && !f->keeps_edges) f->waste += cost_of_speculating(node);
    return result;
}

static void convert_node(converter *f, const ir_node *node) {
    ir_node *value;
    switch (node->op) {
    case IR_IF: convert_if(f, argument(f, node, 0), node); break;
    case IR_SCOPE: convert_scope(f, node); break;
    case IR_FOR: unroll(f, node); break;
    case IR_CHECK: convert_check(f, node); break;
    case IR_EXIT:
        PUSH(f->b.c->arena, f->exits, (pending_exit){node->target, snapshot(f)});
        f->now.active = NULL;
        break;
    case IR_GET:
        value = *value_in(f, (binding){.var = node->var}, node->arg[0] ? argument(f, node, 0) : NULL);
        *copy_note(f, node) = value ? value : ir_zero(&f->b, node->type);
        break;
    case IR_SET:
        *value_in(f, (binding){.var = node->var}, node->arg[1] ? argument(f, node, 1) : NULL) = argument(f, node, 0);
        break;
    case IR_STORE:
        f->failed |= argument(f, node, 0)->op != IR_ITEM || !is_in_record(f->b.c, node->place, argument(f, node, 1)) ||
                     node->place->population != f->kernel->population;
        *value_in(f, (binding){.store = node}, argument(f, node, 1)) = argument(f, node, 2);
        break;
    case IR_ACCUMULATE:
        value = copy_of(f, node);
        value->integer = node->integer;
        ir_append(&f->accumulations, value);
        break;
    default:
        f->failed |= ir_nature_of(node) == IR_STATEMENT;
        if (!f->failed) *copy_note(f, node) = convert_value(f, copy_of(f, node));
    }
}

static void convert_block(converter *f, const ir_block *block) {
    for (const ir_node *node = block->first; node && f->now.active && !f->failed; node = node->next) {
        f->b.where = node->where;
        convert_node(f, node);
        f->failed |= ++f->steps > MAX_STEPS || f->waste > MAX_WASTE;
    }
}

static bool convert_kernel(compilation *c, const ir_kernel *kernel, ir_guesses guesses, bool keeps_edges,
                           ir_specialised_body *out) {
    converter *f = NEW(c->arena, converter);
    f->b = (ir_builder){.c = c, .block = &out->body, .where = kernel->where};
    f->kernel = kernel;
    f->keeps_edges = keeps_edges;
    f->copies = IR_MAP(c->arena, ir_node *);
    f->inside = begin_interior(&f->b, &out->box);
    f->now.active = ir_bool(&f->b, true);
    for (int i = 0; i < guesses.count; i++) {
        ir_node *input = guesses.items[i].input, *value = ir_int(&f->b, guesses.items[i].value);
        ir_assume(&f->b, OP(EQ, input, value));
        *copy_note(f, input) = value;
    }
    convert_block(f, &kernel->body);
    if (f->failed || !f->now.active) return false;
    for (int i = 0; i < f->binding_count; i++)
        if (f->bindings[i].store && f->now.values[i])
            ir_store(&f->b, *f->bindings[i].store->place, f->inside.item, ir_int(&f->b, f->bindings[i].element),
                     f->now.values[i]);
    ir_splice(&out->body, f->accumulations);
    return true;
}

bool if_convert(compilation *c, const ir_kernel *kernel, ir_guesses guesses, ir_specialised_body *out) {
    return convert_kernel(c, kernel, guesses, false, out);
}

bool if_convert_with_edges(compilation *c, const ir_kernel *kernel, ir_guesses guesses, ir_block *out) {
    ir_specialised_body straight = {0};
    if (!convert_kernel(c, kernel, guesses, true, &straight)) return false;
    *out = straight.body;
    return true;
}
