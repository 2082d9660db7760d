/* examples/boids.rb, with a width of sqrt(2 * count). */
#include "cell_list.h"
#include "draws.h"
#include "harness.h"

#include <math.h>
#include <string.h>

#define PLACEMENT_STREAM 0x3B18170251A159A0U
#define SETUP_STREAM 0xBCE351893FA15781U

static const float VISION = 5, COHERE = 0.03F, SEPARATE = 0.015F, MATCH = 0.05F;

enum { X, Y, VX, VY, FIELDS };
enum { COLUMNS_IN_SIGHT = 4, BATCH = 256 };

typedef struct {
    int count;
    float width, rows_per_unit, columns_per_unit;
    float *moved[FIELDS], *sorted[FIELDS];
    cell_list cells;
} flock;

typedef struct {
    float x[LANES], y[LANES], seen[LANES];
} sums;

static inline int row_at(const flock *f, float y) { return least((int)(y * f->rows_per_unit), f->cells.rows - 1); }

static inline int column_at(const flock *f, float x) {
    return least((int)(x * f->columns_per_unit), f->cells.columns - 1);
}

static inline float wrap(float x, float width) {
    x += x < 0 ? width : 0;
    return x - (x >= width ? width : 0);
}

static void *create(int count) {
    flock *f = allocate(1, sizeof *f);
    f->count = count;
    f->width = (float)sqrt(2.0 * count);
    /* Cells are a little oversized, so that rounding cannot hide a neighbour. */
    int rows = (int)(f->width / (VISION + f->width * 0x1p-19F));
    f->cells = new_cell_list(count, rows, rows * COLUMNS_IN_SIGHT);
    f->rows_per_unit = rows / f->width;
    f->columns_per_unit = f->cells.columns / f->width;
    for (int field = 0; field < FIELDS; field++) {
        f->moved[field] = allocate(count, sizeof(float));
        f->sorted[field] = allocate(count, sizeof(float));
    }
#pragma omp parallel for num_threads(threads)
    for (int id = 0; id < count; id++) {
        double heading = draw_of(SETUP_STREAM, id, 0, 0) * 0x1p-31 * M_PI;
        f->moved[X][id] = unit(draw_of(PLACEMENT_STREAM, id, 0, 0)) * f->width;
        f->moved[Y][id] = unit(draw_of(PLACEMENT_STREAM, id, 0, 1)) * f->width;
        f->moved[VX][id] = (float)cos(heading);
        f->moved[VY][id] = (float)sin(heading);
        f->cells.row[id] = row_at(f, f->moved[Y][id]);
        f->cells.column[id] = column_at(f, f->moved[X][id]);
    }
    return f;
}

/* Adds the boids in slots first...end, as seen from (x, y). */
static inline void look(const flock *f, int first, int end, float x, float y, sums *restrict s) {
    for (; first < end; first += LANES) {
        const float *xs = f->sorted[X] + first, *ys = f->sorted[Y] + first;
        const float *vxs = f->sorted[VX] + first, *vys = f->sorted[VY] + first;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float dx = xs[lane] - x, dy = ys[lane] - y, squared = dx * dx + dy * dy;
            float seen = (lane < end - first) & (squared <= VISION * VISION) ? 1 : 0;
            float pull = squared < 1 ? COHERE - SEPARATE : COHERE;
            s->x[lane] += seen * (dx * pull + vxs[lane] * MATCH);
            s->y[lane] += seen * (dy * pull + vys[lane] * MATCH);
            s->seen[lane] += seen;
        }
    }
}

/* Across an edge the viewpoint moves by the width, so that no pair has to be wrapped. The boid sees itself too. */
static inline void look_around(const flock *f, float x, float y, sums *restrict s) {
    int rows = f->cells.rows, columns = f->cells.columns, own_row = row_at(f, y);
    int left = column_at(f, x) - COLUMNS_IN_SIGHT, right = left + 2 * COLUMNS_IN_SIGHT + 1;
    for (int row = own_row - 1; row <= own_row + 1; row++) {
        int turns = (row < 0) - (row >= rows);
        const int *start = f->cells.start + (ptrdiff_t)(row + turns * rows) * columns;
        float from_y = y + turns * f->width;
        look(f, start[most(left, 0)], start[least(right, columns)], x, from_y, s);
        if (left < 0) look(f, start[left + columns], start[columns], x + f->width, from_y, s);
        if (right > columns) look(f, start[0], start[right - columns], x - f->width, from_y, s);
    }
}

