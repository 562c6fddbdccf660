/* A file that a 3D Tiles tile names: a glTF with splats, or another tileset. */
#ifndef SL_FORMATS_TILESET_CONTENT_H
#define SL_FORMATS_TILESET_CONTENT_H

#include "formats/gltf/gltf.h"

typedef struct sl_content {
    char *path;
    uint32_t node;
    sl_bytes file; /* while it waits to be parsed or read; for sl_file_unmap */
    /* Set by sl_content_survey: */
    bool is_tileset;
    uint32_t count, sh_degree;
    bool antialiased;
    uint64_t source_bytes;
} sl_content;

/* Tells a content's kind and size, and leaves a tileset mapped. Of a GLB it reads the JSON and no
 * splats. Any thread may call these three, and their messages leave the content's name to the
 * caller. */
bool sl_content_survey(sl_content *content, const sl_host *host, sl_fetch *fetch, sl_error *error);

/* Sets its `file`. Unmap that after a failure too. */
bool sl_content_map(sl_content *content, sl_fetch *fetch, sl_error *error);

/* Puts a mapped one's splats into a sink that has begun, from `place` on. It tells no progress. */
bool sl_content_read(const sl_content *content, const sl_placement *placement, sl_sink *sink,
                     uint64_t place, sl_error *error);

#endif
