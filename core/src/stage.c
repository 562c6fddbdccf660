/* A list's way from its job to the raster, a batch at a time. */
#include "pipeline.h"

/* Uploads as much as the frame has room for. */
static bool upload(sl_pipeline *pipeline, sl_parcel *parcel, sl_sink *sink, sl_list list,
                   sl_error *error) {
    while (parcel->staged_count < list.count && pipeline->upload_room > 0) {
        const uint32_t count =
            (uint32_t)fmin(fmin(list.count - parcel->staged_count, pipeline->upload_room),
                           pipeline->residency->settings->jobs.batch_slots);
        if (!sl_sink_batch(sink, list, parcel->staged_count, count, pipeline->report, error)) {
            return false;
        }
        parcel->staged_count += count;
        pipeline->upload_room -= count;
    }
    return true;
}

/* Sorts once all the visible slots are on the device. */
static bool sort_on_device(sl_pipeline *pipeline, sl_parcel *parcel, sl_error *error) {
    sl_job *job = &parcel->job;
    const sl_list visible = {SL_VISIBLE_LISTS + parcel->copy, job->visible.items,
                             job->culling->device ? 0 : job->visible.count};
    if (!upload(pipeline, parcel, &pipeline->relay->sink, visible, error)) {
        return false;
    }
    if (parcel->staged_count < visible.count) {
        return true;
    }
    parcel->is_sorted = true;
    parcel->is_staged = pipeline->canvas->raster->device != NULL;
    parcel->staged_count = 0;
    return sl_relay_sort(pipeline->relay, job, parcel->copy, !parcel->is_staged, pipeline->report,
                         error);
}

bool sl_pipeline_stage(sl_pipeline *pipeline, sl_parcel *parcel, sl_error *error) {
    bool ok = parcel->is_sorted || sort_on_device(pipeline, parcel, error);
    if (ok && parcel->is_sorted && !parcel->is_staged) {
        ok = upload(pipeline, parcel, sl_pipeline_sink(pipeline), sl_parcel_list(parcel), error);
        parcel->is_staged = parcel->staged_count == parcel->job.sorted.count;
    }
    return ok;
}
