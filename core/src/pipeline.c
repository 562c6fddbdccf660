#include "pipeline.h"

#include "base/compare.h"
#include "base/stopwatch.h"

#include <splatloom/sorting.h>
#include <stdlib.h>

/* A thinned list is kept until the camera has been still for this long. */
#define REST_S 0.1

enum { MISSES_TO_THIN = 2, MAX_STRIDE = 16 };

static const sl_job_settings *settings_of(const sl_pipeline *pipeline) {
    return &pipeline->residency->settings->jobs;
}

double sl_pipeline_now_s(const sl_pipeline *pipeline) {
    const bool runs = pipeline->residency->settings->wall_clock;
    return pipeline->pose->view.time_s + (runs ? (sl_now_ms() - pipeline->start_ms) / 1000 : 0);
}

bool sl_pipeline_is_hollow(const sl_pipeline *pipeline, const sl_order *order) {
    const sl_residency *residency = pipeline->residency;
    return (order->job.pages.count == 0 && pipeline->pages.count > 0) ||
           (order->has_hole && !residency->has_hole && residency->scene->has_levels);
}

/* The gate: why a list may not be shown as this frame's, or NULL. */
static const char *refusal(const sl_pipeline *pipeline, const sl_order *order) {
    const sl_view *then = &order->job.pose.view;
    const sl_view *now = &pipeline->pose->view;
    return order->voided                                       ? order->voided
           : then->viewport_revision != now->viewport_revision ? "viewport"
           : then->epoch != now->epoch                         ? "epoch"
           : sl_pipeline_is_hollow(pipeline, order)            ? "hole"
                                                               : NULL;
}

static void drop(sl_pipeline *pipeline, sl_order *order, const char *reason) {
    order->is_out = false;
    pipeline->residency->counters->dropped_batches++;
    pipeline->misses += strcmp(reason, "epoch") == 0;
    if (pipeline->drop_count < SL_MAX_DROPS) {
        pipeline->drops[pipeline->drop_count++] = (sl_drop){order->job.pose.view.epoch, reason};
    }
}

/* Uploads as much as the frame has room for. */
static bool upload(sl_pipeline *pipeline, sl_order *order, sl_sink *sink, sl_list list,
                   sl_error *error) {
    while (order->staged_count < list.count && pipeline->upload_room > 0) {
        const uint32_t count =
            (uint32_t)fmin(fmin(list.count - order->staged_count, pipeline->upload_room),
                           settings_of(pipeline)->batch_slots);
        if (!sl_sink_batch(sink, list, order->staged_count, count, pipeline->report, error)) {
            return false;
        }
        order->staged_count += count;
        pipeline->upload_room -= count;
    }
    return true;
}

/* Sorts once all the visible slots are on the device. */
static bool sort_on_device(sl_pipeline *pipeline, sl_order *order, sl_error *error) {
    sl_job *job = &order->job;
    const sl_list visible = {SL_VISIBLE_LISTS + order->copy, job->visible.items,
                             job->culling->device ? 0 : job->visible.count};
    if (!upload(pipeline, order, &pipeline->relay->sink, visible, error)) {
        return false;
    }
    if (order->staged_count < visible.count) {
        return true;
    }
    order->is_sorted = true;
    order->is_staged = pipeline->canvas->raster->device != NULL;
    order->staged_count = 0;
    return sl_relay_sort(pipeline->relay, job, order->copy, !order->is_staged, pipeline->report,
                         error);
}

/* Brings a list as near to the raster as the frame has room for. */
static bool stage(sl_pipeline *pipeline, sl_order *order, sl_error *error) {
    bool ok = order->is_sorted || sort_on_device(pipeline, order, error);
    if (ok && order->is_sorted && !order->is_staged) {
        ok = upload(pipeline, order, sl_pipeline_sink(pipeline), sl_order_list(order), error);
        order->is_staged = order->staged_count == order->job.sorted.count;
    }
    return ok;
}

