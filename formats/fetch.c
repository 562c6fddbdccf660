#include "formats/fetch.h"

#include "base/hash.h"
#include "formats/remote/files.h"
#include "formats/remote/http.h"
#include "formats/remote/url.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

#define MAX_DOWNLOAD_BYTES ((uint64_t)16 << 30)

typedef struct sl_remote {
    sl_http http;
    sl_remote_files files;
    char *source;
    int source_copy; /* or -1. Set only while the scene is opened, by the thread that does that */
} sl_remote;

typedef struct owner {
    sl_fetch fetch;
    sl_remote remote;
    sl_meter meter;
} owner;

bool sl_fetch_create(const sl_host *host, const char *source, sl_fetch **fetch, sl_error *error) {
    *fetch = NULL;
    if (!sl_source_is_url(source)) {
        return true;
    }
    if (strlen(source) >= PATH_MAX) {
        return SL_FAIL(error, "is longer than the limit of %d bytes", PATH_MAX - 1);
    }
    owner *self = sl_allocate(host, sizeof *self, error);
    if (!self) {
        return false;
    }
    *self = (owner){{&self->remote, &self->meter},
                    {.files = {host, PTHREAD_MUTEX_INITIALIZER, .copies = -1}, strdup(source), -1},
                    {host, pthread_self()}};
    if (!(self->remote.source || SL_NO_MEMORY(error)) || !sl_http_open(&self->remote.http, error)) {
        sl_fetch_destroy(&self->fetch);
        return false;
    }
    *fetch = &self->fetch;
    return true;
}

void sl_fetch_destroy(sl_fetch *fetch) {
    if (fetch) {
        sl_remote *remote = fetch->remote;
        sl_http_close(&remote->http);
        sl_close(&remote->source_copy);
        sl_remote_files_free(&remote->files);
        free(remote->source);
        remote->files.host->deallocate(remote->files.host, fetch);
    }
}

void sl_fetch_keep(sl_fetch *fetch, uint64_t limit_bytes) {
    if (fetch) {
        fetch->remote->files.room_bytes = limit_bytes;
    }
}

void sl_fetch_expect(sl_fetch *fetch, uint64_t bytes) {
    if (fetch) {
        fetch->meter->expected_bytes = fetch->meter->received_bytes + bytes;
    }
}

/* Sends a request, and checks the reply against the file's first. That one must be for its start.
 * The descriptor of a whole file is the caller's. */
static sl_remote_file *get(sl_fetch *fetch, sl_http_request request, sl_http_reply *reply,
                           sl_error *error) {
    sl_remote *remote = fetch->remote;
    request.cancelled = &fetch->cancelled;
    request.meter = fetch->meter;
    request.limit_bytes = sl_text_ends_with(sl_source_label(request.url).text, ".json")
                              ? SL_JSON_LIMIT_BYTES
                              : MAX_DOWNLOAD_BYTES;
    const sl_http_result result = sl_http_get(&remote->http, &request, reply, error);
    if (result != SL_HTTP_DONE) {
        fetch->may_pass |= result != SL_HTTP_REFUSED;
        fetch->is_echo |= result == SL_HTTP_RESTING;
        return NULL;
    }
    sl_remote_file *file = sl_remote_note(&remote->files, &request, reply);
    if (!file) {
        fetch->may_pass = true;
        (void)SL_NO_MEMORY(error);
    } else if (file->size != reply->size || file->version != reply->version) {
        sl_error_set(error, SL_FAILED,
                     "has changed on the server since the scene was opened; open it again");
    } else {
        return file;
    }
    sl_close(&reply->descriptor);
    return NULL;
}

static bool copy_source(sl_fetch *fetch, sl_error *error) {
    sl_remote *remote = fetch->remote;
    sl_http_reply reply;
    if (remote->source_copy < 0 && get(fetch, (sl_http_request){remote->source}, &reply, error)) {
        remote->source_copy = reply.descriptor;
    }
    return remote->source_copy >= 0;
}

char *sl_fetch_beside(sl_fetch *fetch, const char *file, const char *name, sl_error *error) {
    if (fetch) {
        const sl_remote_file *seen = sl_remote_find(&fetch->remote->files, file);
        return sl_url_resolve(&fetch->remote->http.curl,
                              seen && seen->moved_to ? seen->moved_to : file, name, error);
    }
    assert(!sl_source_is_url(file));
    if (sl_source_is_url(name)) {
        sl_error_set(error, SL_FAILED, "is refused: a scene on disk may not name a URL");
        return NULL;
    }
    char *path = sl_path_beside(file, name);
    if (!path) {
        (void)SL_NO_MEMORY(error);
    }
    return path;
}

char *sl_fetch_link(sl_fetch *fetch, const char *file, const char *uri, sl_error *error) {
    if (fetch) {
        return sl_fetch_beside(fetch, file, uri, error);
    }
    char name[PATH_MAX];
    size_t used = 0;
    for (; *uri && *uri != '?' && used < sizeof name - 1; uri++) {
        name[used] = *uri;
        if (*uri == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2])) {
            name[used] = (char)strtoul((char[]){uri[1], uri[2], 0}, NULL, 16);
            uri += 2;
        }
        used++;
    }
    name[used] = 0;
    return sl_fetch_beside(NULL, file, name, error);
}

