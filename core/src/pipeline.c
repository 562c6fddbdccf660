#include "pipeline.h"

#include "base/stopwatch.h"

#include <splatloom/sorting.h>

static const sl_job_settings *settings_of(const sl_pipeline *pipeline) {
    return &pipeline->residency->settings->jobs;
}

double sl_pipeline_now_s(const sl_pipeline *pipeline) {
    const bool runs = pipeline->residency->settings->wall_clock;
    return pipeline->pose->view.time_s + (runs ? (sl_now_ms() - pipeline->start_ms) / 1000 : 0);
}

bool sl_pipeline_is_hollow(const sl_pipeline *pipeline, const sl_parcel *parcel) {
    const sl_residency *residency = pipeline->residency;
    return (parcel->job.pages.count == 0 && pipeline->pages.count > 0) ||
           (parcel->has_hole && !residency->has_hole && residency->scene->has_levels);
}

/* The gate: why a list may not be shown as this frame's, or NULL. */
static const char *refusal(const sl_pipeline *pipeline, const sl_parcel *parcel) {
    const sl_view *then = &parcel->job.pose.view;
    const sl_view *now = &pipeline->pose->view;
    return parcel->voided                                      ? parcel->voided
           : then->viewport_revision != now->viewport_revision ? "viewport"
           : then->epoch != now->epoch                         ? "epoch"
           : sl_pipeline_is_hollow(pipeline, parcel)           ? "hole"
                                                               : NULL;
}

static void drop(sl_pipeline *pipeline, sl_parcel *parcel, const char *reason) {
    parcel->is_out = false;
    pipeline->residency->counters->dropped_batches++;
    pipeline->thinning.misses += strcmp(reason, "epoch") == 0;
    if (pipeline->drop_count < SL_MAX_DROPS) {
        pipeline->drops[pipeline->drop_count++] = (sl_drop){parcel->job.pose.view.epoch, reason};
    }
}

static void commit(sl_pipeline *pipeline, sl_parcel *parcel) {
    if (parcel->job.keeps_order) {
        sl_array_swap(&parcel->job.sorted, &pipeline->active->job.sorted);
        parcel->copy = pipeline->active->copy;
    }
    pipeline->version += !parcel->job.keeps_order || pipeline->is_retired;
    parcel->is_out = pipeline->is_retired = false;
    pipeline->active = parcel;
    pipeline->thinning.misses = 0;
    sl_counters *counters = pipeline->residency->counters;
    counters->commits++;
    /* Every resize and every showing starts an epoch too. */
    counters->stale_commits += parcel->job.pose.view.epoch != pipeline->pose->view.epoch;
}

/* Takes a job that has arrived through the gate, and through staging as far as there is room. */
static bool receive(sl_pipeline *pipeline, sl_parcel *parcel, sl_error *error) {
    const sl_job *job = &parcel->job;
    const char *reason = refusal(pipeline, parcel);
    if (!job->ok) {
        *error = job->error;
    }
    if (!job->ok || (!reason && !job->keeps_order && !sl_pipeline_stage(pipeline, parcel, error))) {
        drop(pipeline, parcel, "failed");
        return false;
    }
    if (reason) {
        drop(pipeline, parcel, reason);
    } else if (job->keeps_order || parcel->is_staged) {
        commit(pipeline, parcel);
    }
    return true;
}

/* The job that may yet be committed. There is at most one. */
static sl_parcel *find_hope(sl_pipeline *pipeline) {
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_parcel *parcel = &pipeline->jobs.parcels[i];
        if (parcel->is_out && !refusal(pipeline, parcel)) {
            return parcel;
        }
    }
    return NULL;
}

/* Every job that is out is void by now. One that has not begun is not worth beginning, and of two
 * that have, the older has done its work and is only delayed. */
static sl_parcel *make_room(sl_pipeline *pipeline) {
    sl_parcel *unused = NULL;
    sl_parcel *oldest = NULL;
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_parcel *parcel = &pipeline->jobs.parcels[i];
        parcel->voided = parcel->is_out ? refusal(pipeline, parcel) : parcel->voided;
        if (parcel->is_out &&
            sl_jobs_withdraw(&pipeline->jobs, parcel, sl_pipeline_now_s(pipeline))) {
            drop(pipeline, parcel, parcel->voided);
        }
        /* The first that is free, so that a third gets no memory unless jobs overlap. */
        unused = !unused && !parcel->is_out && parcel != pipeline->active ? parcel : unused;
        oldest = parcel->is_out && (!oldest || parcel->number < oldest->number) ? parcel : oldest;
    }
    assert(unused || oldest);
    if (!unused && oldest) {
        sl_jobs_end(&pipeline->jobs, oldest);
        drop(pipeline, oldest, oldest->voided);
    }
    return unused ? unused : oldest;
}

