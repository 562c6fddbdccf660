#include "tests/support/gl_spy.h"

#include "gpu/gl.h"

#include <pthread.h>

enum { MAX_NAME = 4096 };

test_spy test_gl;
static GladGLContext real;
static pthread_t own_thread;

static void note(uint32_t *counter) {
    test_gl.other_thread += !pthread_equal(pthread_self(), own_thread);
    ++*counter;
}

static void finish(void) {
    note(&test_gl.waits);
    real.Finish();
}

static void read_buffer(GLenum target, GLintptr offset, GLsizeiptr bytes, void *data) {
    note(&test_gl.waits);
    real.GetBufferSubData(target, offset, bytes, data);
}

static void read_query(GLuint query, GLenum name, GLuint64 *result) {
    note(&test_gl.waits);
    real.GetQueryObjectui64v(query, name, result);
}

static GLenum await_fence(GLsync fence, GLbitfield flags, GLuint64 timeout) {
    test_gl.waits += timeout > 0;
    return test_gl.is_behind ? GL_TIMEOUT_EXPIRED : real.ClientWaitSync(fence, flags, timeout);
}

static GLsync make_fence(GLenum condition, GLbitfield flags) {
    test_gl.fences++;
    return real.FenceSync(condition, flags);
}

static void delete_fence(GLsync fence) {
    test_gl.fences -= fence != NULL;
    real.DeleteSync(fence);
}

static void dispatch(GLuint x, GLuint y, GLuint z) {
    note(&test_gl.dispatches);
    real.DispatchCompute(x, y, z);
}

static void make_buffer(GLenum target, GLsizeiptr bytes, const void *data, GLenum usage) {
    note(&test_gl.allocations);
    real.BufferData(target, bytes, data, usage);
}

static void make_texture(GLenum target, GLsizei levels, GLenum format, GLsizei x, GLsizei y) {
    note(&test_gl.allocations);
    real.TexStorage2D(target, levels, format, x, y);
}

static void write_buffer(GLenum target, GLintptr offset, GLsizeiptr bytes, const void *data) {
    note(&(uint32_t){0});
    test_gl.written_bytes += (uint64_t)bytes;
    real.BufferSubData(target, offset, bytes, data);
}

static GLenum get_error(void) {
    const bool is_full = test_gl.is_full;
    test_gl.is_full = false;
    return is_full ? GL_OUT_OF_MEMORY : real.GetError();
}

static sl_gl_function intercept(const char *name) {
#define SPY(gl_name, function)                                                                     \
    { gl_name, (sl_gl_function)(function) }
    static const struct {
        const char *name;
        sl_gl_function function;
    } spies[] = {SPY("glFinish", finish),
                 SPY("glGetBufferSubData", read_buffer),
                 SPY("glGetQueryObjectui64v", read_query),
                 SPY("glClientWaitSync", await_fence),
                 SPY("glFenceSync", make_fence),
                 SPY("glDeleteSync", delete_fence),
                 SPY("glDispatchCompute", dispatch),
                 SPY("glBufferData", make_buffer),
                 SPY("glTexStorage2D", make_texture),
                 SPY("glBufferSubData", write_buffer),
                 SPY("glGetError", get_error)};
    for (uint32_t i = 0; i < COUNT(spies); i++) {
        if (strcmp(name, spies[i].name) == 0) {
            return spies[i].function;
        }
    }
    return NULL;
}

static void load_real(void) {
    if (!real.Finish) {
        const sl_host *host = sl_host_create(test_settings("%s", ""), "test", &test_error);
        CHECK_OK(host && sl_gl_load(host, &real, &test_error));
        sl_host_destroy(host);
    }
}

void test_gl_watch(void) {
    load_real();
    own_thread = pthread_self();
    test_gl = (test_spy){0};
    test_gl_override = intercept;
}

static uint64_t bytes_of(GLuint name) {
    GLint size[4] = {0, 0, 0, 0};
    if (real.IsBuffer(name)) {
        real.BindBuffer(GL_COPY_READ_BUFFER, name);
        real.GetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size[0]);
    }
    if (real.IsTexture(name)) {
        real.BindTexture(GL_TEXTURE_2D, name);
        real.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &size[1]);
        real.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &size[2]);
        real.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_SIZE, &size[3]);
    }
    return (uint64_t)size[0] + (uint64_t)size[1] * (uint64_t)size[2] * (uint64_t)size[3] * 4 / 8;
}

/* Mesa keeps the name of a deleted program until other programs have been used. */
test_gl_census test_gl_objects(void) {
    load_real();
    test_gl_census census = {0};
    for (GLuint name = 1; name < MAX_NAME; name++) {
        GLint is_deleted = GL_TRUE;
        if (real.IsProgram(name)) {
            real.GetProgramiv(name, GL_DELETE_STATUS, &is_deleted);
        } else if (real.IsShader(name)) {
            real.GetShaderiv(name, GL_DELETE_STATUS, &is_deleted);
        }
        census.count += !is_deleted || real.IsBuffer(name) || real.IsTexture(name) ||
                        real.IsFramebuffer(name) || real.IsRenderbuffer(name) ||
                        real.IsQuery(name) || real.IsVertexArray(name);
        census.bytes += bytes_of(name);
    }
    return census;
}
