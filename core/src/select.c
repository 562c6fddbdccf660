/* Starts from the visible tiles of the coarsest level, and replaces the one with the largest error
 * on screen by its visible children, until all are fine enough or the limits are met. */
#include "select.h"

#include "base/compare.h"
#include "base/rough_sort.h"
#include "sight.h"

/* A refined tile's error counts this much more, so that a camera on a boundary does not flicker. */
#define HYSTERESIS 1.25F

/* A tile that only its largest splats may bring into view gives way to those that are in it. */
#define FRINGE_URGENCY 0.25F

/* While detail is short, a new refinement must leave this share of the limits free. Otherwise the
 * last one to fit would come and go with every tile that crosses the edge of the view. */
#define HEADROOM 0.04

/* A step that takes this share of the limits and does not fit is passed over, to leave the room to
 * smaller ones. Any other ends the refining, which keeps the result steady from frame to frame. */
#define LARGE_STEP 0.125

typedef struct selection {
    const sl_scene *scene;
    const sl_view *view;
    sl_limits limits;
    const uint64_t *before;
    uint64_t before_pass;
    bool was_short;
    sl_demand *demand;
    uint32_t cut_count, heap_count;
    uint64_t splats;
} selection;

/* Tiles found, in demand->tiles, which is free until the end. */
typedef struct finding {
    uint32_t first, end;
    uint64_t bytes, splats;
} finding;

bool sl_demand_init(sl_demand *demand, const sl_scene *scene, sl_memory *memory) {
    const uint32_t count = scene->info.tile_count;
    *demand = (sl_demand){.tiles = sl_memory_get(memory, count, sizeof *demand->tiles),
                          .pass = 1,
                          .refined_pass = sl_memory_get(memory, count, sizeof(uint64_t)),
                          .keys = sl_memory_get(memory, count, sizeof(uint64_t)),
                          .heap = sl_memory_get(memory, count, sizeof(uint64_t))};
    return demand->tiles && demand->refined_pass && demand->keys && demand->heap;
}

void sl_demand_free(sl_demand *demand, sl_memory *memory) {
    sl_memory_put(memory, demand->tiles);
    sl_memory_put(memory, demand->refined_pass);
    sl_memory_put(memory, demand->keys);
    sl_memory_put(memory, demand->heap);
    *demand = (sl_demand){0};
}

