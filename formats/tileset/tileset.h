/* A 3D Tiles tileset, version 1.0 or 1.1, with the external tilesets that it names. A tile of the
 * specification is a node here, to keep it apart from the core's. */
#ifndef SL_FORMATS_TILESET_H
#define SL_FORMATS_TILESET_H

#include "formats/tileset/content.h"
#include "formats/tileset/volume.h"

/* A node may take two levels of the core's tree. */
enum { SL_TILESET_MAX_NODES = 1 << 20, SL_TILESET_MAX_DEPTH = SL_MAX_TREE_DEPTH / 2 - 1 };

typedef struct sl_tileset_node {
    double matrix[16]; /* from its own coordinates to the root tileset's */
    sl_extent extent;
    float error;
    bool adds;        /* its children are drawn with it, not in its place */
    bool is_covered;  /* a node above it has splats */
    bool is_z_up;     /* its glTFs need no turning */
    uint32_t parent;  /* the root's is itself */
    uint32_t depth;   /* the root's is 1 */
    uint32_t tileset; /* 1 + the content that it was read from; 0 for the root tileset */
    uint32_t first_content, content_count;
    uint64_t splats;                    /* in those contents */
    uint32_t first_child, next_sibling; /* of those that lead to splats; 0 for none */
} sl_tileset_node;

typedef struct sl_tileset {
    const sl_host *host;
    sl_fetch *fetch; /* while it is opened or read as a whole */
    const char *path;
    sl_tileset_node *nodes; /* each after its parent */
    sl_content *contents;
    uint32_t node_count, content_count;
    uint64_t json_bytes;
    sl_scene_info info; /* format, splats, sh_degree, antialiased, origin, min, max and up */
} sl_tileset;

/* `text` is the file at `path`, which it keeps. Close it after a failure too.
 *
 * A bad content below others that can stand in for it is no failure until it is read. Until then
 * it counts as one splat. */
bool sl_tileset_open(sl_tileset *tileset, const sl_host *host, sl_fetch *fetch, const char *path,
                     sl_bytes text, sl_error *error);
void sl_tileset_close(sl_tileset *tileset);

/* Puts a node's own splats into a sink that has begun. Any thread may call it. */
bool sl_tileset_read_node(const sl_tileset *tileset, uint32_t node, sl_sink *sink, sl_error *error);

#endif
