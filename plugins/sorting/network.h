/* Batcher's bitonic sorting network ("Sorting networks and their applications", 1968), in
 * registers. Element i is lane i / vectors of vector i % vectors: most of the network's steps pair
 * elements that are close, and so they need no shuffle. */
#ifndef SL_SORTING_NETWORK_H
#define SL_SORTING_NETWORK_H

#include "plugins/simd/simd.h"

enum { SL_NETWORK_VECTORS = 16 };

/* Orders each vector with the one whose index differs in `bits`. */
SL_INLINE void order_vectors(vi *v, uint32_t vectors, uint32_t bits) {
    SL_UNROLL for (uint32_t i = 0; i < vectors; i++) {
        if (i < (i ^ bits)) {
            const vi low = vi_min(v[i], v[i ^ bits]);
            v[i ^ bits] = vi_max(v[i], v[i ^ bits]);
            v[i] = low;
        }
    }
}

/* Orders each lane with the one whose index differs in `bit`. */
SL_INLINE void order_lanes(vi *v, uint32_t vectors, int32_t bit) {
    SL_UNROLL for (uint32_t i = 0; i < vectors; i++) {
        const vi other = vi_permute(v[i], vi_lanes() ^ bit);
        v[i] = vi_select((vi_lanes() & bit) != 0, vi_max(v[i], other), vi_min(v[i], other));
    }
}

/* Orders each element with its mirror image in its block of 2 * bit lanes. */
SL_INLINE void order_mirrored(vi *v, uint32_t vectors, int32_t bit) {
    const vi mirror = vi_lanes() ^ (2 * bit - 1);
    const vi upper = (vi_lanes() & bit) != 0;
    SL_UNROLL for (uint32_t i = 0; i < vectors / 2; i++) {
        const vi other = vi_permute(v[vectors - 1 - i], mirror);
        const vi low = vi_min(v[i], other);
        const vi high = vi_max(v[i], other);
        v[i] = vi_select(upper, high, low);
        v[vectors - 1 - i] = vi_permute(vi_select(upper, low, high), mirror);
    }
}

/* Sorts 2^levels vectors. `levels` must be a constant from 1 to 4, so that every loop unrolls. */
SL_INLINE void sl_network_sort(vi *v, int32_t levels) {
    const uint32_t vectors = 1U << levels;
    SL_UNROLL for (int32_t level = 0; level < levels; level++) {
        order_vectors(v, vectors, (2U << level) - 1);
        SL_UNROLL for (int32_t step = level - 1; step >= 0; step--) {
            order_vectors(v, vectors, 1U << step);
        }
    }
    SL_UNROLL for (int32_t level = 0; level < __builtin_ctz(SL_LANES); level++) {
        order_mirrored(v, vectors, 1 << level);
        SL_UNROLL for (int32_t step = level - 1; step >= 0; step--) {
            order_lanes(v, vectors, 1 << step);
        }
        SL_UNROLL for (int32_t step = levels - 1; step >= 0; step--) {
            order_vectors(v, vectors, 1U << step);
        }
    }
}

#endif
