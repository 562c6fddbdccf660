/* Builds a .loom's tiles from the leaves up. A parent reads its children back from the file, so
 * only one bucket of splats is ever in memory. */
#ifndef SL_FORMATS_TREE_H
#define SL_FORMATS_TREE_H

#include "formats/lod/points.h"
#include "formats/loom/loom.h"

typedef struct sl_tree {
    const sl_host *host;
    int descriptor;
    uint32_t sh_degree;
    sl_loom_entry *entries;
    uint32_t count, capacity;
    uint64_t end;                  /* of the tiles in the file */
    struct sl_workshop *workshops; /* one for each thread */
    uint32_t workshop_count;
} sl_tree;

/* With a root, and room for the tiles of `splats` splats in `buckets` buckets. Free it after a
 * failure too. */
bool sl_tree_init(sl_tree *tree, const sl_host *host, int descriptor, const sl_scene_info *scene,
                  uint32_t buckets, sl_error *error);
void sl_tree_free(sl_tree *tree);

/* Into how many even parts `count` is cut so that, in the fewest further cuts into four, none
 * exceeds `limit`. 1 if it does not already. */
uint32_t sl_tree_fanout(uint64_t count, uint64_t limit);

/* Returns the id of the first. */
uint32_t sl_tree_add_children(sl_tree *tree, uint32_t parent, uint32_t count);

/* Builds tile `id` and all below it from sl_packed_splats that lie sl_packed_bytes() apart. The
 * points name those to use. */
bool sl_tree_build_bucket(sl_tree *tree, uint32_t id, const uint8_t *records, sl_point *points,
                          uint32_t count, sl_error *error);

/* Builds a tile whose children are built. */
bool sl_tree_build_parent(sl_tree *tree, uint32_t id, sl_error *error);

#endif
