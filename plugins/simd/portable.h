/* See simd.h. The compiler maps these to the baseline vector unit of any processor. */
#include <math.h>

#define SL_LANES 4U
#define SL_KERNEL(name) name##_portable
SL_VECTOR_TYPES;

typedef uint16_t vu16 __attribute__((vector_size(2 * SL_LANES)));

SL_INLINE uint32_t vm_bits(vi mask) {
    mask &= (vi){1, 2, 4, 8};
    return (uint32_t)(mask[0] | mask[1] | mask[2] | mask[3]);
}
SL_INLINE vi vi_select(vi mask, vi a, vi b) { return b ^ ((a ^ b) & mask); }
SL_INLINE vi vi_permute(vi v, vi lanes) {
    return (vi){v[lanes[0]], v[lanes[1]], v[lanes[2]], v[lanes[3]]};
}
SL_INLINE vi vi_compress(vi v, uint32_t bits) {
    vi lanes = {0};
    for (uint32_t i = 0; i < SL_LANES; i++, bits &= bits - 1) {
        lanes[i] = __builtin_ctz(bits | 8);
    }
    return vi_permute(v, lanes);
}
SL_INLINE vi vi_min(vi a, vi b) { return vi_select(a < b, a, b); }
SL_INLINE vi vi_max(vi a, vi b) { return vi_select(a < b, b, a); }
SL_INLINE vf vf_min(vf a, vf b) { return (vf)vi_select(a < b, (vi)a, (vi)b); }
SL_INLINE vf vf_max(vf a, vf b) { return (vf)vi_select(a > b, (vi)a, (vi)b); }
SL_INLINE vi vi_evens(vi a, vi b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6); }
SL_INLINE vi vi_odds(vi a, vi b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7); }
SL_INLINE vi vi_zip_low(vi a, vi b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
SL_INLINE vi vi_zip_high(vi a, vi b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
SL_INLINE vi vi_load_u16(const uint16_t *from) {
    vu16 v;
    memcpy(&v, from, sizeof v);
    return __builtin_convertvector(v, vi);
}
SL_INLINE void vi_store_u16(uint16_t *to, vi v) {
    const vu16 narrow = __builtin_convertvector(v, vu16);
    memcpy(to, &narrow, sizeof narrow);
}
SL_INLINE vf vf_sqrt(vf v) { return (vf){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])}; }

/* Adding 1.5 * 2^23 rounds to a whole number, which is then the low bits. A whole x may come out 1
 * too low: it has a fraction of 1, and x is still their sum. */
SL_INLINE vf vf_floor(vf x) { return (x - 0.5F + 0x1.8p23F) - 0x1.8p23F; }
SL_INLINE vi vi_floor(vf x) { return (vi)((vu)(x - 0.5F + 0x1.8p23F) - 0x4b400000U); }

#include "lane_masks.h"
