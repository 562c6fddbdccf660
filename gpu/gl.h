/* What every GL plugin needs: its own function table, programs and error checks. */
#ifndef SL_GPU_GL_H
#define SL_GPU_GL_H

#include <glad/gl.h>
#include <splatloom/plugin.h>
#include <sys/param.h>

/* For OpenGL 4.3 or OpenGL ES 3.1, whichever the host's context is. */
bool sl_gl_load(const sl_host *host, GladGLContext *gl, sl_error *error);
bool sl_gl_load_with(sl_gl_loader loader, GladGLContext *gl, sl_error *error);

static inline bool sl_gl_is_es(const GladGLContext *gl) { return gl->ES_VERSION_3_1; }
bool sl_gl_is_software(const GladGLContext *gl);
bool sl_gl_has_extension(const GladGLContext *gl, const char *name);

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

/* Into, between and out of buffers; the last two from their starts. Reading waits for the GPU, and
 * is not for ES. Each accepts 0 bytes of a buffer that does not exist. */
void sl_gl_write(const GladGLContext *gl, GLuint buffer, size_t offset, size_t bytes,
                 const void *data);
void sl_gl_copy(const GladGLContext *gl, GLuint from, GLuint to, size_t bytes);
void sl_gl_read(const GladGLContext *gl, GLuint buffer, size_t bytes, void *data);

#endif
