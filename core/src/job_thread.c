#include "job_thread.h"

#include "base/stopwatch.h"

static void *work(void *argument) {
    sl_job_thread *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        sl_job *job = self->running = self->queued;
        if (!job) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        self->queued = NULL;
        pthread_mutex_unlock(&self->lock);
        sl_job_run(job);
        pthread_mutex_lock(&self->lock);
        self->running = NULL;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void destroy(sl_job_thread *self) {
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    *self = (sl_job_thread){0};
}

bool sl_job_thread_start(sl_job_thread *self, sl_error *error) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&self->lock, NULL);
    const int failure = pthread_create(&self->thread, NULL, work, self);
    if (failure) {
        destroy(self);
        return SL_FAIL(error, "cannot start the thread that culls and sorts: %s",
                       strerror(failure));
    }
    self->started = true;
    return true;
}

void sl_job_thread_stop(sl_job_thread *self) {
    if (self->started) {
        pthread_mutex_lock(&self->lock);
        self->stopping = true;
        pthread_cond_broadcast(&self->changed);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->thread, NULL);
        destroy(self);
    }
}

void sl_job_thread_submit(sl_job_thread *self, sl_job *job) {
    pthread_mutex_lock(&self->lock);
    assert(!self->queued);
    self->queued = job;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

bool sl_job_thread_withdraw(sl_job_thread *self, const sl_job *job) {
    pthread_mutex_lock(&self->lock);
    const bool was_queued = self->queued == job;
    self->queued = was_queued ? NULL : self->queued;
    pthread_mutex_unlock(&self->lock);
    return was_queued;
}

bool sl_job_thread_wait(sl_job_thread *self, const sl_job *job, double until_ms) {
    pthread_mutex_lock(&self->lock);
    while ((self->queued == job || self->running == job) && sl_now_ms() < until_ms) {
        if (isinf(until_ms)) {
            pthread_cond_wait(&self->changed, &self->lock);
        } else {
            const struct timespec until = sl_timespec(until_ms);
            pthread_cond_timedwait(&self->changed, &self->lock, &until);
        }
    }
    const bool ended = self->queued != job && self->running != job;
    pthread_mutex_unlock(&self->lock);
    return ended;
}
