#include "base/hash.h"

#include <splatloom/eviction.h>

static const sl_param params[] = {
    {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX, .help = "The same seed picks the same tiles."},
    {0},
};

static void score(void *self, const sl_eviction_request *request, double *scores) {
    const uint64_t luck = sl_hash((uint64_t)((const sl_value *)self)[0].integer, request->frame);
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        scores[i] = (double)sl_hash(luck, request->candidates[i].tile);
    }
}

static const sl_eviction vtable = {.score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "random",
    .summary = "Evicts tiles at random.",
    .params = params,
};
