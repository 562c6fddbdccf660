/* Sorting: the visible splats from near to far. */
#ifndef SPLATLOOM_SORTING_H
#define SPLATLOOM_SORTING_H

#include <splatloom/plugin.h>
#include <splatloom/view.h>

typedef enum sl_metric { SL_METRIC_DEPTH, SL_METRIC_RADIAL } sl_metric;

/* Camera changes, as bits. */
enum { SL_TRANSLATION = 1, SL_ROTATION = 2 };

typedef struct sl_sort_request {
    const sl_view *view;
    const sl_pool *pool;
    const uint32_t *slots;
    uint32_t count;
} sl_sort_request;

/* Lists are given by their numbers in device.h. */
typedef struct sl_device_sort_request {
    const sl_view *view;
    const sl_pool *pool;
    uint32_t most; /* that `from` holds; if 0, it may never have been written */
    uint32_t from, to;

    /* If set, and `from` is the same as `last_from`, then `last_to` is the answer. */
    bool may_hold;
    uint32_t last_from, last_to;
} sl_device_sort_request;

/* It has one of `sort` and `sort_on_device`. */
typedef struct sl_sorting {
    /* Writes all `count` slots, nearest first. Equals keep the order that they came in. In the
     * async pipeline, it is called on the job thread. */
    bool (*sort)(void *self, const sl_sort_request *request, uint32_t *sorted, sl_error *error);

    /* Optional. The camera changes that void an order; without it, both do. A change in the
     * visible set or in the view's anchor always does. It is asked once. */
    uint32_t (*voided_by)(void *self);

    /* `sort` for a plugin that has joined the device. It is always called on the session's thread,
     * need not wait for the work, and changes no list but `to`. */
    bool (*sort_on_device)(void *self, const sl_device_sort_request *request, sl_error *error);
} sl_sorting;

/* What an exact order ascends in. Depth is taken from the anchor and not from the eye, so that a
 * translation does not even change its rounding. Compile with -ffp-contract=off to get the same
 * bits as the bundled sorters. */
static inline float sl_sort_key(const sl_view *view, sl_metric metric, const float centre[3]) {
    float key = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (metric == SL_METRIC_DEPTH) {
            key += view->forward[axis] * (centre[axis] - view->anchor[axis]);
        } else {
            const float from_eye = centre[axis] - view->eye[axis] - view->eye_rest[axis];
            key += from_eye * from_eye;
        }
    }
    return key;
}

static inline uint32_t sl_metric_voided_by(sl_metric metric) {
    return metric == SL_METRIC_DEPTH ? SL_ROTATION : SL_TRANSLATION;
}

#endif
