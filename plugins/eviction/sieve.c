/* SIEVE, by Zhang, Yang, Yue, Vigfusson and Rashmi (NSDI 2024). One stay in the demand is one
 * use, however many frames it lasts, and the hand passes over pinned tiles without touching them.
 */
#include "queue.h"

typedef struct sieve {
    sl_policy base;
    uint32_t queue, hand;
} sieve;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_policy_create(sizeof(sieve), host, values, error);
}

static bool begin(void *instance, const sl_eviction_scene *scene, sl_error *error) {
    sieve *self = instance;
    self->queue = self->hand = scene->tile_count;
    return sl_queues_begin(&self->base, scene, 1, error);
}

static void observe(void *instance, const sl_event *events, uint32_t count) {
    sieve *self = instance;
    sl_queued *all = self->base.records;
    for (const sl_event *event = events; event < events + count; event++) {
        sl_queued *tile = &all[event->tile];
        if (event->type == SL_EVENT_WANTED || event->type == SL_EVENT_LEFT) {
            tile->is_wanted = event->type == SL_EVENT_WANTED;
            tile->was_reused |= tile->is_wanted && tile->was_used;
            tile->was_used |= tile->is_wanted;
        } else if (event->type == SL_EVENT_ADMITTED) {
            tile->was_used = tile->is_wanted;
            tile->was_reused = false;
            sl_queue_move(all, event->tile, self->queue);
        } else if (event->type == SL_EVENT_EVICTED) {
            self->hand = self->hand == event->tile ? tile->newer : self->hand;
            sl_queue_move(all, event->tile, 0);
        }
    }
}

static uint32_t choose(void *instance, const sl_eviction_request *request, uint32_t *victims) {
    sieve *self = instance;
    sl_queued *all = self->base.records;
    sl_mark_candidates(all, request, true);
    uint32_t count = 0;
    for (uint64_t freed = 0; freed < request->needed_bytes; self->hand = all[self->hand].newer) {
        sl_queued *tile = &all[self->hand];
        if (tile->is_candidate && tile->was_reused) {
            tile->was_reused = false;
        } else if (tile->is_candidate) {
            tile->is_candidate = false;
            victims[count++] = self->hand;
            freed += tile->bytes;
        }
    }
    sl_mark_candidates(all, request, false);
    return count;
}

static const sl_eviction vtable = {.begin = begin, .observe = observe, .choose = choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "sieve",
    .summary =
        "A hand goes from old tiles to new, and evicts those not wanted again since it passed.",
    .create = create,
    .destroy = sl_policy_destroy,
};
