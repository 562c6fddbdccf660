// A workgroup of 256. Nothing depends on how a driver cuts it into subgroups.
const uint GROUP = 256u;

layout(local_size_x = 256) in;

#define THREAD gl_LocalInvocationID.x
