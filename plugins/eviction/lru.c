#include <splatloom/eviction.h>

static void score(void *self, const sl_eviction_request *request, double *scores) {
    (void)self;
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        scores[i] = (double)(request->frame - request->candidates[i].wanted_frame);
    }
}

static const sl_eviction vtable = {.score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "lru",
    .summary = "Evicts the tile that was last wanted longest ago.",
};
