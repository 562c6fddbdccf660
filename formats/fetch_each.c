/* These tasks wait on a server, so they get threads of their own and not the host's workers. */
#include "formats/fetch.h"
#include "formats/remote/transfer.h"

typedef struct crew {
    sl_fetch_task task;
    void *context;
    sl_error *error;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    uint32_t next, end; /* a failure moves the end down to itself */
    uint32_t running;
} crew;

static void *work(void *argument) {
    crew *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->next < self->end) {
        const uint32_t index = self->next++;
        self->running++;
        pthread_mutex_unlock(&self->lock);
        sl_error error;
        const bool ok = self->task(self->context, index, &error);
        pthread_mutex_lock(&self->lock);
        self->running--;
        if (!ok && index < self->end) {
            self->end = index;
            *self->error = error;
        }
    }
    pthread_cond_signal(&self->finished);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void watch(crew *self, const sl_meter *meter, uint32_t total) {
    const double start_ms = sl_now_ms();
    pthread_mutex_lock(&self->lock);
    while (self->next < self->end || self->running > 0) {
        const struct timespec until = sl_timespec(sl_now_ms() + SL_HTTP_POLL_MS);
        (void)pthread_cond_clockwait(&self->finished, &self->lock, CLOCK_MONOTONIC, &until);
        sl_meter_tell(meter, start_ms, (double)(self->next - self->running) / total);
    }
    pthread_mutex_unlock(&self->lock);
}

bool sl_fetch_each(const sl_fetch *fetch, uint32_t first, uint32_t end, uint32_t total,
                   sl_fetch_task task, void *context, sl_error *error) {
    crew self = {task,  context, error, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                 first, end};
    pthread_t threads[SL_FETCH_PARALLEL];
    uint32_t started = 0;
    while (fetch && started < end - first && started < SL_FETCH_PARALLEL &&
           pthread_create(&threads[started], NULL, work, &self) == 0) {
        started++;
    }
    if (started > 0) {
        watch(&self, fetch->meter, total);
    } else {
        work(&self);
    }
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    return self.end == end;
}
