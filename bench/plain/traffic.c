/* examples/traffic.rb, on a ring of five cells for each car. A car finds its leader by a stored index. */
#include "draws.h"
#include "harness.h"

#include <string.h>

#define DRIVE_STREAM 0x348F05DAF85ABB3EU

static const float SLOWDOWN = 0.25F;

enum { VMAX = 5, CELLS_PER_CAR = 5, BATCH = 256, LEAST_FOR_THREADS = 2048 };

typedef struct {
    int count, length, steps;
    int *position, *next_position, *speed, *leader;
} ring;

static void *create(int count) {
    ring *r = allocate(1, sizeof *r);
    r->count = count;
    r->length = CELLS_PER_CAR * count;
    r->position = allocate(count, sizeof(int));
    r->next_position = allocate(count, sizeof(int));
    r->speed = allocate(count, sizeof(int));
    r->leader = allocate(count, sizeof(int));
    for (int id = 0; id < count; id++) r->position[id] = id * CELLS_PER_CAR, r->leader[id] = (id + 1) % count;
    return r;
}

/* The leaders are read in a loop of their own: a compiler that will not gather still vectorises the other. */
static void drive(const ring *r, int first, int count) {
    const int *restrict positions = r->position, *restrict leader = r->leader + first;
    const int *restrict position = positions + first;
    int *restrict next_position = r->next_position + first, *restrict speed = r->speed + first;
    int length = r->length, step = r->steps, ahead[BATCH];
    uint32_t draws[BATCH];
    first_draws(DRIVE_STREAM, first, step, BATCH, draws);
    for (int k = 0; k < count; k++) ahead[k] = positions[leader[k]];
#pragma omp simd
    for (int k = 0; k < count; k++) {
        int gap = ahead[k] - position[k] - 1;
        gap += gap < 0 ? length : 0;
        int v = least(least(speed[k] + 1, VMAX), gap);
        v -= (v > 0) & chance(draws[k], SLOWDOWN);
        int reached = position[k] + v;
        speed[k] = v;
        next_position[k] = reached - (reached >= length ? length : 0);
    }
}

static void step(void *world) {
    ring *r = world;
#pragma omp parallel for num_threads(threads) schedule(static) if (r->count >= LEAST_FOR_THREADS)
    for (int first = 0; first < r->count; first += BATCH) drive(r, first, least(BATCH, r->count - first));
    int *old = r->position;
    r->position = r->next_position, r->next_position = old;
    r->steps++;
}

static double flow(const void *world) {
    const ring *r = world;
    double speeds = 0;
    for (int id = 0; id < r->count; id++) speeds += r->speed[id];
    return speeds / r->length;
}

static void check(void) {
    enum { COUNT = LEAST_FOR_THREADS + 77, LENGTH = CELLS_PER_CAR * COUNT };
    ring *r = create(COUNT);
    int position[COUNT], speed[COUNT];
    for (int turn = 0; turn < 50; turn++) {
        memcpy(position, r->position, sizeof position);
        memcpy(speed, r->speed, sizeof speed);
        step(r);
        for (int id = 0; id < COUNT; id++) {
            int gap = (position[(id + 1) % COUNT] - position[id] - 1 + LENGTH) % LENGTH;
            int v = least(least(speed[id] + 1, VMAX), gap);
            if (v > 0 && unit(draw_of(DRIVE_STREAM, id, turn, 0)) < SLOWDOWN) v--;
            require(r->speed[id] == v && r->position[id] == (position[id] + v) % LENGTH,
                    "a car differs from the reference");
        }
    }
}

int main(int argc, char **argv) {
    return benchmark(&(model){"traffic", "flow", 1, 400000000, 1000, create, step, flow, check}, argc, argv);
}
