#ifndef SL_GPU_RENDERER_H
#define SL_GPU_RENDERER_H

#include <stdbool.h>
#include <string.h>

/* `renderer` is GL_RENDERER. */
static inline bool sl_renderer_is_software(const char *renderer) {
    return strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe") ||
           strstr(renderer, "SwiftShader");
}

#endif
