/* Fewer splats that look like more, without retraining: the pairs of neighbours whose merging
 * changes the picture least are merged, round after round. */
#ifndef SL_FORMATS_MERGE_H
#define SL_FORMATS_MERGE_H

#include <splatloom/splat.h>

enum {
    SL_TILE_SPLATS = 4096,
    SL_TILE_CHILDREN = 4,
    SL_MERGE_SPLATS = SL_TILE_CHILDREN * SL_TILE_SPLATS
};

/* Working space, of sl_merger_bytes(). */
typedef struct sl_merger sl_merger;
size_t sl_merger_bytes(void);

/* Leaves `target` splats at the front of the array, and returns how far the others have moved, in
 * the scene's units. `count` is at most SL_MERGE_SPLATS, and `target` at least 1. */
float sl_merge(sl_merger *merger, sl_splat *splats, uint32_t count, uint32_t target,
               uint32_t sh_degree);

#endif
