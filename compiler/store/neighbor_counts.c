#include "store/neighbor_counts.h"
#include "kernels/state.h"

#include <string.h>

#define FORMAT(...) arena_format(s->c->arena, __VA_ARGS__)

enum { FULL_COUNTER = (1 << MC_COUNTER_BITS) - 1 };

static int kept_buffer(store *s, const char *name, mc_holds holds, int population, int bytes) {
    int buffer = store_buffer(s, name, holds, population, bytes);
    s->buffers.items[buffer].is_kept = true;
    return buffer;
}

const occupancy *find_neighbor_counts(const store *s, const grouping *g, const occupancy *o,
                                      const cell_window *window) {
    for (int i = 0; i < s->occupancies.count; i++) {
        const neighbor_counts *known = s->occupancies.items[i]->around;
        if (known && known->of->of == g && (!o || known->of == o) &&
            memcmp(&known->window, window, sizeof *window) == 0)
            return s->occupancies.items[i];
    }
    return NULL;
}

const occupancy *store_neighbor_counts(store *s, const occupancy *o, const cell_window *window) {
    /* Agents that start in distinct cells tend to stay so. */
    bool is_narrow = s->c->model->populations[o->of->members].distinct_cells && window->count < FULL_COUNTER;
    neighbor_counts n = {.of = o, .window = *window, .bits = is_narrow ? MC_COUNTER_BITS : 8, .most = 1};
    while (!is_narrow && 2 * n.most + 1 < FULL_COUNTER && (2 * n.most + 1) * window->count < UINT8_MAX)
        n.most = 2 * n.most + 1;
    int bytes = o->values * n.bits / 8;
    if (bytes < 1 || bytes > 4) return NULL;
    n.storage = bytes == 1 ? IR_U8 : bytes == 2 ? IR_U16 : IR_U32;
    const char *name = FORMAT("%s in %d cells", s->buffers.items[o->counters].plan.name, window->count);
    n.sums = kept_buffer(s, FORMAT("%s, for each cell", name), MC_HOLDS_KEYS, o->of->keys.population, bytes);
    occupancy *made = arena_copy(s->c->arena, o, sizeof *o);
    made->around = arena_copy(s->c->arena, &n, sizeof n);
    made->counters = kept_buffer(s, name, MC_HOLDS_AGENTS, o->of->members, bytes);
    PUSH(s->c->arena, s->occupancies, made);
    return made;
}

ir_place neighbor_counts_place(const occupancy *o) {
    ir_place place = ir_buffer_place(o->counters, 0, o->around->storage);
    place.population = o->of->members;
    place.is_bounded = true;
    return place;
}
