/* Testing a tree against a view. A tile can be cut only by the planes that cut its parent, so a
 * walk hands down a bit for each of those. */
#ifndef SL_SIGHT_H
#define SL_SIGHT_H

#include <splatloom/view.h>

enum { SL_ALL_PLANES = (1 << SL_PLANES) - 1 };

/* As sl_view_sees. */
static inline bool sl_is_seen(const sl_view *view, uint32_t planes, const sl_bounds *bounds) {
    while (planes && sl_plane_sees(view, (uint32_t)__builtin_ctz(planes), bounds)) {
        planes &= planes - 1;
    }
    return !planes;
}

static inline uint32_t sl_planes_cutting(const sl_view *view, uint32_t planes,
                                         const sl_bounds *bounds) {
    /* With their places changed, the corner that is farthest out is tested. */
    sl_bounds inverted = {0};
    memcpy(inverted.min, bounds->max, sizeof inverted.min);
    memcpy(inverted.max, bounds->min, sizeof inverted.max);
    for (uint32_t left = planes; left; left &= left - 1) {
        const uint32_t plane = (uint32_t)__builtin_ctz(left);
        planes &= ~((uint32_t)sl_plane_sees(view, plane, &inverted) << plane);
    }
    return planes;
}

#endif
