/* Turns a chunk of the list into footprints, and the boxes of bins that they may reach. */
#include "boxes.h"
#include "colour.h"
#include "ellipse.h"
#include "hidden.h"

enum { FOOTPRINT_WORDS = sizeof(sl_footprint) / sizeof(float) };
#define WORD(member) (offsetof(sl_footprint, member) / sizeof(float))

/* exp(-d^2 / 2) is 2^-(FALLOFF * d^2). */
#define FALLOFF 0.72134752F

/* Added to s^2 + t^2, so that rounding never makes a test of a box stricter than a pixel's. */
#define REACH_MARGIN 0.02F

/* The pixel centres within `reach` of the centre. No strip meets the box of a splat with none. */
SL_INLINE vi box_of(const lens *view, const ellipse *shape, const vf reach[2]) {
    static const float per_bin[2] = {1.0F / BIN_WIDTH, 1.0F / BIN_HEIGHT};
    vi shows = shape->in_range & (shape->peak >= LOG2_MIN_ALPHA);
    vi first[2];
    vi last[2];
    SL_UNROLL for (uint32_t i = 0; i < 2; i++) {
        const vf low = shape->centre[i] - reach[i] + 0.5F;
        const vf high = shape->centre[i] + reach[i] - 0.5F;
        shows &= (low <= view->size[i]) & (high >= 0);
        first[i] = vi_from(vf_clamp(low, 0, view->size[i] - 1) * per_bin[i]);
        last[i] = vi_from(vf_clamp(high, 0, view->size[i] - 1) * per_bin[i]);
    }
    return vi_select(shows, PACK_BOX(first[0], first[1], last[0], last[1]), vi_all(EMPTY_BOX));
}

/* Projects the group's splats from `first`, a vector of them. */
SL_INLINE void project_vector(const lens *view, const splat_group *group, uint32_t first,
                              uint32_t degree, sl_footprint *footprints, uint32_t *boxes) {
    vf from_eye[3];
    SL_UNROLL for (uint32_t i = 0; i < 3; i++) {
        from_eye[i] = vf_load(group->centre[i] + first) - view->eye[i] - view->eye_rest[i];
    }
    vi packed[4];
    vi_load_records(group->shapes + first / SL_LANES * 4, 4, packed);
    const ellipse shape =
        project(view, from_eye, packed, vf_half((vu)vi_load_u16(group->opacity + first)));
    vf colour[3];
    colour_of(packed, group->sh + first / SL_LANES * sh_stride(degree), degree, from_eye, colour);

    const vf per_xx = 1 / shape.xx;
    const vf s_x = vf_sqrt(FALLOFF * per_xx) * shape.pixel;
    const vf t_y = vf_sqrt(FALLOFF * shape.xx / shape.determinant) * shape.pixel;
    const vf t_x = -t_y * shape.xy * per_xx;
    const vf reach2 = vf_max(shape.peak - LOG2_MIN_ALPHA, vf_all(0)) + REACH_MARGIN;
    const vf per_pixel = 1 / shape.pixel;
    const vf reach[2] = {vf_sqrt(reach2 * shape.xx * (1 / FALLOFF)) * per_pixel,
                         vf_sqrt(reach2 * shape.yy * (1 / FALLOFF)) * per_pixel};
    vi words[FOOTPRINT_WORDS] = {
        [WORD(s_x)] = (vi)s_x,
        [WORD(s_0)] = (vi)(-s_x * shape.centre[0]),
        [WORD(t_x)] = (vi)t_x,
        [WORD(t_y)] = (vi)t_y,
        [WORD(t_0)] = (vi)(-t_x * shape.centre[0] - t_y * shape.centre[1]),
        [WORD(peak)] = (vi)shape.peak,
        [WORD(colour)] = (vi)colour[0],
        [WORD(colour) + 1] = (vi)colour[1],
        [WORD(colour) + 2] = (vi)colour[2],
        [WORD(reach2)] = (vi)reach2,
        [WORD(y)] = (vi)shape.centre[1],
        [WORD(y_reach)] = (vi)reach[1],
        [WORD(t_x_size)] = (vi)vf_abs(t_x),
    };
    vi_store_records(footprints + first, FOOTPRINT_WORDS, words);
    vi_store(boxes + first, box_of(view, &shape, reach));
}

static void tint_by_level(const sl_pool *pool, const uint32_t *slots, uint32_t count,
                          sl_footprint *footprints) {
    for (uint32_t i = 0; i < count; i++) {
        float *colour = footprints[i].colour;
        const float luma = fminf(0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2], 1);
        const uint32_t level = pool->info[slots[i] / SL_PAGE_SPLATS].level;
        for (uint32_t k = 0; k < 3; k++) {
            colour[k] = (0.35F + 0.65F * luma) * sl_level_tint(level, k);
        }
    }
}

/* `slots` has room for two groups more. */
static void project_all(const sl_tiles_job *job, uint32_t *slots, uint32_t count,
                        sl_footprint *footprints, uint32_t *boxes) {
    /* Groups are whole, and each prefetches the next. */
    for (uint32_t i = 0; i < 2 * GROUP_SPLATS; i++) {
        slots[count + i] = slots[count - 1];
    }
    const lens view = lens_of(job);
    const sl_pool pool = *job->request->pool;
    splat_group group = {0};
    for (uint32_t start = 0; start < count; start += GROUP_SPLATS) {
        FOR_DEGREE(pool.sh_degree, gather_group, &pool, slots + start, &group);
        for (uint32_t i = 0; i < GROUP_SPLATS; i += SL_LANES) {
            claim_lines(footprints + start + GROUP_SPLATS + i, SL_LANES * sizeof *footprints);
            project_vector(&view, &group, i, pool.sh_degree, footprints + start, boxes + start);
        }
    }
    if (job->request->shading == SL_SHADE_LEVEL) {
        tint_by_level(job->request->pool, slots, count, footprints);
    }
}

void SL_KERNEL(sl_tiles_project_chunk)(void *context, uint32_t chunk) {
    sl_tiles_job *job = context;
    const uint32_t start = chunk * SL_CHUNK_SPLATS;
    const uint32_t left = job->slot_count - start;
    uint32_t slots[SL_CHUNK_SPLATS + 2 * GROUP_SPLATS];
    sl_box_list all;
    all.count = job->projected[chunk] =
        SL_KERNEL(sl_tiles_drop_hidden)(job, job->slots + start, MIN(left, SL_CHUNK_SPLATS), slots);
    if (all.count > 0) {
        project_all(job, slots, all.count, job->footprints + start, all.boxes);
    }
    vi_store(all.boxes + all.count, vi_all(EMPTY_BOX));
    for (uint32_t i = 0; i < all.count; i += SL_LANES) {
        vi_store(all.offsets + i, vi_count_from(start + i) * (int32_t)sizeof(sl_footprint));
    }
    const uint32_t rows = band_rows(job);
    for (uint32_t band = 0; band < SL_BANDS; band++) {
        pick_boxes(&all, (uint32_t[]){0, band * rows},
                   (uint32_t[]){job->bin_count[0] - 1, (band + 1) * rows - 1},
                   &job->bands[chunk * SL_BANDS + band]);
    }
}
