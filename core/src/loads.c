/* A load from its ticket to its gates.
 *
 * On the virtual clock nothing here may depend on when the adapter really finishes: a load that is
 * due is waited for, and one that is not is left alone. */
#include "residency.h"

#include "base/stopwatch.h"

#define FIRST_RETRY_S 0.1

static const sl_adapter *adapter_of(const sl_residency *residency) {
    return residency->scene->adapter->plugin->vtable;
}

/* Each returns the source bytes. */
static uint64_t ask_adapter(sl_residency *residency, const sl_load *load) {
    const sl_scene *scene = residency->scene;
    const uint32_t tile = load->ticket.tile;
    sl_inbox_await(&residency->inbox,
                   &(sl_awaited){*load, residency->pages.info, scene->info.tiles[tile].splat_count,
                                 scene->levels[tile]});
    const double start_ms = sl_now_ms();
    const uint64_t bytes = adapter_of(residency)->load(scene->adapter->self, load);
    residency->loading_ms += sl_now_ms() - start_ms;
    return bytes;
}

static uint64_t charge(const sl_residency *residency, uint32_t tile) {
    return adapter_of(residency)->charge
               ? adapter_of(residency)->charge(residency->scene->adapter->self, tile)
               : residency->scene->info.tiles[tile].source_bytes;
}

void sl_load_start(sl_residency *residency, uint32_t tile) {
    const sl_scene *scene = residency->scene;
    const uint64_t epoch = residency->view->epoch;
    const sl_load load = {
        &residency->inbox.port,         {scene->id, tile, epoch, ++residency->tickets_issued},
        residency->pages.base,          scene->page_bytes,
        sl_tile_pages(residency, tile), sl_tile_page_count(residency, tile)};
    if (!sl_pages_take(&residency->pages, load.page_count, sl_tile_pages(residency, tile))) {
        residency->out_of_memory = true;
        return;
    }
    sl_tile_state *state = &residency->tiles[tile];
    state->is_loading = true;
    residency->ledger.reserved_bytes += sl_scene_tile_bytes(scene, tile);
    const sl_event_type why = sl_is_wanted(residency, tile)             ? SL_EVENT_REQUESTED
                              : state->bridge_frame == residency->frame ? SL_EVENT_BRIDGED
                                                                        : SL_EVENT_PREFETCHED;
    residency->counters->requested++;
    residency->counters->bridged += why == SL_EVENT_BRIDGED;
    residency->counters->prefetched += why == SL_EVENT_PREFETCHED;
    sl_residency_event(residency, why, tile, epoch, NULL);

    const bool replay = residency->settings->replay;
    residency->traffic.transfers[residency->traffic.count++] =
        (sl_transfer){tile,
                      scene->info.tiles[tile].source_group,
                      replay ? charge(residency, tile) : ask_adapter(residency, &load),
                      .ticket = load.ticket,
                      .renewed_epoch = epoch,
                      .finished = replay,
                      .outcome = SL_LOADED};
    sl_link_request(&residency->settings->link, &residency->traffic, state->attempts++,
                    residency->view->time_s);
}

static void advance_link(sl_residency *residency) {
    residency->counters->fetched_bytes +=
        sl_link_advance(&residency->settings->link, &residency->traffic, residency->view->time_s);
}

static void tell_adapter_to_cancel(sl_residency *residency, sl_transfer *load) {
    if (!load->adapter_told && adapter_of(residency)->cancel && !residency->settings->replay) {
        adapter_of(residency)->cancel(residency->scene->adapter->self, &residency->inbox.port,
                                      load->ticket);
    }
    load->adapter_told = true;
}

static void note_cancelled(sl_residency *residency, sl_transfer *load) {
    if (!load->cancelled) {
        residency->counters->cancel_requested++;
        sl_residency_event(residency, SL_EVENT_CANCELLED, load->tile, load->renewed_epoch, NULL);
    }
    load->cancelled = true;
}

void sl_loads_review(sl_residency *residency) {
    advance_link(residency);
    for (uint32_t i = 0; i < residency->traffic.count; i++) {
        sl_transfer *load = &residency->traffic.transfers[i];
        if (sl_is_needed(residency, load->tile)) {
            load->renewed_epoch = residency->view->epoch;
            load->cancelled = false;
            continue;
        }
        note_cancelled(residency, load);
        /* A shared transfer goes ahead: later loads have been promised it. */
        if (load->leg == SL_WAITING && !(load->group && load->bytes > 0)) {
            load->leg = SL_OFF_LINK;
        }
        /* What is on the link may be wanted again before it ends, so on the virtual clock it must
         * not be left to a race in the adapter. */
        if (load->leg == SL_OFF_LINK || residency->settings->wall_clock) {
            tell_adapter_to_cancel(residency, load);
        }
    }
}

static void drop(sl_residency *residency, uint32_t tile, uint64_t epoch, const char *gate) {
    residency->counters->completed++;
    residency->counters->stale_dropped++;
    if (tile < residency->scene->info.tile_count) {
        sl_residency_event(residency, SL_EVENT_DROPPED, tile, epoch, gate);
    }
}

