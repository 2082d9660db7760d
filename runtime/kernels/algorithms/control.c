/* Reads and writes the control block: whether a kernel may run, how it fails or pauses, and how a step ends. Generated
 * code calls these functions by name. */
#include "kernels/algorithms/cells.h"
#include "kernels/arch/arch.h"

uint32_t mc_halt(const mc_control *control) { return control->halt; }

bool mc_may_run(uint32_t halt, uint32_t kernel) { return halt == MC_RUNNING || halt == MC_HALT_FAILING + kernel; }

void mc_fail(mc_control *control, uint32_t kernel, uint32_t rank, uint32_t site) {
    mc_lower_to(&control->failure, (uint64_t)rank << 32 | site);
    *(volatile uint32_t *)&control->halt = MC_HALT_FAILING + kernel;
}

/* The two are one block, unless the kernel works on a copy. */
bool mc_is_abandoned(mc_control *control, const mc_control *stored) {
    if (!*(const volatile uint32_t *)&stored->abandoned) return false;
    *(volatile uint32_t *)&control->halt = MC_HALT_FAILED;
    return true;
}

/* A failing kernel must not take the next step for its own. */
void mc_end_step(mc_control *control) {
    if (control->halt == MC_RUNNING) control->step++;
    else if (control->halt >= MC_HALT_FAILING) control->halt = MC_HALT_FAILED;
}

/* Between two steps of one launch. */
bool mc_may_go_on(const mc_control *control) { return control->halt < MC_HALT_STOPPED; }

#if MC_IS_GPU
/* Also a barrier. Only the first thread need have seen how the step ended. */
bool mc_may_block_go_on(const mc_control *control) {
    return !mc_any_in_block(mc_thread_number() == 0 && !mc_may_go_on(control));
}
#endif

/* Counting this launch's steps, of which `made` are done: the one after which the next row is due, or 0. */
uint32_t mc_next_row_due(const mc_control *control, uint32_t made) {
    int64_t every = control->record_every;
    if (every == 0) return 0;
    int64_t ahead = made > 0 ? every : every - control->step % every;
    return ahead > INT32_MAX ? 0 : made + (uint32_t)ahead;
}

/* What the host would launch. */
uint32_t mc_blocks_for(const mc_population_header *header, bool over_cells, bool one_more, uint32_t items_per_block,
                       uint32_t most) {
    uint32_t items = (uint32_t)(over_cells ? mc_max_cells(header->capacity) : header->capacity) + one_more;
    uint32_t blocks = items > 0 ? (items + items_per_block - 1) / items_per_block : 1;
    return blocks < most ? blocks : most;
}

void mc_end_skipping(mc_control *control) {
    if (control->halt == MC_HALT_SKIPPING) control->halt = MC_RUNNING;
}

void mc_end_turns(mc_control *control) {
    if (control->halt == MC_HALT_TURNS_TAKEN) control->halt = MC_RUNNING;
}

uint32_t mc_next_row(mc_control *control) { return control->rows++; }

/* Each thread of a metric's kernel calls this when it has written its share. The last moves the heap's end. */
void mc_take_heap(mc_control *control, volatile mc_heap *heap, int64_t items, int32_t threads) {
    if (mc_arrive(&heap->arrived) != threads - 1) return;
    heap->arrived = 0;
    heap->used += items;
    if (heap->used > heap->capacity) control->halt = MC_HALT_HEAP_FULL;
}

static void pause(mc_control *control, uint32_t reason, int32_t op) {
    control->halt = reason;
    control->paused_at = op;
}

/* Returns whether the rule is done or may go on. */
bool mc_end_pass(mc_control *control, int32_t most) {
    if (control->halt >= MC_HALT_FAILING) control->halt = MC_HALT_FAILED;
    if (control->halt != MC_RUNNING) return true;
    bool again = control->again, is_last = control->pass + 1 == most;
    control->again = false;
    control->pass++;
    if (!again || is_last) control->halt = MC_HALT_SETTLED;
    return !(again && is_last);
}

/* For a rule that runs exactly `times` times. */
void mc_count_pass(mc_control *control, int32_t times) {
    if (control->halt == MC_RUNNING) control->again = true;
    mc_end_pass(control, times);
}

void mc_end_repeat(mc_control *control, int32_t op) {
    if (control->halt == MC_RUNNING) pause(control, MC_HALT_UNFINISHED, op);
    if (control->halt != MC_HALT_SETTLED) return;
    control->halt = MC_RUNNING;
    control->pass = 0;
}

/* Returns whether a population can hold that many more at all. */
bool mc_make_room(mc_control *control, mc_population_header *header, int32_t newborn, int32_t op) {
    if (newborn >= INT32_MAX - header->count || newborn > MC_MAX_ID - header->next_id) return false;
    header->wanted = header->count + newborn;
    if (header->wanted > header->capacity) pause(control, MC_HALT_FULL, op);
    return true;
}

void mc_recount(mc_population_header *header, int32_t change, int32_t axes, double width, double height, double depth) {
    header->count += change;
    if (change > 0) header->next_id += change;
    if (axes > 0 && change != 0)
        mc_cut_evenly(&header->even_cut, header->count, axes, (const double[]){width, height, depth});
}

/* An atomic that nobody waits for is the quickest way for a crowd of threads to write one word. */
void mc_call_again(mc_control *control) {
    if (!*(volatile int32_t *)&control->again) mc_fetch_add(&control->again, 1);
}
