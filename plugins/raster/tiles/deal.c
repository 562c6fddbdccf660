/* Deals a batch's footprints to the bins of a strip. A bin is blended whenever its queue fills, so
 * no splat is too large for the memory at hand. */
#include "blend.h"

/* Writes the indices of the chunk's boxes that meet the strip, and returns how many. */
SL_INLINE uint32_t find_boxes(const sl_tiles_job *job, uint32_t chunk, strip place,
                              uint32_t *found) {
    const uint32_t guards = 0x80808080U;
    const uint32_t limits =
        guards | PACK_BOX(place.first + place.count - 1, place.row, place.first, place.row);
    const uint32_t start = chunk * SL_CHUNK_SPLATS;
    const uint32_t end = start + job->projected[chunk];
    const uint32_t *boxes = job->boxes;
    uint32_t count = 0;
    for (uint32_t i = start; i < end; i += SL_LANES) {
        const vu within = (limits - (vu)vi_load(boxes + i)) & guards;
        const uint32_t lanes = vi_equal((vi)within, vi_all((int32_t)guards));
        vi_store(found + count, vi_compress(vi_count_from(i), lanes));
        count += (uint32_t)__builtin_popcount(lanes);
    }
    return count;
}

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
    uint32_t firsts[SL_CHUNK_SPLATS + SL_LANES];
    uint32_t widths[SL_CHUNK_SPLATS + SL_LANES];
    const uint32_t found = find_boxes(self->job, chunk, place, firsts);
    const uint32_t *boxes = self->job->boxes;
    for (uint32_t i = 0; i < found; i++) {
        widths[i] = boxes[firsts[i]];
    }
    for (uint32_t i = 0; i < found; i += SL_LANES) {
        const vi box = vi_load(widths + i);
        const vi left = vi_max((box & BOX_LIMIT) - (int32_t)place.first, vi_all(0));
        const vi end = vi_min(BOX_LIMIT + 1 - (int32_t)place.first - (box >> 16 & BOX_LIMIT),
                              vi_all((int32_t)place.count));
        vi_store(firsts + i, (vi)((vu)vi_load(firsts + i) * (uint32_t)sizeof(sl_footprint)) | left);
        vi_store(widths + i, end - left);
    }
    uint32_t entries[ENTRY_ROOM + SL_MAX_STRIP_BINS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < found; i++) {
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
