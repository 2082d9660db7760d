#include "codegen/accumulators.h"

#include "codegen/values.h"
#include "plan/persistent.h"

static LLVMTypeRef type_of(const codegen *g, const ir_node *node) { return stored_type(g, node->place->storage); }

/* The encoding of a value is its exclusive or with this. */
static LLVMValueRef identity_of(const codegen *g, const ir_node *node) {
    ir_range all = ir_storage_range(node->place->storage);
    int64_t identity = node->integer == IR_MAX ? all.low : node->integer == IR_MIN ? all.high : 0;
    return LLVMConstInt(type_of(g, node), (uint64_t)identity, true);
}

static LLVMValueRef combine(const codegen *g, const ir_node *node, LLVMValueRef x, LLVMValueRef y) {
    if (node->integer == IR_ADD) return ADD(g, x, y);
    return call_intrinsic(g, node->integer == IR_MAX ? "llvm.smax" : "llvm.smin", LLVMTypeOf(x), VALUES(x, y));
}

static LLVMValueRef combine_encoded(const codegen *g, const ir_node *node, LLVMValueRef x, LLVMValueRef y) {
    return node->integer == IR_ADD ? ADD(g, x, y) : call_intrinsic(g, "llvm.umax", LLVMTypeOf(x), VALUES(x, y));
}

static LLVMValueRef variable_from_entry(const codegen *g, LLVMValueRef first_value) {
    LLVMValueRef variable = local_variable(g, LLVMTypeOf(first_value));
    LLVMBuildStore(g->entry, first_value, variable);
    return variable;
}

/* The plain and the specialised body each have a node for the same word. */
static accumulator *accumulator_for(codegen *g, const ir_node *node) {
    for (int i = 0; i < g->accumulators.count; i++)
        if (g->accumulators.items[i].node->place->offset == node->place->offset) return &g->accumulators.items[i];
    PUSH(g->c->arena, g->accumulators,
         (accumulator){.node = node, .scalar = variable_from_entry(g, identity_of(g, node))});
    return &g->accumulators.items[g->accumulators.count - 1];
}

void accumulate(codegen *g, const ir_node *node, LLVMValueRef amount) {
    LLVMValueRef total = accumulator_for(g, node)->scalar;
    LLVMBuildStore(g->b, combine(g, node, load_variable(g, total), convert(g, amount, type_of(g, node))), total);
}

/* The lanes of a sum are only as wide as one block's amounts need. */
static LLVMTypeRef lane_type_for(const codegen *g, const ir_node *node, int calls) {
    ir_range range = node->arg[0]->range;
    if (node->integer != IR_ADD || !ir_fits_32_bits(range)) return type_of(g, node);
    int64_t most = calls * (range.low < 0 ? 2 * (-range.low > range.high ? -range.low : range.high) + 1 : range.high);
    for (unsigned bits = 8; bits <= 32; bits *= 2)
        if (most >> bits == 0) return LLVMIntTypeInContext(g->context, bits);
    return type_of(g, node);
}

void accumulate_lanes(codegen *g, const ir_node *node, LLVMValueRef amounts, LLVMValueRef mask, int calls) {
    unsigned width = LLVMGetVectorSize(LLVMTypeOf(amounts));
    LLVMTypeRef lane = lane_type_for(g, node, calls);
    LLVMValueRef *identities = NEW_ARRAY(g->c->arena, LLVMValueRef, width);
    for (unsigned i = 0; i < width; i++)
        identities[i] = node->integer == IR_ADD ? LLVMConstNull(lane) : identity_of(g, node);
    LLVMValueRef none = LLVMConstVector(identities, width);
    accumulator *a = accumulator_for(g, node);
    if (!a->lanes) a->lanes = variable_from_entry(g, none);
    a->is_signed = node->arg[0]->range.low < 0;
    amounts = SELECT(g, mask, LLVMBuildIntCast2(g->b, amounts, LLVMTypeOf(none), a->is_signed, ""), none);
    LLVMBuildStore(g->b, combine(g, node, load_variable(g, a->lanes), amounts), a->lanes);
}

static LLVMValueRef thread_total(const codegen *g, const accumulator *a) {
    LLVMValueRef total = load_variable(g, a->scalar);
    if (!a->lanes) return total;
    LLVMValueRef lanes = load_variable(g, a->lanes);
    LLVMTypeRef wide = LLVMVectorType(LLVMTypeOf(total), LLVMGetVectorSize(LLVMTypeOf(lanes)));
    const char *reducer = a->node->integer == IR_ADD   ? "llvm.vector.reduce.add"
                          : a->node->integer == IR_MAX ? "llvm.vector.reduce.smax"
                                                       : "llvm.vector.reduce.smin";
    lanes = LLVMBuildIntCast2(g->b, lanes, wide, a->is_signed, "");
    return combine(g, a->node, total, call_intrinsic(g, reducer, wide, VALUES(lanes)));
}

static LLVMValueRef in_one_instruction(const codegen *g, const char *intrinsic, LLVMValueRef x) {
    return LLVMBuildZExt(g->b, call_intrinsic(g, intrinsic, NULL, VALUES(x, int32(g, -1))), g->i64, "");
}

