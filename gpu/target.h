/* A floating-point picture to draw into. */
#ifndef SL_GPU_TARGET_H
#define SL_GPU_TARGET_H

#include "gpu/gl.h"

/* Start it zeroed, but for `format`. */
typedef struct sl_target {
    GLenum format; /* GL_RGBA16F or GL_RGBA32F */
    GLuint framebuffer;
    GLuint colour; /* a texture */
    uint32_t width, height;
} sl_target;

static inline size_t sl_target_bytes(const sl_target *target) {
    return (size_t)target->width * target->height * (target->format == GL_RGBA16F ? 8 : 16);
}

/* Binds it at this size, and sets the viewport. */
bool sl_target_bind(sl_target *target, const GladGLContext *gl, uint32_t width, uint32_t height,
                    sl_error *error);

/* As sl_raster.read. */
bool sl_target_read(const sl_target *target, const GladGLContext *gl, uint8_t *rgb,
                    sl_error *error);
void sl_target_free(sl_target *target, const GladGLContext *gl); /* and leaves it as new */

#endif
