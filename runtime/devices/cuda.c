/* An NVIDIA GPU as a device. All work goes into one CUDA stream, and repeated launches into CUDA graphs.
 *
 * Graphs are built node by node, since capturing the stream would forbid calls on other threads meanwhile. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/host.h"
#include "devices/device.h"
#include "devices/driver.h"
#include "devices/resource_pool.h"

#define STAGING_BYTES ((size_t)1 << 20)
#define MIN_CHECKED_BYTES ((size_t)256 << 20) /* on a shared GPU, where asking holds up the others */
#define SPIN_NANOSECONDS 40000                /* enough for a small copy */
#define MAX_SLEEP_NANOSECONDS 1000000
#define FIRST_ARCH_THAT_OVERLAPS 90
#define FIRST_DRIVER_THAT_SPLITS 13000 /* a module's kernels among threads, as it compiles them */

/* Page-locked, so that a copy never waits for kernels inside the driver, where it could hold up `abandon`. */
typedef struct {
    char staging[STAGING_BYTES];
    uint32_t one;
} pinned_memory;

struct mc_device {
    const mc_program *program;
    int32_t gpu;
    cu_context *context;
    cu_stream *stream, *side_stream;
    cu_module *module, *clock_module;
    cu_function *clock;
    pinned_memory *pinned;
    void **arguments;
    cu_graph *graph; /* while one is being built */
    cu_node *last_node;
    bool overlaps; /* whether a graph starts each kernel while the one before it is ending */
    bool is_timed; /* whether this graph reads the clock, so that nothing in it may overlap */
    struct {
        int32_t max_blocks;
        cu_address exchange; /* if it is replicated */
        size_t exchange_bytes;
    } persistent;
    cu_function *functions[];
};

/* Any thread may call, and may have used another GPU in between. */
static mc_status enter(const mc_device *cuda, mc_error *err) { return mc_driver_enter(cuda->gpu, err); }

/* For calls with no one to report to. It is false in a forked child, which must leave the driver alone. */
static bool can_enter(const mc_device *cuda) {
    mc_error ignored;
    return enter(cuda, &ignored) == MC_OK;
}

/* The driver waits by spinning. Simulations that share a GPU may outnumber the cores, so they sleep instead. */
static mc_status wait_for_work(const mc_device *cuda, mc_error *err) {
    for (int64_t start = mc_nanoseconds(); mc_gpu_is_shared();) {
        cu_result result = mc_driver.cuStreamQuery(cuda->stream);
        if (result != CU_NOT_READY) return mc_driver_check(result, "cuStreamQuery", err);
        int64_t waited = mc_nanoseconds() - start, pause = waited / 8;
        if (pause > MAX_SLEEP_NANOSECONDS) pause = MAX_SLEEP_NANOSECONDS;
        if (waited > SPIN_NANOSECONDS) nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    return MC_CUDA(err, cuStreamSynchronize, cuda->stream);
}

static void cuda_close(mc_device *cuda) {
    if (cuda->context && can_enter(cuda)) {
        if (cuda->stream) mc_driver.cuStreamSynchronize(cuda->stream);
        if (cuda->stream) mc_resource_return(cuda->context, MC_RESOURCE_STREAM, 0, cuda->stream);
        if (cuda->side_stream) mc_side_stream_return(cuda->gpu);
        if (cuda->persistent.exchange)
            mc_resource_return(cuda->context, MC_RESOURCE_MEMORY, cuda->persistent.exchange_bytes,
                               (void *)cuda->persistent.exchange);
        if (cuda->module) mc_resource_return_module(cuda->module);
        if (cuda->clock_module) mc_driver.cuModuleUnload(cuda->clock_module);
        if (cuda->pinned) mc_resource_return(cuda->context, MC_RESOURCE_PINNED, sizeof *cuda->pinned, cuda->pinned);
    }
    free(cuda->arguments);
    free(cuda);
}

static mc_status explain_refused_code(cu_result result, const char *log, mc_error *err) {
    if (result == CU_UNSUPPORTED_PTX_VERSION) {
        return MC_FAIL(err, MC_DEVICE_ERROR,
                       "the NVIDIA driver is too old for this GPU's code: it supports CUDA %d.%d; update it\n%s",
                       mc_driver.version / 1000, mc_driver.version % 1000 / 10, log);
    }
    mc_driver_check(result, "loading the model's code", err);
    size_t used = strlen(err->message);
    if (*log) snprintf(err->message + used, sizeof err->message - used, "\n%s", log);
    return MC_DEVICE_ERROR;
}

static mc_status load_module(const char *ptx, cu_module **out, mc_error *err) {
    char log[768] = "";
    int options[] = {CU_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_BYTES, CU_JIT_SPLIT_COMPILE};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)(size_t)mc_core_count()};
    unsigned count = mc_driver.version >= FIRST_DRIVER_THAT_SPLITS ? 3 : 2;
    cu_module *module = NULL;
    cu_result result = mc_driver.cuModuleLoadDataEx(&module, ptx, count, options, values);
    if (result != CU_SUCCESS) return explain_refused_code(result, log, err);
    *out = module;
    return MC_OK;
}

