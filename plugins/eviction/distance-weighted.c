#include <splatloom/eviction.h>

static const sl_param params[] = {
    {"recency_weight", SL_PARAM_NUMBER, "0.2", 0, 1,
     .help = "How much age counts against distance: 0 is distance alone, and 1 is LRU."},
    {0},
};

static double scaled(double value, const double range[2]) {
    return range[1] > range[0] ? (value - range[0]) / (range[1] - range[0]) : 0;
}

static double age_of(const sl_eviction_request *request, uint32_t i) {
    return (double)(request->frame - request->candidates[i].wanted_frame);
}

static void score(void *self, const sl_eviction_request *request, double *scores) {
    const double recency_weight = ((const sl_value *)self)[0].number;
    double distances[2] = {INFINITY, 0};
    double ages[2] = {INFINITY, 0};
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        const sl_tile *tile = &request->tiles[request->candidates[i].tile];
        scores[i] = sl_view_distance(request->view, &tile->bounds);
        distances[0] = fmin(distances[0], scores[i]);
        distances[1] = fmax(distances[1], scores[i]);
        ages[0] = fmin(ages[0], age_of(request, i));
        ages[1] = fmax(ages[1], age_of(request, i));
    }
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        scores[i] = (1 - recency_weight) * scaled(scores[i], distances) +
                    recency_weight * scaled(age_of(request, i), ages);
    }
}

static const sl_eviction vtable = {.score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "distance-weighted",
    .summary = "Evicts the tile with the highest blend of distance and age.",
    .params = params,
};
