#include "sorter.h"

static const sl_sorting vtable = {.sort = sl_sorter_sort, .voided_by = sl_sorter_voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "radix",
    .summary =
        "An exact, stable, threaded radix sort of 32-bit keys, finished in vector registers.",
    .params = sl_sorter_params,
    .create = sl_sorter_create,
    .destroy = sl_sorter_destroy,
};
