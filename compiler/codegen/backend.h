/* Runs LLVM's optimiser and back end on a module, and collects LLVM's errors. These functions run on any thread, so
 * they neither refuse (which is a longjmp) nor use an arena. */
#ifndef MC_BACKEND_H
#define MC_BACKEND_H

#include "support/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdatomic.h>

/* The first error that LLVM reported, or empty. */
typedef struct {
    char text[256];
    const atomic_bool *cancelled; /* or NULL; counts as an error from the moment that it is set */
} problem;

void note_problem(problem *noted, const char *message);
/* Notes the message if `failed`, and frees it in any case. */
void note_message(problem *noted, bool failed, char *message);
/* Makes a context whose errors go to `noted`. The first call initialises LLVM. */
LLVMContextRef new_context(problem *noted);

/* These three return NULL, or do nothing, once there is a problem. */
LLVMTargetMachineRef new_machine(problem *noted, const target_description *target);
void optimise(problem *noted, LLVMModuleRef module, LLVMTargetMachineRef machine, const target_description *target,
              bool is_light);
/* PTX, or an object file. */
LLVMMemoryBufferRef emit_file(problem *noted, LLVMModuleRef module, LLVMTargetMachineRef machine,
                              const target_description *target);

/* bitcode.c: the target's build of runtime/kernels, of which the sort is apart. The caller frees the buffer. */
typedef enum { MAIN_LIBRARY, SORTING_LIBRARY } library_part;
LLVMMemoryBufferRef kernel_library(const target_description *target, library_part part);

/* For a module that was optimised and is not to be emitted, before it is freed. It may empty the module. */
void forget_annotations(LLVMModuleRef module, LLVMTargetMachineRef machine, const target_description *target);

#endif
