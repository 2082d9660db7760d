/* Drawing: Native::Sim#draw, and Native.paint for members that Ruby holds. A scene and its statistics are packed
 * Strings. Both return the statistics, and the pixels or nil. */
#include <string.h>

#include "handle.h"
#include "pictures/painter.h"
#include "program/field_types.h"

typedef struct {
    mc_scene scene;
    mc_picture_stats found;
    VALUE pixels, moments;
    uint8_t *out;
    mc_painter *painter;
} drawing;

/* Layers that are not used may be left off. */
static void prepare(drawing *job, VALUE scene, VALUE wants_pixels) {
    Check_Type(scene, T_STRING);
    if ((size_t)RSTRING_LEN(scene) > sizeof job->scene) rb_raise(rb_eArgError, "this is no scene");
    *job = (drawing){.pixels = Qnil};
    memcpy(&job->scene, RSTRING_PTR(scene), (size_t)RSTRING_LEN(scene));
    long width = job->scene.width, height = job->scene.height;
    if (width < 1 || height < 1 || width > MC_MAX_PICTURE_SIDE || height > MC_MAX_PICTURE_SIDE)
        rb_raise(rb_eArgError, "a picture cannot have %ld by %ld pixels", width, height);
    if (!RTEST(wants_pixels)) return;
    job->pixels = rb_str_new(NULL, 3 * width * height);
    job->out = (uint8_t *)RSTRING_PTR(job->pixels);
}

static VALUE result_of(const drawing *job) {
    return rb_assoc_new(rb_str_new((const char *)&job->found, sizeof job->found), job->pixels);
}

static mc_status call_draw(mc_handle *handle, void *argument, mc_error *err) {
    drawing *job = argument;
    return mc_sim_draw(handle->sim, &job->scene, mc_paint_ptx(), job->out, &job->found, err);
}

static VALUE sim_draw(VALUE self, VALUE scene, VALUE wants_pixels) {
    drawing job;
    prepare(&job, scene, wants_pixels);
    mc_call_or_raise(self, call_draw, &job, MC_INTERRUPT);
    return result_of(&job);
}

static const char *column_at(VALUE subject, long index, int64_t bytes) {
    VALUE column = rb_ary_entry(subject, index);
    if (NIL_P(column)) return NULL;
    Check_Type(column, T_STRING);
    if (RSTRING_LEN(column) != bytes || (uintptr_t)RSTRING_PTR(column) % sizeof(double) != 0)
        rb_raise(rb_eArgError, "expected an aligned column of %ld bytes", (long)bytes);
    return RSTRING_PTR(column);
}

static mc_strided strided_at(VALUE subject, long index, int32_t count, mc_precision precision) {
    int32_t element = NUM2INT(rb_ary_entry(subject, index + 1));
    if (element < 0 || element >= MC_ELEMENT_COUNT) rb_raise(rb_eArgError, "there is no element %d", element);
    int32_t stride = mc_element_bytes((mc_element)element, precision);
    return (mc_strided){column_at(subject, index, (int64_t)count * stride), stride, .type = MC_ELEMENT_TYPES[element]};
}

/* [count, whether reals are doubles, ids, places, their element, colours, their element], with refs as they are stored.
 */
static mc_subject subject_from(VALUE list) {
    Check_Type(list, T_ARRAY);
    int32_t count = NUM2INT(rb_ary_entry(list, 0));
    mc_precision precision = RTEST(rb_ary_entry(list, 1)) ? MC_DOUBLE : MC_SINGLE;
    return (mc_subject){.count = count,
                        .precision = (int32_t)precision,
                        .ids = (const int64_t *)column_at(list, 2, count * (int64_t)sizeof(int64_t)),
                        .place = strided_at(list, 3, count, precision),
                        .color = strided_at(list, 5, count, precision)};
}

static VALUE paint_moments(VALUE argument) {
    drawing *job = mc_pointer_from(argument);
    MC_OR_RAISE(mc_painter_begin, job->painter, &job->scene, job->out != NULL);
    if (RARRAY_LEN(job->moments) == 0) rb_raise(rb_eArgError, "there is no moment to paint");
    for (int32_t moment = 0; moment < job->scene.moments && moment < RARRAY_LEN(job->moments); moment++) {
        VALUE subjects = rb_ary_entry(job->moments, moment);
        Check_Type(subjects, T_ARRAY);
        for (int32_t layer = 0; layer < job->scene.layer_count; layer++) {
            mc_subject subject = subject_from(rb_ary_entry(subjects, layer));
            MC_OR_RAISE(mc_painter_rasterize, job->painter, layer, moment, &subject);
        }
    }
    MC_OR_RAISE(mc_painter_finish, job->painter, job->out, &job->found);
    return result_of(job);
}

static VALUE close_painter(VALUE argument) {
    mc_painter_close(((drawing *)mc_pointer_from(argument))->painter);
    return Qnil;
}

/* Each moment has a subject for each layer. */
static VALUE native_paint(MC_UNUSED VALUE self, VALUE scene, VALUE wants_pixels, VALUE moments) {
    Check_Type(moments, T_ARRAY);
    drawing job;
    prepare(&job, scene, wants_pixels);
    job.moments = moments;
    MC_OR_RAISE(mc_painter_open, MC_TARGET_CPU, &(mc_sim_options){.threads = 1}, NULL, &job.painter);
    return rb_ensure(paint_moments, (VALUE)&job, close_painter, (VALUE)&job);
}

void mc_define_pictures(VALUE native, VALUE sim) {
    rb_define_method(sim, "draw", sim_draw, 2);
    rb_define_singleton_method(native, "paint", native_paint, 3);
}
