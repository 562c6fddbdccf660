/* A load from its ticket to its gates, and the link model that says when it is due.
 *
 * The link carries one tile at a time, in the order of the tickets and no sooner than the latency
 * after each request. On the virtual clock nothing here may depend on when the adapter really
 * finishes: a load that is due is waited for, and one that is not is left alone. */
#include "residency.h"

#include "base/stopwatch.h"

#define FIRST_RETRY_S 0.1

static const sl_adapter *adapter_of(const sl_residency *residency) {
    return residency->scene->adapter->plugin->vtable;
}

void sl_load_start(sl_residency *residency, uint32_t tile) {
    if (!sl_inbox_expect(&residency->inbox, residency->loading.count + 1)) {
        residency->out_of_memory = true;
        return;
    }
    const sl_scene *scene = residency->scene;
    const uint64_t epoch = residency->view->epoch;
    sl_tile_state *state = &residency->tiles[tile];
    state->presence = SL_LOADING;
    state->ticket = (sl_ticket){scene->id, tile, epoch, ++residency->tickets_issued};
    state->renewed_epoch = epoch;
    state->cancelled = state->adapter_told = state->finished = false;
    state->on_link = state->off_link = false;
    state->link_s = residency->view->time_s + residency->settings->latency_s;
    residency->loading.ids[residency->loading.count++] = tile;

    const sl_load load = {&residency->inbox.port, state->ticket,
                          residency->pages.base,  scene->page_bytes,
                          state->pages,           sl_tile_page_count(residency, tile)};
    residency->ledger.reserved_bytes += sl_scene_tile_bytes(scene, tile);
    for (uint32_t i = 0; i < load.page_count; i++) {
        state->pages[i] = sl_pages_take(&residency->pages);
    }
    const bool wanted = sl_is_wanted(residency, tile);
    residency->counters->requested++;
    residency->counters->prefetched += !wanted;
    sl_residency_event(residency, wanted ? SL_EVENT_REQUESTED : SL_EVENT_PREFETCHED, tile, epoch,
                       NULL);

    const double start_ms = sl_now_ms();
    adapter_of(residency)->load(scene->adapter->self, &load);
    residency->loading_ms += sl_now_ms() - start_ms;
}

static void advance_link(sl_residency *residency) {
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        const uint32_t tile = residency->loading.ids[i];
        sl_tile_state *state = &residency->tiles[tile];
        if (state->on_link || state->off_link) {
            continue;
        }
        const double start_s = fmax(state->link_s, residency->link_free_s);
        if (start_s > residency->view->time_s) {
            break;
        }
        const uint64_t bytes = residency->scene->info.tiles[tile].source_bytes;
        state->on_link = true;
        state->link_s = start_s + (double)bytes / residency->settings->bytes_per_s;
        residency->link_free_s = state->link_s;
        residency->counters->fetched_bytes += bytes;
    }
}

static void tell_adapter_to_cancel(sl_residency *residency, sl_tile_state *state) {
    if (!state->adapter_told && adapter_of(residency)->cancel) {
        adapter_of(residency)->cancel(residency->scene->adapter->self, &residency->inbox.port,
                                      state->ticket);
    }
    state->adapter_told = true;
}

void sl_loads_review(sl_residency *residency) {
    advance_link(residency);
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        const uint32_t tile = residency->loading.ids[i];
        sl_tile_state *state = &residency->tiles[tile];
        if (sl_is_needed(residency, tile)) {
            state->renewed_epoch = residency->view->epoch;
            state->cancelled = false;
        } else if (!state->cancelled) {
            state->cancelled = true;
            state->off_link = !state->on_link;
            residency->counters->cancel_requested++;
            sl_residency_event(residency, SL_EVENT_CANCELLED, tile, state->renewed_epoch, NULL);
            /* What is on the link may be wanted again before it ends, so on the virtual clock it
             * must not be left to a race in the adapter. */
            if (state->off_link || residency->settings->wall_clock) {
                tell_adapter_to_cancel(residency, state);
            }
        }
    }
}

/* The identity gate: a finish must be the first for a ticket that is out. */
static void receive(sl_residency *residency, const sl_finish *finish) {
    const sl_ticket *ticket = &finish->ticket;
    const bool ours =
        ticket->scene == residency->scene->id && ticket->tile < residency->scene->info.tile_count;
    sl_tile_state *state = ours ? &residency->tiles[ticket->tile] : NULL;
    if (state && state->presence == SL_LOADING && !state->finished &&
        state->ticket.serial == ticket->serial) {
        state->finished = true;
        state->outcome = finish->outcome;
        state->lease = finish->lease;
        return;
    }
    residency->counters->completed++;
    residency->counters->stale_dropped++;
    if (ours) {
        sl_residency_event(residency, SL_EVENT_DROPPED, ticket->tile, ticket->epoch, "identity");
    }
    sl_residency_release_lease(residency, ticket->tile, finish->lease);
}