/* The identity gate: a finish must be the first for a ticket that is out. */
static void receive(sl_residency *residency, const sl_finish *finish) {
    const sl_ticket *ticket = &finish->ticket;
    for (uint32_t i = 0; i < residency->traffic.count; i++) {
        sl_transfer *load = &residency->traffic.transfers[i];
        if (!load->finished && sl_same_ticket(&load->ticket, ticket)) {
            load->finished = true;
            load->outcome = finish->outcome;
            load->lease = finish->lease;
            return;
        }
    }
    /* Another scene's adapter may be gone, so its lease can only be counted as leaked. */
    const bool is_this_scene = ticket->scene == residency->scene->id;
    drop(residency, is_this_scene ? ticket->tile : UINT32_MAX, ticket->epoch, "identity");
    sl_residency_release_lease(residency, ticket->tile, is_this_scene ? finish->lease : 0);
}

/* Takes in what has arrived, and waits for `awaited` if that is not NULL. */
static void receive_all(sl_residency *residency, const sl_transfer *awaited) {
    sl_finish finish;
    while (sl_inbox_take(&residency->inbox, awaited && !awaited->finished, &finish)) {
        receive(residency, &finish);
    }
}

static void admit(sl_residency *residency, const sl_transfer *load) {
    const uint32_t tile = load->tile;
    sl_tile_state *state = &residency->tiles[tile];
    sl_residency_set_resident(residency, tile, true);
    state->is_loading = false;
    state->lease = load->lease;
    state->failures = 0;
    state->drawn_frame = state->listed_frame = 0;
    residency->admitted.ids[residency->admitted.count++] = tile;

    const uint64_t bytes = sl_scene_tile_bytes(residency->scene, tile);
    sl_counters *counters = residency->counters;
    residency->ledger.reserved_bytes -= bytes;
    counters->completed++;
    counters->accepted++;
    counters->loaded_bytes += bytes;
    counters->reloaded += state->evicted_frame > 0;
    counters->reloaded_bytes += state->evicted_frame > 0 ? bytes : 0;
    sl_residency_event(residency, SL_EVENT_ADMITTED, tile, load->renewed_epoch, NULL);
}

static void discard(sl_residency *residency, const sl_transfer *load) {
    sl_residency_release_lease(residency, load->tile, load->lease);
    sl_residency_free_pages(residency, load->tile);
    residency->ledger.reserved_bytes -= sl_scene_tile_bytes(residency->scene, load->tile);
    residency->tiles[load->tile].is_loading = false;
}

static void fail(sl_residency *residency, const sl_transfer *load) {
    sl_tile_state *state = &residency->tiles[load->tile];
    const bool corrupt = !load->fails && load->outcome == SL_LOAD_CORRUPT;
    state->retry_s =
        corrupt ? INFINITY : residency->view->time_s + FIRST_RETRY_S * (1U << state->failures);
    state->failures =
        corrupt || sl_is_lost(residency, load->tile) ? SL_LOAD_TRIES : state->failures + 1;
    residency->counters->failed++;
    residency->counters->corrupt += corrupt;
    sl_residency_event(residency, SL_EVENT_FAILED, load->tile, load->renewed_epoch,
                       load->fails ? "link"
                       : corrupt   ? "corrupt"
                                   : "adapter");
}

static void settle(sl_residency *residency, const sl_transfer *load) {
    const uint64_t bytes = sl_scene_tile_bytes(residency->scene, load->tile);
    if (load->leg == SL_OFF_LINK || (load->outcome == SL_LOAD_CANCELLED && load->adapter_told)) {
        residency->counters->cancelled++;
    } else if (load->fails || load->outcome != SL_LOADED) {
        fail(residency, load);
    } else if (!sl_is_needed(residency, load->tile)) {
        drop(residency, load->tile, load->renewed_epoch, "epoch");
    } else if (residency->ledger.resident_bytes + bytes > residency->budget_bytes) {
        drop(residency, load->tile, load->renewed_epoch, "budget");
    } else {
        admit(residency, load);
        return;
    }
    discard(residency, load);
}

void sl_loads_complete(sl_residency *residency) {
    sl_traffic *traffic = &residency->traffic;
    const double now_s = residency->view->time_s;
    advance_link(residency);
    const double start_ms = sl_now_ms();
    receive_all(residency, NULL);
    for (uint32_t i = 0; i < traffic->count && !residency->settings->wall_clock; i++) {
        if (sl_transfer_is_due(&traffic->transfers[i], now_s) && !traffic->transfers[i].finished) {
            receive_all(residency, &traffic->transfers[i]);
        }
    }
    residency->loading_ms += sl_now_ms() - start_ms;
    uint32_t kept = 0;
    for (const sl_transfer *load = traffic->transfers; load < traffic->transfers + traffic->count;
         load++) {
        if (load->finished && sl_transfer_is_due(load, now_s)) {
            settle(residency, load);
        } else {
            traffic->transfers[kept++] = *load;
        }
    }
    traffic->count = kept;
}

/* Their scene is going, so whatever they bring fails the identity gate. */
void sl_loads_abandon(sl_residency *residency) {
    sl_traffic *traffic = &residency->traffic;
    for (sl_transfer *load = traffic->transfers; load < traffic->transfers + traffic->count;
         load++) {
        note_cancelled(residency, load);
        tell_adapter_to_cancel(residency, load);
    }
    for (const sl_transfer *load = traffic->transfers; load < traffic->transfers + traffic->count;
         load++) {
        receive_all(residency, load);
        if (residency->settings->wall_clock && load->outcome == SL_LOADED) {
            drop(residency, load->tile, load->renewed_epoch, "identity");
        } else {
            residency->counters->cancelled++;
        }
        discard(residency, load);
    }
    traffic->count = 0;
    traffic->free_s = -INFINITY;
    receive_all(residency, NULL);
}