static void commit(sl_pipeline *pipeline, sl_order *order) {
    if (order->job.keeps_order) {
        sl_array_swap(&order->job.sorted, &pipeline->active->job.sorted);
        order->copy = pipeline->active->copy;
    }
    pipeline->version += !order->job.keeps_order || pipeline->is_retired;
    order->is_out = pipeline->is_retired = false;
    pipeline->active = order;
    pipeline->misses = 0;
    sl_counters *counters = pipeline->residency->counters;
    counters->commits++;
    /* Every resize and every showing starts an epoch too. */
    counters->stale_commits += order->job.pose.view.epoch != pipeline->pose->view.epoch;
}

/* Takes a job that has arrived through the gate, and through staging as far as there is room. */
static bool receive(sl_pipeline *pipeline, sl_order *order, sl_error *error) {
    const sl_job *job = &order->job;
    const char *reason = refusal(pipeline, order);
    if (!job->ok) {
        *error = job->error;
    }
    if (!job->ok || (!reason && !job->keeps_order && !stage(pipeline, order, error))) {
        drop(pipeline, order, "failed");
        return false;
    }
    if (reason) {
        drop(pipeline, order, reason);
    } else if (job->keeps_order || order->is_staged) {
        commit(pipeline, order);
    }
    return true;
}

/* The job that may yet be committed. There is at most one. */
static sl_order *find_hope(sl_pipeline *pipeline) {
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_order *order = &pipeline->jobs.orders[i];
        if (order->is_out && !refusal(pipeline, order)) {
            return order;
        }
    }
    return NULL;
}

/* Every job that is out is void by now. One that has not begun is not worth beginning, and of two
 * that have, the older has done its work and is only delayed. */
static sl_order *make_room(sl_pipeline *pipeline) {
    sl_order *unused = NULL;
    sl_order *oldest = NULL;
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_order *order = &pipeline->jobs.orders[i];
        order->voided = order->is_out ? refusal(pipeline, order) : order->voided;
        if (order->is_out &&
            sl_jobs_withdraw(&pipeline->jobs, order, sl_pipeline_now_s(pipeline))) {
            drop(pipeline, order, order->voided);
        }
        /* The first that is free, so that a third gets no memory unless jobs overlap. */
        unused = !unused && !order->is_out && order != pipeline->active ? order : unused;
        oldest = order->is_out && (!oldest || order->number < oldest->number) ? order : oldest;
    }
    assert(unused || oldest);
    if (!unused && oldest) {
        sl_jobs_end(&pipeline->jobs, oldest);
        drop(pipeline, oldest, oldest->voided);
    }
    return unused ? unused : oldest;
}

/* While jobs keep missing, as much thinning as lets one be made and uploaded within a frame. */
static uint32_t choose_stride(const sl_pipeline *pipeline) {
    const sl_job_settings *settings = settings_of(pipeline);
    const bool is_thinned = pipeline->active && pipeline->active->job.stride > 1;
    if ((pipeline->misses < MISSES_TO_THIN && !is_thinned) ||
        pipeline->pose->view.time_s - pipeline->moved_s >= REST_S) {
        return 1;
    }
    const double pages = pipeline->pages.count;
    const double excess =
        fmax(pipeline->jobs.ms_per_page * pages / fmax(settings->deadline_s * 1000, 1),
             pages * SL_PAGE_SPLATS / settings->batch_slots);
    uint32_t stride = 1;
    while (stride < excess && stride < MAX_STRIDE) {
        stride *= 2;
    }
    return stride;
}

/* Whether a new job would give the active list again. */
static bool is_exact(const sl_pipeline *pipeline, uint32_t stride) {
    const sl_order *active = sl_pipeline_active(pipeline);
    return active && !refusal(pipeline, active) && active->frame == pipeline->residency->frame &&
           active->job.stride <= stride && sl_same_pose(&active->job.pose, pipeline->pose);
}

