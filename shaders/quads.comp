// Projects a window of the list once for each splat, where a vertex shader would for each corner.
// The quads go in a texture, since OpenGL ES need not give a vertex shader storage buffers: a row
// for each instance, and two texels for each quad. Workgroup (x, y) makes part y of row x.
#include "projector.glsl"

layout(local_size_x = 128) in;

layout(rgba32ui, binding = 0) uniform writeonly uimage2D quads;

void main() {
    uint column = gl_WorkGroupID.y * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    uint i = gl_WorkGroupID.x * gl_NumWorkGroups.y * gl_WorkGroupSize.x + column;
    uint count = sl_window_count();
    Quad quad = NO_QUAD;
    if (i < count) {
        // The list runs from near to far, and blending from far to near.
        uint slot = slots[count - 1u - i];
        if (!sl_in_part(slot)) {
            return;
        }
        quad = sl_quad_of(slot);
    }
    imageStore(quads, ivec2(2u * column, gl_WorkGroupID.x), sl_quad_first(quad));
    imageStore(quads, ivec2(2u * column + 1u, gl_WorkGroupID.x), sl_quad_second(quad));
}
