/* Lists by cell in a grid that is mostly empty. The counting sort of plan/grouping.c takes a prefix sum over all cells.
 * Here some cells are marked first, and the sort is by their numbers; see kernels/algorithms/marked_cells.c.
 *
 * The marked cells are those of the members. This file also chooses between that and a semi-join (semi_joins.c). */
#include "builtins/cells.h"
#include "kernels/state.h"
#include "plan/index.h"
#include "store/dynamic_indexes.h"
#include "store/occupancy.h"
#include "support/knobs.h"

#include <limits.h>

enum { ALL_CELLS, CELLS_OF_MEMBERS, CELLS_OF_ASKERS };
/* A smaller grid is summed in less time than marking takes launches. */
enum { MIN_CELLS_ON_GPU = 1 << 22, MIN_CELLS = 1 << 16, MIN_CELLS_PER_MARK = 16, MIN_CELLS_PER_ASKER = 4 };
enum { MAX_JOINED_IN_CELL = 2 }; /* on average, as one thread walks a cell's linked list */
enum { CLEARING_THREADS = 256, WORDS_PER_CLEARING = 2048 };

typedef struct {
    const grouping *g;
    bool is_used, is_possible;
} survey;

static void note_use(ir_node *node, void *data) {
    survey *s = data;
    if (is_start_in(s->g, node)) {
        s->is_used = true;
        return;
    }
    for (int i = -1; i < node->arg_count; i++) {
        const ir_place *place = (i < 0 ? node : node->arg[i])->place;
        s->is_possible &= !place || (place->buffer != s->g->keys.local && place->buffer != s->g->keys.state);
    }
}

static void walk_kernels(const planner *p, void (*visit)(ir_node *node, void *data), void *data) {
    for (int i = 0; i < p->kernels.count; i++) ir_walk(&p->kernels.items[i]->ir.body, visit, data);
}

static bool serves_turns(const planner *p, const grouping *g) {
    for (int i = 0; i < p->all.count; i++) {
        const phase *ph = p->all.items[i];
        if (ph->turns && (user_of(ph, g->keys.local) || find_dynamic_index(ph->turn_effects, g, g->members)))
            return true;
    }
    return false;
}

/* A buffer that the knob may leave unused is kept all the same, since no knob changes a buffer. */
static void keep_tally(planner *p, const tally *t) {
    const int buffers[] = {t->counts, t->local, t->tiles, t->state};
    for (int i = 0; i < COUNT_OF(buffers); i++) p->store->buffers.items[buffers[i]].is_kept = true;
}

static tally declare_tally(planner *p, const char *name, int population) {
    tally t = store_tally(p->store, name, population, MC_HOLDS_KEYS);
    keep_tally(p, &t);
    return t;
}

/* These hold a record for each tile of cells. A scan works on whole tiles of words, which the padding must cover. */
static marked_cells declare_marks(planner *p, const grouping *g, const char *name) {
    enum { WORDS_PER_RECORD = MC_SCAN_TILE / MC_PADDING_RECORDS };
    int grid = g->keys.population;
    marked_cells made = {.of = g, .words = declare_tally(p, FORMAT("%s, marked", name), grid)};
    made.marks = store_buffer(p->store, FORMAT("%s, marks", name), MC_HOLDS_KEY_TILES, grid, MC_SCAN_TILE / CHAR_BIT);
    p->store->buffers.items[made.marks].is_kept = true;
    const int by_word[] = {made.words.counts, made.words.local};
    for (int i = 0; i < COUNT_OF(by_word); i++) {
        p->store->buffers.items[by_word[i]].plan.holds = MC_HOLDS_KEY_TILES;
        p->store->buffers.items[by_word[i]].plan.bytes = WORDS_PER_RECORD * (int)sizeof(uint32_t);
    }
    made.words.fixed_keys = cell_count(&p->model->populations[grid]) / MC_MARKS_IN_WORD;
    return made;
}

/* A join costs more for each asker than marking does for each member, but it survives deaths. */
static int usual_marks(const planner *p, const grouping *g, join_list joins) {
    int64_t cells = cell_count(&p->model->populations[g->keys.population]);
    int64_t members = expected_count(p->c, g->members), asking = 0;
    for (int i = 0; i < joins.count; i++) asking += expected_count(p->c, joins.items[i]->askers);
    bool may_join = joins.count && asking * MIN_CELLS_PER_ASKER <= cells && members <= MAX_JOINED_IN_CELL * cells;
    if (may_join && cells >= MIN_CELLS && (asking < members || p->plans[g->members].keeps_dead)) return CELLS_OF_ASKERS;
    bool is_large = cells >= (p->c->target->is_simt ? MIN_CELLS_ON_GPU : MIN_CELLS);
    return is_large && members * MIN_CELLS_PER_MARK <= cells ? CELLS_OF_MEMBERS : ALL_CELLS;
}

