/* The target description of NVIDIA's GPUs, which take PTX. All of the compiler's inline PTX is here. */
#include "codegen/fast_path.h"

/* PTX for one GPU also runs on all later ones. The oldest PTX version for each suits the oldest drivers. */
static const struct {
    int arch;
    const char *processor, *features;
} GPUS[] = {{70, "sm_70", "+ptx70"}, {72, "sm_72", "+ptx70"}, {75, "sm_75", "+ptx70"}, {80, "sm_80", "+ptx70"},
            {86, "sm_86", "+ptx71"}, {87, "sm_87", "+ptx74"}, {89, "sm_89", "+ptx78"}, {90, "sm_90", "+ptx78"}};

static const fast_path *const FAST_PATHS[] = {
    &PERSISTENT_KERNELS, &WORKLISTS,   &WARP_PER_AGENT, &BIT_SLICING, &COARSENING, &TILES,
    &NEIGHBOR_LOOPS,     &PREDICATION, &SPECULATION,    &FAST_MATH,   NULL};

target_description cuda_target(const mc_compile_options *options) {
    int best = 0;
    while (best + 1 < COUNT_OF(GPUS) && GPUS[best + 1].arch <= options->arch) best++;
    return (target_description){
        .triple = "nvptx64-nvidia-cuda",
        .processor = GPUS[best].processor,
        .features = GPUS[best].features,
        .library = "cuda",
        .emits_text = true,
        .caches_annotations = true,
        .is_simt = true,
        .warp_width = 32,
        .cache_bytes = 32 << 20,
        .first_wave_items = 1 << 18,
        .max_local_elements = 2048,
        .max_shared_bytes = (options->arch == 80 || options->arch == 87 ? 163
                             : options->arch >= 90                      ? 227
                                                                        : 96)
                            << 10,
        .copies_asynchronously = options->arch >= 80,
        .overlaps_launches = options->arch >= 90,
        .loads_whole_records = true,
        .global_space = 1,
        .shared_space = 3,
        .kernel_convention = LLVMPTXKernelCallConv,
        .max_threads = {"nvvm.maxntid", "maxntidx"},
        .min_blocks = {"nvvm.minctasm", "minctasm"},
        .barrier = "mc_barrier",
        .exchange_lanes = "llvm.nvvm.shfl.sync.bfly.i32",
        .load_record = {"ld.global.v4.f32 {$0, $1, $2, $3}, [$4];", "=f,=f,=f,=f,l"},
        .test_bit = {"{ .reg .b32 bit; and.b32 bit, $1, $2; setp.ne.b32 $0, bit, 0; }", "=b,r,n"},
        .copysign = {"copysign.f32 $0, $1, $2;", "=f,f,f"},
        .select_real = {"selp.f32 $0, $1, $2, $3;", "=f,f,f,b"},
        .select_integer = {"selp.b32 $0, $1, $2, $3;", "=r,r,r,b"},
        .approximate_divide = "llvm.nvvm.div.approx.ftz.f",
        .approximate_sqrt = "llvm.nvvm.sqrt.approx.ftz.f",
        .permute_bytes = "llvm.nvvm.prmt",
        .sum_of_warp = options->arch >= 80 ? "llvm.nvvm.redux.sync.add" : NULL,
        .max_of_warp = options->arch >= 80 ? "llvm.nvvm.redux.sync.umax" : NULL,
        .defaults = {.unroll = 4,
                     .speculate = true,
                     .tile = true,
                     .prefilter = true,
                     .warp_per_agent = true,
                     .persistent = true,
                     .alternate = true},
        .fast_paths = FAST_PATHS};
}
