#include "formats/remote/http.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_TIMEOUT_S 15.0

/* The wait before the second try, as a share of the time-out. It doubles with each. */
#define FIRST_WAIT_SHARE 0.01

/* A server that asks for more patience than this is given up on. */
#define LONGEST_RETRY_AFTER_MS 30e3

/* The core tries each tile several times. Without a rest, each of those would wait out a dead
 * server anew. It is shorter than the core's tries last on the wall clock. */
#define REST_MS 2e3

enum { MAX_TRIES = 5, MAX_STALLS = 2 };

bool sl_http_open(sl_http *http, sl_error *error) {
    *http = (sl_http){.lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};
    const char *text = getenv("SPLATLOOM_HTTP_TIMEOUT");
    char *end = NULL;
    const double timeout_s = text && *text ? strtod(text, &end) : DEFAULT_TIMEOUT_S;
    if ((end && *end) || !(timeout_s > 0 && timeout_s <= 3600)) {
        return SL_REFUSE(error,
                         "SPLATLOOM_HTTP_TIMEOUT: found \"%s\", but it must be a number of seconds "
                         "above 0 and up to 3600",
                         text);
    }
    http->timeout_ms = 1000 * timeout_s;
    return sl_curl_load(&http->curl, error);
}

void sl_http_close(sl_http *http) {
    while (http->idle) {
        sl_connection *connection = http->idle;
        http->idle = connection->next;
        sl_connection_destroy(connection);
    }
}

/* If it is done, the caller has one of the places for a request. */
static sl_http_result wait_for_turn(sl_http *http, const sl_http_request *request, double turn_ms) {
    const double start_ms = sl_now_ms();
    pthread_mutex_lock(&http->lock);
    sl_http_result result = SL_HTTP_FAILED;
    while (result == SL_HTTP_FAILED) {
        const double now_ms = sl_now_ms();
        if (*request->cancelled) {
            result = SL_HTTP_CANCELLED;
        } else if (now_ms < http->rest_until_ms) {
            result = SL_HTTP_RESTING;
        } else if (now_ms >= fmax(turn_ms, http->hold_until_ms) &&
                   http->busy_count < SL_HTTP_CONNECTIONS) {
            http->busy_count++;
            result = SL_HTTP_DONE;
        } else {
            const struct timespec until = sl_timespec(now_ms + SL_HTTP_POLL_MS);
            (void)pthread_cond_clockwait(&http->freed, &http->lock, CLOCK_MONOTONIC, &until);
            sl_meter_tell(request->meter, start_ms, 0);
        }
    }
    pthread_mutex_unlock(&http->lock);
    return result;
}

/* Gives up the place. Sets *retry_after_ms as the server's answer does. */
static sl_http_result try_once(sl_http *http, const sl_http_request *request, sl_http_reply *reply,
                               double *retry_after_ms, sl_error *error) {
    pthread_mutex_lock(&http->lock);
    sl_connection *connection = http->idle;
    http->idle = connection ? connection->next : NULL;
    pthread_mutex_unlock(&http->lock);
    connection = connection ? connection : sl_connection_create(&http->curl, http->timeout_ms);
    const sl_http_result result = connection || SL_NO_MEMORY(error)
                                      ? sl_transfer_run(connection, request, reply, error)
                                      : SL_HTTP_FAILED;
    *retry_after_ms = connection ? connection->retry_after_ms : 0;
    pthread_mutex_lock(&http->lock);
    double *until_ms =
        *retry_after_ms > LONGEST_RETRY_AFTER_MS ? &http->rest_until_ms : &http->hold_until_ms;
    *until_ms = fmax(*until_ms, sl_now_ms() + *retry_after_ms);
    http->answered_ms = result == SL_HTTP_DONE ? sl_now_ms() : http->answered_ms;
    if (connection) {
        connection->next = http->idle;
        http->idle = connection;
    }
    http->busy_count--;
    pthread_cond_signal(&http->freed);
    pthread_mutex_unlock(&http->lock);
    return result;
}

sl_http_result sl_http_get(sl_http *http, const sl_http_request *request, sl_http_reply *reply,
                           sl_error *error) {
    const double start_ms = sl_now_ms();
    double turn_ms = start_ms;
    uint32_t tries = 0;
    sl_error_set(error, SL_FAILED,
                 "was not asked for, as the server has just failed other requests");
    for (uint32_t stalls = 0; tries < MAX_TRIES && stalls < MAX_STALLS; tries++) {
        double retry_after_ms = 0;
        sl_http_result result = wait_for_turn(http, request, turn_ms);
        if (result == SL_HTTP_DONE) {
            result = try_once(http, request, reply, &retry_after_ms, error);
        }
        if (retry_after_ms > LONGEST_RETRY_AFTER_MS) {
            sl_error_prefix(error, "try again in %.0f s; ", retry_after_ms / 1000);
            return result;
        }
        if (result != SL_HTTP_FAILED && result != SL_HTTP_STALLED) {
            return result;
        }
        stalls += result == SL_HTTP_STALLED;
        turn_ms = sl_now_ms() + FIRST_WAIT_SHARE * http->timeout_ms * (1U << tries);
    }
    pthread_mutex_lock(&http->lock);
    if (http->answered_ms < start_ms) {
        http->rest_until_ms = fmax(http->rest_until_ms, sl_now_ms() + REST_MS);
    }
    pthread_mutex_unlock(&http->lock);
    sl_error_prefix(error, "after %u tries, ", tries);
    return SL_HTTP_FAILED;
}
