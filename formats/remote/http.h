/* An HTTP client for any number of threads: connections that are kept, and bounded retries. */
#ifndef SL_FORMATS_HTTP_H
#define SL_FORMATS_HTTP_H

#include "formats/remote/transfer.h"

#include <pthread.h>

enum { SL_HTTP_CONNECTIONS = 16 };

typedef struct sl_http {
    sl_curl curl;
    double timeout_ms;
    pthread_mutex_t lock; /* of the rest; times are those of sl_now_ms */
    pthread_cond_t freed;
    sl_connection *idle;
    uint32_t busy_count;
    double answered_ms;   /* when a request last succeeded */
    double hold_until_ms; /* requests wait for this, as the server asked */
    double rest_until_ms; /* and before this they fail at once */
} sl_http;

/* Close it after a failure too. */
bool sl_http_open(sl_http *http, sl_error *error);
void sl_http_close(sl_http *http);

/* As sl_transfer_run. */
sl_http_result sl_http_get(sl_http *http, const sl_http_request *request, sl_http_reply *reply,
                           sl_error *error);

#endif
