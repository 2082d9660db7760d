#include "base/host.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/procfs.h"

/* Below this, asking the kernel costs more than it can save. */
#define MIN_CHECKED_BYTES ((size_t)32 << 20)

int64_t mc_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t mc_fresh_bits(void) {
    uint64_t bits = 0;
    return getentropy(&bits, sizeof bits) == 0 ? bits : (uint64_t)mc_nanoseconds() ^ (uint64_t)getpid() << 40;
}

static size_t quota_cores;
static void read_quota(void) { quota_cores = mc_cgroup_cores(""); }

int32_t mc_core_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t allowed;
    long visible =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    size_t cores = visible < 1 ? 1 : mc_min_size((size_t)visible, quota_cores);
    return cores < 1 ? 1 : (int32_t)mc_min_size(cores, MC_MAX_THREADS);
}

static uint32_t generation;
static void count_fork(void) { generation++; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, count_fork); }
uint32_t mc_fork_generation(void) { return generation; }

/* What a limit such as `ulimit -v` leaves. `label` names what it counts, in /proc/self/status. */
static size_t room_under(int resource, const char *label) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
    size_t kibibytes = mc_procfs_number("/proc/self", "status", label, 0);
    return limit.rlim_cur - (kibibytes == SIZE_MAX ? 0 : mc_min_size(limit.rlim_cur, kibibytes * 1024));
}

size_t mc_host_free_bytes(void) {
    size_t kibibytes = mc_procfs_number("/proc", "meminfo", "MemAvailable:", 0);
    size_t least =
        mc_min_size((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE), mc_cgroup_free_bytes(""));
    if (kibibytes != SIZE_MAX) least = mc_min_size(least, kibibytes * 1024);
    return mc_min_size(least, mc_min_size(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:")));
}

mc_status mc_host_check_room(size_t bytes, mc_error *err) {
    if (bytes < MIN_CHECKED_BYTES) return MC_OK;
    size_t free_bytes = mc_host_free_bytes();
    return bytes <= free_bytes ? MC_OK : MC_OUT_OF_MEMORY(err, "host", bytes, free_bytes);
}

void *mc_host_allocate(size_t count, size_t size, mc_error *err) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
    if (mc_host_check_room(bytes, err) != MC_OK) return NULL;
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory) mc_set_memory_error(err, "host", bytes, mc_host_free_bytes());
    return memory;
}

void *mc_host_map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    /* Ruby turns huge pages off for its process, and without them nearly every random access misses the TLB. */
    bool was_off = prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L) == 1;
    if (was_off) prctl(PR_SET_THP_DISABLE, 0L, 0L, 0L, 0L);
    /* Mapped pages are zero already, but count as free for the next simulation until they are touched. */
    memset(memory, 0, bytes);
    if (was_off) prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
    return memory;
}

void mc_host_unmap(void *memory, size_t bytes) {
    if (memory) munmap(memory, bytes);
}

struct mc_blocks {
    mc_blocks *next;
    max_align_t bytes[];
};

void *mc_blocks_allocate(mc_blocks **list, size_t count, size_t size, mc_error *err) {
    bool overflows = size > 0 && count > (SIZE_MAX - sizeof(mc_blocks)) / size;
    mc_blocks *block = mc_host_allocate(1, overflows ? SIZE_MAX : sizeof *block + count * size, err);
    if (!block) return NULL;
    block->next = *list;
    *list = block;
    return block->bytes;
}

void mc_blocks_free(mc_blocks *list) {
    for (mc_blocks *next; list; list = next) {
        next = list->next;
        free(list);
    }
}
