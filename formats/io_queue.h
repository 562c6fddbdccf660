/* An adapter's I/O threads: they take loads in order, and finish each with a lease. */
#ifndef SL_FORMATS_IO_QUEUE_H
#define SL_FORMATS_IO_QUEUE_H

#include "formats/fetch.h"

#include <pthread.h>
#include <splatloom/adapter.h>

/* Fills a load's pages. `fetch` is this load's own, and `group` is what sl_io_push was given. A
 * failure has a message; whether it was cancelled or may pass is taken from `fetch`. */
typedef sl_outcome (*sl_io_work)(void *context, sl_fetch *fetch, const sl_load *load,
                                 uint32_t group, sl_error *error);

/* Start it zeroed. As an adapter's first member, it lets the last two functions be its slots. */
typedef struct sl_io_queue {
    const sl_host *host;
    struct sl_remote *remote;
    sl_io_work work;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t threads[SL_FETCH_PARALLEL];
    uint32_t thread_count;
    struct sl_io_job *first, **last; /* running and waiting, in the order that they came */
    bool stopping;
} sl_io_queue;

/* `fetch` is the scene's. A scene on disk gets at most `local_threads`. */
bool sl_io_start(sl_io_queue *queue, const sl_host *host, const sl_fetch *fetch,
                 uint32_t local_threads, sl_io_work work, void *context, sl_error *error);
void sl_io_stop(sl_io_queue *queue);

/* Loads of one group other than 0 share their transfers. They run one at a time, and one that is
 * cancelled goes on while another of them waits. */
void sl_io_push(sl_io_queue *queue, const sl_load *load, uint32_t group);

/* The outcome of work that failed, by sl_fetch_may_pass. It puts the tile in front of the message.
 */
sl_outcome sl_io_failure(const sl_fetch *fetch, const sl_load *load, sl_error *error);

void sl_io_cancel(void *instance, sl_port *port, sl_ticket ticket);
void sl_io_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease);

#endif