static mc_status load_code(mc_device *cuda, mc_error *err) {
    MC_TRY(mc_resource_take_module(cuda->context, cuda->program->codes->bytes, load_module, &cuda->module, err));
    for (int32_t i = 0; i < cuda->program->kernel_count; i++) {
        if (cuda->program->kernels[i].runs_on_host) continue;
        MC_TRY(MC_CUDA(err, cuModuleGetFunction, &cuda->functions[i], cuda->module, cuda->program->kernels[i].name));
    }
    return MC_OK;
}

static bool allow_shared_memory(const mc_device *cuda, int32_t kernel) {
    int32_t bytes = cuda->program->kernels[kernel].shared_bytes;
    return mc_driver.cuFuncSetAttribute(cuda->functions[kernel], CU_MAX_DYNAMIC_SHARED_BYTES, bytes) == CU_SUCCESS;
}

/* Gives the most that may run at once, or 0. */
static int32_t prepare_replicas(mc_device *cuda) {
    int device = 0, cooperates = 0, multiprocessors = 0;
    bool can_run = !mc_gpu_is_shared() && mc_driver.cuDeviceGet(&device, cuda->gpu) == CU_SUCCESS &&
                   mc_driver.cuDeviceGetAttribute(&cooperates, CU_COOPERATIVE_LAUNCH, device) == CU_SUCCESS &&
                   cooperates &&
                   mc_driver.cuDeviceGetAttribute(&multiprocessors, CU_MULTIPROCESSORS, device) == CU_SUCCESS &&
                   mc_driver.cuMemAlloc(&cuda->persistent.exchange, cuda->persistent.exchange_bytes) == CU_SUCCESS;
    return can_run ? multiprocessors : 0;
}

/* A persistent kernel only saves time, so it is no error if this GPU cannot run it. */
static void prepare_fusions(mc_device *cuda) {
    for (const mc_fusion *f = cuda->program->fusions; f && f < cuda->program->fusions + cuda->program->fusion_count;
         f++) {
        const mc_kernel *kernel = &cuda->program->kernels[f->kernel];
        bool fits = !kernel->shared_bytes || allow_shared_memory(cuda, f->kernel);
        if (f->routine != MC_NONE || !fits) continue;
        cuda->persistent.exchange_bytes = (size_t)kernel->exchange_bytes;
        cuda->persistent.max_blocks = kernel->exchange_bytes ? prepare_replicas(cuda) : 1;
    }
}

/* Replicas take the whole GPU, and would hold up the other runs of a sweep. */
static int32_t cuda_max_persistent_blocks(mc_device *cuda) {
    return cuda->persistent.exchange_bytes && mc_gpu_is_shared() ? 0 : cuda->persistent.max_blocks;
}