static bool send(sl_pipeline *pipeline, uint32_t stride, sl_error *error) {
    const sl_residency *residency = pipeline->residency;
    sl_order *order = make_room(pipeline);
    sl_job *job = &order->job;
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
    order->voided = NULL;
    order->frame = residency->frame;
    order->has_hole = residency->has_hole;
    order->copy = pipeline->active && pipeline->active->copy == 0;
    order->staged_count = 0;
    order->is_sorted = !job->sorting->device;
    order->is_staged = false;
    job->counting_work = 0;
    job->ok = !job->culling->device ||
              sl_relay_cull(pipeline->relay, job, order->copy, pipeline->report, &job->error);
    sl_jobs_send(&pipeline->jobs, order, sl_pipeline_now_s(pipeline));
    return true;
}

bool sl_pipeline_is_current(const sl_pipeline *pipeline) {
    const sl_order *active = sl_pipeline_active(pipeline);
    return active && !refusal(pipeline, active) &&
           sl_pose_serves(&active->job.pose, pipeline->pose, pipeline->voided_by);
}

static bool gather_pages(sl_pipeline *pipeline, sl_error *error) {
    sl_residency *residency = pipeline->residency;
    if (settings_of(pipeline)->async && !residency->paused) {
        sl_cover_margin(residency, &pipeline->pose->padded);
    }
    /* In the order of their ids, so that a picture does not depend on where they are cached. */
    qsort(residency->drawn.ids, residency->drawn.count, sizeof(uint32_t), sl_compare_u32);
    pipeline->pages.count = 0;
    return sl_residency_list_pages(residency, &residency->drawn, &pipeline->pages, error);
}

/* A list whose tiles are still the frame's need not hold all that were drawn since it was made. */
static void renew_active(sl_pipeline *pipeline) {
    sl_order *active = sl_pipeline_active(pipeline);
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
        sl_order *order = &pipeline->jobs.orders[i];
        if (ok && order->is_out &&
            sl_jobs_await(&pipeline->jobs, order, sl_pipeline_now_s(pipeline), 0)) {
            ok = receive(pipeline, order, error);
        }
    }
    if (!ok) {
        return false;
    }
    renew_active(pipeline);
    const uint32_t stride = choose_stride(pipeline);
    const bool sends = !find_hope(pipeline) && !is_exact(pipeline, stride);
    if (sends && !send(pipeline, stride, error)) {
        return false;
    }
    /* A job that an earlier frame gave up on is waited for only if there is nothing to show. */
    sl_order *hope = sends || !sl_pipeline_is_current(pipeline) ? find_hope(pipeline) : NULL;
    return !hope ||
           !sl_jobs_await(&pipeline->jobs, hope, sl_pipeline_now_s(pipeline),
                          settings->deadline_s) ||
           receive(pipeline, hope, error);
}

bool sl_pipeline_is_final(const sl_pipeline *pipeline) {
    bool is_final = is_exact(pipeline, 1);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        is_final = is_final && !pipeline->jobs.orders[i].is_out;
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
        const sl_order *order = &pipeline->jobs.orders[i];
        const bool reads = order == sl_pipeline_active(pipeline) ||
                           (order->is_out && !(order->voided && order->has_ended));
        frame = reads && order->frame < frame ? order->frame : frame;
    }
    return frame;
}

void sl_pipeline_void(sl_pipeline *pipeline, const char *reason) {
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_order *order = &pipeline->jobs.orders[i];
        if (order->is_out && sl_jobs_withdraw(&pipeline->jobs, order, INFINITY)) {
            drop(pipeline, order, reason);
        }
    }
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        sl_order *order = &pipeline->jobs.orders[i];
        if (order->is_out) {
            order->voided = reason;
            sl_jobs_end(&pipeline->jobs, order);
        }
    }
}

void sl_pipeline_flush(sl_pipeline *pipeline, const char *reason) {
    sl_pipeline_void(pipeline, reason);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        if (pipeline->jobs.orders[i].is_out) {
            drop(pipeline, &pipeline->jobs.orders[i], reason);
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
        sl_jobs_free(&pipeline->jobs);
        sl_proxy_free(&pipeline->proxy, pipeline->residency->memory);
        sl_memory_put(pipeline->residency->memory, pipeline->pages.items);
    }
}
