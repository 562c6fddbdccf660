/* A splat as plain floats, and its way into and out of a page. */
#ifndef SPLATLOOM_SPLAT_H
#define SPLATLOOM_SPLAT_H

#include <math.h>
#include <splatloom/page.h>

/* Squared distances between points within this limit still fit a float. */
#define SL_MAX_COORDINATE 1e15

/* The degree 0 basis function: colour = 0.5 + SL_SH_C0 * f_dc. */
#define SL_SH_C0 0.28209479177387814F

typedef struct sl_splat {
    float centre[3];    /* from the scene's origin */
    float log_scale[3]; /* ln(sigma); -inf is a flat axis */
    float rotation[4];  /* wxyz, of any length but 0 */
    float colour[3];    /* the degree 0 colour, nominally 0..1 */
    float opacity;      /* linear; may exceed 1 */
    float sh[45];       /* degrees 1 to 3, by coefficient and then channel */
} sl_splat;

/* One splat's share of a page. Its first sl_packed_bytes() are all that counts. */
typedef struct sl_packed_splat {
    float centre[3];
    uint16_t radius, opacity;
    sl_shape shape;
    int8_t sh[48];
} sl_packed_splat;

static inline uint32_t sl_packed_bytes(uint32_t sh_degree) {
    return (uint32_t)offsetof(sl_packed_splat, sh) + sl_sh_bytes(sh_degree);
}

static inline float sl_clamp(float value, float low, float high) {
    const float above = value > low ? value : low;
    return above < high ? above : high;
}

/* Rounds to nearest and saturates. Scaling by 2^-112 moves the exponent to a half's bias. */
static inline uint16_t sl_half_pack(float value) {
    const float size = sl_clamp(fabsf(value), 0, 65504.0F);
    const float scaled = size < 0x1p-14F ? 0 : size * 0x1p-112F;
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)(((bits + 0x1000) >> 13) | (value < 0 ? 0x8000 : 0));
}

static inline float sl_half_unpack(uint16_t half) {
    const uint32_t bits = (half & 0x7fffU) << 13 | (half & 0x8000U) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

static inline float sl_rotation_length2(const float q[4]) {
    return q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
}

static inline bool sl_centre_valid(const float centre[3]) {
    const float limit = (float)SL_MAX_COORDINATE;
    return fabsf(centre[0]) <= limit && fabsf(centre[1]) <= limit && fabsf(centre[2]) <= limit;
}

/* False for a splat that cannot be drawn: a NaN, an infinite size or place, or no rotation. */
static inline bool sl_splat_valid(const sl_splat *splat, uint32_t sh_degree) {
    const float length2 = sl_rotation_length2(splat->rotation);
    bool valid =
        length2 > 0 && length2 < INFINITY && splat->opacity >= 0 && splat->opacity < INFINITY;
    for (uint32_t i = 0; i < 3; i++) {
        valid = valid && splat->log_scale[i] < INFINITY && fabsf(splat->colour[i]) < INFINITY;
    }
    uint32_t bad_sh = 0;
    for (uint32_t i = 0; i < 3 * sl_sh_coefficients(sh_degree); i++) {
        bad_sh |= !(fabsf(splat->sh[i]) < INFINITY);
    }
    return valid && !bad_sh && sl_centre_valid(splat->centre);
}

static inline uint32_t sl_rotation_pack(const float q[4]) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < 4; i++) {
        largest = fabsf(q[i]) > fabsf(q[largest]) ? i : largest;
    }
    const float scale = copysignf(511 * 1.41421356F / sqrtf(sl_rotation_length2(q)), q[largest]);
    uint32_t packed = largest << 30;
    for (uint32_t i = 0; i < 3; i++) {
        packed |= (uint32_t)sl_clamp(q[i + (i >= largest)] * scale + 512.5F, 1, 1023) << (10 * i);
    }
    return packed;
}

