/* An adapter over a reader: the whole source is packed into memory and tiled when it is opened,
 * and a load copies a tile from there. These functions fit the slots of the same names. */
#ifndef SL_FORMATS_FLAT_SCENE_H
#define SL_FORMATS_FLAT_SCENE_H

#include "formats/reader.h"

typedef bool (*sl_reader)(const char *source, sl_sink *sink, sl_error *error);

void *sl_flat_create(const sl_host *host, sl_reader reader, sl_error *error);
void sl_flat_destroy(void *instance);
bool sl_flat_open(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                  sl_error *error);
void sl_flat_load(void *instance, const sl_load *load);
void sl_flat_release(void *instance, sl_port *port, uint32_t tile, sl_lease lease);

#endif
