/* Decodes a PNG with libpng, which is loaded on first use, so that neither building nor running needs it.
 * Samples stay as they are stored, without gamma correction: a map's colours are data. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "binding.h"

#define LIBRARY "libpng16.so.16"

typedef void (*complaint)(void *png, const char *message);
typedef void (*supplier)(void *png, unsigned char *out, size_t bytes);

/* The calls that we use, without the prefix png_. */
#define CALLS(X)                                                                                                       \
    X(const char *, get_libpng_ver, void *)                                                                            \
    X(void *, create_read_struct, const char *, void *, complaint, complaint)                                          \
    X(void *, create_info_struct, void *)                                                                              \
    X(void, destroy_read_struct, void **, void **, void **)                                                            \
    X(void *, get_error_ptr, void *)                                                                                   \
    X(void, set_read_fn, void *, void *, supplier)                                                                     \
    X(void, read_info, void *, void *)                                                                                 \
    X(uint32_t, get_image_width, void *, void *)                                                                       \
    X(uint32_t, get_image_height, void *, void *)                                                                      \
    X(unsigned char, get_bit_depth, void *, void *)                                                                    \
    X(void, set_expand, void *)                                                                                        \
    X(void, set_gray_to_rgb, void *)                                                                                   \
    X(void, set_add_alpha, void *, uint32_t, int)                                                                      \
    X(int, set_interlace_handling, void *)                                                                             \
    X(void, read_update_info, void *, void *)                                                                          \
    X(size_t, get_rowbytes, void *, void *)                                                                            \
    X(void, read_row, void *, char *, char *)                                                                          \
    X(void, read_end, void *, void *)

#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
static struct {
    CALLS(DECLARE)
} libpng;

enum { ALPHA_LAST = 1, CHANNELS = 4 };

typedef struct {
    const char *unread;
    size_t left;
    void *png, *info;
    uint32_t width, height;
    int sample_bytes;
    jmp_buf escape;
    char failure[200];
} decoding;

static void find_call(void *library, const char *name, void *pointer) {
    void *found = library ? dlsym(library, name) : NULL;
    if (!found) {
        rb_raise(mc_constant_named("Error"), "reading a PNG needs " LIBRARY "; on Debian, install libpng16-16");
    }
    memcpy(pointer, (const void *)&found, sizeof found);
}

static void load_library(void) {
    if (libpng.read_end) return;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
#define FIND(result, name, ...) find_call(library, "png_" #name, (void *)&libpng.name);
    CALLS(FIND)
}

static void fail(void *png, const char *message) {
    decoding *job = libpng.get_error_ptr(png);
    snprintf(job->failure, sizeof job->failure, "%s", message);
    longjmp(job->escape, 1);
}

static void ignore(MC_UNUSED void *png, MC_UNUSED const char *message) {}

static void supply(void *png, unsigned char *out, size_t bytes) {
    decoding *job = libpng.get_error_ptr(png);
    if (bytes > job->left) fail(png, "it ends too soon");
    memcpy(out, job->unread, bytes);
    job->unread += bytes;
    job->left -= bytes;
}

static void read_pixels(decoding *job, char *pixels) {
    libpng.set_expand(job->png);
    libpng.set_gray_to_rgb(job->png);
    libpng.set_add_alpha(job->png, 0xffff, ALPHA_LAST);
    int passes = libpng.set_interlace_handling(job->png);
    libpng.read_update_info(job->png, job->info);
    size_t row_bytes = (size_t)job->width * CHANNELS * (size_t)job->sample_bytes;
    if (libpng.get_rowbytes(job->png, job->info) != row_bytes) fail(job->png, "its pixels are of an unknown kind");
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < job->height; y++) libpng.read_row(job->png, pixels + y * row_bytes, NULL);
    }
    libpng.read_end(job->png, NULL);
}

/* Reads only the header if `pixels` is NULL. Leaves `png` and `info` for the caller to destroy. */
static void attempt(decoding *job, char *pixels) {
    if (setjmp(job->escape)) return;
    job->png = libpng.create_read_struct(libpng.get_libpng_ver(NULL), job, fail, ignore);
    job->info = libpng.create_info_struct(job->png);
    if (!job->info) {
        snprintf(job->failure, sizeof job->failure, "there is not enough memory");
        return;
    }
    libpng.set_read_fn(job->png, job, supply);
    libpng.read_info(job->png, job->info);
    job->width = libpng.get_image_width(job->png, job->info);
    job->height = libpng.get_image_height(job->png, job->info);
    job->sample_bytes = libpng.get_bit_depth(job->png, job->info) == 16 ? 2 : 1;
    if (pixels) read_pixels(job, pixels);
}

static void decode(decoding *job, VALUE file, VALUE pixels) {
    *job = (decoding){.unread = RSTRING_PTR(file), .left = (size_t)RSTRING_LEN(file)};
    attempt(job, NIL_P(pixels) ? NULL : RSTRING_PTR(pixels));
    libpng.destroy_read_struct(&job->png, &job->info, NULL);
    if (job->failure[0]) rb_raise(mc_constant_named("DataError"), "it is not a whole PNG: %s", job->failure);
}

VALUE mc_decode_png(MC_UNUSED VALUE self, VALUE file, VALUE width, VALUE height) {
    Check_Type(file, T_STRING);
    long across = NUM2LONG(width), down = NUM2LONG(height);
    load_library();
    decoding job;
    decode(&job, file, Qnil);
    if (job.width != across || job.height != down) {
        rb_raise(mc_constant_named("DataError"), "it has %u by %u pixels, but the grid has %ld by %ld cells", job.width,
                 job.height, across, down);
    }
    VALUE pixels = rb_str_new(NULL, across * down * CHANNELS * job.sample_bytes);
    decode(&job, file, pixels);
    RB_GC_GUARD(file);
    return pixels;
}
