/* An eviction policy. splatloom/eviction.h has the contract, and the slots for one with state. */
#include <splatloom/eviction.h>

enum { UNSEEN_WEIGHT };
static const sl_param params[] = {
    [UNSEEN_WEIGHT] = {"unseen_weight", SL_PARAM_NUMBER, "2", 1, 100,
                       .help = "A tile outside the view counts as this many times as far."},
    {0},
};

/* Without a `create`, `self` is the parameters. The highest score is evicted first. */
static void score(void *self, const sl_eviction_request *request, double *scores) {
    const sl_value *values = self;
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        const sl_bounds *bounds = &request->tiles[request->candidates[i].tile].bounds;
        const double weight =
            sl_view_sees(request->view, bounds) ? 1 : values[UNSEEN_WEIGHT].number;
        scores[i] = weight * sl_view_distance(request->view, bounds);
    }
}

static const sl_eviction vtable = {.score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "@NAME@",
    .summary = "Evicts the farthest tile, and sooner one outside the view.",
    .params = params,
};
