/* Data layout. Fields are a structure of arrays, each in its own buffer, so that a rule moves only what it uses. But
 * those that loops read of every member are packed into records of up to 16 bytes, so that a member costs one load.
 * So are those that turns use out of id order, so that an agent costs one cache miss.
 *
 *     pos, vel (read of neighbours), age   =>   buffer of {pos, vel}, buffer of {age} */
#include "plan/layout.h"
#include "plan/bit_planes.h"
#include "plan/narrow_fields.h"

enum { RECORD_BYTES = 16 };

/* Adjacent cells read adjacent cells, so one load serves several of them where a field lies alone. */
static bool is_read_in_loops(const planner *p, int population, int field) {
    if (p->populations[population].kind == MC_GRID) return false;
    for (int i = 0; i < p->all.count; i++)
        if (p->all.items[i]->uses[population].fields[field].read_in_loop) return true;
    return false;
}

/* One that other agents read stays alone, where more of it fits the cache. */
static bool is_used_out_of_order(const planner *p, int population, int field) {
    for (int i = 0; i < p->rules.count && p->populations[population].kind == MC_AGENTS; i++) {
        const planned_rule *rule = &p->rules.items[i];
        const phase *ph = rule->parts[PART_BODY];
        if (!ph->turns || ph->population != population || rule->described->order == MC_ID_ORDER) continue;
        const field_use *use = &ph->uses[population].fields[field];
        if ((use->read || use->written) && !use->read_by_others) return true;
    }
    return false;
}

typedef bool (*field_test)(const planner *p, int population, int field);

static int part_bytes(const planner *p, const mc_field *field) {
    return ir_storage_bytes(ir_storage_of(field->type.element, p->model->precision));
}

/* Returns the bytes used. Wider parts go first, which keeps all of them aligned. */
static int fill_record(planner *p, int population, int buffer, field_test belongs) {
    int used = 0;
    mc_field *fields = p->fields[population];
    for (int width = 8; width > 0; width /= 2)
        for (int i = 0; i < all_fields(p, population); i++) {
            int bytes = mc_field_bytes(fields[i].type, p->model->precision);
            if (fields[i].buffer != MC_NONE || fields[i].type.length || part_bytes(p, &fields[i]) != width ||
                used + bytes > RECORD_BYTES || !belongs(p, population, i))
                continue;
            fields[i].buffer = buffer;
            fields[i].offset = used;
            used += bytes;
        }
    return used;
}

static void add_field_buffer(planner *p, int population, int bytes) {
    const char *name = p->populations[population].name;
    for (int i = 0; i < all_fields(p, population); i++)
        if (p->fields[population][i].buffer == p->store->buffers.count)
            name = FORMAT("%s %s", name, p->fields[population][i].name);
    store_buffer(p->store, name, MC_HOLDS_AGENTS, population, bytes);
}

static void pack_fields(planner *p, int population, field_test belongs) {
    for (int used; (used = fill_record(p, population, p->store->buffers.count, belongs)) > 0;) {
        int bytes = 1;
        while (bytes < used) bytes *= 2;
        add_field_buffer(p, population, bytes);
    }
}

void lay_out_fields(planner *p) {
    for (int population = 0; population < p->model->population_count; population++) {
        lay_out_planes(p, population);
        pack_fields(p, population, is_read_in_loops);
        pack_fields(p, population, is_used_out_of_order);
    }
    lay_out_narrow_fields(p);
    for (int population = 0; population < p->model->population_count; population++) {
        for (int i = 0; i < all_fields(p, population); i++) {
            mc_field *field = &p->fields[population][i];
            if (field->buffer != MC_NONE) continue;
            field->buffer = p->store->buffers.count;
            add_field_buffer(p, population, mc_field_bytes(field->type, p->model->precision));
        }
    }
}

ir_place placed_field(const planner *p, ir_place field) {
    const mc_field *placed = &p->fields[field.population][field.field];
    field.buffer = placed->buffer;
    field.offset += placed->offset;
    return field;
}

ir_node *load_placed(const planner *p, ir_builder *b, int population, int field, int axis, ir_node *agent_slot) {
    ir_place place = placed_field(p, field_place(p->store, population, field));
    place.offset += axis * ir_storage_bytes(place.storage);
    return ir_load(b, place, agent_slot, NULL, IR_ANY_INT);
}

ir_node *rank_of_item(const planner *p, ir_builder *b, int population) {
    int ranks = p->populations[population].ranks;
    return ranks == MC_NONE ? ir_item(b) : ir_load(b, ir_words(ranks), ir_item(b), NULL, IR_ANY_INDEX);
}

void move_records(planner *p, op_list *ops, ir_builder *b, int population, int fields, ir_node *from, ir_node *to) {
    for (int i = 0; i < fields; i++) {
        const mc_field *field = &p->fields[population][i];
        if (field->offset > 0) continue;
        IR_OP(b, COPY, ir_buffer(b, store_partner(p->store, field->buffer)), to, ir_buffer(b, field->buffer), from);
        add_swap(p, ops, field->buffer);
    }
}
