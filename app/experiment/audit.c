#include "app/experiment/audit.h"

#include "base/vec3d.h"

#include <splatloom/sorting.h>
#include <splatloom/splat.h>
#include <stdlib.h>

/* A splat on the screen: its centre from the middle, and its covariance xx, xy and yy, in pixels.
 */
typedef struct footprint {
    double centre[2], covariance[3];
} footprint;

static void to_view(const sl_view *view, const double vector[3], double seen[3]) {
    const float *const axes[3] = {view->right, view->up, view->forward};
    for (uint32_t i = 0; i < 3; i++) {
        seen[i] = axes[i][0] * vector[0] + axes[i][1] * vector[1] + axes[i][2] * vector[2];
    }
}

/* Without the dilation. `seen` is the centre in the view's axes. */
static footprint project(const sl_view *view, const sl_splat *splat, const double seen[3]) {
    footprint flat = {{view->focal_px * seen[0] / seen[2], view->focal_px * seen[1] / seen[2]}};
    const double vector[3] = {splat->rotation[1], splat->rotation[2], splat->rotation[3]};
    for (uint32_t i = 0; i < 3; i++) {
        double axis[3] = {0, 0, 0};
        double once[3];
        double twice[3];
        axis[i] = expf(splat->log_scale[i]);
        sl_cross(vector, axis, once);
        sl_cross(vector, once, twice);
        sl_add_scaled(axis, 2 * splat->rotation[0], once, axis);
        sl_add_scaled(axis, 2, twice, axis);
        double turned[3];
        double px[2];
        to_view(view, axis, turned);
        for (uint32_t k = 0; k < 2; k++) {
            const double limit = 1.3 * view->tan_half_fov[k];
            const double slope = fmin(fmax(seen[k] / seen[2], -limit), limit);
            px[k] = view->focal_px / seen[2] * (turned[k] - slope * turned[2]);
        }
        sl_add_scaled(flat.covariance, 1, (double[]){px[0] * px[0], px[0] * px[1], px[1] * px[1]},
                      flat.covariance);
    }
    return flat;
}

static double determinant(const double covariance[3]) {
    return fmax(covariance[0] * covariance[2] - covariance[1] * covariance[1], 0);
}

/* The least squared distance, in sigmas, from the centre to the box around the pixels' centres. */
static double sigmas2_to_picture(const footprint *flat, const sl_camera *camera) {
    const double half[2] = {(camera->width - 1) / 2.0, (camera->height - 1) / 2.0};
    double least =
        fabs(flat->centre[0]) <= half[0] && fabs(flat->centre[1]) <= half[1] ? 0 : INFINITY;
    for (uint32_t side = 0; side < 4 && least > 0; side++) {
        const uint32_t across = side / 2;
        const uint32_t along = 1 - across;
        const double variance = flat->covariance[2 * across];
        const double gap = (side % 2 ? half[across] : -half[across]) - flat->centre[across];
        const double best = flat->centre[along] + gap * flat->covariance[1] / variance;
        const double miss = fmax(fabs(best) - half[along], 0);
        least = fmin(least,
                     gap * gap / variance + miss * miss * variance / determinant(flat->covariance));
    }
    return least;
}

static bool reaches_picture(const sl_listing *listing, uint32_t slot) {
    const sl_view *view = listing->view;
    sl_splat splat;
    /* Colours play no part. */
    sl_pool pool = *listing->pool;
    pool.sh_degree = 0;
    sl_slot_splat(&pool, slot, &splat);
    double from_eye[3];
    double seen[3];
    for (uint32_t i = 0; i < 3; i++) {
        from_eye[i] = (double)splat.centre[i] - view->eye[i] - view->eye_rest[i];
    }
    to_view(view, from_eye, seen);
    if (seen[2] < view->camera.near || seen[2] > view->camera.far) {
        return false;
    }
    footprint flat = project(view, &splat, seen);
    const double bare = determinant(flat.covariance);
    flat.covariance[0] += 0.3;
    flat.covariance[2] += 0.3;
    const double opacity =
        splat.opacity * (pool.antialiased ? sqrt(bare / determinant(flat.covariance)) : 1);
    return sigmas2_to_picture(&flat, &view->camera) <= 2 * log(255 * opacity);
}

/* Against the depth, whatever the sorter's metric: that is the order of the right picture. */
static void audit_order(sl_audit *audit, const sl_listing *listing) {
    float deepest = -INFINITY;
    for (uint32_t i = 0; i < listing->count; i++) {
        float centre[3];
        sl_slot_centre(listing->pool, listing->slots[i], centre);
        const float depth = sl_sort_key(listing->view, SL_METRIC_DEPTH, centre);
        audit->misordered += depth < deepest;
        audit->worst_depth = fmax(audit->worst_depth, deepest - depth);
        deepest = fmaxf(deepest, depth);
    }
}

bool sl_audit_add(sl_audit *audit, const sl_listing *listing, sl_error *error) {
    uint8_t *is_listed = calloc(listing->pool->page_limit, SL_PAGE_SPLATS / 8);
    if (!is_listed) {
        return SL_NO_MEMORY(error);
    }
    for (uint32_t i = 0; i < listing->count; i++) {
        is_listed[listing->slots[i] / 8] |= (uint8_t)(1U << listing->slots[i] % 8);
    }
    for (const uint32_t *page = listing->pages; page < listing->pages + listing->page_count;
         page++) {
        for (uint32_t i = 0; i < listing->pool->info[*page].count; i++) {
            const uint32_t slot = *page * SL_PAGE_SPLATS + i;
            const bool listed = is_listed[slot / 8] >> slot % 8 & 1;
            const bool shows = reaches_picture(listing, slot);
            audit->shown += shows;
            audit->dropped += shows && !listed;
            audit->needless += listed && !shows;
        }
    }
    free(is_listed);
    audit_order(audit, listing);
    audit->listed += listing->count;
    audit->frames++;
    return true;
}
