/* What a frame shows: the active list while it is current, then for a moment longer, and then the
 * proxy. */
#include "pipeline.h"

#define REUSE_S 0.05

enum { PROXY_COPY = SL_LISTS - 1 };

/* The time spent waiting for the job counts, on the virtual clock too. */
static bool may_reuse(const sl_pipeline *pipeline) {
    const sl_job_settings *settings = &pipeline->residency->settings->jobs;
    const sl_parcel *active = sl_pipeline_active(pipeline);
    const double shown_s =
        fmax(sl_pipeline_now_s(pipeline),
             pipeline->pose->view.time_s + (settings->async ? settings->deadline_s : 0));
    return active && active->job.sorted.count > 0 && !sl_pipeline_is_hollow(pipeline, active) &&
           shown_s - pipeline->late_s < REUSE_S &&
           sl_pose_covers_most(&active->job.pose, pipeline->pose);
}

static bool show_proxy(sl_pipeline *pipeline, sl_shown *shown, sl_error *error) {
    sl_proxy *proxy = &pipeline->proxy;
    bool changed;
    pipeline->is_retired = true;
    if (!sl_proxy_update(proxy, pipeline->residency, &pipeline->pose->seen, &changed, error)) {
        return false;
    }
    pipeline->version += changed;
    *shown = (sl_shown){
        {PROXY_COPY, proxy->sorted.items, proxy->sorted.count}, proxy->stride, pipeline->version};
    if (changed && !sl_sink_batch(sl_pipeline_sink(pipeline), shown->list, 0, shown->list.count,
                                  pipeline->report, error)) {
        proxy->frame = 0;
        return false;
    }
    return true;
}

bool sl_pipeline_show(sl_pipeline *pipeline, sl_shown *shown, sl_error *error) {
    sl_frame_report *report = pipeline->report;
    const bool is_stable = sl_pipeline_is_current(pipeline);
    pipeline->late_s = is_stable ? NAN : fmin(pipeline->late_s, pipeline->pose->view.time_s);
    report->frame_state = is_stable             ? SL_FRAME_STABLE
                          : may_reuse(pipeline) ? SL_FRAME_REUSED
                                                : SL_FRAME_PROXY;
    report->is_final = sl_pipeline_is_final(pipeline);
    report->stage_ms[SL_STAGE_CULL] = pipeline->jobs.cull_ms;
    report->stage_ms[SL_STAGE_SORT] = pipeline->jobs.sort_ms;
    pipeline->jobs.cull_ms = pipeline->jobs.sort_ms = NAN;
    memcpy(report->drops, pipeline->drops, sizeof report->drops);
    report->drop_count = pipeline->drop_count;
    pipeline->drop_count = 0;
    if (report->frame_state != SL_FRAME_PROXY) {
        sl_parcel *active = pipeline->active;
        sl_relay_count(pipeline->relay, &active->job, report);
        *shown = (sl_shown){sl_parcel_list(active), active->job.stride, pipeline->version};
        report->list_epoch = active->job.pose.view.epoch;
        report->has_hole = active->has_hole;
        report->reused_ms = is_stable ? 0 : (pipeline->pose->view.time_s - pipeline->late_s) * 1000;
    } else if (!show_proxy(pipeline, shown, error)) {
        return false;
    }
    report->splats = shown->list.count;
    report->stride = shown->stride;
    return true;
}

bool sl_pipeline_list(sl_pipeline *pipeline, sl_listing *listing, sl_error *error) {
    const sl_parcel *active = sl_pipeline_active(pipeline);
    if (!active &&
        (pipeline->proxy.frame == 0 || pipeline->proxy.frame != pipeline->residency->frame)) {
        return SL_FAIL(error, "no frame has shown a list yet");
    }
    const sl_array *pages = active ? &active->job.pages : &pipeline->proxy.pages;
    const sl_array *slots = active ? &active->job.sorted : &pipeline->proxy.sorted;
    if (active && pipeline->sorting->device && pipeline->canvas->raster->device) {
        pipeline->fetched.count = slots->count;
        slots = &pipeline->fetched;
        if (!sl_relay_fetch(pipeline->relay, active->copy, &pipeline->fetched, error)) {
            return false;
        }
    }
    *listing = (sl_listing){&pipeline->pose->seen, &pipeline->residency->pages.pool,
                            pages->items,          pages->count,
                            slots->items,          slots->count};
    return true;
}
