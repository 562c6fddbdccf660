/* Keeps the last order for as long as the camera's motion leaves the keys alone: the splats that
 * have gone are struck out, and only the new ones are sorted, and merged in. Any other motion moves
 * splats by thousands of places, and sorting afresh is faster than mending that. */
#include "base/vec3d.h"
#include "sorter.h"

/* With more new splats than one in this many, too. */
enum { WORTH_MERGING = 4 };

/* Most of a list is runs that have not changed, which are passed over this many at a time. */
enum { RUN = 32 };

/* Slots with their keys. */
typedef struct keyed {
    sl_scratch memory;
    uint32_t *slots;
    float *keys;
    uint32_t count;
} keyed;

typedef struct incremental {
    sl_sorter sorter;
    sl_view view;   /* of the last call */
    bool is_primed; /* these two are the last call's: */
    keyed input, order;
    keyed next_input, next_order, fresh, fresh_order;
    sl_scratch starts; /* by page: where in next_input it was last seen to start */
    sl_scratch gone;   /* a bit for each slot */
} incremental;

static bool fit(const incremental *self, keyed *list, uint32_t count, sl_error *error) {
    list->slots = sl_scratch_fit(&list->memory, self->sorter.host, (size_t)count * 8, error);
    list->keys = list->slots ? (float *)(list->slots + count) : NULL;
    list->count = count;
    return list->slots != NULL;
}

static bool take(const incremental *self, keyed *list, sl_sort_request request,
                 const uint32_t *slots, uint32_t count, sl_error *error) {
    if (!fit(self, list, count, error)) {
        return false;
    }
    request.slots = memcpy(list->slots, slots, count * sizeof *slots);
    request.count = count;
    self->sorter.kernel->keys(&request, self->sorter.metric, list->keys);
    return true;
}

static void swap(keyed *a, keyed *b) {
    const keyed held = *a;
    *a = *b;
    *b = held;
}

static uint32_t page_of(const keyed *list, uint32_t index) {
    return list->slots[index] / SL_PAGE_SPLATS;
}

static bool is_run(const keyed *list, uint32_t first) {
    if (first + RUN > list->count || page_of(list, first + RUN - 1) != page_of(list, first)) {
        return false;
    }
    const uint32_t *slots = list->slots + first;
    uint32_t falls = 0;
    for (size_t i = 1; i < RUN; i++) {
        falls |= slots[i] <= slots[i - 1];
    }
    return !falls;
}

/* Notes where each page starts. False unless each page's slots stand together and ascend, as a
 * culler's do; then a page's start and a slot give the order of the input. */
static bool find_starts(const keyed *list, uint32_t *starts) {
    bool is_culled = true;
    for (uint32_t i = 0; i < list->count && is_culled; i++) {
        const uint32_t page = page_of(list, i);
        if (i > 0 && page == page_of(list, i - 1)) {
            is_culled = list->slots[i] > list->slots[i - 1];
        } else {
            is_culled = !(starts[page] < i && page_of(list, starts[page]) == page);
            starts[page] = i;
        }
        i += is_run(list, i) ? RUN - 1 : 0;
    }
    return is_culled;
}

/* A splat stays if its slot and its key are the same, and it comes after those that stayed before
 * it. The key shows a page that has been filled again. */
static void compare(incremental *self, const uint32_t *starts, uint64_t *gone) {
    const keyed *old = &self->input;
    const keyed *now = &self->next_input;
    keyed *fresh = &self->fresh;
    uint32_t next = 0;
    fresh->count = 0;
    for (uint32_t i = 0; i < old->count; i++) {
        if (i + RUN <= old->count && next + RUN <= now->count &&
            memcmp(old->slots + i, now->slots + next, RUN * sizeof *old->slots) == 0 &&
            memcmp((const void *)(old->keys + i), (const void *)(now->keys + next),
                   RUN * sizeof *old->keys) == 0) {
            i += RUN - 1;
            next += RUN;
            continue;
        }
        const uint32_t slot = old->slots[i];
        if (next == now->count || now->slots[next] != slot) {
            const uint32_t start = starts[slot / SL_PAGE_SPLATS];
            const bool has_page =
                start < now->count && page_of(now, start) == slot / SL_PAGE_SPLATS;
            while (has_page && next < now->count &&
                   (next < start ||
                    (page_of(now, next) == slot / SL_PAGE_SPLATS && now->slots[next] < slot))) {
                fresh->slots[fresh->count++] = now->slots[next++];
            }
        }
        if (next < now->count && now->slots[next] == slot && now->keys[next] == old->keys[i]) {
            next++;
        } else {
            gone[slot / 64] |= (uint64_t)1 << slot % 64;
        }
    }
    while (next < now->count) {
        fresh->slots[fresh->count++] = now->slots[next++];
    }
}

