#include "formats/loom/packed_scene.h"

static uint32_t claim(const char *source) { return sl_is_synthetic(source) ? 100 : 0; }

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_packed_create(host, values, sl_read_synthetic, error);
}

static const sl_adapter vtable = SL_PACKED_ADAPTER(claim, "synthetic:museum?splats=10000");

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "synthetic",
    .summary = "synthetic:museum[?splats=N&seed=N], a procedural exhibition hall.",
    .params = sl_packed_params,
    .create = create,
    .destroy = sl_packed_destroy,
};
