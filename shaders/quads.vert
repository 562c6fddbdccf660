// An instance is BATCH_QUADS quads: GPUs and llvmpipe alike are slow at instances of four vertices.
#include "projection.glsl"
#include "quad.glsl"

layout(std430, binding = 2) readonly buffer Quads { Quad quads[]; };

layout(location = 0) uniform uint first_quad;

layout(location = 0) noperspective out vec2 offset; // scaled so that the Gaussian is 2^-|offset|^2
layout(location = 1) flat out vec4 colour;

void main() {
    Quad quad = quads[first_quad + uint(gl_InstanceID * BATCH_QUADS + gl_VertexID / 4)];
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    colour = vec4(unpackHalf2x16(quad.colour.x), unpackHalf2x16(quad.colour.y));
    offset = corner * sl_reach(colour.a) * sqrt(0.5 / log(2.0));
    gl_Position = vec4(quad.centre + corner.x * quad.major + corner.y * quad.minor, 0.0, 1.0);
}