static uint64_t place_in_input(const uint32_t *starts, uint32_t slot) {
    return (uint64_t)starts[slot / SL_PAGE_SPLATS] << 32 | slot;
}

/* Leaves `gone` clear again. */
static void merge(incremental *self, const uint32_t *starts, uint64_t *gone) {
    const keyed old = self->order;
    const keyed fresh = self->fresh_order;
    const keyed out = self->next_order;
    uint32_t taken = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        const uint32_t slot = old.slots[i];
        const float key = old.keys[i];
        if (gone[slot / 64] >> slot % 64 & 1) {
            gone[slot / 64] ^= (uint64_t)1 << slot % 64;
            continue;
        }
        while (taken < fresh.count && fresh.keys[taken] <= key &&
               (fresh.keys[taken] < key ||
                place_in_input(starts, fresh.slots[taken]) < place_in_input(starts, slot))) {
            out.slots[count] = fresh.slots[taken];
            out.keys[count++] = fresh.keys[taken++];
        }
        out.slots[count] = slot;
        out.keys[count++] = key;
    }
    memcpy(out.slots + count, fresh.slots + taken, (fresh.count - taken) * sizeof *out.slots);
    memcpy(out.keys + count, fresh.keys + taken, (fresh.count - taken) * sizeof *out.keys);
}

/* Makes next_order from the last order, if that is worth it. */
static bool mend(incremental *self, const sl_sort_request *request, uint32_t *spare, bool *mended,
                 sl_error *error) {
    const sl_host *host = self->sorter.host;
    const size_t gone_bytes = (size_t)request->pool->page_limit * SL_PAGE_SPLATS / 8;
    uint64_t *gone = sl_scratch_fit(&self->gone, host, gone_bytes, error);
    if (!gone || !fit(self, &self->fresh, request->count, error) ||
        !fit(self, &self->next_order, request->count, error)) {
        return false;
    }
    compare(self, self->starts.data, gone);
    const sl_sort_request fresh = {request->view, request->pool, self->fresh.slots,
                                   self->fresh.count};
    const bool is_worth = fresh.count <= request->count / WORTH_MERGING;
    *mended = is_worth && sl_sorter_sort(self, &fresh, spare, error) &&
              take(self, &self->fresh_order, fresh, spare, fresh.count, error);
    if (*mended) {
        merge(self, self->starts.data, gone);
        host->count(host, "merges", 1);
    }
    for (uint32_t i = 0; !*mended && i < self->input.count; i++) {
        gone[self->input.slots[i] / 64] = 0;
    }
    return *mended || !is_worth;
}

static bool keys_may_hold(const incremental *self, const sl_view *now) {
    return self->sorter.metric == SL_METRIC_DEPTH ? sl_same_vector(self->view.forward, now->forward)
                                                  : sl_same_vector(self->view.eye, now->eye);
}

static bool sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                 sl_error *error) {
    incremental *self = instance;
    const bool was_primed = self->is_primed;
    const bool may_hold = request->count > 0 && keys_may_hold(self, request->view);
    self->is_primed = false;
    self->view = *request->view;
    if (may_hold &&
        !(take(self, &self->next_input, *request, request->slots, request->count, error) &&
          sl_scratch_fit(&self->starts, self->sorter.host,
                         request->pool->page_limit * sizeof(uint32_t), error))) {
        return false;
    }
    if (!may_hold || !find_starts(&self->next_input, self->starts.data)) {
        return sl_sorter_sort(self, request, sorted, error);
    }
    bool mended = false;
    if (was_primed && !mend(self, request, sorted, &mended, error)) {
        return false;
    }
    if (mended) {
        memcpy(sorted, self->next_order.slots, request->count * sizeof *sorted);
    } else if (!sl_sorter_sort(self, request, sorted, error) ||
               !take(self, &self->next_order, *request, sorted, request->count, error)) {
        return false;
    }
    swap(&self->input, &self->next_input);
    swap(&self->order, &self->next_order);
    self->is_primed = true;
    return true;
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_sorter_allocate(host, values, sizeof(incremental), error);
}

static void destroy(void *instance) {
    incremental *self = instance;
    const sl_scratch blocks[] = {self->input.memory,
                                 self->order.memory,
                                 self->next_input.memory,
                                 self->next_order.memory,
                                 self->fresh.memory,
                                 self->fresh_order.memory,
                                 self->starts,
                                 self->gone};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        self->sorter.host->deallocate(self->sorter.host, blocks[i].data);
    }
    sl_sorter_destroy(self);
}

static const sl_sorting vtable = {.sort = sort, .voided_by = sl_sorter_voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "incremental",
    .summary =
        "Exact. While the camera's motion leaves the keys alone, it sorts only the splats that "
        "come into view, and merges them into the last order.",
    .params = sl_sorter_params,
    .create = create,
    .destroy = destroy,
};
