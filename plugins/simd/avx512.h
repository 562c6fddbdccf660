/* See simd.h. */
#include <immintrin.h>

#define SL_LANES 16U
#define SL_KERNEL(name) name##_avx512
SL_VECTOR_TYPES;

typedef __mmask16 vm;

/* GCC 12 merges a comparison with its widening, and may then spill 16 bits and read back 32. The
 * empty statement keeps the two apart. */
SL_INLINE uint32_t vm_bits(vm m) {
    __asm__("" : "+k"(m));
    return m;
}
SL_INLINE uint32_t vf_at_least_0(vf v) {
    return vm_bits(_mm512_cmp_ps_mask(v, _mm512_setzero_ps(), _CMP_GE_OQ));
}
SL_INLINE uint32_t vi_equal(vi a, vi b) {
    return vm_bits(_mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b));
}
SL_INLINE vi vi_select(vi mask, vi a, vi b) {
    return (vi)_mm512_mask_mov_epi32((__m512i)b, _mm512_movepi32_mask((__m512i)mask), (__m512i)a);
}
SL_INLINE vi vi_compress(vi v, uint32_t bits) {
    return (vi)_mm512_mask_compress_epi32((__m512i)v, (__mmask16)bits, (__m512i)v);
}
SL_INLINE vi vi_min(vi a, vi b) { return (vi)_mm512_min_epi32((__m512i)a, (__m512i)b); }
SL_INLINE vi vi_max(vi a, vi b) { return (vi)_mm512_max_epi32((__m512i)a, (__m512i)b); }
SL_INLINE vf vf_min(vf a, vf b) { return _mm512_min_ps(a, b); }
SL_INLINE vf vf_max(vf a, vf b) { return _mm512_max_ps(a, b); }
SL_INLINE vi vi_permute(vi v, vi lanes) {
    return (vi)_mm512_permutexvar_epi32((__m512i)lanes, (__m512i)v);
}
SL_INLINE vi vi_evens(vi a, vi b) {
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}
SL_INLINE vi vi_odds(vi a, vi b) {
    return __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
}
SL_INLINE vi vi_zip_low(vi a, vi b) {
    return __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
SL_INLINE vi vi_zip_high(vi a, vi b) {
    return __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                                   31);
}
SL_INLINE vi vi_load_u16(const uint16_t *from) {
    return (vi)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
}
SL_INLINE vf vf_sqrt(vf v) { return _mm512_sqrt_ps(v); }
SL_INLINE vf vf_fraction(vf x) {
    return _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
SL_INLINE vf vf_scale(vf v, vf x) { return _mm512_scalef_ps(v, x); }

SL_INLINE vm vm_at_least(vf a, vf b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }
SL_INLINE vm vm_also_at_least(vm m, vf a, vf b) {
    return _mm512_mask_cmp_ps_mask(m, a, b, _CMP_GE_OQ);
}
SL_INLINE vf vf_where(vm m, vf v) { return _mm512_maskz_mov_ps(m, v); }
SL_INLINE vi vi_tally(vi counts, vm m) {
    return (vi)_mm512_mask_add_epi32((__m512i)counts, m, (__m512i)counts, _mm512_set1_epi32(1));
}
