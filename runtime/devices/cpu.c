/* The CPU as a device. Every call is done when it returns. */
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "devices/device.h"
#include "devices/thread_pool.h"
#include "kernels/state.h"

#define MIN_MAPPED_BYTES ((size_t)2 << 20) /* one huge page */
/* Large buffers start at different offsets in their pages, so that equal records do not compete for one cache set. */
#define SKEW_BYTES ((size_t)33 * MC_BUFFER_ALIGNMENT)
#define SKEWS 15

struct mc_device {
    const mc_program *program;
    mc_thread_pool *pool;
    void **arguments;
    size_t mapped;    /* how many buffers it has mapped */
    bool was_brief[]; /* for each kernel, when it last ran */
};

static void cpu_close(mc_device *cpu) {
    mc_thread_pool_close(cpu->pool);
    free(cpu->arguments);
    free(cpu);
}

static mc_status cpu_open(const mc_program *program, const mc_sim_options *options, mc_device **out, mc_error *err) {
    if (options->threads < 0 || options->threads > MC_MAX_THREADS) {
        return MC_FAIL(err, MC_DEVICE_ERROR, "threads must be 1 to %d, got %d", MC_MAX_THREADS, options->threads);
    }
    mc_device *cpu = mc_host_allocate(1, sizeof *cpu + (size_t)program->kernel_count * sizeof(bool), err);
    if (!cpu) return MC_DEVICE_ERROR;
    cpu->program = program;
    cpu->pool = mc_thread_pool_open(options->threads ? options->threads : mc_core_count(), err);
    cpu->arguments = mc_host_allocate(mc_max_arguments(program), sizeof *cpu->arguments, err);
    if (!cpu->pool || !cpu->arguments) {
        cpu_close(cpu);
        return MC_DEVICE_ERROR;
    }
    *out = cpu;
    return MC_OK;
}

static mc_status cpu_check_room(MC_UNUSED mc_device *device, size_t bytes, mc_error *err) {
    return mc_host_check_room(bytes, err);
}

/* The word before the buffer holds its offset. */
static void *map_skewed(mc_device *cpu, size_t bytes) {
    size_t skew = (1 + cpu->mapped++ % SKEWS) * SKEW_BYTES, *start = NULL;
    if (bytes <= SIZE_MAX - skew) start = mc_host_map(skew + bytes);
    if (!start) return NULL;
    start += skew / sizeof skew;
    start[-1] = skew;
    return start;
}

static mc_status cpu_allocate(mc_device *cpu, size_t bytes, void **out, mc_error *err) {
    void *memory = NULL;
    if (bytes >= MIN_MAPPED_BYTES) memory = map_skewed(cpu, bytes);
    else if (posix_memalign(&memory, MC_BUFFER_ALIGNMENT, bytes) == 0) memset(memory, 0, bytes);
    else memory = NULL;
    if (!memory) return MC_OUT_OF_HOST_MEMORY(err, bytes);
    *out = memory;
    return MC_OK;
}

static void cpu_release(MC_UNUSED mc_device *device, void *address, size_t bytes) {
    size_t skew = address && bytes >= MIN_MAPPED_BYTES ? ((size_t *)address)[-1] : 0;
    if (skew) mc_host_unmap((char *)address - skew, skew + bytes);
    else free(address);
}

static mc_status cpu_zero(MC_UNUSED mc_device *device, void *address, size_t bytes, MC_UNUSED mc_error *err) {
    memset(address, 0, bytes);
    return MC_OK;
}

static mc_status cpu_copy(MC_UNUSED mc_device *device, void *to, const void *from, size_t bytes,
                          MC_UNUSED mc_error *err) {
    if (bytes > 0) memcpy(to, from, bytes);
    return MC_OK;
}

static mc_status cpu_launch(mc_device *cpu, const mc_launch *launch, mc_error *err) {
    mc_control *control = launch->buffers[MC_BUFFER_CONTROL];
    const mc_kernel *plan = &cpu->program->kernels[launch->kernel];
    for (int32_t i = 0; i < plan->buffer_count; i++) cpu->arguments[i] = launch->buffers[plan->buffers[i]];
    bool skipping = control->halt != MC_RUNNING;
    mc_thread_pool_job job = {.kernel = cpu->program->host_kernels[launch->kernel],
                              .buffers = cpu->arguments,
                              .blocks = launch->blocks,
                              .argument = launch->argument,
                              .abandoned = &control->abandoned,
                              .is_brief = skipping || cpu->was_brief[launch->kernel]};
    MC_TRY(mc_thread_pool_run(cpu->pool, &job, err));
    if (!skipping) cpu->was_brief[launch->kernel] = job.is_brief;
    if (__atomic_load_n(&control->abandoned, __ATOMIC_ACQUIRE)) control->halt = MC_HALT_FAILED;
    return MC_OK;
}

static void cpu_abandon(MC_UNUSED mc_device *device, void *flag) {
    __atomic_store_n((uint32_t *)flag, 1, __ATOMIC_RELEASE);
}

const mc_device_calls mc_cpu_device = {
    .name = "cpu",
    .is_host = true,
    .open = cpu_open,
    .close = cpu_close,
    .check_room = cpu_check_room,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .zero = cpu_zero,
    .copy = cpu_copy,
    .upload = cpu_copy,
    .download = cpu_copy,
    .begin_upload = cpu_copy,
    .begin_download = cpu_copy,
    .launch = cpu_launch,
    .abandon = cpu_abandon,
};
