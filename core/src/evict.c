/* Asking the eviction plugin for victims, checking them, and giving their pages back. */
#include "residency.h"

#include "instance.h"

bool sl_evict_begin(const sl_scene *scene, const sl_instance *eviction, sl_error *error) {
    const sl_eviction *policy = eviction->plugin->vtable;
    const sl_eviction_scene told = {scene->info.tiles, scene->parents, scene->info.tile_count,
                                    scene->page_bytes};
    return !policy->begin || policy->begin(eviction->self, &told, sl_unexplained(error)) ||
           sl_instance_blame(eviction, error);
}

void sl_evict_watch(sl_residency *residency) {
    const sl_eviction *policy = residency->eviction->plugin->vtable;
    if (policy->watch) {
        sl_evict_notify(residency);
        policy->watch(residency->eviction->self, residency->view);
    }
}

void sl_evict_notify(sl_residency *residency) {
    const sl_eviction *policy = residency->eviction->plugin->vtable;
    if (policy->observe && residency->event_count > residency->observed_count) {
        policy->observe(residency->eviction->self, residency->events + residency->observed_count,
                        residency->event_count - residency->observed_count);
    }
    residency->observed_count = residency->event_count;
}

void sl_evict_tell(sl_residency *residency, const sl_event *event) {
    const sl_eviction *policy = residency->eviction->plugin->vtable;
    sl_evict_notify(residency);
    if (policy->observe) {
        policy->observe(residency->eviction->self, event, 1);
    }
}

void sl_evict_introduce(sl_residency *residency) {
    const sl_tile_list *const lists[] = {&residency->wanted, &residency->resident};
    residency->observed_count = residency->event_count;
    for (uint32_t which = 0; which < 2; which++) {
        for (uint32_t i = 0; i < lists[which]->count; i++) {
            const sl_event event =
                sl_event_make(residency, which ? SL_EVENT_ADMITTED : SL_EVENT_WANTED,
                              lists[which]->ids[i], residency->view->epoch, NULL);
            sl_evict_tell(residency, &event);
        }
    }
}

void sl_evict_reclaim(sl_residency *residency) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < residency->releasing_count; i++) {
        if (sl_is_still_read(residency, residency->releasing[i].listed_frame)) {
            residency->releasing[kept++] = residency->releasing[i];
        } else {
            sl_pages_give_back(&residency->pages, residency->releasing[i].page);
            residency->ledger.releasing_bytes -= residency->scene->page_bytes;
        }
    }
    residency->releasing_count = kept;
}

static bool hold_pages(sl_residency *residency, uint32_t tile) {
    const uint32_t count = sl_tile_page_count(residency, tile);
    sl_releasing_page *pages =
        sl_memory_grow(residency->memory, residency->releasing,
                       (size_t)residency->releasing_count + count, sizeof *pages);
    if (!pages) {
        residency->out_of_memory = true;
        return false;
    }
    residency->releasing = pages;
    for (uint32_t i = 0; i < count; i++) {
        pages[residency->releasing_count++] = (sl_releasing_page){
            sl_tile_pages(residency, tile)[i], residency->tiles[tile].listed_frame};
    }
    residency->ledger.releasing_bytes += sl_scene_tile_bytes(residency->scene, tile);
    return true;
}

static void evict(sl_residency *residency, uint32_t tile, const char *reason) {
    sl_tile_state *state = &residency->tiles[tile];
    if (!sl_is_still_read(residency, state->listed_frame)) {
        sl_residency_free_pages(residency, tile);
    } else if (!hold_pages(residency, tile)) {
        return;
    }
    sl_residency_set_resident(residency, tile, false);
    state->evicted_frame = residency->frame;
    sl_residency_release_lease(residency, tile, state->lease);
    residency->counters->evicted++;
    sl_residency_event(residency, SL_EVENT_EVICTED, tile, residency->view->epoch, reason);
}

void sl_evict_off_screen(sl_residency *residency) {
    for (uint32_t i = residency->resident.count; i-- > 0;) {
        const uint32_t tile = residency->resident.ids[i];
        const bool on_the_way =
            residency->is_waiting && sl_hold_on(residency, tile) >= SL_HOLD_STAND_IN;
        if (!sl_is_wanted(residency, tile) && !on_the_way &&
            residency->tiles[tile].drawn_frame != residency->frame) {
            evict(residency, tile, "pause");
        }
    }
}

static bool goes_first(sl_ranked a, sl_ranked b) {
    return a.score != b.score ? a.score > b.score : a.tile < b.tile;
}

