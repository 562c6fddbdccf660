/* What the plugins are measured beside. Each gets its data in the form that suits it best, in the
 * pool's order, and is compiled for this very processor. */
#ifndef SL_BENCH_PEERS_H
#define SL_BENCH_PEERS_H

#include <splatloom/view.h>

typedef struct sl_sphere {
    float centre[3], radius;
} sl_sphere;

/* A plain loop with cglm. Writes the indexes of the visible spheres, and returns how many. */
uint32_t sl_plain_cull(const sl_view *view, const sl_sphere *spheres, uint32_t count,
                       uint32_t *visible);

/* Highway's VQSort on key << 32 | index, from centres that are already gathered by axis. */
void sl_vqsort_by_depth(const sl_view *view, float *const axes[3], uint32_t count, uint64_t *words);

#endif
