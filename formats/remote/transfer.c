#include "formats/remote/transfer.h"

#include "base/file.h"
#include "formats/remote/url.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <xxhash.h>

#define UNKNOWN_SIZE UINT64_MAX

enum {
    MAX_REDIRECTS = 10,
    LEAST_PROGRESS_BYTES = 1024, /* in each time-out, or a trickle could hold us for ever */
    IN_MEMORY_BYTES = 64 << 20
};

typedef struct transfer {
    sl_connection *connection;
    const sl_http_request *request;
    sl_http_reply *reply;
    sl_error *error;
    bool asks_range;
    bool has_begun, is_partial;
    bool range_is_encoded; /* which makes it a part of other bytes than were asked for */
    bool is_over;          /* `result` is settled, whatever libcurl says */
    sl_http_result result;
    uint64_t position; /* in the file, of the body's next byte */
} transfer;

/* Always false, for `return SL_FAIL(...) || end(...)`. */
static bool end(transfer *self, sl_http_result result) {
    self->is_over = true;
    self->result = result;
    return false;
}

#define END(self, result, ...) (SL_FAIL((self)->error, __VA_ARGS__) || end(self, result))

static const char *header(const transfer *self, const char *name) {
    const sl_connection *connection = self->connection;
    struct curl_header *found;
    return connection->curl->easy_header(connection->easy, name, 0, CURLH_HEADER, -1, &found) ==
                   CURLHE_OK
               ? found->value
               : NULL;
}

static curl_off_t figure(const transfer *self, CURLINFO which) {
    curl_off_t value = -1;
    self->connection->curl->easy_getinfo(self->connection->easy, which, &value);
    return value;
}

static bool refuse_status(transfer *self, long status) {
    const bool may_pass = status == 408 || status == 429 || (status >= 500 && status != 501);
    const curl_off_t wait_s = figure(self, CURLINFO_RETRY_AFTER);
    self->connection->retry_after_ms = may_pass && wait_s > 0 ? 1000 * (double)wait_s : 0;
    const char *meaning = status == 404 || status == 410   ? ": there is no such file"
                          : status == 401 || status == 403 ? ": access is denied"
                          : status == 416                  ? ": the file is empty or cut off"
                          : status == 429 || status == 503 ? ": it is busy"
                                                           : "";
    return END(self, may_pass ? SL_HTTP_FAILED : SL_HTTP_REFUSED, "the server answered %ld%s",
               status, meaning);
}

/* "bytes FIRST-LAST/SIZE" */
static bool read_content_range(transfer *self) {
    const char *text = header(self, "Content-Range");
    const char *slash = text ? strchr(text, '/') : NULL;
    if (self->asks_range && slash && strncasecmp(text, "bytes ", 6) == 0) {
        self->position = strtoull(text + 6, NULL, 10);
        self->reply->size = strtoull(slash + 1, NULL, 10);
    }
    return (self->reply->size != UNKNOWN_SIZE && self->position < self->reply->size &&
            self->position == self->request->offset) ||
           END(self, SL_HTTP_REFUSED, "the server sent another range than was asked for");
}

static bool check_limit(transfer *self, uint64_t size) {
    return self->is_partial || size <= self->request->limit_bytes ||
           END(self, SL_HTTP_REFUSED, "is larger than the limit of %" PRIu64 " MiB for a download",
               self->request->limit_bytes >> 20);
}