sl_source_name sl_fetch_label(const sl_fetch *fetch, const char *name) {
    char url[PATH_MAX];
    (void)snprintf(url, sizeof url, "%s%s", fetch && !strncmp(name, "//", 2) ? "http:" : "", name);
    sl_source_name label = sl_source_label(url);
    label.text[strcspn(label.text, fetch ? "?" : "")] = 0;
    return label;
}

bool sl_fetch_map(sl_fetch *fetch, const char *path, sl_bytes *bytes, sl_error *error) {
    *bytes = (sl_bytes){0};
    if (!fetch) {
        return sl_file_map(path, bytes, error);
    }
    if (strcmp(path, fetch->remote->source) == 0) {
        return copy_source(fetch, error) &&
               sl_descriptor_map(fetch->remote->source_copy, bytes, error);
    }
    sl_remote_files *files = &fetch->remote->files;
    sl_remote_file *file = sl_remote_find(files, path);
    if (file && sl_remote_map_copy(files, file, bytes)) {
        return true;
    }
    sl_http_reply reply = {.descriptor = -1};
    file = get(fetch, (sl_http_request){path}, &reply, error);
    const bool ok = file && sl_descriptor_map(reply.descriptor, bytes, error);
    sl_close(&reply.descriptor);
    if (ok) {
        sl_remote_copy(files, file, *bytes);
    }
    return ok;
}

cJSON *sl_bytes_json(sl_bytes text, size_t limit_bytes, sl_error *error) {
    cJSON *json =
        text.size <= limit_bytes ||
                SL_FAIL(error, "its JSON is larger than the limit of %zu MiB", limit_bytes >> 20)
            ? sl_json_parse((const char *)text.data, text.size, error)
            : NULL;
    if (!json) {
        /* Bad JSON inside a scene is a bad file, not bad settings. */
        error->status = SL_FAILED;
    }
    return json;
}

bool sl_fetch_may_pass(const sl_fetch *fetch) {
    return (fetch && fetch->may_pass) || errno == ENOMEM || errno == EMFILE || errno == ENFILE ||
           errno == EIO;
}

/* A server may send less of a range than was asked for. */
static bool get_range(sl_fetch *fetch, const char *url, uint8_t *data, size_t length,
                      uint64_t offset, sl_error *error) {
    sl_http_reply reply;
    for (uint64_t done = 0; done < length; done += reply.received) {
        if (!get(fetch, (sl_http_request){url, data + done, offset + done, length - done}, &reply,
                 error)) {
            return false;
        }
    }
    return true;
}

static bool head_of_local(const char *path, void *data, size_t length, uint64_t *size,
                          sl_error *error) {
    sl_bytes file;
    if (!sl_file_map(path, &file, error)) {
        return false;
    }
    *size = file.size;
    memcpy(data, file.data, MIN(length, file.size));
    sl_file_unmap(&file);
    return true;
}

bool sl_fetch_head(sl_fetch *fetch, const char *path, void *data, size_t length, uint64_t *size,
                   sl_error *error) {
    assert(length >= SL_PEEK_BYTES);
    if (!fetch) {
        return head_of_local(path, data, length, size, error);
    }
    const sl_remote_file *file = sl_remote_find(&fetch->remote->files, path);
    sl_http_reply reply = {.received = SL_PEEK_BYTES};
    if (file && length == SL_PEEK_BYTES) {
        memcpy(data, file->head, length);
    } else if (!(file = get(fetch, (sl_http_request){path, data, 0, length}, &reply, error))) {
        return false;
    }
    *size = file->size;
    length = MIN(length, file->size);
    return reply.received >= length || get_range(fetch, path, (uint8_t *)data + reply.received,
                                                 length - reply.received, reply.received, error);
}

/* Asking a server that ignores ranges for each tile would have it send the file over and over. */
bool sl_fetch_range(sl_fetch *fetch, const char *url, void *data, size_t length, uint64_t offset,
                    sl_error *error) {
    const sl_remote *remote = fetch->remote;
    const sl_remote_file *file = sl_remote_find(&fetch->remote->files, url);
    assert(file);
    if (offset > file->size || length > file->size - offset) {
        return SL_FAIL(error, "the file is cut off");
    }
    if (strcmp(url, remote->source) != 0 || (!file->ignores_range && remote->source_copy < 0)) {
        return get_range(fetch, url, data, length, offset, error);
    }
    return copy_source(fetch, error) && (sl_read_at(remote->source_copy, data, length, offset) ||
                                         SL_FAIL(error, "%s", strerror(errno)));
}

bool sl_fetch_confirm(sl_fetch *fetch, sl_error *error) {
    uint8_t first;
    return !fetch || get_range(fetch, fetch->remote->source, &first, 1, 0, error);
}

/* A query may choose the file, and two files of one server may have the same ETag. */
uint64_t sl_fetch_stamp(sl_fetch *fetch) {
    const char *source = fetch->remote->source;
    const sl_remote_file *file = sl_remote_find(&fetch->remote->files, source);
    const char *query = source + strcspn(source, "?");
    return file && file->version && fetch->remote->files.count == 1
               ? XXH3_64bits_withSeed(query, strlen(query), sl_hash(file->version, file->size))
               : 0;
}
