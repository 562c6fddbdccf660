// An instance is a row of quads: GPUs and llvmpipe alike are slow at instances of four vertices.
#include "dialect.glsl"
#include "projection.glsl"
#include "quad.glsl"

layout(binding = 0) uniform usampler2D quads;

layout(location = 0) out vec2 offset; // see TO_BASE_2
layout(location = 1) flat out vec4 colour;

// A small ellipse gets the one triangle around it: that has 30% more area than the quad, but
// setting up a second triangle costs more than those few pixels. Two corners meet, so the second
// has no area. The limit is on the product of the radii, and on the longer.
const float SMALL_PX2 = 32.0;

void main() {
    ivec2 at = ivec2(gl_VertexID / 4 * 2, gl_InstanceID);
    Quad quad = sl_quad_unpack(texelFetch(quads, at, 0), texelFetch(quads, at + ivec2(1, 0), 0));
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    colour = quad.colour;

    // Along the ellipse's axes from the middle of the picture. A corner is held to the circle
    // around the picture, since clipping loses the precision of one that is far outside.
    mat2 axes = sl_quad_axes(quad);
    vec2 centre = quad.centre * axes;
    float bound = length(view.half_size_px) + 1.0;
    vec2 radii = quad.sigma * sl_quad_reach(quad);
    vec2 apex = corner.y < 0.0 ? vec2(sqrt(3.0) * corner.x, -1.0) : vec2(0.0, 2.0);
    vec2 place = radii.x * radii.y < SMALL_PX2 && radii.x < SMALL_PX2
                     ? centre + apex * radii
                     : clamp(centre + corner * radii, -bound, bound);
    offset = (place - centre) / quad.sigma * TO_BASE_2;
    gl_Position = vec4(axes * place / view.half_size_px, 0.0, 1.0);
}
