#include "sink.h"

#include "base/stopwatch.h"
#include "instance.h"

void sl_sink_free(sl_sink *sink) {
    if (sink->residency) {
        sl_memory_put(sink->residency->memory, sink->new_pages.items);
    }
    *sink = (sl_sink){0};
}

void sl_sink_charge(sl_frame_report *report, double start_ms) {
    double *upload_ms = &report->stage_ms[SL_STAGE_UPLOAD];
    *upload_ms = fmax(*upload_ms, 0) + sl_now_ms() - start_ms;
}

static bool upload(sl_sink *sink, const sl_upload_request *request, sl_frame_report *report,
                   sl_error *error) {
    if (!sink->upload || request->page_count + request->batch_count == 0) {
        return true;
    }
    sl_upload_result result = {0};
    const double start_ms = sl_now_ms();
    if (!sink->upload(sink->self, request, &result, sl_unexplained(error))) {
        return sink->blamed && sl_instance_blame(sink->blamed, error);
    }
    sl_sink_charge(report, start_ms);
    sink->residency->counters->uploaded_bytes += result.uploaded_bytes;
    sink->gpu_bytes = MAX(sink->gpu_bytes, result.gpu_bytes);
    return true;
}

bool sl_sink_pages(sl_sink *sink, sl_frame_report *report, sl_error *error) {
    if (!sink->upload) {
        return true;
    }
    const sl_residency *residency = sink->residency;
    sl_array *pages = &sink->new_pages;
    /* Pages left from an earlier frame may have changed hands since. */
    const sl_tile_list *tiles = sink->lacks_pages ? &residency->resident : &residency->admitted;
    pages->count = 0;
    sink->lacks_pages =
        !sl_residency_list_pages(residency, tiles, pages, error) ||
        !upload(sink, &(sl_upload_request){&residency->pages.pool, pages->items, pages->count},
                report, error);
    return !sink->lacks_pages;
}

bool sl_sink_batch(sl_sink *sink, sl_list list, uint32_t first, uint32_t count,
                   sl_frame_report *report, sl_error *error) {
    const sl_upload_request request = {&sink->residency->pages.pool, NULL, 0, list, first, count};
    return upload(sink, &request, report, error);
}
