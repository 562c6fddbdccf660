/* For the keys of sl_key_of, where qsort would take longer than making them. */
#ifndef SL_BASE_ROUGH_SORT_H
#define SL_BASE_ROUGH_SORT_H

#include <stdint.h>

/* One pass of a radix sort, by the eight bits from `shift` up. */
static inline void sl_deal_keys(const uint64_t *from, uint32_t count, uint32_t shift,
                                uint64_t *to) {
    uint32_t starts[256] = {0};
    for (uint32_t i = 0; i < count; i++) {
        starts[from[i] >> shift & 255]++;
    }
    for (uint32_t digit = 0, start = 0; digit < 256; digit++) {
        const uint32_t own = starts[digit];
        starts[digit] = start;
        start += own;
    }
    for (uint32_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & 255]++] = from[i];
    }
}

/* Lowest first, as far as a value's exponent and next eight bits tell. Equals keep their order.
 * `spare` has room for as many. */
static inline void sl_sort_roughly(uint64_t *keys, uint32_t count, uint64_t *spare) {
    if (count > 1) {
        sl_deal_keys(keys, count, 47, spare);
        sl_deal_keys(spare, count, 55, keys);
    }
}

#endif
