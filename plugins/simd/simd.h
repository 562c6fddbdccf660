/* Vectors for kernels that are written once and compiled for each instruction set. Arithmetic and
 * comparisons are the compiler's; the header that SL_SIMD_HEADER names adds the rest:
 *
 *   SL_LANES, SL_KERNEL(name)   the width, and this build's name for a symbol
 *   vf_at_least_0(v)            a bit for each lane that is >= 0
 *   vi_equal(a, b)              a bit for each lane that is equal
 *   vi_select(mask, a, b)       a where a comparison held, and b elsewhere
 *   vi_compress(v, bits)        those lanes, moved to the front; the others are junk
 *   vi_min, vi_max, vf_min, vf_max   with a quiet NaN in `a`, the float forms give `b`
 *   vi_permute(v, lanes)        lane i is v[lanes[i]]
 *   vi_evens(a, b)              the even lanes of a, then those of b
 *   vi_zip_low, vi_zip_high     the lanes of a half of a and of b, taking turns
 *   vi_odds(a, b)               the odd lanes of a, then those of b
 *   vi_load_u16(p)
 *   vf_sqrt(v)
 *   vf_fraction(x)              x - floor(x)
 *   vf_scale(v, x)              v * 2^floor(x); junk if that is not a normal float
 *
 * A `vm` is a condition for each lane, in the form that the instruction set applies fastest:
 *
 *   vm_at_least(a, b)           a >= b
 *   vm_also_at_least(m, a, b)   m, and a >= b
 *   vm_bits(m)                  a bit for each lane
 *   vf_where(m, v)              v where m holds, and 0 elsewhere
 *   vi_tally(counts, m)         counts, plus 1 where m holds
 */
#ifndef SL_SIMD_H
#define SL_SIMD_H

#include <stdint.h>
#include <string.h>

#define SL_INLINE static inline __attribute__((always_inline))
#define SL_UNROLL _Pragma("GCC unroll 16")

#define SL_VECTOR_TYPES                                                                            \
    typedef float vf __attribute__((vector_size(4 * SL_LANES)));                                   \
    typedef int32_t vi __attribute__((vector_size(4 * SL_LANES)));                                 \
    typedef uint32_t vu __attribute__((vector_size(4 * SL_LANES)))

#include SL_SIMD_HEADER

#define SL_ALL_LANES ((1U << SL_LANES) - 1)

SL_INLINE vf vf_load(const float *from) {
    vf v;
    memcpy(&v, from, sizeof v);
    return v;
}

SL_INLINE vi vi_load(const void *from) {
    vi v;
    memcpy(&v, from, sizeof v);
    return v;
}

SL_INLINE void vi_store(void *to, vi v) { memcpy(to, &v, sizeof v); }
SL_INLINE vi vi_all(int32_t value) { return (vi){0} + value; }
SL_INLINE vf vf_all(float value) { return value - (vf){0}; }

/* How many lanes have a bit. A baseline processor may have no quick way to count bits. */
SL_INLINE uint32_t sl_lane_count(uint32_t bits) {
    return SL_LANES == 4 ? 0x4332322132212110U >> 4 * bits & 7 : (uint32_t)__builtin_popcount(bits);
}

SL_INLINE vi vi_lanes(void) {
    static const int32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(lanes);
}

/* first, first + 1, and so on. */
SL_INLINE vi vi_count_from(uint32_t first) { return (vi)((vu)vi_lanes() + first); }

#endif
