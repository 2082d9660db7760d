/* The primitives of arch.h for NVIDIA GPUs, in inline PTX and NVVM builtins. cpu.h says what each computes. */
#define MC_IS_GPU 1
#define MC_SHARED __attribute__((address_space(3)))
#define MC_KERNEL __attribute__((nvptx_kernel))

int32_t mc_thread_number(void);
int32_t mc_block_number(void);
int32_t mc_block_count(void);
void mc_barrier(void);
void mc_gather_lanes(void);           /* a barrier for one warp */
bool mc_any_in_block(bool vote);      /* also a barrier */
int32_t mc_count_in_block(bool vote); /* likewise */

/* In a launch whose blocks have that many threads. */
static inline int64_t global_thread(int32_t threads) {
    return (int64_t)__nvvm_read_ptx_sreg_ctaid_x() * threads + __nvvm_read_ptx_sreg_tid_x();
}
static inline int64_t all_threads(int32_t threads) { return (int64_t)__nvvm_read_ptx_sreg_nctaid_x() * threads; }

/* The __atomic builtins would order more than is needed, or not lower at all, depending on the LLVM. */
static inline int32_t mc_fetch_add(int32_t *word, int32_t amount) { return __nvvm_atom_add_gen_i(word, amount); }
static inline void mc_lower_to(uint64_t *word, uint64_t most) {
    __nvvm_atom_min_gen_ull((unsigned long long *)word, most);
}
static inline void mc_raise_to(uint64_t *word, uint64_t least) {
    __nvvm_atom_max_gen_ull((unsigned long long *)word, least);
}
static inline void raise_if_lower(uint64_t *word, uint64_t least) {
    if (*(volatile uint64_t *)word < least) mc_raise_to(word, least);
}
static inline uint32_t set_bits(uint32_t *word, uint32_t bits) {
    return (uint32_t)__nvvm_atom_or_gen_i((int32_t *)word, (int32_t)bits);
}
static inline void mc_add_to(int64_t *word, int64_t amount) { __nvvm_atom_add_gen_ll((long long *)word, amount); }

static inline uint64_t set_if_zero(uint64_t *word, uint64_t value) {
    return (uint64_t)__nvvm_atom_cas_gen_ll((long long *)word, 0, (long long)value);
}
static inline void raise_narrow(int32_t *word, int32_t least) {
    if (*(volatile int32_t *)word < least) __nvvm_atom_max_gen_i(word, least);
}

static inline uint32_t compare_and_swap(uint32_t *word, uint32_t expected, uint32_t value) {
    return (uint32_t)__nvvm_atom_cas_gen_i((int32_t *)word, (int32_t)expected, (int32_t)value);
}

static inline uint32_t exchange(uint32_t *word, uint32_t value) {
    return (uint32_t)__nvvm_atom_xchg_gen_i((int32_t *)word, (int32_t)value);
}
static inline void release_store(int32_t *word, int32_t value) {
    __asm__ volatile("st.release.gpu.s32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

static inline int32_t mc_arrive(volatile int32_t *word) {
    int32_t before;
    __asm__ volatile("atom.acq_rel.gpu.add.s32 %0, [%1], 1;" : "=r"(before) : "l"(word) : "memory");
    return before;
}

/* Waits until mc_arrive has counted that many, and then sees all that they have written. */
static inline void await_arrivals(volatile int32_t *word, int32_t count) {
    while (*word < count) __asm__ volatile("nanosleep.u32 %0;" ::"n"(100));
    __asm__ volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(count) : "l"(word) : "memory");
}

/* For words of global memory that other blocks use meanwhile. Each of the two is read or written whole. */
static inline void load_two(const uint64_t *from, uint64_t *first, uint64_t *second) {
    __asm__ volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(*first), "=l"(*second) : "l"(from));
}
static inline void store_two(uint64_t *to, uint64_t first, uint64_t second) {
    __asm__ volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(first), "l"(second));
}
static inline void fence(void) { __asm__ volatile("fence.acq_rel.gpu;" ::: "memory"); }

/* From sm_80: copies a word from global to shared memory, and waits for all such copies of this thread. */
static inline void begin_copy(uint32_t *to, const uint32_t *from) {
    __asm__ volatile("{ .reg .u64 to, from; cvta.to.shared.u64 to, %0; cvta.to.global.u64 from, %1;"
                     " cp.async.ca.shared.global [to], [from], 4; }" ::"l"(to),
                     "l"(from)
                     : "memory");
}
static inline void await_copies(void) { __asm__ volatile("cp.async.wait_all;" ::: "memory"); }

/* A lock that a whole block holds. It counts the block's threads, and each of them releases its own share. */
static inline bool try_lock(volatile int32_t *lock) {
    int32_t before, threads = __nvvm_read_ptx_sreg_ntid_x();
    __asm__ volatile("atom.acquire.gpu.cas.b32 %0, [%1], 0, %2;" : "=r"(before) : "l"(lock), "r"(threads) : "memory");
    return before == 0;
}
static inline void unlock(int32_t *lock) {
    __asm__ volatile("red.release.gpu.add.s32 [%0], -1;" ::"l"(lock) : "memory");
}
static inline void sleep_briefly(void) { __asm__ volatile("nanosleep.u32 %0;" ::"n"(2000)); }

