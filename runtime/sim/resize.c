/* Inserts and deletes agents and links. The population is built anew beside the old one, which stays as it is
 * until nothing can be refused any more. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/columns.h"

/* New records go to the device in batches of about this size, so the host never holds them all. */
#define BATCH_BYTES ((size_t)1 << 20)

typedef struct {
    int32_t population;
    mc_id_table table; /* afterwards */
    mc_buffers buffers;
    const void *const *columns; /* an insert's, for the agents beyond the old count */
    const char *ids;            /* their ids, or NULL for the next ones */
    mc_ends ends;               /* of a network's links, old and new */
    int32_t *renumbered;        /* a delete's: for each stored ref, what it becomes; 0 for the deleted */
} resizing;

static bool holds_fields(const mc_population *population, int32_t buffer) {
    for (int32_t f = 0; f < population->field_count; f++) {
        if (population->fields[f].buffer == buffer) return !population->fields[f].escapes;
    }
    return false;
}

/* Makes the records of `count` new agents, from the `first` of them on. */
static mc_status fill_records(mc_sim *sim, const resizing *change, mc_slice whole, int32_t first, int32_t count,
                              char *records, mc_error *err) {
    const mc_population *population = &sim->base.program->populations[change->population];
    for (int32_t f = 0; f < population->field_count; f++) {
        if (population->fields[f].buffer != whole.buffer) continue;
        char *out = records + population->fields[f].offset;
        if (population->kind == MC_NETWORK && f <= MC_TO) {
            const uint32_t *refs = change->ends.refs[f] + mc_sim_count(sim, change->population) + first;
            for (int32_t i = 0; i < count; i++) memcpy(out + (size_t)i * whole.bytes, &refs[i], sizeof *refs);
        } else {
            const char *column = change->columns[f];
            if (column) column += mc_column_bytes(sim->base.program, change->population, f, first);
            MC_TRY(mc_store_column(sim, change->population, f, &change->table, column, count, out, whole.bytes, err));
        }
    }
    return MC_OK;
}

static mc_status append_records(mc_sim *sim, const resizing *change, mc_slice whole, mc_error *err) {
    size_t old_count = (size_t)mc_sim_count(sim, change->population);
    size_t added = (size_t)change->table.header.count - old_count, batch = BATCH_BYTES / whole.bytes + 1;
    char *records = mc_host_allocate(mc_min_size(added, batch), whole.bytes, err);
    mc_status status = records ? MC_OK : MC_DEVICE_ERROR;
    for (size_t first = 0; status == MC_OK && first < added; first += batch) {
        size_t count = mc_min_size(added - first, batch);
        status = fill_records(sim, change, whole, (int32_t)first, (int32_t)count, records, err);
        if (status == MC_OK)
            status = mc_upload(sim, change->buffers.addresses[whole.buffer], (old_count + first) * whole.bytes, records,
                               count * whole.bytes, err);
    }
    free(records);
    return status;
}

static void drop_records(const int32_t *renumbered, int32_t old_count, char *records, size_t bytes) {
    for (size_t rank = 0; rank < (size_t)old_count; rank++) {
        size_t ref = (size_t)renumbered[rank + 1];
        if (ref > 0) memmove(records + (ref - 1) * bytes, records + rank * bytes, bytes);
    }
}

static mc_status carry_over(mc_sim *sim, const resizing *change, int32_t buffer, mc_error *err) {
    mc_slice whole = {
        .population = change->population, .buffer = buffer, .bytes = (size_t)sim->base.program->buffers[buffer].bytes};
    int32_t old_count = mc_sim_count(sim, change->population);
    int32_t kept = change->renumbered ? change->table.header.count : old_count;
    char *records = mc_host_allocate((size_t)old_count, whole.bytes, err);
    if (!records) return MC_DEVICE_ERROR;

    mc_status status = mc_read_slice(sim, whole, records, err);
    if (status == MC_OK && change->renumbered) drop_records(change->renumbered, old_count, records, whole.bytes);
    if (status == MC_OK) {
        status = mc_upload(sim, change->buffers.addresses[buffer], 0, records, (size_t)kept * whole.bytes, err);
    }
    free(records);
    return status == MC_OK && !change->renumbered ? append_records(sim, change, whole, err) : status;
}

