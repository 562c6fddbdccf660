/* Prefetch: which tiles to load before they are wanted. */
#ifndef SPLATLOOM_PREFETCH_H
#define SPLATLOOM_PREFETCH_H

#include <splatloom/plugin.h>
#include <splatloom/tile.h>
#include <splatloom/view.h>

enum { SL_RECENT_VIEWS = 8 };

typedef struct sl_prefetch_request sl_prefetch_request;
struct sl_prefetch_request {
    const sl_view *views; /* of the latest frames; views[0] is this one's */
    uint32_t view_count;  /* 1 to SL_RECENT_VIEWS */
    const sl_tile *tiles; /* the whole scene, by id */
    uint32_t tile_count;
    const uint32_t *parents; /* by id; the root's is itself */
    const uint32_t *wanted;  /* in this frame */
    uint32_t wanted_count;
    const bool *is_resident; /* by id */
    double detail_px;        /* as in sl_eviction_request */
    uint32_t page_bytes;
    uint64_t
        spare_bytes; /* the budget less the tiles that are wanted, drawn or kept for a revisit */

    /* Returns how many tiles would be wanted from another camera, and points *tiles at their ids,
     * nearest first, until the next call. Unless that is 0, it also writes the camera's view. */
    uint32_t (*demand)(const sl_prefetch_request *request, const sl_camera *camera, sl_view *view,
                       const uint32_t **tiles);
};

typedef struct sl_prefetch {
    /* Called every frame. Writes up to tile_count ids, best first, and returns how many. The core
     * skips repeats and wanted tiles, and takes the rest until spare_bytes are spent. A tile that
     * is no longer named becomes evictable, or has its load cancelled.
     *
     * The first *urgent_count, which starts as 0, are loaded before all others, wanted or not, and
     * may take the room of those kept for a revisit. That is for the few that the picture's coarse
     * shape will hang on. */
    uint32_t (*choose)(void *self, const sl_prefetch_request *request, uint32_t *tiles,
                       uint32_t *urgent_count);
} sl_prefetch;

#endif
