#include "plan/builder.h"
#include "kernels/state.h"

#include <ctype.h>
#include <string.h>

static bool is_taken(const planner *p, const char *name) {
    for (int i = 0; i < p->kernels.count; i++)
        if (strcmp(p->kernels.items[i]->ir.name, name) == 0) return true;
    return false;
}

void set_purpose(planner *p, const char *name, const mc_source *source) {
    p->purpose = (mc_purpose){.name = keep_string(p->c, name)};
    if (!source || !source->file) return;
    p->purpose.file = keep_string(p->c, source->file);
    p->purpose.line = source->line;
}

planned_kernel *new_kernel(planner *p, int population) {
    planned_kernel kernel = {.ir.population = population, .over = population == MC_NONE ? MC_OVER_ONE : MC_OVER_AGENTS};
    kernel.error_population = kernel.ranks = kernel.workspace = kernel.order = MC_NONE;
    return arena_copy(p->c->arena, &kernel, sizeof kernel);
}

int add_kernel(planner *p, planned_kernel *kernel, const char *name) {
    char *plain = FORMAT("%.200s", name);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > 127 || !isalnum(*at)) *at = '_';
    kernel->ir.name = is_taken(p, plain) ? FORMAT("%s_%d", plain, p->kernels.count) : plain;
    while (is_taken(p, kernel->ir.name)) kernel->ir.name = FORMAT("%s_", kernel->ir.name);
    kernel->purpose = p->purpose;
    PUSH(p->c->arena, p->kernels, kernel);
    return p->kernels.count - 1;
}

planned_kernel *begin_kernel(planner *p, op_list *ops, ir_builder *b, const char *name, int population) {
    planned_kernel *kernel = new_kernel(p, population);
    *b = (ir_builder){.c = p->c, .block = &kernel->ir.body};
    int number = add_kernel(p, kernel, name);
    if (ops) add_launch(p, ops, number, 0);
    return kernel;
}

ir_node *begin_scan(planner *p, op_list *ops, ir_builder *b, const char *name, const tally *t, mc_over over) {
    planned_kernel *kernel = begin_kernel(p, ops, b, name, t->population);
    kernel->ir.form = IR_PER_BLOCK;
    kernel->over = over;
    kernel->threads = MC_SCAN_THREADS;
    kernel->items_per_block = MC_SCAN_TILE;
    ir_node *keys =
        over == MC_OVER_CELLS ? IR_HEADER_COUNT(b, t->population, even_cut.cell_count) : ir_count(b, t->population);
    if (t->fixed_keys) keys = ir_int(b, t->fixed_keys);
    if (t->is_by_slot) {
        keys = hash_slots(b, t->population);
        kernel->items_per_block /= 2;
    }
    ir_node *total = ir_call(b, IR_EFFECT, "mc_scan", IR_INT,
                             IR_ARGS(keys, ir_buffer(b, t->counts), ir_buffer(b, t->local), ir_buffer(b, t->tiles),
                                     ir_buffer(b, t->state), ir_item(b)));
    ir_open_if(b, IR_OP(b, LE, ir_int(b, 0), total));
    return total;
}

planned_kernel *begin_block_kernel(planner *p, op_list *ops, ir_builder *b, const char *name, int population,
                                   int threads, int items_per_block) {
    planned_kernel *kernel = begin_kernel(p, ops, b, name, population);
    kernel->ir.form = IR_PER_BLOCK;
    kernel->threads = threads;
    kernel->items_per_block = items_per_block;
    return kernel;
}

/* A fused kernel has more threads, of which the rest idle. */
ir_node *share_in_block(ir_builder *b, int threads, int count, ir_builder *inside) {
    if (!b->c->target->is_simt) return ir_put_for(b, ir_int(b, 0), ir_int(b, count - 1), inside);
    ir_builder works, in_round;
    ir_node *thread = ir_call(b, IR_CALL, "mc_thread_number", IR_INT, NULL);
    thread->range = (ir_range){0, MC_FUSED_THREADS - 1};
    ir_put_if(b, IR_OP(b, LT, thread, ir_int(b, threads)), &works);
    ir_node *round = ir_put_for(&works, ir_int(b, 0), ir_int(b, (count - 1) / threads), &in_round);
    ir_node *index = IR_OP(&in_round, ADD, IR_OP(&in_round, MUL, round, ir_int(b, threads)), thread);
    ir_put_if(&in_round, count % threads ? IR_OP(&in_round, LT, index, ir_int(b, count)) : ir_bool(b, true), inside);
    return index;
}

