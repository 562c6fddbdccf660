/* The tiles from above, and how often a run loaded each. */
#ifndef SL_APP_EXPERIMENT_TILE_MAP_H
#define SL_APP_EXPERIMENT_TILE_MAP_H

#include "app/ground.h"

#include <cJSON.h>

enum { SL_MAP_TILES = 4096 };

/* Adds `map` and `tile_loads` to a run's detail. `loads` has a count for each of the scene's tiles.
 * Of a larger tree, the map has the levels that fit, and a tile in the last of them has the highest
 * count of any at or below it. False without memory. */
bool sl_tile_map_add(cJSON *detail, const sl_scene_info *scene, sl_ground ground,
                     const uint32_t *loads);

#endif
