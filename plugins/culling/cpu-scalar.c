#include "contribution.h"

#include <splatloom/splat.h>

static const sl_param params[] = {SL_CONTRIBUTION_PARAM, {0}};

static bool contributes(const sl_cull_request *request, uint32_t slot, const float centre[3],
                        float radius, float least) {
    const sl_view *view = request->view;
    const float depth = fmaxf(view->forward[0] * (centre[0] - view->eye[0]) +
                                  view->forward[1] * (centre[1] - view->eye[1]) +
                                  view->forward[2] * (centre[2] - view->eye[2]),
                              (float)view->camera.near);
    const sl_page *page = sl_pool_page(request->pool, slot / SL_PAGE_SPLATS);
    return sl_half_unpack(page->opacity[slot % SL_PAGE_SPLATS]) * radius * radius -
               least * depth * depth >=
           0;
}

static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)error;
    const sl_pool *pool = request->pool;
    const float least = sl_contribution_floor(request->view, self);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const uint32_t first = request->pages[i] * SL_PAGE_SPLATS;
        const uint32_t end = first + pool->info[request->pages[i]].count;
        for (uint32_t slot = first; slot < end; slot++) {
            float centre[3];
            sl_slot_centre(pool, slot, centre);
            const float radius = sl_slot_radius(pool, slot);
            if (sl_view_keeps(request->view, centre, radius) &&
                (least == 0 || contributes(request, slot, centre, radius, least))) {
                slots[kept++] = slot;
            }
        }
    }
    *count = kept;
    return true;
}

static const sl_culling vtable = {.cull = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "cpu-scalar",
    .summary = "The reference: tests every splat against the six planes, one at a time.",
    .params = params,
    .is_approximate = sl_contribution_is_approximate,
};
