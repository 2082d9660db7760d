/* Schedules one phase: the indexes that it needs, its kernels, and the swaps of what it has written. */
#include "plan/bit_planes.h"
#include "plan/scheduler.h"
#include "plan/sorts.h"

void add_copy(scheduler *s, int buffer) {
    planner *p = s->p;
    if (p->store->buffers.items[buffer].copier == MC_NONE) {
        ir_builder b;
        mc_buffer_plan copied = p->store->buffers.items[buffer].plan;
        begin_kernel(p, NULL, &b, FORMAT("copy_%s", copied.name), copied.population);
        if (!copy_planes(p, &b, buffer))
            IR_OP(&b, COPY, ir_buffer(&b, store_partner(p->store, buffer)), ir_item(&b), ir_buffer(&b, buffer),
                  ir_item(&b));
        p->store->buffers.items[buffer].copier = p->kernels.count - 1;
    }
    add_launch(p, &s->ops, p->store->buffers.items[buffer].copier, 0);
}

/* A wavefront takes a launch for each diagonal of tiles. */
void add_launches(scheduler *s, int number) {
    const planned_kernel *kernel = s->p->kernels.items[number];
    if (kernel->ir.sorting) {
        add_sort(s->p, &s->ops, number);
        return;
    }
    const int *tiles = kernel->ir.wavefront.tiles;
    int64_t launches = kernel->ir.form == IR_PER_WAVE ? tiles[0] + tiles[1] + tiles[2] - 2 : 1;
    for (int i = 0; i < launches; i++) add_launch(s->p, &s->ops, number, i);
}

void add_phase(scheduler *s, const phase *ph) {
    planner *p = s->p;
    rebuild_for(s, ph, false);
    invalidate_written(s, ph);
    if (s->is_dry_run) return;
    for (int i = 0; ph->is_partial && i < ph->swapped.count; i++) add_copy(s, ph->swapped.items[i]);
    for (int i = ph->first_kernel; i <= ph->kernel; i++) add_launches(s, i);
    if (ph->collector) add_launches(s, ph->collector);
    for (int i = 0; i < ph->swapped.count; i++) add_swap(p, &s->ops, ph->swapped.items[i]);
}

ir_node *add_control(scheduler *s, ir_builder *b, const char *name, ir_type type, ir_node *argument) {
    planner *p = s->p;
    const mc_op *last = s->ops.count > s->repeat_end ? &s->ops.items[s->ops.count - 1] : NULL;
    planned_kernel *before = last && last->kind == MC_LAUNCH ? p->kernels.items[last->first] : NULL;
    if (before && before->ignores_halt) *b = (ir_builder){.c = p->c, .block = &before->ir.body};
    else begin_kernel(p, &s->ops, b, name, MC_NONE)->ignores_halt = true;
    return ir_call(b, IR_EFFECT, FORMAT("mc_%s", name), type, IR_ARGS(ir_buffer(b, MC_BUFFER_CONTROL), argument));
}
