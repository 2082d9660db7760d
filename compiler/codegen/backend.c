#include "codegen/backend.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>

#define INITIALISE(target)                                                                                             \
    LLVMInitialize##target##TargetInfo();                                                                              \
    LLVMInitialize##target##Target();                                                                                  \
    LLVMInitialize##target##TargetMC();                                                                                \
    LLVMInitialize##target##AsmPrinter()

static void initialise_targets(void) {
    INITIALISE(X86);
    INITIALISE(AArch64);
    INITIALISE(NVPTX);
}

void note_problem(problem *noted, const char *message) {
    if (!*noted->text) snprintf(noted->text, sizeof noted->text, "LLVM says: %s", message);
}

void note_message(problem *noted, bool failed, char *message) {
    if (failed) note_problem(noted, message ? message : "no");
    LLVMDisposeMessage(message);
}

static void note_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *noted) {
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        note_message(noted, true, LLVMGetDiagInfoDescription(diagnostic));
}

/* Without a handler LLVM prints warnings, and ends the process on an error. */
LLVMContextRef new_context(problem *noted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_targets);
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, note_diagnostic, noted);
    return context;
}

/* The sanitizers' build hardly optimises. A sanitizer checks neither LLVM nor the generated code, but it makes the
 * optimiser three times as slow. */
#ifdef MC_CHECKED_BUILD
enum { NEVER_OPTIMISES = true };
#else
enum { NEVER_OPTIMISES = false };
#endif

static const char FULL_PASSES[] = "globaldce,default<O2>";
/* For code that is mostly calls of the library, which clang has optimised: inlines them, and folds their constants. */
static const char LIGHT_PASSES[] =
    "globaldce,function(lower-expect,sroa,early-cse,simplifycfg),always-inline,cgscc(inline),globaldce,"
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,"
    "loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,"
    "simplifycfg,infer-alignment)";
static const char FEW_PASSES[] = "globaldce,always-inline,function(sroa,simplifycfg),globaldce";

static bool optimises(const target_description *target) { return !NEVER_OPTIMISES && !target->skips_optimiser; }

LLVMTargetMachineRef new_machine(problem *noted, const target_description *target) {
    LLVMTargetRef back_end = NULL;
    char *message = NULL;
    bool failed = LLVMGetTargetFromTriple(target->triple, &back_end, &message);
    note_message(noted, failed, message);
    if (*noted->text) return NULL;
    char *host = LLVMGetHostCPUName(), *host_features = LLVMGetHostCPUFeatures();
    LLVMCodeGenOptLevel level = optimises(target) ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
        back_end, target->triple, target->processor ? target->processor : host,
        target->processor ? target->features : host_features, level, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMDisposeMessage(host);
    LLVMDisposeMessage(host_features);
    return machine;
}

static bool has_problem(problem *noted) {
    if (noted->cancelled && *noted->cancelled) note_problem(noted, "cancelled");
    return *noted->text;
}

static void run_passes(problem *noted, const char *passes, LLVMModuleRef module, LLVMTargetMachineRef machine,
                       const target_description *target) {
    if (has_problem(noted)) return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, target->vector_bytes > 0);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return;
    char *message = LLVMGetErrorMessage(error);
    note_problem(noted, message);
    LLVMDisposeErrorMessage(message);
}

void optimise(problem *noted, LLVMModuleRef module, LLVMTargetMachineRef machine, const target_description *target,
              bool is_light) {
    run_passes(noted, !optimises(target) ? FEW_PASSES : is_light ? LIGHT_PASSES : FULL_PASSES, module, machine, target);
}

LLVMMemoryBufferRef emit_file(problem *noted, LLVMModuleRef module, LLVMTargetMachineRef machine,
                              const target_description *target) {
    if (has_problem(noted)) return NULL;
    LLVMMemoryBufferRef file = NULL;
    char *message = NULL;
    bool failed = LLVMTargetMachineEmitToMemoryBuffer(
        machine, module, target->emits_text ? LLVMAssemblyFile : LLVMObjectFile, &message, &file);
    note_message(noted, failed, message);
    if (*noted->text && file) LLVMDisposeMemoryBuffer(file);
    return *noted->text ? NULL : file;
}

/* NVPTX remembers each function's annotations by its address, from the optimiser's first question until the module is
 * emitted. A later kernel at the same address would inherit them, and so lose its limit on threads. */
void forget_annotations(LLVMModuleRef module, LLVMTargetMachineRef machine, const target_description *target) {
    if (!machine || !target->caches_annotations) return;
    problem ignored = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function)) LLVMSetLinkage(function, LLVMInternalLinkage);
    run_passes(&ignored, "globaldce", module, machine, target);
    LLVMMemoryBufferRef file = emit_file(&ignored, module, machine, target);
    if (file) LLVMDisposeMemoryBuffer(file);
}
