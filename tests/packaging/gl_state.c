#include "tests/packaging/gl_state.h"

#include "tests/support/test.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum {

    INDICES = 16,
    MAX_QUESTIONS = 8192,
    MAX_VALUES = 1024,
    KEPT_VALUES = 16
};
enum { LAST_NAME = 0x9500 }; /* llvmpipe crashes if it is asked for its UUID, which comes later */
enum { ALPHA_TEST = 0x0BC0, POLYGON_STIPPLE = 0x0B42, QUERY_BUFFER = 0x9192, ZERO_TO_ONE = 0x935F };

GladGLContext test_own_gl;
static const GladGLContext *const gl = &test_own_gl;
static EGLDisplay display;
static EGLContext context;
static bool compatibility;
static GLuint framebuffer;

static struct question {
    GLenum name;
    GLuint index;
    enum { PLAIN, INDEXED, OF_UNIT } form;
    double answer[KEPT_VALUES];
} questions[MAX_QUESTIONS];
static uint32_t question_count;

static GLuint make_framebuffer(GLsizei samples) {
    static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1,
                                         GL_DEPTH_STENCIL_ATTACHMENT};
    GLuint name;
    GLuint stores[3];
    gl->GenFramebuffers(1, &name);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, name);
    gl->GenRenderbuffers(3, stores);
    for (uint32_t i = 0; i < 3; i++) {
        gl->BindRenderbuffer(GL_RENDERBUFFER, stores[i]);
        gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
                                           i < 2 ? GL_SRGB8_ALPHA8 : GL_DEPTH24_STENCIL8,
                                           TEST_WIDTH, TEST_HEIGHT);
        gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER,
                                    stores[i]);
    }
    gl->DrawBuffers(2, attachments);
    return name;
}

sl_gl_loader test_embedder_open(bool is_compatibility, int32_t samples) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 5,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 is_compatibility ? EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT
                                                  : EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                 EGL_NONE};
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "no EGL");
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    CHECK(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
              gladLoadGLContext(&test_own_gl, eglGetProcAddress),
          "no OpenGL 4.5");
    compatibility = is_compatibility;
    framebuffer = make_framebuffer(samples);
    gl->ClearColor(TEST_CLEAR / 255.0F, TEST_CLEAR / 255.0F, TEST_CLEAR / 255.0F, 1);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    gl->Viewport(TEST_LEFT, TEST_BOTTOM, TEST_VIEW_WIDTH, TEST_VIEW_HEIGHT);
    return eglGetProcAddress;
}

void test_embedder_close(void) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
}

static void bind_objects(void) {
    static const GLenum targets[] = {GL_ARRAY_BUFFER,
                                     GL_ELEMENT_ARRAY_BUFFER,
                                     GL_COPY_READ_BUFFER,
                                     GL_COPY_WRITE_BUFFER,
                                     GL_DISPATCH_INDIRECT_BUFFER,
                                     GL_DRAW_INDIRECT_BUFFER,
                                     GL_PIXEL_PACK_BUFFER,
                                     GL_PIXEL_UNPACK_BUFFER,
                                     GL_SHADER_STORAGE_BUFFER,
                                     GL_UNIFORM_BUFFER,
                                     QUERY_BUFFER};
    GLuint buffers[INDICES];
    GLuint textures[INDICES];
    GLuint name;
    gl->GenVertexArrays(1, &name);
    gl->BindVertexArray(name);
    /* It makes a texture of integers incomplete. */
    gl->GenSamplers(1, &name);
    gl->GenBuffers(INDICES, buffers);
    gl->GenTextures(INDICES, textures);
    for (GLuint i = 0; i < INDICES; i++) {
        gl->BindBufferBase(i % 2 ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER, i, buffers[i]);
        gl->BufferData(i % 2 ? GL_UNIFORM_BUFFER : GL_SHADER_STORAGE_BUFFER, 1024, NULL,
                       GL_STATIC_DRAW);
        gl->BindBufferRange(i % 2 ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER, i, buffers[i],
                            256, 16 + 16 * i);
        gl->ActiveTexture(GL_TEXTURE0 + i);
        gl->BindTexture(GL_TEXTURE_2D, textures[i]);
        gl->TexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 2, 2);
        gl->BindSampler(i, name);
        gl->BindImageTexture(i, textures[i], 1, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    }
    gl->ActiveTexture(GL_TEXTURE3);
    for (uint32_t i = 0; i < COUNT(targets); i++) {
        gl->BindBuffer(targets[i], buffers[i]);
    }
    const sl_shader shader = {GL_VERTEX_SHADER, "void main() { gl_Position = vec4(0.0); }"};
    gl->UseProgram(sl_gl_program(gl, "", &shader, 1, &test_error));
    gl->GenFramebuffers(1, &name);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, name);
    gl->GenQueries(1, &name);
    gl->BeginQuery(GL_TIME_ELAPSED, name);
}

