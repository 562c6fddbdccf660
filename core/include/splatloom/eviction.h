/* Eviction: which cached tiles make room for new ones. */
#ifndef SPLATLOOM_EVICTION_H
#define SPLATLOOM_EVICTION_H

#include <splatloom/plugin.h>
#include <splatloom/tile.h>
#include <splatloom/view.h>

/* A tile that is resident and not pinned. Only when the cold ones together were not enough do
 * further calls offer those kept for a revisit, then those that a list still has, and then
 * those that stand in for the very tiles that need their room. */
typedef struct sl_candidate {
    uint32_t tile;
    uint64_t bytes;
    uint64_t wanted_frame; /* when it was last wanted, or 0 for never: a prefetch is not a use */
} sl_candidate;

typedef struct sl_eviction_request {
    const sl_view *view;
    const sl_tile *tiles; /* the whole scene, by id */
    uint32_t tile_count;
    const sl_candidate *candidates;
    uint32_t candidate_count; /* at least 1 */
    uint64_t needed_bytes;    /* never more than the candidates hold */
    uint64_t frame;
    uint64_t budget_bytes;
    double detail_px; /* the sl_error_px that this frame's demand stops at: `detail`, or more if the
                         budget is short */
} sl_eviction_request;

/* What it points to lives as long as the instance. */
typedef struct sl_eviction_scene {
    const sl_tile *tiles;    /* by id */
    const uint32_t *parents; /* by id; the root's is itself */
    uint32_t tile_count;
    uint32_t page_bytes;
} sl_eviction_scene;

/* Fill in `score` or `choose`, not both. */
typedef struct sl_eviction {
    /* Optional. Called once, before any other slot: the place to allocate for each tile. */
    bool (*begin)(void *self, const sl_eviction_scene *scene, sl_error *error);

    /* Only for an offline reference, which no live camera can drive. Called for every frame in
     * order, before the first begins, with the tiles that will be wanted in it. */
    bool (*foresee)(void *self, uint64_t frame, const uint32_t *tiles, uint32_t count,
                    sl_error *error);

    /* Optional. Called at the start of every frame, before its events. */
    void (*watch)(void *self, const sl_view *view);

    /* Optional. Every event (tile.h) since the last call, in order; always called before a
     * decision. A policy that joins a running session first gets an event for each tile that is
     * wanted or resident. */
    void (*observe)(void *self, const sl_event *events, uint32_t count);

    /* Writes a score for each candidate. The highest goes first, and of equals the lowest id.
     * The scores of the cold ones hold for the rest of the frame. */
    void (*score)(void *self, const sl_eviction_request *request, double *scores);

    /* Writes the ids of candidates that together hold needed_bytes, in order, and returns how
     * many. `victims` has room for every candidate. The core stops when it has enough. */
    uint32_t (*choose)(void *self, const sl_eviction_request *request, uint32_t *victims);
} sl_eviction;

#endif
