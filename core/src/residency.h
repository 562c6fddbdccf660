/* Which tiles are in the pool, and the ledger. residency.c holds the state and the steps of a
 * frame, loads.c takes a tile from absent to resident, and evict.c takes it back. */
#ifndef SL_RESIDENCY_H
#define SL_RESIDENCY_H

#include "inbox.h"
#include "pool.h"
#include "select.h"

#include <splatloom/eviction.h>

enum { SL_LOAD_TRIES = 4 };

typedef enum sl_presence { SL_ABSENT, SL_LOADING, SL_RESIDENT } sl_presence;

/* Frames count from 1, so 0 is never. */
typedef struct sl_tile_state {
    sl_presence presence;
    uint32_t *pages;         /* its own run of sl_residency.tile_pages */
    uint32_t resident_index; /* in sl_residency.resident */
    uint64_t wanted_frame, prefetch_frame, drawn_frame;
    double wanted_s;
    bool was_evicted;

    sl_lease lease;
    uint32_t failures; /* in a row */
    double retry_s;

    /* While loading: */
    sl_ticket ticket;
    uint64_t renewed_epoch;
    bool cancelled;     /* no longer needed */
    bool adapter_told;  /* to cancel it */
    bool finished;      /* by the adapter, */
    sl_outcome outcome; /* with this */
    bool on_link;       /* the link model has begun it */
    bool off_link;      /* it was cancelled before that */
    double link_s;      /* when the link may begin it, and once begun when it ends */
} sl_tile_state;

typedef struct sl_releasing_page {
    uint32_t page;
    uint64_t drawn_frame;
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
    const sl_scene *scene;
    const sl_settings *settings;
    const sl_instance *eviction;
    sl_counters *counters;
    sl_memory *memory;

    sl_pages pages;
    sl_ledger ledger;
    uint64_t budget_bytes;
    sl_tile_state *tiles;
    uint32_t *tile_pages;
    sl_tile_list wanted, prefetch, resident;
    sl_tile_list loading;  /* in the order of their tickets */
    sl_tile_list admitted; /* in this frame */
    sl_releasing_page *releasing;
    uint32_t releasing_count;

    const sl_view *view; /* this frame's */
    uint64_t frame;
    uint64_t read_frame; /* lists of this frame and later ones may still be read */

    sl_inbox inbox;
    uint64_t tickets_issued;
    double link_free_s;
    double loading_ms; /* real time that this frame spent in the adapter, or waiting for it */

    sl_event *events; /* this frame's */
    uint32_t event_count, observed_count;
    bool out_of_memory;

    /* Working space for evict.c. */
    sl_candidate *candidates;
    double *scores;
    sl_ranked *ranked;
    uint32_t *victims;
} sl_residency;

/* The first five fields and budget_bytes must be set. Free it after a failure too. */
bool sl_residency_init(sl_residency *residency, sl_error *error);
void sl_residency_free(sl_residency *residency);

/* The steps of a frame, in order. */
void sl_residency_want(sl_residency *residency, const sl_view *view, const sl_demand *demand,
                       uint64_t read_frame);
uint64_t sl_residency_spare_bytes(const sl_residency *residency);
void sl_residency_prefetch(sl_residency *residency, const uint32_t *tiles, uint32_t count,
                           uint64_t spare_bytes);
void sl_residency_update(sl_residency *residency);

/* Ends every load and gives back every lease. */
void sl_residency_close(sl_residency *residency);

/* ---- Shared by the three files ---- */

void sl_residency_event(sl_residency *residency, sl_event_type type, uint32_t tile, uint64_t epoch,
                        const char *reason);
void sl_residency_release_lease(sl_residency *residency, uint32_t tile, sl_lease lease);
void sl_residency_free_pages(sl_residency *residency, uint32_t tile);

static inline bool sl_is_wanted(const sl_residency *residency, uint32_t tile) {
    return residency->tiles[tile].wanted_frame == residency->frame;
}

static inline bool sl_is_needed(const sl_residency *residency, uint32_t tile) {
    return sl_is_wanted(residency, tile) ||
           residency->tiles[tile].prefetch_frame == residency->frame;
}

static inline bool sl_is_still_read(const sl_residency *residency, uint64_t drawn_frame) {
    return drawn_frame != 0 && drawn_frame >= residency->read_frame;
}

/* What keeps a resident tile in the pool, from the first to be given up to the last. */
typedef enum sl_hold {
    SL_HOLD_NONE,
    SL_HOLD_REVISIT, /* it was wanted less than revisit_ms ago */
    SL_HOLD_READ,    /* the last list has it: evicting it frees nothing for this frame */
    SL_HOLD_NEEDED   /* wanted, or within the prefetch plugin's spare bytes */
} sl_hold;

static inline sl_hold sl_hold_on(const sl_residency *residency, uint32_t tile) {
    const sl_tile_state *state = &residency->tiles[tile];
    if (sl_is_needed(residency, tile)) {
        return SL_HOLD_NEEDED;
    }
    if (sl_is_still_read(residency, state->drawn_frame)) {
        return SL_HOLD_READ;
    }
    const double away_s = residency->view->time_s - state->wanted_s;
    return state->wanted_frame != 0 && away_s < residency->settings->revisit_s ? SL_HOLD_REVISIT
                                                                               : SL_HOLD_NONE;
}

static inline uint32_t sl_tile_page_count(const sl_residency *residency, uint32_t tile) {
    return sl_pages_for(residency->scene->info.tiles[tile].splat_count);
}

static inline uint64_t sl_ledger_total(const sl_ledger *ledger) {
    return ledger->reserved_bytes + ledger->resident_bytes + ledger->releasing_bytes;
}

/* loads.c */
void sl_load_start(sl_residency *residency, uint32_t tile);
void sl_loads_review(sl_residency *residency);   /* renews the needed and cancels the rest */
void sl_loads_complete(sl_residency *residency); /* those that are due go through the gates */
void sl_loads_abandon(sl_residency *residency);

/* evict.c */
void sl_evict_bytes(sl_residency *residency, uint64_t needed_bytes, sl_hold strongest);
void sl_evict_notify(sl_residency *residency);  /* passes the latest events to the policy */
void sl_evict_reclaim(sl_residency *residency); /* frees the releasing pages that nothing reads */

#endif
