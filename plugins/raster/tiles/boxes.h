/* The bins that a footprint may reach, and picking the footprints that reach some. */
#ifndef SL_TILES_BOXES_H
#define SL_TILES_BOXES_H

#include "kernel.h"

/* A box of bins is four bytes: its first column and row, and how far its last are from BOX_LIMIT.
 * With the top bits free, one subtraction compares all four. */
enum { BOX_LIMIT = 127 };
static_assert(SL_PANEL_WIDTH / BIN_WIDTH < BOX_LIMIT &&
                  SL_PANEL_HEIGHT / BIN_HEIGHT + SL_BANDS < BOX_LIMIT,
              "a box holds any bin of a panel");

#define PACK_BOX(left, top, right, bottom)                                                         \
    ((left) | (top) << 8 | (BOX_LIMIT - (right)) << 16 | (BOX_LIMIT - (bottom)) << 24)
#define EMPTY_BOX PACK_BOX(BOX_LIMIT, BOX_LIMIT, 0, 0)

/* Keeps the footprints that meet the bins from `first` to `last`, in their order. Both lists have
 * empty boxes from their end to a whole vector. */
SL_INLINE void pick_boxes(const sl_box_list *restrict all, const uint32_t first[2],
                          const uint32_t last[2], sl_box_list *restrict picked) {
    const uint32_t guards = 0x80808080U;
    const uint32_t limits = guards | PACK_BOX(last[0], last[1], first[0], first[1]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all->count; i += SL_LANES) {
        const vi boxes = vi_load(all->boxes + i);
        const uint32_t lanes =
            vi_equal((vi)((limits - (vu)boxes) & guards), vi_all((int32_t)guards));
        vi_store(picked->boxes + count, vi_compress(boxes, lanes));
        vi_store(picked->offsets + count, vi_compress(vi_load(all->offsets + i), lanes));
        count += sl_lane_count(lanes);
    }
    vi_store(picked->boxes + count, vi_all(EMPTY_BOX));
    picked->count = count;
}

SL_INLINE uint32_t band_rows(const sl_tiles_job *job) {
    return (job->bin_count[1] + SL_BANDS - 1) / SL_BANDS;
}

#endif
