/* See simd.h. */
#include <immintrin.h>

#define SL_LANES 8U
#define SL_KERNEL(name) name##_avx2
SL_VECTOR_TYPES;

SL_INLINE uint32_t vm_bits(vi m) { return (uint32_t)_mm256_movemask_ps((vf)m); }
SL_INLINE vi vi_select(vi mask, vi a, vi b) { return (vi)_mm256_blendv_ps((vf)b, (vf)a, (vf)mask); }
SL_INLINE vi vi_permute(vi v, vi lanes) {
    return (vi)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)lanes);
}
SL_INLINE vi vi_compress(vi v, uint32_t bits) {
    /* The set lanes of each half, a byte for each. PEXT would be slow on AMD before Zen 3. */
    static const uint32_t packed[16] = {0,      0,        1,        0x0100,    2,      0x0200,
                                        0x0201, 0x020100, 3,        0x0300,    0x0301, 0x030100,
                                        0x0302, 0x030200, 0x030201, 0x03020100};
    const uint64_t upper = packed[bits >> 4] + 0x04040404U;
    const uint64_t lanes = packed[bits & 15] | upper << (8 * __builtin_popcount(bits & 15));
    return vi_permute(v, (vi)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)lanes)));
}
SL_INLINE vi vi_min(vi a, vi b) { return (vi)_mm256_min_epi32((__m256i)a, (__m256i)b); }
SL_INLINE vi vi_max(vi a, vi b) { return (vi)_mm256_max_epi32((__m256i)a, (__m256i)b); }
SL_INLINE vf vf_min(vf a, vf b) { return _mm256_min_ps(a, b); }
SL_INLINE vf vf_max(vf a, vf b) { return _mm256_max_ps(a, b); }
SL_INLINE vi vi_evens(vi a, vi b) {
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14);
}
SL_INLINE vi vi_odds(vi a, vi b) {
    return __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
}
SL_INLINE vi vi_zip_low(vi a, vi b) {
    return __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}
SL_INLINE vi vi_zip_high(vi a, vi b) {
    return __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}
SL_INLINE vi vi_load_u16(const uint16_t *from) {
    return (vi)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}
SL_INLINE vf vf_sqrt(vf v) { return _mm256_sqrt_ps(v); }
SL_INLINE vf vf_floor(vf x) { return _mm256_floor_ps(x); }
SL_INLINE vi vi_floor(vf x) { return (vi)_mm256_cvttps_epi32(vf_floor(x)); }

#include "lane_masks.h"
