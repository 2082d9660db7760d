/* The kernels that commit a phase's births and deaths. Newborn agents are appended: they have been written beyond
 * the count, which only needs raising. The dead are removed by stream compaction, which keeps id order but lowers
 * later ranks, so every ref to the population is renumbered.
 *
 *     agents a b c d, dead 0 1 0 0   =>   prefix sum 0 0 1 1   =>   a c d, and a ref to rank 3 becomes 2 */
#include "kernels/state.h"
#include "plan/fates.h"
#include "plan/layout.h"
#include "plan/scheduler.h"

void add_room_for(planner *p, op_list *ops, const phase *ph, int newborn) {
    const char *name = FORMAT("%s_room_for_%s", p->kernels.items[ph->kernel]->ir.name, p->populations[newborn].name);
    ir_builder b;
    ir_node *born = begin_scan(p, ops, &b, name, births_in(p, ph, newborn), MC_OVER_KEYS);
    make_room(p, &b, ph, newborn, born);
}

void add_recount(planner *p, op_list *ops, int population, ir_place total, bool are_dead) {
    const mc_extent *space = &p->populations[population].space;
    ir_builder b;
    p->populations[population].varies = true;
    begin_kernel(p, ops, &b, FORMAT("recount_%s", p->populations[population].name), MC_NONE);
    ir_node *change = ir_input(&b, total, IR_ANY_COUNT);
    if (are_dead) change = IR_OP(&b, SUB, ir_int(&b, 0), change);
    bool sorted = p->plans[population].sorted;
    call_effect(&b, "mc_recount",
                IR_ARGS(ir_population_header(&b, population), change, ir_int(&b, sorted ? space->axes : 0),
                        ir_real(&b, space->size[0]), ir_real(&b, space->size[1]), ir_real(&b, space->size[2])));
    /* With nobody left, the next sort has no thread to say that the one cell is empty. */
    if (sorted) ir_store(&b, ir_words(p->plans[population].starts), ir_int(&b, 1), NULL, ir_int(&b, 0));
}

void add_append(planner *p, op_list *ops, const phase *ph, int newborn) {
    add_recount(p, ops, newborn, total_place(births_in(p, ph, newborn)), false);
}

void add_link_filter(planner *p, op_list *ops, const grouping *by_from) {
    ir_builder b;
    int network = by_from->members;
    begin_kernel(p, ops, &b, FORMAT("drop_repeated_%s", p->populations[network].name), network);
    call_effect(&b, "mc_drop_repeated_link",
                IR_ARGS(ir_buffer(&b, by_from->tickets), ir_buffer(&b, by_from->list),
                        ir_buffer(&b, store_dead(p->store, network)->counts), ir_item(&b)));
}

void add_unlinking(planner *p, op_list *ops, const phase *ph, int network) {
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("drop_%s_of_the_dead", p->populations[network].name), network);
    ir_node *either = ir_int(&b, 0);
    for (int end = 0; end < 2; end++) {
        int nodes = p->fields[network][end].type.target;
        if (!kills(p, ph, nodes)) continue;
        const tally *dead = store_dead(p->store, nodes);
        ir_node *rank = IR_OP(&b, SUB, load_placed(p, &b, network, end, 0, ir_item(&b)), ir_int(&b, 1));
        either = IR_OP(&b, OR, either, ir_load(&b, ir_words(dead->counts), rank, NULL, IR_ANY_INT32));
    }
    ir_open_if(&b, IR_OP(&b, LT, ir_int(&b, 0), either));
    ir_store(&b, ir_words(store_dead(p->store, network)->counts), ir_item(&b), NULL, ir_int(&b, 1));
}

static ir_node *ref_afterwards(ir_builder *b, const tally *dead, ir_node *ref) {
    return call_on_sums(b, IR_CALL, "mc_ref_after_deaths", dead, IR_ARGS(ir_buffer(b, dead->state), ref));
}

static bool points_to(const mc_field *field, int population) {
    return is_ref(field) && field->type.target == population;
}

/* Hidden fields come last, and matter only while claims are open. */
static int live_fields(const planner *p, int population, bool has_open_claims) {
    return has_open_claims ? all_fields(p, population) : p->populations[population].field_count;
}

static bool has_refs_to(const planner *p, int holder, int fields, int population) {
    for (int i = 0; i < fields; i++)
        if (points_to(&p->fields[holder][i], population)) return true;
    return false;
}

/* The unused elements of a list may hold refs that are long out of date. */
static ir_node *last_element(const planner *p, ir_builder *b, int holder, int field) {
    mc_field_type type = p->fields[holder][field].type;
    if (!type.capacity) return ir_int(b, type.length - 1);
    ir_place place = placed_field(p, list_size_place(p->store, holder, field));
    ir_node *size = ir_load(b, place, ir_item(b), NULL, (ir_range){0, type.capacity});
    return IR_OP(b, SUB, IR_OP(b, MUL, size, ir_int(b, type.length / type.capacity)), ir_int(b, 1));
}

