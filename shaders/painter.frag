layout(location = 0) noperspective in vec2 texel;
layout(location = 1) flat in vec4 colour;

layout(binding = 0) uniform sampler2D source; // a picture, or the glyphs' coverage
layout(location = 1) uniform bool is_picture;

layout(location = 0) out vec4 painted;

void main() {
    vec3 value = texel.x < 0.0 ? vec3(1.0) : texelFetch(source, ivec2(texel), 0).rgb;
    painted = is_picture ? vec4(value, 1.0) : vec4(colour.rgb, colour.a * value.r);
}
