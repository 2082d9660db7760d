/* The exit statuses of mascuda-run, which are those of `mascuda run`. */
#ifndef MC_RUNNER_STATUS_H
#define MC_RUNNER_STATUS_H

enum { MC_EXIT_BAD_INPUT = 1, MC_EXIT_BAD_USAGE = 2, MC_EXIT_BAD_MACHINE = 3, MC_EXIT_SIGNALLED = 128 };

#endif
