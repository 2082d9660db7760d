/* examples/nbody.rb. */
#include "draws.h"
#include "harness.h"

#include <math.h>
#include <string.h>

#define SETUP_STREAM 0x67C7A83F893D02D0U

static const float DT = 0.001F, SOFTENING = 0.01F;

enum { X, Y, Z, AXES };

typedef struct {
    int count;
    float *pos[AXES], *next_pos[AXES], *vel[AXES], *mass;
} cluster;

static void *create(int count) {
    cluster *c = allocate(1, sizeof *c);
    c->count = count;
    c->mass = allocate(count, sizeof(float));
    for (int id = 0; id < count; id++) c->mass[id] = 1.0F / count;
    for (int axis = X; axis < AXES; axis++) {
        c->pos[axis] = allocate(count, sizeof(float));
        c->next_pos[axis] = allocate(count, sizeof(float));
        c->vel[axis] = allocate(count, sizeof(float));
        for (int id = 0; id < count; id++) c->pos[axis][id] = unit(draw_of(SETUP_STREAM, id, 0, axis));
    }
    return c;
}

/* Moves LANES bodies, which share the loads of each other body. A body's pull on itself is zero. */
static void fall(const cluster *c, int first) {
    const float *xs = c->pos[X], *ys = c->pos[Y], *zs = c->pos[Z];
    float pull[AXES][LANES] = {0};
    for (int other = 0; other < c->count; other++) {
        float x = xs[other], y = ys[other], z = zs[other], mass = c->mass[other];
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float dx = x - xs[first + lane], dy = y - ys[first + lane], dz = z - zs[first + lane];
            float r2 = SOFTENING + dx * dx + dy * dy + dz * dz, scale = mass / (r2 * sqrtf(r2));
            pull[X][lane] += dx * scale, pull[Y][lane] += dy * scale, pull[Z][lane] += dz * scale;
        }
    }
    for (int axis = X; axis < AXES; axis++)
        for (int id = first; id < least(first + LANES, c->count); id++) {
            c->vel[axis][id] += pull[axis][id - first] * DT;
            c->next_pos[axis][id] = c->pos[axis][id] + c->vel[axis][id] * DT;
        }
}

static void step(void *world) {
    cluster *c = world;
#pragma omp parallel for num_threads(threads) schedule(guided)
    for (int first = 0; first < c->count; first += LANES) fall(c, first);
    for (int axis = X; axis < AXES; axis++) {
        float *old = c->pos[axis];
        c->pos[axis] = c->next_pos[axis], c->next_pos[axis] = old;
    }
}

static double kinetic(const void *world) {
    const cluster *c = world;
    double energy = 0;
    for (int axis = X; axis < AXES; axis++)
        for (int id = 0; id < c->count; id++) energy += 0.5 * c->mass[id] * c->vel[axis][id] * c->vel[axis][id];
    return energy;
}

static void check(void) {
    enum { COUNT = 301 };
    cluster *c = create(COUNT);
    step(c);
    float pos[AXES][COUNT], vel[AXES][COUNT];
    for (int axis = X; axis < AXES; axis++) {
        memcpy(pos[axis], c->pos[axis], sizeof *pos);
        memcpy(vel[axis], c->vel[axis], sizeof *vel);
    }
    step(c);
    for (int id = 0; id < COUNT; id++) {
        double pull[AXES] = {0};
        for (int other = 0; other < COUNT; other++) {
            if (other == id) continue;
            double r2 = SOFTENING;
            for (int axis = X; axis < AXES; axis++) r2 += pow(pos[axis][other] - pos[axis][id], 2);
            for (int axis = X; axis < AXES; axis++)
                pull[axis] += (pos[axis][other] - pos[axis][id]) / (COUNT * r2 * sqrt(r2));
        }
        for (int axis = X; axis < AXES; axis++) {
            double v = vel[axis][id] + pull[axis] * DT;
            require(fabs(c->vel[axis][id] - v) < 2e-8 && fabs(c->pos[axis][id] - (pos[axis][id] + v * DT)) < 1e-7,
                    "a body differs from the brute-force reference");
        }
    }
}

int main(int argc, char **argv) {
    return benchmark(&(model){"nbody", "kinetic", 1, 16000000, 10, create, step, kinetic, check}, argc, argv);
}
