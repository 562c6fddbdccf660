/* One missing tile puts its nearest resident ancestor on screen, in place of everything below that.
 * So tiles are named in the order that frees the most of the screen soonest: the largest first,
 * siblings together, and before each whatever lets its ancestors give way. */
#include "naming.h"

#include "base/compare.h"
#include "base/rough_sort.h"

#include <cglm/cglm.h>
#include <stdlib.h>

/* A tile in place of its gaps is one more load, so it must stand for several. */
enum { GAPS_WORTH_A_COVER = 6 };

/* Only the first few can start loading in a frame, and only they may take the room of others. */
enum { URGENT_TILES = 24 };

static void name(sl_naming *self, uint32_t id) {
    if (self->marks[id].named != self->call) {
        self->marks[id].named = self->call;
        self->tiles[self->count++] = id;
    }
}

/* Its error as the eye sees it on average, which stays finite when the eye is inside. */
static float coarseness(const sl_view *view, const sl_tile *tile) {
    const float size = glm_vec3_distance((float *)tile->bounds.min, (float *)tile->bounds.max);
    return tile->child_count > 0
               ? tile->error / (size + 1e-10F) * sl_view_spread(view, &tile->bounds)
               : 0;
}

/* Adds `count` tiles from `first` to the keys, looking through empty ones. Returns their bytes. */
static uint64_t list_tiles(sl_naming *self, uint32_t first, uint32_t count) {
    uint64_t bytes = 0;
    for (uint32_t id = first; id < first + count; id++) {
        const sl_tile *tile = &self->request->tiles[id];
        if (tile->splat_count == 0) {
            bytes += list_tiles(self, tile->first_child, tile->child_count);
            continue;
        }
        self->keys[self->key_count++] = sl_key_of(coarseness(self->request->views, tile), id);
        bytes += sl_tile_bytes(tile, self->request->page_bytes);
    }
    return bytes;
}

void sl_name_surround(sl_naming *naming, uint64_t bytes) {
    enum { MOST_TILES = 128 };
    sl_naming *self = naming;
    const sl_prefetch_request *request = self->request;
    /* The coarsest level is pinned, so it costs nothing. */
    self->key_count = 0;
    (void)list_tiles(self, 0, 1);
    uint32_t base_count = self->key_count;
    for (uint64_t taken = 0; self->key_count > 0 && self->key_count - base_count < MOST_TILES;) {
        uint32_t worst = 0;
        for (uint32_t i = 1; i < self->key_count; i++) {
            worst = self->keys[i] > self->keys[worst] ? i : worst;
        }
        const sl_tile *tile = &request->tiles[(uint32_t)self->keys[worst]];
        const uint32_t before = self->key_count;
        taken += list_tiles(self, tile->first_child, tile->child_count);
        taken -= worst < base_count ? 0 : sl_tile_bytes(tile, request->page_bytes);
        if (self->key_count == before || taken > bytes ||
            sl_error_px(request->views, tile) <= request->detail_px) {
            self->key_count = before;
            break;
        }
        const uint32_t hole = worst < base_count ? --base_count : worst;
        self->keys[worst] = self->keys[hole];
        self->keys[hole] = self->keys[--self->key_count];
    }
    for (uint32_t i = base_count; i < self->key_count; i++) {
        name(self, (uint32_t)self->keys[i]);
    }
    self->key_count = 0;
}

void sl_note_demand(sl_naming *naming, const sl_view *view, const uint32_t *tiles, uint32_t count,
                    float weight) {
    sl_naming *self = naming;
    for (const uint32_t *id = tiles; count > 0; id++, count--) {
        sl_mark *mark = &self->marks[*id];
        const bool is_missing = !self->request->is_resident[*id];
        /* Nothing waits for a tile that only frays the edge of the view. */
        if (is_missing && !sl_view_sees_centres(view, &self->request->tiles[*id].bounds)) {
            continue;
        }
        if (mark->needed != self->call) {
            mark->needed = self->call;
            mark->weight = 0;
            self->keys[is_missing ? self->key_count++
                                  : self->request->tile_count - ++self->there_count] = *id;
        }
        mark->weight += weight;
        for (uint32_t up = *id; self->marks[up].on_a_way != self->call;
             up = self->request->parents[up]) {
            self->marks[up].on_a_way = self->call;
        }
    }
}

static uint32_t count_gaps(sl_naming *self, uint32_t id) {
    const sl_tile *tile = &self->request->tiles[id];
    uint32_t count = 0;
    bool leads_on = false;
    for (uint32_t child = tile->first_child; child < tile->first_child + tile->child_count;
         child++) {
        if (self->marks[child].on_a_way == self->call) {
            leads_on = true;
            count += count_gaps(self, child);
        }
    }
    sl_mark *mark = &self->marks[id];
    mark->gap_count = self->request->is_resident[id] || mark->named == self->call ? 0
                      : leads_on                                                  ? count
                                                                                  : 1;
    return mark->gap_count;
}

