/* The files of a SOG, whether they lie in a folder or in a zip archive. */
#ifndef SL_FORMATS_BUNDLE_H
#define SL_FORMATS_BUNDLE_H

#include "base/file.h"

#include <splatloom/plugin.h>

typedef struct sl_bundle {
    const sl_host *host;
    const char *path;    /* of the archive, or of the meta.json */
    struct zip *archive; /* or NULL */
    const char *meta;    /* the name to read first */
    sl_bytes file;       /* the archive's */
} sl_bundle;

/* Keeps `path`. Close it after a failure too. */
bool sl_bundle_open(sl_bundle *bundle, const sl_host *host, const char *path, sl_error *error);
void sl_bundle_close(sl_bundle *bundle);

/* Messages from these two name the member. */
bool sl_bundle_size(const sl_bundle *bundle, const char *name, uint64_t *size, sl_error *error);
bool sl_bundle_read(const sl_bundle *bundle, const char *name, sl_bytes *bytes, sl_error *error);
void sl_bundle_release(const sl_bundle *bundle, sl_bytes *bytes);

#endif
