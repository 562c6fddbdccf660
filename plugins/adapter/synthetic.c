#include "formats/flat_scene.h"

static uint32_t claim(const char *source) {
    return strncmp(source, "synthetic:", strlen("synthetic:")) == 0 ? 100 : 0;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    (void)values;
    return sl_flat_create(host, sl_read_synthetic, error);
}

static const sl_adapter vtable = {
    .claim = claim, .open = sl_flat_open, .load = sl_flat_load, .release = sl_flat_release};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_ADAPTER, vtable),
    .name = "synthetic",
    .summary = "synthetic:museum[?splats=N&seed=N], a procedural exhibition hall.",
    .create = create,
    .destroy = sl_flat_destroy,
};
