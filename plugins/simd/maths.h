/* Functions of vectors, and the way between records and vectors of their fields. */
#ifndef SL_SIMD_MATHS_H
#define SL_SIMD_MATHS_H

#include "plugins/simd/simd.h"

SL_INLINE vf vf_from(vi v) { return __builtin_convertvector(v, vf); }
SL_INLINE vi vi_from(vf v) { return __builtin_convertvector(v, vi); } /* toward 0 */
SL_INLINE vf vf_abs(vf v) { return (vf)((vi)v & INT32_MAX); }
SL_INLINE vf vf_select(vi mask, vf a, vf b) { return (vf)vi_select(mask, (vi)a, (vi)b); }

/* A NaN gives `low`. */
SL_INLINE vf vf_clamp(vf v, float low, float high) {
    return vf_min(vf_max(v, vf_all(low)), vf_all(high));
}

SL_INLINE vf vf_dot(const vf a[3], const vf b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

SL_INLINE void vf_cross(const vf a[3], const vf b[3], vf out[3]) {
    SL_UNROLL for (uint32_t i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

SL_INLINE uint64_t vi_sum(vi v) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < SL_LANES; i++) {
        sum += (uint32_t)v[i];
    }
    return sum;
}

/* sl_half_unpack of each lane's low 16 bits. */
SL_INLINE vf vf_half(vu half) {
    return (vf)((half & 0x7fffU) << 13 | (half & 0x8000U) << 16) * 0x1p112F;
}

/* 2^x for x from -125 to 127, within 0.0004%. */
SL_INLINE vf vf_exp2(vf x) {
    const vf f = vf_fraction(x);
    const vf tail = 0.24144275F + f * (0.05201146F + f * 0.01353417F);
    return vf_scale(1.0000026F + f * (0.6930038F + f * tail), x);
}

/* The same within 0.18%. */
SL_INLINE vf vf_exp2_rough(vf x) {
    const vf f = vf_fraction(x);
    return vf_scale(1.0017248F + f * (0.6576363F + f * 0.33718944F), x);
}

/* Within 0.00002, for x > 0; and -127 for 0. */
SL_INLINE vf vf_log2(vf x) {
    const vf f = (vf)(((vi)x & 0x7fffff) | 0x3f800000) - 1;
    const vf tail = 0.41759580F + f * (-0.19626966F + f * 0.04638537F);
    return vf_from(((vi)x >> 23) - 127) + f * (1.44196562F + f * (-0.70966283F + f * tail));
}

/* Reads SL_LANES records of `size` words, a power of 2 up to 16, as a vector for each word. */
SL_INLINE void vi_load_records(const void *records, uint32_t size, vi *words) {
    SL_UNROLL for (uint32_t i = 0; i < size; i++) { words[i] = vi_load((const vi *)records + i); }
    SL_UNROLL for (int32_t round = 0; round < __builtin_ctz(size); round++) {
        vi next[16];
        SL_UNROLL for (uint32_t i = 0; i < size / 2; i++) {
            next[i] = vi_evens(words[2 * i], words[2 * i + 1]);
            next[size / 2 + i] = vi_odds(words[2 * i], words[2 * i + 1]);
        }
        SL_UNROLL for (uint32_t i = 0; i < size; i++) { words[i] = next[i]; }
    }
}

/* The reverse. It spoils `words`. */
SL_INLINE void vi_store_records(void *records, uint32_t size, vi *words) {
    SL_UNROLL for (int32_t round = 0; round < __builtin_ctz(size); round++) {
        vi next[16];
        SL_UNROLL for (uint32_t i = 0; i < size / 2; i++) {
            next[2 * i] = vi_zip_low(words[i], words[size / 2 + i]);
            next[2 * i + 1] = vi_zip_high(words[i], words[size / 2 + i]);
        }
        SL_UNROLL for (uint32_t i = 0; i < size; i++) { words[i] = next[i]; }
    }
    SL_UNROLL for (uint32_t i = 0; i < size; i++) { vi_store((vi *)records + i, words[i]); }
}

#endif
