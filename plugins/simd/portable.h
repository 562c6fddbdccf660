/* See simd.h. The compiler maps these to the baseline vector unit of any processor. */
#include <math.h>

#define SL_LANES 4U
#define SL_KERNEL(name) name##_portable
SL_VECTOR_TYPES;

SL_INLINE uint32_t vm_bits(vi mask) {
    mask &= (vi){1, 2, 4, 8};
    return (uint32_t)(mask[0] | mask[1] | mask[2] | mask[3]);
}
SL_INLINE vi vi_select(vi mask, vi a, vi b) { return b ^ ((a ^ b) & mask); }
SL_INLINE vi vi_permute(vi v, vi lanes) {
    return (vi){v[lanes[0]], v[lanes[1]], v[lanes[2]], v[lanes[3]]};
}
SL_INLINE vi vi_min(vi a, vi b) { return vi_select(a < b, a, b); }
SL_INLINE vi vi_max(vi a, vi b) { return vi_select(a < b, b, a); }
SL_INLINE vf vf_min(vf a, vf b) { return (vf)vi_select(a < b, (vi)a, (vi)b); }
SL_INLINE vf vf_max(vf a, vf b) { return (vf)vi_select(a > b, (vi)a, (vi)b); }
SL_INLINE vf vf_sqrt(vf v) { return (vf){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])}; }

/* Adding 1.5 * 2^23 rounds to a whole number, which is then the low bits. A whole x may come out 1
 * too low: it has a fraction of 1, and x is still their sum. */
SL_INLINE vf vf_floor(vf x) { return (x - 0.5F + 0x1.8p23F) - 0x1.8p23F; }
SL_INLINE vi vi_floor(vf x) { return (vi)((vu)(x - 0.5F + 0x1.8p23F) - 0x4b400000U); }

#include "four_lanes.h"
#include "lane_masks.h"
