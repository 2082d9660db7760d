/* mc_sim_draw: tells the painter where each layer's fields lie on the device, and steps a clone for later moments. */
#include "pictures/painter.h"
#include "sim/launch.h"

static mc_status find_field(const mc_sim *sim, const mc_population *population, int32_t index, mc_strided *out,
                            mc_error *err) {
    if (index < 0 || index >= population->field_count)
        return MC_FAIL(err, MC_DATA_ERROR, "%s has no field %d to draw", population->name, index);
    const mc_field *field = &population->fields[index];
    *out = (mc_strided){(const char *)sim->buffers.addresses[field->buffer] + field->offset,
                        sim->base.program->buffers[field->buffer].bytes, MC_ELEMENT_TYPES[field->type.element],
                        .planes = field->planes};
    if (!field->escapes) return MC_OK;
    out->escapes = sim->buffers.addresses[field->escapes];
    out->copies = sim->base.program->buffers[field->escapes].bytes / (int32_t)sizeof(int32_t);
    return MC_OK;
}

static mc_status compute(mc_sim *sim, const mc_layer *layer, int32_t index, mc_error *err) {
    const mc_program *program = sim->base.program;
    if (index < 0 || index >= program->computed_column_count ||
        program->computed_columns[index].population != layer->population)
        return MC_FAIL(err, MC_DATA_ERROR, "there is no computed column %d to draw", index);
    return mc_run_query(sim, program->computed_columns[index].routine, err);
}

/* Either routine may sort the members, and so move the slots that the other has filled. A second sort moves nothing. */
static mc_status compute_columns(mc_sim *sim, const mc_layer *layer, mc_error *err) {
    if (layer->place == MC_AT_COMPUTED) MC_TRY(compute(sim, layer, layer->place_index, err));
    if (!layer->color_is_computed) return MC_OK;
    MC_TRY(compute(sim, layer, layer->color_index, err));
    return layer->place == MC_AT_COMPUTED ? compute(sim, layer, layer->place_index, err) : MC_OK;
}

static mc_strided computed_column(const mc_sim *sim, int32_t index) {
    const mc_computed_column *column = &sim->base.program->computed_columns[index];
    return (mc_strided){sim->buffers.addresses[column->buffer], sim->base.program->buffers[column->buffer].bytes,
                        .type = {.category = MC_IS_REAL, .components = column->components}};
}

static mc_status find_subject(mc_sim *sim, const mc_layer *layer, mc_subject *out, mc_error *err) {
    const mc_program *program = sim->base.program;
    if (layer->population < 0 || layer->population >= program->population_count)
        return MC_FAIL(err, MC_DATA_ERROR, "there is no population %d to draw", layer->population);
    const mc_population *population = &program->populations[layer->population];
    const mc_population_header *header = &sim->id_tables[layer->population].header;
    *out = (mc_subject){.count = header->count, .precision = (int32_t)program->precision};
    MC_TRY(compute_columns(sim, layer, err));
    if (layer->place == MC_AT_COMPUTED) out->place = computed_column(sim, layer->place_index);
    else if (layer->place != MC_AT_RANK) MC_TRY(find_field(sim, population, layer->place_index, &out->place, err));
    if (layer->color_is_computed) out->color = computed_column(sim, layer->color_index);
    else if (layer->coloring != MC_PLAIN) MC_TRY(find_field(sim, population, layer->color_index, &out->color, err));
    if (population->ranks != MC_NONE) out->ranks = sim->buffers.addresses[population->ranks];
    if (population->ids != MC_NONE && !header->gapless) out->ids = sim->buffers.addresses[population->ids];
    return MC_OK;
}

static mc_status rasterize_moment(mc_painter *painter, mc_sim *shown, const mc_scene *scene, int32_t moment,
                                  mc_error *err) {
    for (int32_t i = 0; i < scene->layer_count; i++) {
        mc_subject subject;
        MC_TRY(find_subject(shown, &scene->layers[i], &subject, err));
        MC_TRY(mc_painter_rasterize(painter, i, moment, &subject, err));
    }
    return MC_OK;
}

static mc_status rasterize_future(mc_sim *sim, const mc_scene *scene, mc_error *err) {
    MC_TRY(mc_refresh_clone(sim, err));
    mc_sim *clone = sim->clone;
    for (int32_t moment = 1; moment < scene->moments && !sim->base.is_interrupted; moment++) {
        int64_t due = clone->base.steps + scene->steps_between;
        mc_status status = mc_sim_run(clone, scene->steps_between, err);
        if (status == MC_OK && clone->base.steps == due)
            status = rasterize_moment(sim->painter, clone, scene, moment, err);
        if (status != MC_OK) return status == MC_RULE_ERROR ? MC_OK : status;
        if (clone->base.is_stopped) break;
    }
    return MC_OK;
}

mc_status mc_local_draw(mc_sim *sim, const mc_scene *scene, const char *ptx, uint8_t *pixels, mc_picture_stats *found,
                        mc_error *err) {
    if (!sim->painter)
        MC_TRY(mc_painter_open(sim->base.program->target, &sim->device_options, ptx, &sim->painter, err));
    MC_TRY(mc_painter_begin(sim->painter, scene, pixels != NULL, err));
    MC_TRY(mc_wait_for_device(sim, err));
    MC_TRY(rasterize_moment(sim->painter, sim, scene, 0, err));
    if (scene->moments > 1 && !mc_is_poisoned(sim)) MC_TRY(rasterize_future(sim, scene, err));
    return mc_painter_finish(sim->painter, pixels, found, err);
}
