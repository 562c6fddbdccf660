#include <splatloom/culling.h>

static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)self;
    (void)error;
    const sl_pool *pool = request->pool;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const uint32_t first = request->pages[i] * SL_PAGE_SPLATS;
        const uint32_t end = first + pool->info[request->pages[i]].count;
        for (uint32_t slot = first; slot < end; slot++) {
            float centre[3];
            sl_slot_centre(pool, slot, centre);
            if (sl_view_keeps(request->view, centre, sl_slot_radius(pool, slot))) {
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
};