/* Whether a new job would give the active list again. */
static bool is_exact(const sl_pipeline *pipeline, uint32_t stride) {
    const sl_parcel *active = sl_pipeline_active(pipeline);
    return active && !refusal(pipeline, active) && active->frame == pipeline->residency->frame &&
           active->job.stride <= stride && sl_same_pose(&active->job.pose, pipeline->pose);
}

static bool send(sl_pipeline *pipeline, uint32_t stride, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    sl_parcel *parcel = make_room(pipeline);
    sl_job *job = &parcel->job;
    job->memory = residency->memory;
    if (!sl_array_copy(&job->pages, &pipeline->pages, job->memory, error)) {
        return false;
    }
    job->culling = pipeline->culling;
    job->sorting = pipeline->sorting;
    job->voided_by = pipeline->voided_by;
    job->pose = pipeline->last_sent = *pipeline->pose;
    job->pool = residency->pages.pool;
    job->slot_limit = residency->pages.touched_count * SL_PAGE_SPLATS;
    job->stride = stride;
    /* Nothing is committed while a job runs, so the active list stays as the job finds it. */
    job->previous = sl_pipeline_active(pipeline) ? &pipeline->active->job : NULL;
    parcel->voided = NULL;
    parcel->frame = residency->frame;
    parcel->has_hole = residency->has_hole;
    /* The raster's first two copies take turns, and the third is the proxy's. */
    parcel->copy = pipeline->active && pipeline->active->copy == 0;
    parcel->staged_count = 0;
    parcel->is_sorted = !job->sorting->device;
    parcel->is_staged = false;
    job->counting_work = 0;
    job->ok = !job->culling->device ||
              sl_relay_cull(pipeline->relay, job, parcel->copy, pipeline->report, &job->error);
    sl_jobs_send(&pipeline->jobs, parcel, sl_pipeline_now_s(pipeline));
    return true;
}

bool sl_pipeline_is_current(const sl_pipeline *pipeline) {
    const sl_parcel *active = sl_pipeline_active(pipeline);
    return active && !refusal(pipeline, active) &&
           sl_pose_serves(&active->job.pose, pipeline->pose, pipeline->voided_by);
}

static bool gather_pages(sl_pipeline *pipeline, sl_error *error) {
    const double start_ms = sl_now_ms();
    sl_residency *residency = pipeline->residency;
    if (settings_of(pipeline)->async && !residency->paused) {
        sl_cover_margin(residency, &pipeline->pose->padded);
    }
    /* In the order of their ids, so that a picture does not depend on where they are cached. */
    sl_residency_sort(residency, &residency->drawn);
    pipeline->pages.count = 0;
    const bool ok = sl_residency_list_pages(residency, &residency->drawn, &pipeline->pages, error);
    pipeline->report->stage_ms[SL_STAGE_PLAN] += sl_now_ms() - start_ms;
    return ok;
}

/* A list whose tiles are still the frame's need not hold all that were drawn since it was made. */
static void renew_active(sl_pipeline *pipeline) {
    sl_parcel *active = sl_pipeline_active(pipeline);
    if (active && sl_array_equals(&active->job.pages, &pipeline->pages)) {
        active->frame = pipeline->residency->frame;
        active->has_hole = pipeline->residency->has_hole;
    }
}

