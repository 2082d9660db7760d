/* Turns bytes into a checkpoint. No size in them is believed until that many bytes are seen to follow. */
#include <inttypes.h>
#include <stdlib.h>

#include "host.h"
#include "sections.h"

typedef struct {
    mc_checkpoint saved; /* first, so that its address is the whole's */
    mc_saved_values params[MC_MOST_SAVED_NAMES], metrics[MC_MOST_SAVED_NAMES];
    mc_saved_population populations[MC_MOST_SAVED_NAMES];
    mc_saved_field *fields[MC_MOST_SAVED_NAMES]; /* of each population */
    bool has_run;
} reading;

static mc_status malformed(mc_error *err, const char *what) {
    return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint is malformed: %s", what);
}

/* What is left is always whole words. */
static bool take(mc_blob *rest, uint64_t size, mc_blob *out) {
    if (size > rest->size) return false;
    *out = (mc_blob){rest->bytes, size};
    rest->bytes += mc_whole_words(size);
    rest->size -= mc_whole_words(size);
    return true;
}

static bool take_word(mc_blob *rest, void *out) {
    mc_blob word;
    if (!take(rest, MC_CHECKPOINT_WORD, &word)) return false;
    memcpy(out, word.bytes, MC_CHECKPOINT_WORD);
    return true;
}

static bool take_blob(mc_blob *rest, mc_blob *out) {
    uint64_t size = 0;
    return take_word(rest, &size) && take(rest, size, out);
}

static bool take_text(mc_blob *rest, const char **out) {
    mc_blob text;
    if (!take_blob(rest, &text) || strnlen(text.bytes, text.size) + 1 != text.size) return false;
    *out = text.bytes;
    return true;
}

/* Whatever follows the known members is a later release's. */
static bool take_members(mc_blob body, const mc_saved_member *member, char *record) {
    for (; member->name; member++) {
        void *value = record + member->offset;
        bool taken = member->form == MC_SAVED_TEXT   ? take_text(&body, value)
                     : member->form == MC_SAVED_BLOB ? take_blob(&body, value)
                                                     : take_word(&body, value);
        if (!taken) return false;
    }
    return true;
}

static void *next_of(void *records, size_t bytes, int32_t *count, mc_error *err) {
    if (*count < MC_MOST_SAVED_NAMES) return (char *)records + bytes * (size_t)(*count)++;
    malformed(err, "it has too many sections of one kind");
    return NULL;
}

static void *next_field(reading *r, mc_error *err) {
    int32_t p = r->saved.population_count - 1;
    if (p < 0) {
        malformed(err, "a field comes before any population");
        return NULL;
    }
    if (!r->fields[p]) r->fields[p] = mc_host_allocate(MC_MOST_SAVED_NAMES, sizeof(mc_saved_field), err);
    r->populations[p].fields = r->fields[p];
    return r->fields[p] ? next_of(r->fields[p], sizeof(mc_saved_field), &r->populations[p].field_count, err) : NULL;
}

/* Where a section's members go; NULL with `err` filled if there is no place for them. */
static void *next_record(reading *r, mc_section_name name, mc_error *err) {
    switch (name) {
    case MC_SECTION_PARAM: return next_of(r->params, sizeof *r->params, &r->saved.param_count, err);
    case MC_SECTION_METRIC: return next_of(r->metrics, sizeof *r->metrics, &r->saved.metric_count, err);
    case MC_SECTION_POPULATION: return next_of(r->populations, sizeof *r->populations, &r->saved.population_count, err);
    case MC_SECTION_FIELD: return next_field(r, err);
    default: break;
    }
    if (r->has_run) {
        malformed(err, "it has two RUN sections");
        return NULL;
    }
    r->has_run = true;
    return &r->saved.run;
}

static mc_status take_section(reading *r, mc_blob *rest, mc_error *err) {
    char tag[MC_CHECKPOINT_WORD];
    mc_blob body;
    if (!take_word(rest, tag) || !take_blob(rest, &body) || body.size % MC_CHECKPOINT_WORD != 0)
        return malformed(err, "a section claims a size that it does not have");
    for (mc_section_name name = 0; name < MC_SECTION_COUNT; name++) {
        if (memcmp(tag, MC_SECTIONS[name].tag, sizeof tag) != 0) continue;
        char *record = next_record(r, name, err);
        if (!record) return err->status;
        if (take_members(body, MC_SECTIONS[name].members, record)) return MC_OK;
        return malformed(err, "a section does not hold what it claims");
    }
    if (tag[0] >= 'a' && tag[0] <= 'z') return MC_OK;
    return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint has a section that only a later MasCUDA can read");
}

static mc_status take_sections(reading *r, mc_blob rest, mc_error *err) {
    r->saved = (mc_checkpoint){.params = r->params, .metrics = r->metrics, .populations = r->populations};
    while (rest.size > 0) MC_TRY(take_section(r, &rest, err));
    return r->has_run ? mc_checkpoint_check(&r->saved, err) : malformed(err, "it has no RUN section");
}

mc_status mc_checkpoint_check_header(const void *header, size_t size, mc_error *err) {
    if (size < MC_CHECKPOINT_WORD || memcmp(header, MC_CHECKPOINT_MAGIC, MC_CHECKPOINT_WORD) != 0)
        return MC_FAIL(err, MC_DATA_ERROR, "this is not a MasCUDA checkpoint");
    if (size < MC_CHECKPOINT_HEADER_BYTES + MC_CHECKSUM_BYTES)
        return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint is cut short: it has only %zu bytes", size);
    uint64_t version = (uint64_t)mc_word_at(header, 1), claimed = (uint64_t)mc_word_at(header, 2);
    if (version != MC_CHECKPOINT_VERSION) {
        return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint has format %" PRIu64 ", and this MasCUDA reads format %d",
                       version, MC_CHECKPOINT_VERSION);
    }
    if (claimed != size) {
        return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint is %s: it has %zu bytes, and its header says %" PRIu64,
                       claimed > size ? "cut short" : "damaged", size, claimed);
    }
    return size % MC_CHECKPOINT_WORD == 0 ? MC_OK : malformed(err, "its size is not a multiple of 8");
}

mc_status mc_checkpoint_read(const void *bytes, size_t size, mc_checkpoint **out, mc_error *err) {
    MC_TRY(mc_checkpoint_check_header(bytes, size, err));
    size_t end = size - MC_CHECKSUM_BYTES;
    uint8_t checksum[MC_CHECKSUM_BYTES];
    mc_checksum(bytes, end, checksum);
    if (memcmp(checksum, (const char *)bytes + end, sizeof checksum) != 0)
        return MC_FAIL(err, MC_DATA_ERROR, "the checkpoint is damaged: its checksum does not match");

    reading *r = mc_host_allocate(1, sizeof *r, err);
    if (!r) return MC_DEVICE_ERROR;
    mc_blob sections = {(const char *)bytes + MC_CHECKPOINT_HEADER_BYTES, end - MC_CHECKPOINT_HEADER_BYTES};
    mc_status status = take_sections(r, sections, err);
    if (status == MC_OK) *out = &r->saved;
    else mc_checkpoint_free(&r->saved);
    return status;
}

void mc_checkpoint_free(mc_checkpoint *saved) {
    reading *r = (reading *)saved;
    for (int32_t p = 0; r && p < saved->population_count; p++) free(r->fields[p]);
    free(r);
}
