// Comes first in a shader that is also for OpenGL ES 3.1. scripts/lint checks those as ES too.
#ifdef GL_ES
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp uimage2D;
#define PRECISE
#else
#define PRECISE precise
#endif
