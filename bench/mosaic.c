/* A scene too large to keep on a disk, with a real one's tiles and splats. The root groups the
 * copies' roots, and each copy's other tiles follow in their own order. */
#include "bench/bench.h"

static struct {
    const sl_bench_source *source;
    uint32_t copies, columns;
} mosaic;

static uint32_t id_of(uint32_t copy, uint32_t tile) {
    return tile == 0 ? 1 + copy
                     : mosaic.copies + copy * (mosaic.source->scene.tile_count - 1) + tile;
}

static float shift(uint32_t copy, uint32_t axis) {
    const sl_scene_info *scene = &mosaic.source->scene;
    const bool is_first = scene->up[axis] == 0 && (axis == 0 || scene->up[0] != 0);
    const uint32_t steps = scene->up[axis] != 0 ? 0
                           : is_first           ? copy % mosaic.columns
                                                : copy / mosaic.columns;
    return (float)(steps * (scene->focus_max[axis] - scene->focus_min[axis]));
}

static bool open_source(void *self, const char *name, bool facts_only, sl_scene_info *info,
                        sl_error *error) {
    (void)self, (void)name, (void)facts_only, (void)error;
    const sl_scene_info *scene = &mosaic.source->scene;
    mosaic.copies = (SL_MOSAIC_TILES + scene->tile_count - 1) / scene->tile_count;
    mosaic.columns = (uint32_t)ceil(sqrt(mosaic.copies));
    *info = *scene;
    info->tile_count = 1 + mosaic.copies * scene->tile_count;
    sl_tile *tiles = sl_bench_array(info->tile_count, sizeof *tiles);
    info->tiles = tiles;
    tiles[0] = (sl_tile){sl_bounds_empty(), 1, mosaic.copies};
    for (uint32_t copy = 0; copy < mosaic.copies; copy++) {
        for (uint32_t id = 0; id < scene->tile_count; id++) {
            sl_tile *tile = &tiles[id_of(copy, id)];
            *tile = scene->tiles[id];
            tile->first_child = id_of(copy, tile->first_child);
            for (uint32_t axis = 0; axis < 3; axis++) {
                tile->bounds.min[axis] += shift(copy, axis);
                tile->bounds.max[axis] += shift(copy, axis);
                info->focus_max[axis] =
                    fmax(info->focus_max[axis], scene->focus_max[axis] + shift(copy, axis));
            }
            sl_bounds_add(&tiles[0].bounds, &tile->bounds);
        }
    }
    return true;
}

static uint64_t load(void *self, const sl_load *request) {
    (void)self;
    const uint32_t others = mosaic.source->scene.tile_count - 1;
    const uint32_t index = request->ticket.tile - 1;
    const bool is_root = index < mosaic.copies;
    const uint32_t copy = is_root ? index : (index - mosaic.copies) / others;
    sl_load original = *request;
    original.ticket.tile = is_root ? 0 : 1 + (index - mosaic.copies) % others;
    const bool ok = sl_bench_load(mosaic.source, original);
    const float by[3] = {shift(copy, 0), shift(copy, 1), shift(copy, 2)};
    for (uint32_t i = 0; i < request->page_count * SL_PAGE_SPLATS; i++) {
        sl_page *page = sl_load_page(request, i / SL_PAGE_SPLATS);
        page->x[i % SL_PAGE_SPLATS] += by[0];
        page->y[i % SL_PAGE_SPLATS] += by[1];
        page->z[i % SL_PAGE_SPLATS] += by[2];
    }
    request->port->finish(request->port, request->ticket, ok ? SL_LOADED : SL_LOAD_CORRUPT, 0);
    return mosaic.source->scene.tiles[original.ticket.tile].source_bytes;
}

/* It is only ever chosen by name. */
static uint32_t claim(const char *source) { return source == NULL; }

static void release(void *self, sl_port *port, uint32_t tile, sl_lease lease) {
    (void)self, (void)tile;
    port->close_lease(port, lease);
}

const sl_plugin *sl_mosaic_of(const sl_bench_source *source) {
    static const sl_adapter vtable = {
        .claim = claim, .open = open_source, .load = load, .release = release};
    static const sl_plugin plugin = {SL_PLUGIN(SL_ADAPTER, vtable), .name = "mosaic",
                                     .summary = "Copies of a scene, side by side."};
    mosaic.source = source;
    return &plugin;
}
