/* examples/circles.rb, with its mean drift found in every step. */
#include "cell_list.h"
#include "draws.h"
#include "harness.h"

#include <math.h>
#include <string.h>

#define PLACEMENT_STREAM 0x72EBA6CECCD61FEFU

static const float RADIUS = 2, STRENGTH = 0.05F, PHASE = 3.141F * -2;

enum { X, Y, Z, AXES };
enum { COLUMNS_IN_REACH = 4, BATCH = 256 };

typedef struct {
    int count, layers;
    float side, highest, layers_per_unit, columns_per_unit;
    float *moved[AXES], *sorted[AXES], *drift;
    double mean_drift;
    cell_list cells;
} cube;

typedef struct {
    float x[LANES], y[LANES], z[LANES], seen[LANES];
} sums;

static inline int layer_at(const cube *c, float y) { return least((int)(y * c->layers_per_unit), c->layers - 1); }

static inline int column_at(const cube *c, float x) {
    return least((int)(x * c->columns_per_unit), c->cells.columns - 1);
}

static inline void place(const cube *c, int i, float x, float y, float z) {
    c->moved[X][i] = x, c->moved[Y][i] = y, c->moved[Z][i] = z;
    c->cells.row[i] = layer_at(c, z) * c->layers + layer_at(c, y);
    c->cells.column[i] = column_at(c, x);
}

static inline float clamp(float x, float highest) {
    x = x > 0 ? x : 0;
    return x < highest ? x : highest;
}

/* A call to sinf would keep the loop around it from being vectorised. This takes off the nearest multiple of pi
 * and sums the Taylor series, which is right to 2e-7 for the few turns that are needed. */
static inline float sine(float x) {
    float half_turns = rintf(x * (float)M_1_PI);
    float r = x - half_turns * 3.140625F - half_turns * (float)(M_PI - 3.140625), s = r * r;
    float series = -1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880 - s * (1.0F / 39916800))));
    float value = r + r * s * series;
    return (int)half_turns & 1 ? -value : value;
}

static void *create(int count) {
    cube *c = allocate(1, sizeof *c);
    c->count = count;
    c->side = (float)floor(cbrt(count + 0.5));
    c->highest = nextafterf(c->side, 0);
    /* Cells are a little oversized, so that rounding cannot hide a neighbour. */
    c->layers = (int)(c->side / (RADIUS + c->side * 0x1p-19F));
    c->cells = new_cell_list(count, c->layers * c->layers, c->layers * COLUMNS_IN_REACH);
    c->layers_per_unit = c->layers / c->side;
    c->columns_per_unit = c->cells.columns / c->side;
    c->drift = allocate(count, sizeof(float));
    for (int axis = X; axis < AXES; axis++) {
        c->moved[axis] = allocate(count, sizeof(float));
        c->sorted[axis] = allocate(count, sizeof(float));
    }
#pragma omp parallel for num_threads(threads)
    for (int id = 0; id < count; id++) {
        float at[AXES];
        for (int axis = X; axis < AXES; axis++) at[axis] = unit(draw_of(PLACEMENT_STREAM, id, 0, axis)) * c->side;
        place(c, id, at[X], at[Y], at[Z]);
    }
    return c;
}

/* Adds the forces of the circles in slots first...end on one at (x, y, z). */
static inline void feel(const cube *c, int first, int end, float x, float y, float z, sums *restrict s) {
    for (; first < end; first += LANES) {
        const float *xs = c->sorted[X] + first, *ys = c->sorted[Y] + first, *zs = c->sorted[Z] + first;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float dx = xs[lane] - x, dy = ys[lane] - y, dz = zs[lane] - z;
            float separation = sqrtf(dx * dx + dy * dy + dz * dz);
            bool near = (lane < end - first) & (separation > 0) & (separation < RADIUS);
            float push = sine(separation * (PHASE / RADIUS)) * STRENGTH / separation;
            push = near ? push : 0;
            s->x[lane] += dx * push, s->y[lane] += dy * push, s->z[lane] += dz * push;
            s->seen[lane] += near ? 1 : 0;
        }
    }
}