ir_node *items_of_block(ir_builder *b, int threads, int per_block, ir_node *count, ir_builder *inside) {
    ir_builder has_items, each;
    ir_node *first = IR_OP(b, MUL, ir_item(b), ir_int(b, per_block));
    ir_put_if(b, IR_OP(b, LT, first, count), &has_items);
    if (!b->c->target->is_simt) {
        ir_node *end = IR_OP(&has_items, MIN, IR_OP(&has_items, ADD, first, ir_int(b, per_block)), count);
        return ir_put_for(&has_items, first, IR_OP(&has_items, SUB, end, ir_int(b, 1)), inside);
    }
    ir_node *offset = share_in_block(&has_items, threads, per_block, &each);
    ir_node *item = IR_OP(&each, ADD, first, offset);
    ir_put_if(&each, IR_OP(&each, LT, item, count), inside);
    return IR_OP(inside, MIN, item, IR_OP(inside, SUB, count, ir_int(b, 1))); /* which tells its range */
}

phase *add_shared_pass(planner *p) {
    phase *pass = NEW(p->c->arena, phase);
    *pass = (phase){.population = MC_NONE, .first_kernel = p->kernels.count - 2, .kernel = p->kernels.count - 1};
    find_effects(p, pass);
    PUSH(p->c->arena, p->all, pass);
    return pass;
}

phase *add_phase_of_last_kernel(planner *p) {
    int last = p->kernels.count - 1;
    phase *ph = NEW(p->c->arena, phase);
    *ph = (phase){.population = p->kernels.items[last]->ir.population, .first_kernel = last, .kernel = last};
    find_effects(p, ph);
    PUSH(p->c->arena, p->all, ph);
    return ph;
}

void require_pass(planner *p, const planned_kernel *asker, phase *pass) {
    for (int i = 0; i < p->measures.count; i++)
        if (p->kernels.items[p->measures.items[i]->kernel] == asker)
            add_phase_once(p, &p->measures.items[i]->passes, pass);
}

void add_phase_once(planner *p, phase_list *list, phase *ph) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == ph) return;
    PUSH(p->c->arena, *list, ph);
}

int add_site(planner *p, const planned_kernel *kernel, const ir_node *check) {
    compilation *c = p->c;
    PUSH(c->kept, p->sites,
         (mc_site){keep_string(c, check->where.file ? check->where.file : ""), check->where.line, check->where.column,
                   keep_string(c, check->name), kernel->owner, kernel->error_population});
    return p->sites.count - 1;
}

typedef struct {
    planner *p;
    const planned_kernel *kernel;
} origin;

static void keep_site(ir_node *node, void *data) {
    const origin *from = data;
    if (node->op != IR_CHECK || node->arg[1]) return;
    node->arg[node->arg_count++] = ir_int(&(ir_builder){.c = from->p->c}, add_site(from->p, from->kernel, node));
}

void fix_sites(planner *p, const planned_kernel *kernel, const ir_block *code) {
    ir_walk(code, keep_site, &(origin){p, kernel});
}

int buffer_named(planner *p, const char *name, mc_holds holds, int population, int bytes) {
    for (int i = 0; i < p->store->buffers.count; i++)
        if (strcmp(p->store->buffers.items[i].plan.name, name) == 0) return i;
    return store_buffer(p->store, name, holds, population, bytes);
}

void add_launch(planner *p, op_list *ops, int kernel, int argument) {
    PUSH(p->c->arena, *ops, (mc_op){MC_LAUNCH, kernel, argument});
}

void add_swap(planner *p, op_list *ops, int buffer) {
    PUSH(p->c->arena, *ops, (mc_op){MC_SWAP, buffer, store_partner(p->store, buffer)});
}

void add_ops(planner *p, op_list *ops, op_list more) {
    for (int i = 0; i < more.count; i++) PUSH(p->c->arena, *ops, more.items[i]);
}

void call_effect(ir_builder *b, const char *function, ir_node *const *args) {
    ir_call(b, IR_EFFECT, function, IR_VOID, args);
}
