/* One tileset's JSON as nodes and the contents that they name. */
#ifndef SL_FORMATS_TILESET_NODES_H
#define SL_FORMATS_TILESET_NODES_H

#include "formats/tileset/tileset.h"

/* Appends them. `from` is as sl_tileset_node.tileset, and the root goes below that content's node.
 * Messages leave the file's name to the caller. */
bool sl_tileset_add_nodes(sl_tileset *tileset, uint32_t from, sl_bytes text, sl_error *error);

/* The path of the tileset that `from` stands for. */
const char *sl_tileset_path(const sl_tileset *tileset, uint32_t from);

#endif
