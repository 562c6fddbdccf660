// Copies a picture to the viewport, pixel for pixel.
layout(binding = 0) uniform sampler2D picture;

layout(location = 0) uniform ivec2 corner; // of the viewport
layout(location = 1) uniform bool top_row_first;

layout(location = 0) out vec4 colour;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - corner;
    at.y = top_row_first ? textureSize(picture, 0).y - 1 - at.y : at.y;
    colour = vec4(texelFetch(picture, at, 0).rgb, 1.0);
}
