/* What the kernels that paint are given, and what they leave. The layouts are the same on every target. */
#ifndef MC_PICTURES_PAINT_ARGUMENTS_H
#define MC_PICTURES_PAINT_ARGUMENTS_H

#include "mascuda_picture.h"
#include "program/field_types.h"

/* One field of each member, by slot, in the stored form. */
typedef struct {
    const char *first;
    int32_t stride;
    mc_element_type type;   /* a copy of its row, as a GPU cannot read the table */
    mc_planes planes;       /* if there are any, `stride` means nothing */
    const int32_t *escapes; /* or NULL; see kernels/narrow_fields.h */
    int32_t copies;         /* in a record of those */
} mc_strided;

/* A layer's members at one moment. The addresses are the device's. */
typedef struct {
    mc_strided place, color;
    const int32_t *ranks; /* NULL where slot == rank */
    const int64_t *ids;   /* NULL where id == rank */
    int32_t count, precision;
} mc_subject;

/* A plane has two words for each pixel. Marks keep the greatest key (see marks.h) in the first half. Means add up the
 * count and red there, and green and blue in the second. Neither depends on who comes first. */
typedef struct {
    mc_subject subject;
    uint64_t *plane; /* NULL for an image, or if nothing is painted */
    int32_t moment, unused;
} mc_layer_arguments;

/* Numbers as keys that only ever rise from 0, which stands for none. */
typedef struct {
    uint64_t least[1 + MC_MAX_AXES], most[1 + MC_MAX_AXES]; /* the colour's, then the place's */
    uint64_t probed;                                        /* closeness, then the id */
} mc_layer_extremes;

#define MC_PROBED_ID_BITS 47

typedef struct {
    mc_layer_arguments layers[MC_MAX_LAYERS];
    mc_layer_extremes found[MC_MAX_LAYERS];
    uint8_t *pixels;
    mc_scene scene;
} mc_paint_arguments;

typedef union {
    double number;
    uint64_t bits;
} mc_number_bits;

/* Keys are in the order of their numbers, and so are their complements in reverse. */
static inline uint64_t mc_key_of(double number) {
    uint64_t bits = (mc_number_bits){.number = number}.bits;
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static inline double mc_number_of(uint64_t key) {
    return (mc_number_bits){.bits = key >> 63 ? key & ~((uint64_t)1 << 63) : ~key}.number;
}

/* On a GPU, a thread takes every (blocks * MC_PAINT_THREADS)th item. On the CPU, a block takes MC_PAINT_ITEMS in a row.
 */
#define MC_PAINT_THREADS 256
#define MC_PAINT_ITEMS 4096

#endif
