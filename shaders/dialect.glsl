// What lets one source serve OpenGL 4.3 and OpenGL ES 3.1. It comes first.
#ifdef GL_ES
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp uimage2D;
#define PRECISE
#else
#define PRECISE precise
#endif
