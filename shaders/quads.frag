layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec4 colour;

layout(location = 1) uniform float least_weight; // 1 gives every fragment its full colour

layout(location = 0) out vec4 premultiplied;

void main() {
    float alpha = min(colour.a * exp2(-dot(offset, offset)), 0.99);
    if (alpha < 1.0 / 255.0) {
        discard;
    }
    premultiplied = vec4(colour.rgb * max(alpha, least_weight), alpha);
}
