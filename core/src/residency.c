#include "residency.h"

const char *sl_event_name(sl_event_type type) {
    static const char *const names[SL_EVENT_TYPE_COUNT] = {
        "wanted",    "left",     "requested", "bridged", "prefetched",
        "cancelled", "admitted", "dropped",   "failed",  "evicted"};
    return names[type];
}

bool sl_residency_init(sl_residency *residency, const sl_settings *settings, sl_counters *counters,
                       sl_memory *memory, sl_error *error) {
    *residency = (sl_residency){settings, counters, memory};
    const uint32_t most = settings->link.most_parallel;
    residency->traffic = (sl_traffic){sl_memory_get(memory, most, sizeof(sl_transfer)), 0,
                                      -INFINITY, settings->link.parallel};
    return (sl_inbox_init(&residency->inbox, memory, most) && residency->traffic.transfers) ||
           SL_NO_MEMORY(error);
}

void sl_residency_free(sl_residency *residency) {
    sl_memory_put(residency->memory, residency->traffic.transfers);
    sl_memory_put(residency->memory, residency->events);
    sl_inbox_free(&residency->inbox);
}

/* Each has an element for every tile. */
#define TILE_ARRAYS(X)                                                                             \
    X(tiles)                                                                                       \
    X(wanted.ids)                                                                                  \
    X(bridges.ids)                                                                                 \
    X(prefetch.ids)                                                                                \
    X(resident.ids)                                                                                \
    X(is_resident) X(admitted.ids) X(drawn.ids) X(candidates) X(scores) X(ranked) X(victims)

bool sl_residency_attach(sl_residency *residency, const sl_scene *scene, sl_error *error) {
    residency->scene = scene;
    residency->tile_pages = sl_memory_get(residency->memory, scene->page_count, sizeof(uint32_t));
    residency->marks =
        sl_memory_get(residency->memory, howmany(scene->info.tile_count, 64), sizeof(uint64_t));
    bool ok = residency->tile_pages && residency->marks;
#define ALLOCATE(array)                                                                            \
    residency->array =                                                                             \
        sl_memory_get(residency->memory, scene->info.tile_count, sizeof *residency->array);        \
    ok = ok && residency->array;
    TILE_ARRAYS(ALLOCATE)
#undef ALLOCATE
    return (ok || SL_NO_MEMORY(error)) &&
           sl_pages_init(&residency->pages, scene, residency->budget_bytes, residency->memory,
                         error);
}

void sl_residency_detach(sl_residency *residency) {
    if (!residency->scene) {
        return;
    }
    sl_loads_abandon(residency);
    for (uint32_t i = 0; i < residency->resident.count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        sl_residency_release_lease(residency, tile, residency->tiles[tile].lease);
    }
    const sl_instance *instance = residency->scene->adapter;
    const sl_adapter *adapter = instance->plugin->vtable;
    if (adapter->forget) {
        adapter->forget(instance->self);
    }
    sl_residency_audit(residency);
    sl_inbox_count(&residency->inbox, &residency->counters->leaked_leases,
                   &residency->counters->misused_leases);
#define FREE(array) sl_memory_put(residency->memory, residency->array);
    TILE_ARRAYS(FREE)
    FREE(tile_pages)
    FREE(marks)
    FREE(releasing)
#undef FREE
    sl_pages_free(&residency->pages);
    for (uint32_t i = 0; i < residency->event_count; i++) {
        residency->events[i].of_earlier_scene = true;
    }
    /* The next scene's policy must not hear of this one's tiles. */
    residency->observed_count = residency->event_count;
    residency->in_force_bytes = residency->budget_bytes;
    const size_t kept = offsetof(sl_residency, scene);
    memset((char *)residency + kept, 0, sizeof *residency - kept);
}

void sl_residency_set_budget(sl_residency *residency, uint64_t budget_bytes) {
    const uint64_t used_bytes = sl_ledger_total(&residency->ledger);
    if (budget_bytes < residency->budget_bytes) {
        sl_pages_trim(&residency->pages);
    }
    residency->budget_bytes = budget_bytes;
    residency->in_force_bytes = MAX(used_bytes, budget_bytes);
    residency->counters->budget_bytes = MAX(residency->counters->budget_bytes, budget_bytes);
}

sl_event sl_event_make(const sl_residency *residency, sl_event_type type, uint32_t tile,
                       uint64_t epoch, const char *reason) {
    return (sl_event){type,  tile,   sl_scene_tile_bytes(residency->scene, tile), residency->frame,
                      epoch, reason, residency->tiles[tile].evicted_frame};
}

void sl_residency_event(sl_residency *residency, sl_event_type type, uint32_t tile, uint64_t epoch,
                        const char *reason) {
    sl_event *events = sl_memory_grow(residency->memory, residency->events,
                                      residency->event_count + 1, sizeof *events);
    const sl_event event = sl_event_make(residency, type, tile, epoch, reason);
    if (events) {
        residency->events = events;
        events[residency->event_count++] = event;
    } else {
        /* The report must do without it, but a policy that keeps queues cannot. */
        residency->out_of_memory = true;
        sl_evict_tell(residency, &event);
    }
}

