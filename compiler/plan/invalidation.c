/* Invalidation of derived indexes, a forward data-flow analysis like available expressions. It tracks which are
 * valid at each point of a routine, and rebuilds one only where a phase needs it and it is not.
 *
 *     flock; eat; move; flock   =>   sort; flock; eat; move; sort; flock */
#include "plan/index.h"
#include "plan/scheduler.h"
#include "store/dynamic_indexes.h"
#include "store/occupancy.h"

bool *copy_of_valid(const scheduler *s) {
    return arena_copy(s->p->c->arena, s->is_valid, sizeof(bool) * (size_t)s->p->indexes.count);
}

static const semi_join *join_of(const derived_index *index) { return index->marked ? index->marked->join : NULL; }

static void rebuild_from(scheduler *s, int number, int first_op) {
    const derived_index *index = &s->p->indexes.items[number];
    add_ops(s->p, &s->ops, (op_list){index->ops.items + first_op, index->ops.count - first_op, 0});
    s->is_valid[number] = true;
    bool has_slots = index->kind == INDEX_SORT && s->p->plans[index->population].slots != MC_NONE;
    if (has_slots) s->is_valid[number + 1] = false; /* they come next in the list */
}

void rebuild_if_invalid(scheduler *s, int number) {
    if (s->is_valid[number]) return;
    const derived_index *index = &s->p->indexes.items[number];
    if (index->dynamic && index->source != MC_NONE) rebuild_if_invalid(s, index->source);
    if (index->kind == INDEX_GROUPING && index->marked) rebuild_if_invalid(s, number - 1);
    rebuild_from(s, number, 0);
}

void finish_sort(scheduler *s, int population) {
    for (int i = 0; i < s->p->indexes.count; i++)
        if (s->p->indexes.items[i].kind == INDEX_SORT && s->p->indexes.items[i].population == population)
            rebuild_from(s, i, 1);
}

void rebuild_all(scheduler *s, const bool *wanted) {
    for (int i = 0; i < s->p->indexes.count; i++)
        if (wanted[i]) rebuild_if_invalid(s, i);
}

bool is_needed(const derived_index *index, const phase *ph) {
    if (index->dynamic)
        return ph->turn_effects &&
               find_dynamic_index(ph->turn_effects, index->grouping, index->population) == index->dynamic;
    if (join_of(index)) return uses_join(ph, join_of(index));
    if (index->kind == INDEX_GROUPING) return user_of(ph, index->grouping->keys.local) != NULL;
    if (index->kind == INDEX_MARKS) return user_of(ph, index->marked->of->keys.local) != NULL;
    if (index->kind == INDEX_COUNTS) return user_of(ph, index->counts->counters) != NULL;
    return index->kind == INDEX_SORT ? ph->uses[index->population].near : ph->uses[index->population].by_rank;
}

/* A population's sort comes just before its table of slots in the list. */
void rebuild_for(scheduler *s, const phase *ph, bool sorts_only) {
    for (int i = 0; i < s->p->indexes.count; i++)
        if (is_needed(&s->p->indexes.items[i], ph) && (!sorts_only || s->p->indexes.items[i].kind == INDEX_SORT))
            rebuild_if_invalid(s, i);
}

static void invalidate_with_marks(scheduler *s) {
    for (int i = 0; i < s->p->indexes.count; i++)
        if (s->p->indexes.items[i].kind == INDEX_MARKS) s->is_valid[i + 1] &= s->is_valid[i];
}

void invalidate_written(scheduler *s, const phase *ph) {
    for (int i = 0; i < s->p->indexes.count; i++) {
        const derived_index *index = &s->p->indexes.items[i];
        if (index->kind == INDEX_COUNTS) s->is_valid[i] &= !changes_counts(ph, index->counts);
        else if (index->kind != INDEX_SLOTS)
            s->is_valid[i] &= !ph->uses[index->population].fields[index->grouping ? index->grouping->field : 0].written;
        if (index->marked)
            s->is_valid[i] &= !ph->uses[index->marked->of->members].fields[index->marked->of->field].written;
        if (index->dynamic)
            EACH_VALUE_COUNTS (counts, index->dynamic)
                s->is_valid[i] &= !counts->is_kept || !ph->uses[index->population].fields[counts->field].written;
    }
    invalidate_with_marks(s);
}

static void invalidate_lists(scheduler *s, int population, bool keeps_ranks) {
    for (int i = 0; i < s->p->indexes.count; i++) {
        const derived_index *index = &s->p->indexes.items[i];
        bool is_listed = index->population == population || (index->marked && index->marked->of->members == population);
        if (keeps_ranks && join_of(index) && index->kind == INDEX_MARKS) continue;
        if (is_listed || (index->grouping && index->grouping->keys.population == population)) s->is_valid[i] = false;
    }
    invalidate_with_marks(s);
}

void invalidate_population(scheduler *s, int population) { invalidate_lists(s, population, false); }
void invalidate_by_flagged_deaths(scheduler *s, int population) { invalidate_lists(s, population, true); }

/* Compaction changes ranks, and the next neighbour index has other slots. */
void keep_dynamic_indexes(scheduler *s, const phase *ph) {
    for (int i = 0; i < s->p->indexes.count; i++) {
        const derived_index *index = &s->p->indexes.items[i];
        if (!index->dynamic || !index->grouping || !is_needed(index, ph)) continue;
        bool loses_entries = index->dynamic->has_lists && kills(s->p, ph, index->population);
        s->is_valid[i] = !loses_entries && !kills(s->p, ph, index->grouping->keys.population);
    }
}

bool keep_common(scheduler *s, const bool *other) {
    bool changed = false;
    for (int i = 0; i < s->p->indexes.count; i++) {
        changed |= s->is_valid[i] && !other[i];
        s->is_valid[i] &= other[i];
    }
    return changed;
}