static bool begin_body(transfer *self) {
    sl_http_reply *reply = self->reply;
    long status = 0;
    self->connection->curl->easy_getinfo(self->connection->easy, CURLINFO_RESPONSE_CODE, &status);
    self->has_begun = true;
    if (status != 200 && status != 206) {
        return refuse_status(self, status);
    }
    const char *version = header(self, "ETag");
    version = version ? version : header(self, "Last-Modified");
    reply->version = version ? XXH3_64bits(version, strlen(version)) : 0;
    const char *encoding = header(self, "Content-Encoding");
    const bool is_encoded = encoding && strcasecmp(encoding, "identity") != 0;
    self->is_partial = status == 206;
    reply->ignored_range = !self->is_partial;
    if (self->is_partial) {
        self->range_is_encoded = is_encoded;
        return is_encoded ? END(self, SL_HTTP_REFUSED, "the server sent a compressed range")
                          : read_content_range(self);
    }
    const curl_off_t length = figure(self, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
    reply->size = is_encoded || length < 0 ? UNKNOWN_SIZE : (uint64_t)length;
    return reply->size == UNKNOWN_SIZE || check_limit(self, reply->size);
}

static bool move_to_disk(transfer *self) {
    char beside[PATH_MAX];
    int file;
    sl_temporary_path(beside);
    if (!sl_scratch_file(beside, &file, self->error)) {
        return end(self, SL_HTTP_REFUSED);
    }
    const bool ok = sendfile(file, self->reply->descriptor, &(off_t){0}, self->position) ==
                        (ssize_t)self->position ||
                    END(self, SL_HTTP_REFUSED, "cannot keep the download: the disk is full");
    sl_close(&self->reply->descriptor);
    self->reply->descriptor = file;
    return ok;
}

static bool save(transfer *self, const char *data, size_t size) {
    int *descriptor = &self->reply->descriptor;
    *descriptor = *descriptor < 0 ? memfd_create("splatloom", MFD_CLOEXEC) : *descriptor;
    if (self->position <= IN_MEMORY_BYTES && self->position + size > IN_MEMORY_BYTES &&
        !move_to_disk(self)) {
        return false;
    }
    return (*descriptor >= 0 && sl_write_at(*descriptor, data, size, self->position)) ||
           END(self, SL_HTTP_REFUSED, "cannot keep the download: %s", strerror(errno));
}

/* A body may start before the range and go on after it. It is left early once the range is there
 * and the file's size is known. */
static bool copy_range(transfer *self, const char *data, size_t size) {
    const sl_http_request *request = self->request;
    sl_http_reply *reply = self->reply;
    const uint64_t skip = request->offset + reply->received - self->position;
    const uint64_t missing = request->length - reply->received;
    if (missing == 0) {
        return reply->size == UNKNOWN_SIZE || end(self, SL_HTTP_DONE);
    }
    if (skip < size) {
        const uint64_t count = MIN(size - skip, missing);
        memcpy(request->data + reply->received, data + skip, count);
        reply->received += count;
    }
    return true;
}

static size_t receive(char *data, size_t one, size_t size, void *context) {
    (void)one;
    transfer *self = context;
    const bool ok = !self->is_over && (self->has_begun || begin_body(self)) &&
                    check_limit(self, self->position + size) &&
                    (self->request->data ? copy_range(self, data, size) : save(self, data, size));
    self->position += size;
    if (self->request->meter) {
        self->request->meter->received_bytes += size;
    }
    return ok ? size : CURL_WRITEFUNC_ERROR;
}

sl_connection *sl_connection_create(const sl_curl *curl, double timeout_ms) {
    sl_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        return NULL;
    }
    *connection = (sl_connection){curl, timeout_ms, curl->multi_init(), curl->easy_init()};
    CURL *easy = connection->easy;
    const char *authorities = getenv("SSL_CERT_FILE");
    /* A file must have the same bytes and ETag whole and in ranges, hence "identity". What a server
     * compresses all the same is still unpacked. A quick exit leaves a stalled name lookup behind.
     */
    if (!connection->multi || !easy ||
        curl->easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L) != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS) != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity") != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_USERAGENT, "splatloom") != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L) != CURLE_OK ||
        curl->easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive) != CURLE_OK ||
        (authorities && *authorities &&
         curl->easy_setopt(easy, CURLOPT_CAINFO, authorities) != CURLE_OK)) {
        sl_connection_destroy(connection);
        return NULL;
    }
    return connection;
}

void sl_connection_destroy(sl_connection *connection) {
    connection->curl->easy_cleanup(connection->easy);
    connection->curl->multi_cleanup(connection->multi);
    free(connection);
}

static bool start(transfer *self) {
    const sl_http_request *request = self->request;
    const sl_curl *curl = self->connection->curl;
    CURL *easy = self->connection->easy;
    char range[48];
    (void)snprintf(range, sizeof range, "%" PRIu64 "-%" PRIu64, request->offset,
                   request->offset + request->length - 1);
    const char *schemes = sl_url_is_secure(request->url) ? "https" : "http,https";
    return (curl->easy_setopt(easy, CURLOPT_URL, request->url) == CURLE_OK &&
            curl->easy_setopt(easy, CURLOPT_RANGE, self->asks_range ? range : NULL) == CURLE_OK &&
            curl->easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, schemes) == CURLE_OK &&
            curl->easy_setopt(easy, CURLOPT_WRITEDATA, self) == CURLE_OK &&
            curl->multi_add_handle(self->connection->multi, easy) == CURLM_OK) ||
           END(self, SL_HTTP_FAILED, "out of memory");
}

