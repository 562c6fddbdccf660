/* The start and the end of a panel: opening its tiles, and turning them into bytes. */
#include "hidden.h"

static void begin_panel(sl_tiles_job *job) {
    SL_KERNEL(sl_tiles_forget_pages)(job);
    for (uint32_t row = 0; row < job->bin_count[1]; row++) {
        for (uint32_t column = 0; column < job->bin_count[0]; column++) {
            *tile_at(job, column, row, 0).bin = (sl_bin){.open = UINT16_MAX};
            for (uint32_t i = 0; i < SL_BIN_TILES; i++) {
                const tile_place tile = tile_at(job, column, row, i);
                const bool within = tile.column * TILE_WIDTH < job->size[0] &&
                                    tile.row * TILE_HEIGHT < job->size[1];
                *tile_state(job, tile.column, tile.row) = STATE_OPEN;
                note_open_pixels(job, &tile, within ? UINT64_MAX >> (64 - TILE_PIXELS) : 0);
            }
        }
    }
}

/* Red, green and blue in the low bytes of each lane. */
SL_INLINE vi bytes_of(const sl_draw_request *request, const tile_pixels *pixels, uint32_t v) {
    vi bytes = {0};
    SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
        vf value = pixels->colour[k][v] + pixels->transmittance[v] * request->background[k];
        if (request->shading == SL_SHADE_OVERDRAW) {
            const vf power = pixels->colour[0][v] * log2f(1 - sl_overdraw_heat(1, k));
            value = 1 - vf_exp2(vf_max(power, vf_all(-100)));
        }
        bytes |= vi_from(vf_clamp(value, 0, 1) * 255 + 0.5F) << 8 * k;
    }
    return bytes;
}

static void finish_bin(const sl_tiles_job *job, uint32_t column, uint32_t row) {
    uint32_t words[BIN_HEIGHT][BIN_WIDTH];
    vi covered = {0};
    for (uint32_t i = 0; i < SL_BIN_TILES; i++) {
        const tile_place tile = tile_at(job, column, row, i);
        tile_pixels pixels;
        tile_load(job, &tile, &pixels);
        uint32_t bytes[TILE_HEIGHT][TILE_WIDTH];
        SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
            vi_store(bytes[v * VECTOR_ROWS], bytes_of(job->request, &pixels, v));
            covered = vi_tally(covered, vm_also_at_least(tile_within_panel(job, &tile, v),
                                                         vf_all(0.5F), pixels.transmittance[v]));
        }
        SL_UNROLL for (uint32_t y = 0; y < TILE_HEIGHT; y++) {
            memcpy(&words[i / SL_BIN_SIDE * TILE_HEIGHT + y][i % SL_BIN_SIDE * TILE_WIDTH],
                   bytes[y], sizeof bytes[y]);
        }
    }
    tile_at(job, column, row, 0).bin->covered = (uint32_t)vi_sum(covered);

    const size_t left = (size_t)column * BIN_WIDTH;
    const size_t top = (size_t)row * BIN_HEIGHT;
    const size_t width = MIN(job->size[0] - left, BIN_WIDTH);
    const size_t stride = job->request->view->camera.width;
    for (size_t y = 0; y < BIN_HEIGHT && top + y < job->size[1]; y++) {
        uint8_t *out =
            job->picture + 3 * ((job->corner[1] + top + y) * stride + job->corner[0] + left);
        /* Each word's spare byte is overwritten by the next, and the last must not be written. */
        SL_UNROLL for (size_t x = 0; x + 1 < width; x++) { memcpy(out + 3 * x, &words[y][x], 4); }
        memcpy(out + 3 * (width - 1), &words[y][width - 1], 3);
    }
}

static void finish_strip(void *context, uint32_t index) {
    const strip place = strip_at(context, index);
    for (uint32_t i = 0; i < place.count; i++) {
        finish_bin(context, place.first + i, place.row);
    }
}

const sl_tiles_kernel SL_KERNEL(sl_tiles) = {{TILE_WIDTH, TILE_HEIGHT},
                                             begin_panel,
                                             SL_KERNEL(sl_tiles_project_chunk),
                                             SL_KERNEL(sl_tiles_blend_strip),
                                             finish_strip};