/* Warp shuffles: the value that another lane holds. */
static inline uint32_t from_lane(uint32_t value, int32_t lane) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32(~0U, (int32_t)value, lane, 31);
}
static inline uint32_t from_lower_lane(uint32_t value, int32_t distance) {
    return (uint32_t)__nvvm_shfl_sync_up_i32(~0U, (int32_t)value, distance, 0);
}

/* Masks of lanes: those that vote true, and those below this one. */
static inline uint32_t lanes_where(bool vote) { return __nvvm_vote_ballot_sync(~0U, vote); }
static inline uint32_t lower_lanes(void) { return (uint32_t)__nvvm_read_ptx_sreg_lanemask_lt(); }

static inline float approximate_rsqrt(float x) { return __nvvm_rsqrt_approx_ftz_f(x); }
static inline float approximate_inverse(float x) { return __nvvm_rcp_approx_ftz_f(x); }

/* Of doubles: to about 20 bits, and for the last to about one ulp. */
static inline double estimate_inverse(double x) { return __nvvm_rcp_approx_ftz_d(x); }
static inline double estimate_rsqrt(double x) {
    __asm__("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}
static inline double refined_rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }

/* LLVM would use 64-bit integer operations. */
static inline double from_halves(uint32_t upper, uint32_t lower) {
    double x;
    __asm__("mov.b64 %0, {%1, %2};" : "=d"(x) : "r"(lower), "r"(upper));
    return x;
}

/* Given the portable form, LLVM widens all of Philox to 64-bit operations, which cost a GPU half as much again. */
static inline uint32_t high_word(uint32_t a, uint32_t b) {
#if __has_builtin(__nvvm_mulhi_ui)
    return __nvvm_mulhi_ui(a, b);
#else
    return (uint32_t)((uint64_t)a * b >> 32);
#endif
}

static inline uint32_t shifted_left(uint32_t bits, uint32_t count) {
    __asm__("shl.b32 %0, %0, %1;" : "+r"(bits) : "r"(count));
    return bits;
}

static inline uint32_t highest_bit(uint32_t bits) {
    __asm__("bfind.u32 %0, %1;" : "=r"(bits) : "r"(bits));
    return bits;
}

static inline uint32_t shift_in_is_near(uint32_t mask, uint32_t offset, int32_t limit) {
    int32_t excess = -limit;
    __asm__("dp4a.s32.s32 %0, %1, %1, %0;" : "+r"(excess) : "r"(offset));
    __asm__("shf.l.wrap.b32 %0, %1, %0, 1;" : "+r"(mask) : "r"(excess));
    return mask;
}

/* LLVM would split a vector that is only taken apart into four loads. It is not for a kernel that may be fused, whose
 * buffers may then lie in shared memory. */
static inline uint32x4 load_four(const uint32x4 *from) {
    uint32_t a, b, c, d;
    __asm__ volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(from));
    return (uint32x4){a, b, c, d};
}

static inline void prefetch(const void *address) { (void)address; }
static inline void fetch_ahead(const void *address) { (void)address; }

#ifdef MC_DEFINE_ARCH_CALLS
int32_t mc_thread_number(void) { return __nvvm_read_ptx_sreg_tid_x(); }
int32_t mc_block_number(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
int32_t mc_block_count(void) { return __nvvm_read_ptx_sreg_nctaid_x(); }
void mc_barrier(void) { __asm__ volatile("bar.sync 0;" ::: "memory"); }

/* From sm_90 a kernel is set up while the one before it still runs, and waits here for that one's results. */
uint32_t mc_await_halt(const mc_control *control) {
    uint32_t halt;
    __asm__ volatile("griddepcontrol.wait; griddepcontrol.launch_dependents; ld.u32 %0, [%1];"
                     : "=r"(halt)
                     : "l"(&control->halt)
                     : "memory");
    return halt;
}

int32_t mc_count_in_block(bool vote) {
    int32_t votes;
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
                     : "=r"(votes)
                     : "r"((int32_t)vote)
                     : "memory");
    return votes;
}

bool mc_any_in_block(bool vote) {
    int32_t any;
    __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.or.pred p, 0, p; selp.s32 %0, 1, 0, p; }"
                     : "=r"(any)
                     : "r"((int32_t)vote)
                     : "memory");
    return any;
}

uint32_t mc_present_lanes(void) {
    uint32_t lanes;
    __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}

bool mc_any_lane(uint32_t lanes, bool vote) { return __nvvm_vote_any_sync(lanes, vote); }
void mc_gather_lanes(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

/* Gives those that join consecutive places from `length` on, in the order of their lanes. For a whole warp. */
uint32_t mc_line_up(uint32_t *length, bool joins) {
    uint32_t joining = lanes_where(joins);
    uint32_t place = *length + (uint32_t)__builtin_popcount(joining & lower_lanes());
    *length += (uint32_t)__builtin_popcount(joining);
    return place;
}

uint64_t mc_from_lane(uint64_t value, int32_t lane) {
    uint32_t low = from_lane((uint32_t)value, lane);
    return (uint64_t)from_lane((uint32_t)(value >> 32), lane) << 32 | low;
}
#endif
