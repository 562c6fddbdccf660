/* A culler. splatloom/culling.h has the contract. */
#include <splatloom/culling.h>

/* A splat reaches further than its centre, and further than its sphere. The tests of
 * splatloom/view.h allow for that. */
static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)self;
    (void)error;
    *count = 0;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const sl_page_info *page = &request->pool->info[request->pages[i]];
        if (!sl_view_sees(request->view, &page->bounds)) {
            continue;
        }
        for (uint32_t index = 0; index < page->count; index++) {
            const uint32_t slot = request->pages[i] * SL_PAGE_SPLATS + index;
            float centre[3];
            sl_slot_centre(request->pool, slot, centre);
            if (sl_view_keeps(request->view, centre, sl_slot_radius(request->pool, slot))) {
                slots[(*count)++] = slot;
            }
        }
    }
    return true;
}

static const sl_culling vtable = {.cull = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "@NAME@",
    .summary = "Tests each page against the view, and then the splats of those that pass.",
};