static inline void feel_around(const cube *c, float x, float y, float z, sums *restrict s) {
    int column = column_at(c, x), row = layer_at(c, y), layer = layer_at(c, z), last = c->layers - 1;
    int left = most(column - COLUMNS_IN_REACH, 0), right = least(column + COLUMNS_IN_REACH + 1, c->cells.columns);
    for (int k = most(layer - 1, 0); k <= least(layer + 1, last); k++)
        for (int j = most(row - 1, 0); j <= least(row + 1, last); j++) {
            const int *start = c->cells.start + (ptrdiff_t)(k * c->layers + j) * c->cells.columns;
            feel(c, start[left], start[right], x, y, z, s);
        }
}

/* Returns the sum of the drifts. */
static float move(const cube *shared, int first, int count) {
    const cube c = *shared;
    float force_x[BATCH], force_y[BATCH], force_z[BATCH], seen[BATCH], drifts = 0;
    for (int k = 0; k < count; k++) {
        sums s;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) s.x[lane] = s.y[lane] = s.z[lane] = s.seen[lane] = 0;
        feel_around(&c, c.sorted[X][first + k], c.sorted[Y][first + k], c.sorted[Z][first + k], &s);
        force_x[k] = total(s.x), force_y[k] = total(s.y), force_z[k] = total(s.z), seen[k] = total(s.seen);
    }
#pragma omp simd reduction(+ : drifts)
    for (int k = 0; k < count; k++) {
        int i = first + k;
        float share = 1.0F / most((int)seen[k], 1);
        float dx = force_x[k] * share, dy = force_y[k] * share, dz = force_z[k] * share;
        place(&c, i, clamp(c.sorted[X][i] + dx, c.highest), clamp(c.sorted[Y][i] + dy, c.highest),
              clamp(c.sorted[Z][i] + dz, c.highest));
        drifts += c.drift[i] = sqrtf(dx * dx + dy * dy + dz * dz);
    }
    return drifts;
}

static void step(void *world) {
    cube *c = world;
    sort_by_cell(&c->cells, AXES, c->moved, c->sorted);
    double drifts = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : drifts)
    for (int first = 0; first < c->count; first += BATCH) drifts += move(c, first, least(BATCH, c->count - first));
    c->mean_drift = drifts / c->count;
}

static double mean_drift(const void *world) { return ((const cube *)world)->mean_drift; }

/* Whether the circle now in `slot` did what the rule says. A neighbour on the very edge of the radius excuses it. */
static bool obeyed(const cube *c, float *const old[AXES], int slot, int *excused) {
    int me = c->cells.origin[slot], seen = 0;
    double force[AXES] = {0}, error = 0;
    for (int other = 0; other < c->count; other++) {
        double offset[AXES];
        for (int axis = X; axis < AXES; axis++) offset[axis] = (double)old[axis][other] - old[axis][me];
        double separation = sqrt(offset[X] * offset[X] + offset[Y] * offset[Y] + offset[Z] * offset[Z]);
        if (fabs(separation - RADIUS) < 1e-6) return ++*excused < c->count / 100;
        if (!(separation > 0 && separation < RADIUS)) continue;
        for (int axis = X; axis < AXES; axis++)
            force[axis] += offset[axis] * sin(separation / RADIUS * PHASE) * STRENGTH / separation;
        seen++;
    }
    for (int axis = X; axis < AXES; axis++) {
        force[axis] /= most(seen, 1);
        error += fabs(c->moved[axis][slot] - fmin(fmax(old[axis][me] + force[axis], 0), c->highest));
    }
    return error < 2e-6 && fabs(c->drift[slot] - hypot(hypot(force[X], force[Y]), force[Z])) < 1e-7;
}

static void check(void) {
    enum { COUNT = 1001 };
    cube *c = create(COUNT);
    for (int i = 0; i < 10; i++) step(c);
    float *old[AXES];
    for (int axis = X; axis < AXES; axis++)
        old[axis] = memcpy(allocate(COUNT, sizeof(float)), c->moved[axis], COUNT * sizeof(float));
    step(c);
    int copies[COUNT] = {0}, excused = 0;
    double drifts = 0;
    for (int slot = 0; slot < COUNT; slot++) {
        require(++copies[c->cells.origin[slot]] == 1, "the sort lost a circle");
        require(obeyed(c, old, slot, &excused), "a circle differs from the brute-force reference");
        drifts += c->drift[slot];
    }
    require(fabs(c->mean_drift - drifts / COUNT) < 1e-7, "the mean drift is not the mean of the drifts");
}

int main(int argc, char **argv) {
    return benchmark(&(model){"circles", "drift", 27, 1000000000, 200, create, step, mean_drift, check}, argc, argv);
}
