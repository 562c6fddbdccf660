/* The bytes of a scene's files, from disk or over HTTP.
 *
 * Each call takes an sl_fetch, which is NULL for a scene on disk. With one, a path is only ever a
 * URL, and without one never, so a remote scene cannot reach a local file, nor a local scene the
 * network. Any thread may make the calls after the first four. Messages leave the path to the
 * caller. */
#ifndef SL_FORMATS_FETCH_H
#define SL_FORMATS_FETCH_H

#include "base/file.h"
#include "base/json.h"

#include <splatloom/plugin.h>
#include <stdatomic.h>

enum { SL_FETCH_PARALLEL = 16, SL_PEEK_BYTES = 64 };

/* One piece of work on a remote scene. Another may share its `remote`. */
typedef struct sl_fetch {
    /* The connections, and the version in which each file was first seen. A file that is later
     * found in another version is refused. */
    struct sl_remote *remote;
    struct sl_meter *meter; /* only the one from sl_fetch_create has it, and tells its progress */
    atomic_bool cancelled;  /* set it to end the work's requests */
    atomic_bool may_pass;   /* a request has failed that may work another time */
    atomic_bool is_echo;    /* only because others had, which have said why */
} sl_fetch;

/* Sets *fetch, to NULL unless the source is a URL. Sends no request. */
bool sl_fetch_create(const sl_host *host, const char *source, sl_fetch **fetch, sl_error *error);
void sl_fetch_destroy(sl_fetch *fetch);

/* From now on, whole files are kept on disk up to this sum, and not downloaded again. */
void sl_fetch_keep(sl_fetch *fetch, uint64_t limit_bytes);

/* About this much more is going to be downloaded, which progress is then measured against. */
void sl_fetch_expect(sl_fetch *fetch, uint64_t bytes);

/* The path of `name` as seen from `file`. The caller frees it. */
char *sl_fetch_beside(sl_fetch *fetch, const char *file, const char *name, sl_error *error);

/* The same for a name that is written as a URI, with percent signs. */
char *sl_fetch_link(sl_fetch *fetch, const char *file, const char *uri, sl_error *error);

/* A name from inside a scene as a message may show it. */
sl_source_name sl_fetch_label(const sl_fetch *fetch, const char *name);

/* A whole file, for sl_file_unmap. The source itself is downloaded only once. */
bool sl_fetch_map(sl_fetch *fetch, const char *path, sl_bytes *bytes, sl_error *error);

/* A scene's JSON, or NULL. */
cJSON *sl_bytes_json(sl_bytes text, size_t limit_bytes, sl_error *error);

/* The size of a file, and as much of its first `length` bytes as it has. Up to SL_PEEK_BYTES are
 * asked of a server only once. */
bool sl_fetch_head(sl_fetch *fetch, const char *path, void *data, size_t length, uint64_t *size,
                   sl_error *error);

/* Whether what has just failed may work another time. Clear errno before it. */
bool sl_fetch_may_pass(const sl_fetch *fetch);

/* The rest needs an sl_fetch, unless it says otherwise. */

bool sl_fetch_range(sl_fetch *fetch, const char *url, void *data, size_t length, uint64_t offset,
                    sl_error *error);

/* Checks that the source has not changed while it and the files that it names were read. Accepts
 * NULL. */
bool sl_fetch_confirm(sl_fetch *fetch, sl_error *error);

/* A number that changes with all that has been read. 0 if that was not exactly one file, or the
 * server does not tell versions apart. */
uint64_t sl_fetch_stamp(sl_fetch *fetch);

/* Runs task(context, first..end-1) until one fails, and gives the error of the lowest that did: in
 * order without an sl_fetch, and SL_FETCH_PARALLEL at a time with one. Progress is told of
 * 0..total. */
typedef bool (*sl_fetch_task)(void *context, uint32_t index, sl_error *error);
bool sl_fetch_each(const sl_fetch *fetch, uint32_t first, uint32_t end, uint32_t total,
                   sl_fetch_task task, void *context, sl_error *error);

#endif
