// Numbers the pairs within each workgroup's splats, and leaves the workgroup's sum to be scanned.
#include "tiles.glsl"
#include "group_scan.glsl"

layout(std430, binding = 2) writeonly buffer GroupSums { uint group_sums[]; };
layout(std430, binding = 3) writeonly buffer Firsts { uint firsts[]; };

// The first tile, and how many there are each way, of those with a pixel in the quad's box.
uvec4 box_of(Quad quad) {
    vec2 centre = quad.centre + (view.half_size_px - 0.5);
    vec2 extent = sl_quad_extent(quad);
    vec2 first = max(ceil(centre - extent), 0.0);
    vec2 last = min(floor(centre + extent), 2.0 * view.half_size_px - 1.0);
    if (quad.colour.a == 0.0 || !all(lessThanEqual(first, last))) {
        return uvec4(0u);
    }
    return uvec4(uvec2(first) / TILE, uvec2(last) / TILE - uvec2(first) / TILE + 1u);
}

void main() {
    uint splat = gl_GlobalInvocationID.x;
    uvec4 box = splat < sl_window_count() ? box_of(sl_quad_at(splat)) : uvec4(0u);
    boxes[splat] = box.xy | box.zw << 16;
    uint total;
    firsts[splat] = sl_group_scan(box.z * box.w, total);
    if (THREAD == 0u) {
        group_sums[gl_WorkGroupID.x] = total;
    }
}
