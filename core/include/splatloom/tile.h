/* A scene is a tree of tiles, and events tell what becomes of them. */
#ifndef SPLATLOOM_TILE_H
#define SPLATLOOM_TILE_H

#include <splatloom/view.h>

enum { SL_MAX_TREE_DEPTH = 256 };

/* A tile's id is its index in the scene's array. The root is 0, and children come after their
 * parent. Together they replace it, and show the same place in more detail. */
typedef struct sl_tile {
    sl_bounds bounds; /* of its own splats and all below it */
    uint32_t first_child, child_count;
    uint32_t splat_count;  /* its own; 0 for a tile that only groups others */
    uint64_t source_bytes; /* what loading it is likely to fetch */
    float error;           /* how far its splats are from the finest ones, in the scene's units */
    uint32_t source_group; /* not 0 if tiles with this number arrive in one transfer */
} sl_tile;

/* The pool memory that a tile takes. */
static inline uint64_t sl_tile_bytes(const sl_tile *tile, uint32_t page_bytes) {
    return (uint64_t)sl_pages_for(tile->splat_count) * page_bytes;
}

/* What `detail` is held against: a visible tile with more than that is replaced by its children. */
static inline float sl_error_px(const sl_view *view, const sl_tile *tile) {
    const float distance = sl_view_distance(view, &tile->bounds);
    const float near = (float)view->camera.near;
    return tile->error * view->focal_px / (distance > near ? distance : near);
}

/* How large a box looks, from 0 to 1: half its diagonal, over the root of that squared and the
 * distance to its middle squared. */
static inline float sl_view_spread(const sl_view *view, const sl_bounds *bounds) {
    float size_squared = 1e-20F;
    float distance_squared = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float half = (bounds->max[axis] - bounds->min[axis]) / 2;
        const float to_middle = bounds->min[axis] + half - view->eye[axis];
        size_squared += half * half;
        distance_squared += to_middle * to_middle;
    }
    return sqrtf(size_squared / (size_squared + distance_squared));
}

typedef enum sl_event_type {
    SL_EVENT_WANTED,     /* entered the demand, resident or not */
    SL_EVENT_LEFT,       /* left the demand */
    SL_EVENT_REQUESTED,  /* a load started because it is wanted */
    SL_EVENT_BRIDGED,    /* or because it can stand in for finer tiles that are late or lost */
    SL_EVENT_PREFETCHED, /* or because the prefetch plugin asked */
    SL_EVENT_CANCELLED,  /* its load is no longer needed; it may finish all the same */
    SL_EVENT_ADMITTED,   /* became resident */
    SL_EVENT_DROPPED,    /* a finished load was refused at the gate that `reason` names */
    SL_EVENT_FAILED,     /* `reason` is "link", "adapter" or, for good, "corrupt" */
    SL_EVENT_EVICTED,    /* by the policy that `reason` names, or by "pause" */
    SL_EVENT_TYPE_COUNT
} sl_event_type;

typedef struct sl_event {
    sl_event_type type;
    uint32_t tile;
    uint64_t bytes;         /* in the pool */
    uint64_t frame;         /* the first frame is 1 */
    uint64_t epoch;         /* for the end of a load, the last epoch that asked for it */
    const char *reason;     /* or NULL; lives as long as the context */
    uint64_t evicted_frame; /* when the tile was last evicted, or 0 */
    bool of_earlier_scene;  /* after a switch: `tile` is no id in this one. No plugin gets these */
} sl_event;

#endif