static inline void sl_sh_pack(const float *sh, uint32_t degree, int8_t *row) {
    const uint32_t count = 3 * sl_sh_coefficients(degree);
    float largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        largest = fabsf(sh[i]) > largest ? fabsf(sh[i]) : largest;
    }
    const uint16_t scale = sl_half_pack(largest);
    const float to_byte = scale ? 127 / sl_half_unpack(scale) : 0;
    memset(row, 0, sl_sh_bytes(degree));
    for (uint32_t i = 0; i < count; i++) {
        row[i] = (int8_t)((int32_t)sl_clamp(sh[i] * to_byte + 128.5F, 1, 255) - 128);
    }
    memcpy(row + sl_sh_bytes(degree) - sizeof scale, &scale, sizeof scale);
}

/* Packs a valid splat. Centres are kept exactly, and sigmas from 2^-40 to 2^24 within 0.04%. */
static inline void sl_splat_pack(const sl_splat *splat, uint32_t sh_degree, sl_packed_splat *out) {
    float largest = -40;
    for (uint32_t i = 0; i < 3; i++) {
        const float log2_sigma = sl_clamp(splat->log_scale[i] * 1.44269504F, -40, 23.999F);
        largest = log2_sigma > largest ? log2_sigma : largest;
        out->centre[i] = splat->centre[i];
        out->shape.scale[i] = (uint16_t)((log2_sigma + 40) * 1024 + 0.5F);
        out->shape.colour[i] = sl_half_pack(splat->colour[i]);
    }
    out->shape.rotation = sl_rotation_pack(splat->rotation);
    out->opacity = sl_half_pack(splat->opacity);

    /* The 0.2% margins make the radius hold for the values both before and after rounding. */
    const float sigmas = sqrtf(2 * logf(sl_clamp(splat->opacity * 255 * 1.002F, 1, 2e7F)));
    const float radius = sigmas * exp2f(largest) * 1.002F;
    uint32_t bits;
    memcpy(&bits, &radius, sizeof bits);
    out->radius = (uint16_t)((bits + 0xffff) >> 16);
    if (sh_degree > 0) {
        sl_sh_pack(splat->sh, sh_degree, out->sh);
    }
}

static inline void sl_page_put(sl_page *page, uint32_t index, const sl_packed_splat *splat,
                               uint32_t sh_degree) {
    page->x[index] = splat->centre[0];
    page->y[index] = splat->centre[1];
    page->z[index] = splat->centre[2];
    page->radius[index] = splat->radius;
    page->opacity[index] = splat->opacity;
    page->shape[index] = splat->shape;
    if (sh_degree > 0) {
        const size_t row_bytes = sl_sh_bytes(sh_degree);
        memcpy((uint8_t *)(page + 1) + index * row_bytes, splat->sh, row_bytes);
    }
}

/* Everything about one splat of the pool. SH above the pool's degree is left unset. */
static inline void sl_slot_splat(const sl_pool *pool, uint32_t slot, sl_splat *out) {
    const sl_page *page = sl_pool_page(pool, slot / SL_PAGE_SPLATS);
    const size_t index = slot % SL_PAGE_SPLATS;
    const sl_shape *shape = &page->shape[index];
    const uint32_t largest = shape->rotation >> 30;
    float rest = 1;
    for (uint32_t i = 0; i < 3; i++) {
        const float part = ((float)(shape->rotation >> (10 * i) & 1023) - 512) / 511 * 0.70710678F;
        out->rotation[i + (i >= largest)] = part;
        rest -= part * part;
        out->log_scale[i] = ((float)shape->scale[i] / 1024 - 40) * 0.69314718F;
        out->colour[i] = sl_half_unpack(shape->colour[i]);
    }
    out->rotation[largest] = sqrtf(sl_clamp(rest, 0, 1));
    out->opacity = sl_half_unpack(page->opacity[index]);
    sl_slot_centre(pool, slot, out->centre);
    if (pool->sh_degree > 0) {
        const size_t row_bytes = sl_sh_bytes(pool->sh_degree);
        const int8_t *row = (const int8_t *)(page + 1) + index * row_bytes;
        uint16_t scale;
        memcpy(&scale, row + row_bytes - sizeof scale, sizeof scale);
        for (uint32_t i = 0; i < 3 * sl_sh_coefficients(pool->sh_degree); i++) {
            out->sh[i] = (float)row[i] * sl_half_unpack(scale) / 127;
        }
    }
}

#endif
