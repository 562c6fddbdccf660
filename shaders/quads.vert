// An instance is BATCH_QUADS quads: GPUs and llvmpipe alike are slow at instances of four vertices.
#include "projection.glsl"
#include "quad.glsl"

layout(std430, binding = 2) readonly buffer Quads { Quad quads[]; };

layout(location = 0) uniform uint first_quad;

layout(location = 0) out vec2 offset; // scaled so that the Gaussian is 2^-|offset|^2
layout(location = 1) flat out vec4 colour;

void main() {
    Quad quad = quads[first_quad + uint(gl_InstanceID * BATCH_QUADS + gl_VertexID / 4)];
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    colour = vec4(unpackHalf2x16(quad.colour.x), unpackHalf2x16(quad.colour.y));

    // Along the ellipse's axes from the middle of the picture. A corner is held to the circle
    // around the picture, since clipping loses the precision of one that is far outside.
    mat2 axes = mat2(quad.major, -quad.major.y, quad.major.x);
    vec2 centre = quad.centre * axes;
    float bound = length(view.half_size_px) + 1.0;
    vec2 place = clamp(centre + corner * quad.sigma * sl_reach(colour.a), -bound, bound);
    offset = (place - centre) / quad.sigma * sqrt(0.5 / log(2.0));
    gl_Position = vec4(axes * place / view.half_size_px, 0.0, 1.0);
}
