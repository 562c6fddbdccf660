#include "formats/loom/packed_scene.h"

#include <unistd.h>

/* Only a guess, so that an adapter for another format wins; but a guess at every path and URL, so
 * that a missing file is reported as one, and a streamed one under any name is passed on. */
static uint32_t claim(const char *source) {
    return !sl_source_has_scheme(source) || sl_source_is_url(source) || access(source, F_OK) == 0;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_packed_create(host, values, sl_read_file, error);
}

static const sl_adapter vtable = SL_PACKED_ADAPTER(claim, NULL);

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "files",
    .summary = "PLY, SPZ, SOG, glTF, .splat and .ksplat. It builds their levels of detail.",
    .params = sl_packed_params,
    .create = create,
    .destroy = sl_packed_destroy,
};
