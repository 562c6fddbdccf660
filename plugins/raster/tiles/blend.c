/* Blends a queue of footprints into the tiles of a bin. */
#include "blend.h"

#include "hidden.h"

enum { CHECK_EVERY = 8 }; /* splats between looks at whether a tile is still open */

#define MAX_ALPHA 0.99F

/* ---- A tile ---- */

SL_INLINE uint64_t open_pixels(const tile_pixels *pixels, vf least) {
    uint64_t open = 0;
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        open |= (uint64_t)vm_bits(vm_at_least(pixels->transmittance[v], least)) << v * SL_LANES;
    }
    return open;
}

SL_INLINE bool any_open(const tile_pixels *pixels, vf least) {
    vf most = pixels->transmittance[0];
    SL_UNROLL for (uint32_t v = 1; v < TILE_VECTORS; v++) {
        most = vf_max(most, pixels->transmittance[v]);
    }
    return vm_bits(vm_at_least(most, least)) != 0;
}

/* What the next two splats have come to. Each of the three steps below is a long chain of
 * instructions, so a turn of the loop takes them for three different splats. */
typedef struct look_ahead {
    vf alpha[TILE_VECTORS]; /* of the next, */
    vm shows[TILE_VECTORS];
    vf power[TILE_VECTORS]; /* and of the one after it */
} look_ahead;

SL_INLINE void find_power(const sl_footprint *splat, vf x, const vf *y, look_ahead *ahead) {
    const vf s = splat->s_x * x + splat->s_0;
    const vf t_of_x = splat->t_x * x + splat->t_0;
    const vf column_peak = splat->peak - s * s;
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        const vf t = splat->t_y * y[v] + t_of_x;
        ahead->power[v] = column_peak - t * t;
    }
}

SL_INLINE void find_alpha(look_ahead *ahead) {
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        ahead->shows[v] = vm_at_least(ahead->power[v], vf_all(LOG2_MIN_ALPHA));
        /* Masked at once: far from the centre it is subnormal, which some processors take slowly.
         */
        ahead->alpha[v] =
            vf_min(vf_where(ahead->shows[v], vf_exp2_rough(ahead->power[v])), vf_all(MAX_ALPHA));
    }
}

SL_INLINE void blend_splat(const sl_footprint *splat, const look_ahead *ahead, vf least,
                           bool as_layers, tile_pixels *pixels, vi *blends) {
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        const vm takes = vm_also_at_least(ahead->shows[v], pixels->transmittance[v], least);
        const vf weight = vf_where(takes, ahead->alpha[v] * pixels->transmittance[v]);
        pixels->transmittance[v] -= weight;
        *blends = vi_tally(*blends, takes);
        if (as_layers) {
            pixels->colour[0][v] += vf_where(takes, vf_all(1));
        } else {
            SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
                pixels->colour[k][v] += weight * splat->colour[k];
            }
        }
    }
}

/* It reads two more offsets than `count`. */
SL_INLINE void blend_tile(const sl_tiles_job *job, const tile_place *tile, const uint32_t *offsets,
                          uint32_t count, bool as_layers, vi *blends) {
    const sl_footprint *all = job->footprints;
    const vf least = vf_all(job->min_transmittance);
    const vf x = tile_x(tile);
    vf y[TILE_VECTORS];
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) { y[v] = tile_y(tile, v); }
    tile_pixels pixels;
    tile_load(job, tile, &pixels);
    look_ahead ahead;
    find_power(footprint_at(all, offsets[0]), x, y, &ahead);
    find_alpha(&ahead);
    find_power(footprint_at(all, offsets[1]), x, y, &ahead);
    for (uint32_t i = 0; i < count; i++) {
        blend_splat(footprint_at(all, offsets[i]), &ahead, least, as_layers, &pixels, blends);
        find_alpha(&ahead);
        find_power(footprint_at(all, offsets[i + 2]), x, y, &ahead);
        if (i % CHECK_EVERY == CHECK_EVERY - 1 && !any_open(&pixels, least)) {
            break;
        }
    }
    SL_UNROLL for (uint32_t v = 0; v < TILE_VECTORS; v++) {
        SL_UNROLL for (uint32_t k = 0; k < 3; k++) {
            tile->pixels->colour[k][v] = pixels.colour[k][v];
        }
        tile->pixels->transmittance[v] = pixels.transmittance[v];
    }
    tile->bin->touched |= (uint16_t)(1U << tile->index);
    note_open_pixels(job, tile, open_pixels(&pixels, least));
}

