#include "formats/io_queue.h"

typedef struct sl_io_job {
    struct sl_io_job *next;
    sl_load load;
    uint32_t tag;
} job;

static void finish(const sl_load *load, sl_outcome outcome) {
    const sl_lease lease = outcome == SL_LOADED ? load->port->open_lease(load->port) : 0;
    load->port->finish(load->port, load->ticket,
                       outcome == SL_LOADED && !lease ? SL_LOAD_FAILED : outcome, lease);
}

/* With the lock held. */
static job *unlink_job(sl_io_queue *queue, job **link) {
    job *taken = *link;
    *link = taken->next;
    queue->last = *link ? queue->last : link;
    return taken;
}

static void *serve(void *argument) {
    sl_io_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        if (!queue->first) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        job *taken = unlink_job(queue, &queue->first);
        pthread_mutex_unlock(&queue->lock);
        const job task = *taken;
        queue->host->deallocate(queue->host, taken);
        sl_error error;
        const sl_outcome outcome = queue->work(queue->context, &task.load, task.tag, &error);
        if (outcome != SL_LOADED) {
            queue->host->log(queue->host, error.message);
        }
        finish(&task.load, outcome);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool sl_io_start(sl_io_queue *queue, const sl_host *host, uint32_t threads, sl_io_work work,
                 void *context, sl_error *error) {
    *queue = (sl_io_queue){host,
                           work,
                           context,
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           .last = &queue->first};
    while (queue->thread_count < threads && queue->thread_count < SL_MAX_IO_THREADS &&
           pthread_create(&queue->threads[queue->thread_count], NULL, serve, queue) == 0) {
        queue->thread_count++;
    }
    return queue->thread_count > 0 || SL_FAIL(error, "cannot start a thread");
}

/* Every session has ended its loads by now, so the queue is empty. */
void sl_io_stop(sl_io_queue *queue) {
    if (queue->thread_count == 0) {
        return;
    }
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    while (queue->thread_count > 0) {
        pthread_join(queue->threads[--queue->thread_count], NULL);
    }
}

void sl_io_push(sl_io_queue *queue, const sl_load *load, uint32_t tag) {
    job *added = queue->host->allocate(queue->host, sizeof *added);
    if (!added) {
        finish(load, SL_LOAD_FAILED);
        return;
    }
    *added = (job){NULL, *load, tag};
    pthread_mutex_lock(&queue->lock);
    *queue->last = added;
    queue->last = &added->next;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void sl_io_cancel(void *instance, sl_port *port, sl_ticket ticket) {
    sl_io_queue *queue = instance;
    pthread_mutex_lock(&queue->lock);
    job **link = &queue->first;
    while (*link && ((*link)->load.port != port || (*link)->load.ticket.serial != ticket.serial)) {
        link = &(*link)->next;
    }
    job *waiting = *link ? unlink_job(queue, link) : NULL;
    pthread_mutex_unlock(&queue->lock);
    if (waiting) {
        finish(&waiting->load, SL_LOAD_CANCELLED);
        queue->host->deallocate(queue->host, waiting);
    }
}

void sl_io_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    (void)instance;
    (void)tile;
    port->close_lease(port, lease);
}
