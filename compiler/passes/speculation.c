/* The safety and cost model of speculative execution, for if-conversion: which loads may run where the program would
 * not have reached them, and what an operation wastes there.
 *
 *     if c then load x[item + 1]   =>   safe without c, in the interior of a grid
 *     if c then sin(a)             =>   safe, but wastes 60 instructions */
#include "passes/passes.h"

#include <string.h>

ir_node *table_entry(ir_builder *b, const ir_node *load) {
    const ir_place *place = load->place;
    int64_t at = load->arg[0]->integer, bytes = ir_storage_bytes(place->storage);
    if (!place->table || load->arg[0]->op != IR_CONSTANT || at < 0 || at >= place->table->size / bytes) return NULL;
    union {
        int64_t integer;
        float single;
        double real;
    } entry = {0};
    memcpy(&entry, (const char *)place->table->bytes + at * bytes, (size_t)bytes);
    if (load->type == IR_REAL) return ir_real(b, bytes == 4 ? entry.single : entry.real);
    ir_range range = ir_storage_range(place->storage); /* all hosts are little-endian, so only the sign is missing */
    return ir_int(b, entry.integer > range.high ? entry.integer + 2 * range.low : entry.integer);
}

bool is_in_record(const compilation *c, const ir_place *place, const ir_node *element) {
    if (place->field == MC_NONE || element->op != IR_CONSTANT) return false;
    const mc_population_description *owner = &c->model->populations[place->population];
    int length = place->field < owner->field_count ? owner->fields[place->field].type.length : 0;
    return element->integer == 0 || (element->integer > 0 && element->integer < length);
}

bool is_contiguous(interior *in, int own, const ir_node *load) {
    const mc_population_description *all = in->b->c->model->populations;
    const ir_node *record = load->arg[0];
    int other = load->place->population;
    if (other == own && record->op == IR_ITEM && load->place->is_bounded && ir_is_constant(load->arg[1], 0))
        return true;
    bool is_id = other == own && load->place->field == MC_NONE && load->place->storage == IR_I64;
    if (is_id) return record->op == IR_ITEM;
    if (!is_in_record(in->b->c, load->place, load->arg[1])) return false;
    if (other == own && record->op == IR_ITEM) return true;
    if (all[own].kind != MC_GRID || all[other].kind != MC_GRID) return false;
    for (int axis = 0; axis < all[own].lattice.axes; axis++)
        if (axis >= all[other].lattice.axes || all[other].lattice.size[axis] != all[own].lattice.size[axis])
            return false;
    return (record->op == IR_ITEM ||
            (record->op == IR_ADD && record->arg[0]->op == IR_ITEM && record->arg[1]->op == IR_CONSTANT)) &&
           stays_in_grid(in, record);
}

int cost_of_speculating(const ir_node *node) {
    static const struct {
        const char *prefix;
        int cost;
    } CALLS[] = {{"mc_stream_key", 0},     {"mc_id_at_rank", 1},      {"mc_rank_of_id", 4},
                 {"mc_random_bits", 40},   {"mc_random_chance", 2},   {"mc_random_unit", 2},
                 {"mc_random_between", 4}, {"mc_random_integer", 12}, {"mc_random_normal", 100}};
    for (int i = 0; node->name && i < COUNT_OF(CALLS); i++)
        if (strncmp(node->name, CALLS[i].prefix, strlen(CALLS[i].prefix)) == 0) return CALLS[i].cost;
    if (is_odd_row_test(node)) return 0;
    if (node->op == IR_CALL) return IR_NEVER_SPECULATED;
    if (ir_nature_of(node) != IR_TOTAL) return 0;
    return node->op == IR_MATH ? 60 : node->type == IR_INT && node->arg[1]->op == IR_CONSTANT ? 4 : 16;
}
