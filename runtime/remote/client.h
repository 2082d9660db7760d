/* What the calls of mascuda_runtime.h and mascuda_picture.h do for a simulation that has a link. */
#ifndef MC_REMOTE_CLIENT_H
#define MC_REMOTE_CLIENT_H

#include "mascuda_picture.h"

mc_status mc_remote_open(mc_sim *sim, const mc_sim_options *options, mc_error *err);
void mc_remote_close(mc_sim *sim);
mc_status mc_remote_setup(mc_sim *sim, mc_error *err);
mc_status mc_remote_run(mc_sim *sim, int64_t steps, int64_t nanoseconds, mc_error *err);
mc_status mc_remote_measure(mc_sim *sim, int32_t metric, const mc_cell **out, mc_error *err);
mc_status mc_remote_digest(mc_sim *sim, uint8_t out[32], mc_error *err);
mc_status mc_remote_set_param(mc_sim *sim, int32_t param, const mc_param_value *value, mc_error *err);
mc_status mc_remote_ids(mc_sim *sim, int32_t population, int64_t *out, mc_error *err);
mc_status mc_remote_read(mc_sim *sim, int32_t population, int32_t field, void *out, mc_error *err);
mc_status mc_remote_read_member(mc_sim *sim, int32_t population, int64_t id, void *out, bool *found, mc_error *err);
mc_status mc_remote_write(mc_sim *sim, int32_t population, int32_t field, const void *column, mc_error *err);
mc_status mc_remote_insert(mc_sim *sim, int32_t population, int32_t count, const void *const *columns, const void *ids,
                           mc_error *err);
mc_status mc_remote_delete(mc_sim *sim, int32_t population, const int64_t *ids, int64_t count, mc_error *err);
mc_status mc_remote_draw(mc_sim *sim, const mc_scene *scene, const char *ptx, uint8_t *pixels, mc_findings *found,
                         mc_error *err);
mc_status mc_remote_change_program(mc_sim *sim, const mc_program *program, mc_error *err);
mc_status mc_remote_set_timing(mc_sim *sim, bool on, mc_error *err);
void mc_remote_take_times(mc_sim *sim, mc_kernel_time *out);

#endif
