/* Whole files, in and out. */
#ifndef MC_BUNDLES_FILES_H
#define MC_BUNDLES_FILES_H

#include "envelope.h"

/* Reads no more than the header of a file of another kind. The caller frees `out->bytes`, also after a failure. */
mc_status mc_read_file(const mc_envelope *kind, const char *path, mc_message *out, mc_error *err);
/* Replaces the file whole or not at all, as Ruby's AtomicFile does. A device or a pipe is written in place. */
mc_status mc_write_file(const char *path, const mc_message *contents, mc_error *err);
/* Fails now as mc_write_file would after a long run. */
mc_status mc_check_writable(const char *path, mc_error *err);

#endif
