/* Whatever keeps its own copies of pages and lists: a raster with `upload`, or the device. */
#ifndef SL_SINK_H
#define SL_SINK_H

#include "residency.h"

/* Start it zeroed, but for `residency`. Without `upload`, it takes everything and keeps nothing. */
typedef struct sl_sink {
    const sl_residency *residency;
    bool (*upload)(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error);
    void *self;
    const sl_instance *blamed; /* NULL for the device */
    bool lacks_pages;          /* from before this frame */
    sl_array new_pages;
    uint64_t gpu_bytes; /* the peak */
} sl_sink;

void sl_sink_free(sl_sink *sink);

/* These add their time to the report. Pages that fail are sent again with the next frame's. */
bool sl_sink_pages(sl_sink *sink, sl_frame_report *report, sl_error *error);
bool sl_sink_batch(sl_sink *sink, sl_list list, uint32_t first, uint32_t count,
                   sl_frame_report *report, sl_error *error);

/* Adds the time since `start_ms` to the stage in which bytes are moved. */
void sl_sink_charge(sl_frame_report *report, double start_ms);

#endif
