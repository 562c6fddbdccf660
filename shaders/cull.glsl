// What the culling kernels share. A page goes by its position in the list of pages to cull.
#include "group.glsl"
#include "window.glsl"

const uint MASK_WORDS = 8u;

layout(std430, binding = 2) buffer Counts { uint counts[]; }; // of kept splats; then scanned
layout(std430, binding = 4) buffer Masks { uint masks[]; };   // a bit for each kept splat
layout(std430, binding = 5) readonly buffer Pages { uint pages[]; };
