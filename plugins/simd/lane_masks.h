/* The part of simd.h that is the same wherever a comparison gives a vector of all-ones lanes. It
 * needs vm_bits, and floor(x) as both vf_floor and vi_floor. */
typedef vi vm;

SL_INLINE vm vm_at_least(vf a, vf b) { return a >= b; }
SL_INLINE vm vm_also_at_least(vm m, vf a, vf b) { return m & (a >= b); }
SL_INLINE vf vf_where(vm m, vf v) { return (vf)(m & (vi)v); }
SL_INLINE vi vi_tally(vi counts, vm m) { return counts - m; }
SL_INLINE uint32_t vf_at_least_0(vf v) { return vm_bits(v >= 0); }
SL_INLINE uint32_t vi_equal(vi a, vi b) { return vm_bits(a == b); }
SL_INLINE vf vf_fraction(vf x) { return x - vf_floor(x); }
SL_INLINE vf vf_scale(vf v, vf x) { return (vf)((vu)v + ((vu)vi_floor(x) << 23)); }
