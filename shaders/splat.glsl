// What only a raster needs of a splat in the pool. It follows page.glsl, and the program defines
// SH_DEGREE.

// Four words from a multiple of four. ES need not allow a block to spare for loading them at once.
#ifdef GL_ES
uvec4 sl_four(uint at) { return uvec4(pool[at], pool[at + 1u], pool[at + 2u], pool[at + 3u]); }
#else
layout(std430, binding = 0) readonly buffer WidePoolPart { uvec4 wide_pool[]; };
uvec4 sl_four(uint at) { return wide_pool[at / 4u]; }
#endif

const uint SH_WORDS = uint(3 * (SH_DEGREE + 1) * (SH_DEGREE + 1) + 2) / 4u; // sl_sh_bytes

uvec4 sl_shape(uvec2 place) { return sl_four(place.x + 1024u + place.y * 4u); }

// The ellipsoid's axes, each one sigma long, as columns.
mat3 sl_axes(uvec4 shape) {
    vec3 rest = (vec3((uvec3(shape.x) >> uvec3(0, 10, 20)) & 1023u) - 512.0) * (0.70710678 / 511.0);
    float largest = sqrt(max(1.0 - dot(rest, rest), 0.0));
    uint left_out = shape.x >> 30;
    vec4 wxyz = left_out == 0u   ? vec4(largest, rest)
                : left_out == 1u ? vec4(rest.x, largest, rest.yz)
                : left_out == 2u ? vec4(rest.xy, largest, rest.z)
                                 : vec4(rest, largest);
    float w = wxyz.x;
    vec3 v = wxyz.yzw;
    mat3 rotation = mat3(w * w - dot(v, v)) + 2.0 * outerProduct(v, v) +
                    2.0 * w * mat3(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0);
    vec3 sigma = exp2(vec3(shape.y & 0xffffu, shape.y >> 16, shape.z & 0xffffu) / 1024.0 - 40.0);
    return mat3(rotation[0] * sigma.x, rotation[1] * sigma.y, rotation[2] * sigma.z);
}

// The colour seen along the unit vector d, from the eye to the splat.
vec3 sl_colour(uvec2 place, uvec4 shape, vec3 d) {
    vec3 colour = vec3(unpackHalf2x16(shape.z).y, unpackHalf2x16(shape.w));
#if SH_DEGREE > 0
    vec4 row[SH_WORDS];
    uint at = place.x + 2048u + place.y * SH_WORDS;
    uint word = 0u;
    for (uint i = 0u; i < SH_WORDS; i++) {
        word = SH_WORDS % 4u == 0u ? sl_four(at + i / 4u * 4u)[i % 4u] : pool[at + i];
        row[i] = unpackSnorm4x8(word);
    }
#define BYTE(i) row[(i) / 4][(i) % 4]
#define SH(i) vec3(BYTE(3 * i), BYTE(3 * i + 1), BYTE(3 * i + 2))
    vec3 sum = 0.48860251 * (-d.y * SH(0) + d.z * SH(1) - d.x * SH(2));
#if SH_DEGREE > 1
    vec3 s = d * d;
    sum += 1.09254843 * (d.x * d.y * SH(3) - d.y * d.z * SH(4) - d.x * d.z * SH(6)) +
           0.31539157 * (2.0 * s.z - s.x - s.y) * SH(5) + 0.54627422 * (s.x - s.y) * SH(7);
#endif
#if SH_DEGREE > 2
    sum += -0.59004359 * (d.y * (3.0 * s.x - s.y) * SH(8) + d.x * (s.x - 3.0 * s.y) * SH(14)) +
           2.89061144 * d.x * d.y * d.z * SH(9) -
           0.45704580 * (4.0 * s.z - s.x - s.y) * (d.y * SH(10) + d.x * SH(12)) +
           0.37317633 * d.z * (2.0 * s.z - 3.0 * s.x - 3.0 * s.y) * SH(11) +
           1.44530572 * d.z * (s.x - s.y) * SH(13);
#endif
    colour += sum * unpackHalf2x16(word).y;
#endif
    return clamp(colour, 0.0, 65504.0);
}
