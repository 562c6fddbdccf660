// From a window of the list to quads, once for each splat: see gpu/projector.h.
#include "dialect.glsl"
#include "page.glsl"
#include "page_info.glsl"
#include "projection.glsl"
#include "quad.glsl"
#include "splat.glsl"
#include "window.glsl"
#include "colour_cache.glsl"

layout(std430, binding = 2) readonly buffer List { uint slots[]; };

const uint SHADE_LEVEL = 1u, SHADE_OVERDRAW = 2u; // sl_shading
const uint TINTS = 7u;

layout(location = 3) uniform float splat_scale;
layout(location = 4) uniform uint shading;
layout(location = 5) uniform vec3 layer_heat;
layout(location = 6) uniform vec3 tints[TINTS];

// The slot must be in the part of the pool that is bound.
Quad sl_quad_of(uint slot) {
    uvec2 place = sl_place(slot);
    uvec4 shape = sl_shape(place);
    vec3 from_eye = sl_from_eye(sl_centre(place));
    Ellipse ellipse = sl_project(from_eye, sl_axes(shape) * splat_scale, sl_opacity(place));
    Quad quad =
        Quad(ellipse.centre_px, ellipse.major, ellipse.sigma_px, vec4(vec3(0.0), ellipse.opacity));

    // Culling goes by spheres, and in the async pipeline by a wider view. What it let through for
    // nothing is dropped before its harmonics, which are most of a splat's bytes, are read.
    if (!(ellipse.opacity >= MIN_ALPHA) ||
        any(greaterThan(abs(quad.centre) - sl_quad_extent(quad), view.half_size_px))) {
        return NO_QUAD;
    }
    vec3 colour = sl_seen_colour(slot, shape, from_eye);
    if (shading == SHADE_LEVEL) {
        float luma = min(dot(colour, vec3(0.299, 0.587, 0.114)), 1.0);
        uint level = sl_info_level(infos[slot / PAGE_SPLATS]);
        colour = (0.35 + 0.65 * luma) * tints[min(level, TINTS - 1u)];
    } else if (shading == SHADE_OVERDRAW) {
        colour = layer_heat;
    }
    quad.colour.rgb = colour;
    return quad;
}
