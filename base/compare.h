/* Comparators for qsort, from the lowest number to the highest. */
#ifndef SL_BASE_COMPARE_H
#define SL_BASE_COMPARE_H

#include <stdint.h>
#include <string.h>

#define SL_COMPARATOR(name, type)                                                                  \
    static inline int name(const void *a, const void *b) {                                         \
        return (*(const type *)a > *(const type *)b) - (*(const type *)a < *(const type *)b);      \
    }

SL_COMPARATOR(sl_compare_u32, uint32_t)
SL_COMPARATOR(sl_compare_u64, uint64_t)
SL_COMPARATOR(sl_compare_floats, float)
SL_COMPARATOR(sl_compare_doubles, double)

/* Sorts by `value`, which must not be negative, and then by `low`: such floats compare as their
 * bits do. */
static inline uint64_t sl_key_of(float value, uint32_t low) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint64_t)bits << 32 | low;
}

#endif
