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
    if (frustum.contribution_floor > 0.0) {
        precise vec3 terms = frustum.forward * (centre - frustum.eye);
        precise float depth = max((terms.x + terms.y) + terms.z, frustum.near);
        precise float excess =
            sl_opacity(place) * radius * radius - frustum.contribution_floor * depth * depth;
        kept = kept && excess >= 0.0;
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
