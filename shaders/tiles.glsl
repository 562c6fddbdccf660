// What the kernels of gl-tiles share. A splat goes by its index in the window of the list. It has a
// pair for each tile of the box around it, and pairs are numbered in the order of their splats.
#include "dialect.glsl"
#include "group.glsl"
#include "projection.glsl"
#include "quad.glsl"
#include "window.glsl"

const uint TILE = 16u; // pixels on a side

layout(std430, binding = 4) readonly buffer Quads { uvec4 quads[]; };

Quad sl_quad_at(uint splat) { return sl_quad_unpack(quads[2u * splat], quads[2u * splat + 1u]); }

uvec2 sl_size_px() { return uvec2(2.0 * view.half_size_px); }
uvec2 sl_tile_counts() { return (sl_size_px() + TILE - 1u) / TILE; }

// By splat: the first tile of its box, and how many there are each way, in 16 bits each. They are
// stored, since two kernels need not round alike and these must agree.
layout(std430, binding = 0) buffer Boxes { uvec2 boxes[]; };

uvec4 sl_box_at(uint splat) { return uvec4(boxes[splat] & 0xffffu, boxes[splat] >> 16); }

// A quad as one tile sees it: pixel p of the tile lies at origin + steps * p, in the units of
// TO_BASE_2.
struct Footprint {
    mat2 steps;
    vec2 origin;
};

Footprint sl_footprint(Quad quad, uvec2 tile) {
    vec2 scale = TO_BASE_2 / quad.sigma;
    mat2 axes = sl_quad_axes(quad);
    vec2 corner = (vec2(tile * TILE) + 0.5 - view.half_size_px) - quad.centre;
    return Footprint(transpose(mat2(axes[0] * scale.x, axes[1] * scale.y)), corner * axes * scale);
}

// The least squared length of start + t * step across a tile.
float sl_least_along(vec2 start, vec2 step) {
    float t = clamp(-dot(start, step) / max(dot(step, step), 1e-37), 0.0, float(TILE - 1u));
    vec2 nearest = start + t * step;
    return dot(nearest, nearest);
}

// Whether the ellipse meets the square through the tile's outer pixels. The square's point nearest
// to the centre, by any measure, lies in the row or the column that is nearest in pixels.
bool sl_touches(Quad quad, uvec2 tile) {
    Footprint print = sl_footprint(quad, tile);
    vec2 centre = quad.centre + (view.half_size_px - 0.5) - vec2(tile * TILE);
    vec2 nearest = clamp(centre, 0.0, float(TILE - 1u));
    float least = min(sl_least_along(print.origin + nearest.x * print.steps[0], print.steps[1]),
                      sl_least_along(print.origin + nearest.y * print.steps[1], print.steps[0]));
    return quad.colour.a * exp2(-least) >= 0.99 * MIN_ALPHA;
}
