#include "passes/sinking.h"
#include "ir/map.h"

typedef struct {
    compilation *c;
    ir_map uses; /* in the whole kernel */
} sinker;

static void count_uses(ir_node *node, void *counts) {
    for (int i = 0; i < node->arg_count; i++) ++*(int *)ir_note(counts, node->arg[i]->id);
}

static void note_effect(ir_node *node, void *found) { *(bool *)found |= ir_has_effect(node); }

static bool may_write(ir_node *node) {
    bool found = ir_has_effect(node);
    ir_walk_bodies(node, note_effect, &found);
    return found;
}

/* `earlier` has the nodes of the branch's block that come before it. Those that move become NULL there. */
static void sink_into(sinker *s, ir_node *branch, ir_node **earlier, int count) {
    ir_map inside = IR_MAP(s->c->arena, int);
    ir_walk(&branch->body[0], count_uses, &inside);
    for (int i = count - 1; i >= 0 && !(earlier[i] && may_write(earlier[i])); i--) {
        ir_node *node = earlier[i];
        if (!node || ir_nature_of(node) == IR_STATEMENT || node->target) continue;
        int uses = *(int *)ir_note(&inside, node->id);
        if (uses == 0 || uses != *(int *)ir_note(&s->uses, node->id)) continue;
        ir_block rest = branch->body[0];
        branch->body[0] = (ir_block){0};
        ir_append(&branch->body[0], node);
        ir_splice(&branch->body[0], rest);
        count_uses(node, &inside);
        earlier[i] = NULL;
    }
}

static void sink_in(sinker *s, ir_block *block) {
    LIST(ir_node *) nodes = {0};
    IR_EACH_NODE(node, ir_take_nodes(block)) {
        if (node->op == IR_IF && node->integer == IR_RARELY_TAKEN) sink_into(s, node, nodes.items, nodes.count);
        else sink_in(s, &node->body[0]);
        sink_in(s, &node->body[1]);
        PUSH(s->c->arena, nodes, node);
    }
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]) ir_append(block, nodes.items[i]);
}

void sink_into_rare_branches(compilation *c, ir_kernel *kernel) {
    sinker s = {c, IR_MAP(c->arena, int)};
    ir_walk(&kernel->body, count_uses, &s.uses);
    sink_in(&s, &kernel->body);
}
