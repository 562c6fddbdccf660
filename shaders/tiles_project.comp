#include "projector.glsl"
#include "group.glsl"

layout(std430, binding = 4) writeonly buffer Quads { uvec4 quads[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < sl_window_count() && sl_in_part(slots[i])) {
        Quad quad = sl_quad_of(slots[i]);
        quads[2u * i] = sl_quad_first(quad);
        quads[2u * i + 1u] = sl_quad_second(quad);
    }
}
