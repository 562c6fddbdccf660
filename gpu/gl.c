#include "gpu/gl.h"

#include "gpu/renderer.h"

#include <assert.h>

bool sl_gl_load(const sl_host *host, GladGLContext *gl, sl_error *error) {
    const sl_gl_loader loader = host->gl(host, error);
    return loader && sl_gl_load_with(loader, gl, error);
}

bool sl_gl_load_with(sl_gl_loader loader, GladGLContext *gl, sl_error *error) {
    const PFNGLGETSTRINGPROC get_string = (PFNGLGETSTRINGPROC)loader("glGetString");
    const char *version = get_string ? (const char *)get_string(GL_VERSION) : NULL;
    *gl = (GladGLContext){0};
    return (version && strncmp(version, "OpenGL ES", 9) == 0
                ? gladLoadGLES2Context(gl, loader) && gl->ES_VERSION_3_1
                : gladLoadGLContext(gl, loader) && gl->VERSION_4_3) ||
           SL_FAIL(error, "needs OpenGL 4.3 or OpenGL ES 3.1, and the driver offers less");
}

bool sl_gl_is_software(const GladGLContext *gl) {
    return sl_renderer_is_software((const char *)gl->GetString(GL_RENDERER));
}

bool sl_gl_has_extension(const GladGLContext *gl, const char *name) {
    GLint count = 0;
    gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++) {
        if (strcmp((const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i), name) == 0) {
            return true;
        }
    }
    return false;
}

bool sl_gl_check(const GladGLContext *gl, const char *doing, sl_error *error) {
    const GLenum code = gl->GetError();
    if (code == GL_OUT_OF_MEMORY) {
        return SL_FAIL(error, "OpenGL ran out of memory while %s; lower the budget or the size",
                       doing);
    }
    return code == GL_NO_ERROR || SL_FAIL(error, "OpenGL error 0x%04x while %s", code, doing);
}

GLuint sl_gl_program(const GladGLContext *gl, const char *defines, const sl_shader *shaders,
                     uint32_t count, sl_error *error) {
    const GLuint program = gl->CreateProgram();
    const char *version = sl_gl_is_es(gl) ? "#version 310 es\n" : "#version 430 core\n";
    char log[800] = "";
    GLint ok = GL_TRUE;
    for (uint32_t i = 0; ok && i < count; i++) {
        const char *const sources[] = {version, defines, shaders[i].source};
        const GLuint shader = gl->CreateShader(shaders[i].stage);
        gl->ShaderSource(shader, 3, sources, NULL);
        gl->CompileShader(shader);
        gl->GetShaderiv(shader, GL_COMPILE_STATUS, &ok);
        gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
        gl->AttachShader(program, shader);
        gl->DeleteShader(shader);
    }
    if (ok) {
        gl->LinkProgram(program);
        gl->GetProgramiv(program, GL_LINK_STATUS, &ok);
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);
    }
    if (!ok) {
        gl->DeleteProgram(program);
        sl_error_set(error, SL_FAILED, "the GL driver refused a shader: %s", log);
        return 0;
    }
    return program;
}

void sl_gl_buffer_fit(const GladGLContext *gl, sl_gl_buffer *buffer, GLenum target, size_t bytes) {
    if (!buffer->name) {
        gl->GenBuffers(1, &buffer->name);
    }
    gl->BindBuffer(target, buffer->name);
    if (bytes > buffer->bytes) {
        buffer->bytes = buffer->bytes ? bytes + bytes / 4 : bytes;
        gl->BufferData(target, (GLsizeiptr)buffer->bytes, NULL, GL_DYNAMIC_DRAW);
    }
}

void sl_gl_write(const GladGLContext *gl, GLuint buffer, size_t offset, size_t bytes,
                 const void *data) {
    if (bytes > 0) {
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)offset, (GLsizeiptr)bytes, data);
    }
}

void sl_gl_copy(const GladGLContext *gl, GLuint from, GLuint to, size_t bytes) {
    if (bytes > 0) {
        gl->BindBuffer(GL_COPY_READ_BUFFER, from);
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, to);
        gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, (GLsizeiptr)bytes);
    }
}

void sl_gl_read(const GladGLContext *gl, GLuint buffer, size_t bytes, void *data) {
    assert(!sl_gl_is_es(gl));
    if (bytes > 0) {
        gl->BindBuffer(GL_COPY_READ_BUFFER, buffer);
        gl->GetBufferSubData(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)bytes, data);
    }
}
