/* What to draw: the wanted tiles, and where some are not there, what stands in for them. That is
 * finer resident tiles, if they cover all that the missing tile would, or else the
 * nearest resident ancestor. Either is drawn in place of everything else in its part of the tree.
 *
 * An ancestor can be far above. Once it has been on screen for a frame, what it waits for is loaded
 * first. Where that is many tiles, or one that has failed, a tile between is loaded instead,
 * as a bridge, and so on down. */
#include "residency.h"

/* A bridge is one more load, so it must stand for several. */
#define GAPS_WORTH_A_BRIDGE 5U

static bool cover(sl_residency *residency, uint32_t id);

static bool is_visible(const sl_residency *residency, uint32_t id) {
    /* Selection has tested most of them. */
    return (sl_is_wanted(residency, id) && !residency->scene->is_base[id]) ||
           sl_is_refined(residency->demand, id) ||
           sl_view_sees(residency->view, &residency->scene->info.tiles[id].bounds);
}

static bool cover_children(sl_residency *residency, uint32_t id) {
    const sl_tile *tile = &residency->scene->info.tiles[id];
    bool whole = true;
    uint32_t gaps = 0;
    for (uint32_t child = tile->first_child; child < tile->first_child + tile->child_count;
         child++) {
        if (is_visible(residency, child)) {
            whole &= cover(residency, child);
            gaps += residency->tiles[child].gaps;
        }
    }
    residency->tiles[id].gaps = gaps < GAPS_WORTH_A_BRIDGE ? gaps : GAPS_WORTH_A_BRIDGE;
    return whole;
}

/* Appends what is drawn for a visible tile. False if that leaves a hole. */
static bool cover(sl_residency *residency, uint32_t id) {
    const sl_tile *tile = &residency->scene->info.tiles[id];
    sl_tile_state *state = &residency->tiles[id];
    sl_tile_list *drawn = &residency->drawn;
    const uint32_t before = drawn->count;
    const bool is_resident = residency->is_resident[id];
    const bool is_replaced = tile->splat_count == 0 || sl_is_refined(residency->demand, id);
    if ((is_replaced || (!is_resident && state->resident_below > 0)) &&
        cover_children(residency, id)) {
        return true;
    }
    if (is_replaced && !is_resident) {
        return false;
    }
    drawn->count = before;
    if (is_resident) {
        drawn->ids[drawn->count++] = id;
        /* It is held even if an ancestor hides it for now: it is part of the way back. */
        sl_residency_warm(residency, id)->stand_in_frame = residency->frame;
    }
    /* A late tile whose centres are all outside the view at most frays its edge, which is far less
     * of a loss than an ancestor in place of everything else. */
    const bool whole = is_resident || !(sl_is_lost(residency, id) ||
                                        sl_view_sees_centres(residency->view, &tile->bounds));
    state->gaps = whole ? 0 : state->failures > 0 ? GAPS_WORTH_A_BRIDGE : 1;
    return whole;
}

static void find_drawn(sl_residency *residency) {
    const sl_demand *demand = residency->demand;
    bool all_there = true;
    residency->drawn.count = 0;
    for (uint32_t i = 0; i < demand->count; i++) {
        const uint32_t id = demand->tiles[i];
        /* Of the coarsest level, tiles are wanted that are replaced or out of view. */
        const bool shows = !residency->scene->is_base[id] ||
                           (!sl_is_refined(demand, id) && is_visible(residency, id));
        if (shows && residency->is_resident[id]) {
            residency->drawn.ids[residency->drawn.count++] = id;
        }
        all_there &= !shows || residency->is_resident[id];
    }
    residency->is_waiting = !all_there;
    residency->has_hole = !all_there || !demand->covers_view;
    if (!all_there && sl_pins_base(residency)) {
        residency->drawn.count = 0;
        residency->has_hole = !cover(residency, 0);
    }
}

/* Whether a bridge further down would stand for all of a tile's gaps. */
static bool has_nearer_bridge(const sl_residency *residency, uint32_t id) {
    const sl_tile *tile = &residency->scene->info.tiles[id];
    uint32_t with_gaps = 0;
    bool can_bridge = false;
    for (uint32_t child = tile->first_child; child < tile->first_child + tile->child_count;
         child++) {
        if (is_visible(residency, child) && residency->tiles[child].gaps > 0) {
            with_gaps++;
            can_bridge =
                sl_is_refined(residency->demand, child) && residency->tiles[child].failures == 0;
        }
    }
    return with_gaps == 1 && can_bridge;
}

