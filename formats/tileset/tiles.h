/* A tileset's nodes as the core's tiles.
 *
 * The core refines only by replacement. So a node that adds becomes a group of two: a leaf with its
 * own splats, which nothing ever replaces, and a gate. That is a tile of one splat that does not
 * show, with the node's error, and the node's children replace it. */
#ifndef SL_FORMATS_TILESET_TILES_H
#define SL_FORMATS_TILESET_TILES_H

#include "formats/tileset/tileset.h"

#define SL_GATE UINT32_MAX

/* Start it zeroed. Both arrays are from host->allocate. */
typedef struct sl_tileset_tiles {
    sl_tile *tiles;
    uint32_t *nodes; /* by tile with splats: whose they are, or SL_GATE */
    uint32_t count;
} sl_tileset_tiles;

/* Completes tileset->info as far as the JSON tells. */
bool sl_tileset_make_tiles(sl_tileset *tileset, sl_tileset_tiles *made, sl_error *error);

#endif