static mc_status attach(mc_device *cuda, int32_t index, mc_error *err) {
    mc_gpu gpu;
    cuda->gpu = index;
    MC_TRY(mc_gpu_acquire(&cuda->gpu, &gpu, err));
    MC_TRY(mc_driver_context(cuda->gpu, &cuda->context, err));
    MC_TRY(enter(cuda, err));
    MC_TRY(mc_side_stream_borrow(cuda->gpu, &cuda->side_stream, err));
    cuda->stream = mc_resource_take(cuda->context, MC_RESOURCE_STREAM, 0);
    if (!cuda->stream) MC_TRY(MC_CUDA(err, cuStreamCreate, &cuda->stream, CU_STREAM_NON_BLOCKING));
    cuda->pinned = mc_resource_take(cuda->context, MC_RESOURCE_PINNED, sizeof *cuda->pinned);
    if (!cuda->pinned) MC_TRY(MC_CUDA(err, cuMemAllocHost, (void **)&cuda->pinned, sizeof *cuda->pinned));
    cuda->pinned->one = 1;
    cuda->overlaps =
        cuda->program->awaits_previous && gpu.arch >= FIRST_ARCH_THAT_OVERLAPS && mc_driver.cuGraphAddDependencies;
    MC_TRY(load_code(cuda, err));
    prepare_fusions(cuda);
    return MC_OK;
}

mc_status mc_gpu_preallocate(int32_t device, int32_t simulations, mc_error *err) {
    cu_context *context = NULL;
    MC_TRY(mc_driver_context(device, &context, err));
    MC_TRY(mc_driver_enter(device, err));
    for (int32_t i = 0; i < simulations; i++) {
        cu_stream *stream = NULL;
        void *pinned = NULL;
        MC_TRY(MC_CUDA(err, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
        mc_resource_return(context, MC_RESOURCE_STREAM, 0, stream);
        MC_TRY(MC_CUDA(err, cuMemAllocHost, &pinned, sizeof(pinned_memory)));
        mc_resource_return(context, MC_RESOURCE_PINNED, sizeof(pinned_memory), pinned);
    }
    return MC_OK;
}

static mc_status cuda_find(int32_t number, mc_gpu *out, bool *may_fall_back, mc_error *err) {
    if (mc_gpu_acquire(&number, out, err) == MC_OK) return MC_OK;
    int32_t count = 0, driver = 0;
    mc_error ignored;
    bool is_mistaken = mc_gpu_count(&count, &driver, &ignored) == MC_OK && number >= count;
    bool is_busy = number != MC_NONE && mc_gpu_choose(number, out, &ignored) == MC_OK;
    *may_fall_back = !is_mistaken && !is_busy;
    return err->status;
}

static mc_status cuda_open(const mc_program *program, const mc_sim_options *options, mc_device **out, mc_error *err) {
    mc_device *cuda = mc_host_allocate(1, sizeof *cuda + (size_t)program->kernel_count * sizeof(cu_function *), err);
    if (!cuda) return MC_DEVICE_ERROR;
    cuda->program = program;
    cuda->arguments = mc_host_allocate(mc_max_arguments(program) + 2, sizeof *cuda->arguments, err);
    mc_status status = cuda->arguments ? attach(cuda, options->device, err) : MC_DEVICE_ERROR;
    if (status == MC_OK) *out = cuda;
    else cuda_close(cuda);
    return status;
}

static mc_status cuda_check_room(mc_device *cuda, size_t bytes, mc_error *err) {
    size_t free_bytes = 0, total = 0;
    MC_TRY(enter(cuda, err));
    if (mc_gpu_is_shared() && bytes < MIN_CHECKED_BYTES) return MC_OK;
    mc_resource_free_memory(cuda->context);
    MC_TRY(MC_CUDA(err, cuMemGetInfo, &free_bytes, &total));
    return bytes <= free_bytes ? MC_OK : MC_OUT_OF_MEMORY(err, "GPU", bytes, free_bytes);
}

static mc_status cuda_zero(mc_device *cuda, void *address, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuMemsetD8Async, (cu_address)address, 0, bytes, cuda->stream);
}

static void cuda_release(mc_device *cuda, void *address, size_t bytes) {
    if (!can_enter(cuda)) return;
    mc_driver.cuStreamSynchronize(cuda->stream);
    mc_resource_return(cuda->context, MC_RESOURCE_MEMORY, bytes, address);
}

static mc_status cuda_allocate(mc_device *cuda, size_t bytes, void **out, mc_error *err) {
    MC_TRY(enter(cuda, err));
    cu_address address = (cu_address)mc_resource_take(cuda->context, MC_RESOURCE_MEMORY, bytes);
    cu_result result = address ? CU_SUCCESS : mc_driver.cuMemAlloc(&address, bytes);
    if (result == CU_OUT_OF_MEMORY && mc_gpu_is_shared()) {
        mc_resource_free_memory(cuda->context);
        result = mc_driver.cuMemAlloc(&address, bytes);
    }
    size_t free_bytes = 0, total = 0;
    if (result == CU_OUT_OF_MEMORY && mc_driver.cuMemGetInfo(&free_bytes, &total) == CU_SUCCESS) {
        return MC_OUT_OF_MEMORY(err, "GPU", bytes, free_bytes);
    }
    MC_TRY(mc_driver_check(result, "cuMemAlloc", err));
    mc_status status = cuda_zero(cuda, (void *)address, bytes, err);
    if (status == MC_OK) *out = (void *)address;
    else cuda_release(cuda, (void *)address, bytes);
    return status;
}

static mc_status cuda_copy(mc_device *cuda, void *to, const void *from, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuMemcpyDtoDAsync, (cu_address)to, (cu_address)from, bytes, cuda->stream);
}

