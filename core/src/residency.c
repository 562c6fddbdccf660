#include "residency.h"

/* A slot has 32 bits. */
#define MAX_PAGES ((1U << 24) - 1)

const char *sl_event_name(sl_event_type type) {
    static const char *const names[SL_EVENT_TYPE_COUNT] = {"wanted",     "left",      "requested",
                                                           "prefetched", "cancelled", "admitted",
                                                           "dropped",    "failed",    "evicted"};
    return names[type];
}

static void *per_tile(sl_residency *residency, size_t size) {
    void *array = sl_memory_get(residency->memory, residency->scene->info.tile_count, size);
    residency->out_of_memory |= !array;
    return array;
}

bool sl_residency_init(sl_residency *residency, sl_error *error) {
    const sl_scene *scene = residency->scene;
    sl_inbox_init(&residency->inbox, residency->memory);
    residency->link_free_s = -INFINITY;

    /* A tile may be loaded again while its old pages are releasing: twice the scene is plenty. */
    const uint64_t budget_pages = residency->budget_bytes / scene->page_bytes;
    const uint64_t useful = budget_pages < scene->page_count ? budget_pages : scene->page_count;
    const uint32_t limit = useful < MAX_PAGES / 2 ? 2 * (uint32_t)useful + 1 : MAX_PAGES;
    if (useful > limit) {
        return SL_REFUSE(error, "budget: it would hold more than the limit of 2^32 splats");
    }
    if (!sl_pages_init(&residency->pages, scene, limit, (uint32_t)useful, residency->memory,
                       error)) {
        return false;
    }
    residency->releasing = sl_memory_get(residency->memory, limit, sizeof *residency->releasing);
    residency->tile_pages = sl_memory_get(residency->memory, scene->page_count, sizeof(uint32_t));
    residency->tiles = per_tile(residency, sizeof *residency->tiles);
    residency->wanted.ids = per_tile(residency, sizeof(uint32_t));
    residency->prefetch.ids = per_tile(residency, sizeof(uint32_t));
    residency->resident.ids = per_tile(residency, sizeof(uint32_t));
    residency->loading.ids = per_tile(residency, sizeof(uint32_t));
    residency->admitted.ids = per_tile(residency, sizeof(uint32_t));
    residency->victims = per_tile(residency, sizeof(uint32_t));
    residency->candidates = per_tile(residency, sizeof *residency->candidates);
    residency->scores = per_tile(residency, sizeof *residency->scores);
    residency->ranked = per_tile(residency, sizeof *residency->ranked);
    if (residency->out_of_memory || !residency->releasing || !residency->tile_pages) {
        return SL_NO_MEMORY(error);
    }
    uint32_t *pages = residency->tile_pages;
    for (uint32_t tile = 0; tile < scene->info.tile_count; tile++) {
        residency->tiles[tile].pages = pages;
        pages += sl_tile_page_count(residency, tile);
    }
    return true;
}

void sl_residency_free(sl_residency *residency) {
    void *const arrays[] = {
        residency->releasing,   residency->tile_pages,   residency->tiles,
        residency->wanted.ids,  residency->prefetch.ids, residency->resident.ids,
        residency->loading.ids, residency->admitted.ids, residency->victims,
        residency->candidates,  residency->scores,       residency->ranked,
        residency->events};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        sl_memory_put(residency->memory, arrays[i]);
    }
    sl_pages_free(&residency->pages, residency->memory);
    sl_inbox_free(&residency->inbox);
}

void sl_residency_event(sl_residency *residency, sl_event_type type, uint32_t tile, uint64_t epoch,
                        const char *reason) {
    sl_event *events = sl_memory_grow(residency->memory, residency->events,
                                      residency->event_count + 1, sizeof *events);
    residency->out_of_memory |= !events;
    if (events) {
        residency->events = events;
        events[residency->event_count++] =
            (sl_event){type,  tile,  sl_scene_tile_bytes(residency->scene, tile), residency->frame,
                       epoch, reason};
    }
}

void sl_residency_release_lease(sl_residency *residency, uint32_t tile, sl_lease lease) {
    const sl_instance *adapter = residency->scene->adapter;
    sl_inbox_release(&residency->inbox, adapter->plugin->vtable, adapter->self, tile, lease);
}

void sl_residency_free_pages(sl_residency *residency, uint32_t tile) {
    for (uint32_t i = sl_tile_page_count(residency, tile); i-- > 0;) {
        sl_pages_give_back(&residency->pages, residency->tiles[tile].pages[i]);
    }
}

void sl_residency_want(sl_residency *residency, const sl_view *view, const sl_demand *demand,
                       uint64_t read_frame) {
    residency->view = view;
    residency->frame++;
    residency->read_frame = read_frame;
    residency->loading_ms = 0;
    residency->admitted.count = residency->event_count = residency->observed_count = 0;

    for (uint32_t i = 0; i < demand->count; i++) {
        sl_tile_state *state = &residency->tiles[demand->tiles[i]];
        if (state->wanted_frame == 0 || state->wanted_frame + 1 < residency->frame) {
            sl_residency_event(residency, SL_EVENT_WANTED, demand->tiles[i], view->epoch, NULL);
        }
        state->wanted_frame = residency->frame;
        state->wanted_s = view->time_s;
    }
    for (uint32_t i = 0; i < residency->wanted.count; i++) {
        const uint32_t tile = residency->wanted.ids[i];
        if (!sl_is_wanted(residency, tile)) {
            sl_residency_event(residency, SL_EVENT_LEFT, tile, view->epoch, NULL);
        }
    }
    memcpy(residency->wanted.ids, demand->tiles, demand->count * sizeof *demand->tiles);
    residency->wanted.count = demand->count;
}