/* A field that has escapes goes through its full values. */
static mc_status carry_narrow_field(mc_sim *sim, const resizing *change, int32_t number, mc_error *err) {
    const mc_field *field = &sim->base.program->populations[change->population].fields[number];
    int32_t old_count = mc_sim_count(sim, change->population), count = change->table.header.count;
    char *values = mc_host_allocate((size_t)(count > old_count ? count : old_count), sizeof(int32_t), err);
    if (!values) return MC_DEVICE_ERROR;

    mc_status status = mc_read_narrow(sim, field, 0, (size_t)old_count, values, err);
    if (status == MC_OK && change->renumbered) drop_records(change->renumbered, old_count, values, sizeof(int32_t));
    if (status == MC_OK && !change->renumbered)
        status = mc_store_column(sim, change->population, number, &change->table, change->columns[number],
                                 count - old_count, values + (size_t)old_count * sizeof(int32_t), sizeof(int32_t), err);
    if (status == MC_OK) status = mc_write_narrow(sim, &change->buffers, field, (size_t)count, values, err);
    free(values);
    return status;
}

static void size_buffers(const mc_program *program, resizing *change) {
    for (int32_t i = 0; i < program->buffer_count; i++) {
        if (!mc_belongs_to(program, i, change->population)) continue;
        change->buffers.bytes[i] = mc_population_buffer_bytes(&program->buffers[i], &change->table.header);
    }
}

static mc_status rebuild(mc_sim *sim, resizing *change, mc_error *err) {
    const mc_program *program = sim->base.program;
    mc_population_header *header = &change->table.header;
    MC_TRY(mc_buffers_init(sim, &change->buffers, err));
    size_buffers(program, change);
    if (header->capacity > header->count && mc_buffers_check_room(sim, &change->buffers, err) != MC_OK) {
        header->capacity = header->count;
        size_buffers(program, change);
    }
    MC_TRY(mc_buffers_allocate(sim, &change->buffers, err));
    for (int32_t i = 0; i < program->buffer_count; i++) {
        if (holds_fields(&program->populations[change->population], i)) MC_TRY(carry_over(sim, change, i, err));
    }
    for (int32_t f = 0; f < program->populations[change->population].field_count; f++) {
        if (program->populations[change->population].fields[f].escapes) MC_TRY(carry_narrow_field(sim, change, f, err));
    }
    return mc_upload_ids(sim, change->population, &change->table, &change->buffers, err);
}

/* Leaves `change` with the old id table and buffers. */
static mc_status commit(mc_sim *sim, resizing *change, mc_error *err) {
    mc_id_table old = sim->id_tables[change->population];
    sim->id_tables[change->population] = change->table;
    change->table = old;
    mc_buffers_exchange(sim, &change->buffers);
    mc_note_edit(sim);
    return mc_upload_header(sim, change->population, err);
}

static void discard(mc_sim *sim, resizing *change) {
    mc_buffers_free(sim, &change->buffers);
    mc_free_id_table(&change->table);
    mc_free_ends(&change->ends);
    free(change->renumbered);
}

static mc_status refuse_fixed(const mc_population *population, mc_error *err) {
    if (population->kind == MC_GRID) {
        return MC_FAIL(err, MC_DATA_ERROR, "%s is a grid, whose cells cannot be added or removed", population->name);
    }
    return population->kind == MC_ENVIRONMENT ? MC_FAIL(err, MC_DATA_ERROR, "there is always one environment") : MC_OK;
}

/* Moves `next_id` past the new agents. */
static mc_status assign_ids(const resizing *change, const char *name, int32_t added, int64_t *next_id, mc_error *err) {
    for (int32_t i = 0; i < added; i++) {
        int64_t id = change->ids ? mc_word_at(change->ids, (size_t)i) : *next_id;
        if (id < *next_id) return MC_FAIL(err, MC_DATA_ERROR, "%s has already used the id %" PRId64, name, id);
        if (id >= MC_MAX_ID) return MC_FAIL(err, MC_DATA_ERROR, "%s has used up its ids", name);
        *next_id = id + 1;
    }
    return MC_OK;
}

