/* The camera that a user gives, and the immutable view that a frame's work reads. */
#ifndef SPLATLOOM_VIEW_H
#define SPLATLOOM_VIEW_H

#include <math.h>
#include <splatloom/page.h>

enum { SL_PLANES = 6, SL_MAX_PICTURE_SIDE = 16384 };

/* In the scene's own coordinates and units. */
typedef struct sl_camera {
    double eye[3], target[3], up[3];
    double fov_deg;   /* vertical, 1 to 170 */
    double near, far; /* centres outside these depths are dropped; far may be INFINITY */
    uint32_t width, height;
} sl_camera;

/* The normal has length 1 and points inward; the offset is for points measured from sl_view.eye.
 * The side planes are widened by the 0.3 px^2 dilation, and radius_scale turns a splat's radius
 * into the reach of its projected footprint, which is more than that of its sphere. */
typedef struct sl_plane {
    float normal[3];
    float offset;
    float radius_scale;
} sl_plane;

/* Floats are in the pool's coordinates. Subtract the eye before anything else, so that a scene
 * far from the origin keeps its precision. */
typedef struct sl_view {
    sl_camera camera;
    float eye[3], eye_rest[3]; /* their sum is the eye, to twice a float's precision */
    float anchor[3];           /* near the eye, but still under most moves: see sl_sort_key */
    float right[3], up[3], forward[3];
    float rotation[16], projection[16]; /* OpenGL's conventions, for points measured from the eye */
    float tan_half_fov[2];              /* horizontal, vertical */
    float focal_px;
    sl_plane planes[SL_PLANES]; /* near, left, right, bottom, top, far */
    double time_s;
    uint64_t epoch;             /* grows when the camera outruns the list that was last begun */
    uint64_t viewport_revision; /* grows when its size changes */
} sl_view;

/* Not negative if a splat at `from_eye` may reach the inner side of the plane. */
static inline float sl_plane_reach(const sl_plane *plane, const float from_eye[3], float radius) {
    return plane->normal[0] * from_eye[0] + plane->normal[1] * from_eye[1] +
           plane->normal[2] * from_eye[2] + (plane->offset + plane->radius_scale * radius);
}

/* True for every splat that can colour a pixel. */
static inline bool sl_view_keeps(const sl_view *view, const float centre[3], float radius) {
    const float from_eye[3] = {centre[0] - view->eye[0], centre[1] - view->eye[1],
                               centre[2] - view->eye[2]};
    for (uint32_t i = 0; i < SL_PLANES; i++) {
        if (!(sl_plane_reach(&view->planes[i], from_eye, radius) >= 0)) {
            return false;
        }
    }
    return true;
}

/* True if a splat within the bounds may reach the inner side of one of the view's planes. */
static inline bool sl_plane_sees(const sl_view *view, uint32_t index, const sl_bounds *bounds) {
    const sl_plane *plane = &view->planes[index];
    float corner[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float *side = plane->normal[axis] < 0 ? bounds->min : bounds->max;
        corner[axis] = side[axis] - view->eye[axis];
    }
    return !(sl_plane_reach(plane, corner, bounds->radius) < 0);
}

/* True if sl_view_keeps may hold for a splat within the bounds. */
static inline bool sl_view_sees(const sl_view *view, const sl_bounds *bounds) {
    for (uint32_t i = 0; i < SL_PLANES; i++) {
        if (!sl_plane_sees(view, i, bounds)) {
            return false;
        }
    }
    return true;
}

/* False for bounds that only the reach of their splats brings into view. */
static inline bool sl_view_sees_centres(const sl_view *view, const sl_bounds *bounds) {
    sl_bounds centres = *bounds;
    centres.radius = 0;
    return sl_view_sees(view, &centres);
}

/* The point at this depth whose place in the picture, from -1 to 1 rightward and upward, is x, y.
 */
static inline void sl_view_point(const sl_view *view, double x, double y, double depth,
                                 float point[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double ray = view->forward[axis] + x * view->tan_half_fov[0] * view->right[axis] +
                           y * view->tan_half_fov[1] * view->up[axis];
        point[axis] = (float)(view->eye[axis] + depth * ray);
    }
}

/* The other way: writes pixels to the right of the picture's middle, pixels above it, and depth. */
static inline void sl_view_place(const sl_view *view, const float point[3], float place[3]) {
    const float *const axes[3] = {view->right, view->up, view->forward};
    for (uint32_t i = 0; i < 3; i++) {
        place[i] = axes[i][0] * (point[0] - view->eye[0]) + axes[i][1] * (point[1] - view->eye[1]) +
                   axes[i][2] * (point[2] - view->eye[2]);
    }
    place[0] *= view->focal_px / place[2];
    place[1] *= view->focal_px / place[2];
}

/* From the eye to the box; 0 inside it. */
static inline float sl_view_distance(const sl_view *view, const sl_bounds *bounds) {
    float squared = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float below = bounds->min[axis] - view->eye[axis];
        const float above = view->eye[axis] - bounds->max[axis];
        const float gap = below > above ? below : above;
        /* Twice the gap, or 0, without a branch. */
        const float outside = gap + fabsf(gap);
        squared += outside * outside;
    }
    return sqrtf(squared) / 2;
}

#endif
