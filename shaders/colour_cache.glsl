// A splat's colour as the eye sees it. If the program defines SH_CACHE as 1, that is through the
// cache of gpu/colour_cache.h. It follows splat.glsl.
#if SH_CACHE

// By slot: three half floats, then the cell of directions that they are for, which is never 0.
layout(std430, binding = 3) buffer ColourCache { uvec2 cached[]; };

// Folds the lower half of an octahedron over the upper, and back.
vec2 sl_fold(vec2 p) { return (1.0 - abs(p.yx)) * (step(0.0, p) * 2.0 - 1.0); }

// The colour is always that for the middle of the cell, so a picture does not depend on the last.
vec3 sl_seen_colour(uint slot, uvec4 shape, vec3 from_eye) {
    vec3 d = from_eye / dot(abs(from_eye), vec3(1.0));
    vec2 steps = round((d.z < 0.0 ? sl_fold(d.xy) : d.xy) * 127.0);
    uint cell = uint(steps.x + 128.0) | uint(steps.y + 128.0) << 8;
    bool has_entry = slot < uint(cached.length());
    uvec2 entry = has_entry ? cached[slot] : uvec2(0u);
    if (entry.y >> 16 != cell) {
        d = vec3(steps, 127.0 - abs(steps.x) - abs(steps.y)) / 127.0;
        d.xy = d.z < 0.0 ? sl_fold(d.xy) : d.xy;
        vec3 colour = sl_colour(sl_place(slot), shape, normalize(d));
        entry = uvec2(packHalf2x16(colour.rg), packHalf2x16(vec2(colour.b, 0.0)) | cell << 16);
        if (has_entry) {
            cached[slot] = entry;
        }
    }
    return vec3(unpackHalf2x16(entry.x), unpackHalf2x16(entry.y).x);
}

#else

vec3 sl_seen_colour(uint slot, uvec4 shape, vec3 from_eye) {
    return sl_colour(sl_place(slot), shape, normalize(from_eye));
}

#endif
