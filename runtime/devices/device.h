/* The interface of a device: what the local engine needs from a GPU or a CPU. A new device is one file that defines
 * an mc_device_calls, and a row in MC_DEVICES. A simulation opens a device for each program that it has loaded. Those
 * share their memory, and it uses one at a time.
 *
 * Work is done in the order in which it is asked for. `zero`, `copy`, `launch` and `launch_graph` may return before it
 * is done; an upload or download waits for everything before it. Addresses mean nothing on the host. */
#ifndef MC_DEVICE_H
#define MC_DEVICE_H

#include "mascuda_runtime.h"

typedef struct mc_device mc_device; /* each device defines it for itself */
typedef struct mc_graph mc_graph;

typedef struct {
    int32_t kernel, blocks, argument;
    void *const *buffers; /* the address of every buffer of the program */
} mc_launch;

typedef struct {
    const char *name; /* as in `backend=cuda` */
    /* Whether the host may read its memory after all, and every call is done when it returns. */
    bool is_host;

    /* NULL on the host. Finds and opens the device with that number, or with MC_NONE the first usable one. On failure,
     * `may_fall_back` says whether the machine simply has none, as against a wrong number or a busy device. */
    mc_status (*find)(int32_t number, mc_gpu *out, bool *may_fall_back, mc_error *err);

    /* Loads the program's code. Pair with `close`, once memory and graphs are given back. */
    mc_status (*open)(const mc_program *program, const mc_sim_options *options, mc_device **out, mc_error *err);
    void (*close)(mc_device *device);

    /* Lets a set of buffers be refused as a whole. */
    mc_status (*check_room)(mc_device *device, size_t bytes, mc_error *err);
    /* Zeroed, and aligned to 256 bytes. */
    mc_status (*allocate)(mc_device *device, size_t bytes, void **out, mc_error *err);
    void (*release)(mc_device *device, void *address, size_t bytes);
    mc_status (*zero)(mc_device *device, void *address, size_t bytes, mc_error *err);
    mc_status (*copy)(mc_device *device, void *to, const void *from, size_t bytes, mc_error *err);
    mc_status (*upload)(mc_device *device, void *address, const void *from, size_t bytes, mc_error *err);
    mc_status (*download)(mc_device *device, void *to, const void *address, size_t bytes, mc_error *err);

    /* Copies that may return before they are done, and need the host's memory until then. The device must have
     * nothing else to do but such copies. */
    mc_status (*begin_upload)(mc_device *device, void *address, const void *from, size_t bytes, mc_error *err);
    mc_status (*begin_download)(mc_device *device, void *to, const void *address, size_t bytes, mc_error *err);
    /* NULL on the host. Tries to page-lock whole pages, which makes those copies faster. On true, pair with `unpin`,
     * which waits for them. */
    bool (*pin)(mc_device *device, void *memory, size_t bytes);
    void (*unpin)(mc_device *device, void *memory);

    mc_status (*launch)(mc_device *device, const mc_launch *launch, mc_error *err);
    /* NULL on the host. How many blocks of the program's persistent kernel a launch may have now, which may be 0. */
    int32_t (*max_persistent_blocks)(mc_device *device);
    /* From any thread: sets the uint32_t at `flag` without waiting for kernels. */
    void (*abandon)(mc_device *device, void *flag);

    /* NULL where launches cost too little to be worth a graph: a sequence of launches that is sent as one.
     * Between the first two calls, launches are added to the graph instead of run; a NULL `out` throws them away. */
    mc_status (*begin_graph)(mc_device *device, mc_error *err);
    mc_status (*end_graph)(mc_device *device, mc_graph **out, mc_error *err);
    mc_status (*launch_graph)(mc_device *device, mc_graph *graph, mc_error *err);
    /* Launches of it that are under way go on. */
    void (*destroy_graph)(mc_device *device, mc_graph *graph);

    /* NULL on the host, or where kernels cannot be timed. `load_clock` comes first. `read_clock` is launched like a
     * kernel, overlaps with none, and stores the device's nanoseconds as an int64_t. */
    mc_status (*load_clock)(mc_device *device, mc_error *err);
    mc_status (*read_clock)(mc_device *device, void *address, mc_error *err);
} mc_device_calls;

/* By mc_target. */
extern const mc_device_calls *const MC_DEVICES[MC_TARGET_COUNT];

/* The target whose device has that name, or MC_NONE. */
int32_t mc_target_named(const char *name);

static inline size_t mc_max_arguments(const mc_program *program) {
    int32_t most = 0;
    for (int32_t i = 0; i < program->kernel_count; i++) {
        if (program->kernels[i].buffer_count > most) most = program->kernels[i].buffer_count;
    }
    return (size_t)most;
}

#endif
