/* One walk over the tables of format.h both writes a program and reads one. Indices can be judged only when all
 * counts are known, so writing checks them, and reading ends with a write to nowhere. */
#include "program/format.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "mascuda_bytes.h"

typedef struct {
    mc_program program;
    mc_blocks *blocks;
} owned_program;

typedef struct {
    const mc_program *written; /* NULL while reading */
    unsigned char *out;
    const unsigned char *in;
    size_t at, size;
    mc_blocks *blocks;
    const char *member;  /* at hand, or where the problem is */
    const char *problem; /* the first; after it, nothing moves */
} walk;

static const char NO_MEMORY[] = "finds too little memory";

static void require(walk *w, bool holds, const char *problem) {
    if (!holds && !w->problem) w->problem = problem;
}

static void write_bytes(walk *w, const void *bytes, size_t size) {
    if (w->out && !w->problem) memcpy(w->out + w->at, bytes, size);
    w->at += size;
}

static void read_bytes(walk *w, void *bytes, size_t size) {
    require(w, size <= w->size - w->at, "is cut short");
    if (w->problem) return;
    memcpy(bytes, w->in + w->at, size);
    w->at += size;
}

static void *allocate(walk *w, size_t count, size_t size) {
    mc_error ignored;
    void *made = w->problem ? NULL : mc_blocks_allocate(&w->blocks, count, size, &ignored);
    require(w, made, NO_MEMORY);
    return made;
}

