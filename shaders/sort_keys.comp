// sl_sort_key of splatloom/sorting.h, rounded alike, as words that ascend as the floats do.
#include "group.glsl"
#include "block.glsl"
#include "page.glsl"
#include "window.glsl"

layout(std430, binding = 2) readonly buffer List { uint slots[]; };
layout(std430, binding = 3) writeonly buffer Keys { uint keys[]; };

layout(location = 3) uniform bool is_radial;
layout(location = 4) uniform vec3 origin;      // the anchor, or the eye
layout(location = 5) uniform vec3 origin_rest; // of the eye
layout(location = 6) uniform vec3 forward;

void main() {
    uint count = sl_window_count();
    for (uint i = 0u; i < EACH; i++) {
        uint item = sl_block_item(i);
        if (item < count && sl_in_part(slots[item])) {
            precise vec3 offset = (sl_centre(sl_place(slots[item])) - origin) - origin_rest;
            precise vec3 terms = (is_radial ? offset : forward) * offset;
            precise float key = (terms.x + terms.y) + terms.z;
            // Negating, where flipping the bits would do, makes -0 and 0 equal.
            uint bits = floatBitsToUint(key);
            keys[item] = bits >= 0x80000000u ? 0u - bits : bits | 0x80000000u;
        }
    }
}