/* Takes in what has arrived, and waits for `awaited` if that is not NULL. */
static void receive_all(sl_residency *residency, const sl_tile_state *awaited) {
    sl_finish finish;
    while (sl_inbox_take(&residency->inbox, awaited && !awaited->finished, &finish)) {
        receive(residency, &finish);
    }
}

static void admit(sl_residency *residency, uint32_t tile) {
    sl_tile_state *state = &residency->tiles[tile];
    uint32_t left = residency->scene->info.tiles[tile].splat_count;
    for (const uint32_t *page = state->pages; left > 0; page++) {
        const uint32_t count = left < SL_PAGE_SPLATS ? left : SL_PAGE_SPLATS;
        residency->pages.info[*page] = (sl_page_info){
            sl_page_bounds(sl_pool_page(&residency->pages.pool, *page), count), count};
        left -= count;
    }
    state->presence = SL_RESIDENT;
    state->failures = 0;
    state->drawn_frame = 0;
    state->resident_index = residency->resident.count;
    residency->resident.ids[residency->resident.count++] = tile;
    residency->admitted.ids[residency->admitted.count++] = tile;

    const uint64_t bytes = sl_scene_tile_bytes(residency->scene, tile);
    sl_counters *counters = residency->counters;
    residency->ledger.reserved_bytes -= bytes;
    residency->ledger.resident_bytes += bytes;
    counters->accepted++;
    counters->loaded_bytes += bytes;
    counters->reloaded += state->was_evicted;
    counters->reloaded_bytes += state->was_evicted ? bytes : 0;
    sl_residency_event(residency, SL_EVENT_ADMITTED, tile, state->renewed_epoch, NULL);
}

static void discard(sl_residency *residency, uint32_t tile) {
    sl_residency_release_lease(residency, tile, residency->tiles[tile].lease);
    sl_residency_free_pages(residency, tile);
    residency->ledger.reserved_bytes -= sl_scene_tile_bytes(residency->scene, tile);
    residency->tiles[tile].presence = SL_ABSENT;
}

static void settle(sl_residency *residency, uint32_t tile) {
    sl_tile_state *state = &residency->tiles[tile];
    sl_counters *counters = residency->counters;
    if (state->off_link || (state->outcome == SL_LOAD_CANCELLED && state->adapter_told)) {
        counters->cancelled++;
    } else if (state->outcome != SL_LOADED) {
        counters->failed++;
        state->retry_s = residency->view->time_s + FIRST_RETRY_S * (1U << state->failures++);
        sl_residency_event(residency, SL_EVENT_FAILED, tile, state->renewed_epoch, NULL);
    } else {
        counters->completed++;
        if (sl_is_needed(residency, tile)) {
            admit(residency, tile);
            return;
        }
        counters->stale_dropped++;
        sl_residency_event(residency, SL_EVENT_DROPPED, tile, state->renewed_epoch, "epoch");
    }
    discard(residency, tile);
}

void sl_loads_complete(sl_residency *residency) {
    advance_link(residency);
    receive_all(residency, NULL);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        const uint32_t tile = residency->loading.ids[i];
        const sl_tile_state *state = &residency->tiles[tile];
        const bool due =
            state->off_link || (state->on_link && state->link_s <= residency->view->time_s);
        if (due && !state->finished && !residency->settings->wall_clock) {
            const double start_ms = sl_now_ms();
            receive_all(residency, state);
            residency->loading_ms += sl_now_ms() - start_ms;
        }
        if (due && state->finished) {
            settle(residency, tile);
        } else {
            residency->loading.ids[kept++] = tile;
        }
    }
    residency->loading.count = kept;
}

void sl_loads_abandon(sl_residency *residency) {
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        tell_adapter_to_cancel(residency, &residency->tiles[residency->loading.ids[i]]);
    }
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        const uint32_t tile = residency->loading.ids[i];
        receive_all(residency, &residency->tiles[tile]);
        residency->counters->cancel_requested += !residency->tiles[tile].cancelled;
        residency->counters->cancelled++;
        discard(residency, tile);
    }
    residency->loading.count = 0;
    receive_all(residency, NULL);
}