/* Lists what must be there before a stand-in can go, and returns what it adds to the bytes wanted.
 */
static uint64_t list_bridges(sl_residency *residency, uint32_t id) {
    const sl_tile *tiles = residency->scene->info.tiles;
    uint64_t bytes = 0;
    for (uint32_t child = tiles[id].first_child;
         child < tiles[id].first_child + tiles[id].child_count; child++) {
        const uint32_t gaps = is_visible(residency, child) ? residency->tiles[child].gaps : 0;
        const bool can_load = tiles[child].splat_count > 0 && !sl_is_lost(residency, child);
        if (gaps > 0 && can_load &&
            (sl_is_wanted(residency, child) ||
             (gaps >= GAPS_WORTH_A_BRIDGE && !has_nearer_bridge(residency, child)))) {
            residency->bridges.ids[residency->bridges.count++] = child;
            bytes +=
                sl_is_wanted(residency, child) ? 0 : sl_scene_tile_bytes(residency->scene, child);
        } else if (gaps > 0 && !sl_is_wanted(residency, child)) {
            bytes += list_bridges(residency, child);
        }
    }
    return bytes;
}

/* Those of the wanted tiles and the stand-ins. */
static uint64_t bytes_in_use(const sl_residency *residency) {
    uint64_t bytes = residency->claimed_bytes;
    for (uint32_t i = 0; i < residency->warm_count; i++) {
        const uint32_t tile = residency->resident.ids[i];
        if (!sl_is_wanted(residency, tile) &&
            residency->tiles[tile].stand_in_frame == residency->frame) {
            bytes += sl_scene_tile_bytes(residency->scene, tile);
        }
    }
    return bytes;
}

/* Bridges take only what the wanted tiles and the stand-ins leave, so they can block neither. */
void sl_cover_plan(sl_residency *residency) {
    sl_tile_list *bridges = &residency->bridges;
    bridges->count = 0;
    find_drawn(residency);
    if (!residency->is_waiting) {
        return;
    }
    uint64_t bytes = bytes_in_use(residency);
    for (uint32_t i = 0; i < residency->drawn.count; i++) {
        const uint32_t id = residency->drawn.ids[i];
        if (sl_is_refined(residency->demand, id) &&
            residency->tiles[id].drawn_frame + 1 == residency->frame) {
            const uint32_t before = bridges->count;
            const uint64_t more = list_bridges(residency, id);
            const bool affordable = bytes + more <= residency->budget_bytes;
            bytes += affordable ? more : 0;
            bridges->count = affordable ? bridges->count : before;
        }
    }
    for (uint32_t i = 0; i < bridges->count; i++) {
        residency->tiles[bridges->ids[i]].bridge_frame = residency->frame;
    }
}

void sl_cover_draw(sl_residency *residency) {
    /* If all that shows was there, it still is. */
    if (residency->is_waiting) {
        find_drawn(residency);
    }
    for (uint32_t i = 0; i < residency->drawn.count; i++) {
        sl_tile_state *state = &residency->tiles[residency->drawn.ids[i]];
        state->drawn_frame = state->listed_frame = residency->frame;
        sl_keep_for_revisit(residency, residency->drawn.ids[i]);
    }
}

static void add_margin(sl_residency *residency, const sl_view *padded, uint32_t id) {
    const sl_tile *tile = &residency->scene->info.tiles[id];
    const sl_tile_state *state = &residency->tiles[id];
    const bool is_resident = residency->is_resident[id];
    if (state->drawn_frame == residency->frame || (!is_resident && state->resident_below == 0) ||
        !sl_view_sees(padded, &tile->bounds)) {
        return;
    }
    if (is_resident && !is_visible(residency, id)) {
        residency->drawn.ids[residency->drawn.count++] = id;
        sl_residency_warm(residency, id)->listed_frame = residency->frame;
        return;
    }
    for (uint32_t child = 0; child < tile->child_count; child++) {
        add_margin(residency, padded, tile->first_child + child);
    }
}

void sl_cover_margin(sl_residency *residency, const sl_view *padded) {
    add_margin(residency, padded, 0);
}