/* The instructions take 32 bits. So a sum goes in pieces that leave room for the carries, and a maximum by halves. */
static LLVMValueRef in_pieces(const codegen *g, const ir_node *node, LLVMValueRef x) {
    enum { PIECE_BITS = 24 };
    const char *intrinsic = node->integer == IR_ADD ? g->target->sum_of_warp : g->target->max_of_warp;
    if (LLVMTypeOf(x) == g->i32) return convert(g, in_one_instruction(g, intrinsic, x), g->i32);
    if (node->integer != IR_ADD) {
        LLVMValueRef high = LLVMBuildLShr(g->b, x, int64(g, 32), ""), highest = in_one_instruction(g, intrinsic, high);
        LLVMValueRef low = in_one_instruction(g, intrinsic, SELECT(g, ICMP(g, EQ, high, highest), x, int64(g, 0)));
        return OR(g, LLVMBuildShl(g->b, highest, int64(g, 32), ""), low);
    }
    LLVMValueRef sum = int64(g, 0);
    for (int shift = 0; shift < 64; shift += PIECE_BITS) {
        LLVMValueRef piece = AND(g, LLVMBuildLShr(g->b, x, int64(g, shift), ""), int64(g, (1 << PIECE_BITS) - 1));
        sum = ADD(g, sum, LLVMBuildShl(g->b, in_one_instruction(g, intrinsic, piece), int64(g, shift), ""));
    }
    return sum;
}

/* Combines an encoded value from each lane, and gives the result to all. */
static LLVMValueRef across_warp(const codegen *g, const ir_node *node, LLVMValueRef x) {
    if (g->target->sum_of_warp) return in_pieces(g, node, x);
    for (int distance = g->target->warp_width / 2; distance > 0; distance /= 2)
        x = combine_encoded(g, node, x, from_other_lane(g, x, int32(g, distance)));
    return x;
}

static LLVMValueRef word_in(const codegen *g, LLVMValueRef stripe, const ir_node *node) {
    return offset_by(g, stripe, int64(g, node->place->offset), 1);
}

static LLVMValueRef stripe_at(const codegen *g, int buffer, LLVMValueRef stripe) {
    bool is_shared = g->is_fused_part && g->fused->homes[buffer].kind == SHARED_SCRATCH;
    return offset_by(g, g->buffers[buffer], stripe, is_shared ? SHARED_STRIPE_BYTES : IR_STRIPE_BYTES);
}

LLVMValueRef own_stripe(codegen *g, int buffer, LLVMValueRef block) {
    if (!g->target->is_simt) return g->buffers[buffer];
    LLVMValueRef stripe = AND(g, ADD(g, block, warp_in_block(g)), int32(g, g->target->warp_width - 1));
    return stripe_at(g, buffer, stripe);
}

LLVMValueRef has_found(const codegen *g, LLVMValueRef memory) {
    LLVMValueRef word = LOAD(g, g->i64, memory);
    LLVMSetVolatile(word, true);
    return LLVMBuildIsNotNull(g->b, word, "");
}

LLVMValueRef has_warp_found(codegen *g) {
    LLVMValueRef own = LLVMBuildIsNotNull(g->b, thread_total(g, g->accumulators.items), "");
    return call_library(g, "mc_any_lane", VALUES(call_library(g, "mc_present_lanes", VALUES(NULL)), own));
}

static void add_atomically(codegen *g, const ir_node *node, LLVMValueRef word, LLVMValueRef encoded) {
    call_library(g, node->integer == IR_ADD ? "mc_accumulate_sum" : "mc_accumulate_max", VALUES(word, encoded));
}

/* In a persistent kernel each warp has a stripe to itself, and flushes once. */
void flush_accumulators(codegen *g, LLVMValueRef block) {
    for (int i = 0; i < g->accumulators.count; i++) {
        const ir_node *node = g->accumulators.items[i].node;
        LLVMValueRef encoded = XOR(g, thread_total(g, &g->accumulators.items[i]), identity_of(g, node));
        encoded = LLVMBuildZExtOrBitCast(g->b, across_warp(g, node, encoded), g->i64, "");
        LLVMValueRef word = word_in(g, own_stripe(g, node->place->buffer, block), node);
        counted_loop first_lane = begin_counting(g, lane_in_warp(g), int32(g, 1), NULL);
        if (!g->target->is_simt) LLVMBuildStore(g->b, combine_encoded(g, node, LOAD(g, g->i64, word), encoded), word);
        else if (g->is_fused_part) LLVMBuildStore(g->b, encoded, word);
        else add_atomically(g, node, word, encoded);
        end_counting(g, &first_lane);
    }
}

LLVMValueRef begin_private_words(const codegen *g) {
    LLVMValueRef words = LLVMBuildAlloca(g->b, LLVMArrayType2(g->i64, IR_MAX_ACCUMULATORS), "");
    LLVMSetAlignment(words, BUFFER_ALIGNMENT);
    for (int i = 0; i < g->accumulators.count; i++)
        LLVMBuildStore(g->b, int64(g, 0), word_in(g, words, g->accumulators.items[i].node));
    return words;
}

void flush_private_words(codegen *g, LLVMValueRef words, LLVMValueRef buffer) {
    for (int i = 0; i < g->accumulators.count; i++) {
        const ir_node *node = g->accumulators.items[i].node;
        add_atomically(g, node, word_in(g, buffer, node), LOAD(g, g->i64, word_in(g, words, node)));
    }
}

/* Each lane takes a stripe. */
LLVMValueRef emit_collect(codegen *g, const ir_node *node) {
    LLVMValueRef word = word_in(g, stripe_at(g, node->place->buffer, g->item), node);
    LLVMValueRef encoded = convert(g, LOAD(g, g->i64, word), type_of(g, node));
    LLVMBuildStore(g->b, int64(g, 0), word);
    return convert(g, XOR(g, across_warp(g, node, encoded), identity_of(g, node)), g->i64);
}
