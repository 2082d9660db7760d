/* Turns the module into text or object files, by parallel code generation. The kernels are partitioned among threads by
 * size. An LLVM context serves one thread, so each thread reads its part from bitcode.
 *
 * For the CPU each part becomes an object file. For a GPU the optimised parts are linked together again, as the driver
 * compiles the kernels of one module in parallel, but several modules one after another. */
#include "base/host.h"
#include "codegen/state.h"
#include "support/deep_thread.h"
#include "support/knobs.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_WEIGHT = 600,  /* instructions in a part: a smaller one spends more on setting LLVM up than it saves */
    MAX_CALL_DEPTH = 8 /* to which weigh follows calls */
};
enum { MAX_AGENTS_FOR_LIGHT_PASSES = 1 << 18 };
enum { CORES_FOR_TEXT = 4 }; /* the parts decide the order of the functions, which must not depend on the machine */

typedef struct {
    const codegen *g;
    const int *owners; /* the number of the part, for each kernel */
    LLVMMemoryBufferRef bitcode;
    int number;
    int64_t weight;
    bool is_light;
    problem noted;
    LLVMMemoryBufferRef file;
    pthread_t thread;
    bool has_thread;
} part;

/* The instructions that there will be once every call is inlined. */
static int64_t weigh(LLVMValueRef function, int depth) {
    int64_t weight = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            LLVMValueRef called = LLVMIsACallInst(at) ? LLVMIsAFunction(LLVMGetCalledValue(at)) : NULL;
            weight += 1 + (called && depth < MAX_CALL_DEPTH ? weigh(called, depth + 1) : 0);
        }
    return weight;
}

typedef struct {
    int kernel;
    int64_t weight;
} weighed_kernel;

static int heavier_first(const void *first, const void *second) {
    const weighed_kernel *x = first, *y = second;
    return x->weight == y->weight ? x->kernel - y->kernel : x->weight > y->weight ? -1 : 1;
}

static bool has_few_agents(const compilation *c) {
    for (int i = 0; i < c->model->population_count; i++)
        if (expected_count(c, i) > MAX_AGENTS_FOR_LIGHT_PASSES) return false;
    return true;
}

/* Sorts and parallel turns are the largest kernels of most models, and LLVM's full pipeline does little for them on a
 * GPU. On the CPU it vectorises their loops. */
static bool gets_light_passes(const codegen *g, const planned_kernel *kernel) {
    if (!kernel->is_library_code && !(kernel->takes_turns && g->target->is_simt)) return false;
    return KNOB(g->c, NULL, "light_passes", g->target->is_simt && has_few_agents(g->c), 0, 1);
}

/* Longest-processing-time scheduling: gives each kernel, heaviest first, to the part that is lightest so far. It takes
 * the kernels that get light passes or the others, and adds up to `most` parts to the `used`. Returns the new number.
 */
static int partition(const codegen *g, bool is_light, int most, int *owners, part *parts, int used) {
    const mc_kernel *kernels = g->plan->program.kernels;
    int count = 0;
    weighed_kernel *weighed = NEW_ARRAY(g->c->arena, weighed_kernel, g->plan->program.kernel_count + 1);
    int64_t total = 0;
    for (int i = 0; i < g->plan->program.kernel_count; i++) {
        if (!emits_kernel(g, i) || gets_light_passes(g, g->plan->kernels[i]) != is_light) continue;
        weighed[count] = (weighed_kernel){i, weigh(LLVMGetNamedFunction(g->module, kernels[i].name), 0)};
        total += weighed[count++].weight;
    }
    if (!count) return used;
    qsort(weighed, (size_t)count, sizeof *weighed, heavier_first);
    int64_t wanted = total / MIN_WEIGHT, useful = total / weighed->weight + 2; /* the heaviest kernel sets the time */
    if (wanted > useful) wanted = useful;
    if (wanted > most) wanted = most;
    if (wanted > count) wanted = count;
    int end = used + (wanted < 1 ? 1 : (int)wanted);
    for (int i = 0; i < count; i++) {
        int lightest = used;
        for (int k = used + 1; k < end; k++)
            if (parts[k].weight < parts[lightest].weight) lightest = k;
        owners[weighed[i].kernel] = lightest;
        parts[lightest].weight += weighed[i].weight;
        parts[lightest].is_light = is_light;
    }
    return end;
}

static LLVMModuleRef read_lazily(problem *noted, LLVMContextRef context, LLVMMemoryBufferRef bitcode) {
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef view =
        LLVMCreateMemoryBufferWithMemoryRange(LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode), "model", false);
    if (LLVMGetBitcodeModuleInContext2(context, view, &module)) note_problem(noted, "a part is unreadable");
    return module;
}

/* Reads only what is public and what that uses, and frees `lazy`. */
static void link_in(problem *noted, LLVMModuleRef module, LLVMModuleRef lazy) {
    if (lazy && LLVMLinkModules2(module, lazy)) note_problem(noted, "a part cannot be linked");
}

static LLVMModuleRef extract(part *own, LLVMContextRef context) {
    const mc_program *program = &own->g->plan->program;
    LLVMModuleRef whole = read_lazily(&own->noted, context, own->bitcode);
    for (int i = 0; whole && i < program->kernel_count; i++)
        if (emits_kernel(own->g, i) && own->owners[i] != own->number)
            LLVMSetLinkage(LLVMGetNamedFunction(whole, program->kernels[i].name), LLVMInternalLinkage);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("model", context);
    link_in(&own->noted, module, whole);
    return module;
}

