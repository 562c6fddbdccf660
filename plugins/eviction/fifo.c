#include "policy.h"

typedef struct fifo {
    sl_policy base; /* a tile's record is the number of its admission */
    uint64_t admissions;
} fifo;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_policy_create(sizeof(fifo), host, values, error);
}

static bool begin(void *self, const sl_eviction_scene *scene, sl_error *error) {
    return sl_policy_begin(self, scene, scene->tile_count, sizeof(uint64_t), error);
}

static void observe(void *instance, const sl_event *events, uint32_t count) {
    fifo *self = instance;
    for (uint32_t i = 0; i < count; i++) {
        if (events[i].type == SL_EVENT_ADMITTED) {
            ((uint64_t *)self->base.records)[events[i].tile] = self->admissions++;
        }
    }
}

static void score(void *instance, const sl_eviction_request *request, double *scores) {
    const uint64_t *admitted = ((const fifo *)instance)->base.records;
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        scores[i] = -(double)admitted[request->candidates[i].tile];
    }
}

static const sl_eviction vtable = {.begin = begin, .observe = observe, .score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "fifo",
    .summary = "Evicts the tile that was loaded longest ago.",
    .create = create,
    .destroy = sl_policy_destroy,
};
