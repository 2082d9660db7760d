/* The part of the CUDA Driver API that we call, declared here so that building needs no CUDA toolkit. */
#ifndef MC_DRIVER_H
#define MC_DRIVER_H

#include "mascuda_runtime.h"

typedef int cu_result;
typedef unsigned long long cu_address;
typedef struct cu_context cu_context;
typedef struct cu_stream cu_stream;
typedef struct cu_module cu_module;
typedef struct cu_function cu_function;
typedef struct cu_graph cu_graph;
typedef struct cu_node cu_node;
typedef struct cu_executable cu_executable;

enum { CU_SUCCESS = 0, CU_OUT_OF_MEMORY = 2, CU_NO_DEVICE = 100, CU_UNSUPPORTED_PTX_VERSION = 222 };
enum { CU_DEVICE_UNAVAILABLE = 46, CU_NOT_READY = 600, CU_LAUNCH_TIMEOUT = 702, CU_TOO_MANY_BLOCKS = 720 };
enum { CU_MULTIPROCESSORS = 16, CU_KERNEL_TIMEOUT = 17, CU_CAPABILITY_MAJOR = 75, CU_CAPABILITY_MINOR = 76 };
enum { CU_COOPERATIVE_LAUNCH = 95 };
enum { CU_MAX_DYNAMIC_SHARED_BYTES = 8 };
enum { CU_JIT_ERROR_LOG = 5, CU_JIT_ERROR_LOG_BYTES = 6, CU_JIT_SPLIT_COMPILE = 34 };
enum { CU_STREAM_NON_BLOCKING = 1 };

/* CUDA_KERNEL_NODE_PARAMS_v1, which cuGraphAddKernelNode takes under its name without a suffix. */
typedef struct {
    cu_function *function;
    unsigned grid[3], block[3], shared_bytes;
    void **arguments, **extra;
} cu_kernel_node;

/* CUgraphEdgeData. */
typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} cu_edge;
enum { CU_PORT_PROGRAMMATIC = 1, CU_DEPENDENCY_PROGRAMMATIC = 1 };

/* Name, the suffix of its symbol, parameters. All are in every driver from CUDA 11.4 on. */
// clang-format off
#define MC_DRIVER_CALLS(X) \
    X(cuInit, "", (unsigned flags)) \
    X(cuGetErrorName, "", (cu_result result, const char **out)) \
    X(cuGetErrorString, "", (cu_result result, const char **out)) \
    X(cuDeviceGetCount, "", (int *out)) \
    X(cuDeviceGet, "", (int *out, int ordinal)) \
    X(cuDeviceGetName, "", (char *out, int bytes, int device)) \
    X(cuDeviceGetAttribute, "", (int *out, int attribute, int device)) \
    X(cuDeviceTotalMem, "_v2", (size_t *out, int device)) \
    X(cuDevicePrimaryCtxRetain, "", (cu_context **out, int device)) \
    X(cuCtxSetCurrent, "", (cu_context *context)) \
    X(cuStreamCreate, "", (cu_stream **out, unsigned flags)) \
    X(cuStreamSynchronize, "", (cu_stream *stream)) \
    X(cuStreamQuery, "", (cu_stream *stream)) \
    X(cuStreamDestroy, "_v2", (cu_stream *stream)) \
    X(cuMemGetInfo, "_v2", (size_t *free_bytes, size_t *total_bytes)) \
    X(cuMemAlloc, "_v2", (cu_address *out, size_t bytes)) \
    X(cuMemFree, "_v2", (cu_address address)) \
    X(cuMemAllocHost, "_v2", (void **out, size_t bytes)) \
    X(cuMemFreeHost, "", (void *memory)) \
    X(cuMemHostRegister, "_v2", (void *memory, size_t bytes, unsigned flags)) \
    X(cuMemHostUnregister, "", (void *memory)) \
    X(cuMemsetD8Async, "", (cu_address address, unsigned char value, size_t bytes, cu_stream *stream)) \
    X(cuMemcpyHtoDAsync, "_v2", (cu_address to, const void *from, size_t bytes, cu_stream *stream)) \
    X(cuMemcpyDtoHAsync, "_v2", (void *to, cu_address from, size_t bytes, cu_stream *stream)) \
    X(cuMemcpyDtoDAsync, "_v2", (cu_address to, cu_address from, size_t bytes, cu_stream *stream)) \
    X(cuModuleLoadDataEx, "", (cu_module **out, const void *ptx, unsigned count, int *options, void **values)) \
    X(cuModuleGetFunction, "", (cu_function **out, cu_module *module, const char *name)) \
    X(cuModuleUnload, "", (cu_module *module)) \
    X(cuLaunchKernel, "", (cu_function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
                           unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
                           cu_stream *stream, void **arguments, void **extra)) \
    X(cuLaunchCooperativeKernel, "", (cu_function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
                                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
                                      cu_stream *stream, void **arguments)) \
    X(cuFuncSetAttribute, "", (cu_function *function, int attribute, int value)) \
    X(cuGraphCreate, "", (cu_graph **out, unsigned flags)) \
    X(cuGraphAddKernelNode, "", (cu_node **out, cu_graph *graph, cu_node *const *after, size_t after_count, \
                                 const cu_kernel_node *kernel)) \
    X(cuGraphDestroy, "", (cu_graph *graph)) \
    X(cuGraphInstantiateWithFlags, "", (cu_executable **out, cu_graph *graph, unsigned long long flags)) \
    X(cuGraphUpload, "", (cu_executable *executable, cu_stream *stream)) \
    X(cuGraphLaunch, "", (cu_executable *executable, cu_stream *stream)) \
    X(cuGraphExecDestroy, "", (cu_executable *executable))
// clang-format on

#define MC_DECLARE_CALL(name, suffix, parameters) cu_result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    int version; /* 13000 for CUDA 13.0 */
    MC_DRIVER_CALLS(MC_DECLARE_CALL)
    /* Its _v2 form; NULL before CUDA 12.3. */
    cu_result (*cuGraphAddDependencies)(cu_graph *graph, cu_node *const *from, cu_node *const *to, const cu_edge *edges,
                                        size_t count);
} mc_driver_calls;

/* Filled once mc_driver_ready has succeeded. */
extern mc_driver_calls mc_driver;

/* Loads the driver on first use. Fails in the child of a process that has used it. */
mc_status mc_driver_ready(mc_error *err);
/* A GPU's primary context. It is kept until the process ends, as making one takes 0.1 to 0.4 seconds. */
mc_status mc_driver_context(int32_t device, cu_context **out, mc_error *err);
/* Makes that context the calling thread's. mc_driver_check then knows which GPU a failure belongs to. */
mc_status mc_driver_enter(int32_t device, mc_error *err);
/* The side stream carries the order to abandon a step. It is made before any kernel runs, as making a stream can wait
 * for running kernels. A GPU has few queues for streams, so all its simulations share one. The GPU must be entered. */
mc_status mc_side_stream_borrow(int32_t device, cu_stream **out, mc_error *err);
void mc_side_stream_return(int32_t device);
/* MC_OK, or an error that says what was being done. */
mc_status mc_driver_check(cu_result result, const char *action, mc_error *err);

#define MC_CUDA(err, name, ...) mc_driver_check(mc_driver.name(__VA_ARGS__), #name, err)

#endif
