/* From a member's field to its colour. For paint.c alone. */
#ifndef MC_PICTURES_COLORS_H
#define MC_PICTURES_COLORS_H

#include "kernels/bit_planes.h"
#include "kernels/narrow_fields.h"
#include "pictures/paint_arguments.h"

typedef struct {
    double at[MC_MAX_AXES];
} point;

static inline bool is_finite(double number) { return __builtin_fabs(number) <= __DBL_MAX__; }

static inline double real_at(const char *value, int32_t precision, int axis) {
    return precision == MC_DOUBLE ? ((const double *)value)[axis] : ((const float *)value)[axis];
}

static inline double integer_at(const char *value, mc_element_type type) {
    switch (type.bytes) {
    case 1: return type.max > INT8_MAX ? *(const uint8_t *)value : *(const int8_t *)value;
    case 2: return type.max > INT16_MAX ? *(const uint16_t *)value : *(const int16_t *)value;
    case 4: return type.max > INT32_MAX ? (double)*(const uint32_t *)value : *(const int32_t *)value;
    default: return (double)*(const int64_t *)value;
    }
}

static inline int32_t narrow_value_at(mc_strided field, int64_t slot) {
    int32_t code = field.planes.count ? mc_value_in_planes((const uint32_t *)field.first, field.planes, slot)
                                      : (uint8_t)field.first[slot];
    return field.escapes ? mc_value_of_code(code, mc_escape_for(field.planes), field.escapes, field.copies, slot)
                         : code;
}

static inline point read_point(mc_strided field, int32_t precision, int64_t slot) {
    if (field.planes.count || field.escapes) return (point){{narrow_value_at(field, slot)}};
    const char *value = field.first + slot * field.stride;
    if (field.type.category == MC_IS_LABEL) {
        int64_t code = *(const int64_t *)value;
        return (point){{code ? (double)(1 + code % MC_LABEL_KEYS) : 0}};
    }
    if (field.type.category != MC_IS_REAL) return (point){{integer_at(value, field.type)}};
    return (point){{real_at(value, precision, 0), field.type.components > 1 ? real_at(value, precision, 1) : 0,
                    field.type.components > 2 ? real_at(value, precision, 2) : 0}};
}

/* `share` is from 0 to 1, or near it. */
static inline uint32_t color_at(const mc_layer *layer, float share) {
    float place = share * MC_COLORS;
    return layer->colors[place >= MC_COLORS ? MC_COLORS - 1 : place > 0 ? (int32_t)place : 0];
}

static inline uint32_t color_of_heading(const mc_layer *layer, float x, float y) {
    float round = __builtin_fabsf(x) + __builtin_fabsf(y);
    if (!(round > 0 && round <= __FLT_MAX__)) return layer->odd_color;
    float rise = y / round;
    return color_at(layer, (x < 0 ? 2 - rise : y < 0 ? 4 + rise : rise) * 0.25F);
}

static inline uint32_t color_of_key(const mc_layer *layer, double number) {
    for (int32_t i = 0; i < layer->key_count; i++)
        if (layer->keys[i] == number) return layer->colors[i];
    return layer->odd_color;
}

static inline uint32_t color_of(const mc_layer *layer, mc_category category, point value) {
    double number = value.at[0];
    switch (layer->coloring) {
    case MC_BY_CHOICE:
        if (!(number >= 0 && number <= INT32_MAX)) return layer->odd_color;
        if (number == 0 && (category == MC_IS_AGENT || category == MC_IS_LABEL)) return layer->odd_color;
        return layer->colors[(uint32_t)number % MC_COLORS];
    case MC_BY_KEY: return color_of_key(layer, number);
    case MC_BY_NUMBER:
        if (!is_finite(number)) return layer->odd_color;
        return color_at(layer, (float)((number - layer->low) / (layer->high - layer->low)));
    case MC_BY_HEADING: return color_of_heading(layer, (float)number, (float)value.at[1]);
    default: return layer->colors[0];
    }
}

static inline uint32_t channel(uint32_t color, int shift) { return color >> shift & 255; }

/* `weight` is that of `over`, out of 256. */
static inline uint32_t blend(uint32_t under, uint32_t over, uint32_t weight) {
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (channel(under, shift) * (256 - weight) + channel(over, shift) * weight) >> 8 << shift;
    return mixed;
}

#endif
