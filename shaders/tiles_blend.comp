// A workgroup blends one tile from near to far, a thread a pixel, until all of it is opaque. The
// splats pass through shared memory in batches. Between the windows of a list, the picture holds
// the colour so far and the light that still gets through.
#include "tiles.glsl"
#include "group_scan.glsl"
#include "tile_tally.glsl"

layout(std430, binding = 1) readonly buffer Starts {
    uvec2 spilled;
    uint starts[];
};
layout(std430, binding = 6) readonly buffer Splats { uint splats[]; };

layout(rgba32f, binding = 0) uniform image2D picture;

layout(location = 3) uniform bvec3 pass; // is the first, is the last, has splats
layout(location = 4) uniform vec3 background;
layout(location = 5) uniform bool counts_layers;

const float OPAQUE = 1e-4; // as in the original renderer

shared vec4 batch_steps[GROUP];
shared vec4 batch_origins[GROUP]; // then the squared offset at which it is cut off, and its opacity
shared vec4 batch_colours[GROUP];
shared uint opaque_count;

// Neighbouring threads get a patch of 8 x 4 pixels, which a small splat misses more often than it
// would two rows.
uvec2 within = uvec2(THREAD % 8u + THREAD / 32u % 2u * 8u, THREAD / 8u % 4u + THREAD / 64u * 4u);
vec3 colour = vec3(0.0);
float through = 1.0;
uint blended = 0u;
bool is_counted = false;

void put(uint index, Quad quad) {
    Footprint print = sl_footprint(quad, gl_WorkGroupID.xy);
    batch_steps[index] = vec4(print.steps);
    batch_origins[index] = vec4(print.origin, log2(quad.colour.a / MIN_ALPHA), quad.colour.a);
    batch_colours[index] = quad.colour;
}

// Whether any pixel can still change. Every thread must call it, and it parts one batch from the
// next. Before the next call there must be another barrier.
bool is_open() {
    if (through < OPAQUE && !is_counted) {
        atomicAdd(opaque_count, 1u);
        is_counted = true;
    }
    barrier();
    return opaque_count < GROUP;
}

void blend(uint count) {
    barrier();
    for (uint i = 0u; i < count && through >= OPAQUE; i++) {
        vec4 origin = batch_origins[i];
        vec2 offset = origin.xy + mat2(batch_steps[i]) * vec2(within);
        if (dot(offset, offset) <= origin.z) {
            float alpha = sl_alpha(origin.w, offset);
            colour += batch_colours[i].rgb * (counts_layers ? 1.0 - colour : vec3(alpha * through));
            through *= 1.0 - alpha;
            blended++;
        }
    }
}

void blend_pairs() {
    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint end = starts[tile + 1u];
    for (uint first = starts[tile]; first < end && is_open(); first += GROUP) {
        if (first + THREAD < end) {
            put(THREAD, sl_quad_at(splats[first + THREAD]));
        }
        blend(min(end - first, GROUP));
    }
}

// Every tile tests every splat whose pairs had no room. That is slow, but the picture is the same.
void blend_spilled() {
    uvec2 range = spilled;
    for (uint first = range.x; first < range.y; first += GROUP) {
        barrier();
        if (!is_open()) {
            break;
        }
        uint splat = first + THREAD;
        uvec4 box = splat < range.y ? sl_box_at(splat) : uvec4(0u);
        bool touches = all(lessThan(gl_WorkGroupID.xy - box.xy, box.zw)) &&
                       sl_touches(sl_quad_at(splat), gl_WorkGroupID.xy);
        uint count;
        uint index = sl_group_scan(uint(touches), count);
        if (touches) {
            put(index, sl_quad_at(splat));
        }
        blend(count);
    }
}

shared uint tile_blended, tile_covered;

void add_to_tally(bool is_covered) {
    atomicAdd(tile_blended, blended);
    atomicAdd(tile_covered, uint(is_covered));
    barrier();
    if (THREAD == 0u) {
        if (atomicAdd(tally.blended_low, tile_blended) > ~tile_blended) {
            atomicAdd(tally.blended_high, 1u);
        }
        atomicAdd(tally.covered, tile_covered);
    }
}

void main() {
    ivec2 pixel = ivec2(gl_WorkGroupID.xy * TILE + within);
    bool is_inside = all(lessThan(uvec2(pixel), sl_size_px()));
    if (!is_inside) {
        through = 0.0;
    } else if (!pass.x) {
        vec4 so_far = imageLoad(picture, pixel);
        colour = so_far.rgb;
        through = so_far.a;
    }
    if (THREAD == 0u) {
        opaque_count = tile_blended = tile_covered = 0u;
    }
    barrier();
    if (pass.z) {
        blend_pairs();
        blend_spilled();
    }
    if (is_inside && (pass.x || pass.y || blended > 0u)) {
        imageStore(picture, pixel,
                   pass.y ? vec4(colour + through * background, 1.0 - through)
                          : vec4(colour, through));
    }
    add_to_tally(pass.y && is_inside && through <= 0.5);
}
