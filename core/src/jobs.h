/* The jobs that are out, and when each arrives: by the model on the virtual clock, and when it has
 * really ended on the wall clock, in both cases after any delay that the settings add. */
#ifndef SL_JOBS_H
#define SL_JOBS_H

#include "job_thread.h"

#include <splatloom/raster.h>

/* A job with its place in the pipeline. */
typedef struct sl_parcel {
    sl_job job;
    bool is_out;        /* sent, and neither committed nor dropped */
    const char *voided; /* why, if something other than its view has ruled it out */
    uint64_t frame;     /* the last whose tiles are known to be its own */
    bool has_hole;
    uint32_t copy;         /* at the raster */
    uint32_t staged_count; /* of the list that is on its way */
    bool is_sorted, is_staged;

    /* Set by jobs.c. Seconds are on the session's clock. */
    uint64_t number;
    bool has_ended, has_arrived;
    double sent_s, sent_ms;
    double begin_s, end_s, delay_s;
} sl_parcel;

static inline sl_list sl_parcel_list(const sl_parcel *parcel) {
    return (sl_list){parcel->copy, parcel->job.sorted.items, parcel->job.sorted.count};
}

typedef struct sl_jobs {
    const sl_settings *settings;
    sl_counters *counters;
    sl_parcel parcels[SL_LISTS]; /* the active list's, and those that are out */
    sl_job_thread thread;
    double free_s;           /* when the modelled worker is */
    double ms_per_page;      /* what the last sort's job took, as if it had not been thinned */
    double cull_ms, sort_ms; /* the longest since the caller last reset them */
    double excused_ms; /* waited past the deadline for a list that is late by the model, likewise */
} sl_jobs;

bool sl_jobs_start(sl_jobs *jobs, sl_error *error);
void sl_jobs_free(sl_jobs *jobs);

/* Sends a parcel whose job is filled in. `now_s` is the time of this very moment. */
void sl_jobs_send(sl_jobs *jobs, sl_parcel *parcel, double now_s);

/* Takes a parcel back if its work has not begun by `now_s`. */
bool sl_jobs_withdraw(sl_jobs *jobs, const sl_parcel *parcel, double now_s);

/* Whether it has arrived `wait_s` after `now_s`. On the wall clock, that really waits. */
bool sl_jobs_await(sl_jobs *jobs, sl_parcel *parcel, double now_s, double wait_s);

/* Returns once it reads nothing any more. */
void sl_jobs_end(sl_jobs *jobs, sl_parcel *parcel);

#endif
