#include <splatloom/raster.h>

static const sl_raster vtable = {0};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "none",
    .summary = "Draws nothing and needs no GL: for runs that compare policies.",
};
