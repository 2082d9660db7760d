/* The pipeline, and what it needs around it: a deep stack, and a place for refusals to land. */
#include "codegen/codegen.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Passes recurse as deep as a rule nests, helpers included, and a Ruby thread or fiber has little stack.
 * Only what is used is ever touched. */
static const size_t STACK_BYTES = (size_t)256 << 20;

struct mc_compiled {
    arena kept;
    codegen *code;
    mc_program program;
    const char *text;
};

typedef struct {
    compilation c;
    arena scratch;
    mc_compiled *result;
    bool succeeded;
} job;

static const char *dump(compilation *c, const plan *p) {
    text out = {.arena = c->kept};
    if (c->options->emit == MC_EMIT_AST) plan_dump_trees(&out, p);
    if (c->options->emit == MC_EMIT_PLAN) plan_dump(&out, p);
    for (int i = 0; c->options->emit == MC_EMIT_IR && i < p->program.kernel_count; i++) ir_dump(&out, p->kernels[i]);
    return out.bytes ? out.bytes : "";
}

static void compile(compilation *c, mc_compiled *result) {
    mc_emit emit = c->options->emit;
    plan p = make_plan(c);
    result->program = p.program;
    if (emit == MC_EMIT_AST || emit == MC_EMIT_IR || emit == MC_EMIT_PLAN) {
        result->text = dump(c, &p);
        return;
    }
    result->code = codegen_new(c);
    codegen_build(result->code, &p);
    if (emit == MC_EMIT_LLVM) result->text = codegen_llvm_text(result->code);
    else if (c->options->target == MC_TARGET_CUDA) result->text = result->program.ptx = codegen_ptx(result->code);
    else result->program.host_kernels = codegen_host_kernels(result->code);
    result->program.knobs = c->knobs.items;
    result->program.knob_count = c->knobs.count;
}

static void report_exhaustion(mc_diagnostic *why) {
    *why = (mc_diagnostic){.message = "there is too little memory to compile this model",
                           .hint = "make its rules smaller, or free some memory"};
}

static void *run_job(void *data) {
    job *j = data;
    jmp_buf exhausted;
    j->scratch.exhausted = j->result->kept.exhausted = &exhausted;
    if (setjmp(exhausted)) {
        report_exhaustion(j->c.why);
    } else if (!setjmp(j->c.refused)) {
        compile(&j->c, j->result);
        j->succeeded = true;
    }
    j->scratch.exhausted = j->result->kept.exhausted = NULL;
    codegen_finish(j->result->code);
    arena_free(&j->scratch);
    return NULL;
}

/* The thread takes no signals, which are meant for the caller's own. */
static void run_on_deep_stack(job *j) {
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, &attributes, run_job, j) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (started) pthread_join(thread, NULL);
}

mc_compiled *mc_compile(const mc_description *description, const mc_compile_options *options, mc_diagnostic *why) {
    mc_compile_options chosen = *options;
    if (chosen.emit == MC_EMIT_PTX) chosen.target = MC_TARGET_CUDA;
    report_exhaustion(why); /* stands if the job cannot even start */
    job j = {.c = {.model = description, .options = &chosen, .why = why}, .result = calloc(1, sizeof(mc_compiled))};
    if (!j.result) return NULL;
    j.c.arena = &j.scratch;
    j.c.kept = &j.result->kept;
    run_on_deep_stack(&j);
    if (j.succeeded) return j.result;
    mc_compiled_free(j.result);
    return NULL;
}

const mc_program *mc_compiled_program(const mc_compiled *compiled) { return &compiled->program; }

const char *mc_compiled_text(const mc_compiled *compiled) { return compiled->text; }

void mc_compiled_free(mc_compiled *compiled) {
    if (!compiled) return;
    codegen_free(compiled->code);
    arena_free(&compiled->kept);
    free(compiled);
}
