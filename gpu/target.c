#include "gpu/target.h"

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

bool sl_target_read(const sl_target *target, const GladGLContext *gl, uint8_t *rgb,
                    sl_error *error) {
    const size_t row_bytes = (size_t)target->width * 3;
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl->ReadPixels(0, 0, (GLsizei)target->width, (GLsizei)target->height, GL_RGB, GL_UNSIGNED_BYTE,
                   rgb);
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
}
