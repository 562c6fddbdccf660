layout(binding = 0) uniform sampler2D picture;

void main() {
    if (texelFetch(picture, ivec2(gl_FragCoord.xy), 0).a < 0.5) {
        discard;
    }
}
