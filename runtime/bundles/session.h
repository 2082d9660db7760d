/* A simulation of a bundle, which is what mascuda.h hands out. */
#ifndef MC_BUNDLES_SESSION_H
#define MC_BUNDLES_SESSION_H

#include "bundle.h"
#include "remote/address.h"
#include "sim.h"
#include "worker.h"

/* A param as it was given, and as the runtime takes it. */
typedef struct {
    mc_message cells, elements;
    mc_param_value value;
} mc_setting;

struct mascuda_sim {
    const mascuda_bundle *bundle;
    mc_saved_run run; /* but for the step and `stopped` */
    mc_setting params[MC_MOST_SAVED_NAMES];
    char backend[MC_MOST_URL_BYTES + 1];
    int32_t device, threads;
    mc_machine machine;
    mc_loaded code;
    mc_sim *sim;
    mc_worker worker;
};

/* settings.c */

/* The bundle's, then those of `saved` unless that is NULL. */
mc_status mc_take_defaults(mascuda_sim *own, const mc_checkpoint *saved, mc_error *err);
/* NAME=VALUE. Once the simulation is open, only a param can be set. */
mc_status mc_apply_setting(mascuda_sim *own, const char *setting, mc_error *err);
void mc_free_setting(mc_setting *setting);

/* start.c */

/* On the worker, which has the stack for any kernel, and takes no signals. */
mc_status mc_on_worker(mascuda_sim *own, mc_status (*call)(mascuda_sim *own, void *argument, mc_error *err),
                       void *argument, mc_error *err);
/* With the settings as they are by now. `saved` may be NULL. */
mc_status mc_start(mascuda_sim *own, const mc_checkpoint *saved, mc_error *err);

/* saving.c */

/* Puts a checkpoint's populations and fields in the bundle's order, or names one that differs. */
mc_status mc_arrange(const mascuda_bundle *bundle, mc_checkpoint *saved, mc_error *err);
mc_status mc_save(mascuda_sim *own, const char *path, mc_error *err);

/* metrics.c */

/* The separator that the name asks for, or 0. */
char mc_separator_for(const char *path);
mc_status mc_export_metrics(const mc_sim *sim, const char *path, mc_error *err);
/* The cells live until the next call. */
mc_status mc_measure(mascuda_sim *own, int32_t metric, const mc_cell **out, mc_error *err);
/* As Ruby's `inspect` does. */
void mc_print_metric(mc_message *out, const mc_cell *cells);

/* api.c */

/* These fill `out` unless that is NULL. The first always gives false. */
__attribute__((format(printf, 2, 3))) bool mc_refuse_usage(mascuda_error *out, const char *format, ...);
bool mc_check_metrics_path(const char *path, mascuda_error *error);
/* Gives false, unless `status` is MC_OK. */
bool mc_conclude(const mascuda_sim *own, mc_status status, const mc_error *err, mascuda_error *out);

#endif
