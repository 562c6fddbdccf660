#include "bench/peers.h"

#include <splatloom/sorting.h>

void sl_vqsort(uint64_t *words, size_t count);

void sl_vqsort_by_depth(const sl_view *view, float *const axes[3], uint32_t count,
                        uint64_t *words) {
    const sl_view own = *view;
    for (uint32_t i = 0; i < count; i++) {
        const float key =
            sl_sort_key(&own, SL_METRIC_DEPTH, (const float[]){axes[0][i], axes[1][i], axes[2][i]});
        uint32_t bits;
        memcpy(&bits, &key, sizeof bits);
        words[i] = (uint64_t)(bits ^ (0x80000000U | (0U - (bits >> 31)))) << 32 | i;
    }
    sl_vqsort(words, count);
}