static mc_status cuda_upload(mc_device *cuda, void *address, const void *from, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        size_t piece = mc_min_size(bytes - done, STAGING_BYTES);
        memcpy(cuda->pinned->staging, (const char *)from + done, piece);
        MC_TRY(MC_CUDA(err, cuMemcpyHtoDAsync, (cu_address)address + done, cuda->pinned->staging, piece, cuda->stream));
        MC_TRY(wait_for_work(cuda, err));
    }
    return MC_OK;
}

static mc_status cuda_download(mc_device *cuda, void *to, const void *address, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    /* A copy that waited for a kernel on the GPU would hold up other streams' copies behind it. */
    if (mc_gpu_is_shared()) MC_TRY(wait_for_work(cuda, err));
    for (size_t done = 0; done < bytes; done += STAGING_BYTES) {
        size_t piece = mc_min_size(bytes - done, STAGING_BYTES);
        MC_TRY(MC_CUDA(err, cuMemcpyDtoHAsync, cuda->pinned->staging, (cu_address)address + done, piece, cuda->stream));
        MC_TRY(wait_for_work(cuda, err));
        memcpy((char *)to + done, cuda->pinned->staging, piece);
    }
    return MC_OK;
}

/* With memory that is not page-locked, the driver stages these two and may wait, but only for the copies before. */
static mc_status cuda_begin_upload(mc_device *cuda, void *address, const void *from, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuMemcpyHtoDAsync, (cu_address)address, from, bytes, cuda->stream);
}

static mc_status cuda_begin_download(mc_device *cuda, void *to, const void *address, size_t bytes, mc_error *err) {
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuMemcpyDtoHAsync, to, (cu_address)address, bytes, cuda->stream);
}

