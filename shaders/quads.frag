#include "dialect.glsl"
#include "quad.glsl"

layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec4 colour;

layout(location = 0) uniform float least_weight; // 1 gives every fragment its full colour

layout(location = 0) out vec4 premultiplied;

void main() {
    float alpha = sl_alpha(colour.a, offset);
    if (alpha < MIN_ALPHA) {
        discard;
    }
    premultiplied = vec4(colour.rgb * max(alpha, least_weight), alpha);
}
