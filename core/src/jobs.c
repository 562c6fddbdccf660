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
        sl_job_free(&jobs->orders[i].job);
    }
}

static void note_end(sl_jobs *jobs, sl_order *order) {
    const sl_job *job = &order->job;
    order->has_ended = true;
    if (jobs->settings->wall_clock) {
        order->begin_s = order->sent_s + (job->begin_ms - order->sent_ms) / 1000;
        order->end_s = order->sent_s + (job->end_ms - order->sent_ms) / 1000;
    }
    if (job->ok && !job->keeps_order && job->pages.count > 0) {
        jobs->ms_per_page = (order->end_s - order->begin_s) * 1000 * job->stride / job->pages.count;
    }
    jobs->counters->culls += isnan(job->cull_ms) ? 0 : 1;
    jobs->counters->sorts += isnan(job->sort_ms) ? 0 : 1;
    jobs->cull_ms = fmax(jobs->cull_ms, job->cull_ms);
    jobs->sort_ms = fmax(jobs->sort_ms, job->sort_ms);
}

static bool ends_by(sl_jobs *jobs, sl_order *order, double until_ms) {
    if (!order->has_ended && sl_job_thread_wait(&jobs->thread, &order->job, until_ms)) {
        note_end(jobs, order);
    }
    return order->has_ended;
}

/* The model has one worker too, so a job waits for the work of those before it. */
static void model(const sl_jobs *jobs, sl_order *order, double luck) {
    const double splats = (double)order->job.pages.count * SL_PAGE_SPLATS / order->job.stride;
    order->begin_s = fmax(order->sent_s, jobs->free_s);
    order->end_s = order->begin_s +
                   jobs->settings->jobs.s_per_splat * splats * (1 + MODEL_SPREAD * (luck - 0.5));
}

void sl_jobs_send(sl_jobs *jobs, sl_order *order, double now_s) {
    const sl_job_settings *settings = &jobs->settings->jobs;
    order->number = jobs->counters->jobs++;
    const uint64_t luck = sl_hash(settings->seed, order->number);
    order->is_out = true;
    order->has_ended = order->has_arrived = false;
    order->sent_s = now_s;
    order->sent_ms = sl_now_ms();
    order->delay_s = settings->delay_s + settings->jitter_s * sl_random(luck, 0);
    model(jobs, order, sl_random(luck, 1));
    jobs->free_s = order->end_s;
    if (!settings->async || !sl_job_has_visible(&order->job)) {
        sl_job_run(&order->job);
        note_end(jobs, order);
        return;
    }
    sl_job_thread_submit(&jobs->thread, &order->job);
    if (!jobs->settings->wall_clock) {
        /* Nothing that follows may depend on how long it really takes. */
        sl_jobs_end(jobs, order);
        jobs->excused_ms += fmax(0, sl_now_ms() - order->sent_ms - settings->deadline_s * 1000);
    }
}

bool sl_jobs_withdraw(sl_jobs *jobs, const sl_order *order, double now_s) {
    if (jobs->settings->wall_clock) {
        return !order->has_ended && sl_job_thread_withdraw(&jobs->thread, &order->job);
    }
    const bool waits = order->begin_s > now_s;
    jobs->free_s = waits ? order->begin_s : jobs->free_s;
    return waits;
}

static bool arrives(sl_jobs *jobs, sl_order *order, double now_s, double wait_s) {
    const double start_ms = sl_now_ms();
    if (!ends_by(jobs, order, start_ms + wait_s * 1000)) {
        return false;
    }
    if (!jobs->settings->wall_clock) {
        return order->end_s + order->delay_s <= now_s + wait_s;
    }
    /* A caller's clock may stride or stand still, so real time counts too. */
    const double left_ms = fmin(order->job.end_ms + order->delay_s * 1000 - start_ms,
                                (order->end_s + order->delay_s - now_s) * 1000);
    sl_sleep_until(start_ms + fmin(left_ms, wait_s * 1000));
    return left_ms <= wait_s * 1000;
}

bool sl_jobs_await(sl_jobs *jobs, sl_order *order, double now_s, double wait_s) {
    order->has_arrived = order->has_arrived || arrives(jobs, order, now_s, wait_s);
    return order->has_arrived;
}

void sl_jobs_end(sl_jobs *jobs, sl_order *order) { ends_by(jobs, order, INFINITY); }
