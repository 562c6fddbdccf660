/* The files of a scene, whether they lie in a folder, on a server or in a zip archive. */
#ifndef SL_FORMATS_BUNDLE_H
#define SL_FORMATS_BUNDLE_H

#include "formats/fetch.h"

/* The first three members alone make one for the files beside any other. */
typedef struct sl_bundle {
    const sl_host *host;
    sl_fetch *fetch;
    const char *path;    /* of the archive, or of the meta.json */
    struct zip *archive; /* or NULL */
    sl_bytes file;       /* the archive's */
} sl_bundle;

/* Opens a SOG's, and reads its meta.json. Keeps `path`. Close it after a failure too. */
bool sl_bundle_open(sl_bundle *bundle, const sl_host *host, sl_fetch *fetch, const char *path,
                    sl_bytes *meta, sl_error *error);
void sl_bundle_close(sl_bundle *bundle);

/* Messages from these three name the member. */
bool sl_bundle_read(const sl_bundle *bundle, const char *name, sl_bytes *bytes, sl_error *error);
bool sl_bundle_follow(const sl_bundle *bundle, const char *uri, sl_bytes *bytes, sl_error *error);

/* The size that a member takes in its source, and its first bytes, padded with zeros. */
bool sl_bundle_peek(const sl_bundle *bundle, const char *name, uint8_t head[SL_PEEK_BYTES],
                    uint64_t *size, sl_error *error);

void sl_bundle_release(const sl_bundle *bundle, sl_bytes *bytes);

/* What to give sl_fetch_each for tasks that read members: an archive is read by one thread. */
static inline const sl_fetch *sl_bundle_parallel(const sl_bundle *bundle) {
    return bundle->archive ? NULL : bundle->fetch;
}

#endif
