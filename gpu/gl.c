#include "gpu/gl.h"

bool sl_gl_load(const sl_host *host, GladGLContext *gl, sl_error *error) {
    const sl_gl_loader loader = host->gl(host, error);
    return loader && ((gladLoadGLContext(gl, loader) && gl->VERSION_4_3) ||
                      SL_FAIL(error, "needs OpenGL 4.3, and the driver offers less"));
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
    char log[800] = "";
    GLint ok = GL_TRUE;
    for (uint32_t i = 0; ok && i < count; i++) {
        const char *const sources[] = {"#version 430 core\n", defines, shaders[i].source};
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
