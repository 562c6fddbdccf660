#include "metric.h"

#include <stdlib.h>

static const sl_param params[] = {SL_METRIC_PARAM, {0}};

typedef struct sorter {
    const sl_host *host;
    sl_metric metric;
    sl_scratch records;
} sorter;

typedef struct record {
    float key;
    uint32_t index;
} record;

static int compare(const void *first, const void *second) {
    const record *a = first;
    const record *b = second;
    const int by_key = (a->key > b->key) - (a->key < b->key);
    return by_key ? by_key : (a->index > b->index) - (a->index < b->index);
}

static bool sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                 sl_error *error) {
    sorter *self = instance;
    record *records =
        sl_scratch_fit(&self->records, self->host, request->count * sizeof *records, error);
    if (!records) {
        return false;
    }
    for (uint32_t i = 0; i < request->count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[i], centre);
        records[i] = (record){sl_sort_key(request->view, self->metric, centre), i};
    }
    qsort(records, request->count, sizeof *records, compare);
    for (uint32_t i = 0; i < request->count; i++) {
        sorted[i] = request->slots[records[i].index];
    }
    return true;
}

static uint32_t voided_by(void *instance) {
    return sl_metric_voided_by(((const sorter *)instance)->metric);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    sorter *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        *self = (sorter){host, (sl_metric)values[0].integer};
    }
    return self;
}

static void destroy(void *instance) {
    sorter *self = instance;
    self->host->deallocate(self->host, self->records.data);
    self->host->deallocate(self->host, self);
}

static const sl_sorting vtable = {.sort = sort, .voided_by = voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "qsort",
    .summary = "The reference: the C library's qsort.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
