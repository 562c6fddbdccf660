// What the kernels of a radix pass share: see gpu/radix.h. Thread d looks after digit d.
#include "group.glsl"
#include "block.glsl"
#include "window.glsl"

layout(std430, binding = 2) buffer Table { uint table[]; };
layout(std430, binding = 4) readonly buffer KeysIn { uint keys_in[]; };

layout(location = 3) uniform uint shift;

uint sl_digit(uint key) { return key >> shift & 255u; }

// For this thread's digit in this workgroup's block.
uint sl_table_index() { return THREAD * sl_units_for(window.y, BLOCK) + gl_WorkGroupID.x; }
