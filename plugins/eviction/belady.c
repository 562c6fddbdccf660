/* Belady's rule (IBM Systems Journal, 1966). With equal tiles no policy loads fewer. With unequal
 * ones it is a reference, and not a proven optimum. */
#include "policy.h"

#include <float.h>

/* A tile enters the demand. Those of one tile are chained in order; number 0 is none. */
typedef struct visit {
    uint64_t frame;
    size_t next;
} visit;

typedef struct future {
    size_t first, last;
    uint64_t wanted_frame; /* the latest that has been foreseen */
} future;

typedef struct belady {
    sl_policy base;
    visit *visits;
    size_t visit_count, room;
} belady;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_policy_create(sizeof(belady), host, values, error);
}

static void destroy(void *instance) {
    const belady *self = instance;
    self->base.host->deallocate(self->base.host, self->visits);
    sl_policy_destroy(instance);
}

static bool begin(void *self, const sl_eviction_scene *scene, sl_error *error) {
    return sl_policy_begin(self, scene, scene->tile_count, sizeof(future), error);
}

static bool make_room(belady *self, size_t count, sl_error *error) {
    if (count <= self->room) {
        return true;
    }
    visit *larger = sl_allocate(self->base.host, 2 * count * sizeof *larger, error);
    if (!larger) {
        return false;
    }
    if (self->visits) {
        memcpy(larger, self->visits, self->room * sizeof *larger);
    }
    self->base.host->deallocate(self->base.host, self->visits);
    self->visits = larger;
    self->room = 2 * count;
    return true;
}

static bool foresee(void *instance, uint64_t frame, const uint32_t *tiles, uint32_t count,
                    sl_error *error) {
    belady *self = instance;
    if (!make_room(self, self->visit_count + count + 1, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        future *tile = (future *)self->base.records + tiles[i];
        if (!tile->last || tile->wanted_frame + 1 < frame) {
            const size_t added = ++self->visit_count;
            self->visits[added].frame = frame;
            *(tile->last ? &self->visits[tile->last].next : &tile->first) = added;
            tile->last = added;
        }
        tile->wanted_frame = frame;
    }
    return true;
}

static void score(void *instance, const sl_eviction_request *request, double *scores) {
    const belady *self = instance;
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        future *tile = (future *)self->base.records + request->candidates[i].tile;
        while (tile->first && self->visits[tile->first].frame <= request->frame) {
            tile->first = self->visits[tile->first].next;
        }
        scores[i] = tile->first ? (double)self->visits[tile->first].frame : DBL_MAX;
    }
}

static const sl_eviction vtable = {.begin = begin, .foresee = foresee, .score = score};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "belady",
    .summary = "An offline reference: evicts the tile that will be wanted last. With unequal tiles "
               "it is no proven optimum.",
    .create = create,
    .destroy = destroy,
};
