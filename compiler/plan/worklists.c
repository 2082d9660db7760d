/* Chooses worklists. The kernels that resolve claims have work only for the agents that have made one, and so has a
 * rule in its later rounds. Those that apply logged adds have work only for the targets. Such a kernel can list those
 * agents first; codegen/worklists.c emits that.
 *
 *     each agent: if (claimed) ...   =>   each block: list those who have claimed; each of them: ... */
#include "ir/loops.h"
#include "plan/claim_filter.h"
#include "plan/dense_bids.h"
#include "plan/neighbor_counts.h"
#include "plan/steps.h"
#include "support/knobs.h"

/* Blocks are large then, and a GPU needs many. */
enum { MIN_AGENTS_ON_GPU = 1 << 21, MIN_AGENTS_ON_CPU = 1 << 16, USUAL_ITEMS = 2048 };

/* The fast paths for loops over agents need whole warps, or adjacent agents. */
static bool may_have_worklist(const planned_kernel *kernel) {
    return !ir_has_long_loop(&kernel->ir.body) && kernel->ir.form == IR_PER_ITEM && !kernel->ir.sorting &&
           kernel->workspace == MC_NONE;
}

static void choose_for_kernel(planner *p, planned_kernel *kernel) {
    if (!may_have_worklist(kernel)) return;
    int population = kernel->ir.population;
    bool pays = expected_count(p->c, population) >= (p->c->target->is_simt ? MIN_AGENTS_ON_GPU : MIN_AGENTS_ON_CPU);
    kernel->worklist.items = KNOB(p->c, kernel->ir.name, "worklist", pays ? USUAL_ITEMS : 0, 0, 512, 2048, 8192);
}

static void choose_for_part(planner *p, const planned_rule *rule, rule_part part) {
    planned_kernel *kernel = p->kernels.items[rule->parts[part]->kernel];
    kernel->worklist.flags = p->fields[kernel->ir.population][rule->claim_field].buffer;
    kernel->worklist.starts_with_all = part == PART_BODY;
    choose_for_kernel(p, kernel);
}

static void choose_for_totals(planner *p, const phase *adder) {
    for (int i = 0; adder && i < adder->totals.count; i++) {
        planned_kernel *kernel = p->kernels.items[adder->totals.items[i]->kernel];
        if (kernel->worklist.flags) choose_for_kernel(p, kernel);
    }
}

/* With a filter, or after its first round, the rule's body is for few agents. */
static void choose_for_body(planner *p, const planned_rule *rule) {
    phase *body = rule->parts[PART_BODY];
    planned_kernel *kernel = p->kernels.items[body->kernel];
    if (!may_have_worklist(kernel)) return;
    ir_kernel *filter = slice_claim_filter(p, rule);
    if (filter || rule->described->rounds > 1) choose_for_part(p, rule, PART_BODY);
    if (filter && kernel->worklist.items && KNOB(p->c, NULL, "claim_filters", 1, 0, 1)) {
        add_claim_filter(p, body, filter);
        kernel->worklist.starts_with_all = false;
    }
    if (rule->described->rounds > 1 || body->filter) drop_neighbor_counts(p, body);
    if (rule->described->rounds == 1 && !body->filter) kernel->worklist.items = 0;
}

void choose_worklists(planner *p, const planned_rule *rule) {
    choose_for_totals(p, rule->parts[PART_BODY]);
    choose_for_totals(p, rule->parts[PART_WINNERS]);
    if (!rule->parts[PART_WINNERS]) return;
    bid_by_place(p, rule);
    if (p->fields[rule->described->population][rule->claim_field].type.element != MC_BYTE) return;
    choose_for_body(p, rule);
    for (rule_part part = PART_BID_PRIORITIES; part <= PART_WINNERS; part++)
        if (rule->parts[part] && part != PART_PLACES) choose_for_part(p, rule, part);
    phase *winners = rule->parts[PART_WINNERS];
    if (may_have_worklist(p->kernels.items[winners->kernel])) drop_neighbor_counts(p, winners);
}
