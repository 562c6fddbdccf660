/* A culler on the CPU: it keeps what is in view, unless it looks too small to matter. */
#include <splatloom/culling.h>

static const sl_param params[] = {
    {"min_radius_px", SL_PARAM_NUMBER, "1", 0, 100, .help = "Drop the splats that look smaller."},
    {0},
};

/* With no `create`, `self` is the parameters' values. */
static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)error;
    const float min_radius_px = (float)((const sl_value *)self)[0].number;
    const sl_view *view = request->view;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const sl_page_info *info = &request->pool->info[request->pages[i]];
        if (!sl_view_sees(view, &info->bounds)) {
            continue;
        }
        const uint32_t first = request->pages[i] * SL_PAGE_SPLATS;
        for (uint32_t slot = first; slot < first + info->count; slot++) {
            float centre[3];
            float place[3]; /* in the picture, and the depth */
            sl_slot_centre(request->pool, slot, centre);
            sl_view_place(view, centre, place);
            const float radius = sl_slot_radius(request->pool, slot);
            if (sl_view_keeps(view, centre, radius) &&
                radius * view->focal_px >= min_radius_px * place[2]) {
                slots[kept++] = slot;
            }
        }
    }
    *count = kept;
    return true;
}

/* So `plugin check` reports how much of the picture it changes, and does not fail it for that. */
static bool is_approximate(const sl_value *values) { return values[0].number > 0; }

static const sl_culling vtable = {.cull = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "small-cpu",
    .summary = "Drops small splats, on the CPU.",
    .params = params,
    .is_approximate = is_approximate,
};
