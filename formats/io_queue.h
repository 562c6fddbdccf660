/* An adapter's I/O threads: they take loads in order, and finish each with a lease. */
#ifndef SL_FORMATS_IO_QUEUE_H
#define SL_FORMATS_IO_QUEUE_H

#include <pthread.h>
#include <splatloom/adapter.h>

enum { SL_MAX_IO_THREADS = 4 };

/* Fills a load's pages. `tag` is what sl_io_push was given. A failure has a message. */
typedef sl_outcome (*sl_io_work)(void *context, const sl_load *load, uint32_t tag, sl_error *error);

/* Start it zeroed. As an adapter's first member, it lets the last two functions be its slots. */
typedef struct sl_io_queue {
    const sl_host *host;
    sl_io_work work;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t threads[SL_MAX_IO_THREADS];
    uint32_t thread_count;
    struct sl_io_job *first, **last;
    bool stopping;
} sl_io_queue;

bool sl_io_start(sl_io_queue *queue, const sl_host *host, uint32_t threads, sl_io_work work,
                 void *context, sl_error *error);
void sl_io_stop(sl_io_queue *queue);
void sl_io_push(sl_io_queue *queue, const sl_load *load, uint32_t tag);

void sl_io_cancel(void *instance, sl_port *port, sl_ticket ticket);
void sl_io_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease);

#endif
