/* Which tiles are in the pool, and the ledger. residency.c holds the state, plan.c the steps of a
 * frame, loads.c takes a tile from absent to resident and evict.c takes it back, and cover.c finds
 * what to draw meanwhile. */
#ifndef SL_RESIDENCY_H
#define SL_RESIDENCY_H

#include "inbox.h"
#include "link.h"
#include "pool.h"
#include "select.h"

#include <splatloom/eviction.h>

enum { SL_LOAD_TRIES = 6 };

/* Frames count from 1, so 0 is never. */
typedef struct sl_tile_state {
    bool is_loading;
    uint32_t resident_index; /* in sl_residency.resident */
    sl_lease lease;
    uint64_t wanted_frame, bridge_frame, prefetch_frame, stand_in_frame;
    uint64_t drawn_frame, evicted_frame;
    uint64_t listed_frame; /* drawn, or in the margin around the view */
    double revisit_s;      /* it is kept for a revisit until then */
    double retry_s;
    uint32_t resident_below;
    uint32_t attempts;
    uint32_t failures; /* in a row */
    uint32_t gaps;     /* wanted tiles at or below it that nothing covers; set by cover.c */
} sl_tile_state;

typedef struct sl_releasing_page {
    uint32_t page;
    uint64_t listed_frame;
} sl_releasing_page;

typedef struct sl_ranked {
    double score;
    uint32_t tile;
} sl_ranked;

/* A list of tile ids, with room for every tile. */
typedef struct sl_tile_list {
    uint32_t *ids;
    uint32_t count;
} sl_tile_list;

typedef struct sl_residency {
    /* These outlast a scene. */
    const sl_settings *settings;
    sl_counters *counters;
    sl_memory *memory;
    uint64_t budget_bytes;   /* as asked for */
    uint64_t in_force_bytes; /* more than that while the pool is shrinking */
    bool paused;
    const sl_view *view; /* the latest frame's */
    uint64_t frame;
    uint64_t read_frame; /* lists of this frame and later ones may still be read */
    sl_inbox inbox;
    sl_traffic traffic;
    uint64_t tickets_issued;
    double loading_ms; /* real time that this frame spent in the adapter, or waiting for it */
    sl_event *events;
    uint32_t event_count, observed_count, reported_count;
    bool out_of_memory;

    const sl_scene *scene;
    const sl_demand *demand;
    const sl_instance *eviction;
    sl_pages pages;
    sl_ledger ledger;
    sl_tile_state *tiles;
    bool *is_resident;    /* by tile */
    uint32_t *tile_pages; /* see sl_tile_pages */
    uint64_t *marks;      /* a bit for each tile, all clear between calls of sl_residency_sort */
    sl_tile_list wanted, bridges, prefetch;
    sl_tile_list admitted, drawn;       /* in this frame */
    uint64_t claimed_bytes;             /* by the wanted tiles that can be had */
    uint64_t held_bytes, revisit_bytes; /* all that prefetch must leave, and what it should */
    uint32_t urgent_count;              /* at the front of `prefetch` */
    bool has_hole, is_waiting;          /* the latter for a tile to draw */
    sl_releasing_page *releasing;
    uint32_t releasing_count;

    /* A frame looks only at the first warm_count resident tiles: nothing holds the cold rest. Those
     * stand ready for eviction, in the same places of `candidates`. */
    sl_tile_list resident;
    uint32_t warm_count;
    sl_candidate *candidates;

    /* Working space for evict.c. */
    double *scores;
    sl_ranked *ranked;     /* a heap */
    uint32_t ranked_count; /* not 0 while it has the cold tiles, as scored in this frame */
    uint32_t *victims;
} sl_residency;

/* ---- residency.c. Free and detach after a failure too ---- */

bool sl_residency_init(sl_residency *residency, const sl_settings *settings, sl_counters *counters,
                       sl_memory *memory, sl_error *error);
void sl_residency_free(sl_residency *residency);

/* The caller sets `demand` and `eviction`. Detaching ends every load and gives back every lease. */
bool sl_residency_attach(sl_residency *residency, const sl_scene *scene, sl_error *error);
void sl_residency_detach(sl_residency *residency);

void sl_residency_set_budget(sl_residency *residency, uint64_t budget_bytes);
sl_event sl_event_make(const sl_residency *residency, sl_event_type type, uint32_t tile,
                       uint64_t epoch, const char *reason);
void sl_residency_event(sl_residency *residency, sl_event_type type, uint32_t tile, uint64_t epoch,
                        const char *reason);
void sl_residency_release_lease(sl_residency *residency, uint32_t tile, sl_lease lease);
void sl_residency_set_resident(sl_residency *residency, uint32_t tile, bool resident);

/* Call it before giving a tile, resident or not, any reason to be held. Returns its state. */
sl_tile_state *sl_residency_warm(sl_residency *residency, uint32_t tile);

/* Makes cold what nothing holds any more. */
void sl_residency_cool(sl_residency *residency);

void sl_residency_free_pages(sl_residency *residency, uint32_t tile);

/* By id. It takes a pass over one bit for each tile of the scene, which is far less than qsort. */
void sl_residency_sort(sl_residency *residency, sl_tile_list *tiles);

