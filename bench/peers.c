#include "bench/peers.h"

#include <cglm/cglm.h>
#include <splatloom/sorting.h>

void sl_vqsort(uint64_t *words, size_t count);

uint32_t sl_plain_cull(const sl_view *view, const sl_sphere *spheres, uint32_t count,
                       uint32_t *visible) {
    sl_view own = *view;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec3 from_eye;
        glm_vec3_sub((float *)spheres[i].centre, own.eye, from_eye);
        bool inside = true;
        for (uint32_t k = 0; inside && k < SL_PLANES; k++) {
            sl_plane *plane = &own.planes[k];
            inside = glm_vec3_dot(plane->normal, from_eye) >=
                     -(plane->offset + plane->radius_scale * spheres[i].radius);
        }
        if (inside) {
            visible[kept++] = i;
        }
    }
    return kept;
}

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
