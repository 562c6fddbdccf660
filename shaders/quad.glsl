// What quads.comp hands to quads.vert for each splat: its ellipse, in pixels from the middle of the
// picture.
struct Quad {
    vec2 centre;
    vec2 major; // a unit vector
    vec2 sigma;
    uvec2 colour; // half floats: red, green, blue and opacity
};
