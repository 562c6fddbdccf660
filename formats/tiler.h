/* Cuts points into a k-d tree of tiles, and each tile into pages of neighbours. */
#ifndef SL_FORMATS_TILER_H
#define SL_FORMATS_TILER_H

#include <splatloom/plugin.h>
#include <splatloom/tile.h>

enum { SL_TILE_SPLATS = 4096 };

typedef struct sl_point {
    float centre[3];
    uint32_t index; /* in the source */
} sl_point;

typedef struct sl_tiling {
    sl_tile *tiles;   /* from host->allocate, as is `firsts`; bounds and source_bytes are 0 */
    uint32_t *firsts; /* each tile's first point */
    uint32_t count;
} sl_tiling;

/* Reorders the points so that each leaf is a run of them. Every tile and page is full but the
 * last, points in one place keep their order, and the result is the same at any thread count.
 * Free the tiling after a failure too. */
bool sl_tile_points(const sl_host *host, sl_point *points, uint32_t count, sl_tiling *tiling,
                    sl_error *error);

#endif
