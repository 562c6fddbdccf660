#include "formats/tileset/tiles.h"

#include "formats/own_levels.h"

/* A volume holds the centres, and nothing tells how far the splats reach. They are taken to be no
 * larger than their tile. */
static sl_bounds bounds_of(const sl_tileset *tileset, const sl_extent *extent) {
    sl_bounds bounds;
    double diagonal = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds.min[axis] = (float)(extent->min[axis] - tileset->info.origin[axis]);
        bounds.max[axis] = (float)(extent->max[axis] - tileset->info.origin[axis]);
        diagonal = hypot(diagonal, extent->max[axis] - extent->min[axis]);
    }
    bounds.radius = (float)(diagonal / 2);
    return bounds;
}

static void set_own(const sl_tileset *tileset, sl_tileset_tiles *made, uint32_t node, uint32_t id) {
    const sl_tileset_node *own = &tileset->nodes[node];
    made->nodes[id] = node;
    made->tiles[id] =
        (sl_tile){bounds_of(tileset, &own->extent), .splat_count = (uint32_t)own->splats};
    for (uint32_t i = 0; i < own->content_count; i++) {
        made->tiles[id].source_bytes += tileset->contents[own->first_content + i].source_bytes;
    }
}

static uint32_t add_children(sl_tileset_tiles *made, uint32_t id, uint32_t count) {
    made->tiles[id].first_child = made->count;
    made->tiles[id].child_count = count;
    made->count += count;
    return made->tiles[id].first_child;
}

static void add_node(const sl_tileset *tileset, sl_tileset_tiles *made, uint32_t node,
                     uint32_t id) {
    const sl_tileset_node *own = &tileset->nodes[node];
    made->tiles[id] = (sl_tile){sl_bounds_empty()};
    if (own->splats > 0 && own->adds && own->first_child) {
        const uint32_t leaf = add_children(made, id, 2);
        set_own(tileset, made, node, leaf);
        id = leaf + 1;
        made->nodes[id] = SL_GATE;
        made->tiles[id] = (sl_tile){sl_bounds_empty(), .splat_count = 1};
    } else if (own->splats > 0) {
        set_own(tileset, made, node, id);
    }
    uint32_t count = 0;
    for (uint32_t child = own->first_child; child; child = tileset->nodes[child].next_sibling) {
        count++;
    }
    made->tiles[id].error = count > 0 ? own->error : 0;
    uint32_t next = add_children(made, id, count);
    for (uint32_t child = own->first_child; child; child = tileset->nodes[child].next_sibling) {
        add_node(tileset, made, child, next++);
    }
}

bool sl_tileset_make_tiles(sl_tileset *tileset, sl_tileset_tiles *made, sl_error *error) {
    size_t most = 0;
    for (uint32_t i = 0; i < tileset->node_count; i++) {
        most += tileset->nodes[i].adds && tileset->nodes[i].first_child ? 3 : 1;
    }
    made->tiles = sl_allocate(tileset->host, most * sizeof *made->tiles, error);
    made->nodes = sl_allocate(tileset->host, most * sizeof *made->nodes, error);
    if (!made->tiles || !made->nodes) {
        return false;
    }
    made->count = 1;
    add_node(tileset, made, 0, 0);
    sl_tiles_enclose(made->tiles, made->count);
    sl_scene_info *info = &tileset->info;
    memcpy(info->focus_min, info->min, sizeof info->min);
    memcpy(info->focus_max, info->max, sizeof info->max);
    info->mean_opacity = NAN;
    info->tiles = made->tiles;
    info->tile_count = made->count;
    return true;
}
