/* A session's end of sl_port: finished loads waiting for the session's thread, and the register of
 * leases, which follows each one from its opening to its closing whatever the session does. */
#ifndef SL_INBOX_H
#define SL_INBOX_H

#include "memory.h"

#include <pthread.h>
#include <splatloom/adapter.h>

typedef struct sl_finish {
    sl_ticket ticket;
    sl_outcome outcome;
    sl_lease lease; /* now the core's to release, or 0 */
} sl_finish;

/* A load that is out, and what its pages' infos are made from. */
typedef struct sl_awaited {
    sl_load load;
    sl_page_info *infos; /* of the whole pool */
    uint32_t splat_count;
    uint16_t level;
} sl_awaited;

typedef struct sl_inbox {
    sl_port port;
    sl_memory *memory;
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    sl_awaited *awaited;
    uint32_t awaited_count;
    sl_finish *finishes;
    uint32_t finish_count, taken_count;
    struct sl_lease_entry *leases;
    uint32_t lease_count, first_free; /* an index + 1, or 0 */
    uint64_t open_leases, misused_leases;
} sl_inbox;

/* For at most `parallel` loads at a time, none of whose finishes is lost for lack of memory. Free
 * it after a failure too. */
bool sl_inbox_init(sl_inbox *inbox, sl_memory *memory, uint32_t parallel);
void sl_inbox_free(sl_inbox *inbox);

/* The load's first finish writes the infos of its pages, so that the frame's thread need not. */
void sl_inbox_await(sl_inbox *inbox, const sl_awaited *awaited);

static inline bool sl_same_ticket(const sl_ticket *a, const sl_ticket *b) {
    return a->serial == b->serial && a->scene == b->scene && a->tile == b->tile;
}

/* The oldest finish. False if there is none and `wait` is not set. */
bool sl_inbox_take(sl_inbox *inbox, bool wait, sl_finish *finish);

/* Hands a lease back to the adapter. Accepts 0. */
void sl_inbox_release(sl_inbox *inbox, const sl_adapter *adapter, void *self, uint32_t tile,
                      sl_lease lease);

void sl_inbox_count(sl_inbox *inbox, uint64_t *open_leases, uint64_t *misused_leases);

#endif
