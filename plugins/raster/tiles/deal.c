/* Deals a batch's footprints to the bins of a strip. A bin is blended whenever its queue fills, so
 * no splat is too large for the memory at hand. */
#include "blend.h"
#include "boxes.h"

/* An entry is a footprint's offset, whose low bits are free for one of the strip's bins. */
enum { BIN_BITS = SL_MAX_STRIP_BINS - 1, ENTRY_ROOM = 512 };
static_assert(sizeof(sl_footprint) % SL_MAX_STRIP_BINS == 0, "an entry has room for a bin");

typedef struct dealer {
    const sl_tiles_job *job;
    strip place;
    uint32_t queued[SL_MAX_STRIP_BINS];
    uint32_t queues[SL_MAX_STRIP_BINS][QUEUE_SPLATS + SL_LANES];
} dealer;

static void flush(dealer *self, uint32_t bin) {
    SL_KERNEL(sl_tiles_blend_bin)
    (self->job, self->place.first + bin, self->place.row, self->queues[bin], self->queued[bin]);
    self->queued[bin] = 0;
}

static void enqueue(dealer *self, const uint32_t *entries, uint32_t count) {
    const sl_footprint *all = self->job->footprints;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t bin = entries[i] & BIN_BITS;
        const uint32_t offset = entries[i] - bin;
        const uint32_t queued = self->queued[bin];
        __builtin_prefetch(footprint_at(all, offset));
        self->queues[bin][queued] = offset;
        self->queued[bin] = queued + 1;
        if (__builtin_expect(queued + 1 == QUEUE_SPLATS, 0)) {
            flush(self, bin);
        }
    }
}

/* A loop over each box's bins would often be mispredicted. Instead, a vector of entries is written
 * whatever the box's width, and the next box overwrites those that are too many. */
static void deal_chunk(dealer *self, uint32_t chunk) {
    const strip place = self->place;
    const sl_box_list *band =
        &self->job->bands[chunk * SL_BANDS + place.row / band_rows(self->job)];
    sl_box_list picked;
    pick_boxes(band, (uint32_t[]){place.first, place.row},
               (uint32_t[]){place.first + place.count - 1, place.row}, &picked);
    uint32_t firsts[SL_CHUNK_SPLATS];
    uint32_t widths[SL_CHUNK_SPLATS];
    for (uint32_t i = 0; i < picked.count; i += SL_LANES) {
        const vi box = vi_load(picked.boxes + i);
        const vi left = vi_max((box & BOX_LIMIT) - (int32_t)place.first, vi_all(0));
        const vi end = vi_min(BOX_LIMIT + 1 - (int32_t)place.first - (box >> 16 & BOX_LIMIT),
                              vi_all((int32_t)place.count));
        vi_store(firsts + i, vi_load(picked.offsets + i) | left);
        vi_store(widths + i, end - left);
    }
    uint32_t entries[ENTRY_ROOM + SL_MAX_STRIP_BINS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < picked.count; i++) {
        uint32_t k = 0;
        do {
            vi_store(entries + count + k, vi_count_from(firsts[i] + k));
            k += SL_LANES;
        } while (k < widths[i]);
        count += widths[i];
        if (count > ENTRY_ROOM) {
            enqueue(self, entries, count);
            count = 0;
        }
    }
    enqueue(self, entries, count);
}

void SL_KERNEL(sl_tiles_blend_strip)(void *context, uint32_t index) {
    dealer self;
    self.job = context;
    self.place = strip_at(self.job, index);
    const sl_bin *bins = tile_at(self.job, self.place.first, self.place.row, 0).bin;
    uint32_t open = 0;
    for (uint32_t bin = 0; bin < self.place.count; bin++) {
        open |= bins[bin].open;
        self.queued[bin] = 0;
    }
    for (uint32_t chunk = 0; open && chunk < self.job->chunk_count; chunk++) {
        deal_chunk(&self, chunk);
    }
    for (uint32_t bin = 0; bin < self.place.count; bin++) {
        flush(&self, bin);
    }
}
