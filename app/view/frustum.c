/* A frozen frustum, as lines over the picture. */
#include "app/view/rig.h"
#include "app/view/viewer.h"

/* A line between two points in the pool's coordinates, cut to the view. */
static void paint_edge(sl_painter *painter, sl_box box, const sl_view *view, const float a[3],
                       const float b[3]) {
    float from_eye[2][3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        from_eye[0][axis] = a[axis] - view->eye[axis];
        from_eye[1][axis] = b[axis] - view->eye[axis];
    }
    float kept[2] = {0, 1};
    for (const sl_plane *plane = view->planes; plane < view->planes + SL_PLANES - 1; plane++) {
        const float reach[2] = {sl_plane_reach(plane, from_eye[0], 0),
                                sl_plane_reach(plane, from_eye[1], 0)};
        if (reach[0] < 0 && reach[1] < 0) {
            return;
        }
        kept[0] = reach[0] < 0 ? fmaxf(kept[0], reach[0] / (reach[0] - reach[1])) : kept[0];
        kept[1] = reach[1] < 0 ? fminf(kept[1], reach[0] / (reach[0] - reach[1])) : kept[1];
    }
    float px[2][2];
    for (uint32_t end = 0; end < 2; end++) {
        float point[3];
        float place[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            point[axis] = a[axis] + kept[end] * (b[axis] - a[axis]);
        }
        sl_view_place(view, point, place);
        px[end][0] = box.x + box.width / 2 + place[0];
        px[end][1] = box.y + box.height / 2 - place[1];
    }
    if (kept[0] < kept[1]) {
        sl_paint_line(painter, px[0], px[1], SL_AMBER);
    }
}

void sl_frustum_paint(const sl_viewer *viewer, const sl_pane *pane) {
    sl_view frozen;
    sl_view view;
    if (!sl_pane_view(pane, &viewer->frozen, &frozen) ||
        !sl_pane_view(pane, &viewer->camera, &view)) {
        return;
    }
    const float depth = (float)fmin(
        frozen.camera.far, fmax(sl_viewer_scene_size(viewer) / 5, sl_rig_distance(&frozen.camera)));
    float corners[4][3];
    for (uint32_t i = 0; i < 4; i++) {
        sl_view_point(&frozen, i == 1 || i == 2 ? 1 : -1, i < 2 ? 1 : -1, depth, corners[i]);
    }
    for (uint32_t i = 0; i < 4; i++) {
        paint_edge(viewer->painter, pane->box, &view, frozen.eye, corners[i]);
        paint_edge(viewer->painter, pane->box, &view, corners[i], corners[(i + 1) % 4]);
    }
}