/* Puts `item` in its place at or below `at`, in a heap with the first to go on top. */
static void sift(sl_ranked *heap, uint32_t count, uint32_t at, sl_ranked item) {
    for (uint32_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && goes_first(heap[child + 1], heap[child]);
        if (!goes_first(heap[child], item)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = item;
}

static void rank(sl_residency *residency, const sl_eviction_request *request) {
    const sl_eviction *policy = residency->eviction->plugin->vtable;
    policy->score(residency->eviction->self, request, residency->scores);
    residency->ranked_count = request->candidate_count;
    for (uint32_t i = request->candidate_count; i-- > 0;) {
        const bool is_nan = isnan(residency->scores[i]);
        residency->counters->invalid_victims += is_nan;
        sift(residency->ranked, request->candidate_count, i,
             (sl_ranked){is_nan ? 0 : residency->scores[i], request->candidates[i].tile});
    }
}

static uint32_t ask_policy(sl_residency *residency, const sl_eviction_request *request,
                           sl_hold hold) {
    const sl_eviction *policy = residency->eviction->plugin->vtable;
    const uint32_t count = request->candidate_count;
    sl_evict_notify(residency);
    if (policy->choose) {
        const uint32_t named =
            policy->choose(residency->eviction->self, request, residency->victims);
        residency->counters->invalid_victims += named > count;
        return MIN(named, count);
    }
    /* Loads start in many small batches, and one ranking serves all of a frame's. */
    if (hold != SL_HOLD_NONE || residency->ranked_count != count) {
        rank(residency, request);
    }
    sl_ranked *heap = residency->ranked;
    uint32_t named = 0;
    for (uint64_t bytes = 0; bytes < request->needed_bytes;) {
        bytes += sl_scene_tile_bytes(residency->scene, heap->tile);
        residency->victims[named++] = heap->tile;
        sift(heap, count - named, 0, heap[count - named]);
    }
    residency->ranked_count = hold == SL_HOLD_NONE ? count - named : 0;
    return named;
}

static bool is_candidate(const sl_residency *residency, uint32_t tile, sl_hold hold) {
    return residency->is_resident[tile] && sl_hold_on(residency, tile) == hold;
}

/* The cold ones stand ready, and others are gathered in front of them. */
static void find_candidates(sl_residency *residency, sl_hold hold, sl_eviction_request *request) {
    const uint32_t warm_count = residency->warm_count;
    request->candidates = residency->candidates + (hold == SL_HOLD_NONE ? warm_count : 0);
    request->candidate_count = hold == SL_HOLD_NONE ? residency->resident.count - warm_count : 0;
    for (uint32_t i = 0; hold != SL_HOLD_NONE && i < warm_count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        if (is_candidate(residency, tile, hold)) {
            residency->candidates[request->candidate_count++] = sl_as_candidate(residency, tile);
        }
    }
}

/* Returns the bytes freed. */
static uint64_t evict_among(sl_residency *residency, uint64_t needed_bytes, sl_hold hold) {
    const sl_scene *scene = residency->scene;
    sl_eviction_request request = {.view = residency->view,
                                   .tiles = scene->info.tiles,
                                   .tile_count = scene->info.tile_count,
                                   .frame = residency->frame,
                                   .budget_bytes = residency->budget_bytes,
                                   .detail_px = residency->demand->detail_px};
    find_candidates(residency, hold, &request);
    for (uint32_t i = 0; i < request.candidate_count && request.needed_bytes < needed_bytes; i++) {
        request.needed_bytes =
            MIN(needed_bytes, request.needed_bytes + request.candidates[i].bytes);
    }
    const uint32_t named = request.candidate_count > 0 ? ask_policy(residency, &request, hold) : 0;

    uint64_t freed = 0;
    for (uint32_t i = 0; i < named && freed < request.needed_bytes; i++) {
        const uint32_t tile = residency->victims[i];
        if (tile < request.tile_count &&
            (sl_is_wanted(residency, tile) ||
             (hold < SL_HOLD_STAND_IN && sl_hold_on(residency, tile) == SL_HOLD_STAND_IN))) {
            residency->counters->pinned_evictions++;
        } else if (tile >= request.tile_count || !is_candidate(residency, tile, hold)) {
            residency->counters->invalid_victims++;
        } else {
            evict(residency, tile, residency->eviction->plugin->name);
            freed += sl_scene_tile_bytes(scene, tile);
        }
    }
    residency->counters->eviction_shortfalls += freed < request.needed_bytes;
    return freed;
}

void sl_evict_bytes(sl_residency *residency, uint64_t needed_bytes, sl_hold strongest) {
    uint64_t freed = 0;
    for (sl_hold hold = SL_HOLD_NONE; hold <= strongest && freed < needed_bytes; hold++) {
        freed += evict_among(residency, needed_bytes - freed, hold);
    }
}
