#include "pose.h"

#include "base/vec3d.h"

#include <splatloom/sorting.h>

#define WIDEST_HALF_ANGLE (85 * M_PI / 180)

/* Of half the field of view. The margin may lack tiles, so it must never fill much of the picture.
 */
#define WIDEST_MARGIN 0.34

/* "Most" of a view, and where that is judged, as a share of the scene's size. */
#define MOST 0.75
#define MIDDLE_DISTANCE 0.2

/* Stands for an unlimited far plane: only the direction counts there. */
#define HORIZON 1e18

enum { GRID = 9 };

static double scene_size(const sl_scene *scene, const sl_view *view) {
    return fmax(fmax(sl_focus_size(&scene->info), view->camera.near),
                sl_view_distance(view, &scene->info.tiles[0].bounds));
}

/* A real camera, so that a culler may use any part of its view: wider by the angle, drawn back by
 * as much as clears the distance, and with the same focal length as far as the size allows. */
static sl_camera pad(const sl_view *view, double turn_rad, double move) {
    sl_camera camera = view->camera;
    double tangents[2];
    for (uint32_t i = 0; i < 2; i++) {
        tangents[i] =
            fmax(tan(fmin(atan((double)view->tan_half_fov[i]) + turn_rad, WIDEST_HALF_ANGLE)),
                 view->tan_half_fov[i]);
    }
    const double focal_px =
        fmin(view->focal_px, (SL_MAX_PICTURE_SIDE - 1) / (2 * fmax(tangents[0], tangents[1])));
    camera.fov_deg = fmin(atan(tangents[1]) * 360 / M_PI, 170);
    camera.height = (uint32_t)fmax(1, floor(2 * focal_px * tangents[1]));
    camera.width =
        (uint32_t)fmin(ceil(camera.height * tangents[0] / tangents[1]), SL_MAX_PICTURE_SIDE);
    const double back = move / sin(atan(fmin(tangents[0], tangents[1])));
    const double forward[3] = {view->forward[0], view->forward[1], view->forward[2]};
    sl_add_scaled(camera.eye, -back, forward, camera.eye);
    const double corner = hypotf(view->tan_half_fov[0], view->tan_half_fov[1]);
    camera.far = camera.far * (1 + corner * sin(turn_rad)) + back + move;
    return camera;
}

bool sl_pose_make(const sl_frame *frame, const sl_scene *scene, const sl_job_settings *jobs,
                  sl_pose *pose, sl_error *error) {
    const double *origin = scene->info.origin;
    if (!sl_view_make(&frame->camera, origin, &pose->view, error)) {
        return false;
    }
    pose->seen = pose->padded = pose->view;
    pose->size = (float)scene_size(scene, &pose->view);
    pose->move = jobs->async ? (float)jobs->move_share * pose->size : 0;
    const double narrower = atanf(fminf(pose->view.tan_half_fov[0], pose->view.tan_half_fov[1]));
    pose->turn_rad = jobs->async ? (float)fmin(jobs->turn_rad, WIDEST_MARGIN * narrower) : 0;
    if (frame->observer) {
        /* It is there to see the true frustum. */
        return sl_view_make(frame->observer, origin, &pose->seen, error);
    }
    if (jobs->async) {
        const sl_camera padded = pad(&pose->view, pose->turn_rad, pose->move);
        return sl_view_make(&padded, origin, &pose->padded, error);
    }
    return true;
}

bool sl_same_camera(const sl_camera *a, const sl_camera *b) {
    return a->fov_deg == b->fov_deg && a->near == b->near && a->far == b->far &&
           a->width == b->width && a->height == b->height && sl_same_vector(a->eye, b->eye) &&
           sl_same_vector(a->target, b->target) && sl_same_vector(a->up, b->up);
}

bool sl_same_pose(const sl_pose *a, const sl_pose *b) {
    return sl_same_camera(&a->padded.camera, &b->padded.camera) &&
           sl_same_camera(&a->view.camera, &b->view.camera) &&
           sl_same_camera(&a->seen.camera, &b->seen.camera);
}

/* How much of a grid over the view, corners included, lies inside `outer` at this depth. */
static double share_inside(const sl_view *outer, const sl_view *view, uint32_t side, double depth) {
    uint32_t inside = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t row = i / side;
        float point[3];
        sl_view_point(view, 2.0 * (i % side) / (side - 1) - 1, 2.0 * row / (side - 1) - 1, depth,
                      point);
        inside += sl_view_keeps(outer, point, 0);
    }
    return (double)inside / (side * side);
}

static double distance(const float a[3], const float b[3]) {
    return hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

bool sl_pose_serves(const sl_pose *then, const sl_pose *now, uint32_t voided_by) {
    const sl_camera *camera = &now->view.camera;
    const bool inside =
        sl_same_camera(&then->view.camera, camera) ||
        (share_inside(&then->padded, &now->view, 2, camera->near) == 1 &&
         share_inside(&then->padded, &now->view, 2, fmin(camera->far, HORIZON)) == 1);
    const bool turned =
        distance(then->seen.forward, now->seen.forward) > 2 * sinf(then->turn_rad / 2);
    const bool moved = distance(then->seen.eye, now->seen.eye) > then->move;
    return inside && !(voided_by & ((moved ? SL_TRANSLATION : 0) | (turned ? SL_ROTATION : 0)));
}

/* An order that is a right angle off shows the inside of things. */
bool sl_pose_covers_most(const sl_pose *then, const sl_pose *now) {
    const sl_camera *camera = &now->view.camera;
    const double depth = fmin(fmax(MIDDLE_DISTANCE * now->size, camera->near), camera->far);
    return share_inside(&then->padded, &now->view, GRID, depth) >= MOST &&
           distance(then->seen.forward, now->seen.forward) < M_SQRT2;
}
