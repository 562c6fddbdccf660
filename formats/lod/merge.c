#include "formats/lod/merge.h"

#include "formats/lod/blob.h"
#include "formats/lod/points.h"

#include <float.h>
#include <sys/param.h>

/* The constants were chosen by PSNR at equal splat counts on two outdoor captures. */
enum { CELL = 8, WINDOW = 8 /* a splat's partner is this near in the k-d order */ };
#define BLUR_SIGMAS 0.6F  /* of a typical splat: see sl_blob_of */
#define PLACE_WEIGHT 0.4F /* a gap of the splats' own size, against a full step in one colour */

/* What the cost of a pair is computed from, by position in the k-d order. */
enum { X = 0, COLOUR = 3, MASS = 6, SIZE = 7, FEATURES = 8 };

struct sl_merger {
    sl_blob blobs[SL_MERGE_SPLATS];
    sl_point points[SL_MERGE_SPLATS], spare[SL_MERGE_SPLATS]; /* of the blobs that are left */
    /* The odd length keeps the rows from sharing cache sets. */
    float features[FEATURES][SL_MERGE_SPLATS + 80];
    float costs[SL_MERGE_SPLATS], best_costs[SL_MERGE_SPLATS];
    int32_t best_steps[SL_MERGE_SPLATS];
    uint32_t offers[2][SL_MERGE_SPLATS]; /* the cost's upper half, then the position */
    bool taken[SL_MERGE_SPLATS];
};

size_t sl_merger_bytes(void) { return sizeof(sl_merger); }

/* The geometric mean of the middle axes. */
static float typical_sigma(const sl_splat *splats, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *scale = splats[i].log_scale;
        sum += sl_clamp(scale[0], MIN(scale[1], scale[2]), MAX(scale[2], scale[1]));
    }
    return sl_clamp((float)exp(sum / count), 1e-9F, 1e7F);
}

/* Lengths are in typical sigmas, so that products of masses fit a float. */
static void gather_features(sl_merger *self, uint32_t count, float sigma) {
    const float per_area = 1 / (sigma * sigma);
    const float blur = 3 * BLUR_SIGMAS * BLUR_SIGMAS;
    for (uint32_t i = 0; i < count; i++) {
        const sl_blob *blob = &self->blobs[self->points[i].index];
        for (uint32_t k = 0; k < 3; k++) {
            self->features[X + k][i] = (blob->centre[k] - self->points[0].centre[k]) / sigma;
            self->features[COLOUR + k][i] = blob->colour[k];
        }
        self->features[MASS][i] = blob->mass * per_area;
        self->features[SIZE][i] =
            (blob->covariance[SL_XX] + blob->covariance[SL_YY] + blob->covariance[SL_ZZ]) *
                per_area +
            blur;
    }
}

static inline float squared_gap(const sl_merger *self, uint32_t first, size_t a, size_t b) {
    float sum = 0;
    for (uint32_t k = first; k < first + 3; k++) {
        const float gap = self->features[k][a] - self->features[k][b];
        sum += gap * gap;
    }
    return sum;
}

/* Ward's criterion: the squared difference of the two, times the mass that has to change. */
static void price_pairs(sl_merger *self, size_t count, size_t step) {
    const float *mass = self->features[MASS];
    const float *size = self->features[SIZE];
    for (size_t a = 0; a < count; a++) {
        const size_t b = a + step;
        const float difference = squared_gap(self, COLOUR, a, b) +
                                 PLACE_WEIGHT * squared_gap(self, X, a, b) / (size[a] + size[b]);
        self->costs[a] = mass[a] * mass[b] / (mass[a] + mass[b]) * difference;
    }
}

static void keep_cheaper(const float *restrict costs, size_t count, int32_t step,
                         float *restrict best_costs, int32_t *restrict best_steps) {
    for (size_t i = 0; i < count; i++) {
        const int32_t cheaper = -(int32_t)(costs[i] < best_costs[i]);
        best_steps[i] ^= (best_steps[i] ^ step) & cheaper;
        best_costs[i] = MIN(costs[i], best_costs[i]);
    }
}

