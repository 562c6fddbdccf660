#include "tests/support/kernels.h"

#include "base/compare.h"

void *test_plugin_create(const sl_plugin *plugin, const sl_host *host, const char *isa) {
    uint32_t count = 0;
    while (plugin->params[count].key) {
        count++;
    }
    sl_value *values = test_alloc(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) {
        const sl_param *param = &plugin->params[i];
        const char *text = strcmp(param->key, "isa") == 0 ? isa : param->default_value;
        values[i].number = strtod(text, NULL);
        while (param->choices && strcmp(param->choices[values[i].integer], text) != 0) {
            values[i].integer++;
        }
    }
    void *self = plugin->create(host, values, &test_error);
    CHECK_OK(self);
    return self;
}

uint32_t *test_slots_by_depth(const sl_sort_request *request) {
    uint64_t *ranks = test_alloc(request->count, sizeof *ranks);
    for (uint32_t i = 0; i < request->count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[i], centre);
        const float key = sl_sort_key(request->view, SL_METRIC_DEPTH, centre);
        uint32_t bits;
        memcpy(&bits, &key, sizeof bits);
        ranks[i] = (uint64_t)(key < 0 ? ~bits : bits | 1U << 31) << 32 | i;
    }
    qsort(ranks, request->count, sizeof *ranks, sl_compare_u64);
    uint32_t *slots = test_alloc(request->count, sizeof *slots);
    for (uint32_t i = 0; i < request->count; i++) {
        slots[i] = request->slots[(uint32_t)ranks[i]];
    }
    return slots;
}