bool sl_pipeline_advance(sl_pipeline *pipeline, const sl_pose *pose, double start_ms,
                         sl_frame_report *report, sl_error *error) {
    pipeline->pose = pose;
    pipeline->report = report;
    pipeline->start_ms = start_ms;
    const sl_job_settings *settings = settings_of(pipeline);
    pipeline->upload_room = settings->async ? settings->batch_slots : UINT32_MAX;
    pipeline->jobs.excused_ms = pipeline->relay->excused_ms = 0;
    /* Neither may miss a frame's pages because the other has failed. */
    bool ok = sl_sink_pages(&pipeline->relay->sink, report, error);
    ok = sl_sink_pages(&pipeline->canvas->sink, report, ok ? error : &(sl_error){0}) && ok &&
         gather_pages(pipeline, error);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_parcel *parcel = &pipeline->jobs.parcels[i];
        if (ok && parcel->is_out &&
            sl_jobs_await(&pipeline->jobs, parcel, sl_pipeline_now_s(pipeline), 0)) {
            ok = receive(pipeline, parcel, error);
        }
    }
    if (!ok) {
        return false;
    }
    renew_active(pipeline);
    const uint32_t stride = sl_thinning_stride(&pipeline->thinning, settings, pose,
                                               pipeline->voided_by, pipeline->pages.count,
                                               pipeline->jobs.ms_per_page * pipeline->pages.count);
    const bool sends = !find_hope(pipeline) && !is_exact(pipeline, stride);
    if (sends && !send(pipeline, stride, error)) {
        return false;
    }
    /* A job that an earlier frame gave up on is waited for only if there is nothing to show. */
    sl_parcel *hope = sends || !sl_pipeline_is_current(pipeline) ? find_hope(pipeline) : NULL;
    return !hope ||
           !sl_jobs_await(&pipeline->jobs, hope, sl_pipeline_now_s(pipeline),
                          settings->deadline_s) ||
           receive(pipeline, hope, error);
}

bool sl_pipeline_is_final(const sl_pipeline *pipeline) {
    bool is_final = is_exact(pipeline, 1);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        is_final = is_final && !pipeline->jobs.parcels[i].is_out;
    }
    return is_final;
}

bool sl_pipeline_is_outrun(const sl_pipeline *pipeline, const sl_pose *pose) {
    return settings_of(pipeline)->async
               ? !sl_pose_serves(&pipeline->last_sent, pose, pipeline->voided_by)
               : !sl_same_pose(&pipeline->last_sent, pose);
}

uint64_t sl_pipeline_read_frame(const sl_pipeline *pipeline) {
    /* The GPU may still be reading the last frame's list, whichever that was. */
    uint64_t frame = pipeline->residency->frame;
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        const sl_parcel *parcel = &pipeline->jobs.parcels[i];
        const bool reads = parcel == sl_pipeline_active(pipeline) ||
                           (parcel->is_out && !(parcel->voided && parcel->has_ended));
        frame = reads && parcel->frame < frame ? parcel->frame : frame;
    }
    return frame;
}

void sl_pipeline_void(sl_pipeline *pipeline, const char *reason) {
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_parcel *parcel = &pipeline->jobs.parcels[i];
        if (parcel->is_out && sl_jobs_withdraw(&pipeline->jobs, parcel, INFINITY)) {
            drop(pipeline, parcel, reason);
        }
    }
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_parcel *parcel = &pipeline->jobs.parcels[i];
        if (parcel->is_out) {
            parcel->voided = reason;
            sl_jobs_end(&pipeline->jobs, parcel);
        }
    }
}

void sl_pipeline_flush(sl_pipeline *pipeline, const char *reason) {
    sl_pipeline_void(pipeline, reason);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        if (pipeline->jobs.parcels[i].is_out) {
            drop(pipeline, &pipeline->jobs.parcels[i], reason);
        }
    }
    pipeline->is_retired = true;
    pipeline->proxy.frame = 0;
}

void sl_pipeline_use(sl_pipeline *pipeline, const sl_instance *culling,
                     const sl_instance *sorting) {
    const sl_sorting *vtable = sorting->plugin->vtable;
    pipeline->culling = culling;
    pipeline->sorting = sorting;
    pipeline->voided_by = vtable->voided_by ? vtable->voided_by(sorting->self) : ~0U;
}

bool sl_pipeline_init(sl_pipeline *pipeline, sl_residency *residency, sl_canvas *canvas,
                      sl_relay *relay, sl_error *error) {
    *pipeline = (sl_pipeline){residency, canvas, relay, .late_s = NAN,
                              .jobs = {residency->settings, residency->counters,
                                       .free_s = -INFINITY, .cull_ms = NAN, .sort_ms = NAN}};
    return sl_jobs_start(&pipeline->jobs, error);
}

void sl_pipeline_free(sl_pipeline *pipeline) {
    if (pipeline->residency) {
        sl_memory_put(pipeline->residency->memory, pipeline->fetched.items);
        sl_jobs_free(&pipeline->jobs);
        sl_proxy_free(&pipeline->proxy, pipeline->residency->memory);
        sl_memory_put(pipeline->residency->memory, pipeline->pages.items);
    }
}
