#include "formats/io_queue.h"

#include <sys/param.h>

enum { MAX_LOCAL_THREADS = 4 };

typedef struct sl_io_job {
    struct sl_io_job *next;
    sl_load load;
    uint32_t group;
    bool is_running, is_unwanted;
    sl_fetch fetch;
} job;

static void finish(const sl_load *load, sl_outcome outcome) {
    const sl_lease lease = outcome == SL_LOADED ? load->port->open_lease(load->port) : 0;
    load->port->finish(load->port, load->ticket,
                       outcome == SL_LOADED && !lease ? SL_LOAD_FAILED : outcome, lease);
}

/* These four with the lock held. */
static void unlink_job(sl_io_queue *queue, const job *leaving) {
    job **link = &queue->first;
    while (*link != leaving) {
        link = &(*link)->next;
    }
    *link = leaving->next;
    queue->last = *link ? queue->last : link;
}

static job *find_in_group(job *from, uint32_t group) {
    while (from && from->group != group) {
        from = from->next;
    }
    return from;
}

static job *next_job(const sl_io_queue *queue) {
    job *next = queue->first;
    while (next && (next->is_running ||
                    (next->group && find_in_group(queue->first, next->group) != next))) {
        next = next->next;
    }
    return next;
}

static void interrupt_unwanted(const sl_io_queue *queue) {
    for (job *each = queue->first; each; each = each->next) {
        if (each->is_unwanted && !(each->group && find_in_group(each->next, each->group))) {
            each->fetch.cancelled = true;
        }
    }
}

static sl_outcome run(const sl_io_queue *queue, job *taken) {
    sl_fetch *fetch = &taken->fetch;
    sl_error error;
    const sl_outcome outcome = queue->work(queue->context, queue->remote ? fetch : NULL,
                                           &taken->load, taken->group, &error);
    if (outcome == SL_LOADED) {
        return outcome;
    }
    if (queue->remote && fetch->cancelled) {
        return SL_LOAD_CANCELLED;
    }
    if (!fetch->is_echo) {
        queue->host->log(queue->host, error.message);
    }
    return fetch->may_pass ? SL_LOAD_FAILED : outcome;
}

static void *serve(void *argument) {
    sl_io_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        job *taken = next_job(queue);
        if (!taken) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        taken->is_running = true;
        /* The job may be one that another thread was woken for. */
        if (next_job(queue)) {
            pthread_cond_signal(&queue->changed);
        }
        pthread_mutex_unlock(&queue->lock);
        const sl_outcome outcome = run(queue, taken);
        const sl_load load = taken->load;
        pthread_mutex_lock(&queue->lock);
        unlink_job(queue, taken);
        pthread_mutex_unlock(&queue->lock);
        queue->host->deallocate(queue->host, taken);
        finish(&load, outcome);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool sl_io_start(sl_io_queue *queue, const sl_host *host, const sl_fetch *fetch,
                 uint32_t local_threads, sl_io_work work, void *context, sl_error *error) {
    *queue = (sl_io_queue){host,
                           fetch ? fetch->remote : NULL,
                           work,
                           context,
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           .last = &queue->first};
    const uint32_t threads = fetch ? SL_FETCH_PARALLEL : MIN(local_threads, MAX_LOCAL_THREADS);
    while (queue->thread_count < threads &&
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

void sl_io_push(sl_io_queue *queue, const sl_load *load, uint32_t group) {
    job *added = queue->host->allocate(queue->host, sizeof *added);
    if (!added) {
        finish(load, SL_LOAD_FAILED);
        return;
    }
    *added = (job){NULL, *load, group, .fetch.remote = queue->remote};
    pthread_mutex_lock(&queue->lock);
    *queue->last = added;
    queue->last = &added->next;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

sl_outcome sl_io_failure(const sl_fetch *fetch, const sl_load *load, sl_error *error) {
    const bool may_pass = sl_fetch_may_pass(fetch);
    sl_error_prefix(error, "tile %u %s: ", load->ticket.tile,
                    may_pass ? "could not be read" : "is missing or corrupt");
    return may_pass ? SL_LOAD_FAILED : SL_LOAD_CORRUPT;
}

void sl_io_cancel(void *instance, sl_port *port, sl_ticket ticket) {
    sl_io_queue *queue = instance;
    pthread_mutex_lock(&queue->lock);
    job *named = queue->first;
    while (named && (named->load.port != port || named->load.ticket.serial != ticket.serial)) {
        named = named->next;
    }
    const bool is_waiting = named && !named->is_running;
    if (is_waiting) {
        unlink_job(queue, named);
    } else if (named) {
        named->is_unwanted = true;
    }
    interrupt_unwanted(queue);
    pthread_mutex_unlock(&queue->lock);
    if (is_waiting) {
        finish(&named->load, SL_LOAD_CANCELLED);
        queue->host->deallocate(queue->host, named);
    }
}

void sl_io_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease) {
    (void)instance;
    (void)tile;
    port->close_lease(port, lease);
}
