#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"
#include "host.h"

static bool read_from(int file, char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, bytes + done, size - done, (off_t)done);
        if (count == 0 || (count < 0 && errno != EINTR)) return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static mc_status read_open_file(const mc_envelope *kind, int file, mc_message *out, mc_error *err) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return MC_FAIL(err, MC_DATA_ERROR, "it is not a regular file");
    char header[MC_ENVELOPE_HEADER_BYTES] = {0};
    size_t size = (size_t)facts.st_size;
    bool is_read = read_from(file, header, size < sizeof header ? size : sizeof header);
    if (is_read) MC_TRY(mc_envelope_check_header(kind, header, size, err));
    if (is_read && !mc_extend(out, size)) return MC_OUT_OF_MEMORY(err, "host", size, mc_host_free_bytes());
    return is_read && read_from(file, out->bytes, size) ? MC_OK
                                                        : MC_FAIL(err, MC_DATA_ERROR, "it cannot be read to its end");
}

mc_status mc_read_file(const mc_envelope *kind, const char *path, mc_message *out, mc_error *err) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return MC_FAIL(err, MC_DATA_ERROR, "%s", strerror(errno));
    mc_status status = read_open_file(kind, file, out, err);
    close(file);
    return status;
}

/* These give 0, or an errno. */

static int write_to(int file, const mc_message *contents) {
    for (size_t done = 0; done < contents->size;) {
        ssize_t count = write(file, contents->bytes + done, contents->size - done);
        if (count < 0 && errno != EINTR) return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* A draft lies beside its file, and its name starts with a hash of that file's. A living writer has it locked. */
typedef struct {
    int folder;
    const char *name;
    char prefix[32], draft[64];
} target;

static void discard_drafts(const target *to) {
    int copy = openat(to->folder, ".", O_RDONLY | O_CLOEXEC);
    DIR *listing = copy < 0 ? NULL : fdopendir(copy);
    if (!listing && copy >= 0) close(copy);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, to->prefix, strlen(to->prefix)) != 0) continue;
        int draft = openat(to->folder, entry->d_name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        if (draft >= 0 && flock(draft, LOCK_EX | LOCK_NB) == 0) unlinkat(to->folder, entry->d_name, 0);
        if (draft >= 0) close(draft);
    }
    if (listing) closedir(listing);
}

static int replace(target *to, const mc_message *contents, const struct stat *old) {
    uint8_t hash[MC_CHECKSUM_BYTES];
    mc_checksum(to->name, strlen(to->name), hash);
    snprintf(to->prefix, sizeof to->prefix, ".mascuda-%02x%02x%02x%02x-", hash[0], hash[1], hash[2], hash[3]);
    snprintf(to->draft, sizeof to->draft, "%s%016" PRIx64, to->prefix, mc_fresh_bits());
    discard_drafts(to);
    int file = openat(to->folder, to->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) return errno;
    flock(file, LOCK_EX);
    if (old) fchmod(file, old->st_mode);
    int failure = contents ? write_to(file, contents) : 0;
    if (contents && !failure && (fsync(file) != 0 || renameat(to->folder, to->draft, to->folder, to->name) != 0))
        failure = errno;
    if (contents && !failure) fsync(to->folder);
    else unlinkat(to->folder, to->draft, 0);
    close(file);
    return failure;
}

static int write_in_place(const char *path, const mc_message *contents) {
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return errno;
    int failure = write_to(file, contents);
    close(file);
    return failure;
}

/* NULL contents leave the file as it is. */
static int write_or_try(const char *path, const mc_message *contents) {
    struct stat old;
    char whole[PATH_MAX];
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode)) return EISDIR;
    if (exists && access(path, W_OK) != 0) return errno;
    if (exists && !S_ISREG(old.st_mode)) return contents ? write_in_place(path, contents) : 0;
    if (exists && !realpath(path, whole)) return errno;
    if (!exists && snprintf(whole, sizeof whole, "%s%s", *path == '/' ? "" : "./", path) >= (int)sizeof whole)
        return ENAMETOOLONG;
    char *slash = strrchr(whole, '/');
    if (!slash || !slash[1]) return ENOENT;
    *slash = '\0';
    target to = {.folder = open(slash == whole ? "/" : whole, O_RDONLY | O_DIRECTORY | O_CLOEXEC), .name = slash + 1};
    if (to.folder < 0) return errno;
    int failure = replace(&to, contents, exists ? &old : NULL);
    close(to.folder);
    return failure;
}

mc_status mc_write_file(const char *path, const mc_message *contents, mc_error *err) {
    int failure = contents && contents->has_failed ? ENOMEM : write_or_try(path, contents);
    return failure ? MC_FAIL(err, MC_DEVICE_ERROR, "cannot write %s: %s", path, strerror(failure)) : MC_OK;
}

mc_status mc_check_writable(const char *path, mc_error *err) { return mc_write_file(path, NULL, err); }
