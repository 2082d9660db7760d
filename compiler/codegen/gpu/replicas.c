/* Emits a rule that is divided among the blocks of a replicated kernel (plan/replicas.c), and the exchange after it.
 *
 * The slots are dealt out in turn to all blocks but the first, which spreads crowded places over all of them. Every
 * block must send something. So there are at least as many slots as such blocks, and the first block has one more. */
#include "codegen/gpu/persistent.h"
#include "kernels/state.h"

_Static_assert(REPLICA_SCRATCH_BYTES == MC_REPLICA_WARPS * WARP_SCRATCH_BYTES, "the plan must leave room for it");

typedef struct {
    const divided_rule *rule;
    LLVMValueRef control, kernel, round;
    LLVMValueRef capacity, words;
} exchange;

static LLVMValueRef block_number(codegen *g) { return call_library(g, "mc_block_number", VALUES(NULL)); }
static LLVMValueRef thread_number(codegen *g) { return call_library(g, "mc_thread_number", VALUES(NULL)); }
static LLVMValueRef exchange_memory(const codegen *g) { return LLVMGetLastParam(g->function); }

LLVMValueRef is_first_block(codegen *g) { return LLVMBuildIsNull(g->b, block_number(g), ""); }

/* Between the agent's records and its words, if the slot has records. */
static void move_words(codegen *g, const fusion *f, const exchange *e, LLVMValueRef slot, bool to_words) {
    counted_loop exists = begin_counting(g, slot, e->capacity, NULL);
    for (int i = 0, words = 0; i < e->rule->outputs.count; i++) {
        int buffer = e->rule->outputs.items[i], bytes = buffer_bytes(g, buffer), width = piece_bytes(bytes);
        LLVMValueRef record = offset_by(g, load_variable(g, f->addresses[buffer]), slot, bytes);
        LLVMTypeRef type = LLVMIntTypeInContext(g->context, 8 * (unsigned)width);
        for (int offset = 0; offset < bytes; offset += width) {
            LLVMValueRef piece = offset_by(g, record, int64(g, offset), 1);
            LLVMValueRef word = offset_by(g, e->words, int64(g, words++), 4);
            unsigned alignment = alignment_of(bytes | offset);
            if (to_words) LLVMBuildStore(g->b, convert(g, load_aligned(g, type, piece, alignment), g->i32), word);
            else store_aligned(g, convert(g, LOAD(g, g->i32, word), type), piece, alignment);
        }
    }
    end_counting(g, &exists);
}

static void send_share(codegen *g, const fusion *f, const exchange *e, LLVMValueRef sharers, LLVMValueRef slots) {
    LLVMValueRef is_first = is_first_block(g);
    LLVMValueRef first = SELECT(g, is_first, slots, SUB(g, block_number(g), int32(g, 1)));
    LLVMValueRef slot = ADD(g, first, MUL(g, thread_number(g), sharers));
    counted_loop own = begin_counting(g, slot, ADD(g, slots, convert(g, is_first, g->i32)), NULL);
    LLVMBuildStore(g->b, LLVMConstNull(LLVMGetAllocatedType(e->words)), e->words);
    move_words(g, f, e, slot, true);
    LLVMValueRef tag = call_library(g, "mc_tag_of_round", VALUES(exchange_memory(g), e->control, e->kernel, e->round));
    call_library(g, "mc_send", VALUES(exchange_memory(g), tag, slot, e->words, int32(g, e->rule->words)));
    end_counting(g, &own);
}

static void receive_all(codegen *g, const fusion *f, const exchange *e, LLVMValueRef slots) {
    LLVMValueRef has_ended = variable_of(g, LLVMConstNull(g->i1));
    counted_loop slot = begin_counting(g, thread_number(g), ADD(g, slots, int32(g, 1)), int32(g, MC_FUSED_THREADS));
    LLVMValueRef has_come = call_library(
        g, "mc_receive",
        VALUES(exchange_memory(g), e->control, e->kernel, e->round, slot.index, e->words, int32(g, e->rule->words)));
    LLVMBuildStore(g->b, NOT(g, has_come), has_ended);
    leave_unless(g, has_come, slot.done, true);
    move_words(g, f, e, slot.index, false);
    end_rolled(g, slot);
    leave_unless(g, NOT(g, call_library(g, "mc_any_in_block", VALUES(load_variable(g, has_ended)))), f->ended, true);
}

static void run_share(codegen *g, const fusion *f, int kernel, LLVMValueRef sharers) {
    LLVMValueRef warp = warp_in_block(g), before = SUB(g, block_number(g), int32(g, 1));
    LLVMValueRef capacity =
        capacity_of(g, load_variable(g, f->addresses[MC_BUFFER_HEADERS]), g->plan->kernels[kernel]->ir.population);
    counted_loop works =
        begin_counting(g, warp, SELECT(g, is_first_block(g), int32(g, 0), int32(g, MC_REPLICA_WARPS)), NULL);
    counted_loop slot =
        begin_counting(g, ADD(g, before, MUL(g, warp, sharers)), capacity, MUL(g, sharers, int32(g, MC_REPLICA_WARPS)));
    call_part(g, f, kernel, 0, slot.index);
    end_rolled(g, slot);
    end_counting(g, &works);
}

void run_divided(codegen *g, const fusion *f, mc_op op) {
    LLVMValueRef sharers = SUB(g, call_library(g, "mc_block_count", VALUES(NULL)), int32(g, 1));
    run_share(g, f, op.first, sharers);
    emit_barrier(g);

    const divided_rule *rule = f->plan->divided[op.first];
    exchange e = {.rule = rule,
                  .control = load_variable(g, f->addresses[MC_BUFFER_CONTROL]),
                  .kernel = int32(g, op.first),
                  .round = ADD(g, load_variable(g, f->round), int32(g, 1)),
                  .capacity = capacity_of(g, load_variable(g, f->addresses[MC_BUFFER_HEADERS]),
                                          g->plan->kernels[op.first]->ir.population),
                  .words = local_variable(g, LLVMArrayType2(g->i32, (uint64_t)rule->words))};
    LLVMBuildStore(g->b, e.round, f->round);
    LLVMValueRef slots = call_intrinsic(g, "llvm.umax", g->i32, VALUES(e.capacity, sharers));
    send_share(g, f, &e, sharers, slots);
    receive_all(g, f, &e, slots);
    if (!op.second) return;

    counted_loop first_thread = begin_counting(g, thread_number(g), int32(g, 1), NULL);
    call_library(g, "mc_end_step", VALUES(e.control));
    end_counting(g, &first_thread);
    emit_barrier(g);
}

void end_replicas(codegen *g) { call_library(g, "mc_end_exchanges", VALUES(exchange_memory(g))); }