static mc_status add_ids(mc_sim *sim, resizing *change, int32_t added, mc_error *err) {
    const mc_population *population = &sim->base.program->populations[change->population];
    int32_t old_count = mc_sim_count(sim, change->population);
    int64_t next_id = mc_sim_next_id(sim, change->population);
    if (added < 0 || added > INT32_MAX - old_count) {
        return MC_FAIL(err, MC_DATA_ERROR, "cannot add %d %s to the %d of %s: a population holds at most %d", added,
                       population->kind == MC_NETWORK ? "links" : "agents", old_count, population->name, INT32_MAX);
    }
    if (population->kind == MC_NETWORK)
        MC_TRY(mc_admit_links(sim, change->population, added, change->columns, &change->ends, err));
    if (population->ids != MC_NONE) MC_TRY(assign_ids(change, population->name, added, &next_id, err));

    bool gapless = population->ids == MC_NONE || next_id == old_count + added;
    change->table.header = mc_new_header(population, old_count + added, next_id, gapless);
    if (gapless) return MC_OK;
    int64_t *ids = change->table.ids = mc_host_allocate((size_t)old_count + (size_t)added, sizeof *ids, err);
    if (!ids) return MC_DEVICE_ERROR;
    for (int32_t i = 0; i < added; i++)
        ids[old_count + i] = change->ids ? mc_word_at(change->ids, (size_t)i) : next_id - added + i;
    return mc_list_ids(sim, change->population, NULL, ids, err);
}

mc_status mc_local_insert(mc_sim *sim, int32_t population, int32_t count, const void *const *columns, const void *ids,
                          mc_error *err) {
    MC_TRY(refuse_fixed(&sim->base.program->populations[population], err));
    if (count == 0) return MC_OK;
    resizing change = {.population = population, .columns = columns, .ids = ids};
    mc_status status = add_ids(sim, &change, count, err);
    if (status == MC_OK) status = rebuild(sim, &change, err);
    if (status == MC_OK) status = mc_poison_unless_ok(sim, commit(sim, &change, err), err);
    discard(sim, &change);
    return status;
}

/* Starts a deletion, in which `renumbered` is MC_NONE for those that go. */
static mc_status begin_marking(mc_sim *sim, resizing *change, mc_error *err) {
    MC_TRY(mc_fetch_ids(sim, change->population, err));
    change->renumbered = mc_host_allocate((size_t)mc_sim_count(sim, change->population) + 1, sizeof(int32_t), err);
    return change->renumbered ? MC_OK : MC_DEVICE_ERROR;
}

static mc_status mark_ids(mc_sim *sim, resizing *change, const int64_t *ids, int64_t count, mc_error *err) {
    const mc_population *population = &sim->base.program->populations[change->population];
    MC_TRY(begin_marking(sim, change, err));
    for (int64_t i = 0; i < count; i++) {
        int32_t rank = mc_rank_of(&sim->id_tables[change->population], ids[i]);
        if (rank == MC_NONE) {
            return MC_FAIL(err, MC_DATA_ERROR, "%s has no %s with id %" PRId64, population->name,
                           population->kind == MC_NETWORK ? "link" : "agent", ids[i]);
        }
        change->renumbered[rank + 1] = MC_NONE;
    }
    return MC_OK;
}

/* Marks the links that have an end among the marked of `nodes`. Where there are none, it starts no deletion. */
static mc_status mark_links(mc_sim *sim, resizing *change, const resizing *nodes, mc_error *err) {
    const mc_field *ends = sim->base.program->populations[change->population].fields;
    if (ends[MC_FROM].type.target != nodes->population && ends[MC_TO].type.target != nodes->population) return MC_OK;
    MC_TRY(mc_read_ends(sim, change->population, 0, &change->ends, err));
    int32_t count = mc_sim_count(sim, change->population);
    for (int32_t end = MC_FROM; end <= MC_TO; end++) {
        for (int32_t i = 0; ends[end].type.target == nodes->population && i < count; i++) {
            if (nodes->renumbered[change->ends.refs[end][i]] != MC_NONE) continue;
            if (!change->renumbered) MC_TRY(begin_marking(sim, change, err));
            change->renumbered[i + 1] = MC_NONE;
        }
    }
    return MC_OK;
}