/* Leaving out the tiles that are held is what makes prefetch give way before they do. */
uint64_t sl_residency_spare_bytes(const sl_residency *residency) {
    uint64_t taken = 0;
    for (uint32_t i = 0; i < residency->wanted.count; i++) {
        taken += sl_scene_tile_bytes(residency->scene, residency->wanted.ids[i]);
    }
    for (uint32_t i = 0; i < residency->resident.count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        const sl_hold hold = sl_hold_on(residency, tile);
        if (hold == SL_HOLD_REVISIT || hold == SL_HOLD_READ) {
            taken += sl_scene_tile_bytes(residency->scene, tile);
        }
    }
    return taken < residency->budget_bytes ? residency->budget_bytes - taken : 0;
}

void sl_residency_prefetch(sl_residency *residency, const uint32_t *tiles, uint32_t count,
                           uint64_t spare_bytes) {
    const uint32_t tile_count = residency->scene->info.tile_count;
    residency->prefetch.count = 0;
    residency->counters->invalid_prefetches += count > tile_count;
    for (uint32_t i = 0; i < count && i < tile_count; i++) {
        const uint32_t tile = tiles[i];
        if (tile >= tile_count) {
            residency->counters->invalid_prefetches++;
            continue;
        }
        const uint64_t bytes = sl_scene_tile_bytes(residency->scene, tile);
        const bool kept_anyway = residency->tiles[tile].presence == SL_RESIDENT &&
                                 sl_hold_on(residency, tile) != SL_HOLD_NONE;
        if (bytes == 0 || kept_anyway || sl_is_needed(residency, tile)) {
            continue;
        }
        if (bytes > spare_bytes) {
            break;
        }
        spare_bytes -= bytes;
        residency->tiles[tile].prefetch_frame = residency->frame;
        residency->prefetch.ids[residency->prefetch.count++] = tile;
    }
}

static bool may_request(const sl_residency *residency, uint32_t tile) {
    const sl_tile_state *state = &residency->tiles[tile];
    return state->presence == SL_ABSENT && state->failures < SL_LOAD_TRIES &&
           (state->failures == 0 || residency->view->time_s >= state->retry_s);
}

/* By how much `bytes` more would exceed the budget, once all that is on its way out has gone. */
static uint64_t shortfall(const sl_residency *residency, uint64_t bytes) {
    bytes += residency->ledger.resident_bytes;
    for (uint32_t i = 0; i < residency->loading.count; i++) {
        const uint32_t tile = residency->loading.ids[i];
        bytes += sl_is_needed(residency, tile) ? sl_scene_tile_bytes(residency->scene, tile) : 0;
    }
    return bytes > residency->budget_bytes ? bytes - residency->budget_bytes : 0;
}

/* Makes room for the list's absent tiles, and starts loading them in order while they fit. */
static void request(sl_residency *residency, const sl_tile_list *list, sl_hold strongest) {
    uint64_t absent_bytes = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t tile = list->ids[i];
        absent_bytes +=
            may_request(residency, tile) ? sl_scene_tile_bytes(residency->scene, tile) : 0;
    }
    if (absent_bytes == 0) {
        return;
    }
    sl_evict_bytes(residency, shortfall(residency, absent_bytes), strongest);
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t tile = list->ids[i];
        if (!may_request(residency, tile)) {
            continue;
        }
        const sl_pages *pages = &residency->pages;
        if (sl_ledger_total(&residency->ledger) + sl_scene_tile_bytes(residency->scene, tile) >
                residency->budget_bytes ||
            sl_tile_page_count(residency, tile) > pages->pool.page_limit - sl_pages_in_use(pages)) {
            break;
        }
        sl_load_start(residency, tile);
    }
    sl_loads_complete(residency);
}

static bool wanted_tile_is_late(const sl_residency *residency) {
    for (uint32_t i = 0; i < residency->wanted.count; i++) {
        const uint32_t tile = residency->wanted.ids[i];
        if (may_request(residency, tile)) {
            return true;
        }
    }
    return false;
}

/* Holds the ledger against what the pool and the adapter's port have really seen. */
static void audit(sl_residency *residency) {
    const uint64_t page_bytes = residency->scene->page_bytes;
    sl_counters *counters = residency->counters;
    uint64_t open_leases;
    sl_inbox_count(&residency->inbox, &open_leases, &counters->misused_leases);
    counters->peak_bytes = residency->pages.peak_count * page_bytes;
    counters->ledger_mismatches +=
        sl_ledger_total(&residency->ledger) != sl_pages_in_use(&residency->pages) * page_bytes;
}

void sl_residency_update(sl_residency *residency) {
    sl_evict_reclaim(residency);
    sl_loads_review(residency);
    sl_loads_complete(residency);
    request(residency, &residency->wanted, SL_HOLD_READ);
    if (!wanted_tile_is_late(residency)) {
        request(residency, &residency->prefetch, SL_HOLD_NONE);
    }
    sl_evict_notify(residency);
    audit(residency);
}

void sl_residency_close(sl_residency *residency) {
    sl_loads_abandon(residency);
    for (uint32_t i = 0; i < residency->resident.count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        sl_residency_release_lease(residency, tile, residency->tiles[tile].lease);
    }
    residency->resident.count = 0;
    audit(residency);
    sl_inbox_count(&residency->inbox, &residency->counters->leaked_leases,
                   &residency->counters->misused_leases);
}
