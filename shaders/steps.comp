// Writes each window's indirect dispatch and, after it, its indirect draw.
#include "dialect.glsl"
#include "window.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 2) writeonly buffer Steps { uvec4 steps[]; };

layout(location = 3) uniform uvec4 windows; // most, size, unit, and how many there are
layout(location = 4) uniform uvec2 each;    // workgroups and indices for a unit

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < windows.w) {
        uint first = i * windows.y;
        uint count = sl_count_in(uvec2(first, min(windows.y, windows.x - first)));
        uint units = sl_units_for(count, windows.z);
        steps[2u * i] = uvec4(units, each.x, 1u, each.y);
        steps[2u * i + 1u] = uvec4(units, 0u, 0u, 0u);
    }
}
