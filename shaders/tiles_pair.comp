// Writes the pairs, with a thread for each, so that a splat that fills the screen holds up nothing.
// One whose ellipse misses its tile gets a key that sorts it behind all tiles. So do those of a
// splat that has some past the end of the buffer: tiles_blend.comp finds that one by itself.
#include "tiles.glsl"
#include "block.glsl"
#include "tile_pairs.glsl"

layout(std430, binding = 5) writeonly buffer Keys { uint keys[]; };
layout(std430, binding = 6) writeonly buffer Splats { uint splats[]; };

void main() {
    uint count = sl_window_count();
    for (uint i = 0u; i < EACH && sl_block_item(i) < count; i++) {
        uint pair = sl_block_item(i);
        uvec2 owner = sl_pair_owner(pair);
        Quad quad = sl_quad_at(owner.x);
        uvec4 box = sl_box_at(owner.x);
        uvec2 tile = box.xy + uvec2(owner.y % box.z, owner.y / box.z);
        bool fits = pair - owner.y + box.z * box.w <= count;
        keys[pair] =
            fits && sl_touches(quad, tile) ? tile.y * sl_tile_counts().x + tile.x : 0xffffffffu;
        splats[pair] = owner.x;
    }
}