static void fly(const flock *shared, int first, int count) {
    const flock f = *shared;
    float steer_x[BATCH], steer_y[BATCH], seen[BATCH];
    for (int k = 0; k < count; k++) {
        sums s;
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) s.x[lane] = s.y[lane] = s.seen[lane] = 0;
        look_around(&f, f.sorted[X][first + k], f.sorted[Y][first + k], &s);
        steer_x[k] = total(s.x), steer_y[k] = total(s.y), seen[k] = total(s.seen);
    }
#pragma omp simd
    for (int k = 0; k < count; k++) {
        int i = first + k;
        float vx = f.sorted[VX][i], vy = f.sorted[VY][i], share = 1.0F / most((int)seen[k] - 1, 1);
        vx += (steer_x[k] - vx * MATCH) * share;
        vy += (steer_y[k] - vy * MATCH) * share;
        float speed = sqrtf(vx * vx + vy * vy), scale = 1 / (speed > 0 ? speed : 1);
        float x = wrap(f.sorted[X][i] + vx * scale, f.width), y = wrap(f.sorted[Y][i] + vy * scale, f.width);
        f.moved[X][i] = x, f.moved[Y][i] = y, f.moved[VX][i] = vx * scale, f.moved[VY][i] = vy * scale;
        f.cells.row[i] = row_at(&f, y), f.cells.column[i] = column_at(&f, x);
    }
}

static void step(void *world) {
    flock *f = world;
    sort_by_cell(&f->cells, FIELDS, f->moved, f->sorted);
#pragma omp parallel for num_threads(threads) schedule(guided)
    for (int first = 0; first < f->count; first += BATCH) fly(f, first, least(BATCH, f->count - first));
}

static double order(const void *world) {
    const flock *f = world;
    double x = 0, y = 0;
    for (int i = 0; i < f->count; i++) x += f->moved[VX][i], y += f->moved[VY][i];
    return hypot(x, y) / f->count;
}

/* Whether the boid now in `slot` did what the rule says. A neighbour on the very edge of a radius excuses it. */
static bool obeyed(const flock *f, float *const old[FIELDS], int slot, int *excused) {
    int me = f->cells.origin[slot], seen = 0;
    double steer[2] = {0}, velocity[2];
    for (int other = 0; other < f->count; other++) {
        double offset[2];
        for (int axis = X; axis <= Y; axis++)
            offset[axis] = remainder((double)old[axis][other] - old[axis][me], f->width);
        double distance = sqrt(offset[X] * offset[X] + offset[Y] * offset[Y]);
        if (fabs(distance - VISION) < 1e-5 || fabs(distance - 1) < 1e-5) return ++*excused < f->count / 100;
        if (other == me || distance > VISION) continue;
        for (int axis = X; axis <= Y; axis++)
            steer[axis] += offset[axis] * (COHERE - (distance < 1 ? SEPARATE : 0)) + old[VX + axis][other] * MATCH;
        seen++;
    }
    for (int axis = X; axis <= Y; axis++) velocity[axis] = old[VX + axis][me] + steer[axis] / most(seen, 1);
    double error = 0;
    for (int axis = X; axis <= Y; axis++) {
        double expected = velocity[axis] / hypot(velocity[X], velocity[Y]);
        error += fabs(f->moved[VX + axis][slot] - expected);
        error += fabs(remainder(f->moved[axis][slot] - old[axis][me] - expected, f->width));
    }
    return error < 2e-5;
}

static void check(void) {
    enum { COUNT = 701 };
    flock *f = create(COUNT);
    for (int i = 0; i < 10; i++) step(f);
    float *old[FIELDS];
    for (int field = 0; field < FIELDS; field++)
        old[field] = memcpy(allocate(COUNT, sizeof(float)), f->moved[field], COUNT * sizeof(float));
    step(f);
    int copies[COUNT] = {0}, excused = 0;
    for (int slot = 0; slot < COUNT; slot++) {
        require(++copies[f->cells.origin[slot]] == 1, "the sort lost a boid");
        require(obeyed(f, old, slot, &excused), "a boid differs from the brute-force reference");
    }
}

int main(int argc, char **argv) {
    return benchmark(&(model){"boids", "order", 128, 1000000000, 100, create, step, order, check}, argc, argv);
}
