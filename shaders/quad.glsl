// What quads.comp hands to quads.vert for each splat: a rectangle in clip space.
struct Quad {
    vec2 centre;
    vec2 major, minor; // from the centre to the middle of two sides
    uvec2 colour;      // half floats: red, green, blue and opacity
};
