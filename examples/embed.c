/* Loads a bundle of boids, steps it, and reads a column:
 *
 *   mascudac boids --emit bundle -o boids.masb
 *   cc embed.c $(pkg-config --cflags --libs mascuda) -o embed && ./embed boids.masb */
#include <mascuda.h>
#include <stdio.h>
#include <stdlib.h>

static bool show_first_boid(mascuda_sim *sim, mascuda_error *error) {
    mascuda_column positions;
    if (!mascuda_read(sim, "boids", "pos", &positions, error)) return false;
    const float *numbers = positions.values;
    if (positions.type == MASCUDA_FLOAT && positions.count > 0)
        printf("After %lld steps, the first boid is at %.3f, %.3f.\n", (long long)mascuda_steps(sim), numbers[0],
               numbers[1]);
    free(positions.values);
    return true;
}

int main(int count, char **words) {
    const char *settings[] = {"seed=42", "vision=4", NULL};
    mascuda_error error;
    mascuda_bundle *bundle = mascuda_bundle_open(count > 1 ? words[1] : "boids.masb", &error);
    mascuda_sim *sim = bundle ? mascuda_open(bundle, settings, &error) : NULL;
    bool is_done = sim && mascuda_run(sim, 100, &error) && show_first_boid(sim, &error);
    if (!is_done) fprintf(stderr, "%s\n", error.message);
    mascuda_close(sim);
    mascuda_bundle_close(bundle);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
