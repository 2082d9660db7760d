#include "host.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "error.h"

/* Below this, asking the kernel costs more than it can save. */
#define SMALLEST_CHECKED_BYTES ((size_t)32 << 20)

int64_t mc_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t mc_fresh_bits(void) {
    uint64_t bits = 0;
    return getentropy(&bits, sizeof bits) == 0 ? bits : (uint64_t)mc_nanoseconds() ^ (uint64_t)getpid() << 40;
}

int32_t mc_core_count(void) {
    cpu_set_t allowed;
    long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    if (cores > MC_MAX_THREADS) return MC_MAX_THREADS;
    return cores < 1 ? 1 : (int32_t)cores;
}

static uint32_t generation;
static void count_fork(void) { generation++; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, count_fork); }
uint32_t mc_fork_generation(void) { return generation; }

/* The number on the first line that starts with `label`, or SIZE_MAX. */
static size_t number_in(const char *path, const char *label) {
    FILE *file = fopen(path, "re");
    if (!file) return SIZE_MAX;
    size_t number = SIZE_MAX, skipped = strlen(label);
    char line[256];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, skipped) != 0) continue;
        char *end = NULL;
        size_t parsed = strtoull(line + skipped, &end, 10);
        if (end != line + skipped) number = parsed;
        break;
    }
    fclose(file);
    return number;
}

/* What a container's limit leaves, not counting file pages, which the kernel can drop. */
static size_t room_under(const char *limit_path, const char *usage_path, const char *usage_label) {
    size_t limit = number_in(limit_path, ""), used = number_in(usage_path, usage_label);
    if (limit == SIZE_MAX || used == SIZE_MAX) return limit;
    return used < limit ? limit - used : 0;
}

size_t mc_host_free_bytes(void) {
    size_t kibibytes = number_in("/proc/meminfo", "MemAvailable:");
    const size_t bounds[] = {
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
        kibibytes == SIZE_MAX ? SIZE_MAX : kibibytes * 1024,
        room_under("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon "),
        room_under("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "total_rss "),
    };
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++) least = bounds[i] < least ? bounds[i] : least;
    return least;
}

mc_status mc_host_check_room(size_t bytes, mc_error *err) {
    if (bytes < SMALLEST_CHECKED_BYTES) return MC_OK;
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
