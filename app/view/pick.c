/* What lies under the pointer. It works from the list, so that any raster will do. */
#include "app/view/pane.h"

#include <splatloom/splat.h>

/* Splats count as round, with the middle one of their three sigmas. */
bool sl_pane_pick(const sl_pane *pane, const double px[2], double point[3]) {
    sl_listing list;
    if (!sl_session_list(pane->session, &list, &(sl_error){0})) {
        return false;
    }
    const double wanted[2] = {px[0] - pane->box.x - pane->box.width / 2,
                              pane->box.height / 2 - px[1]};
    double clear = 1;
    for (uint32_t i = 0; i < list.count; i++) {
        sl_splat splat;
        float place[3];
        sl_slot_centre(list.pool, list.slots[i], splat.centre);
        sl_view_place(list.view, splat.centre, place);
        const double px_per_unit = list.view->focal_px / place[2];
        const double off_px = hypot(place[0] - wanted[0], place[1] - wanted[1]);
        if (place[2] < list.view->camera.near ||
            off_px > 2 + sl_slot_radius(list.pool, list.slots[i]) * px_per_unit) {
            continue;
        }
        sl_slot_splat(list.pool, list.slots[i], &splat);
        const float *scale = splat.log_scale;
        const double sigma_px = px_per_unit * expf(sl_clamp(scale[2], fminf(scale[0], scale[1]),
                                                            fmaxf(scale[0], scale[1])));
        clear *= 1 - fmin(splat.opacity * exp(-off_px * off_px / (2 * sigma_px * sigma_px + 1)), 1);
        if (clear < 0.5) {
            float found[3];
            sl_view_point(list.view, 2 * wanted[0] / pane->box.width,
                          2 * wanted[1] / pane->box.height, place[2], found);
            for (uint32_t axis = 0; axis < 3; axis++) {
                point[axis] = sl_scene_describe(pane->scene)->origin[axis] + found[axis];
            }
            return true;
        }
    }
    return false;
}
