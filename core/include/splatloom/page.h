/* The pool: fixed-size pages of neighbouring splats. A splat is named by its 32-bit slot,
 * page * SL_PAGE_SPLATS + index. shaders/page.glsl reads the same layout on the GPU. */
#ifndef SPLATLOOM_PAGE_H
#define SPLATLOOM_PAGE_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { SL_PAGE_SPLATS = 256, SL_MAX_SH_DEGREE = 3 };

/* What only a raster needs. splat.h packs and unpacks it. */
typedef struct sl_shape {
    uint32_t rotation;  /* the smallest three of wxyz in 10 bits each, then which is left out */
    uint16_t scale[3];  /* (log2(sigma) + 40) * 1024 */
    uint16_t colour[3]; /* half floats */
} sl_shape;

/* A row of sl_sh_bytes() for each splat follows the struct. */
typedef struct sl_page {
    float x[SL_PAGE_SPLATS], y[SL_PAGE_SPLATS], z[SL_PAGE_SPLATS]; /* from the scene's origin */
    uint16_t radius[SL_PAGE_SPLATS];                               /* see sl_radius_unpack */
    uint16_t opacity[SL_PAGE_SPLATS];                              /* half floats */
    sl_shape shape[SL_PAGE_SPLATS];
} sl_page;

static_assert(sizeof(sl_shape) == 16 && offsetof(sl_shape, scale) == 4 &&
                  offsetof(sl_shape, colour) == 10,
              "shaders/page.glsl");
static_assert(sizeof(sl_page) == 8192 && offsetof(sl_page, y) == 1024 &&
                  offsetof(sl_page, z) == 2048 && offsetof(sl_page, radius) == 3072 &&
                  offsetof(sl_page, opacity) == 3584 && offsetof(sl_page, shape) == 4096,
              "shaders/page.glsl");

/* The box around some splats' centres, and the largest of their radii. */
typedef struct sl_bounds {
    float min[3], max[3];
    float radius;
} sl_bounds;

typedef struct sl_page_info {
    sl_bounds bounds;
    uint16_t count; /* splats in use, from index 0; the rest of the page is junk */
    uint16_t level; /* of detail: how many finer ones lie below its tile */
} sl_page_info;

/* Read-only. Only the pages or slots that a call names may be read, and only during the call. */
typedef struct sl_pool {
    const uint8_t *base;
    const sl_page_info *info; /* by page */
    uint32_t page_bytes;
    uint32_t page_limit; /* every page number is below this */
    uint32_t sh_degree;
    bool antialiased; /* the scene was trained with opacity compensation */
} sl_pool;

/* Coefficients above degree 0 in one colour channel. */
static inline uint32_t sl_sh_coefficients(uint32_t degree) {
    return (degree + 1) * (degree + 1) - 1;
}

/* A row is signed bytes by coefficient and then channel, and ends in their scale as a half. */
static inline uint32_t sl_sh_bytes(uint32_t degree) {
    return degree == 0 ? 0 : (3 * sl_sh_coefficients(degree) + 2 + 3) / 4 * 4;
}

static inline uint32_t sl_page_bytes(uint32_t sh_degree) {
    return (uint32_t)sizeof(sl_page) + SL_PAGE_SPLATS * sl_sh_bytes(sh_degree);
}

static inline uint32_t sl_pages_for(uint32_t splats) {
    return splats / SL_PAGE_SPLATS + (splats % SL_PAGE_SPLATS != 0);
}

/* Of a tile with this many splats, whose pages are all full but the last. */
static inline uint32_t sl_splats_on_page(uint32_t splats, uint32_t index) {
    const uint32_t left = splats - index * SL_PAGE_SPLATS;
    return left < SL_PAGE_SPLATS ? left : (uint32_t)SL_PAGE_SPLATS;
}

/* How many of `count` pages, from the first, lie one after another in the pool. At least 1. */
static inline uint32_t sl_page_run(const uint32_t *pages, uint32_t count) {
    uint32_t run = 1;
    while (run < count && pages[run] == pages[0] + run) {
        run++;
    }
    return run;
}

static inline const sl_page *sl_pool_page(const sl_pool *pool, uint32_t page) {
    return (const sl_page *)(const void *)(pool->base + (size_t)page * pool->page_bytes);
}

/* The distance from the centre beyond which alpha is below 1/255, kept as a float's upper half. */
static inline float sl_radius_unpack(uint16_t packed) {
    const uint32_t bits = (uint32_t)packed << 16;
    float radius;
    memcpy(&radius, &bits, sizeof radius);
    return radius;
}

static inline void sl_slot_centre(const sl_pool *pool, uint32_t slot, float centre[3]) {
    const sl_page *page = sl_pool_page(pool, slot / SL_PAGE_SPLATS);
    centre[0] = page->x[slot % SL_PAGE_SPLATS];
    centre[1] = page->y[slot % SL_PAGE_SPLATS];
    centre[2] = page->z[slot % SL_PAGE_SPLATS];
}

static inline float sl_slot_radius(const sl_pool *pool, uint32_t slot) {
    const sl_page *page = sl_pool_page(pool, slot / SL_PAGE_SPLATS);
    return sl_radius_unpack(page->radius[slot % SL_PAGE_SPLATS]);
}

static inline sl_bounds sl_bounds_empty(void) {
    const sl_bounds empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, 0};
    return empty;
}

static inline void sl_bounds_add(sl_bounds *bounds, const sl_bounds *more) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] =
            more->min[axis] < bounds->min[axis] ? more->min[axis] : bounds->min[axis];
        bounds->max[axis] =
            more->max[axis] > bounds->max[axis] ? more->max[axis] : bounds->max[axis];
    }
    bounds->radius = more->radius > bounds->radius ? more->radius : bounds->radius;
}

/* The bounds of a page's first `count` splats. */
static inline sl_bounds sl_page_bounds(const sl_page *page, uint32_t count) {
    sl_bounds bounds = sl_bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        const sl_bounds splat = {{page->x[i], page->y[i], page->z[i]},
                                 {page->x[i], page->y[i], page->z[i]},
                                 sl_radius_unpack(page->radius[i])};
        sl_bounds_add(&bounds, &splat);
    }
    return bounds;
}

#endif
