#include "app/view/rig.h"

#include "base/vec3d.h"

#define STEEPEST_RAD (89 * M_PI / 180)

typedef struct basis {
    double forward[3], right[3], up[3]; /* `up` is the world's, and `right` is level */
    double distance;
} basis;

static basis basis_of(const sl_camera *camera) {
    basis axes;
    sl_add_scaled(camera->target, -1, camera->eye, axes.forward);
    axes.distance = sl_normalize(axes.forward);
    memcpy(axes.up, camera->up, sizeof axes.up);
    sl_normalize(axes.up);
    sl_right_of(axes.forward, axes.up, axes.right);
    return axes;
}

double sl_rig_distance(const sl_camera *camera) { return basis_of(camera).distance; }

void sl_rig_turn(sl_camera *camera, double right_rad, double down_rad, bool in_place) {
    const basis axes = basis_of(camera);
    const double pitch = asin(fmin(fmax(sl_dot(axes.forward, axes.up), -1), 1)) - down_rad;
    const double held = fmin(fmax(pitch, -STEEPEST_RAD), STEEPEST_RAD);
    double level[3];
    double forward[3] = {0, 0, 0};
    sl_cross(axes.up, axes.right, level);
    sl_add_scaled(forward, cos(held) * cos(right_rad), level, forward);
    sl_add_scaled(forward, cos(held) * sin(right_rad), axes.right, forward);
    sl_add_scaled(forward, sin(held), axes.up, forward);
    if (in_place) {
        sl_add_scaled(camera->eye, axes.distance, forward, camera->target);
    } else {
        sl_add_scaled(camera->target, -axes.distance, forward, camera->eye);
    }
}

void sl_rig_move(sl_camera *camera, double right, double down, double forward, double rise) {
    const basis axes = basis_of(camera);
    double step[3];
    sl_cross(axes.forward, axes.right, step);
    for (uint32_t i = 0; i < 3; i++) {
        step[i] =
            down * step[i] + right * axes.right[i] + forward * axes.forward[i] + rise * axes.up[i];
        camera->eye[i] += step[i];
        camera->target[i] += step[i];
    }
}

void sl_rig_zoom(sl_camera *camera, double factor, double least_distance) {
    const basis axes = basis_of(camera);
    const double distance = axes.distance * factor;
    sl_add_scaled(camera->target, -distance, axes.forward, camera->eye);
    sl_add_scaled(camera->eye, fmax(distance, least_distance), axes.forward, camera->target);
}

void sl_rig_next_up(sl_camera *camera) {
    static const double ups[6][3] = {{0, -1, 0}, {0, 1, 0}, {0, 0, 1},
                                     {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}};
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < 6; i++) {
        nearest = sl_dot(ups[i], camera->up) > sl_dot(ups[nearest], camera->up) ? i : nearest;
    }
    memcpy(camera->up, ups[(nearest + 1) % 6], sizeof camera->up);
}
