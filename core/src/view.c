/* A camera as matrices and conservative planes. */
#include "base/vec3d.h"

#include <cglm/cglm.h>
#include <float.h>
#include <splatloom/splat.h>
#include <splatloom/splatloom.h>

/* The dilation widens a footprint by sqrt(0.3) px for each sigma of its cut-off, which lies at
 * 5.8 sigma for the largest opacity that a page can hold. */
#define DILATION_REACH_PX 3.25

/* The raster rounds depth otherwise than a plane test does; this much covers the difference. */
#define DEPTH_SLACK 1e-4

static bool check_camera(const sl_camera *camera, const double origin[3], sl_error *error) {
    for (uint32_t i = 0; i < 3; i++) {
        if (!(fabs(camera->eye[i] - origin[i]) <= SL_MAX_COORDINATE &&
              fabs(camera->target[i] - origin[i]) <= SL_MAX_COORDINATE &&
              fabs(camera->up[i]) <= SL_MAX_COORDINATE)) {
            return SL_REFUSE(error, "camera: eye, target and up must be within %g of the scene",
                             SL_MAX_COORDINATE);
        }
    }
    if (!(camera->fov_deg >= 1 && camera->fov_deg <= 170)) {
        return SL_REFUSE(error, "camera.fov: found %g, but it must be from 1 to 170 degrees",
                         camera->fov_deg);
    }
    if (!(camera->near >= 1e-6 && camera->near <= 1e9 && camera->far > camera->near)) {
        return SL_REFUSE(error,
                         "camera.far: found %g with near %g, but near must be from 1e-6 to 1e9, "
                         "and far beyond it",
                         camera->far, camera->near);
    }
    if (camera->width - 1 >= SL_MAX_PICTURE_SIDE || camera->height - 1 >= SL_MAX_PICTURE_SIDE) {
        return SL_REFUSE(error, "size: found %ux%u, but each side must be from 1 to %d",
                         camera->width, camera->height, SL_MAX_PICTURE_SIDE);
    }
    return true;
}

static bool find_axes(const sl_camera *camera, double right[3], double up[3], double forward[3],
                      sl_error *error) {
    sl_add_scaled(camera->target, -1, camera->eye, forward);
    memcpy(up, camera->up, sizeof camera->up);
    if (sl_normalize(forward) == 0 || sl_normalize(up) == 0) {
        return SL_REFUSE(error, "camera: the target must differ from the eye, and up from 0,0,0");
    }
    sl_right_of(forward, up, right);
    sl_cross(right, forward, up);
    return true;
}

/* The half space slope * depth + side . p + offset + reach * radius >= 0, normalised. */
static sl_plane make_plane(const sl_view *view, double slope, const float side[3], double sign,
                           double offset, double reach) {
    const double length = sqrt(slope * slope + sign * sign);
    sl_plane plane = {.radius_scale = (float)(reach / length)};
    for (uint32_t i = 0; i < 3; i++) {
        plane.normal[i] = (float)((slope * view->forward[i] + sign * side[i]) / length);
        offset -= (double)plane.normal[i] * view->eye_rest[i];
    }
    plane.offset = (float)fmin(offset, FLT_MAX / 2);
    return plane;
}

static void make_planes(sl_view *view) {
    const sl_camera *camera = &view->camera;
    view->planes[0] =
        make_plane(view, 1, view->right, 0, -camera->near * (1 - DEPTH_SLACK), DEPTH_SLACK);
    view->planes[5] =
        make_plane(view, -1, view->right, 0, camera->far * (1 + DEPTH_SLACK), DEPTH_SLACK);
    for (uint32_t i = 0; i < 4; i++) {
        /* A row of the clamped Jacobian is at most focal / depth * hypot(1, 1.3 tan) long. */
        const double tangent = view->tan_half_fov[i / 2];
        view->planes[1 + i] = make_plane(view, tangent + DILATION_REACH_PX / view->focal_px,
                                         i < 2 ? view->right : view->up, i % 2 ? -1 : 1, 0,
                                         sqrt(1 + 1.69 * tangent * tangent));
    }
}

static void make_matrices(sl_view *view) {
    const sl_camera *camera = &view->camera;
    mat4 matrix;
    glm_look(GLM_VEC3_ZERO, view->forward, view->up, matrix);
    memcpy(view->rotation, matrix, sizeof matrix);
    glm_perspective(glm_rad((float)camera->fov_deg), (float)camera->width / (float)camera->height,
                    (float)camera->near, (float)fmin(camera->far, 4 * SL_MAX_COORDINATE), matrix);
    memcpy(view->projection, matrix, sizeof matrix);
}

bool sl_view_make(const sl_camera *camera, const double origin[3], sl_view *view, sl_error *error) {
    double right[3];
    double up[3];
    double forward[3];
    if (!check_camera(camera, origin, error) || !find_axes(camera, right, up, forward, error)) {
        return false;
    }
    *view = (sl_view){.camera = *camera};
    /* Depths taken from a grid this fine are still exact to a thousandth of `near`. */
    const double anchor_step = ldexp(1, ilogb(camera->near) + 13);
    for (uint32_t i = 0; i < 3; i++) {
        const double eye = camera->eye[i] - origin[i];
        view->eye[i] = (float)eye;
        view->eye_rest[i] = (float)(eye - view->eye[i]);
        view->anchor[i] = (float)(round(eye / anchor_step) * anchor_step);
        view->right[i] = (float)right[i];
        view->up[i] = (float)up[i];
        view->forward[i] = (float)forward[i];
    }
    const double tangent = tan(camera->fov_deg * M_PI / 360);
    view->tan_half_fov[0] = (float)(tangent * camera->width / camera->height);
    view->tan_half_fov[1] = (float)tangent;
    view->focal_px = (float)(camera->height / (2 * tangent));
    make_planes(view);
    make_matrices(view);
    return true;
}
