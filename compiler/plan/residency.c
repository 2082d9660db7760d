/* Chooses where a GPU's fused kernel keeps each buffer. One that makes whole steps works on copies in its shared memory
 * and registers, so that no step waits for global memory. One that stands for a few launches would spend more on
 * copying than it saves, and keeps only the scratch of its sorts there. */
#include "kernels/state.h"
#include "plan/persistent.h"
#include "plan/steps.h"

/* Every GPU gives a block 48 KB unasked, of which scans and the like take a little. */
enum { USUAL_SHARED_BYTES = 48 * 1024, OTHER_SHARED_BYTES = 3 * 1024 };
enum { MAX_REGISTER_BYTES = 320 };

typedef struct {
    planner *p;
    fused_plan *fused;
    int room;
    bool *is_used, *is_written; /* for each buffer; with replicas, written by the rules */
    bool *is_tiny;              /* for each population: the host launches the kernel only while it is */
    int *partners;              /* with which each buffer is swapped, or 0 */
} chooser;

/* Returns the words in the state of the largest reduction. */
static int survey(chooser *k, mc_routine part, bool notes_writes) {
    int state_words = 0;
    for (const mc_op *op = part.ops; op < part.ops + part.op_count; op++) {
        if (op->kind == MC_SWAP) {
            k->partners[op->first] = op->second, k->partners[op->second] = op->first;
            k->is_used[op->first] = k->is_used[op->second] = k->is_written[op->first] = true;
            continue;
        }
        planned_kernel *kernel = k->p->kernels.items[op->first];
        mc_kernel uses = buffers_of_kernel(k->p, kernel);
        for (int i = 0; i < uses.buffer_count; i++) k->is_used[uses.buffers[i]] = true;
        for (int i = 0; notes_writes && i < uses.written_count; i++) k->is_written[uses.written[i]] = true;
        if (kernel->ir.population != MC_NONE) k->is_tiny[kernel->ir.population] = true;
        if (kernel->ir.state.count > state_words) state_words = kernel->ir.state.count;
    }
    return state_words;
}

/* The most that the buffer can hold in a launch, or 0 if that is not known. */
static int most_bytes(const chooser *k, int buffer) {
    const mc_buffer_plan *plan = &k->p->store->buffers.items[buffer].plan;
    if (plan->bytes > k->p->c->target->max_shared_bytes) return 0;
    if (plan->holds == MC_HOLDS_ONE) return plan->bytes;
    if (plan->population == MC_NONE || !k->is_tiny[plan->population]) return 0;
    int records = 0;
    if (plan->holds == MC_HOLDS_AGENTS || (plan->holds == MC_HOLDS_IDS && k->p->populations[plan->population].varies))
        records = MC_MAX_FUSED_AGENTS;
    if (plan->holds == MC_HOLDS_CELLS || plan->holds == MC_HOLDS_KEYS) records = MC_SCAN_TILE;
    if (plan->holds == MC_HOLDS_TILES || plan->holds == MC_HOLDS_KEY_TILES) records = 1;
    return records ? (records + MC_PADDING_RECORDS) * plan->bytes : 0;
}

/* Partners go together. */
static void place(chooser *k, int buffer, int bytes, bool is_scratch) {
    int aligned = (bytes + MC_BUFFER_ALIGNMENT - 1) / MC_BUFFER_ALIGNMENT * MC_BUFFER_ALIGNMENT;
    int both[] = {buffer, k->partners[buffer]}, count = both[1] ? 2 : 1;
    if (!bytes || !k->is_used[buffer] || k->fused->homes[buffer].kind != IN_PLACE) return;
    if (aligned > (k->room - k->fused->shared_bytes) / count) return;
    for (int i = 0; i < count; i++, k->fused->shared_bytes += aligned)
        k->fused->homes[both[i]] =
            (buffer_home){is_scratch ? SHARED_SCRATCH : IN_SHARED, k->fused->shared_bytes, bytes};
}

/* What a sort writes only to read it again. */
static void place_scratch_of_sorts(chooser *k) {
    for (const population_plan *sort = k->p->plans; sort < k->p->plans + k->p->model->population_count; sort++) {
        const int scratch[] = {sort->cells.local, sort->cells.tiles, sort->arrivals};
        for (int i = 0; sort->sorted && i < COUNT_OF(scratch); i++)
            place(k, scratch[i], most_bytes(k, scratch[i]), true);
    }
}

static void place_constants(chooser *k) {
    bool any_varies = false;
    for (int i = 0; i < k->p->model->population_count; i++) any_varies |= k->p->populations[i].varies;
    k->is_written[MC_BUFFER_PARAMS] = false;
    k->is_written[MC_BUFFER_HEADERS] = any_varies;
    for (int buffer = MC_BUFFER_HEADERS; buffer <= MC_BUFFER_PARAMS; buffer++) {
        int bytes = k->p->store->buffers.items[buffer].plan.bytes;
        if (!k->is_written[buffer] && bytes <= MAX_REGISTER_BYTES)
            k->fused->homes[buffer] = (buffer_home){.kind = IN_REGISTERS, .bytes = bytes};
    }
}

/* Small buffers come first, as the one thread that uses them has nothing else to do while it waits. */
static void place_state(chooser *k) {
    enum { SMALL = 1024 };
    place(k, MC_BUFFER_CONTROL, sizeof(mc_control), false);
    if (k->p->store->accumulators)
        place(k, k->p->store->accumulators, k->p->c->target->warp_width * SHARED_STRIPE_BYTES, true);
    for (int i = 0; i < k->p->store->buffers.count; i++)
        if (k->is_used[i] && (k->is_written[i] || i >= MC_BUFFER_ROW) && most_bytes(k, i) <= SMALL)
            place(k, i, most_bytes(k, i), false);
    place_scratch_of_sorts(k);
    for (int i = 0; i < k->p->store->buffers.count; i++)
        if (k->is_written[i]) place(k, i, most_bytes(k, i), false);
}

bool choose_homes(planner *p, fused_plan *fused) {
    arena *a = p->c->arena;
    int buffers = p->store->buffers.count, state_words = 0;
    fused->homes = NEW_ARRAY(a, buffer_home, buffers);
    if (!p->c->target->is_simt) return true;
    chooser k = {.p = p,
                 .fused = fused,
                 .is_used = NEW_ARRAY(a, bool, buffers),
                 .is_written = NEW_ARRAY(a, bool, buffers),
                 .is_tiny = NEW_ARRAY(a, bool, p->model->population_count),
                 .partners = NEW_ARRAY(a, int, buffers)};
    for (int i = 0; i < fused->part_count; i++) {
        int words = survey(&k, fused->parts[i], i == 0);
        if (words > state_words) state_words = words;
    }
    k.room = (fused->divided ? p->c->target->max_shared_bytes : USUAL_SHARED_BYTES) - OTHER_SHARED_BYTES -
             8 * p->c->target->warp_width * (1 + state_words);
    fused->shared_bytes = fused->divided ? REPLICA_SCRATCH_BYTES : 0;
    if (fused->part_count != ROUTINES_IN_STEP) {
        place_scratch_of_sorts(&k);
        return true;
    }
    place_constants(&k);
    place_state(&k);
    for (int i = 0; fused->divided && i < buffers; i++)
        if (k.is_written[i] && fused->homes[i].kind == IN_PLACE) return false;
    return true;
}
