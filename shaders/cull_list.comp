// Writes the kept slots in the order of their pages. A page has 32 threads, one for each bit of a
// word of its mask, so that their slots go out side by side.
#include "cull.glsl"

layout(std430, binding = 6) writeonly buffer List { uint slots[]; };

layout(location = 2) uniform uvec2 out_window;

void main() {
    if (gl_GlobalInvocationID.x / 32u >= window.y) {
        return;
    }
    uint position = window.x + gl_GlobalInvocationID.x / 32u;
    uint bit = THREAD % 32u;
    uint first_slot = pages[position] * MASK_WORDS * 32u;
    uint first = counts[position] - out_window.x;
    for (uint i = 0u; i < MASK_WORDS; i++) {
        uint mask = masks[position * MASK_WORDS + i];
        uint to = first + uint(bitCount(mask & ((1u << bit) - 1u)));
        if ((mask >> bit & 1u) != 0u && to < out_window.y) {
            slots[to] = first_slot + 32u * i + bit;
        }
        first += uint(bitCount(mask));
    }
}
