/* A job makes one list: it culls, thins, sorts and checks. It touches nothing of the session but
 * its own fields, its pages and the two plugins, so any thread may run it. */
#ifndef SL_JOB_H
#define SL_JOB_H

#include "memory.h"
#include "pose.h"

typedef struct sl_job sl_job;
struct sl_job {
    sl_memory *memory;
    const sl_instance *culling, *sorting;
    sl_pose pose;
    sl_pool pool;
    uint32_t slot_limit;
    sl_array pages;
    uint32_t stride;        /* one splat in this many is kept; a power of two up to a page */
    const sl_job *previous; /* NULL, or one whose order may still hold */
    uint32_t voided_by;     /* as the sorter says */

    sl_array visible, sorted;
    bool keeps_order; /* `sorted` was left alone, since that of `previous` is right */
    bool ok;
    sl_error error;
    double cull_ms, sort_ms; /* NAN where the plugin was not called */
    double begin_ms, end_ms; /* by sl_now_ms */
};

/* What keeps the area covered when one splat in `stride` is left. */
static inline float sl_thinned_scale(uint32_t stride) { return sqrtf((float)stride); }

void sl_job_run(sl_job *job);
void sl_job_free(sl_job *job);

#endif
