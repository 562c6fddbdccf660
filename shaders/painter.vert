layout(location = 0) in vec4 place; // in pixels from the top left, and then in texels
layout(location = 1) in uint rgba;

layout(location = 0) uniform vec2 window_px;

layout(location = 0) noperspective out vec2 texel;
layout(location = 1) flat out vec4 colour;

void main() {
    texel = place.zw;
    colour = unpackUnorm4x8(rgba).wzyx;
    gl_Position = vec4((place.xy / window_px * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
