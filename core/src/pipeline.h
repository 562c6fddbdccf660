/* From resident tiles to the list that a frame shows. pipeline.c sends jobs and commits their
 * lists, stage.c uploads them, and show.c chooses what to draw. docs/frames.md gives the rules. */
#ifndef SL_PIPELINE_H
#define SL_PIPELINE_H

#include "canvas.h"
#include "jobs.h"
#include "proxy.h"
#include "relay.h"
#include "thinning.h"

/* Start it zeroed. */
typedef struct sl_pipeline {
    sl_residency *residency;
    sl_canvas *canvas;
    sl_relay *relay;
    const sl_instance *culling, *sorting;
    uint32_t voided_by; /* as the sorter says */
    sl_jobs jobs;
    sl_proxy proxy;

    sl_parcel *active; /* the last that was committed, or NULL */
    bool is_retired;   /* it is no longer drawn, and holds no pages */
    double late_s;     /* since when it has not been current, or NAN */
    uint64_t version;  /* of the list shown */
    sl_pose last_sent;
    sl_thinning thinning;
    sl_array fetched; /* the active list, if it was asked for while on the device */

    /* The frame at hand. */
    const sl_pose *pose;
    sl_frame_report *report;
    double start_ms;
    sl_array pages;
    uint32_t upload_room; /* slots */

    sl_drop drops[SL_MAX_DROPS]; /* for the next report */
    uint32_t drop_count;
} sl_pipeline;

bool sl_pipeline_init(sl_pipeline *pipeline, sl_residency *residency, sl_canvas *canvas,
                      sl_relay *relay, sl_error *error);

/* Drops every job that is out, waiting for one that is running, and retires the active list. */
void sl_pipeline_flush(sl_pipeline *pipeline, const char *reason);

/* Only after a flush, or before the first frame. */
void sl_pipeline_use(sl_pipeline *pipeline, const sl_instance *culling, const sl_instance *sorting);
void sl_pipeline_free(sl_pipeline *pipeline);

/* Rules out the jobs that are out, and waits until none is running. They are dropped as they
 * arrive. */
void sl_pipeline_void(sl_pipeline *pipeline, const char *reason);

/* Whether a pose lies beyond what the last job was built for, and so starts an epoch. */
bool sl_pipeline_is_outrun(const sl_pipeline *pipeline, const sl_pose *pose);

/* Tiles listed in this frame or later may still be read. */
uint64_t sl_pipeline_read_frame(const sl_pipeline *pipeline);

/* Brings the list up to date as far as the deadline allows. `start_ms` is the real time that goes
 * with the pose's. After a failure the active list is as it was. */
bool sl_pipeline_advance(sl_pipeline *pipeline, const sl_pose *pose, double start_ms,
                         sl_frame_report *report, sl_error *error);

/* After that, whether it failed or not: the active list, or the proxy. */
bool sl_pipeline_show(sl_pipeline *pipeline, sl_shown *shown, sl_error *error);

/* As sl_session_list. */
bool sl_pipeline_list(sl_pipeline *pipeline, sl_listing *listing, sl_error *error);

/* ---- Among those files ---- */

/* Brings a list as near to the raster as the frame has room for. */
bool sl_pipeline_stage(sl_pipeline *pipeline, sl_parcel *parcel, sl_error *error);

static inline sl_parcel *sl_pipeline_active(const sl_pipeline *pipeline) {
    return pipeline->is_retired ? NULL : pipeline->active;
}

/* Where the raster looks for its lists. */
static inline sl_sink *sl_pipeline_sink(const sl_pipeline *pipeline) {
    return pipeline->canvas->raster->device ? &pipeline->relay->sink : &pipeline->canvas->sink;
}

/* The frame's time, and on the wall clock what has passed since. */
double sl_pipeline_now_s(const sl_pipeline *pipeline);

/* Whether a list lacks a picture that the proxy could give by now. */
bool sl_pipeline_is_hollow(const sl_pipeline *pipeline, const sl_parcel *parcel);

bool sl_pipeline_is_current(const sl_pipeline *pipeline);
bool sl_pipeline_is_final(const sl_pipeline *pipeline); /* as in sl_frame_report */

#endif
