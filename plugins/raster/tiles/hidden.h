/* Skipping the pages that lie behind finished tiles.
 *
 * Each page has a witness: an open tile that it may reach. While that tile stays open, a splat of
 * the page costs two loads. When it closes, the page is projected and looks for another, and a page
 * that finds none is hidden for the rest of the panel. */
#ifndef SL_TILES_HIDDEN_H
#define SL_TILES_HIDDEN_H

#include "kernel.h"

/* What a witness says of its page. */
enum { STATE_HIDDEN, STATE_OPEN, STATE_CLOSED };

/* tile_states starts with these witnesses, which are no tiles and never change. */
enum { NO_WITNESS_YET, HIDDEN_WITNESS, OPEN_WITNESS };

SL_INLINE uint8_t *tile_state(const sl_tiles_job *job, uint32_t column, uint32_t row) {
    return job->tile_states + SL_SPARE_STATES + (size_t)row * job->bin_count[0] * SL_BIN_SIDE +
           column;
}

/* `open` has a bit for each of the tile's pixels, by row. */
SL_INLINE void note_open_pixels(const sl_tiles_job *job, const tile_place *tile, uint64_t open) {
    sl_bin *bin = tile->bin;
    if (!open) {
        bin->open &= (uint16_t) ~(1U << tile->index);
        *tile_state(job, tile->column, tile->row) = STATE_CLOSED;
        return;
    }
    uint64_t columns = open;
    SL_UNROLL for (uint32_t shift = 32; shift >= TILE_WIDTH; shift /= 2) {
        columns |= columns >> shift;
    }
    columns &= (1U << TILE_WIDTH) - 1;
    const int32_t first[2] = {__builtin_ctzll(columns), __builtin_ctzll(open) / TILE_WIDTH};
    const int32_t last[2] = {63 - __builtin_clzll(columns),
                             (63 - __builtin_clzll(open)) / TILE_WIDTH};
    const uint32_t corner[2] = {tile->column * TILE_WIDTH, tile->row * TILE_HEIGHT};
    SL_UNROLL for (uint32_t i = 0; i < 2; i++) {
        bin->open_middle[i][tile->index] = (float)corner[i] + (float)(first[i] + last[i] + 1) / 2;
        bin->open_reach[i][tile->index] = (float)(last[i] - first[i]) / 2;
    }
}

void SL_KERNEL(sl_tiles_forget_pages)(sl_tiles_job *job);

/* Copies the slots whose pages may still show, and returns how many. */
uint32_t SL_KERNEL(sl_tiles_drop_hidden)(const sl_tiles_job *job, const uint32_t *slots,
                                         uint32_t count, uint32_t *kept);

#endif
