// A workgroup tests the splats of a page that its bounds left in doubt.
#include "cull.glsl"
#include "frustum.glsl"
#include "page.glsl"
#include "page_info.glsl"

layout(std430, binding = 6) readonly buffer Doubtful { uint doubtful[]; };

shared uint mask[MASK_WORDS];

bool keeps(uvec2 place) {
    vec3 centre = sl_centre(place);
    float radius = sl_radius(place);
    bool kept = true;
    for (uint plane = 0u; plane < PLANES; plane++) {
        kept = kept && sl_plane_reach(plane, centre, radius) >= 0.0;
    }
    if (frustum.min_contribution > 0.0) {
        float depth = max(dot(frustum.forward, centre - frustum.eye), frustum.near);
        float sigma_px = radius * frustum.focal_px / depth / 3.0;
        float contribution = sl_opacity(place) * 3.14159265 * sigma_px * sigma_px;
        kept = kept && !(contribution < frustum.min_contribution);
    }
    return kept;
}

void main() {
    uint position = doubtful[window.x + gl_WorkGroupID.x];
    uint page = pages[position];
    uint slot = page * PAGE_SPLATS + THREAD;
    if (THREAD < MASK_WORDS) {
        mask[THREAD] = 0u;
    }
    barrier();
    if (sl_in_part(slot) && THREAD < sl_info_count(infos[page]) &&
        (THREAD & (frustum.stride - 1u)) == 0u && keeps(sl_place(slot))) {
        atomicOr(mask[THREAD / 32u], 1u << THREAD % 32u);
    }
    barrier();
    if (sl_in_part(slot) && THREAD == 0u) {
        int count = 0;
        for (uint i = 0u; i < MASK_WORDS; i++) {
            masks[position * MASK_WORDS + i] = mask[i];
            count += bitCount(mask[i]);
        }
        counts[position] = uint(count);
    }
}
