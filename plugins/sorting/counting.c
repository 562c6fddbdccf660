/* One pass over 16-bit keys that span the list's bounds, as web viewers sort. */
#include "sorter.h"

#include <float.h>

enum { SKIP = 16 };

static void widen(const sl_view *view, sl_metric metric, const sl_bounds *bounds, float range[2]) {
    for (uint32_t far = 0; far < 2; far++) {
        float point[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            const float low = bounds->min[axis];
            const float high = bounds->max[axis];
            const bool rises = metric == SL_METRIC_DEPTH ? view->forward[axis] > 0
                                                         : 2 * view->eye[axis] < low + high;
            point[axis] = metric == SL_METRIC_RADIAL && !far
                              ? fminf(fmaxf(view->eye[axis], low), high)
                          : rises == far ? high
                                         : low;
        }
        range[far] = (far ? fmaxf : fminf)(range[far], sl_sort_key(view, metric, point));
    }
}

static bool sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                 sl_error *error) {
    sl_sorter *self = instance;
    float range[2] = {FLT_MAX, -FLT_MAX};
    for (uint32_t i = 0, page = UINT32_MAX; i < request->count; i++) {
        if (request->slots[i] / SL_PAGE_SPLATS != page) {
            page = request->slots[i] / SL_PAGE_SPLATS;
            widen(request->view, self->metric, &request->pool->info[page].bounds, range);
        }
        /* A page's slots stand together. */
        while (i + SKIP < request->count && request->slots[i + SKIP] / SL_PAGE_SPLATS == page) {
            i += SKIP;
        }
    }
    return sl_sorter_bin(self, request, sl_binning_over(range[0], range[1], 1 << 16), sorted,
                         error);
}

static bool is_approximate(const sl_value *values) {
    (void)values;
    return true;
}

static const sl_sorting vtable = {.sort = sort, .voided_by = sl_sorter_voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "counting",
    .summary = "Approximate: a counting sort of 16-bit keys, as web viewers do it.",
    .params = sl_sorter_params,
    .create = sl_sorter_create,
    .destroy = sl_sorter_destroy,
    .is_approximate = is_approximate,
};
