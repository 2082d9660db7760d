/* The texts of `mascudac --emit plan` (buffers, the effects of each phase, and the launches), `--emit ir` and
 * `--emit ast`. */
#include "plan/bit_planes.h"
#include "plan/index.h"
#include "store/occupancy.h"
#include "support/knobs.h"

static void dump_fields(text *out, const planner *p, const phase *ph, bool written) {
    const char *separator = written ? "    writes " : "    reads ";
    for (int i = 0; i < p->model->population_count; i++)
        for (int k = 0; k < p->populations[i].field_count; k++) {
            const field_use *use = &ph->uses[i].fields[k];
            if (!(written ? use->written : use->read)) continue;
            text_print(out, "%s%s.%s%s", separator, p->populations[i].name, p->fields[i][k].name,
                       !written && use->read_by_others ? " (of others too)" : "");
            separator = ", ";
        }
    if (*separator == ',') text_print(out, "\n");
}

static void dump_effects(text *out, const planner *p, const phase *ph) {
    for (int i = 0; i < p->model->population_count; i++) {
        if (births_in(p, ph, i)) text_print(out, "    adds to the %s\n", p->populations[i].name);
        if (kills(p, ph, i)) text_print(out, "    removes from the %s\n", p->populations[i].name);
        if (ph->uses[i].near) text_print(out, "    needs the %s sorted by cell\n", p->populations[i].name);
    }
    for (int i = 0; i < p->store->groupings.count; i++) {
        const grouping *g = p->store->groupings.items[i];
        if (user_of(ph, g->keys.local))
            text_print(out, "    needs the %s\n", p->store->buffers.items[g->list].plan.name);
    }
    for (int i = 0; i < p->store->occupancies.count; i++) {
        int counters = p->store->occupancies.items[i]->counters;
        if (user_of(ph, counters)) text_print(out, "    needs the %s\n", p->store->buffers.items[counters].plan.name);
    }
    for (int i = 0; i < ph->followed.count; i++)
        text_print(out, "    updates the %s\n", p->store->buffers.items[ph->followed.items[i]->counters].plan.name);
    const planned_kernel *kernel = p->kernels.items[ph->kernel];
    const ir_wavefront *wave = &kernel->ir.wavefront;
    if (kernel->ir.form == IR_PER_WAVE)
        text_print(
            out, "    runs as a wavefront over (x + %d y + %d z, y + %d z, z), in %d x %d x %d tiles of %d x %d x %d\n",
            wave->uy, wave->uz, wave->vz, wave->tiles[0], wave->tiles[1], wave->tiles[2], wave->tile[0], wave->tile[1],
            wave->tile[2]);
}

static bool changes_what_is_read(const planner *p, const phase *writer, const phase *reader) {
    for (int i = 0; i < p->store->groupings.count; i++) {
        const grouping *g = p->store->groupings.items[i];
        bool changes = writer->uses[g->members].fields[g->field].written || births_in(p, writer, g->members) ||
                       kills(p, writer, g->members);
        if (changes && user_of(reader, g->keys.local)) return true;
    }
    for (int i = 0; i < p->store->occupancies.count; i++) {
        const occupancy *o = p->store->occupancies.items[i];
        int members = o->of->members;
        bool changes = writes_key_of(writer, o) || births_in(p, writer, members) || kills(p, writer, members);
        if (changes && user_of(reader, o->counters)) return true;
    }
    for (int i = 0; i < p->model->population_count; i++) {
        bool recounts = births_in(p, writer, i) || kills(p, writer, i);
        if (recounts && reader->population == i) return true;
        for (int k = 0; k < all_fields(p, i); k++)
            if (reader->uses[i].fields[k].read && (recounts || writer->uses[i].fields[k].written)) return true;
    }
    return false;
}

/* The earlier phases, of the same setup or step, whose results this one sees. */
static void dump_dependencies(text *out, const planner *p, int number) {
    const char *separator = "    depends on ";
    for (int i = number < p->first_step_phase ? 0 : p->first_step_phase; i < number; i++) {
        if (p->all.items[i]->counting_pass == p->all.items[number] ||
            !changes_what_is_read(p, p->all.items[i], p->all.items[number]))
            continue;
        text_print(out, "%s%s", separator, p->kernels.items[p->all.items[i]->kernel]->ir.name);
        separator = ", ";
    }
    if (*separator == ',') text_print(out, "\n");
}

static void dump_routine(text *out, const mc_program *program, const char *name, mc_routine routine) {
    if (routine.op_count) text_print(out, "\n%s\n", name);
    for (const mc_op *op = routine.ops; op < routine.ops + routine.op_count; op++)
        if (op->kind == MC_SWAP) text_print(out, "  swap %s\n", program->buffers[op->first].name);
        else if (op->kind == MC_REPEAT)
            text_print(out, "  repeat the next %d, up to %d times\n", op->first, op->second);
        else if (op == routine.ops || op[-1].kind != MC_LAUNCH || op[-1].first != op->first)
            text_print(out, "  launch %s\n", program->kernels[op->first].name);
}

