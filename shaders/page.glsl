// Reads the GPU copy of the pool, whose layout is that of splatloom/page.h. A pool larger than one
// buffer is bound a part at a time, and a dispatch leaves alone the splats of the other parts.

layout(std430, binding = 0) readonly buffer PoolPart { uint pool[]; };

// Its first page, how many it has, and the words in each.
layout(location = 0) uniform uvec3 part;

const uint PAGE_SPLATS = 256u;

bool sl_in_part(uint slot) { return slot / PAGE_SPLATS - part.x < part.y; }

// A splat's place: the first word of its page, and its index there.
uvec2 sl_place(uint slot) {
    return uvec2((slot / PAGE_SPLATS - part.x) * part.z, slot % PAGE_SPLATS);
}

vec3 sl_centre(uvec2 place) {
    uint at = place.x + place.y;
    return uintBitsToFloat(uvec3(pool[at], pool[at + 256u], pool[at + 512u]));
}

// Of the array of 16-bit values that starts at this word of the page.
uint sl_short(uvec2 place, uint first_word) {
    return pool[place.x + first_word + place.y / 2u] >> (place.y % 2u * 16u) & 0xffffu;
}

float sl_radius(uvec2 place) { return uintBitsToFloat(sl_short(place, 768u) << 16); }
float sl_opacity(uvec2 place) { return unpackHalf2x16(sl_short(place, 896u)).x; }
