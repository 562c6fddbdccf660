/* A sorter. splatloom/sorting.h has the contract. */
#include <splatloom/sorting.h>

/* State belongs here, and not in globals: several instances may live at once. */
typedef struct sorter {
    const sl_host *host;
    sl_scratch scratch;
} sorter;

typedef struct entry {
    float depth;
    uint32_t slot;
} entry;

/* Of equals, the left one goes first, which keeps them in the order that they came in. */
static void merge(const entry *from, entry *to, size_t begin, size_t middle, size_t end) {
    for (size_t left = begin, right = middle, i = begin; i < end; i++) {
        const bool is_left =
            right == end || (left < middle && from[left].depth <= from[right].depth);
        to[i] = from[is_left ? left++ : right++];
    }
}

static bool sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                 sl_error *error) {
    sorter *self = instance;
    const size_t count = request->count;
    entry *from = sl_scratch_fit(&self->scratch, self->host, 2 * count * sizeof *from, error);
    if (!from) {
        return false;
    }
    entry *to = from + count;
    for (size_t i = 0; i < count; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[i], centre);
        from[i] = (entry){sl_sort_key(request->view, SL_METRIC_DEPTH, centre), request->slots[i]};
    }
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t begin = 0; begin < count; begin += 2 * run) {
            const size_t middle = begin + run < count ? begin + run : count;
            merge(from, to, begin, middle, middle + run < count ? middle + run : count);
        }
        entry *merged = to;
        to = from;
        from = merged;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[i] = from[i].slot;
    }
    return true;
}

/* An order by depth holds until the camera turns. */
static uint32_t voided_by(void *instance) {
    (void)instance;
    return SL_ROTATION;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    (void)values;
    sorter *self = sl_allocate(host, sizeof *self, error);
    if (self) {
        self->host = host;
    }
    return self;
}

static void destroy(void *instance) {
    sorter *self = instance;
    self->host->deallocate(self->host, self->scratch.data);
    self->host->deallocate(self->host, self);
}

static const sl_sorting vtable = {.sort = sort, .voided_by = voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "@NAME@",
    .summary = "A merge sort by depth.",
    .create = create,
    .destroy = destroy,
};