static void renumber_refs(planner *p, const ir_builder *outer, int holder, int fields, const tally *dead) {
    for (int i = 0; i < fields; i++) {
        const mc_field *field = &p->fields[holder][i];
        if (!points_to(field, dead->population)) continue;
        ir_builder b = *outer;
        ir_node *element = NULL;
        if (field->type.length) {
            ir_node *first = ir_int(&b, 0), *last = last_element(p, &b, holder, i);
            element = ir_put(&b, ir_make(&b, IR_FOR, IR_ARGS(first, last)));
            element->range = (ir_range){0, field->type.length - 1};
            b.block = &element->body[0];
        }
        ir_place place = placed_field(p, field_place(p->store, holder, i));
        ir_store(&b, place, ir_item(&b), element,
                 ref_afterwards(&b, dead, ir_load(&b, place, ir_item(&b), element, IR_ANY_INT32)));
    }
}

/* The ids are copied out and back, not swapped, so that the host always finds them in one buffer, even after a failure.
 */
static op_list plan_compaction(planner *p, int population, bool has_open_claims) {
    if (!has_open_claims && has_plain_ranks(p, population)) return plan_fates(p, population, NULL, true);
    const mc_population *compacted = &p->populations[population];
    const tally *dead = store_dead(p->store, population);
    op_list ops = {0};
    ir_builder b;
    begin_scan(p, &ops, &b, FORMAT("compact_%s_scan", compacted->name), dead, MC_OVER_KEYS);

    begin_kernel(p, &ops, &b, FORMAT("compact_%s_move", compacted->name), population);
    ir_node *item = ir_item(&b), *rank = rank_of_item(p, &b, population);
    ir_node *to = IR_OP(&b, SUB, ref_afterwards(&b, dead, IR_OP(&b, ADD, rank, ir_int(&b, 1))), ir_int(&b, 1));
    ir_open_if(&b, IR_OP(&b, LE, ir_int(&b, 0), to));
    int moved_ids = compacted->ids == MC_NONE ? MC_NONE : store_moving_ids(p->store, population);
    if (moved_ids != MC_NONE) IR_OP(&b, COPY, ir_buffer(&b, moved_ids), to, ir_buffer(&b, compacted->ids), rank);
    move_records(p, &ops, &b, population, live_fields(p, population, has_open_claims), item, to);

    add_recount(p, &ops, population, total_place(dead), true);
    for (int holder = 0; holder < p->model->population_count; holder++) {
        bool has_ids = holder == population && moved_ids != MC_NONE;
        int fields = live_fields(p, holder, has_open_claims);
        if (!has_ids && !has_refs_to(p, holder, fields, population)) continue;
        begin_kernel(p, &ops, &b, FORMAT("compact_%s_in_%s", compacted->name, p->populations[holder].name), holder);
        if (has_ids) IR_OP(&b, COPY, ir_buffer(&b, compacted->ids), item, ir_buffer(&b, moved_ids), item);
        if (has_ids && compacted->ranks != MC_NONE) ir_store(&b, ir_words(compacted->ranks), item, NULL, item);
        renumber_refs(p, &b, holder, fields, dead);
    }
    return ops;
}

/* Only once the dead are counted is it known which new links stay, and only those take an id. */
static void add_link_ids(planner *p, op_list *ops, int network, const tally *new_links) {
    const mc_population *links = &p->populations[network];
    const tally *dead = store_dead(p->store, network);
    ir_builder b;
    begin_kernel(p, ops, &b, FORMAT("number_%s", links->name), network);
    call_on_sums(
        &b, IR_EFFECT, "mc_number_link", dead,
        IR_ARGS(ir_population_header(&b, network), tally_total(&b, new_links), ir_buffer(&b, links->ids), ir_item(&b)));
    begin_kernel(p, ops, &b, FORMAT("release_ids_of_%s", links->name), MC_NONE);
    call_on_sums(&b, IR_EFFECT, "mc_release_link_ids", dead,
                 IR_ARGS(ir_population_header(&b, network), tally_total(&b, new_links)));
}

void add_compaction(planner *p, op_list *ops, int population, const tally *new_links, bool has_open_claims) {
    mc_purpose of_rule = p->purpose;
    set_purpose(p, FORMAT("removal of %s", p->populations[population].name), NULL); /* several rules may share it */
    op_list *compaction = &p->plans[population].compactions[has_open_claims];
    if (!compaction->count) *compaction = plan_compaction(p, population, has_open_claims);
    p->purpose = of_rule;
    op_list scan_and_rest = *compaction;
    add_ops(p, ops, (op_list){scan_and_rest.items, 1, 0});
    if (new_links && p->populations[population].ids != MC_NONE) add_link_ids(p, ops, population, new_links);
    add_ops(p, ops, (op_list){scan_and_rest.items + 1, scan_and_rest.count - 1, 0});
}

static void load_if_stored(ir_node *node, void *data) {
    const planner *p = data;
    if (!ir_calls(node, "mc_id_at_rank")) return;
    int population = node->arg[0]->place->offset / (int)sizeof(mc_population_header);
    if (!p->populations[population].varies) return;
    ir_block unused = {0};
    ir_builder b = {.c = p->c, .block = &unused, .where = node->where};
    ir_place ids = ir_buffer_place(node->arg[1]->place->buffer, 0, IR_I64);
    ids.population = population;
    ir_node load = *ir_load(&b, ids, node->arg[2], NULL, node->range);
    load.id = node->id;
    load.next = node->next;
    load.is_uniform = node->is_uniform;
    *node = load;
}

void load_stored_ids(planner *p) {
    for (int i = 0; i < p->kernels.count; i++)
        if (!p->kernels.items[i]->takes_turns) ir_walk(&p->kernels.items[i]->ir.body, load_if_stored, p);
}
