#include "inbox.h"

typedef enum holder { NOBODY, ADAPTER, CORE, RETURNED } holder;

/* A lease is generation << 32 | (index + 1), so one that was closed never matches again. */
typedef struct sl_lease_entry {
    uint32_t generation;
    uint32_t next_free;
    holder held_by;
} entry;

static entry *find(const sl_inbox *inbox, sl_lease lease) {
    const uint32_t index = (uint32_t)lease - 1;
    return index < inbox->lease_count && inbox->leases[index].generation == lease >> 32 &&
                   inbox->leases[index].held_by != NOBODY
               ? &inbox->leases[index]
               : NULL;
}

static sl_lease open_lease(sl_port *port) {
    sl_inbox *inbox = (sl_inbox *)port;
    pthread_mutex_lock(&inbox->lock);
    if (inbox->first_free == 0) {
        entry *grown =
            sl_memory_grow(inbox->memory, inbox->leases, inbox->lease_count + 1, sizeof *grown);
        inbox->leases = grown ? grown : inbox->leases;
        inbox->first_free = grown ? ++inbox->lease_count : 0;
    }
    sl_lease lease = inbox->first_free;
    if (lease) {
        entry *fresh = &inbox->leases[lease - 1];
        inbox->first_free = fresh->next_free;
        fresh->held_by = ADAPTER;
        lease |= (uint64_t)fresh->generation << 32;
        inbox->open_leases++;
    }
    pthread_mutex_unlock(&inbox->lock);
    return lease;
}

static void close_lease(sl_port *port, sl_lease lease) {
    sl_inbox *inbox = (sl_inbox *)port;
    pthread_mutex_lock(&inbox->lock);
    entry *closing = find(inbox, lease);
    if (closing && closing->held_by != CORE) {
        *closing = (entry){closing->generation + 1, inbox->first_free, NOBODY};
        inbox->first_free = (uint32_t)lease;
        inbox->open_leases--;
    } else {
        inbox->misused_leases++;
    }
    pthread_mutex_unlock(&inbox->lock);
}

static bool make_room(sl_inbox *inbox, uint32_t count) {
    sl_finish *grown = sl_memory_grow(inbox->memory, inbox->finishes,
                                      (size_t)inbox->finish_count + count, sizeof *grown);
    inbox->finishes = grown ? grown : inbox->finishes;
    return grown != NULL;
}

static void measure_pages(const sl_awaited *awaited) {
    const sl_load *load = &awaited->load;
    for (uint32_t i = 0; i < load->page_count; i++) {
        const uint32_t count = sl_splats_on_page(awaited->splat_count, i);
        awaited->infos[load->pages[i]] = (sl_page_info){
            sl_page_bounds(sl_load_page(load, i), count), (uint16_t)count, awaited->level};
    }
}

/* A finish that is not awaited must touch no page: those may be another tile's by now. */
static void stop_awaiting(sl_inbox *inbox, const sl_ticket *ticket, sl_outcome outcome) {
    for (uint32_t i = 0; i < inbox->awaited_count; i++) {
        if (sl_same_ticket(&inbox->awaited[i].load.ticket, ticket)) {
            if (outcome == SL_LOADED) {
                measure_pages(&inbox->awaited[i]);
            }
            inbox->awaited[i] = inbox->awaited[--inbox->awaited_count];
            return;
        }
    }
}

static void finish(sl_port *port, sl_ticket ticket, sl_outcome outcome, sl_lease lease) {
    sl_inbox *inbox = (sl_inbox *)port;
    pthread_mutex_lock(&inbox->lock);
    if (make_room(inbox, 1)) {
        stop_awaiting(inbox, &ticket, outcome);
        /* A repeated finish may bring a lease again, which must still be released only once. */
        entry *passed = find(inbox, lease);
        const bool is_new = passed && passed->held_by == ADAPTER;
        if (is_new) {
            passed->held_by = CORE;
        }
        inbox->misused_leases += lease && !passed;
        inbox->finishes[inbox->finish_count++] = (sl_finish){ticket, outcome, is_new ? lease : 0};
        pthread_cond_signal(&inbox->arrived);
    }
    pthread_mutex_unlock(&inbox->lock);
}

bool sl_inbox_init(sl_inbox *inbox, sl_memory *memory, uint32_t parallel) {
    *inbox = (sl_inbox){.port = {open_lease, close_lease, finish},
                        .memory = memory,
                        .awaited = sl_memory_get(memory, parallel, sizeof(sl_awaited))};
    pthread_mutex_init(&inbox->lock, NULL);
    pthread_cond_init(&inbox->arrived, NULL);
    return inbox->awaited && make_room(inbox, parallel);
}

void sl_inbox_free(sl_inbox *inbox) {
    pthread_cond_destroy(&inbox->arrived);
    pthread_mutex_destroy(&inbox->lock);
    sl_memory_put(inbox->memory, inbox->awaited);
    sl_memory_put(inbox->memory, inbox->finishes);
    sl_memory_put(inbox->memory, inbox->leases);
}

void sl_inbox_await(sl_inbox *inbox, const sl_awaited *awaited) {
    pthread_mutex_lock(&inbox->lock);
    inbox->awaited[inbox->awaited_count++] = *awaited;
    pthread_mutex_unlock(&inbox->lock);
}

bool sl_inbox_take(sl_inbox *inbox, bool wait, sl_finish *finish) {
    pthread_mutex_lock(&inbox->lock);
    while (wait && inbox->finish_count == 0) {
        pthread_cond_wait(&inbox->arrived, &inbox->lock);
    }
    const bool any = inbox->finish_count > 0;
    if (any) {
        *finish = inbox->finishes[inbox->taken_count++];
    }
    if (inbox->taken_count == inbox->finish_count) {
        inbox->taken_count = inbox->finish_count = 0;
    }
    pthread_mutex_unlock(&inbox->lock);
    return any;
}

void sl_inbox_release(sl_inbox *inbox, const sl_adapter *adapter, void *self, uint32_t tile,
                      sl_lease lease) {
    if (!lease) {
        return;
    }
    pthread_mutex_lock(&inbox->lock);
    entry *held = find(inbox, lease);
    const bool ours = held && held->held_by == CORE;
    if (ours) {
        held->held_by = RETURNED;
    }
    inbox->misused_leases += !ours;
    pthread_mutex_unlock(&inbox->lock);
    if (ours) {
        adapter->release(self, &inbox->port, tile, lease);
    }
}

void sl_inbox_count(sl_inbox *inbox, uint64_t *open_leases, uint64_t *misused_leases) {
    pthread_mutex_lock(&inbox->lock);
    *open_leases = inbox->open_leases;
    *misused_leases = inbox->misused_leases;
    pthread_mutex_unlock(&inbox->lock);
}
