#ifndef SL_RADIX_KERNEL_H
#define SL_RADIX_KERNEL_H

#include "plugins/simd/isa.h"

#include <splatloom/sorting.h>

/* The key is a float's bits, turned so that they compare as a signed integer. */
typedef struct sl_pair {
    int32_t key;
    uint32_t slot;
} sl_pair;

enum {
    SL_PAIR_PADDING = 256, /* kernels read this many pairs past the end of an array */
    SL_KEY_ALIGNMENT = 16  /* and use keys up to a multiple of this */
};

/* The first digit of a key: (key - low) * scale, held to 0..count-1. A float's own leading bits
 * would crowd most depths into a few bins. */
typedef struct sl_binning {
    float low, scale;
    uint32_t count;
} sl_binning;

/* One bin serves where the range is empty, or too large or small for floats. */
static inline sl_binning sl_binning_over(float low, float high, uint32_t count) {
    const sl_binning one = {0, 0, 1};
    const sl_binning many = {low, (float)count / (high - low), count};
    return high - low > 1e-30F && high - low < INFINITY ? many : one;
}

typedef struct sl_radix_kernel {
    /* Writes the key of each slot of the request. */
    void (*keys)(const sl_sort_request *request, sl_metric metric, float *keys);

    /* The same, and adds 1 to counts[its bin]. */
    void (*count)(const sl_sort_request *request, sl_metric metric, sl_binning binning, float *keys,
                  uint32_t *counts);

    /* Moves each key with its slot to pairs[next[its bin]++]. */
    void (*scatter)(const float *keys, const uint32_t *slots, uint32_t count, sl_binning binning,
                    uint32_t *next, sl_pair *pairs);

    /* Sorts consecutive bins, the first of which starts at `start`, into `sorted`. The same
     * places of `spare` are working space. */
    void (*finish)(sl_pair *pairs, sl_pair *spare, uint32_t *sorted, uint32_t start,
                   const uint32_t *ends, uint32_t bin_count);
} sl_radix_kernel;

SL_KERNEL_DECLARE(sl_radix_kernel, sl_radix);

#endif
