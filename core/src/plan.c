/* A frame's decisions on what to load and what to give up. */
#include "residency.h"

/* Events from between two frames are reported with the second. */
static void drop_reported_events(sl_residency *residency) {
    const uint32_t reported = residency->reported_count;
    if (reported > 0) {
        residency->event_count -= reported;
        residency->observed_count -= reported;
        memmove(residency->events, residency->events + reported,
                residency->event_count * sizeof(sl_event));
    }
    residency->reported_count = 0;
}

/* Leaving out every tile that is held is what makes prefetch give way before any of them. */
static void count_held(sl_residency *residency) {
    residency->held_bytes = residency->claimed_bytes;
    residency->revisit_bytes = 0;
    for (uint32_t i = 0; i < residency->bridges.count; i++) {
        const uint32_t tile = residency->bridges.ids[i];
        residency->held_bytes +=
            sl_is_wanted(residency, tile) ? 0 : sl_scene_tile_bytes(residency->scene, tile);
    }
    for (uint32_t i = 0; i < residency->warm_count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        const sl_hold hold = sl_hold_on(residency, tile);
        if (hold != SL_HOLD_NONE && hold != SL_HOLD_NEEDED) {
            *(hold == SL_HOLD_REVISIT ? &residency->revisit_bytes : &residency->held_bytes) +=
                sl_scene_tile_bytes(residency->scene, tile);
        }
    }
}

void sl_plan_want(sl_residency *residency, const sl_view *view, uint64_t read_frame) {
    const sl_demand *demand = residency->demand;
    drop_reported_events(residency);
    residency->view = view;
    residency->frame++;
    residency->read_frame = read_frame;
    residency->loading_ms = 0;
    residency->claimed_bytes = 0;
    residency->admitted.count = residency->prefetch.count = 0;
    sl_evict_watch(residency);

    for (uint32_t i = 0; i < demand->count; i++) {
        sl_tile_state *state = &residency->tiles[demand->tiles[i]];
        if (state->wanted_frame == 0 || state->wanted_frame + 1 < residency->frame) {
            sl_residency_warm(residency, demand->tiles[i]);
            sl_residency_event(residency, SL_EVENT_WANTED, demand->tiles[i], view->epoch, NULL);
            /* An outage should not lose a tile for good: coming back to it earns new tries. */
            if (sl_is_lost(residency, demand->tiles[i]) && view->time_s >= state->retry_s) {
                state->failures = 0;
            }
        }
        if (!sl_is_lost(residency, demand->tiles[i]) ||
            residency->scene->is_base[demand->tiles[i]]) {
            residency->claimed_bytes += sl_scene_tile_bytes(residency->scene, demand->tiles[i]);
        }
        state->wanted_frame = residency->frame;
        sl_keep_for_revisit(residency, demand->tiles[i]);
    }
    for (uint32_t i = 0; i < residency->wanted.count; i++) {
        const uint32_t tile = residency->wanted.ids[i];
        if (!sl_is_wanted(residency, tile)) {
            sl_residency_event(residency, SL_EVENT_LEFT, tile, view->epoch, NULL);
        }
    }
    memcpy(residency->wanted.ids, demand->tiles, demand->count * sizeof *demand->tiles);
    residency->wanted.count = demand->count;
    sl_cover_plan(residency);
    count_held(residency);
}

uint64_t sl_plan_spare_bytes(const sl_residency *residency, bool urgent) {
    const uint64_t taken = residency->held_bytes + (urgent ? 0 : residency->revisit_bytes);
    return taken < residency->budget_bytes ? residency->budget_bytes - taken : 0;
}

static void add_prefetch(sl_residency *residency, const uint32_t *tiles, uint32_t count,
                         bool urgent) {
    for (const uint32_t *tile = tiles; tile < tiles + count; tile++) {
        if (*tile >= residency->scene->info.tile_count) {
            residency->counters->invalid_prefetches++;
            continue;
        }
        const bool is_needed = sl_is_needed(residency, *tile);
        const sl_hold hold =
            residency->is_resident[*tile] ? sl_hold_on(residency, *tile) : SL_HOLD_NONE;
        /* Urgency brings even a wanted tile forward, at no cost. */
        if (hold > (urgent ? SL_HOLD_REVISIT : SL_HOLD_NONE) || (is_needed && !urgent) ||
            residency->tiles[*tile].prefetch_frame == residency->frame ||
            sl_tile_page_count(residency, *tile) == 0) {
            continue;
        }
        const uint64_t bytes = is_needed ? 0 : sl_scene_tile_bytes(residency->scene, *tile);
        if (bytes > sl_plan_spare_bytes(residency, urgent)) {
            break;
        }
        residency->held_bytes += bytes;
        residency->revisit_bytes -= hold == SL_HOLD_REVISIT ? bytes : 0;
        sl_residency_warm(residency, *tile)->prefetch_frame = residency->frame;
        if (urgent) {
            sl_keep_for_revisit(residency, *tile);
        }
        residency->prefetch.ids[residency->prefetch.count++] = *tile;
    }
}

void sl_plan_prefetch(sl_residency *residency, const uint32_t *tiles, uint32_t count,
                      uint32_t urgent_count) {
    const uint32_t tile_count = residency->scene->info.tile_count;
    residency->counters->invalid_prefetches += count > tile_count;
    count = MIN(count, tile_count);
    urgent_count = MIN(urgent_count, count);
    add_prefetch(residency, tiles, urgent_count, true);
    residency->urgent_count = residency->prefetch.count;
    add_prefetch(residency, tiles + urgent_count, count - urgent_count, false);
}

