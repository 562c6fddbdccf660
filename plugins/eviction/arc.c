/* ARC, by Megiddo and Modha (FAST 2003), with bytes in place of pages. One stay in the demand is
 * one use, however many frames it lasts, and pinned tiles are passed over. */
#include "queue.h"

/* The paper's T1, T2, B1 and B2. */
enum { RECENT, FREQUENT, RECENT_GHOSTS, FREQUENT_GHOSTS, QUEUE_COUNT };

typedef struct arc {
    sl_policy base;
    uint32_t first_queue;
    uint64_t budget_bytes;   /* c; it is not needed before the first eviction */
    double target_bytes;     /* p, for RECENT */
    bool frequent_ghost_hit; /* since the last admission */
} arc;

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_policy_create(sizeof(arc), host, values, error);
}

static bool begin(void *instance, const sl_eviction_scene *scene, sl_error *error) {
    arc *self = instance;
    self->first_queue = scene->tile_count;
    self->budget_bytes = INT64_MAX;
    return sl_queues_begin(&self->base, scene, QUEUE_COUNT, error);
}

static sl_queued *queues_of(const arc *self) {
    return (sl_queued *)self->base.records + self->first_queue;
}

/* QUEUE_COUNT for none. */
static uint32_t place_of(const arc *self, const sl_queued *tile) {
    return tile->queue ? tile->queue - self->first_queue : QUEUE_COUNT;
}

static void want(arc *self, uint32_t id) {
    sl_queued *all = self->base.records;
    const sl_queued *queues = queues_of(self);
    sl_queued *tile = &all[id];
    const uint32_t place = place_of(self, tile);
    tile->was_reused = place != QUEUE_COUNT && tile->was_used;
    tile->is_wanted = tile->was_used = true;
    if (place == RECENT_GHOSTS || place == FREQUENT_GHOSTS) {
        const uint64_t other_bytes = queues[RECENT_GHOSTS + FREQUENT_GHOSTS - place].bytes;
        const double step =
            (double)tile->bytes * fmax(1, (double)other_bytes / (double)queues[place].bytes);
        self->target_bytes = place == RECENT_GHOSTS
                                 ? fmin(self->target_bytes + step, (double)self->budget_bytes)
                                 : fmax(self->target_bytes - step, 0);
        self->frequent_ghost_hit |= place == FREQUENT_GHOSTS;
        sl_queue_move(all, id, 0);
    } else if (tile->was_reused) {
        sl_queue_move(all, id, self->first_queue + FREQUENT);
    }
}

static void admit(arc *self, uint32_t id) {
    sl_queued *all = self->base.records;
    const sl_queued *queues = queues_of(self);
    all[id].was_used = all[id].is_wanted;
    sl_queue_move(
        all, id, self->first_queue + (all[id].is_wanted && all[id].was_reused ? FREQUENT : RECENT));
    self->frequent_ghost_hit = false;
    while (queues[RECENT_GHOSTS].bytes > 0 &&
           queues[RECENT].bytes + queues[RECENT_GHOSTS].bytes > self->budget_bytes) {
        sl_queue_move(all, queues[RECENT_GHOSTS].newer, 0);
    }
    while (queues[FREQUENT_GHOSTS].bytes > 0 && queues[RECENT].bytes + queues[FREQUENT].bytes +
                                                        queues[RECENT_GHOSTS].bytes +
                                                        queues[FREQUENT_GHOSTS].bytes >
                                                    2 * self->budget_bytes) {
        sl_queue_move(all, queues[FREQUENT_GHOSTS].newer, 0);
    }
}

static void observe(void *instance, const sl_event *events, uint32_t count) {
    arc *self = instance;
    sl_queued *all = self->base.records;
    for (const sl_event *event = events; event < events + count; event++) {
        sl_queued *tile = &all[event->tile];
        if (event->type == SL_EVENT_WANTED) {
            want(self, event->tile);
        } else if (event->type == SL_EVENT_LEFT) {
            /* It was in use until now. */
            tile->is_wanted = false;
            sl_queue_move(all, event->tile, tile->queue);
        } else if (event->type == SL_EVENT_ADMITTED) {
            admit(self, event->tile);
        } else if (event->type == SL_EVENT_EVICTED) {
            sl_queue_move(all, event->tile, tile->was_used ? tile->queue + RECENT_GHOSTS : 0);
        }
    }
}

static uint32_t choose(void *instance, const sl_eviction_request *request, uint32_t *victims) {
    arc *self = instance;
    sl_queued *all = self->base.records;
    self->budget_bytes = request->budget_bytes;
    sl_mark_candidates(all, request, true);
    uint32_t oldest[2] = {queues_of(self)[RECENT].newer, queues_of(self)[FREQUENT].newer};
    double recent_bytes = (double)queues_of(self)[RECENT].bytes;
    uint32_t count = 0;
    for (uint64_t freed = 0; freed < request->needed_bytes; freed += all[victims[count++]].bytes) {
        for (uint32_t place = RECENT; place <= FREQUENT; place++) {
            while (oldest[place] < self->first_queue && !all[oldest[place]].is_candidate) {
                oldest[place] = all[oldest[place]].newer;
            }
        }
        const bool is_over = recent_bytes > self->target_bytes ||
                             (self->frequent_ghost_hit && recent_bytes == self->target_bytes);
        const bool takes_recent = oldest[RECENT] < self->first_queue &&
                                  (is_over || oldest[FREQUENT] >= self->first_queue);
        victims[count] = oldest[takes_recent ? RECENT : FREQUENT];
        all[victims[count]].is_candidate = false;
        recent_bytes -= takes_recent ? (double)all[victims[count]].bytes : 0;
    }
    sl_mark_candidates(all, request, false);
    return count;
}

static const sl_eviction vtable = {.begin = begin, .observe = observe, .choose = choose};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_EVICTION, vtable),
    .name = "arc",
    .summary =
        "Balances tiles wanted once against those wanted again, by what it regrets evicting.",
    .create = create,
    .destroy = sl_policy_destroy,
};