/* libcurl's own detailed messages may quote a URL, so only its fixed ones are used. */
static void explain(transfer *self, CURLcode code) {
    const char *text = self->connection->curl->easy_strerror(code);
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        (void)END(self, SL_HTTP_REFUSED,
                  "the server's certificate cannot be verified (%s); SSL_CERT_FILE can name a file "
                  "of authorities to trust",
                  text);
        break;
    case CURLE_UNSUPPORTED_PROTOCOL:
        (void)END(self, SL_HTTP_REFUSED,
                  "the server redirects to, or speaks, something other than %s",
                  sl_url_is_secure(self->request->url) ? "HTTPS" : "HTTP or HTTPS");
        break;
    case CURLE_URL_MALFORMAT:
    case CURLE_TOO_MANY_REDIRECTS:
        (void)END(self, SL_HTTP_REFUSED, "cannot be fetched: %s", text);
        break;
    default:
        (void)END(self, SL_HTTP_FAILED, "cannot be fetched: %s", text);
    }
}

static void wait_for_end(transfer *self) {
    const sl_connection *connection = self->connection;
    const sl_curl *curl = connection->curl;
    const sl_http_request *request = self->request;
    const double start_ms = sl_now_ms();
    double progress_ms = start_ms;
    uint64_t progress_position = 0;
    for (int running = 1; !self->is_over;) {
        if (curl->multi_perform(connection->multi, &running) != CURLM_OK || !running) {
            const CURLMsg *last = curl->multi_info_read(connection->multi, &running);
            const CURLcode code = last ? last->data.result : CURLE_OUT_OF_MEMORY;
            if (code != CURLE_OK && !self->is_over) {
                explain(self, code);
            }
            return;
        }
        if (self->position >= progress_position + LEAST_PROGRESS_BYTES) {
            progress_position = self->position;
            progress_ms = sl_now_ms();
        }
        if (*request->cancelled) {
            (void)END(self, SL_HTTP_CANCELLED, "was cancelled");
        } else if (sl_now_ms() - progress_ms > connection->timeout_ms) {
            (void)END(self, SL_HTTP_STALLED,
                      "the server stalled for %g s; SPLATLOOM_HTTP_TIMEOUT sets how long to wait",
                      connection->timeout_ms / 1000);
        } else {
            curl->multi_poll(connection->multi, NULL, 0, SL_HTTP_POLL_MS, NULL);
        }
        sl_meter_tell(request->meter, start_ms,
                      request->data ? (double)self->reply->received / (double)request->length
                                    : (double)self->position / ((double)self->reply->size + 1));
    }
}

static bool complete(transfer *self) {
    const sl_connection *connection = self->connection;
    sl_http_reply *reply = self->reply;
    reply->size = reply->size == UNKNOWN_SIZE ? self->position : reply->size;
    if (reply->size <= self->request->offset) {
        return END(self, SL_HTTP_REFUSED, "the file is %s", reply->size ? "cut off" : "empty");
    }
    if (self->request->data && reply->received == 0) {
        return END(self, SL_HTTP_FAILED, "the server sent an empty range");
    }
    long redirects = 0;
    const char *url = NULL;
    connection->curl->easy_getinfo(connection->easy, CURLINFO_REDIRECT_COUNT, &redirects);
    connection->curl->easy_getinfo(connection->easy, CURLINFO_EFFECTIVE_URL, &url);
    reply->moved_to = redirects > 0 ? strdup(url) : NULL;
    return redirects == 0 || reply->moved_to || END(self, SL_HTTP_FAILED, "out of memory");
}

static sl_http_result run(transfer *self) {
    *self->reply = (sl_http_reply){.descriptor = -1, .size = UNKNOWN_SIZE};
    self->connection->retry_after_ms = 0;
    if (start(self)) {
        wait_for_end(self);
    }
    const bool ok =
        self->result == SL_HTTP_DONE && (self->has_begun || begin_body(self)) && complete(self);
    self->connection->curl->multi_remove_handle(self->connection->multi, self->connection->easy);
    if (!ok) {
        sl_close(&self->reply->descriptor);
    }
    return self->result;
}

sl_http_result sl_transfer_run(sl_connection *connection, const sl_http_request *request,
                               sl_http_reply *reply, sl_error *error) {
    transfer first = {connection, request, reply, error, .asks_range = request->data != NULL};
    const sl_http_result result = run(&first);
    return first.range_is_encoded ? run(&(transfer){connection, request, reply, error}) : result;
}