void test_embedder_misbehave(void) {
    static const GLenum switches[] = {GL_BLEND,
                                      GL_SCISSOR_TEST,
                                      GL_DEPTH_TEST,
                                      GL_STENCIL_TEST,
                                      GL_CULL_FACE,
                                      GL_FRAMEBUFFER_SRGB,
                                      GL_RASTERIZER_DISCARD,
                                      GL_COLOR_LOGIC_OP,
                                      GL_PRIMITIVE_RESTART,
                                      GL_CLIP_DISTANCE0,
                                      GL_SAMPLE_COVERAGE,
                                      GL_SAMPLE_MASK,
                                      GL_SAMPLE_ALPHA_TO_COVERAGE,
                                      GL_POLYGON_SMOOTH,
                                      GL_DEPTH_CLAMP,
                                      GL_POLYGON_OFFSET_FILL};
    static const GLenum stores[] = {
        GL_PACK_ROW_LENGTH,  GL_UNPACK_ROW_LENGTH,  GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS,
        GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT,
        GL_PACK_SWAP_BYTES,  GL_UNPACK_SWAP_BYTES};
    bind_objects();
    for (uint32_t i = 0; i < COUNT(switches); i++) {
        gl->Enable(switches[i]);
    }
    for (uint32_t i = 0; i < COUNT(stores); i++) {
        gl->PixelStorei(stores[i], 8);
    }
    gl->Scissor(1, 2, 3, 4);
    gl->Disablei(GL_SCISSOR_TEST, 5);
    gl->ViewportIndexedf(3, 1, 2, 3, 4);
    gl->BlendFunc(GL_DST_COLOR, GL_SRC_COLOR);
    gl->BlendFunci(1, GL_ZERO, GL_DST_ALPHA);
    gl->BlendEquation(GL_MIN);
    gl->Disablei(GL_BLEND, 2);
    gl->ColorMaski(0, GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    gl->DepthFunc(GL_NEVER);
    gl->StencilFunc(GL_NEVER, 0, 0);
    gl->CullFace(GL_FRONT_AND_BACK);
    gl->LogicOp(GL_INVERT);
    gl->PrimitiveRestartIndex(2);
    gl->SampleCoverage(0, GL_FALSE);
    gl->SampleMaski(0, 0);
    gl->ProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    gl->PolygonMode(compatibility ? GL_FRONT : GL_FRONT_AND_BACK, GL_LINE);
    ((void (*)(GLenum, GLenum))eglGetProcAddress("glClipControl"))(GL_UPPER_LEFT, ZERO_TO_ONE);
    if (compatibility) {
        ((void (*)(GLenum, GLfloat))eglGetProcAddress("glAlphaFunc"))(GL_NEVER, 0);
        gl->Enable(ALPHA_TEST);
        gl->Enable(POLYGON_STIPPLE);
    }
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
}

static bool ask(const struct question *question, double answer[KEPT_VALUES]) {
    static double values[MAX_VALUES];
    memset(values, 0, sizeof(double[KEPT_VALUES]));
    GLint active = 0;
    if (question->form == OF_UNIT) {
        gl->GetIntegerv(GL_ACTIVE_TEXTURE, &active);
        gl->ActiveTexture(GL_TEXTURE0 + question->index);
    }
    if (question->form == INDEXED) {
        gl->GetDoublei_v(question->name, question->index, values);
    } else {
        gl->GetDoublev(question->name, values);
    }
    if (question->form == OF_UNIT) {
        gl->ActiveTexture((GLenum)active);
    }
    memcpy(answer, values, sizeof(double[KEPT_VALUES]));
    return gl->GetError() == GL_NO_ERROR;
}

static bool keep(struct question question) {
    CHECK(question_count < MAX_QUESTIONS, "too many");
    const bool is_answered = ask(&question, question.answer);
    questions[question_count] = question;
    question_count += is_answered;
    return is_answered;
}

void test_embedder_remember(void) {
    question_count = 0;
    for (GLenum name = 0; name <= LAST_NAME; name++) {
        if (name != GL_TIMESTAMP) {
            keep((struct question){name, 0, PLAIN});
        }
        for (GLuint i = 0; i < INDICES && keep((struct question){name, i, INDEXED}); i++) {
        }
    }
    for (GLuint i = 0; i < INDICES; i++) {
        keep((struct question){GL_TEXTURE_BINDING_2D, i, OF_UNIT});
        keep((struct question){GL_SAMPLER_BINDING, i, OF_UNIT});
    }
    assert_true(question_count > 800);
}

void test_embedder_check_unchanged(void) {
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
    for (const struct question *was = questions; was < questions + question_count; was++) {
        double now[KEPT_VALUES];
        assert_true(ask(was, now));
        for (uint32_t i = 0; i < KEPT_VALUES; i++) {
            CHECK(now[i] == was->answer[i], "0x%04x of %u was %g, and is %g", was->name, was->index,
                  was->answer[i], now[i]);
        }
    }
}

test_picture test_embedder_picture(uint32_t attachment) {
    static const GLenum off[] = {GL_SCISSOR_TEST, GL_FRAMEBUFFER_SRGB, GL_RASTERIZER_DISCARD};
    for (uint32_t i = 0; i < COUNT(off); i++) {
        gl->Disable(off[i]);
    }
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    gl->ReadBuffer(GL_COLOR_ATTACHMENT0 + attachment);
    const GLuint resolved = make_framebuffer(0);
    gl->BlitFramebuffer(0, 0, TEST_WIDTH, TEST_HEIGHT, 0, 0, TEST_WIDTH, TEST_HEIGHT,
                        GL_COLOR_BUFFER_BIT, GL_NEAREST);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl->PixelStorei(GL_PACK_SKIP_ROWS, 0);
    gl->PixelStorei(GL_PACK_SKIP_PIXELS, 0);
    gl->PixelStorei(GL_PACK_ROW_LENGTH, 0);
    const test_picture picture = {test_alloc(TEST_HEIGHT, (size_t)TEST_WIDTH * 3), TEST_WIDTH,
                                  TEST_HEIGHT};
    for (GLint y = 0; y < TEST_HEIGHT; y++) {
        gl->ReadPixels(0, TEST_HEIGHT - 1 - y, TEST_WIDTH, 1, GL_RGB, GL_UNSIGNED_BYTE,
                       picture.rgb + (size_t)y * TEST_WIDTH * 3);
    }
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
    return picture;
}