static void heap_push(selection *self, uint64_t key) {
    uint64_t *heap = self->demand->heap;
    uint32_t at = self->heap_count++;
    for (; at > 0 && heap[(at - 1) / 2] < key; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = key;
}

static uint64_t heap_pop(selection *self) {
    uint64_t *heap = self->demand->heap;
    const uint64_t top = heap[0];
    const uint64_t last = heap[--self->heap_count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < self->heap_count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->heap_count && heap[child + 1] > heap[child];
        if (heap[child] <= last) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

/* Adds the visible tiles with splats among `count` from `first`, looking through empty ones. */
static void find_visible(const selection *self, uint32_t first, uint32_t count, uint32_t planes,
                         finding *found) {
    for (uint32_t id = first; id < first + count; id++) {
        const sl_tile *tile = &self->scene->info.tiles[id];
        if (!sl_is_seen(self->view, planes, &tile->bounds)) {
            continue;
        }
        if (tile->splat_count == 0) {
            find_visible(self, tile->first_child, tile->child_count, planes, found);
        } else {
            self->demand->tiles[found->end++] = id;
            found->bytes += sl_scene_tile_bytes(self->scene, id);
            found->splats += tile->splat_count;
        }
    }
}

/* Its error in pixels if that is too large, and otherwise -1. */
static inline float excess_px(const selection *self, uint32_t id) {
    const sl_tile *tile = &self->scene->info.tiles[id];
    if (tile->child_count == 0) {
        return -1;
    }
    const float error_px =
        sl_error_px(self->view, tile) * (self->before[id] == self->before_pass ? HYSTERESIS : 1);
    return sl_is_too_coarse(error_px, self->limits.detail_px) ? error_px : -1;
}

static void keep(selection *self, uint32_t id) {
    const float distance = sl_view_distance(self->view, &self->scene->info.tiles[id].bounds);
    self->demand->keys[self->cut_count++] = sl_key_of(distance, id);
}

static void keep_in_cut(selection *self, uint32_t id) {
    if (!self->scene->is_base[id]) {
        keep(self, id);
    }
}

/* Appends the kept tiles to the demand, nearest first. The heap must be empty. */
static void append_kept(selection *self) {
    sl_demand *demand = self->demand;
    sl_sort_roughly(demand->keys, self->cut_count, demand->heap);
    for (uint32_t i = 0; i < self->cut_count; i++) {
        demand->tiles[demand->count++] = (uint32_t)demand->keys[i];
    }
    self->cut_count = 0;
}

static uint64_t own_bytes(const selection *self, uint32_t id) {
    return self->scene->is_base[id] ? 0 : sl_scene_tile_bytes(self->scene, id);
}

static void ask_below(selection *self, uint32_t id, uint32_t planes, bool takes, finding *asked);

/* Adds up what `detail` takes from a visible tile down, whatever the limits. With `takes`, it also
 * keeps those tiles, and lists the ones that they replace in the heap. */
static inline void ask(selection *self, uint32_t id, uint32_t planes, bool takes, finding *asked) {
    const sl_tile *tile = &self->scene->info.tiles[id];
    if (tile->splat_count == 0 || excess_px(self, id) >= 0) {
        ask_below(self, id, planes, takes, asked);
        return;
    }
    asked->bytes += own_bytes(self, id);
    asked->splats += tile->splat_count;
    if (takes) {
        keep_in_cut(self, id);
    }
}

static void ask_below(selection *self, uint32_t id, uint32_t planes, bool takes, finding *asked) {
    const sl_tile *tiles = self->scene->info.tiles;
    const sl_tile *tile = &tiles[id];
    if (takes && tile->splat_count > 0) {
        self->demand->heap[self->heap_count++] = id;
    }
    planes = sl_planes_cutting(self->view, planes, &tile->bounds);
    for (uint32_t child = tile->first_child; child < tile->first_child + tile->child_count;
         child++) {
        if (sl_is_seen(self->view, planes, &tiles[child].bounds)) {
            ask(self, child, planes, takes, asked);
        }
    }
}

static finding children_of(const selection *self, uint32_t id, uint32_t first) {
    const sl_tile *tile = &self->scene->info.tiles[id];
    finding children = {first, first};
    find_visible(self, tile->first_child, tile->child_count,
                 sl_planes_cutting(self->view, SL_ALL_PLANES, &tile->bounds), &children);
    return children;
}

static void offer(selection *self, finding found);

static void replace(selection *self, uint32_t id, finding children) {
    self->demand->bytes += children.bytes - own_bytes(self, id);
    self->splats += children.splats - self->scene->info.tiles[id].splat_count;
    self->demand->refined_pass[id] = self->demand->pass;
    offer(self, children);
}

static void offer(selection *self, finding found) {
    for (uint32_t i = found.first; i < found.end; i++) {
        const uint32_t id = self->demand->tiles[i];
        const sl_tile *tile = &self->scene->info.tiles[id];
        const float error_px = excess_px(self, id);
        if (error_px < 0) {
            keep_in_cut(self, id);
            continue;
        }
        /* At the edge of the view, finer is often cheaper too. */
        const finding children = children_of(self, id, found.end);
        if (children.bytes <= own_bytes(self, id) && children.splats <= tile->splat_count) {
            replace(self, id, children);
        } else {
            const bool in_view = sl_view_sees_centres(self->view, &tile->bounds);
            heap_push(self, sl_key_of(error_px * (in_view ? 1 : FRINGE_URGENCY), ~id));
        }
    }
}

static bool exceeds(const selection *self, uint64_t bytes, uint64_t splats, double share) {
    return (double)bytes > share * (double)self->limits.bytes ||
           (double)splats > share * (double)self->limits.splats;
}

/* Where all that is asked for fits, the order of refining does not matter. */
static bool take_all(selection *self, finding top) {
    sl_demand *demand = self->demand;
    finding asked = {.bytes = self->scene->base_bytes};
    for (uint32_t i = 0; i < top.end; i++) {
        ask(self, demand->tiles[i], SL_ALL_PLANES, true, &asked);
    }
    const bool fits = !exceeds(self, asked.bytes, asked.splats, 1);
    for (uint32_t i = 0; fits && i < self->heap_count; i++) {
        demand->refined_pass[demand->heap[i]] = demand->pass;
    }
    demand->bytes = asked.bytes;
    self->heap_count = 0;
    self->cut_count = fits ? self->cut_count : 0;
    return fits;
}

static void refine(selection *self, finding top) {
    const sl_scene *scene = self->scene;
    sl_demand *demand = self->demand;
    self->splats = top.splats;
    demand->bytes = scene->base_bytes;
    offer(self, top);
    for (bool is_full = false; self->heap_count > 0;) {
        const uint32_t id = ~(uint32_t)heap_pop(self);
        if (!is_full) {
            const finding children = children_of(self, id, 0);
            const bool is_new = self->was_short && self->before[id] != self->before_pass;
            if (!exceeds(self, demand->bytes + children.bytes - own_bytes(self, id),
                         self->splats + children.splats - scene->info.tiles[id].splat_count,
                         is_new ? 1 - HEADROOM : 1)) {
                replace(self, id, children);
                continue;
            }
            is_full = !exceeds(self, children.bytes, children.splats, LARGE_STEP);
            demand->detail_px = is_full ? excess_px(self, id) : demand->detail_px;
        }
        finding asked = {0};
        if (demand->counts_left_out) {
            ask(self, id, SL_ALL_PLANES, false, &asked);
        }
        demand->state = SL_BUDGET_DEGRADED;
        demand->left_out_bytes +=
            asked.bytes > own_bytes(self, id) ? asked.bytes - own_bytes(self, id) : 0;
        keep_in_cut(self, id);
    }
}

static void take_levels(selection *self, finding top) {
    const sl_scene *scene = self->scene;
    sl_demand *demand = self->demand;
    if (self->was_short || !take_all(self, top)) {
        refine(self, top);
    }
    /* The coarsest level goes in front of the rest. */
    demand->count = scene->base_count;
    append_kept(self);
    const uint32_t count = demand->count;
    demand->count = 0;
    for (uint32_t i = 0; i < scene->base_count; i++) {
        keep(self, scene->base[i]);
    }
    append_kept(self);
    demand->count = count;
}

/* With nothing coarser to fall back on, the farthest tiles are left out. */
static void take_nearest(selection *self, finding top) {
    const sl_scene *scene = self->scene;
    sl_demand *demand = self->demand;
    for (uint32_t i = 0; i < top.end; i++) {
        keep(self, demand->tiles[i]);
    }
    append_kept(self);
    finding taken = {0};
    for (demand->count = 0; demand->count < top.end; demand->count++) {
        taken.bytes += sl_scene_tile_bytes(scene, demand->tiles[demand->count]);
        taken.splats += scene->info.tiles[demand->tiles[demand->count]].splat_count;
        const uint64_t room = demand->count > 0 ? self->limits.bytes : self->limits.budget_bytes;
        if (taken.bytes > room || taken.splats > self->limits.splats) {
            break;
        }
        demand->bytes = taken.bytes;
    }
    demand->left_out_bytes = top.bytes - demand->bytes;
    demand->covers_view = demand->count == top.end;
    if (scene->has_levels) {
        demand->state = SL_BUDGET_UNSATISFIABLE;
        demand->least = (sl_limits){scene->base_bytes, top.splats};
    } else if (!demand->covers_view) {
        demand->state = demand->count > 0 ? SL_BUDGET_DEGRADED : SL_BUDGET_UNSATISFIABLE;
        demand->least = (sl_limits){taken.bytes, taken.splats};
    }
}

void sl_select(const sl_scene *scene, const sl_view *view, sl_limits limits,
               const sl_demand *before, sl_demand *demand) {
    selection self = {
        scene, view, limits, before->refined_pass, before->pass, before->state != SL_BUDGET_STABLE,
        demand};
    demand->pass++;
    demand->count = 0;
    demand->bytes = demand->left_out_bytes = 0;
    demand->state = SL_BUDGET_STABLE;
    demand->detail_px = limits.detail_px;
    demand->covers_view = true;
    finding top = {0};
    find_visible(&self, 0, 1, SL_ALL_PLANES, &top);
    if (scene->has_levels && scene->base_bytes <= limits.budget_bytes &&
        top.splats <= limits.splats) {
        take_levels(&self, top);
    } else {
        take_nearest(&self, top);
    }
}
