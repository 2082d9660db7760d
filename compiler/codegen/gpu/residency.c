/* Moves the buffers of a fused kernel to the homes that plan/residency.c has chosen, gives them to its parts,
 * and moves them back. */
#include "codegen/gpu/persistent.h"
#include "kernels/state.h"

LLVMValueRef capacity_of(const codegen *g, LLVMValueRef headers, int population) {
    size_t offset = (size_t)population * sizeof(mc_population_header) + offsetof(mc_population_header, capacity);
    return LOAD(g, g->i32, offset_by(g, headers, int64(g, (int64_t)offset), 1));
}

/* Copies go in whole words, for which a buffer's padding leaves room. */
static LLVMValueRef bytes_to_copy(codegen *g, const fusion *f, int buffer) {
    const mc_buffer_plan *plan = &g->plan->program.buffers[buffer];
    if (plan->holds == MC_HOLDS_ONE) return int32(g, plan->bytes + 3);
    if (plan->holds != MC_HOLDS_AGENTS && plan->holds != MC_HOLDS_IDS) return int32(g, f->plan->homes[buffer].bytes);
    LLVMValueRef capacity = capacity_of(g, g->buffers[MC_BUFFER_HEADERS], plan->population);
    return MUL(g, ADD(g, capacity, int32(g, MC_PADDING_RECORDS)), int32(g, plan->bytes));
}

/* LLVM splits the array into the values that are used. */
static LLVMValueRef copy_in_registers(const codegen *g, LLVMValueRef from, int bytes) {
    LLVMValueRef copy = local_variable(g, LLVMArrayType2(g->i8, (uint64_t)bytes));
    LLVMSetAlignment(copy, BUFFER_ALIGNMENT);
    LLVMBuildMemCpy(g->b, copy, BUFFER_ALIGNMENT, from, BUFFER_ALIGNMENT, int64(g, bytes));
    return copy;
}

void load_buffers(codegen *g, fusion *f) {
    const mc_kernel *shape = shape_of(g);
    bool copies = false;
    for (const int32_t *buffer = shape->buffers; buffer < shape->buffers + shape->buffer_count; buffer++) {
        buffer_home home = f->plan->homes[*buffer];
        LLVMValueRef stored = g->buffers[*buffer];
        f->homes[*buffer] = home.kind == IN_PLACE       ? stored
                            : home.kind == IN_REGISTERS ? copy_in_registers(g, stored, home.bytes)
                                                        : offset_by(g, launch_memory(g), int64(g, home.offset), 1);
        if (home.kind != IN_SHARED) continue;
        copies = true;
        call_library(g, "mc_copy_to_shared",
                     VALUES(f->homes[*buffer], stored, bytes_to_copy(g, f, *buffer),
                            int32(g, g->target->copies_asynchronously)));
    }
    if (copies && g->target->copies_asynchronously) call_library(g, "mc_await_copies", VALUES(NULL));
}

void call_part(codegen *g, const fusion *f, int kernel, int argument, LLVMValueRef block) {
    const mc_kernel *shape = &g->plan->program.kernels[kernel];
    LLVMValueRef rest[] = {int32(g, argument), f->seed, g->stored_control, block};
    LLVMValueRef *args = NEW_ARRAY(g->c->arena, LLVMValueRef, shape->buffer_count + COUNT_OF(rest));
    for (int i = 0; i < shape->buffer_count; i++) args[i] = load_variable(g, f->addresses[shape->buffers[i]]);
    for (int i = 0; i < COUNT_OF(rest); i++) args[shape->buffer_count + i] = rest[i];
    CALL(g, f->functions[kernel], args, (unsigned)(shape->buffer_count + COUNT_OF(rest)));
}

/* The end of the control block is the host's to write. */
void store_buffers(codegen *g, const fusion *f) {
    const mc_kernel *shape = shape_of(g);
    for (const int32_t *buffer = shape->buffers; buffer < shape->buffers + shape->buffer_count; buffer++) {
        if (f->plan->homes[*buffer].kind != IN_SHARED) continue;
        LLVMValueRef bytes =
            *buffer == MC_BUFFER_CONTROL ? int32(g, offsetof(mc_control, abandoned)) : bytes_to_copy(g, f, *buffer);
        call_library(g, "mc_copy_from_shared", VALUES(g->buffers[*buffer], f->homes[*buffer], bytes));
    }
}
