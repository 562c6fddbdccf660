#include "formats/flat_scene.h"

#include <unistd.h>

/* Only a guess, so that an adapter for another format wins; but a guess at every path, so that a
 * missing file is reported as one. */
static uint32_t claim(const char *source) {
    return !sl_source_has_scheme(source) || access(source, F_OK) == 0;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    (void)values;
    return sl_flat_create(host, sl_read_file, error);
}

static const sl_adapter vtable = {
    .claim = claim, .open = sl_flat_open, .load = sl_flat_load, .release = sl_flat_release};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "files",
    .summary = "Local files: binary PLY, .splat, SOG 2, and the finest level of streamed SOG.",
    .create = create,
    .destroy = sl_flat_destroy,
};