typedef struct {
    planner *p;
    const marked_cells *marked;
} rewriter;

static void start_by_marks(ir_node *node, void *data) {
    const rewriter *r = data;
    const marked_cells *m = r->marked;
    if (!is_start_in(m->of, node)) return;
    ir_builder b = {.c = r->p->c};
    ir_node *const args[] = {ir_buffer(&b, m->keys.local),  ir_buffer(&b, m->keys.tiles),  node->arg[2],
                             ir_buffer(&b, m->words.local), ir_buffer(&b, m->words.tiles), ir_buffer(&b, m->marks)};
    for (node->arg_count = 0; node->arg_count < COUNT_OF(args); node->arg_count++)
        node->arg[node->arg_count] = args[node->arg_count];
    node->name = "mc_start_of_marked";
}

const marked_cells *choose_marks(planner *p, const grouping *g, join_list *joins) {
    survey s = {.g = g, .is_possible = true};
    if (!is_by_cell(p->store, g) || g->buckets || serves_turns(p, g)) return NULL;
    if (cell_count(&p->model->populations[g->keys.population]) < MC_MARKS_IN_WORD) return NULL;
    walk_kernels(p, note_use, &s);
    if (!s.is_used || !s.is_possible) return NULL;
    const char *name = p->store->buffers.items[g->list].plan.name;
    keep_tally(p, &g->keys);
    marked_cells made = declare_marks(p, g, name);
    made.keys = declare_tally(p, FORMAT("%s, of its own cells", name), g->members);
    join_list possible = declare_semi_joins(p, g);

    const char *knob_of = FORMAT("group_%s_by_%s", p->populations[g->members].name, p->fields[g->members][0].name);
    int usual = usual_marks(p, g, possible);
    int chosen = possible.count
                     ? KNOB(p->c, knob_of, "marked_cells", usual, ALL_CELLS, CELLS_OF_MEMBERS, CELLS_OF_ASKERS)
                     : KNOB(p->c, knob_of, "marked_cells", usual, ALL_CELLS, CELLS_OF_MEMBERS);
    if (chosen == CELLS_OF_ASKERS) *joins = possible;
    if (chosen != CELLS_OF_MEMBERS) return NULL;
    const marked_cells *marked = arena_copy(p->c->arena, &made, sizeof made);
    walk_kernels(p, start_by_marks, &(rewriter){p, marked});
    return marked;
}

ir_node *number_of_cell(ir_builder *b, const marked_cells *m, ir_node *cell) {
    return call_on_sums(b, IR_CALL, "mc_number_of_cell", &m->words, IR_ARGS(ir_buffer(b, m->marks), cell));
}

void plan_marks(planner *p, const marked_cells *m, const char *name) {
    int markers = m->keys.population;
    derived_index made = {.kind = INDEX_MARKS, .population = markers, .marked = m};
    ir_builder b, each;
    begin_block_kernel(p, &made.ops, &b, FORMAT("%s_clear_marks", name), m->words.population, CLEARING_THREADS,
                       WORDS_PER_CLEARING * MC_MARKS_IN_WORD)
        ->over = MC_OVER_KEYS;
    ir_node *words = ir_int(&b, m->words.fixed_keys + 1);
    ir_node *word = items_of_block(&b, CLEARING_THREADS, WORDS_PER_CLEARING, words, &each);
    call_effect(&each, "mc_clear_marks", IR_ARGS(ir_buffer(&b, m->marks), word));

    begin_kernel(p, &made.ops, &b, FORMAT("%s_mark", name), markers);
    ir_node *cell = key_in_grouping(p, &b, m->of, ir_item(&b));
    call_effect(&b, "mc_mark_cell", IR_ARGS(ir_buffer(&b, m->marks), ir_buffer(&b, m->words.counts), cell));

    begin_scan(p, &made.ops, &b, FORMAT("%s_scan_marks", name), &m->words, MC_OVER_KEYS);
    p->kernels.items[p->kernels.count - 1]->items_per_block *= MC_MARKS_IN_WORD;
    PUSH(p->c->arena, p->indexes, made);
}
