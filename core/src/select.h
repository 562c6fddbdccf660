/* Selection: the tiles that a view wants. It never looks at what is resident. */
#ifndef SL_SELECT_H
#define SL_SELECT_H

#include "memory.h"
#include "scene.h"

typedef struct sl_limits {
    uint64_t bytes, splats;
} sl_limits;

typedef struct sl_demand {
    uint32_t *tiles; /* the visible ones, nearest first; the first `count` are wanted */
    uint32_t count, visible_count;
    uint64_t bytes, left_out_bytes;
    uint64_t *keys; /* working space */
} sl_demand;

bool sl_demand_init(sl_demand *demand, const sl_scene *scene, sl_memory *memory);
void sl_demand_free(sl_demand *demand, sl_memory *memory);

void sl_select(const sl_scene *scene, const sl_view *view, sl_limits limits, sl_demand *demand);

#endif
