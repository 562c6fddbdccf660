/* The model of a link, which says when a load is due.
 *
 * A request is ready after the latency and a random share of the jitter. The link carries one
 * transfer at a time, the one that was ready first. Chance is drawn from the seed, the tile and how
 * often it has been asked for, so variants meet the same luck where they make the same request. */
#ifndef SL_LINK_H
#define SL_LINK_H

#include "settings.h"

typedef enum sl_leg { SL_WAITING, SL_ON_LINK, SL_OFF_LINK /* cancelled while waiting */ } sl_leg;

typedef struct sl_transfer {
    uint32_t tile, group;
    uint64_t bytes;
    sl_leg leg;
    double time_s; /* while waiting, when it is ready; on the link, when it ends */
    bool fails;

    /* The load that it stands for. */
    sl_ticket ticket;
    uint64_t renewed_epoch;
    bool cancelled;     /* no longer needed */
    bool adapter_told;  /* to cancel it */
    bool finished;      /* by the adapter, */
    sl_outcome outcome; /* with this */
    sl_lease lease;
} sl_transfer;

typedef struct sl_traffic {
    sl_transfer
        *transfers; /* those on the link in the order of their ends, the others of their tickets */
    uint32_t count;
    double free_s;
    uint32_t parallel; /* the most transfers for now */
    uint32_t started;  /* since that was set */
} sl_traffic;

/* Once a frame, before loads are started. On the wall clock a load that ends is replaced only in
 * the next frame, so a fixed number would leave a fast source idle. */
void sl_link_pace(const sl_link *link, sl_traffic *traffic);

/* Sets the time and the luck of the last transfer, which is its tile's request number `attempt`. */
void sl_link_request(const sl_link *link, sl_traffic *traffic, uint32_t attempt, double now_s);

/* Begins the transfers whose turn has come, and returns their bytes. */
uint64_t sl_link_advance(const sl_link *link, sl_traffic *traffic, double now_s);

static inline bool sl_transfer_is_due(const sl_transfer *transfer, double now_s) {
    return transfer->leg == SL_OFF_LINK ||
           (transfer->leg == SL_ON_LINK && transfer->time_s <= now_s);
}

#endif
