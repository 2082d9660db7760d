/* Copies a buffer to the shared memory of a GPU's persistent kernel, and back. All threads of the block take part. */
#include "kernels/algorithms/block_steps.h"

#if MC_IS_GPU
/* Asynchronous copies all wait for global memory together, in mc_await_copies. */
INLINED void mc_copy_to_shared(uint32_t *to, const uint32_t *from, uint32_t bytes, bool is_asynchronous) {
    EACH_OF(i, 0, bytes / 4, MC_FUSED_THREADS) {
        if (is_asynchronous) begin_copy(&to[i], &from[i]);
        else to[i] = from[i];
    }
}

void mc_await_copies(void) { await_copies(); }

INLINED void mc_copy_from_shared(uint32_t *to, const uint32_t *from, uint32_t bytes) {
    EACH_OF(i, 0, bytes / 4, MC_FUSED_THREADS) to[i] = from[i];
}
#endif