/* Appends the pages of those of the tiles that are resident. */
bool sl_residency_list_pages(const sl_residency *residency, const sl_tile_list *tiles,
                             sl_array *pages, sl_error *error);

/* Holds the ledger against what the pool and the adapter's port have really seen. */
void sl_residency_audit(sl_residency *residency);

/* ---- plan.c: the steps of a frame, in order ---- */

void sl_plan_want(sl_residency *residency, const sl_view *view, uint64_t read_frame);
uint64_t sl_plan_spare_bytes(const sl_residency *residency, bool urgent);
void sl_plan_prefetch(sl_residency *residency, const uint32_t *tiles, uint32_t count,
                      uint32_t urgent_count);
void sl_plan_update(sl_residency *residency);

/* Between frames. */
void sl_plan_pause(sl_residency *residency, uint64_t read_frame);

/* ---- cover.c ---- */

/* Holds what would stand in for the missing tiles, and sets `bridges`. */
void sl_cover_plan(sl_residency *residency);

/* Sets `drawn` and `has_hole` for the frame. */
void sl_cover_draw(sl_residency *residency);

/* After that, adds to `drawn` what happens to be resident in the margin of a wider view. */
void sl_cover_margin(sl_residency *residency, const sl_view *padded);

/* ---- loads.c ---- */

void sl_load_start(sl_residency *residency, uint32_t tile);
void sl_loads_review(sl_residency *residency);   /* renews the needed and cancels the rest */
void sl_loads_complete(sl_residency *residency); /* those that are due go through the gates */
void sl_loads_abandon(sl_residency *residency);

/* ---- evict.c ---- */

/* What keeps a resident tile in the pool, from the first to be given up to the last. */
typedef enum sl_hold {
    SL_HOLD_NONE,
    SL_HOLD_REVISIT,  /* it was wanted, drawn or urgent less than revisit_ms ago */
    SL_HOLD_READ,     /* a list or a job has it: evicting it frees nothing for this frame */
    SL_HOLD_STAND_IN, /* it is drawn in place of wanted tiles */
    SL_HOLD_NEEDED    /* wanted, a bridge, or within the prefetch plugin's spare bytes */
} sl_hold;

void sl_evict_bytes(sl_residency *residency, uint64_t needed_bytes, sl_hold strongest);
void sl_evict_off_screen(sl_residency *residency);
bool sl_evict_begin(const sl_scene *scene, const sl_instance *eviction, sl_error *error);
void sl_evict_watch(sl_residency *residency);  /* shows the policy a new frame's view */
void sl_evict_notify(sl_residency *residency); /* passes the latest events to the policy */
void sl_evict_tell(sl_residency *residency, const sl_event *event); /* those, and one more */
void sl_evict_introduce(sl_residency *residency); /* tells a new policy how things stand */
void sl_evict_reclaim(sl_residency *residency);   /* frees the releasing pages that nothing reads */

/* ---- For all of them ---- */

static inline void sl_keep_for_revisit(sl_residency *residency, uint32_t tile) {
    residency->tiles[tile].revisit_s = residency->view->time_s + residency->settings->revisit_s;
}

static inline bool sl_is_wanted(const sl_residency *residency, uint32_t tile) {
    return residency->tiles[tile].wanted_frame == residency->frame;
}

/* Whether the whole of the coarsest level is wanted, whatever the view. */
static inline bool sl_pins_base(const sl_residency *residency) {
    return residency->scene->has_levels && residency->demand->state != SL_BUDGET_UNSATISFIABLE;
}

static inline bool sl_is_needed(const sl_residency *residency, uint32_t tile) {
    const sl_tile_state *state = &residency->tiles[tile];
    return state->wanted_frame == residency->frame || state->bridge_frame == residency->frame ||
           state->prefetch_frame == residency->frame;
}

static inline bool sl_is_still_read(const sl_residency *residency, uint64_t listed_frame) {
    return listed_frame != 0 && listed_frame >= residency->read_frame;
}

static inline sl_hold sl_hold_on(const sl_residency *residency, uint32_t tile) {
    const sl_tile_state *state = &residency->tiles[tile];
    if (sl_is_needed(residency, tile)) {
        return SL_HOLD_NEEDED;
    }
    if (state->stand_in_frame == residency->frame) {
        return SL_HOLD_STAND_IN;
    }
    if (sl_is_still_read(residency, state->listed_frame)) {
        return SL_HOLD_READ;
    }
    return state->revisit_s != 0 && residency->view->time_s < state->revisit_s ? SL_HOLD_REVISIT
                                                                               : SL_HOLD_NONE;
}

static inline bool sl_is_lost(const sl_residency *residency, uint32_t tile) {
    return residency->tiles[tile].failures >= SL_LOAD_TRIES;
}

static inline sl_candidate sl_as_candidate(const sl_residency *residency, uint32_t tile) {
    return (sl_candidate){tile, sl_scene_tile_bytes(residency->scene, tile),
                          residency->tiles[tile].wanted_frame};
}

static inline uint32_t sl_tile_page_count(const sl_residency *residency, uint32_t tile) {
    return sl_pages_for(residency->scene->info.tiles[tile].splat_count);
}

static inline uint32_t *sl_tile_pages(const sl_residency *residency, uint32_t tile) {
    return residency->tile_pages + residency->scene->first_pages[tile];
}

#endif