/* Names the gaps at or below a tile, or where they are many, one tile that covers them. */
static void close_gaps(sl_naming *self, uint32_t id) {
    const sl_tile *tile = &self->request->tiles[id];
    const sl_mark *mark = &self->marks[id];
    if (mark->on_a_way != self->call || mark->gap_count == 0) {
        return;
    }
    if (tile->splat_count > 0 &&
        (mark->needed == self->call || mark->gap_count >= GAPS_WORTH_A_COVER)) {
        name(self, id);
        return;
    }
    for (uint32_t i = 0; i < tile->child_count; i++) {
        close_gaps(self, tile->first_child + i);
    }
}

static bool has_splats_above(const sl_prefetch_request *request, uint32_t id) {
    return id > 0 && (request->tiles[request->parents[id]].splat_count > 0 ||
                      has_splats_above(request, request->parents[id]));
}

/* A tile that replaces others shows only once its siblings, and those of each ancestor, have no
 * gaps. */
static void open_way(sl_naming *self, uint32_t id) {
    if (self->marks[id].opened == self->call || !has_splats_above(self->request, id)) {
        return;
    }
    self->marks[id].opened = self->call;
    open_way(self, self->request->parents[id]);
    const sl_tile *parent = &self->request->tiles[self->request->parents[id]];
    for (uint32_t sibling = parent->first_child;
         sibling < parent->first_child + parent->child_count; sibling++) {
        if (sibling != id || self->marks[id].gap_count >= GAPS_WORTH_A_COVER) {
            close_gaps(self, sibling);
        }
    }
}

static float spread_of(const sl_naming *self, uint32_t id) {
    return sl_view_spread(self->request->views, &self->request->tiles[id].bounds);
}

static float gain_of(const sl_naming *self, uint32_t id) {
    return spread_of(self, self->request->parents[id]) * sqrtf(sqrtf(spread_of(self, id))) *
           self->marks[id].weight;
}

/* Tiles that arrive in one transfer go together, for what they gain between them. */
static void rank_missing(sl_naming *self) {
    uint64_t *keys = self->keys;
    if (self->has_groups) {
        for (uint32_t i = 0; i < self->key_count; i++) {
            keys[i] |= (uint64_t)self->request->tiles[keys[i]].source_group << 32;
        }
        qsort(keys, self->key_count, sizeof *keys, sl_compare_u64);
    }
    for (uint32_t first = 0, end = 0; first < self->key_count;) {
        float gain = 0;
        do {
            gain += gain_of(self, (uint32_t)keys[end++]);
        } while (end < self->key_count && keys[end] >> 32 == keys[first] >> 32 && keys[end] >> 32);
        for (; first < end; first++) {
            keys[first] = sl_key_of(1 / gain, (uint32_t)keys[first]);
        }
    }
    sl_sort_roughly(keys, self->key_count, keys + self->request->tile_count);
}

uint32_t sl_name_needed(sl_naming *naming) {
    sl_naming *self = naming;
    if (self->key_count > 0) {
        count_gaps(self, 0);
    }
    rank_missing(self);
    /* The rest of a group must not be left until its transfer has been forgotten. */
    uint32_t next = 0;
    for (; next < self->key_count && (next < URGENT_TILES || self->has_groups); next++) {
        if (!self->has_groups) {
            open_way(self, (uint32_t)self->keys[next]);
        }
        name(self, (uint32_t)self->keys[next]);
    }
    const uint32_t urgent_count = self->count;
    /* Naming those that are there keeps them. If the missing ones went first, then where not all
     * fit, the two sets would change places in every frame. */
    for (uint32_t i = 1; i <= self->there_count; i++) {
        name(self, (uint32_t)self->keys[self->request->tile_count - i]);
    }
    for (; next < self->key_count; next++) {
        name(self, (uint32_t)self->keys[next]);
    }
    return urgent_count;
}

/* Below a replaced tile, the children that lead to nothing needed. */
static void name_beside(sl_naming *self, uint32_t id, bool is_replaced) {
    const sl_tile *tile = &self->request->tiles[id];
    if (self->marks[id].on_a_way != self->call && tile->splat_count > 0) {
        if (is_replaced) {
            name(self, id);
        }
        return;
    }
    bool leads_on = tile->splat_count == 0;
    for (uint32_t i = 0; i < tile->child_count; i++) {
        leads_on |= self->marks[tile->first_child + i].on_a_way == self->call;
    }
    for (uint32_t i = 0; leads_on && i < tile->child_count; i++) {
        name_beside(self, tile->first_child + i, is_replaced || tile->splat_count > 0);
    }
}

void sl_name_edge(sl_naming *naming) { name_beside(naming, 0, false); }
