#include "sorter.h"

#include <float.h>

enum {
    SAMPLES = 256,
    KEYS_PER_BIN = 32,
    KEYS_PER_CHUNK = 16384, /* the fewest that repay a thread */
    MAX_CHUNKS = 16,
    MAX_COUNTS = 1 << 20 /* of bins times chunks, which one thread turns into places */
};

enum { METRIC, ISA };
const sl_param sl_sorter_params[] = {[METRIC] = SL_METRIC_PARAM, [ISA] = SL_ISA_PARAM, {0}};

static uint32_t share(uint32_t total, uint32_t index, uint32_t count) {
    return (uint32_t)((uint64_t)total * index / count);
}

static uint32_t held(uint32_t value, uint32_t most) {
    return value < 1 ? 1 : value < most ? value : most;
}

static uint32_t most_chunks(const sl_sorter *self) {
    return held(self->host->thread_count, MAX_CHUNKS);
}

/* Spreads the bins between the third smallest and third largest of a sample. Outliers land in the
 * end bins, where later digits part them; a poor guess costs time and never the order. */
static sl_binning choose_binning(const sl_sorter *self, const sl_sort_request *request) {
    float ends[2][3] = {{FLT_MAX, FLT_MAX, FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
    const uint32_t samples = request->count > 0 ? held(request->count / 16, SAMPLES) : 0;
    for (uint32_t i = 0; i < samples; i++) {
        float centre[3];
        sl_slot_centre(request->pool, request->slots[share(request->count, i, samples)], centre);
        const float key = sl_sort_key(request->view, self->metric, centre);
        for (uint32_t side = 0; side < 2; side++) {
            float value = side ? -key : key;
            for (uint32_t rank = 0; rank < 3; rank++) {
                const float kept = ends[side][rank];
                ends[side][rank] = value < kept ? value : kept;
                value = value < kept ? kept : value;
            }
        }
    }
    const float low = ends[0][2];
    const float high = -ends[1][2];
    return sl_binning_over(low - (high - low) / 8, high + (high - low) / 8,
                           held(request->count / KEYS_PER_BIN, MAX_COUNTS / most_chunks(self)));
}

static uint32_t chunk_start(const sl_sorter *self, uint32_t chunk) {
    const uint32_t start = share(self->request->count, chunk, self->chunk_count);
    return chunk < self->chunk_count ? start - start % SL_KEY_ALIGNMENT : start;
}

static uint32_t *counts_of(const sl_sorter *self, uint32_t chunk) {
    return (uint32_t *)self->counts.data + (size_t)chunk * self->binning.count;
}

/* The keys are needed only until the pairs are made, and the spare pairs only afterwards. */
static float *keys_of(const sl_sorter *self) { return self->spare.data; }

static void count_chunk(void *context, uint32_t chunk) {
    const sl_sorter *self = context;
    const uint32_t start = chunk_start(self, chunk);
    sl_sort_request request = *self->request;
    request.slots += start;
    request.count = chunk_start(self, chunk + 1) - start;
    memset(counts_of(self, chunk), 0, self->binning.count * sizeof(uint32_t));
    self->kernel->count(&request, self->metric, self->binning, keys_of(self) + start,
                        counts_of(self, chunk));
}

/* Turns counts into places. Padding follows each part, so that no thread reads another's pairs. */
static void place_bins(sl_sorter *self) {
    uint32_t placed = 0;
    for (uint32_t part = 0; part < self->part_count; part++) {
        self->part_starts[part] = placed;
        const uint32_t end = share(self->binning.count, part + 1, self->part_count);
        for (uint32_t bin = share(self->binning.count, part, self->part_count); bin < end; bin++) {
            for (uint32_t chunk = 0; chunk < self->chunk_count; chunk++) {
                const uint32_t count = counts_of(self, chunk)[bin];
                counts_of(self, chunk)[bin] = placed + part * SL_PAIR_PADDING;
                placed += count;
            }
        }
    }
}

static void scatter_chunk(void *context, uint32_t chunk) {
    const sl_sorter *self = context;
    const uint32_t start = chunk_start(self, chunk);
    const uint32_t end = chunk_start(self, chunk + 1);
    self->kernel->scatter(keys_of(self) + start, self->request->slots + start, end - start,
                          self->binning, counts_of(self, chunk), self->pairs.data);
}

static void finish_part(void *context, uint32_t part) {
    const sl_sorter *self = context;
    const uint32_t first = share(self->binning.count, part, self->part_count);
    const uint32_t end = share(self->binning.count, part + 1, self->part_count);
    const uint32_t start = self->part_starts[part];
    const uint32_t *ends = counts_of(self, self->chunk_count - 1);
    if (self->is_exact) {
        self->kernel->finish(self->pairs.data, self->spare.data, self->sorted + start,
                             start + part * SL_PAIR_PADDING, ends + first, end - first);
        return;
    }
    const sl_pair *pairs = (const sl_pair *)self->pairs.data + part * SL_PAIR_PADDING;
    const uint32_t stop =
        part + 1 < self->part_count ? self->part_starts[part + 1] : self->request->count;
    uint32_t *const sorted = self->sorted;
    for (uint32_t i = start; i < stop; i++) {
        sorted[i] = pairs[i].slot;
    }
}

static bool run(sl_sorter *self, const sl_sort_request *request, sl_binning binning,
                uint32_t *sorted, sl_error *error) {
    const sl_host *host = self->host;
    if (request->count == 0) {
        return true;
    }
    self->request = request;
    self->sorted = sorted;
    self->binning = binning;
    self->chunk_count = held(request->count / KEYS_PER_CHUNK, most_chunks(self));
    self->part_count = self->chunk_count > 1 ? SL_MAX_PARTS : 1;
    const size_t pair_count = (size_t)request->count + (size_t)self->part_count * SL_PAIR_PADDING;
    if (pair_count > UINT32_MAX) {
        return SL_FAIL(error, "cannot sort %u splats at once", request->count);
    }
    if (!sl_scratch_fit(&self->pairs, host, pair_count * sizeof(sl_pair), error) ||
        !sl_scratch_fit(&self->spare, host, pair_count * sizeof(sl_pair), error) ||
        !sl_scratch_fit(&self->counts, host,
                        sizeof(uint32_t) * self->binning.count * self->chunk_count, error)) {
        return false;
    }
    host->parallel_for(host, self->chunk_count, count_chunk, self);
    place_bins(self);
    host->parallel_for(host, self->chunk_count, scatter_chunk, self);
    host->parallel_for(host, self->part_count, finish_part, self);
    return true;
}

bool sl_sorter_sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                    sl_error *error) {
    sl_sorter *self = instance;
    self->is_exact = true;
    return run(self, request, choose_binning(self, request), sorted, error);
}

bool sl_sorter_bin(sl_sorter *self, const sl_sort_request *request, sl_binning binning,
                   uint32_t *sorted, sl_error *error) {
    self->is_exact = false;
    return run(self, request, binning, sorted, error);
}

uint32_t sl_sorter_voided_by(void *instance) {
    return sl_metric_voided_by(((const sl_sorter *)instance)->metric);
}

void *sl_sorter_allocate(const sl_host *host, const sl_value *values, size_t bytes,
                         sl_error *error) {
    sl_isa isa;
    sl_sorter *self =
        sl_isa_choose(&values[ISA], &isa, error) ? sl_allocate(host, bytes, error) : NULL;
    if (self) {
        self->host = host;
        self->kernel = SL_KERNEL_FOR(sl_radix, isa);
        self->metric = (sl_metric)values[METRIC].integer;
    }
    return self;
}

void *sl_sorter_create(const sl_host *host, const sl_value *values, sl_error *error) {
    return sl_sorter_allocate(host, values, sizeof(sl_sorter), error);
}

void sl_sorter_destroy(void *instance) {
    sl_sorter *self = instance;
    self->host->deallocate(self->host, self->pairs.data);
    self->host->deallocate(self->host, self->spare.data);
    self->host->deallocate(self->host, self->counts.data);
    self->host->deallocate(self->host, self);
}
