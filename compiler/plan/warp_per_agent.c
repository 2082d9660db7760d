/* Chooses warp-per-agent execution. A few agents cannot fill a GPU, and each thread then spends long in its loops
 * over other agents. A whole warp can run one agent instead; codegen/gpu/warp_per_agent.c emits that.
 *
 *     thread i: agent i, members 0, 1, 2, ...   =>   warp i: agent i, 32 members at a time */
#include "ir/loops.h"
#include "ir/slices.h"
#include "plan/steps.h"
#include "support/knobs.h"

/* Every thread of the warp repeats what lies outside the loops, so this pays only while the GPU has threads to spare.
 */
enum { FEW_FOR_ALL_PAIRS = 1024, FEW_FOR_NEIGHBOURS = 4096, MAX_AGENTS = 1 << 14 };

typedef struct {
    compilation *c;
    int few; /* agents, for the loops so far; 0 before the first */
    bool is_possible;
} survey;

static void note_node(ir_node *node, void *data) {
    survey *s = data;
    if (node->op == IR_EFFECT && node->type != IR_VOID) s->is_possible = false;
    if (!ir_visits_many(node)) return;
    const ir_slices *slices = ir_slice(s->c, node);
    s->is_possible &= slices && slices->note_bytes <= IR_MAX_NOTE_BYTES;
    if (s->few != FEW_FOR_ALL_PAIRS) s->few = node->op == IR_FOR ? FEW_FOR_ALL_PAIRS : FEW_FOR_NEIGHBOURS;
}

void choose_warp_per_agent(planner *p, const phase *ph) {
    planned_kernel *kernel = p->kernels.items[ph->kernel];
    if (kernel->ir.form != IR_PER_ITEM || kernel->over != MC_OVER_AGENTS || kernel->accumulated_words) return;
    int64_t agents = expected_count(p->c, kernel->ir.population);
    survey s = {.c = p->c, .is_possible = true};
    if (agents <= MAX_AGENTS) ir_walk(&kernel->ir.body, note_node, &s);
    if (!s.is_possible || !s.few) return;
    bool pays = p->c->target->defaults.warp_per_agent && agents <= s.few;
    kernel->warp_per_agent = KNOB(p->c, kernel->ir.name, "warp_per_agent", pays, 0, 1);
}
