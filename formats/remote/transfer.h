/* One try at one HTTP request, on a connection that is kept for the next. */
#ifndef SL_FORMATS_TRANSFER_H
#define SL_FORMATS_TRANSFER_H

#include "formats/remote/curl.h"
#include "formats/remote/meter.h"

/* How soon a cancelled request notices. */
enum { SL_HTTP_POLL_MS = 20 };

typedef struct sl_http_request {
    const char *url;
    uint8_t *data; /* for `length` bytes from `offset`; NULL asks for the whole file */
    uint64_t offset, length;
    uint64_t limit_bytes; /* of a body that holds the whole file */
    const atomic_bool *cancelled;
    sl_meter *meter; /* or NULL */
} sl_http_request;

typedef struct sl_http_reply {
    uint64_t received; /* into `data`: at least 1, but the file or the server may stop short */
    int descriptor;    /* of the whole file, or -1 */
    uint64_t size;     /* of the file */
    uint64_t version;  /* a hash of its ETag or date; 0 if it has neither */
    bool ignored_range;
    char *moved_to; /* where redirects led, or NULL */
} sl_http_reply;

typedef enum sl_http_result {
    SL_HTTP_DONE,
    SL_HTTP_REFUSED, /* asking again would not help */
    SL_HTTP_FAILED,  /* it might */
    SL_HTTP_STALLED,
    SL_HTTP_CANCELLED,
    SL_HTTP_RESTING /* it was not sent, as the server has just been given up on */
} sl_http_result;

/* For one thread at a time. */
typedef struct sl_connection {
    const sl_curl *curl;
    double timeout_ms;
    CURLM *multi;
    CURL *easy;
    double retry_after_ms; /* what the last answer asked for, or 0 */
    struct sl_connection *next;
} sl_connection;

sl_connection *sl_connection_create(const sl_curl *curl, double timeout_ms); /* NULL: no memory */
void sl_connection_destroy(sl_connection *connection);

/* Only a reply that is done holds anything to free. No message has a URL in it. */
sl_http_result sl_transfer_run(sl_connection *connection, const sl_http_request *request,
                               sl_http_reply *reply, sl_error *error);

#endif
