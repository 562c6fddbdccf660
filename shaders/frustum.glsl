// The planes of splatloom/view.h.

// sl_frustum in gpu/culler.c.
layout(std140, binding = 0) uniform Frustum {
    vec4 planes[6];       // the normal and the offset
    vec4 radius_scales[2]; // by plane
    vec3 eye;
    float near;
    vec3 forward;
    float contribution_floor; // sl_contribution_floor
    uint stride;
    bool tests_each; // even the splats of a page that is wholly in view
    float focal_px;
}
frustum;

const uint PLANES = 6u;

// sl_plane_reach, rounded alike. Rounding is monotonic, so a verdict on a page's bounds is the
// verdict that each of its splats would get.
float sl_plane_reach(uint plane, vec3 point, float radius) {
    precise vec3 terms = frustum.planes[plane].xyz * (point - frustum.eye);
    precise float slack =
        frustum.planes[plane].w + frustum.radius_scales[plane / 4u][plane % 4u] * radius;
    precise float reach = ((terms.x + terms.y) + terms.z) + slack;
    return reach;
}

bool sl_view_keeps(vec3 centre, float radius) {
    bool kept = true;
    for (uint plane = 0u; plane < PLANES; plane++) {
        kept = kept && sl_plane_reach(plane, centre, radius) >= 0.0;
    }
    return kept;
}
