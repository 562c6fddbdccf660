/* It rounds as sl_plane_reach does, so that it keeps exactly the splats that we do. */
#include "bench/peers.h"
#include "plugins/simd/simd.h"

static uint32_t sweep(const sl_view *view, float *const columns[4], uint32_t count,
                      uint32_t *visible) {
    const sl_view own = *view;
    const float *const from[4] = {columns[0], columns[1], columns[2], columns[3]};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i += SL_LANES) {
        const vf x = vf_load(from[0] + i) - own.eye[0];
        const vf y = vf_load(from[1] + i) - own.eye[1];
        const vf z = vf_load(from[2] + i) - own.eye[2];
        const vf radius = vf_load(from[3] + i);
        vm inside = vm_at_least(radius, vf_all(0));
        SL_UNROLL for (uint32_t k = 0; k < SL_PLANES; k++) {
            const sl_plane *plane = &own.planes[k];
            inside = vm_also_at_least(
                inside, plane->normal[0] * x + plane->normal[1] * y + plane->normal[2] * z,
                -plane->offset - plane->radius_scale * radius);
        }
        vi_store(visible + kept, vi_compress(vi_count_from(i), vm_bits(inside)));
        kept += sl_lane_count(vm_bits(inside));
    }
    return kept;
}

const sl_sweep SL_KERNEL(sl_sweep) = {sweep};
