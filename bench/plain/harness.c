#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

enum { RUNS = 3, FRESH_RUNS = 21, CACHE_LINE = 64, MOST_BLOCKS = 64, MOST_THREADS = 1024, MOST_STEPS = 100000000 };
enum { HUGE_PAGE = 2 << 20 };

int threads = 1;

static void *blocks[MOST_BLOCKS];
static size_t block_count;

void require(bool holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "error: %s\n", problem);
    exit(1);
}

/* Each array starts a few lines later than the last, so that large ones do not compete for the same cache sets. */
void *allocate(size_t count, size_t size) {
    require(block_count < MOST_BLOCKS, "too many arrays");
    size_t skew = block_count * 5 * CACHE_LINE, bytes = skew + ((count + LANES) * size / CACHE_LINE + 1) * CACHE_LINE;
    bool is_large = bytes >= HUGE_PAGE;
    if (is_large) bytes += HUGE_PAGE - bytes % HUGE_PAGE;
    char *block = aligned_alloc(is_large ? HUGE_PAGE : CACHE_LINE, bytes);
    require(block, "out of memory");
    /* MasCUDA's large buffers have huge pages too. A child of Ruby starts with those turned off. */
    prctl(PR_SET_THP_DISABLE, 0L, 0L, 0L, 0L);
    if (is_large) madvise(block, bytes, MADV_HUGEPAGE);
    blocks[block_count++] = memset(block, 0, bytes);
    return block + skew;
}

static void free_world(void) {
    while (block_count > 0) free(blocks[--block_count]);
}

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *figures, int count) {
    qsort(figures, count, sizeof *figures, by_value);
    return figures[count / 2];
}

/* 0 if the text is no number in the range. */
static int number(const char *text, int low, int high) {
    char *end;
    long value = strtol(text, &end, 10);
    return !*end && value >= low && value <= high ? (int)value : 0;
}

int benchmark(const model *m, int argc, char **argv) {
    bool complete = argc == 3 || argc == 4;
    int size = complete ? number(argv[1], m->least_size, m->most_size) : 0;
    int steps = argc == 4 ? number(argv[3], 1, MOST_STEPS) : m->usual_steps;
    threads = complete ? number(argv[2], 1, MOST_THREADS) : 0;
    if (!size || !threads || !steps) {
        fprintf(stderr, "usage: %s SIZE THREADS [STEPS], with a size of %d to %d\n", m->name, m->least_size,
                m->most_size);
        return 2;
    }
    if (m->check) m->check();
    free_world();

    double wall[RUNS], processor[RUNS], metric = 0;
    for (int run = 0; run < RUNS; run++) {
        void *world = m->create(size);
        m->step(world);
        double wall_start = milliseconds(CLOCK_MONOTONIC), processor_start = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
        for (int step = 0; step < steps; step++) m->step(world);
        wall[run] = (milliseconds(CLOCK_MONOTONIC) - wall_start) / steps;
        processor[run] = (milliseconds(CLOCK_PROCESS_CPUTIME_ID) - processor_start) / steps;
        metric = m->metric(world);
        free_world();
    }
    printf("%s %d, %d threads, %d steps: %.6f ms/step (%.6f of processor time), %s %.12g\n", m->name, size, threads,
           steps, median(wall, RUNS), median(processor, RUNS), m->metric_name, metric);
    return 0;
}

int benchmark_turns(const model *m, int argc, char **argv) {
    int size = argc == 4 ? number(argv[1], m->least_size, m->most_size) : 0;
    int steps = size ? number(argv[2], 1, MOST_STEPS) : 0, warm_up = size ? number(argv[3], 1, MOST_STEPS) : 0;
    if (!steps || (!warm_up && strcmp(argv[3], "0"))) {
        fprintf(stderr, "usage: %s SIZE STEPS WARM_UP, with a size of %d to %d\n", m->name, m->least_size,
                m->most_size);
        return 2;
    }
    int runs = warm_up ? RUNS : FRESH_RUNS;
    double wall[FRESH_RUNS];
    void *world = NULL;
    for (int run = 0; run < runs; run++) {
        if (run == 0 || !warm_up) {
            free_world();
            world = m->create(size);
            for (int step = 0; step < warm_up; step++) m->step(world);
        }
        double start = milliseconds(CLOCK_MONOTONIC);
        for (int step = 0; step < steps; step++) m->step(world);
        wall[run] = (milliseconds(CLOCK_MONOTONIC) - start) / steps;
    }
    printf("%s %d, %d steps: %.6f ms/step, %s %.12g\n", m->name, size, steps, median(wall, runs), m->metric_name,
           m->metric(world));
    free_world();
    return 0;
}
