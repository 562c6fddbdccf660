/* Queues of tiles, linked through their records. A queue is a ring through a record of its own
 * that follows the tiles': its `newer` is the oldest tile, and its `older` the newest. */
#ifndef SL_EVICTION_QUEUE_H
#define SL_EVICTION_QUEUE_H

#include "policy.h"

typedef struct sl_queued {
    uint32_t older, newer;
    uint32_t queue; /* the id of the one that it is in, or 0 */
    bool is_wanted, is_candidate;
    bool was_used, was_reused; /* wanted once, and again, since the policy last forgot it */
    uint64_t bytes;            /* of a queue: those of its tiles */
} sl_queued;

/* The queues have the ids from tile_count up. */
static inline bool sl_queues_begin(sl_policy *self, const sl_eviction_scene *scene,
                                   uint32_t queue_count, sl_error *error) {
    const uint32_t end = scene->tile_count + queue_count;
    if (!sl_policy_begin(self, scene, end, sizeof(sl_queued), error)) {
        return false;
    }
    for (uint32_t id = 0; id < end; id++) {
        ((sl_queued *)self->records)[id] = (sl_queued){
            id, id,
            .bytes =
                id < scene->tile_count ? sl_tile_bytes(&scene->tiles[id], scene->page_bytes) : 0};
    }
    return true;
}

/* Makes a tile the newest of a queue, or with 0 takes it out of its own. */
static inline void sl_queue_move(sl_queued *all, uint32_t id, uint32_t queue) {
    sl_queued *tile = &all[id];
    if (tile->queue) {
        all[tile->older].newer = tile->newer;
        all[tile->newer].older = tile->older;
        all[tile->queue].bytes -= tile->bytes;
    }
    tile->queue = queue;
    if (queue) {
        tile->older = all[queue].older;
        tile->newer = queue;
        all[tile->older].newer = all[queue].older = id;
        all[queue].bytes += tile->bytes;
    }
}

static inline void sl_mark_candidates(sl_queued *all, const sl_eviction_request *request,
                                      bool mark) {
    for (uint32_t i = 0; i < request->candidate_count; i++) {
        all[request->candidates[i].tile].is_candidate = mark;
    }
}

#endif