static bool may_request(const sl_residency *residency, uint32_t tile) {
    const sl_tile_state *state = &residency->tiles[tile];
    /* The coarsest level never leaves the demand to earn new tries, so its tries have no limit. */
    return !residency->is_resident[tile] && !state->is_loading &&
           (!sl_is_lost(residency, tile) ||
            (residency->scene->has_levels && residency->scene->is_base[tile])) &&
           (state->failures == 0 || residency->view->time_s >= state->retry_s);
}

/* Evicts until `bytes` more would fit, once all that is on its way out has gone. */
static void make_room(sl_residency *residency, uint64_t bytes, sl_hold strongest) {
    bytes += residency->ledger.resident_bytes;
    for (uint32_t i = 0; i < residency->traffic.count; i++) {
        const uint32_t tile = residency->traffic.transfers[i].tile;
        bytes += sl_is_needed(residency, tile) ? sl_scene_tile_bytes(residency->scene, tile) : 0;
    }
    if (bytes > residency->budget_bytes) {
        sl_evict_bytes(residency, bytes - residency->budget_bytes, strongest);
    }
}

static bool fits(const sl_residency *residency, uint32_t tile) {
    const sl_pages *pages = &residency->pages;
    return sl_ledger_total(&residency->ledger) + sl_scene_tile_bytes(residency->scene, tile) <=
               residency->budget_bytes &&
           sl_tile_page_count(residency, tile) <= pages->pool.page_limit - sl_pages_in_use(pages);
}

/* Starts the list's absent tiles in order, with at most `parallel` loads under way. Returns false
 * if one of them has to wait. */
static bool request(sl_residency *residency, const sl_tile_list *list, uint32_t parallel,
                    sl_hold strongest) {
    for (uint32_t next = 0; next < list->count;) {
        uint64_t bytes = 0;
        uint32_t end = next;
        for (uint32_t loads = residency->traffic.count; end < list->count; end++) {
            if (may_request(residency, list->ids[end])) {
                if (loads++ >= parallel) {
                    break;
                }
                bytes += sl_scene_tile_bytes(residency->scene, list->ids[end]);
            }
        }
        if (bytes == 0) {
            return end == list->count;
        }
        make_room(residency, bytes, strongest);
        for (; next < end &&
               (!may_request(residency, list->ids[next]) || fits(residency, list->ids[next]));
             next++) {
            if (may_request(residency, list->ids[next])) {
                sl_load_start(residency, list->ids[next]);
            }
        }
        sl_loads_complete(residency);
        if (next < end) {
            return false;
        }
    }
    return true;
}

static void request_all(sl_residency *residency) {
    const uint32_t parallel = residency->traffic.parallel;
    const bool has_base = sl_pins_base(residency);
    const sl_tile_list base = {residency->wanted.ids, has_base ? residency->scene->base_count : 0};
    const sl_tile_list urgent = {residency->prefetch.ids, residency->urgent_count};
    /* Until the coarsest level is there the picture can have holes, so nothing may overtake it. */
    const bool base_is_under_way = request(residency, &base, parallel, SL_HOLD_READ);
    if (base_is_under_way) {
        request(residency, &urgent, parallel, SL_HOLD_REVISIT);
    }
    if (base_is_under_way && request(residency, &residency->bridges, parallel, SL_HOLD_READ) &&
        request(residency, &residency->wanted, parallel, SL_HOLD_READ)) {
        /* The other half stays free for what the next frame wants. */
        request(residency, &residency->prefetch, (parallel + 1) / 2, SL_HOLD_NONE);
    } else if (residency->traffic.count == 0 && residency->admitted.count == 0 &&
               residency->ledger.releasing_bytes == 0) {
        /* Nothing will change by waiting: the stand-ins hold the room of what they wait for. */
        request(residency, &residency->wanted, parallel, SL_HOLD_STAND_IN);
    }
}

/* A smaller budget comes into force as fast as the pool can follow. */
static void settle_budget(sl_residency *residency) {
    sl_residency_audit(residency);
    if (residency->paused || residency->in_force_bytes > residency->budget_bytes) {
        sl_pages_trim(&residency->pages);
    }
    sl_residency_set_budget(residency, residency->budget_bytes);
}

void sl_plan_update(sl_residency *residency) {
    sl_residency_cool(residency);
    sl_evict_reclaim(residency);
    sl_loads_review(residency);
    make_room(residency, 0, SL_HOLD_STAND_IN);
    sl_loads_complete(residency);
    sl_link_pace(&residency->settings->link, &residency->traffic);
    request_all(residency);
    sl_cover_draw(residency);
    if (residency->paused) {
        sl_evict_off_screen(residency);
    }
    sl_evict_notify(residency);
    settle_budget(residency);
}

void sl_plan_pause(sl_residency *residency, uint64_t read_frame) {
    residency->paused = true;
    if (!residency->view) {
        return;
    }
    for (; residency->prefetch.count > 0; residency->prefetch.count--) {
        residency->tiles[residency->prefetch.ids[residency->prefetch.count - 1]].prefetch_frame = 0;
    }
    residency->read_frame = read_frame;
    sl_evict_reclaim(residency);
    sl_loads_review(residency);
    sl_evict_off_screen(residency);
    settle_budget(residency);
}
