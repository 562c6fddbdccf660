/* A job makes one list: it culls, thins, sorts and checks. It touches nothing of the session but
 * its own fields, its pages and the two plugins, so any thread may run it. The stages of plugins
 * on the device are left to relay.c, before and after it runs. */
#ifndef SL_JOB_H
#define SL_JOB_H

#include "memory.h"
#include "pose.h"

#include <splatloom/culling.h>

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

    sl_array visible, sorted; /* of one that is only on the device, just a bound on its count */
    uint64_t counting_work;   /* 0, or the device's work that tells the true count */
    uint32_t late_count;      /* what it told */
    bool keeps_order;         /* `sorted` was left alone, since that of `previous` is right */
    bool ok;                  /* before it runs: whether it should */
    sl_error error;
    double cull_ms, sort_ms; /* NAN where no plugin on the host was called */
    double begin_ms, end_ms; /* by sl_now_ms */
};

/* What keeps the area covered when one splat in `stride` is left. */
static inline float sl_thinned_scale(uint32_t stride) { return sqrtf((float)stride); }

/* Whether the visible slots are ever on the host. If not, running it takes no time. */
static inline bool sl_job_has_visible(const sl_job *job) {
    return !job->culling->device || !job->sorting->device;
}

sl_view sl_job_cull_view(const sl_job *job);

/* Whether the same visible slots as those of `previous` would have the same order. */
bool sl_job_keys_hold(const sl_job *job);

/* Of `sorted`, on the host. */
bool sl_job_check_sorted(const sl_job *job, sl_error *error);

void sl_job_run(sl_job *job);
void sl_job_free(sl_job *job);

#endif
