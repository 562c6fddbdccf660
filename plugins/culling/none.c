#include <splatloom/culling.h>

static bool cull(void *self, const sl_cull_request *request, uint32_t *slots, uint32_t *count,
                 sl_error *error) {
    (void)self;
    (void)error;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < request->page_count; i++) {
        const uint32_t page = request->pages[i];
        const uint32_t splats = request->pool->info[page].count;
        for (uint32_t index = 0; index < splats; index++) {
            slots[kept++] = page * SL_PAGE_SPLATS + index;
        }
    }
    *count = kept;
    return true;
}

static const sl_culling vtable = {.cull = cull};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_CULLING, vtable),
    .name = "none",
    .summary = "Keeps every splat of the wanted tiles.",
};
