#include "app/experiment/tile_map.h"

#include "app/json.h"
#include "app/output.h"

typedef struct walk {
    const sl_scene_info *scene;
    sl_ground ground;
    const uint32_t *loads;
    FILE *boxes;
    cJSON *counts;
} walk;

static void count_levels(const sl_tile *tiles, uint32_t id, uint32_t *counts) {
    counts[0]++;
    for (uint32_t i = 0; i < tiles[id].child_count; i++) {
        count_levels(tiles, tiles[id].first_child + i, counts + 1);
    }
}

static uint32_t levels_that_fit(const sl_tile *tiles, bool *is_all) {
    uint32_t counts[SL_MAX_TREE_DEPTH + 2] = {0};
    count_levels(tiles, 0, counts);
    uint32_t levels = 1;
    for (uint32_t total = 1; counts[levels] > 0 && counts[levels] <= SL_MAP_TILES - total;) {
        total += counts[levels++];
    }
    *is_all = counts[levels] == 0;
    return levels;
}

static uint32_t most_loads(const walk *map, uint32_t id) {
    const sl_tile *tile = &map->scene->tiles[id];
    uint32_t most = map->loads[id];
    for (uint32_t i = 0; i < tile->child_count; i++) {
        const uint32_t below = most_loads(map, tile->first_child + i);
        most = below > most ? below : most;
    }
    return most;
}

static bool add_tiles(const walk *map, uint32_t id, uint32_t levels) {
    const sl_tile *tile = &map->scene->tiles[id];
    const uint32_t *axes = map->ground.axes;
    bool ok = true;
    if (tile->splat_count > 0 || (levels == 1 && tile->child_count > 0)) {
        (void)fprintf(map->boxes, "%s%.5g %.5g %.5g %.5g", map->counts->child ? "," : "",
                      tile->bounds.min[axes[0]], tile->bounds.min[axes[1]],
                      tile->bounds.max[axes[0]], tile->bounds.max[axes[1]]);
        ok = cJSON_AddItemToArray(
            map->counts, cJSON_CreateNumber(levels == 1 ? most_loads(map, id) : map->loads[id]));
    }
    for (uint32_t i = 0; ok && levels > 1 && i < tile->child_count; i++) {
        ok = add_tiles(map, tile->first_child + i, levels - 1);
    }
    return ok;
}

static bool put_point(cJSON *json, const char *key, const double point[3], sl_ground ground) {
    const double pair[2] = {point[ground.axes[0]], point[ground.axes[1]]};
    return sl_put_vector(json, key, pair, 2);
}

bool sl_tile_map_add(cJSON *detail, const sl_scene_info *scene, sl_ground ground,
                     const uint32_t *loads) {
    const char axes[] = {"xyz"[ground.axes[0]], "xyz"[ground.axes[1]], '\0'};
    cJSON *json = cJSON_AddObjectToObject(detail, "map");
    cJSON *counts = cJSON_AddArrayToObject(detail, "tile_loads");
    /* As text, the boxes of a sweep's many jobs take a tenth of the memory that cJSON's would. */
    sl_buffer boxes = {0};
    sl_error ignored;
    bool is_whole;
    const uint32_t levels = levels_that_fit(scene->tiles, &is_whole);
    const bool ok = counts && sl_buffer_open(&boxes, &ignored) &&
                    add_tiles(&(walk){scene, ground, loads, boxes.stream, counts}, 0, levels) &&
                    sl_buffer_close(&boxes, &ignored) &&
                    cJSON_AddStringToObject(json, "axes", axes) &&
                    cJSON_AddBoolToObject(json, "is_whole", is_whole) &&
                    cJSON_AddBoolToObject(json, "grows_upward", ground.grows_upward) &&
                    put_point(json, "origin", scene->origin, ground) &&
                    put_point(json, "min", scene->focus_min, ground) &&
                    put_point(json, "max", scene->focus_max, ground) &&
                    cJSON_AddStringToObject(json, "boxes", boxes.data);
    sl_buffer_free(&boxes);
    return ok;
}
