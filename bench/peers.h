/* What the plugins are measured beside. Each gets its data in the form that suits it best, in the
 * pool's order, and is compiled for this very processor. */
#ifndef SL_BENCH_PEERS_H
#define SL_BENCH_PEERS_H

#include "plugins/simd/isa.h"

#include <splatloom/view.h>

/* A flat vector sweep over x, y, z and radius. Each column goes on for a vector past `count`, with
 * radii below 0. Writes the indexes of the visible splats, and returns how many. */
typedef struct sl_sweep {
    uint32_t (*cull)(const sl_view *view, float *const columns[4], uint32_t count,
                     uint32_t *visible);
} sl_sweep;

SL_KERNEL_DECLARE(sl_sweep, sl_sweep);

/* Highway's VQSort on key << 32 | index, from centres that are already gathered by axis. */
void sl_vqsort_by_depth(const sl_view *view, float *const axes[3], uint32_t count, uint64_t *words);

#endif
