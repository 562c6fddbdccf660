/* An adapter that loads from a .loom. Given a reader, it first packs its source into one: once
 * and for all in the user's cache, or if the source is small, in memory. */
#ifndef SL_FORMATS_PACKED_SCENE_H
#define SL_FORMATS_PACKED_SCENE_H

#include "formats/io_queue.h"
#include "formats/reader.h"

/* The parameter table for an adapter with a reader. */
extern const sl_param sl_packed_params[];

/* `read` is NULL if the source is a .loom already. */
void *sl_packed_create(const sl_host *host, const sl_value *values, sl_reader read,
                       sl_error *error);
void sl_packed_destroy(void *instance);
bool sl_packed_refer(void *instance, const char *source, const char **adapter, sl_error *error);
bool sl_packed_open(void *instance, const char *source, bool facts_only, sl_scene_info *info,
                    sl_error *error);
uint64_t sl_packed_load(void *instance, const sl_load *load);

#define SL_PACKED_ADAPTER(claim_function, example_source)                                          \
    {                                                                                              \
        .claim = (claim_function), .open = sl_packed_open, .load = sl_packed_load,                 \
        .cancel = sl_io_cancel, .release = sl_io_release, .refer = sl_packed_refer,                \
        .example = (example_source)                                                                \
    }

#endif
