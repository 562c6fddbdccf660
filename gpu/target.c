#include "gpu/target.h"

#include <splatloom/splat.h>

enum { PIECE_PIXELS = 2048 };

bool sl_target_bind(sl_target *target, const GladGLContext *gl, uint32_t width, uint32_t height,
                    sl_error *error) {
    if (!target->framebuffer) {
        gl->GenFramebuffers(1, &target->framebuffer);
    }
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    if (width != target->width || height != target->height) {
        target->width = target->height = 0;
        gl->DeleteTextures(1, &target->colour);
        gl->GenTextures(1, &target->colour);
        gl->BindTexture(GL_TEXTURE_2D, target->colour);
        gl->TexStorage2D(GL_TEXTURE_2D, 1, target->format, (GLsizei)width, (GLsizei)height);
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                 target->colour, 0);
        if (gl->GetError() != GL_NO_ERROR ||
            gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
            return SL_FAIL(error, "the GL driver cannot make a %ux%u picture; use a smaller size",
                           width, height);
        }
        target->width = width;
        target->height = height;
    }
    gl->Viewport(0, 0, (GLsizei)width, (GLsizei)height);
    return true;
}

/* OpenGL ES gives a float target's pixels only as four floats. */
static void read_floats(const sl_target *target, const GladGLContext *gl, uint8_t *rgb) {
    float piece[PIECE_PIXELS][4];
    for (uint32_t y = 0; y < target->height; y++) {
        for (uint32_t x = 0; x < target->width; x += PIECE_PIXELS) {
            const uint32_t count = MIN(target->width - x, PIECE_PIXELS);
            gl->ReadPixels((GLint)x, (GLint)y, (GLsizei)count, 1, GL_RGBA, GL_FLOAT, piece);
            for (uint32_t i = 0; i < 3 * count; i++) {
                *rgb++ = (uint8_t)lrintf(sl_clamp(piece[i / 3][i % 3], 0, 1) * 255);
            }
        }
    }
}

bool sl_target_read(const sl_target *target, const GladGLContext *gl, uint8_t *rgb,
                    sl_error *error) {
    const size_t row_bytes = (size_t)target->width * 3;
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
    if (sl_gl_is_es(gl)) {
        read_floats(target, gl, rgb);
    } else {
        gl->ReadPixels(0, 0, (GLsizei)target->width, (GLsizei)target->height, GL_RGB,
                       GL_UNSIGNED_BYTE, rgb);
    }
    for (size_t row = 0; row < target->height / 2; row++) {
        uint8_t *top = rgb + row * row_bytes;
        uint8_t *bottom = rgb + (target->height - 1 - row) * row_bytes;
        for (size_t i = 0; i < row_bytes; i++) {
            const uint8_t held = top[i];
            top[i] = bottom[i];
            bottom[i] = held;
        }
    }
    return sl_gl_check(gl, "reading the picture", error);
}

void sl_target_free(sl_target *target, const GladGLContext *gl) {
    gl->DeleteFramebuffers(1, &target->framebuffer);
    gl->DeleteTextures(1, &target->colour);
    *target = (sl_target){target->format};
}
