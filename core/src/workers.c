#include "workers.h"

#include "base/stopwatch.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A sort is several jobs in quick succession, and waking a sleeping thread takes as long as one of
 * them. So a thread polls this long before it sleeps. */
#define POLL_MS 0.2

struct sl_workers {
    atomic_flag in_use;
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    pthread_t threads[SL_MAX_THREADS];
    uint32_t thread_count;
    bool stopping;

    atomic_uint job;     /* its number */
    uint32_t seats;      /* threads that may still join it */
    atomic_uint helping; /* threads that have joined and not left */
    atomic_uint_fast64_t next;
    uint32_t count;
    sl_task task;
    void *context;
};

static void do_tasks(sl_workers *workers) {
    for (uint64_t i; (i = atomic_fetch_add(&workers->next, 1)) < workers->count;) {
        workers->task(workers->context, (uint32_t)i);
    }
}

static void poll_until(const atomic_uint *word, uint32_t value, bool equal) {
    const double end_ms = sl_now_ms() + POLL_MS;
    while ((atomic_load(word) == value) != equal && sl_now_ms() < end_ms) {
        sched_yield();
    }
}

static void *work(void *argument) {
    sl_workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (workers->seats == 0) {
            pthread_cond_wait(&workers->posted, &workers->lock);
            continue;
        }
        const uint32_t job = workers->job;
        workers->seats--;
        workers->helping++;
        pthread_mutex_unlock(&workers->lock);
        do_tasks(workers);
        pthread_mutex_lock(&workers->lock);
        if (--workers->helping == 0) {
            pthread_cond_signal(&workers->finished);
        }
        pthread_mutex_unlock(&workers->lock);
        poll_until(&workers->job, job, false);
        pthread_mutex_lock(&workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

sl_workers *sl_workers_create(void) {
    sl_workers *workers = calloc(1, sizeof *workers);
    if (workers) {
        atomic_flag_clear(&workers->in_use);
        pthread_mutex_init(&workers->lock, NULL);
        pthread_cond_init(&workers->posted, NULL);
        pthread_cond_init(&workers->finished, NULL);
    }
    return workers;
}

void sl_workers_destroy(sl_workers *workers) {
    if (!workers) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);
    for (uint32_t i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    pthread_cond_destroy(&workers->finished);
    pthread_cond_destroy(&workers->posted);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void sl_workers_run(sl_workers *workers, uint32_t threads, uint32_t count, sl_task task,
                    void *context) {
    threads = threads < count ? threads : count;
    if (threads <= 1 || atomic_flag_test_and_set(&workers->in_use)) {
        for (uint32_t i = 0; i < count; i++) {
            task(context, i);
        }
        return;
    }
    /* A thread that cannot be started only makes the job slower. */
    while (workers->thread_count < threads - 1 &&
           pthread_create(&workers->threads[workers->thread_count], NULL, work, workers) == 0) {
        workers->thread_count++;
    }
    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->context = context;
    workers->count = count;
    workers->next = 0;
    workers->seats = threads - 1;
    pthread_cond_broadcast(&workers->posted);
    workers->job++;
    pthread_mutex_unlock(&workers->lock);

    do_tasks(workers);

    poll_until(&workers->helping, 0, true);
    pthread_mutex_lock(&workers->lock);
    workers->seats = 0;
    while (workers->helping > 0) {
        pthread_cond_wait(&workers->finished, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    atomic_flag_clear(&workers->in_use);
}

uint32_t sl_cpu_count(void) {
    cpu_set_t cpus;
    const int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    return count < SL_MAX_THREADS ? (uint32_t)count : SL_MAX_THREADS;
}
