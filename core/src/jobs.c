#include "jobs.h"

#include "base/hash.h"
#include "base/stopwatch.h"

/* Modelled work is spread evenly over this share of its mean. */
#define MODEL_SPREAD 0.5

bool sl_jobs_start(sl_jobs *jobs, sl_error *error) {
    return !jobs->settings->jobs.async || sl_job_thread_start(&jobs->thread, error);
}

void sl_jobs_free(sl_jobs *jobs) {
    sl_job_thread_stop(&jobs->thread);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_job_free(&jobs->parcels[i].job);
    }
}

static void note_end(sl_jobs *jobs, sl_parcel *parcel) {
    const sl_job *job = &parcel->job;
    parcel->has_ended = true;
    if (jobs->settings->wall_clock) {
        parcel->begin_s = parcel->sent_s + (job->begin_ms - parcel->sent_ms) / 1000;
        parcel->end_s = parcel->sent_s + (job->end_ms - parcel->sent_ms) / 1000;
    }
    if (job->ok && !job->keeps_order && job->pages.count > 0) {
        jobs->ms_per_page =
            (parcel->end_s - parcel->begin_s) * 1000 * job->stride / job->pages.count;
    }
    jobs->counters->culls += isnan(job->cull_ms) ? 0 : 1;
    jobs->counters->sorts += isnan(job->sort_ms) ? 0 : 1;
    jobs->cull_ms = fmax(jobs->cull_ms, job->cull_ms);
    jobs->sort_ms = fmax(jobs->sort_ms, job->sort_ms);
}

static bool ends_by(sl_jobs *jobs, sl_parcel *parcel, double until_ms) {
    if (!parcel->has_ended && sl_job_thread_wait(&jobs->thread, &parcel->job, until_ms)) {
        note_end(jobs, parcel);
    }
    return parcel->has_ended;
}

/* The model has one worker too, so a job waits for the work of those before it. */
static void model(const sl_jobs *jobs, sl_parcel *parcel, double luck) {
    const double splats = (double)parcel->job.pages.count * SL_PAGE_SPLATS / parcel->job.stride;
    parcel->begin_s = fmax(parcel->sent_s, jobs->free_s);
    parcel->end_s = parcel->begin_s +
                    jobs->settings->jobs.s_per_splat * splats * (1 + MODEL_SPREAD * (luck - 0.5));
}

void sl_jobs_send(sl_jobs *jobs, sl_parcel *parcel, double now_s) {
    const sl_job_settings *settings = &jobs->settings->jobs;
    parcel->number = jobs->counters->jobs++;
    const uint64_t luck = sl_hash(settings->seed, parcel->number);
    parcel->is_out = true;
    parcel->has_ended = parcel->has_arrived = false;
    parcel->sent_s = now_s;
    parcel->sent_ms = sl_now_ms();
    parcel->delay_s = settings->delay_s + settings->jitter_s * sl_random(luck, 0);
    model(jobs, parcel, sl_random(luck, 1));
    jobs->free_s = parcel->end_s;
    if (!settings->async || !sl_job_has_visible(&parcel->job)) {
        sl_job_run(&parcel->job);
        note_end(jobs, parcel);
        return;
    }
    sl_job_thread_submit(&jobs->thread, &parcel->job);
    if (!jobs->settings->wall_clock) {
        /* Nothing that follows may depend on how long it really takes. */
        sl_jobs_end(jobs, parcel);
        /* A frame that shows the list is charged with all of the wait for it. */
        if (parcel->end_s + parcel->delay_s > now_s + settings->deadline_s) {
            jobs->excused_ms +=
                fmax(0, sl_now_ms() - parcel->sent_ms - settings->deadline_s * 1000);
        }
    }
}

bool sl_jobs_withdraw(sl_jobs *jobs, const sl_parcel *parcel, double now_s) {
    if (jobs->settings->wall_clock) {
        return !parcel->has_ended && sl_job_thread_withdraw(&jobs->thread, &parcel->job);
    }
    const bool waits = parcel->begin_s > now_s;
    jobs->free_s = waits ? parcel->begin_s : jobs->free_s;
    return waits;
}

static bool arrives(sl_jobs *jobs, sl_parcel *parcel, double now_s, double wait_s) {
    const double start_ms = sl_now_ms();
    if (!ends_by(jobs, parcel, start_ms + wait_s * 1000)) {
        return false;
    }
    if (!jobs->settings->wall_clock) {
        return parcel->end_s + parcel->delay_s <= now_s + wait_s;
    }
    /* A caller's clock may stride or stand still, so real time counts too. */
    const double left_ms = fmin(parcel->job.end_ms + parcel->delay_s * 1000 - start_ms,
                                (parcel->end_s + parcel->delay_s - now_s) * 1000);
    sl_sleep_until(start_ms + fmin(left_ms, wait_s * 1000));
    return left_ms <= wait_s * 1000;
}

bool sl_jobs_await(sl_jobs *jobs, sl_parcel *parcel, double now_s, double wait_s) {
    parcel->has_arrived = parcel->has_arrived || arrives(jobs, parcel, now_s, wait_s);
    return parcel->has_arrived;
}

void sl_jobs_end(sl_jobs *jobs, sl_parcel *parcel) { ends_by(jobs, parcel, INFINITY); }