static void *compile_part(void *argument) {
    part *own = argument;
    LLVMContextRef context = new_context(&own->noted);
    LLVMModuleRef module = extract(own, context);
    const target_description *target = own->g->target;
    LLVMTargetMachineRef machine = new_machine(&own->noted, target);
    optimise(&own->noted, module, machine, target, own->is_light);
    own->file =
        target->emits_text ? LLVMWriteBitcodeToMemoryBuffer(module) : emit_file(&own->noted, module, machine, target);
    if (target->emits_text) forget_annotations(module, machine, target);
    LLVMDisposeModule(module);
    if (machine) LLVMDisposeTargetMachine(machine);
    LLVMContextDispose(context);
    return NULL;
}

/* Returns the number of files in g->files, like compile_in_parts. */
static int compile_whole(codegen *g) {
    optimise(&g->problem, g->module, g->machine, g->target, false);
    g->files[0] = emit_file(&g->problem, g->module, g->machine, g->target);
    if (!g->files[0]) forget_annotations(g->module, g->machine, g->target);
    return 1;
}

static void join_parts(codegen *g, int count) {
    LLVMModuleRef joined = LLVMModuleCreateWithNameInContext("model", g->context);
    for (int i = 0; i < count; i++) {
        link_in(&g->problem, joined, read_lazily(&g->problem, g->context, g->files[i]));
        LLVMDisposeMemoryBuffer(g->files[i]);
        g->files[i] = NULL;
    }
    g->files[0] = emit_file(&g->problem, joined, g->machine, g->target);
    LLVMDisposeModule(joined);
}

/* Nothing may refuse while the threads run, as the longjmp would leave them with a dead stack frame. */
static int compile_in_parts(codegen *g, int cores) {
    part parts[MAX_FILES] = {0};
    int *owners = NEW_ARRAY(g->c->arena, int, g->plan->program.kernel_count);
    /* One light part is quick enough, and several would each have a copy of the large functions that they share. */
    int count = partition(g, true, 1, owners, parts, 0);
    count = partition(g, false, cores < MAX_FILES - count ? cores : MAX_FILES - count, owners, parts, count);
    if (count <= 1 && !parts->is_light) return compile_whole(g);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(g->module);
    for (int i = 0; i < count; i++) {
        parts[i] = (part){.g = g,
                          .owners = owners,
                          .bitcode = bitcode,
                          .number = i,
                          .is_light = parts[i].is_light,
                          .noted = g->problem};
        parts[i].has_thread = i > 0 && start_deep_thread(&parts[i].thread, compile_part, &parts[i]);
    }
    for (int i = 0; i < count; i++) {
        if (parts[i].has_thread) pthread_join(parts[i].thread, NULL);
        else compile_part(&parts[i]);
        g->files[i] = parts[i].file;
        if (!*g->problem.text) g->problem = parts[i].noted;
    }
    LLVMDisposeMemoryBuffer(bitcode);
    if (g->target->emits_text) join_parts(g, count);
    return g->target->emits_text ? 1 : count;
}

const char *codegen_llvm_text(codegen *g) {
    optimise(&g->problem, g->module, g->machine, g->target, false);
    g->printed = LLVMPrintModuleToString(g->module);
    forget_annotations(g->module, g->machine, g->target);
    refuse_on_problem(g);
    return keep_string(g->c, g->printed);
}

/* LLVM numbers calls across the whole process, in comments. Without them one model always gives one text. */
static void drop_call_numbers(char *ptx) {
    static const char COMMENT[] = " // callseq";
    char *to = ptx;
    for (const char *from = ptx; *from;) {
        if (*from == ' ' && strncmp(from, COMMENT, strlen(COMMENT)) == 0) from += strcspn(from, "\n");
        else *to++ = *from++;
    }
    *to = '\0';
}

static mc_code keep_file(codegen *g, int number) {
    refuse_on_problem(g);
    size_t size = LLVMGetBufferSize(g->files[number]);
    if (size > INT32_MAX) refuse_as_bug(g->c, (location){0}, "the code takes more than 2 GiB");
    char *kept = arena_string(g->c->kept, LLVMGetBufferStart(g->files[number]), size);
    if (g->target->emits_text) drop_call_numbers(kept);
    return (mc_code){kept, (int32_t)(g->target->emits_text ? strlen(kept) : size), g->processor};
}

const char *codegen_ptx(codegen *g) {
    compile_in_parts(g, CORES_FOR_TEXT);
    return keep_file(g, 0).bytes;
}

void codegen_codes(codegen *g, mc_program *program) {
    int count = compile_in_parts(g, mc_core_count());
    mc_code *codes = NEW_ARRAY(g->c->kept, mc_code, count);
    for (int i = 0; i < count; i++) codes[i] = keep_file(g, i);
    program->codes = codes;
    program->code_count = count;
}

static void *compile_in_background(void *g) {
    compile_whole(g);
    return NULL;
}

void codegen_begin_code(codegen *g) {
    g->has_thread = start_deep_thread(&g->thread, compile_in_background, g);
    if (!g->has_thread) compile_whole(g);
}

void codegen_append_code(codegen *g, mc_program *program) {
    if (g->has_thread) pthread_join(g->thread, NULL);
    g->has_thread = false;
    mc_code *codes = NEW_ARRAY(g->c->kept, mc_code, program->code_count + 1);
    memcpy(codes, program->codes, sizeof *codes * (size_t)program->code_count);
    codes[program->code_count++] = keep_file(g, 0);
    program->codes = codes;
}