/* Leaves in offers[0] each position with its best partner's cost, cheapest first. */
static void make_offers(sl_merger *self, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        self->best_costs[i] = FLT_MAX;
        self->best_steps[i] = i > 0 ? -1 : 1;
    }
    for (uint32_t step = 1; step <= WINDOW && step < count; step++) {
        price_pairs(self, count - step, step);
        keep_cheaper(self->costs, count - step, (int32_t)step, self->best_costs, self->best_steps);
        keep_cheaper(self->costs, count - step, -(int32_t)step, self->best_costs + step,
                     self->best_steps + step);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &self->best_costs[i], sizeof bits);
        self->offers[0][i] = (bits & 0xffff0000U) | i;
    }
    for (uint32_t pass = 0; pass < 2; pass++) {
        uint32_t next[257] = {0};
        for (uint32_t i = 0; i < count; i++) {
            next[1 + (self->offers[pass][i] >> (16 + 8 * pass) & 255)]++;
        }
        for (uint32_t digit = 0; digit < 256; digit++) {
            next[digit + 1] += next[digit];
        }
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t offer = self->offers[pass][i];
            self->offers[1 - pass][next[offer >> (16 + 8 * pass) & 255]++] = offer;
        }
    }
}

#define GONE UINT32_MAX

/* Returns how many are left. The cheapest offer is always taken, so there are fewer than before. */
static uint32_t take_offers(sl_merger *self, sl_splat *splats, uint32_t count, uint32_t target,
                            uint32_t sh_values) {
    uint32_t left = count;
    memset(self->taken, 0, count);
    for (uint32_t i = 0; i < count && left > target; i++) {
        const uint32_t a = self->offers[0][i] & 0xffff;
        const uint32_t b = a + (uint32_t)self->best_steps[a];
        if (self->taken[a] || self->taken[b]) {
            continue;
        }
        const uint32_t into = self->points[a].index;
        const uint32_t other = self->points[b].index;
        const float share = sl_blob_merge(&self->blobs[into], &self->blobs[other]);
        for (uint32_t k = 0; k < sh_values; k++) {
            splats[into].sh[k] += share * (splats[other].sh[k] - splats[into].sh[k]);
        }
        memcpy(self->points[a].centre, self->blobs[into].centre, sizeof self->points[a].centre);
        self->points[b].index = GONE;
        self->blobs[other].mass = 0;
        self->taken[a] = self->taken[b] = true;
        left--;
    }
    for (uint32_t i = 0, kept = 0; i < count; i++) {
        self->points[kept] = self->points[i];
        kept += self->points[i].index != GONE;
    }
    return left;
}

float sl_merge(sl_merger *merger, sl_splat *splats, uint32_t count, uint32_t target,
               uint32_t sh_degree) {
    const float sigma = typical_sigma(splats, count);
    const float blur = BLUR_SIGMAS * BLUR_SIGMAS * sigma * sigma;
    for (uint32_t i = 0; i < count; i++) {
        const float *at = splats[i].centre;
        merger->blobs[i] = sl_blob_of(&splats[i], blur);
        merger->points[i] = (sl_point){{at[0], at[1], at[2]}, i};
    }
    for (uint32_t left = count; left > target;) {
        sl_points_order(merger->points, merger->spare, left, CELL);
        gather_features(merger, left, sigma);
        make_offers(merger, left);
        left = take_offers(merger, splats, left, target, 3 * sl_sh_coefficients(sh_degree));
    }
    double spread = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sl_blob *blob = &merger->blobs[i];
        if (blob->mass > 0) {
            splats[kept] = splats[i];
            if (blob->merged) {
                sl_blob_to_splat(blob, blur, &splats[kept]);
            }
            spread += blob->spread;
            kept++;
        }
    }
    return (float)sqrt(spread / kept);
}