/* On a shared GPU, locking and unlocking could wait for the kernels of other simulations. */
static bool cuda_pin(mc_device *cuda, void *memory, size_t bytes) {
    return !mc_gpu_is_shared() && can_enter(cuda) && mc_driver.cuMemHostRegister(memory, bytes, 0) == CU_SUCCESS;
}

static void cuda_unpin(mc_device *cuda, void *memory) {
    if (!can_enter(cuda)) return;
    mc_driver.cuStreamSynchronize(cuda->stream);
    mc_driver.cuMemHostUnregister(memory);
}

/* A programmatic edge orders only the starts. Each kernel then waits until the one before it is done and its
 * writes are visible, and as that one waited likewise, so are all earlier ones. */
static mc_status add_node(mc_device *cuda, const cu_kernel_node *kernel, mc_error *err) {
    cu_node *previous = cuda->last_node;
    bool is_plain = previous && (!cuda->overlaps || cuda->is_timed);
    MC_TRY(MC_CUDA(err, cuGraphAddKernelNode, &cuda->last_node, cuda->graph, is_plain ? &previous : NULL, is_plain,
                   kernel));
    if (!previous || is_plain) return MC_OK;
    cu_edge edge = {.from_port = CU_PORT_PROGRAMMATIC, .type = CU_DEPENDENCY_PROGRAMMATIC};
    return MC_CUDA(err, cuGraphAddDependencies, cuda->graph, &previous, &cuda->last_node, &edge, 1);
}

static mc_status submit(mc_device *cuda, const cu_kernel_node *node, mc_error *err) {
    if (cuda->graph) return add_node(cuda, node, err);
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuLaunchKernel, node->function, node->grid[0], 1, 1, node->block[0], 1, 1, node->shared_bytes,
                   cuda->stream, node->arguments, NULL);
}

/* A cooperative launch starts all its blocks together. It is refused if the process has only a part of the GPU, and
 * the kernel then makes do with fewer blocks. */
static mc_status launch_replicas(mc_device *cuda, const cu_kernel_node *node, mc_error *err) {
    MC_TRY(cuda_zero(cuda, (void *)cuda->persistent.exchange, cuda->persistent.exchange_bytes, err));
    for (unsigned blocks = node->grid[0];; blocks = blocks / 2 + 1) {
        cu_result result = mc_driver.cuLaunchCooperativeKernel(node->function, blocks, 1, 1, node->block[0], 1, 1,
                                                               node->shared_bytes, cuda->stream, node->arguments);
        if (result != CU_TOO_MANY_BLOCKS || blocks <= 2)
            return mc_driver_check(result, "cuLaunchCooperativeKernel", err);
        cuda->persistent.max_blocks = (int32_t)blocks / 2 + 1;
    }
}

/* The driver takes a pointer to each argument, and copies the values before it returns. */
static mc_status cuda_launch(mc_device *cuda, const mc_launch *launch, mc_error *err) {
    const mc_kernel *plan = &cuda->program->kernels[launch->kernel];
    for (int32_t i = 0; i < plan->buffer_count; i++) cuda->arguments[i] = (void *)&launch->buffers[plan->buffers[i]];
    cuda->arguments[plan->buffer_count] = (void *)&launch->argument;
    cuda->arguments[plan->buffer_count + 1] = &cuda->persistent.exchange;
    cu_kernel_node node = {.function = cuda->functions[launch->kernel],
                           .grid = {(unsigned)launch->blocks, 1, 1},
                           .block = {(unsigned)plan->threads, 1, 1},
                           .shared_bytes = (unsigned)plan->shared_bytes,
                           .arguments = cuda->arguments};
    return plan->exchange_bytes ? launch_replicas(cuda, &node, err) : submit(cuda, &node, err);
}

