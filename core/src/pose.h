/* The views that a list is made for, and how far the camera may stray from them. */
#ifndef SL_POSE_H
#define SL_POSE_H

#include "scene.h"

typedef struct sl_pose {
    sl_view view;         /* what tiles are selected for */
    sl_view padded;       /* what is culled for: it sees all that `view` does, and a margin */
    sl_view seen;         /* what is sorted and drawn for: `view`, or the observer's */
    float size;           /* of the scene, or its distance if that is more */
    float move, turn_rad; /* the margin */
} sl_pose;

/* Its times and epochs are 0. */
bool sl_pose_make(const sl_frame *frame, const sl_scene *scene, const sl_job_settings *jobs,
                  sl_pose *pose, sl_error *error);

bool sl_same_camera(const sl_camera *a, const sl_camera *b);
bool sl_same_pose(const sl_pose *a, const sl_pose *b);

/* Whether a list made for `then` serves `now`: the view lies in its padded frustum, and none of
 * the changes that void an order (SL_TRANSLATION, SL_ROTATION) goes past its margin. */
bool sl_pose_serves(const sl_pose *then, const sl_pose *now, uint32_t voided_by);

/* Whether it is at least worth drawing. */
bool sl_pose_covers_most(const sl_pose *then, const sl_pose *now);

#endif
