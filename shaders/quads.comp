// Projects a stretch of the list once for each splat, where a vertex shader would for each corner.
#include "page.glsl"
#include "projection.glsl"
#include "quad.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 1) readonly buffer List { uint slots[]; };
layout(std430, binding = 2) writeonly buffer Quads { Quad quads[]; };
layout(std430, binding = 3) readonly buffer Tints { vec4 tints[]; }; // by page

const uint SHADE_COLOUR = 0u, SHADE_LEVEL = 1u, SHADE_OVERDRAW = 2u; // sl_shading

layout(location = 0) uniform uint count;
layout(location = 1) uniform uvec2 segment; // its first slot, and how many it has
layout(location = 2) uniform float splat_scale;
layout(location = 3) uniform uint shading;
layout(location = 4) uniform vec3 layer_heat;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= count || slots[i] - segment.x >= segment.y) {
        return;
    }
    uvec2 place = sl_place(slots[i] - segment.x);
    uvec4 shape = sl_shape(place);
    vec3 from_eye = sl_from_eye(sl_centre(place));
    Ellipse ellipse = sl_project(from_eye, sl_axes(shape) * splat_scale, sl_opacity(place));

    // With no opacity it has no reach, and so no area.
    Quad quad = Quad(vec2(0.0), vec2(1.0, 0.0), vec2(1.0), uvec2(0u));
    if (ellipse.opacity >= MIN_ALPHA) {
        vec3 colour = sl_colour(place, shape, normalize(from_eye));
        if (shading == SHADE_LEVEL) {
            float luma = min(dot(colour, vec3(0.299, 0.587, 0.114)), 1.0);
            colour = (0.35 + 0.65 * luma) * tints[slots[i] / PAGE_SPLATS].rgb;
        } else if (shading == SHADE_OVERDRAW) {
            colour = layer_heat;
        }
        quad = Quad(ellipse.centre_px, ellipse.major, ellipse.sigma_px,
                    uvec2(packHalf2x16(colour.rg), packHalf2x16(vec2(colour.b, ellipse.opacity))));
    }
    // The list runs from near to far, and blending from far to near.
    quads[count - 1u - i] = quad;
}
