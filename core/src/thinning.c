#include "thinning.h"

#define REST_S 0.1

/* With fewer splats than one in eight, a real scene looks worse than the proxy. */
enum { MISSES_TO_THIN = 2, MAX_STRIDE = 8 };

uint32_t sl_thinning_stride(sl_thinning *self, const sl_job_settings *settings, const sl_pose *pose,
                            uint32_t voided_by, uint32_t page_count, double full_ms) {
    const double now_s = pose->view.time_s;
    self->moved_s = sl_same_pose(&self->pose, pose) ? self->moved_s : now_s;
    if (pose->view.epoch != self->pose.view.epoch ||
        !sl_pose_serves(&self->anchor, pose, voided_by)) {
        self->anchor = *pose;
    }
    self->pose = *pose;
    /* At this pace a whole list would have been good until the next had come. */
    const bool is_slow = now_s - self->anchor.view.time_s >= fmax(2 * full_ms / 1000, REST_S);
    self->is_on = (self->is_on || self->misses >= MISSES_TO_THIN) && !is_slow &&
                  now_s - self->moved_s < REST_S;

    /* A job must be made and uploaded within a frame. */
    const double excess = fmax(full_ms / fmax(settings->deadline_s * 1000, 1),
                               (double)page_count * SL_PAGE_SPLATS / settings->batch_slots);
    uint32_t stride = 1;
    while (self->is_on && stride < excess && stride < MAX_STRIDE) {
        stride *= 2;
    }
    return stride;
}
