#ifndef SL_SCENE_H
#define SL_SCENE_H

#include "settings.h"

struct sl_scene {
    sl_instance *adapter;
    sl_choice claimant; /* the adapter's, where the settings chose none */
    cJSON *adapter_settings;
    sl_scene_info info;
    uint32_t id; /* in tickets */
    uint32_t page_bytes;
    uint64_t page_count, finest_page_count;
    uint32_t *parents;     /* by tile; the root's is itself */
    uint8_t *levels;       /* by tile: as in sl_page_info */
    uint32_t *first_pages; /* by tile: how many pages the tiles before it have */

    /* The coarsest level: the tiles with splats that have none such above them. If any of them has
     * children, it is pinned whole, and stands in for whatever else is missing. */
    bool *is_base;
    uint32_t *base, base_count;
    uint64_t base_bytes;
    bool has_levels;
};

static inline uint64_t sl_scene_tile_bytes(const sl_scene *scene, uint32_t tile) {
    return sl_tile_bytes(&scene->info.tiles[tile], scene->page_bytes);
}

#endif
