// A projected splat, in pixels from the middle of the picture, and its 32 bytes between passes.
struct Quad {
    vec2 centre;
    vec2 major; // a unit vector
    vec2 sigma; // along it and across it
    vec4 colour; // and opacity; they travel as half floats
};

const float MIN_ALPHA = 1.0 / 255.0, MAX_ALPHA = 0.99;

// Turns sigmas into units in which the Gaussian is 2^-|offset|^2.
const float TO_BASE_2 = 0.84932180;

// With no opacity it has no reach, and so no area.
const Quad NO_QUAD = Quad(vec2(0.0), vec2(1.0, 0.0), vec2(1.0), vec4(0.0));

uvec4 sl_quad_first(Quad quad) { return floatBitsToUint(vec4(quad.centre, quad.major)); }

uvec4 sl_quad_second(Quad quad) {
    return uvec4(floatBitsToUint(quad.sigma), packHalf2x16(quad.colour.rg),
                 packHalf2x16(quad.colour.ba));
}

Quad sl_quad_unpack(uvec4 first, uvec4 second) {
    return Quad(uintBitsToFloat(first.xy), uintBitsToFloat(first.zw), uintBitsToFloat(second.xy),
                vec4(unpackHalf2x16(second.z), unpackHalf2x16(second.w)));
}

// Its axes, as columns.
mat2 sl_quad_axes(Quad quad) { return mat2(quad.major, -quad.major.y, quad.major.x); }

// How many sigmas from the centre alpha falls below MIN_ALPHA.
float sl_quad_reach(Quad quad) { return sqrt(2.0 * log(max(quad.colour.a / MIN_ALPHA, 1.0))); }

// Half the size of the box around that, with a margin for rounding.
vec2 sl_quad_extent(Quad quad) {
    vec2 sigma = vec2(length(quad.major * quad.sigma), length(quad.major.yx * quad.sigma));
    return sigma * (sl_quad_reach(quad) * 1.001) + 0.01;
}

// At an offset in the units of TO_BASE_2.
float sl_alpha(float opacity, vec2 offset) {
    return min(opacity * exp2(-dot(offset, offset)), MAX_ALPHA);
}
