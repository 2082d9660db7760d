/* Encodes a JPEG with TurboJPEG, which is loaded on first use, so that neither building nor running needs it. */
#include <dlfcn.h>
#include <string.h>

#include "binding.h"

#include <ruby/thread.h>

#define LIBRARY "libturbojpeg.so.0"

/* The calls that we use, without the prefix tj. */
#define CALLS(X)                                                                                                       \
    X(void *, InitCompress, void)                                                                                      \
    X(unsigned long, BufSize, int, int, int)                                                                           \
    X(int, Compress2, void *, const char *, int, int, int, int, char **, unsigned long *, int, int, int)               \
    X(int, Destroy, void *)

#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
static struct {
    CALLS(DECLARE)
} turbo;

/* TurboJPEG's own numbers. */
enum { RGB = 0, FULL_COLOR = 0, HALF_COLOR = 2, KEEP_BUFFER = 1024 };
/* Below FINE_QUALITY, four pixels share a colour. LONGEST_SIDE keeps every size within an int. */
enum { CHANNELS = 3, FINE_QUALITY = 80, LONGEST_SIDE = 16384 };

typedef struct {
    int width, height, quality, sampling;
    char *pixels, *file;
    unsigned long bytes;
    bool failed;
} encoding;

static bool find_call(void *library, const char *name, void *pointer) {
    void *found = dlsym(library, name);
    memcpy(pointer, (const void *)&found, sizeof found);
    return found != NULL;
}

static bool load_library(void) {
    if (turbo.Destroy) return true;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
#define FIND(result, name, ...) &&find_call(library, "tj" #name, (void *)&turbo.name)
    return library CALLS(FIND);
}

static void *encode_without_gvl(void *argument) {
    encoding *job = argument;
    void *compressor = turbo.InitCompress();
    job->failed = !compressor || turbo.Compress2(compressor, job->pixels, job->width, 0, job->height, RGB, &job->file,
                                                 &job->bytes, job->sampling, job->quality, KEEP_BUFFER) != 0;
    if (compressor) turbo.Destroy(compressor);
    return NULL;
}

static VALUE jpeg_available(MC_UNUSED VALUE self) { return load_library() ? Qtrue : Qfalse; }

/* `pixels` holds red, green and blue of each pixel, top row first. */
static VALUE jpeg_encode(MC_UNUSED VALUE self, VALUE pixels, VALUE width, VALUE height, VALUE quality) {
    encoding job = {.width = NUM2INT(width), .height = NUM2INT(height), .quality = NUM2INT(quality)};
    Check_Type(pixels, T_STRING);
    if (job.width < 1 || job.width > LONGEST_SIDE || job.height < 1 || job.height > LONGEST_SIDE ||
        RSTRING_LEN(pixels) != (long)job.width * job.height * CHANNELS) {
        rb_raise(rb_eArgError, "these are not %d by %d pixels", job.width, job.height);
    }
    if (job.quality < 1 || job.quality > 100) rb_raise(rb_eArgError, "there is no quality %d", job.quality);
    if (!load_library()) rb_raise(mc_constant_named("Error"), "writing a JPEG needs " LIBRARY);

    job.sampling = job.quality < FINE_QUALITY ? HALF_COLOR : FULL_COLOR;
    job.bytes = turbo.BufSize(job.width, job.height, job.sampling);
    /* No other thread can change either String, and the collector moves neither while this stack holds them. */
    VALUE steady = rb_str_new_frozen(pixels), room = rb_str_buf_new((long)job.bytes);
    job.pixels = RSTRING_PTR(steady);
    job.file = RSTRING_PTR(room);
    rb_thread_call_without_gvl(encode_without_gvl, &job, NULL, NULL);
    if (job.failed) rb_raise(mc_constant_named("Error"), LIBRARY " could not encode the picture");

    VALUE file = rb_str_new(job.file, (long)job.bytes);
    rb_str_resize(room, 0);
    RB_GC_GUARD(steady);
    RB_GC_GUARD(room);
    return file;
}

void mc_define_jpeg(VALUE native) {
    VALUE jpeg = rb_define_module_under(native, "Jpeg");
    rb_define_singleton_method(jpeg, "available?", jpeg_available, 0);
    rb_define_singleton_method(jpeg, "encode", jpeg_encode, 4);
}