void sl_residency_release_lease(sl_residency *residency, uint32_t tile, sl_lease lease) {
    const sl_instance *adapter = residency->scene->adapter;
    sl_inbox_release(&residency->inbox, adapter->plugin->vtable, adapter->self, tile, lease);
}

/* Puts a tile in another's place in `resident`, and that one in its own. */
static void move_resident(sl_residency *residency, uint32_t tile, uint32_t to) {
    uint32_t *ids = residency->resident.ids;
    const uint32_t from = residency->tiles[tile].resident_index;
    ids[from] = ids[to];
    residency->candidates[from] = residency->candidates[to];
    residency->tiles[ids[to]].resident_index = from;
    ids[to] = tile;
    residency->tiles[tile].resident_index = to;
}

sl_tile_state *sl_residency_warm(sl_residency *residency, uint32_t tile) {
    if (residency->is_resident[tile] &&
        residency->tiles[tile].resident_index >= residency->warm_count) {
        move_resident(residency, tile, residency->warm_count++);
    }
    return &residency->tiles[tile];
}

void sl_residency_cool(sl_residency *residency) {
    for (uint32_t i = residency->warm_count; i-- > 0;) {
        const uint32_t tile = residency->resident.ids[i];
        if (sl_hold_on(residency, tile) == SL_HOLD_NONE) {
            move_resident(residency, tile, --residency->warm_count);
            residency->candidates[residency->warm_count] = sl_as_candidate(residency, tile);
        }
    }
    residency->ranked_count = 0;
}

void sl_residency_set_resident(sl_residency *residency, uint32_t tile, bool resident) {
    sl_tile_state *state = &residency->tiles[tile];
    sl_tile_list *list = &residency->resident;
    const uint64_t bytes = sl_scene_tile_bytes(residency->scene, tile);
    residency->is_resident[tile] = resident;
    if (resident) {
        state->resident_index = list->count;
        list->ids[list->count++] = tile;
        sl_residency_warm(residency, tile);
        residency->ledger.resident_bytes += bytes;
    } else {
        if (state->resident_index < residency->warm_count) {
            move_resident(residency, tile, --residency->warm_count);
        }
        move_resident(residency, tile, --list->count);
        residency->ledger.resident_bytes -= bytes;
    }
    while (tile > 0) {
        tile = residency->scene->parents[tile];
        residency->tiles[tile].resident_below += resident ? 1 : UINT32_MAX;
    }
}

void sl_residency_free_pages(sl_residency *residency, uint32_t tile) {
    for (uint32_t i = sl_tile_page_count(residency, tile); i-- > 0;) {
        sl_pages_give_back(&residency->pages, sl_tile_pages(residency, tile)[i]);
    }
}

void sl_residency_sort(sl_residency *residency, sl_tile_list *tiles) {
    uint64_t *marks = residency->marks;
    for (uint32_t i = 0; i < tiles->count; i++) {
        marks[tiles->ids[i] / 64] |= (uint64_t)1 << tiles->ids[i] % 64;
    }
    tiles->count = 0;
    for (uint32_t word = 0; word < howmany(residency->scene->info.tile_count, 64); word++) {
        for (; marks[word]; marks[word] &= marks[word] - 1) {
            tiles->ids[tiles->count++] = 64 * word + (uint32_t)__builtin_ctzll(marks[word]);
        }
    }
}

bool sl_residency_list_pages(const sl_residency *residency, const sl_tile_list *tiles,
                             sl_array *pages, sl_error *error) {
    for (const uint32_t *tile = tiles->ids; tile < tiles->ids + tiles->count; tile++) {
        if (!residency->is_resident[*tile]) {
            continue;
        }
        const uint32_t count = sl_tile_page_count(residency, *tile);
        if (!sl_array_reserve(pages, residency->memory, (size_t)pages->count + count, error)) {
            return false;
        }
        memcpy(pages->items + pages->count, sl_tile_pages(residency, *tile),
               count * sizeof *pages->items);
        pages->count += count;
    }
    return true;
}

void sl_residency_audit(sl_residency *residency) {
    sl_pages *pages = &residency->pages;
    sl_counters *counters = residency->counters;
    const uint64_t page_bytes = residency->scene->page_bytes;
    const uint64_t peak_bytes = pages->peak_count * page_bytes;
    uint64_t open_leases;
    sl_inbox_count(&residency->inbox, &open_leases, &counters->misused_leases);
    counters->peak_bytes = MAX(counters->peak_bytes, peak_bytes);
    counters->over_budget_frames += peak_bytes > residency->in_force_bytes;
    counters->ledger_mismatches +=
        sl_ledger_total(&residency->ledger) != sl_pages_in_use(pages) * page_bytes;
    pages->peak_count = sl_pages_in_use(pages);
}
