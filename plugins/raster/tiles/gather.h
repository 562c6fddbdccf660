/* Copies splats from all over the pool into arrays that vectors can read. */
#ifndef SL_TILES_GATHER_H
#define SL_TILES_GATHER_H

#include "kernel.h"

enum { GROUP_SPLATS = 64, SH_WORDS = 16 };

typedef struct splat_group {
    vi shapes[GROUP_SPLATS * sizeof(sl_shape) / sizeof(vi)];
    vi sh[GROUP_SPLATS * SH_WORDS / SL_LANES]; /* rows of sh_stride() words */
    float centre[3][GROUP_SPLATS];
    uint16_t opacity[GROUP_SPLATS];
} splat_group;

/* Calls function(..., degree) with a constant degree, so that its loops unroll. */
#define FOR_DEGREE(degree, function, ...)                                                          \
    ((degree) == 0   ? function(__VA_ARGS__, 0)                                                    \
     : (degree) == 1 ? function(__VA_ARGS__, 1)                                                    \
     : (degree) == 2 ? function(__VA_ARGS__, 2)                                                    \
                     : function(__VA_ARGS__, SL_MAX_SH_DEGREE))

/* The power of 2 that holds a row. */
SL_INLINE uint32_t sh_stride(uint32_t degree) { return 2U << degree; }

SL_INLINE const uint8_t *sh_row(const sl_page *page, size_t index, uint32_t degree) {
    return (const uint8_t *)(page + 1) + index * sl_sh_bytes(degree);
}

SL_INLINE void prefetch_splat(const sl_pool *pool, uint32_t slot, uint32_t degree) {
    const sl_page *page = sl_pool_page(pool, slot / SL_PAGE_SPLATS);
    const size_t index = slot % SL_PAGE_SPLATS;
    __builtin_prefetch(page->x + index);
    __builtin_prefetch(page->y + index);
    __builtin_prefetch(page->z + index);
    __builtin_prefetch(page->opacity + index);
    __builtin_prefetch(page->shape + index);
    if (degree > 0) {
        __builtin_prefetch(sh_row(page, index, degree));
        __builtin_prefetch(sh_row(page, index + 1, degree) - 1);
    }
}

/* Copies one group, and prefetches the next: `slots` must hold both. */
SL_INLINE void gather_group(const sl_pool *restrict pool, const uint32_t *slots,
                            splat_group *restrict group, uint32_t degree) {
    for (size_t i = 0; i < GROUP_SPLATS; i++) {
        const sl_page *page = sl_pool_page(pool, slots[i] / SL_PAGE_SPLATS);
        const size_t index = slots[i] % SL_PAGE_SPLATS;
        group->centre[0][i] = page->x[index];
        group->centre[1][i] = page->y[index];
        group->centre[2][i] = page->z[index];
        group->opacity[i] = page->opacity[index];
        memcpy((sl_shape *)(void *)group->shapes + i, page->shape + index, sizeof(sl_shape));
        if (degree > 0) {
            memcpy((uint32_t *)group->sh + i * sh_stride(degree), sh_row(page, index, degree),
                   sl_sh_bytes(degree));
        }
        prefetch_splat(pool, slots[i + GROUP_SPLATS], degree);
    }
}

#endif
