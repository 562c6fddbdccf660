// Keeps or drops whole pages by their bounds, and lists the rest for cull_splats.comp.
#include "cull.glsl"
#include "frustum.glsl"
#include "page_info.glsl"

layout(std430, binding = 6) writeonly buffer Doubtful { uint doubtful[]; };
layout(std430, binding = 7) buffer DoubtfulCount { uint doubtful_count; };

void main() {
    if (gl_GlobalInvocationID.x >= window.y) {
        return;
    }
    uint position = window.x + gl_GlobalInvocationID.x;
    PageInfo info = infos[pages[position]];
    bool keeps_some = true;
    bool keeps_all = frustum.contribution_floor == 0.0 && frustum.stride == 1u && !frustum.tests_each;
    for (uint plane = 0u; plane < PLANES; plane++) {
        bvec3 is_back = lessThan(frustum.planes[plane].xyz, vec3(0.0));
        vec3 inner = mix(sl_info_max(info), sl_info_min(info), is_back);
        vec3 outer = mix(sl_info_min(info), sl_info_max(info), is_back);
        keeps_some = keeps_some && sl_plane_reach(plane, inner, sl_info_radius(info)) >= 0.0;
        keeps_all = keeps_all && sl_plane_reach(plane, outer, 0.0) >= 0.0;
    }
    if (keeps_some && !keeps_all) {
        doubtful[atomicAdd(doubtful_count, 1u)] = position;
        return;
    }
    uint count = keeps_all ? sl_info_count(info) : 0u;
    counts[position] = count;
    for (uint i = 0u; i < MASK_WORDS; i++) {
        uint left = count - min(count, 32u * i);
        masks[position * MASK_WORDS + i] = left < 32u ? (1u << left) - 1u : 0xffffffffu;
    }
}
