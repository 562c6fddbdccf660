/* Drives radix_kernel.c: picks the first digit, and shares the three passes among threads. */
#include "metric.h"
#include "radix_kernel.h"

#include <float.h>

enum {
    SAMPLES = 256,
    KEYS_PER_BIN = 32,
    MAX_BINS = 65536,
    KEYS_PER_CHUNK = 16384, /* the fewest that repay a thread */
    MAX_CHUNKS = 16,
    MAX_PARTS = 64
};

enum { METRIC, ISA };
static const sl_param params[] = {[METRIC] = SL_METRIC_PARAM, [ISA] = SL_ISA_PARAM, {0}};

typedef struct sorter {
    const sl_host *host;
    const sl_radix_kernel *kernel;
    sl_metric metric;
    sl_scratch pairs, spare, counts;

    /* The job at hand. The input is cut into chunks, and the bins into parts. */
    const sl_sort_request *request;
    uint32_t *sorted;
    sl_binning binning;
    uint32_t chunk_count, part_count;
    uint32_t part_starts[MAX_PARTS]; /* in `sorted` */
} sorter;

static uint32_t share(uint32_t total, uint32_t index, uint32_t count) {
    return (uint32_t)((uint64_t)total * index / count);
}

static uint32_t held(uint32_t value, uint32_t most) {
    return value < 1 ? 1 : value < most ? value : most;
}

/* Spreads the bins between the third smallest and third largest of a sample. Outliers land in the
 * end bins, where later digits part them; a poor guess costs time and never the order. */
static sl_binning choose_binning(const sorter *self) {
    const sl_sort_request *request = self->request;
    float ends[2][3] = {{FLT_MAX, FLT_MAX, FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
    const uint32_t samples = held(request->count / 16, SAMPLES);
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
    if (!(high - low > 1e-30F && high - low < FLT_MAX)) {
        return (sl_binning){0, 0, 1};
    }
    const uint32_t count = held(request->count / KEYS_PER_BIN, MAX_BINS);
    return (sl_binning){low - (high - low) / 8, (float)count / (1.25F * (high - low)), count};
}

static uint32_t chunk_start(const sorter *self, uint32_t chunk) {
    const uint32_t start = share(self->request->count, chunk, self->chunk_count);
    return chunk < self->chunk_count ? start - start % SL_KEY_ALIGNMENT : start;
}

static uint32_t *counts_of(const sorter *self, uint32_t chunk) {
    return (uint32_t *)self->counts.data + (size_t)chunk * self->binning.count;
}

/* The keys are needed only until the pairs are made, and the spare pairs only afterwards. */
static float *keys_of(const sorter *self) { return self->spare.data; }

static void count_chunk(void *context, uint32_t chunk) {
    const sorter *self = context;
    const uint32_t start = chunk_start(self, chunk);
    sl_sort_request request = *self->request;
    request.slots += start;
    request.count = chunk_start(self, chunk + 1) - start;
    memset(counts_of(self, chunk), 0, self->binning.count * sizeof(uint32_t));
    self->kernel->count(&request, self->metric, self->binning, keys_of(self) + start,
                        counts_of(self, chunk));
}

/* Turns counts into places. Padding follows each part, so that no thread reads another's pairs. */
static void place_bins(sorter *self) {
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
    const sorter *self = context;
    const uint32_t start = chunk_start(self, chunk);
    const uint32_t end = chunk_start(self, chunk + 1);
    self->kernel->scatter(keys_of(self) + start, self->request->slots + start, end - start,
                          self->binning, counts_of(self, chunk), self->pairs.data);
}

static void finish_part(void *context, uint32_t part) {
    const sorter *self = context;
    const uint32_t first = share(self->binning.count, part, self->part_count);
    const uint32_t end = share(self->binning.count, part + 1, self->part_count);
    self->kernel->finish(self->pairs.data, self->spare.data, self->sorted + self->part_starts[part],
                         self->part_starts[part] + part * SL_PAIR_PADDING,
                         counts_of(self, self->chunk_count - 1) + first, end - first);
}

static bool sort(void *instance, const sl_sort_request *request, uint32_t *sorted,
                 sl_error *error) {
    sorter *self = instance;
    const sl_host *host = self->host;
    if (request->count == 0) {
        return true;
    }
    self->request = request;
    self->sorted = sorted;
    self->binning = choose_binning(self);
    self->chunk_count = held(request->count / KEYS_PER_CHUNK, held(host->thread_count, MAX_CHUNKS));
    self->part_count = self->chunk_count > 1 ? MAX_PARTS : 1;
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

static uint32_t voided_by(void *instance) {
    return sl_metric_voided_by(((const sorter *)instance)->metric);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    sl_isa isa;
    sorter *self =
        sl_isa_choose(&values[ISA], &isa, error) ? sl_allocate(host, sizeof *self, error) : NULL;
    if (self) {
        self->host = host;
        self->kernel = SL_KERNEL_FOR(sl_radix, isa);
        self->metric = (sl_metric)values[METRIC].integer;
    }
    return self;
}

static void destroy(void *instance) {
    sorter *self = instance;
    self->host->deallocate(self->host, self->pairs.data);
    self->host->deallocate(self->host, self->spare.data);
    self->host->deallocate(self->host, self->counts.data);
    self->host->deallocate(self->host, self);
}

static const sl_sorting vtable = {.sort = sort, .voided_by = voided_by};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "radix",
    .summary =
        "An exact, stable, threaded radix sort of 32-bit keys, finished in vector registers.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
