// Numbers the pairs within each workgroup's splats, and leaves the workgroup's sum to be scanned.
#include "tiles.glsl"
#include "group_scan.glsl"

layout(std430, binding = 2) writeonly buffer GroupSums { uint group_sums[]; };
layout(std430, binding = 4) writeonly buffer Firsts { uint firsts[]; };

void main() {
    uint splat = gl_GlobalInvocationID.x;
    uvec4 box = splat < sl_window_count() ? sl_tile_box(sl_quad_at(splat)) : uvec4(0u);
    uint total;
    firsts[splat] = sl_group_scan(box.z * box.w, total);
    if (THREAD == 0u) {
        group_sums[gl_WorkGroupID.x] = total;
    }
}
