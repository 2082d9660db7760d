# make                          build the five programs into OUT
# OUT/boids SIZE THREADS [STEPS]    check one, and time it
#
# Without -fno-trapping-math, which changes no result, GCC will not vectorise a choice between two floats.
OUT ?= ../../build/plain
FLAGS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -O3 -march=native -fopenmp -fno-math-errno -fno-trapping-math \
        -ffp-contract=fast
PROGRAMS = boids circles life traffic nbody

all: $(PROGRAMS:%=$(OUT)/%)

$(OUT)/%: %.c harness.c cell_list.c $(wildcard *.h) Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(filter %.c,$^) -lm -o $@

.PHONY: all
