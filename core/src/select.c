#include "select.h"

#include <stdlib.h>

bool sl_demand_init(sl_demand *demand, const sl_scene *scene, sl_memory *memory) {
    demand->tiles = sl_memory_get(memory, scene->info.tile_count, sizeof *demand->tiles);
    demand->keys = sl_memory_get(memory, scene->info.tile_count, sizeof *demand->keys);
    return demand->tiles && demand->keys;
}

void sl_demand_free(sl_demand *demand, sl_memory *memory) {
    sl_memory_put(memory, demand->tiles);
    sl_memory_put(memory, demand->keys);
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Writes distance << 32 | id for each visible tile that has splats. */
static uint32_t find_visible(const sl_tile *tiles, const sl_view *view, uint32_t *stack,
                             uint64_t *keys) {
    uint32_t count = 0;
    uint32_t depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const uint32_t id = stack[--depth];
        const sl_tile *tile = &tiles[id];
        if (!sl_view_sees(view, &tile->bounds)) {
            continue;
        }
        if (tile->splat_count > 0) {
            const float distance = sl_view_distance(view, &tile->bounds);
            uint32_t bits;
            memcpy(&bits, &distance, sizeof bits);
            keys[count++] = (uint64_t)bits << 32 | id;
        }
        for (uint32_t i = 0; i < tile->child_count; i++) {
            stack[depth++] = tile->first_child + i;
        }
    }
    return count;
}

void sl_select(const sl_scene *scene, const sl_view *view, sl_limits limits, sl_demand *demand) {
    demand->visible_count = find_visible(scene->info.tiles, view, demand->tiles, demand->keys);
    qsort(demand->keys, demand->visible_count, sizeof *demand->keys, compare_keys);
    demand->count = 0;
    demand->bytes = 0;
    uint64_t bytes = 0;
    uint64_t splats = 0;
    for (uint32_t i = 0; i < demand->visible_count; i++) {
        const uint32_t id = (uint32_t)demand->keys[i];
        demand->tiles[i] = id;
        bytes += sl_scene_tile_bytes(scene, id);
        splats += scene->info.tiles[id].splat_count;
        if (bytes <= limits.bytes && splats <= limits.splats) {
            demand->count = i + 1;
            demand->bytes = bytes;
        }
    }
    demand->left_out_bytes = bytes - demand->bytes;
}

bool sl_scene_peak_demand(const sl_scene *scene, const sl_settings *settings,
                          const sl_camera *cameras, uint32_t count, uint64_t *bytes,
                          sl_error *error) {
    assert(scene->info.tile_count > 0);
    sl_memory memory = {0};
    sl_demand demand;
    bool ok = sl_demand_init(&demand, scene, &memory) || SL_NO_MEMORY(error);
    *bytes = 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        sl_view view;
        ok = sl_view_make(&cameras[i], scene->info.origin, &view, error);
        if (ok) {
            sl_select(scene, &view, (sl_limits){UINT64_MAX, settings->max_splats}, &demand);
            *bytes = demand.bytes > *bytes ? demand.bytes : *bytes;
        }
    }
    sl_demand_free(&demand, &memory);
    return ok;
}