static void dump_quadratic_loops(text *out, const mc_program *program) {
    if (program->quadratic_loop_count) text_print(out, "\nquadratic loops\n");
    for (int i = 0; i < program->quadratic_loop_count; i++) {
        const mc_quadratic_loop *loop = &program->quadratic_loops[i];
        text_print(out, "  %s, line %d: each of the %s %s over all %s\n", loop->purpose.name, loop->purpose.line,
                   program->populations[loop->outer].name, loop->is_conditional ? "may loop" : "loops",
                   program->populations[loop->inner].name);
    }
}

static void dump_plan(text *out, const planner *p) {
    static const char *const UNITS[] = {[MC_HOLDS_ONE] = "",
                                        [MC_HOLDS_AGENTS] = " an agent",
                                        [MC_HOLDS_CELLS] = " a cell",
                                        [MC_HOLDS_TILES] = " a tile",
                                        [MC_HOLDS_KEYS] = " an agent",
                                        [MC_HOLDS_KEY_TILES] = " a tile",
                                        [MC_HOLDS_IDS] = " an agent, once ids have gaps",
                                        [MC_HOLDS_PARAM] = " an element",
                                        [MC_HOLDS_ROWS] = " a row"};
    static const char *const ROUTINES[] = {"setup", "prepare", "step", "record", "stop", "before the first row"};

    const mc_program *program = &p->program;
    text_print(out, "buffers\n");
    for (int i = 0; i < program->buffer_count; i++)
        if (program->buffers[i].bytes)
            text_print(out, "  %d %s: %d bytes%s\n", i, program->buffers[i].name, program->buffers[i].bytes,
                       UNITS[program->buffers[i].holds]);
    text_print(out, "\nphases\n");
    for (int i = 0; i < p->all.count; i++) {
        text_print(out, "  %s\n", program->kernels[p->all.items[i]->kernel].name);
        dump_fields(out, p, p->all.items[i], false);
        dump_fields(out, p, p->all.items[i], true);
        dump_effects(out, p, p->all.items[i]);
        dump_dependencies(out, p, i);
    }
    dump_quadratic_loops(out, program);
    for (int i = 0; i < MC_ROUTINE_COUNT; i++) dump_routine(out, program, ROUTINES[i], program->routines[i]);
}

static void dump_specialised(text *out, const ir_specialised_body *specialised) {
    const int *first = specialised->box.first, *last = specialised->box.last;
    text_print(out, "specialised");
    for (int axis = 0; axis < specialised->box.axes; axis++)
        text_print(out, "%s %c in %d..%d", axis ? "," : " for", "xyz"[axis], first[axis], last[axis]);
    text_print(out, "\n");
    ir_dump(out, &specialised->body);
}

static void dump_sliced(text *out, const coarsening_plan *sliced) {
    const circuit *first = sliced->circuits[0];
    text_print(out, "bit-sliced in %d gates, for %d cells in %d rows%s\n", first->size, sliced->factor, sliced->rows,
               may_fail(first) ? ", with guards" : "");
}

static void dump_ir(text *out, const planner *p) {
    for (int i = 0; i < p->kernels.count; i++) {
        const planned_kernel *kernel = p->kernels.items[i];
        text_print(out, "kernel %s\n", kernel->ir.name);
        if (kernel->ir.form == IR_REDUCTION_MERGE) text_print(out, "  merges what the kernel above left\n");
        else if (kernel->ir.form == IR_FUSED) text_print(out, "  runs several of the kernels above\n");
        else ir_dump(out, &kernel->ir.body);
        if (kernel->coarsening && kernel->coarsening->circuits[0]) dump_sliced(out, kernel->coarsening);
        if (kernel->specialised) dump_specialised(out, kernel->specialised);
        text_print(out, "\n");
    }
}

const char *plan_dump(const planner *p) {
    text out = {.arena = p->c->kept};
    const char *pass = text_setting(p->c, "dump_after");
    if (p->c->options->emit == MC_EMIT_AST) lowering_dump_trees(p->lowering, &out);
    else if (p->c->options->emit == MC_EMIT_PLAN) dump_plan(&out, p);
    else if (!pass) dump_ir(&out, p);
    else if (p->c->pass_dumps.bytes) return p->c->pass_dumps.bytes;
    else text_print(&out, "no pass named %s ran; dump_after=all shows those that did\n", pass);
    return out.bytes ? out.bytes : "";
}
