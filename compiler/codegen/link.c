/* Links a program's object files into this process. */
#include "codegen/backend.h"
#include "codegen/codegen.h"

#include <llvm-c/LLJIT.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct linked_code {
    LLVMOrcLLJITRef jit;
    problem noted;
    mc_host_kernel entries[];
};

static void link_into(linked_code *linked, const mc_program *program) {
    problem *noted = &linked->noted;
    start_llvm();
    note_error(noted, LLVMOrcCreateLLJIT(&linked->jit, NULL));
    if (*noted->text) return;
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(linked->jit), note_error, noted);
    for (const mc_code *code = program->codes; code < program->codes + program->code_count && !*noted->text; code++) {
        LLVMMemoryBufferRef file = LLVMCreateMemoryBufferWithMemoryRangeCopy(code->bytes, (size_t)code->size, "model");
        note_error(noted, LLVMOrcLLJITAddObjectFile(linked->jit, LLVMOrcLLJITGetMainJITDylib(linked->jit), file));
    }
    for (int i = 0; i < program->kernel_count && !*noted->text; i++) {
        LLVMOrcExecutorAddress address = 0;
        note_error(noted, LLVMOrcLLJITLookup(linked->jit, &address, program->kernels[i].name));
        memcpy((void *)&linked->entries[i], &address, sizeof linked->entries[i]);
    }
}

linked_code *link_host_code(mc_program *program, char *why, size_t why_bytes) {
    linked_code *linked = calloc(1, sizeof *linked + (size_t)program->kernel_count * sizeof(mc_host_kernel));
    if (linked) link_into(linked, program);
    if (linked && !*linked->noted.text) {
        program->host_kernels = linked->entries;
        return linked;
    }
    snprintf(why, why_bytes, "%s", linked ? linked->noted.text : "there is too little memory to link");
    unlink_host_code(linked);
    return NULL;
}

void unlink_host_code(linked_code *linked) {
    if (linked && linked->jit) note_error(&linked->noted, LLVMOrcDisposeLLJIT(linked->jit));
    free(linked);
}
