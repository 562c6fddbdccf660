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
    uint64_t page_count; /* of all tiles */
};

static inline uint64_t sl_scene_tile_bytes(const sl_scene *scene, uint32_t tile) {
    return sl_tile_bytes(&scene->info.tiles[tile], scene->page_bytes);
}

#endif
