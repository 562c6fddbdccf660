// Finds where each tile's sorted pairs start, and which splats had no room for theirs.
#include "tiles.glsl"
#include "tile_pairs.glsl"
#include "tile_tally.glsl"

layout(std430, binding = 5) readonly buffer Keys { uint keys[]; };
layout(std430, binding = 1) writeonly buffer Starts {
    uvec2 spilled; // the first such splat, and the end of them
    uint starts[]; // by tile, and one more
};

void main() {
    uint tile = gl_GlobalInvocationID.x;
    uint count = sl_window_count();
    if (tile <= sl_tile_counts().x * sl_tile_counts().y) {
        uint start = 0u;
        for (uint step = 1u << findMSB(count | 1u); step > 0u; step /= 2u) {
            start += start + step <= count && keys[start + step - 1u] < tile ? step : 0u;
        }
        starts[tile] = start;
    }
    if (tile == 0u) {
        spilled = whole_count > count ? uvec2(sl_pair_owner(count).x, sl_splat_count()) : uvec2(0u);
        tally.most_pairs = max(tally.most_pairs, whole_count);
    }
}
