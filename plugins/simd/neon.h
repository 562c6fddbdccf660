/* See simd.h. For aarch64. */
#include <arm_neon.h>

#define SL_LANES 4U
#define SL_KERNEL(name) name##_neon
SL_VECTOR_TYPES;

SL_INLINE uint32_t vm_bits(vi m) { return vaddvq_u32((vu)m & (vu){1, 2, 4, 8}); }
SL_INLINE vi vi_select(vi mask, vi a, vi b) { return vbslq_s32((vu)mask, a, b); }
SL_INLINE vi vi_permute(vi v, vi lanes) {
    return (vi)vqtbl1q_u8((uint8x16_t)v, (uint8x16_t)(lanes * 0x04040404 + 0x03020100));
}
SL_INLINE vi vi_min(vi a, vi b) { return vminq_s32(a, b); }
SL_INLINE vi vi_max(vi a, vi b) { return vmaxq_s32(a, b); }
SL_INLINE vf vf_min(vf a, vf b) { return vminnmq_f32(a, b); }
SL_INLINE vf vf_max(vf a, vf b) { return vmaxnmq_f32(a, b); }
SL_INLINE vf vf_sqrt(vf v) { return vsqrtq_f32(v); }
SL_INLINE vf vf_floor(vf x) { return vrndmq_f32(x); }
SL_INLINE vi vi_floor(vf x) { return vcvtmq_s32_f32(x); }

#include "four_lanes.h"
#include "lane_masks.h"
