/* Adapter: a source name as a tree of tiles, and their splats on request. */
#ifndef SPLATLOOM_ADAPTER_H
#define SPLATLOOM_ADAPTER_H

#include <splatloom/plugin.h>
#include <splatloom/tile.h>

/* Doubles are in the scene's own coordinates. Pointers live as long as the instance. */
typedef struct sl_scene_info {
    const char *format;
    uint64_t splats;  /* that can be drawn, at the finest level */
    uint64_t skipped; /* that cannot */
    uint32_t sh_degree;
    bool antialiased;
    double mean_opacity;               /* NAN if only reading every splat would tell */
    double origin[3];                  /* what centres and tile bounds are measured from */
    double min[3], max[3];             /* of the centres */
    double focus_min[3], focus_max[3]; /* the same without outliers */
    double up[3];                      /* a guess */
    bool has_viewpoint;                /* the source suggests this first camera: */
    double eye[3], target[3];
    const sl_tile *tiles;
    uint32_t tile_count;
    uint64_t memory_bytes; /* that the adapter holds other than through host->allocate */
} sl_scene_info;

/* The diagonal of the part of a scene that matters. */
static inline double sl_focus_size(const sl_scene_info *scene) {
    const double *low = scene->focus_min;
    const double *high = scene->focus_max;
    return hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
}

/* Names one request. Give it back unchanged. */
typedef struct sl_ticket {
    uint32_t scene, tile;
    uint64_t epoch, serial;
} sl_ticket;

/* Stands for whatever the adapter holds for a loaded tile. 0 is no lease. */
typedef uint64_t sl_lease;

typedef enum sl_outcome {
    SL_LOADED,
    SL_LOAD_CANCELLED,
    SL_LOAD_FAILED, /* it may work next time */
    SL_LOAD_CORRUPT /* the data is missing or damaged, and the core will not ask again */
} sl_outcome;

/* The way back to one session. Any thread may call it, until the request's finish has been called
 * and its lease closed. */
typedef struct sl_port sl_port;
struct sl_port {
    sl_lease (*open_lease)(sl_port *port); /* 0 if memory has run out */
    void (*close_lease)(sl_port *port, sl_lease lease);
    /* Ends a request, exactly once, cancelled or not. The lease, if any, passes to the core. */
    void (*finish)(sl_port *port, sl_ticket ticket, sl_outcome outcome, sl_lease lease);
};

/* Copy it to keep it: what it points to lives until the finish. */
typedef struct sl_load {
    sl_port *port;
    sl_ticket ticket;
    uint8_t *pool;
    uint32_t page_bytes;
    const uint32_t *pages; /* reserved for this tile; use sl_load_page */
    uint32_t page_count;
} sl_load;

/* Where splats index * SL_PAGE_SPLATS and up of the tile go: see sl_page_put in splat.h. */
static inline sl_page *sl_load_page(const sl_load *load, uint32_t index) {
    return (sl_page *)(void *)(load->pool + (size_t)load->pages[index] * load->page_bytes);
}

typedef struct sl_adapter {
    /* How surely a source is this adapter's: 0 for not at all, 1 for a guess, 100 for certain. The
     * highest claim wins. Called without an instance, on every adapter: go by the name alone. */
    uint32_t (*claim)(const char *source);

    /* Called once. With facts_only, nothing will be loaded and the tiles may be left out. It,
     * `refer` and `create` may be called on another thread than the session's, so cannot use GL. */
    bool (*open)(void *self, const char *source, bool facts_only, sl_scene_info *info,
                 sl_error *error);

    /* Fills the pages and calls port->finish, before returning or later from any thread.
     * Returns the source bytes that this load fetches, which the link charges. They may depend on
     * earlier requests, but not on timing. */
    uint64_t (*load)(void *self, const sl_load *load);

    /* Optional. Asks for an early finish; the request may have finished already. */
    void (*cancel)(void *self, sl_port *port, sl_ticket ticket);

    /* Called once for each lease that a finish passed on. Calls port->close_lease. */
    void (*release)(void *self, sl_port *port, uint32_t tile, sl_lease lease);

    /* Optional. A session has ended. The next must not be spared a transfer because of it. */
    void (*forget)(void *self);

    /* Optional. Called before `open` if this adapter won by its claim. It looks into the source,
     * and may set *adapter to the name of one that suits better, which then opens it if it is
     * there. */
    bool (*refer)(void *self, const char *source, const char **adapter, sl_error *error);

    /* Optional. Takes the place of `load` in a replay: returns what that would, and reads nothing.
     * Without it, a tile costs its source_bytes. */
    uint64_t (*charge)(void *self, uint32_t tile);

    /* Optional. A small source that it opens, for `splatloom plugin check` and `bench` to use where
     * no scene is given. A relative path is taken from the folder of the plugin's file. */
    const char *example;
} sl_adapter;

#endif
