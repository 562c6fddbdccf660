/* For formats that bring their own levels of detail, and are packed as each tile is loaded. */
#ifndef SL_FORMATS_OWN_LEVELS_H
#define SL_FORMATS_OWN_LEVELS_H

#include <splatloom/adapter.h>
#include <splatloom/splat.h>

/* Grows each tile's bounds around all below it. Those of a group start empty. */
static inline void sl_tiles_enclose(sl_tile *tiles, uint32_t count) {
    for (sl_tile *tile = tiles + count; tile-- > tiles;) {
        if (tile->splat_count == 0 && tile->child_count > 0) {
            tile->bounds = sl_bounds_empty();
        }
        for (uint32_t i = 0; i < tile->child_count; i++) {
            sl_bounds_add(&tile->bounds, &tiles[tile->first_child + i].bounds);
        }
    }
}

/* Packs one of a tile's splats into its page. A tile's size is fixed, so a splat that is NULL or
 * cannot be drawn becomes one that does not show. */
static inline void sl_load_put(const sl_load *load, const sl_scene_info *scene, uint32_t index,
                               const sl_splat *splat) {
    sl_packed_splat packed;
    if (splat && sl_splat_valid(splat, scene->sh_degree)) {
        sl_splat_pack(splat, scene->sh_degree, &packed);
    } else {
        const float *corner = scene->tiles[load->ticket.tile].bounds.min;
        sl_splat_pack(&(sl_splat){{corner[0], corner[1], corner[2]}, .rotation = {1}},
                      scene->sh_degree, &packed);
    }
    sl_page_put(sl_load_page(load, index / SL_PAGE_SPLATS), index % SL_PAGE_SPLATS, &packed,
                scene->sh_degree);
}

#endif
