/* The core's side of the device: the parts of a job that run there, the lists that come back, and
 * the figures that come late. All of it is for the session's thread. */
#ifndef SL_RELAY_H
#define SL_RELAY_H

#include "instance.h"
#include "job.h"
#include "sink.h"

/* A frame makes at most four calls, so these last for 16 frames. */
enum { SL_KEPT_WORK = 64 };

/* Start it zeroed. Culls and sorts on the device are numbered from 1. */
typedef struct sl_relay {
    sl_shared_device shared;
    sl_sink sink;
    sl_array pages;    /* what SL_PAGE_LIST holds */
    double excused_ms; /* spent on work whose time comes late, since the caller last reset it */

    struct sl_kept_work {
        sl_stage stage;
        sl_work_figures figures;
    } work[SL_KEPT_WORK];
    uint64_t work_count, told_count;
} sl_relay;

/* Before plugins go, one of which may take the device with it: waits for all figures. */
void sl_relay_settle(sl_relay *relay);

/* After plugins have come or gone: begins or ends the feeding of the device. */
void sl_relay_update(sl_relay *relay, const sl_residency *residency);

/* Each does its stage of a job on the device, for the list `copy`, and fetches the result if the
 * next stage is on the host. */
bool sl_relay_cull(sl_relay *relay, sl_job *job, uint32_t copy, sl_frame_report *report,
                   sl_error *error);
bool sl_relay_sort(sl_relay *relay, sl_job *job, uint32_t copy, bool fetch, sl_frame_report *report,
                   sl_error *error);

/* Copies a list without counting that. `slots->count` comes in as the bound. */
bool sl_relay_fetch(const sl_relay *relay, uint32_t list, sl_array *slots, sl_error *error);

/* Has the report of a frame that shows this job's list get its true count. */
void sl_relay_count(sl_relay *relay, sl_job *job, sl_frame_report *report);

/* As sl_session_figures, for the count and for the times of culling and sorting. */
bool sl_relay_figures(sl_relay *relay, sl_frame_report *report, bool wait);

uint64_t sl_relay_peak_bytes(const sl_relay *relay);

#endif
