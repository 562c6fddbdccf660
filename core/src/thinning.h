/* When lists are thinned, and by how much. */
#ifndef SL_THINNING_H
#define SL_THINNING_H

#include "pose.h"

/* Start it zeroed. */
typedef struct sl_thinning {
    uint32_t misses; /* jobs in a row that the camera outran; the pipeline counts them */
    bool is_on;
    sl_pose pose;   /* the last frame's */
    double moved_s; /* when that last changed */
    sl_pose anchor; /* the camera has been within its margin since its time */
} sl_thinning;

/* Called every frame. Returns the stride for a job on `page_count` pages that takes `full_ms`
 * whole. */
uint32_t sl_thinning_stride(sl_thinning *self, const sl_job_settings *settings, const sl_pose *pose,
                            uint32_t voided_by, uint32_t page_count, double full_ms);

#endif
