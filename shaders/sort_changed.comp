// Sets `to_sort`, which starts at 0, to the count of a list if that differs from the last one.
#include "group.glsl"
#include "block.glsl"
#include "window.glsl"

layout(std430, binding = 2) readonly buffer List { uint slots[]; };
layout(std430, binding = 3) readonly buffer LastList { uint last_slots[]; };
layout(std430, binding = 4) readonly buffer LastCount { uint last_count; };
layout(std430, binding = 5) writeonly buffer ToSort { uint to_sort; };

shared bool differs;

void main() {
    if (THREAD == 0u) {
        differs = last_count != whole_count;
    }
    barrier();
    uint count = last_count == whole_count ? sl_window_count() : 0u;
    for (uint i = 0u; i < EACH; i++) {
        uint item = sl_block_item(i);
        if (item < count && slots[item] != last_slots[item]) {
            differs = true;
        }
    }
    barrier();
    if (THREAD == 0u && differs) {
        to_sort = whole_count;
    }
}
