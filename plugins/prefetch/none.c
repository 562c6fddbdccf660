#include <splatloom/prefetch.h>

static uint32_t choose(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count) {
    (void)urgent_count;
    (void)self;
    (void)request;
    (void)tiles;
    return 0;
}

static const sl_prefetch vtable = {.choose = choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_PREFETCH, vtable),
    .name = "none",
    .summary = "Loads a tile only when it is wanted.",
};
