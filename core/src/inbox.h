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

typedef struct sl_inbox {
    sl_port port;
    sl_memory *memory;
    pthread_mutex_t lock;
    pthread_cond_t arrived;
    sl_finish *finishes;
    uint32_t finish_count, taken_count;
    struct sl_lease_entry *leases;
    uint32_t lease_count, first_free; /* an index + 1, or 0 */
    uint64_t open_leases, misused_leases;
} sl_inbox;

void sl_inbox_init(sl_inbox *inbox, sl_memory *memory);
void sl_inbox_free(sl_inbox *inbox);

/* Makes room for this many more finishes, so that none is lost for lack of memory. */
bool sl_inbox_expect(sl_inbox *inbox, uint32_t count);

/* The oldest finish. False if there is none and `wait` is not set. */
bool sl_inbox_take(sl_inbox *inbox, bool wait, sl_finish *finish);

/* Hands a lease back to the adapter. Accepts 0. */
void sl_inbox_release(sl_inbox *inbox, const sl_adapter *adapter, void *self, uint32_t tile,
                      sl_lease lease);

void sl_inbox_count(sl_inbox *inbox, uint64_t *open_leases, uint64_t *misused_leases);

#endif