static uint64_t walk_bits(walk *w, uint64_t bits, size_t size) {
    unsigned char bytes[sizeof bits];
    for (size_t i = 0; i < size; i++) bytes[i] = (unsigned char)(bits >> 8 * i);
    if (w->written) write_bytes(w, bytes, size);
    else read_bytes(w, bytes, size);
    bits = 0;
    for (size_t i = 0; i < size; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

static int32_t walk_number(walk *w, int64_t number, int64_t least, int64_t most) {
    if (w->written) walk_bits(w, (uint64_t)number, sizeof(int32_t));
    else number = (int32_t)walk_bits(w, 0, sizeof(int32_t));
    require(w, number >= least && number <= most, "is out of range");
    return w->problem ? 0 : (int32_t)number;
}

/* Whatever is counted takes at least a byte, so a false count cannot ask for much memory. */
static int32_t walk_count(walk *w, int64_t count, int32_t least) {
    int32_t walked = walk_number(w, count, least, INT32_MAX);
    require(w, w->written || walked < 0 || (size_t)walked <= w->size - w->at, "is cut short");
    return w->problem ? 0 : walked;
}

/* What is read gets a NUL after it. */
static const char *walk_contents(walk *w, const char *bytes, int32_t size) {
    if (w->written) {
        require(w, bytes || size == 0, "is missing");
        if (bytes) write_bytes(w, bytes, (size_t)size);
        return bytes;
    }
    char *made = allocate(w, (size_t)size + 1, 1);
    if (made) read_bytes(w, made, (size_t)size);
    return made;
}

static const char *walk_text(walk *w, const char *text, int32_t min_size) {
    int32_t size = walk_count(w, text ? (int64_t)strlen(text) : -1, min_size);
    const char *walked = size < 0 ? NULL : walk_contents(w, text, size);
    require(w, !walked || strlen(walked) == (size_t)size, "holds a NUL");
    return walked;
}

#define LAST_OF(count) (w->written ? w->written->count - 1 : INT32_MAX)

typedef bool flag;
typedef int32_t buffer_index;

static flag walk_flag(walk *w, flag it) { return walk_number(w, it, 0, 1); }
static int32_t walk_int32_t(walk *w, int32_t it) { return walk_number(w, it, INT32_MIN, INT32_MAX); }
static buffer_index walk_buffer_index(walk *w, buffer_index it) { return walk_number(w, it, 0, LAST_OF(buffer_count)); }

static double walk_double(walk *w, double it) {
    uint64_t bits = 0;
    memcpy(&bits, &it, sizeof bits);
    bits = walk_bits(w, bits, sizeof bits);
    memcpy(&it, &bits, sizeof it);
    return it;
}

static void come_to(walk *w, const char *member) {
    if (!w->problem) w->member = member;
}

// NOLINTBEGIN(bugprone-macro-parentheses,clang-analyzer-optin.core.EnumCastOutOfRange)
// clang-format off
#define WALK_NUMBER(member, least, most) it.member = walk_number(w, it.member, least, most);
#define WALK_WORD(member) it.member = walk_bits(w, it.member, sizeof(uint64_t));
#define WALK_INDEX(member, count) WALK_NUMBER(member, 0, LAST_OF(count))
#define WALK_INDEX_OR_NONE(member, count) WALK_NUMBER(member, MC_NONE, LAST_OF(count))
#define WALK_TEXT(member) it.member = walk_text(w, it.member, 0);
#define WALK_TEXT_OR_NULL(member) it.member = walk_text(w, it.member, -1);
#define WALK_BYTES(member, count) it.count = walk_count(w, it.count, 0); it.member = walk_contents(w, it.member, it.count);
#define WALK_ONE(member, type) it.member = walk_##type(w, it.member);
#define WALK_ARRAY(member, type) for (size_t i = 0; i < sizeof it.member / sizeof *it.member; i++) WALK_ONE(member[i], type)
#define WALK_LIST(member, type, count) it.count = walk_count(w, it.count, 0); it.member = walk_each_##type(w, it.member, it.count);
#define WALK_UNSTORED(member)
#define NAME_OF(member, ...) #member
#define WALK(kind, ...) come_to(w, NAME_OF(__VA_ARGS__, )); WALK_##kind(__VA_ARGS__)

/* A zero for each member in the table: unlike a struct's size, their number shows a member that fits in padding. */
#pragma GCC diagnostic error "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#define ZERO_NUMBER 0
#define ZERO_WORD 0
#define ZERO_INDEX 0
#define ZERO_INDEX_OR_NONE 0
#define ZERO_TEXT 0
#define ZERO_TEXT_OR_NULL 0
#define ZERO_BYTES 0, 0
#define ZERO_ONE {0}
#define ZERO_ARRAY {0}
#define ZERO_LIST 0, 0
#define ZERO_UNSTORED 0
#define ZERO(kind, ...) ZERO_##kind,

#define STRUCT(type) \
    static type walk_##type(walk *w, type it) { \
        MC_UNUSED static const type add_the_missing_member_to_format_h = {MEMBERS_OF_##type(ZERO)}; \
        MEMBERS_OF_##type(WALK) \
        return it; \
    }

#define LIST_OF(type) \
    static const type *walk_each_##type(walk *w, const type *items, int32_t count) { \
        for (int32_t i = 0; w->written && i < count; i++) walk_##type(w, items[i]); \
        if (w->written) return items; \
        type *made = allocate(w, (size_t)count, sizeof *made); \
        for (int32_t i = 0; made && i < count && !w->problem; i++) made[i] = walk_##type(w, made[i]); \
        return made; \
    }

LIST_OF(int32_t)
LIST_OF(buffer_index)
STRUCT(mc_field_type)
STRUCT(mc_planes)
STRUCT(mc_extent)
STRUCT(mc_start_graph)
STRUCT(mc_field) LIST_OF(mc_field)
STRUCT(mc_population) LIST_OF(mc_population)
STRUCT(mc_symbol) LIST_OF(mc_symbol)
STRUCT(mc_interval) LIST_OF(mc_interval)
STRUCT(mc_domain)
STRUCT(mc_param) LIST_OF(mc_param)
STRUCT(mc_buffer_plan) LIST_OF(mc_buffer_plan)
STRUCT(mc_purpose)
STRUCT(mc_kernel) LIST_OF(mc_kernel)
STRUCT(mc_code) LIST_OF(mc_code)
STRUCT(mc_op) LIST_OF(mc_op)
STRUCT(mc_routine)
STRUCT(mc_metric) LIST_OF(mc_metric)
STRUCT(mc_computed_column) LIST_OF(mc_computed_column)
STRUCT(mc_site) LIST_OF(mc_site)
STRUCT(mc_quadratic_loop) LIST_OF(mc_quadratic_loop)
STRUCT(mc_knob) LIST_OF(mc_knob)
STRUCT(mc_fusion) LIST_OF(mc_fusion)
STRUCT(mc_program)
// NOLINTEND(bugprone-macro-parentheses,clang-analyzer-optin.core.EnumCastOutOfRange)

static mc_status conclude(const walk *w, mc_error *err) {
    // clang-format on
    if (!w->problem) return MC_OK;
    mc_status status = w->problem == NO_MEMORY ? MC_DEVICE_ERROR : MC_DATA_ERROR;
    return MC_FAIL(err, status, "the program cannot be used: `%s` %s", w->member, w->problem);
}

mc_status mc_program_write(const mc_program *program, void *out, size_t *size, mc_error *err) {
    walk w = {.written = program, .out = out};
    write_bytes(&w, MC_MAGIC, strlen(MC_MAGIC));
    walk_mc_program(&w, *program);
    MC_TRY(conclude(&w, err));
    const char *problem = mc_validate_program(program);
    if (problem) return MC_FAIL(err, MC_DATA_ERROR, "the program cannot be used: %s", problem);
    *size = w.at;
    return MC_OK;
}

static mc_status read_into(walk *w, mc_program *program, mc_error *err) {
    if (w->size < w->at || memcmp(w->in, MC_MAGIC, w->at) != 0)
        return MC_FAIL(err, MC_DATA_ERROR, "this is not a MasCUDA program");
    walk ahead = *w;
    int32_t version = walk_int32_t(&ahead, 0);
    if (!ahead.problem && version != MC_PROGRAM_VERSION) {
        return MC_FAIL(err, MC_DATA_ERROR,
                       "the program has format %d, and this runtime reads format %d; compile the model again", version,
                       MC_PROGRAM_VERSION);
    }
    *program = walk_mc_program(w, *program);
    MC_TRY(conclude(w, err));
    if (w->at < w->size) return MC_FAIL(err, MC_DATA_ERROR, "the program cannot be used: other bytes follow it");
    size_t size = 0;
    return mc_program_write(program, NULL, &size, err);
}

mc_status mc_program_read(const void *bytes, size_t size, mc_program **out, mc_error *err) {
    owned_program *owned = mc_host_allocate(1, sizeof *owned, err);
    if (!owned) return MC_DEVICE_ERROR;
    walk w = {.in = bytes, .size = size, .at = strlen(MC_MAGIC)};
    mc_status status = read_into(&w, &owned->program, err);
    owned->blocks = w.blocks;
    if (status == MC_OK) *out = &owned->program;
    else mc_program_free(&owned->program);
    return status;
}

void mc_program_free(mc_program *program) {
    if (program) mc_blocks_free(((owned_program *)program)->blocks);
    free(program);
}
