// A workgroup tests the splats of a page that its bounds left in doubt.
#include "cull.glsl"
#include "frustum.glsl"
#include "page.glsl"
#include "page_info.glsl"

layout(std430, binding = 6) readonly buffer Doubtful { uint doubtful[]; };

shared uint mask[MASK_WORDS];

#ifdef OWN_TEST // of splatloom/gl_culler.h, which follows this text
#define SH_DEGREE 0
#include "splat.glsl"
layout(location = 2) uniform float sl_values[16]; // SL_GL_CULLER_VALUES
bool sl_keeps(uvec2 place);
#else
bool sl_keeps(uvec2 place) {
    vec3 centre = sl_centre(place);
    float radius = sl_radius(place);
    bool kept = sl_view_keeps(centre, radius);
    if (frustum.contribution_floor > 0.0) {
        precise vec3 terms = frustum.forward * (centre - frustum.eye);
        precise float depth = max((terms.x + terms.y) + terms.z, frustum.near);
        precise float excess =
            sl_opacity(place) * radius * radius - frustum.contribution_floor * depth * depth;
        kept = kept && excess >= 0.0;
    }
    return kept;
}
#endif

void main() {
    uint position = doubtful[window.x + gl_WorkGroupID.x];
    uint page = pages[position];
    uint slot = page * PAGE_SPLATS + THREAD;
    if (THREAD < MASK_WORDS) {
        mask[THREAD] = 0u;
    }
    barrier();
    if (sl_in_part(slot) && THREAD < sl_info_count(infos[page]) &&
        (THREAD & (frustum.stride - 1u)) == 0u && sl_keeps(sl_place(slot))) {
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
