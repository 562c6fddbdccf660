/* The radix sorter with a planted slowdown, for verdicts.mjs to find. */
#include "base/stopwatch.h"
#include "plugins/sorting/sorter.h"

static bool sort(void *self, const sl_sort_request *request, uint32_t *sorted, sl_error *error) {
    const double start_ms = sl_now_ms();
    const bool ok = sl_sorter_sort(self, request, sorted, error);
    const double end_ms = start_ms + 1.2 * (sl_now_ms() - start_ms);
    while (sl_now_ms() < end_ms) {
    }
    return ok;
}

static const sl_sorting vtable = {.sort = sort, .voided_by = sl_sorter_voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "slowed",
    .summary = "radix, and then it waits for a fifth of the time that that took.",
    .params = sl_sorter_params,
    .create = sl_sorter_create,
    .destroy = sl_sorter_destroy,
};
