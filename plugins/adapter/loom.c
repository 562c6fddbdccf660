#include "formats/loom/packed_scene.h"

static uint32_t claim(const char *source) { return sl_scene_is_named(source, ".loom") ? 50 : 0; }

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_packed_create(host, values, NULL, error);
}

static const sl_adapter vtable = SL_PACKED_ADAPTER(claim, NULL);

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "loom",
    .summary = "The .loom files of `splatloom pack`, read a tile at a time on I/O threads.",
    .create = create,
    .destroy = sl_packed_destroy,
};
