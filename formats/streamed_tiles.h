/* A streamed SOG's tree as tiles. Its nodes become empty tiles, and each leaf a chain from its
 * coarsest level down to its finest. */
#ifndef SL_FORMATS_STREAMED_TILES_H
#define SL_FORMATS_STREAMED_TILES_H

#include "formats/streamed_sog.h"

/* Start it zeroed. Both arrays are from host->allocate. */
typedef struct sl_streamed_tiles {
    sl_tile *tiles;
    sl_sog_run *runs; /* by tile */
    uint32_t count;
} sl_streamed_tiles;

/* Completes scene->info as far as the JSON and the coarsest level's centres tell. */
bool sl_streamed_make_tiles(sl_streamed_sog *scene, sl_streamed_tiles *made, sl_error *error);

#endif