/* A kernel that reads the clock disturbs its neighbours less than an event does. */
static mc_status cuda_load_clock(mc_device *cuda, mc_error *err) {
    static const char PTX[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                              ".visible .entry mc_read_clock(.param .u64 out) {\n"
                              "  .reg .u64 address, now;\n"
                              "  mov.u64 now, %globaltimer;\n"
                              "  ld.param.u64 address, [out];\n"
                              "  st.u64 [address], now;\n"
                              "  ret;\n"
                              "}\n";
    if (cuda->clock) return MC_OK;
    MC_TRY(enter(cuda, err));
    if (!cuda->clock_module) MC_TRY(MC_CUDA(err, cuModuleLoadDataEx, &cuda->clock_module, PTX, 0, NULL, NULL));
    return MC_CUDA(err, cuModuleGetFunction, &cuda->clock, cuda->clock_module, "mc_read_clock");
}

static mc_status cuda_read_clock(mc_device *cuda, void *address, mc_error *err) {
    cu_kernel_node node = {
        .function = cuda->clock, .grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = (void *[]){(void *)&address}};
    cuda->is_timed = true;
    return submit(cuda, &node, err);
}

/* A copy, as a memset would be a kernel and could find no free multiprocessor. */
static void cuda_abandon(mc_device *cuda, void *flag) {
    if (!can_enter(cuda)) return;
    mc_driver.cuMemcpyHtoDAsync((cu_address)flag, &cuda->pinned->one, sizeof cuda->pinned->one, cuda->side_stream);
    mc_driver.cuStreamSynchronize(cuda->side_stream);
}

static mc_status cuda_begin_graph(mc_device *cuda, mc_error *err) {
    cu_graph *graph = NULL;
    MC_TRY(enter(cuda, err));
    MC_TRY(MC_CUDA(err, cuGraphCreate, &graph, 0));
    cuda->graph = graph;
    cuda->last_node = NULL;
    cuda->is_timed = false;
    return MC_OK;
}

/* Uploading now spares the first replay that wait. */
static mc_status instantiate(mc_device *cuda, mc_graph **out, mc_error *err) {
    cu_executable *executable = NULL;
    MC_TRY(MC_CUDA(err, cuGraphInstantiateWithFlags, &executable, cuda->graph, 0));
    mc_status status = MC_CUDA(err, cuGraphUpload, executable, cuda->stream);
    if (status == MC_OK) *out = (mc_graph *)executable;
    else mc_driver.cuGraphExecDestroy(executable);
    return status;
}

static mc_status cuda_end_graph(mc_device *cuda, mc_graph **out, mc_error *err) {
    mc_status status = out ? instantiate(cuda, out, err) : MC_OK;
    mc_driver.cuGraphDestroy(cuda->graph);
    cuda->graph = NULL;
    if (!out || status != MC_OK) cuda->overlaps = false; /* the next try has plain edges */
    return status;
}

static mc_status cuda_launch_graph(mc_device *cuda, mc_graph *graph, mc_error *err) {
    MC_TRY(enter(cuda, err));
    return MC_CUDA(err, cuGraphLaunch, (cu_executable *)graph, cuda->stream);
}

static void cuda_destroy_graph(mc_device *device, mc_graph *graph) {
    if (can_enter(device)) mc_driver.cuGraphExecDestroy((cu_executable *)graph);
}

const mc_device_calls mc_cuda_device = {
    .name = "cuda",
    .find = cuda_find,
    .open = cuda_open,
    .close = cuda_close,
    .check_room = cuda_check_room,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .zero = cuda_zero,
    .copy = cuda_copy,
    .upload = cuda_upload,
    .download = cuda_download,
    .begin_upload = cuda_begin_upload,
    .begin_download = cuda_begin_download,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .launch = cuda_launch,
    .max_persistent_blocks = cuda_max_persistent_blocks,
    .abandon = cuda_abandon,
    .begin_graph = cuda_begin_graph,
    .end_graph = cuda_end_graph,
    .launch_graph = cuda_launch_graph,
    .destroy_graph = cuda_destroy_graph,
    .load_clock = cuda_load_clock,
    .read_clock = cuda_read_clock,
};