static mc_status rebuild_unmarked(mc_sim *sim, resizing *change, mc_error *err) {
    const mc_population *population = &sim->base.program->populations[change->population];
    const mc_id_table *old = &sim->id_tables[change->population];
    if (!(change->table.ids = mc_host_allocate((size_t)old->header.count, sizeof(int64_t), err)))
        return MC_DEVICE_ERROR;
    int32_t *by_rank = change->renumbered + 1, kept = 0;
    for (int32_t rank = 0; rank < old->header.count; rank++) {
        bool stays = by_rank[rank] != MC_NONE;
        if (stays) change->table.ids[kept++] = mc_id_at(old, rank);
        by_rank[rank] = stays ? kept : 0;
    }
    if (population->ids == MC_NONE || kept == 0 || change->table.ids[kept - 1] == kept - 1) {
        free(change->table.ids);
        change->table.ids = NULL;
    }
    change->table.header = mc_new_header(population, kept, old->header.next_id, !change->table.ids);
    return rebuild(sim, change, err);
}

static mc_status renumber_refs(mc_sim *sim, int32_t target, const int32_t *renumbered, int32_t old_count,
                               mc_error *err) {
    const mc_program *program = sim->base.program;
    for (int32_t p = 0; p < program->population_count; p++) {
        for (int32_t f = 0; f < program->populations[p].field_count; f++) {
            mc_field_type type = program->populations[p].fields[f].type;
            if (!mc_element_is(type.element, MC_IS_AGENT) || type.target != target) continue;
            mc_slice refs = mc_field_slice(program, p, f);
            refs.bytes = mc_elements_in(type) * sizeof(int32_t); /* without a list's size */
            MC_TRY(mc_renumber_slice(sim, refs, renumbered, old_count, err));
        }
    }
    return MC_OK;
}

/* `changes` has an entry for each population. */
static mc_status rebuild_without(mc_sim *sim, resizing *changes, int32_t population, const int64_t *ids, int64_t count,
                                 mc_error *err) {
    const mc_program *program = sim->base.program;
    for (int32_t p = 0; p < program->population_count; p++) changes[p].population = p;
    MC_TRY(mark_ids(sim, &changes[population], ids, count, err));
    for (int32_t p = 0; p < program->population_count; p++) {
        if (program->populations[p].kind == MC_NETWORK) MC_TRY(mark_links(sim, &changes[p], &changes[population], err));
    }
    for (int32_t p = 0; p < program->population_count; p++) {
        if (changes[p].renumbered) MC_TRY(rebuild_unmarked(sim, &changes[p], err));
    }
    return MC_OK;
}

static mc_status commit_deletion(mc_sim *sim, resizing *changes, mc_error *err) {
    for (int32_t p = 0; p < sim->base.program->population_count; p++) {
        if (changes[p].renumbered) MC_TRY(commit(sim, &changes[p], err));
    }
    for (int32_t p = 0; p < sim->base.program->population_count; p++) {
        const resizing *done = &changes[p];
        if (done->renumbered) MC_TRY(renumber_refs(sim, p, done->renumbered, done->table.header.count, err));
    }
    return MC_OK;
}

mc_status mc_local_delete(mc_sim *sim, int32_t population, const int64_t *ids, int64_t count, mc_error *err) {
    MC_TRY(refuse_fixed(&sim->base.program->populations[population], err));
    if (count == 0) return MC_OK;
    resizing *changes = mc_host_allocate((size_t)sim->base.program->population_count, sizeof *changes, err);
    if (!changes) return MC_DEVICE_ERROR;
    mc_status status = rebuild_without(sim, changes, population, ids, count, err);
    if (status == MC_OK) status = mc_poison_unless_ok(sim, commit_deletion(sim, changes, err), err);
    for (int32_t p = 0; p < sim->base.program->population_count; p++) discard(sim, &changes[p]);
    free(changes);
    return status;
}
