/* From resident tiles to a picture: cull, sort, commit, upload, draw. */
#ifndef SL_PIPELINE_H
#define SL_PIPELINE_H

#include "residency.h"

/* Slots or pages. */
typedef struct sl_list {
    uint32_t *items;
    uint32_t count;
} sl_list;

typedef struct sl_pipeline {
    sl_residency *residency;
    const sl_instance *culling, *sorting, *raster;

    /* What the active list was made from. Each has a twin in which its successor is staged. */
    sl_list pages, staged_pages;
    sl_list visible, staged_visible;
    sl_list active, staged;
    sl_view sorted_view;
    uint64_t active_epoch; /* the last in which it was right; 0 before the first list */
    uint64_t active_frame; /* the same, in frames */

    sl_list new_pages; /* not uploaded yet */
    bool list_changed; /* nor this */
    bool has_picture;
    uint64_t gpu_bytes;
} sl_pipeline;

bool sl_pipeline_run(sl_pipeline *pipeline, bool draw, sl_frame_report *report, sl_error *error);
void sl_pipeline_free(sl_pipeline *pipeline);

#endif
