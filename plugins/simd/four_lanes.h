/* The part of simd.h that is the same for all vectors of four lanes. It needs vi_permute. */
typedef uint16_t vu16 __attribute__((vector_size(2 * SL_LANES)));

SL_INLINE vi vi_compress(vi v, uint32_t bits) {
    static const vi lanes[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                 {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                 {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    return vi_permute(v, lanes[bits]);
}
SL_INLINE vi vi_evens(vi a, vi b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6); }
SL_INLINE vi vi_odds(vi a, vi b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7); }
SL_INLINE vi vi_zip_low(vi a, vi b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
SL_INLINE vi vi_zip_high(vi a, vi b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
SL_INLINE vi vi_load_u16(const uint16_t *from) {
    vu16 v;
    memcpy(&v, from, sizeof v);
    return __builtin_convertvector(v, vi);
}
