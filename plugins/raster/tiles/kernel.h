/* What the files of one build of the kernel share. */
#ifndef SL_TILES_KERNEL_H
#define SL_TILES_KERNEL_H

#include "job.h"
#include "plugins/simd/maths.h"

enum {
    TILE_WIDTH = SL_LANES < 8 ? 4 : 8,
    TILE_HEIGHT = 4,
    TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT,
    TILE_VECTORS = TILE_PIXELS / SL_LANES,
    VECTOR_ROWS = SL_LANES / TILE_WIDTH,
    BIN_WIDTH = SL_BIN_SIDE * TILE_WIDTH,
    BIN_HEIGHT = SL_BIN_SIDE * TILE_HEIGHT
};

#define LOG2_MIN_ALPHA (-7.99435344F) /* of 1/255 */

typedef struct tile_pixels {
    vf colour[3][TILE_VECTORS]; /* premultiplied; for SL_SHADE_OVERDRAW, the first counts layers */
    vf transmittance[TILE_VECTORS];
} tile_pixels;

/* For memory that will be written, and that another core may have used last. Where the two share no
 * cache, the stores would wait for one line after another. */
SL_INLINE void claim_lines(const void *start, size_t bytes) {
    SL_UNROLL for (size_t i = 0; i < bytes; i += 64) {
        __builtin_prefetch((const uint8_t *)start + i, 1);
    }
}

typedef struct strip {
    uint32_t row, first, count; /* in bins */
} strip;

SL_INLINE strip strip_at(const sl_tiles_job *job, uint32_t index) {
    const uint32_t first = index % job->row_strips * job->strip_bins;
    const uint32_t left = job->bin_count[0] - first;
    return (strip){index / job->row_strips, first, MIN(left, job->strip_bins)};
}

/* A tile of the panel. */
typedef struct tile_place {
    sl_bin *bin;
    uint32_t index;       /* in the bin */
    uint32_t column, row; /* among the panel's tiles */
    tile_pixels *pixels;
} tile_place;

SL_INLINE tile_place tile_at(const sl_tiles_job *job, uint32_t bin_column, uint32_t bin_row,
                             uint32_t index) {
    const size_t bin = (size_t)bin_row * job->bin_count[0] + bin_column;
    return (tile_place){job->bins + bin, index, bin_column * SL_BIN_SIDE + index % SL_BIN_SIDE,
                        bin_row * SL_BIN_SIDE + index / SL_BIN_SIDE,
                        (tile_pixels *)(void *)job->pixels + bin * SL_BIN_TILES + index};
}

/* The centres of the pixels in each of a tile's vectors. */
SL_INLINE vf tile_x(const tile_place *tile) {
    return vf_from(vi_lanes() % TILE_WIDTH) + 0.5F + (float)(tile->column * TILE_WIDTH);
}

SL_INLINE vf tile_y(const tile_place *tile, uint32_t vector) {
    return vf_from(vi_lanes() / TILE_WIDTH + (int32_t)(vector * VECTOR_ROWS)) + 0.5F +
           (float)(tile->row * TILE_HEIGHT);
}

SL_INLINE vm tile_within_panel(const sl_tiles_job *job, const tile_place *tile, uint32_t vector) {
    return vm_also_at_least(vm_at_least(vf_all((float)job->size[0]), tile_x(tile)),
                            vf_all((float)job->size[1]), tile_y(tile, vector));
}

/* A tile is cleared only when it is first needed. Pixels beyond the panel's edge are never open. */
SL_INLINE void tile_load(const sl_tiles_job *job, const tile_place *tile, tile_pixels *out) {
    const bool touched = tile->bin->touched >> tile->index & 1;
    if (touched) {
        SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
            SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
                out->colour[k][v] = tile->pixels->colour[k][v];
            }
            out->transmittance[v] = tile->pixels->transmittance[v];
        }
        return;
    }
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        SL_UNROLL for (uint32_t k = 0; k < 3; k++) { out->colour[k][v] = vf_all(0); }
        out->transmittance[v] = vf_where(tile_within_panel(job, tile, v), vf_all(1));
    }
}

void SL_KERNEL(sl_tiles_project_chunk)(void *context, uint32_t chunk);
void SL_KERNEL(sl_tiles_blend_strip)(void *context, uint32_t index);

#endif
