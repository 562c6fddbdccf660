/* The one thread that runs a session's jobs, so that its plugins get one call at a time. */
#ifndef SL_JOB_THREAD_H
#define SL_JOB_THREAD_H

#include "job.h"

#include <pthread.h>

/* Start it zeroed. */
typedef struct sl_job_thread {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    sl_job *queued, *running;
    bool started, stopping;
} sl_job_thread;

bool sl_job_thread_start(sl_job_thread *self, sl_error *error);

/* Lets the running job end, and begins no other. Accepts one that was not started. */
void sl_job_thread_stop(sl_job_thread *self);

/* No other job may be queued. */
void sl_job_thread_submit(sl_job_thread *self, sl_job *job);

/* False if the job has begun. */
bool sl_job_thread_withdraw(sl_job_thread *self, const sl_job *job);

/* Whether the job has ended by `until_ms` of sl_now_ms, which may be past or INFINITY. */
bool sl_job_thread_wait(sl_job_thread *self, const sl_job *job, double until_ms);

#endif
