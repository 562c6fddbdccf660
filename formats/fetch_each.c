/* These tasks wait on a server, so they get threads of their own and not the host's workers. */
#include "formats/fetch.h"

#include <pthread.h>

typedef struct crew {
    sl_fetch_task task;
    void *context;
    sl_error *error;
    pthread_mutex_t lock;
    uint32_t next, end; /* a failure moves the end down to itself */
} crew;

static void *work(void *argument) {
    crew *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->next < self->end) {
        const uint32_t index = self->next++;
        pthread_mutex_unlock(&self->lock);
        sl_error error;
        const bool ok = self->task(self->context, index, &error);
        pthread_mutex_lock(&self->lock);
        if (!ok && index < self->end) {
            self->end = index;
            *self->error = error;
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

bool sl_fetch_each(const sl_fetch *fetch, uint32_t count, sl_fetch_task task, void *context,
                   sl_error *error) {
    crew self = {task, context, error, PTHREAD_MUTEX_INITIALIZER, 0, count};
    pthread_t threads[SL_FETCH_PARALLEL - 1];
    uint32_t started = 0;
    while (fetch && started + 1 < count && started + 1 < SL_FETCH_PARALLEL &&
           pthread_create(&threads[started], NULL, work, &self) == 0) {
        started++;
    }
    work(&self);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    return self.end == count;
}
