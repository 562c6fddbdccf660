/* What cpu-tiles.c shares with its kernel.
 *
 * A picture is drawn a panel at a time, and the list a batch at a time, from near to far. First
 * each chunk of a batch is projected; then each strip of the panel blends what reaches it. A strip
 * is a row of bins, and a bin is 4x4 tiles, each small enough for the vector registers.
 *
 * A pixel is open until it lets less than min_transmittance through, and takes no splat after that.
 * Only work that could change no open pixel is skipped, so the picture does not depend on how the
 * work is cut up. */
#ifndef SL_TILES_JOB_H
#define SL_TILES_JOB_H

#include "plugins/simd/isa.h"

#include <splatloom/raster.h>
#include <stdatomic.h>
#include <sys/param.h>

enum {
    SL_PANEL_WIDTH = 1920,
    SL_PANEL_HEIGHT = 1088,
    SL_BIN_SIDE = 4, /* in tiles */
    SL_BIN_TILES = SL_BIN_SIDE * SL_BIN_SIDE,
    SL_MAX_STRIP_BINS = 64,
    SL_CHUNK_SPLATS = 2048,
    SL_MAX_CHUNKS = 64,
    SL_BANDS = 8 /* of bin rows. A strip reads only its band's share of a chunk */
};

/* A projected splat. At x, y pixels from the panel's corner, alpha is 2^(peak - s^2 - t^2). Unlike
 * a conic, these two squares do not cancel for a long, thin splat. */
typedef struct sl_footprint {
    float s_x, s_0;      /* s = s_x * x + s_0 */
    float t_x, t_y, t_0; /* t = t_x * x + t_y * y + t_0 */
    float peak;
    float colour[3];
    float reach2;     /* s^2 + t^2 is at most this where the splat shows, */
    float y, y_reach; /* and that is this far above and below its centre */
    float t_x_size;   /* |t_x| */
    float unused[3];  /* to fill a cache line */
} sl_footprint;

/* Footprints of one chunk, each with a box as in boxes.h. There is room for a vector more. */
typedef struct sl_box_list {
    _Alignas(64) uint32_t boxes[SL_CHUNK_SPLATS + 16];
    uint32_t offsets[SL_CHUNK_SPLATS + 16]; /* in bytes, which is the cheapest to follow */
    uint32_t count;
} sl_box_list;

/* Its tiles are numbered by row. */
typedef struct sl_bin {
    float open_middle[2][SL_BIN_TILES], open_reach[2][SL_BIN_TILES]; /* a box around open pixels */
    uint16_t open;    /* a bit for each tile that has any */
    uint16_t touched; /* and for each whose pixels have been written */
    uint32_t covered; /* pixels that are at least half opaque, when the panel is finished */
    uint64_t blends;  /* of a splat into a pixel */
} sl_bin;

typedef struct sl_tiles_job {
    const sl_draw_request *request;
    float min_transmittance;
    uint8_t *picture;

    /* The panel. */
    uint32_t corner[2], size[2]; /* in pixels */
    uint32_t bin_count[2];
    uint32_t strip_bins, row_strips;
    sl_bin *bins;
    float *pixels;          /* four floats each, a tile at a time */
    uint8_t *tile_states;   /* see hidden.h */
    atomic_uint *witnesses; /* the same */
    uint32_t witness_count;

    /* The batch. Chunk i has its footprints from i * SL_CHUNK_SPLATS. */
    const uint32_t *slots;
    uint32_t slot_count, chunk_count;
    uint32_t projected[SL_MAX_CHUNKS];
    sl_footprint *footprints;
    sl_box_list *bands; /* by chunk, then band */
} sl_tiles_job;

enum { SL_SPARE_STATES = 3 }; /* in tile_states, besides one for each tile */

/* The tasks take an sl_tiles_job. */
typedef struct sl_tiles_kernel {
    uint32_t tile_size[2]; /* in pixels */
    void (*begin_panel)(sl_tiles_job *job);
    sl_task project_chunk, blend_strip, finish_strip;
} sl_tiles_kernel;

SL_KERNEL_DECLARE(sl_tiles_kernel, sl_tiles);

#endif