/* ---- A bin ---- */

/* A bit for each tile with an open pixel that the splat may reach. Over a box, s and t each keep
 * to an interval; the least s^2 + t^2 that those allow is close to the true one. */
SL_INLINE uint32_t tiles_reached(const sl_bin *restrict bin, const sl_footprint *splat) {
    uint32_t bits = 0;
    SL_UNROLL for (uint32_t i = 0; i < SL_BIN_TILES; i += SL_LANES) {
        const vf x = vf_load(bin->open_middle[0] + i);
        const vf y = vf_load(bin->open_middle[1] + i);
        const vf x_reach = vf_load(bin->open_reach[0] + i);
        const vf y_reach = vf_load(bin->open_reach[1] + i);
        const vf s_gap = vf_abs(splat->s_x * x + splat->s_0) - splat->s_x * x_reach;
        const vf t_gap = vf_abs(splat->t_y * y + (splat->t_x * x + splat->t_0)) -
                         splat->t_x_size * x_reach - splat->t_y * y_reach;
        const vf s = vf_max(s_gap, vf_all(0));
        const vf t = vf_max(t_gap, vf_all(0));
        const vm near = vm_at_least(y_reach + splat->y_reach, vf_abs(y - splat->y));
        bits |= vm_bits(vm_also_at_least(near, vf_all(splat->reach2), s * s + t * t)) << i;
    }
    return bits;
}

void SL_KERNEL(sl_tiles_blend_bin)(const sl_tiles_job *job, uint32_t column, uint32_t row,
                                   const uint32_t *queue, uint32_t queued) {
    sl_bin *bin = tile_at(job, column, row, 0).bin;
    const sl_footprint *all = job->footprints;
    const uint32_t open = bin->open;
    if (!open || queued == 0) {
        return;
    }
    uint32_t reached[QUEUE_SPLATS + SL_LANES];
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < queued; i++) {
        reached[i] = tiles_reached(bin, footprint_at(all, queue[i]));
        wanted |= reached[i];
    }
    vi_store(reached + queued, vi_all(0));
    vi blends = {0};
    for (wanted &= open; wanted; wanted &= wanted - 1) {
        const tile_place tile = tile_at(job, column, row, (uint32_t)__builtin_ctz(wanted));
        /* The tile after the last is the next bin's first. */
        const int32_t next = __builtin_ctz((wanted & (wanted - 1)) | 1U << SL_BIN_TILES);
        claim_lines(tile.pixels - tile.index + next, sizeof(tile_pixels));
        const vi bit = vi_all(1 << tile.index);
        uint32_t offsets[QUEUE_SPLATS + SL_LANES];
        uint32_t count = 0;
        for (uint32_t i = 0; i < queued; i += SL_LANES) {
            const uint32_t lanes = vi_equal(vi_load(reached + i) & bit, bit);
            vi_store(offsets + count, vi_compress(vi_load(queue + i), lanes));
            count += sl_lane_count(lanes);
        }
        offsets[count] = offsets[count + 1] = queue[0];
        if (job->request->shading == SL_SHADE_OVERDRAW) {
            blend_tile(job, &tile, offsets, count, true, &blends);
        } else {
            blend_tile(job, &tile, offsets, count, false, &blends);
        }
    }
    bin->blends += vi_sum(blends);
}
