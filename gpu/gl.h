/* What every GL plugin needs: its own function table, programs and error checks. */
#ifndef SL_GPU_GL_H
#define SL_GPU_GL_H

#include <glad/gl.h>
#include <splatloom/plugin.h>

bool sl_gl_load(const sl_host *host, GladGLContext *gl, sl_error *error);

/* False if GL has recorded an error since the last check. `doing` completes "while ...". */
bool sl_gl_check(const GladGLContext *gl, const char *doing, sl_error *error);

typedef struct sl_shader {
    GLenum stage;
    const char *source; /* from shaders/, without a #version */
} sl_shader;

/* `defines` goes before each source. Returns 0 on failure. */
GLuint sl_gl_program(const GladGLContext *gl, const char *defines, const sl_shader *shaders,
                     uint32_t count, sl_error *error);

/* A buffer that only grows. Start it zeroed. */
typedef struct sl_gl_buffer {
    GLuint name;
    size_t bytes;
} sl_gl_buffer;

/* Binds it, with room for `bytes`. Growing does not keep the contents. */
void sl_gl_buffer_fit(const GladGLContext *gl, sl_gl_buffer *buffer, GLenum target, size_t bytes);

#endif
