#include "embed/state.h"

#include <assert.h>

/* Those that the generated header, of OpenGL 4.3 core, lacks. */
enum {
    ALPHA_TEST = 0x0BC0,
    POLYGON_STIPPLE = 0x0B42,
    QUERY_BUFFER = 0x9192,
    QUERY_BUFFER_BINDING = 0x9193,
    CLIP_ORIGIN = 0x935C,
    CLIP_DEPTH_MODE = 0x935D,
    NEGATIVE_ONE_TO_ONE = 0x935E
};

/* The last two are the compatibility profile's. */
static const GLenum switches[] = {GL_CLIP_DISTANCE0,
                                  GL_CLIP_DISTANCE1,
                                  GL_CLIP_DISTANCE2,
                                  GL_CLIP_DISTANCE3,
                                  GL_CLIP_DISTANCE4,
                                  GL_CLIP_DISTANCE5,
                                  GL_CLIP_DISTANCE6,
                                  GL_CLIP_DISTANCE7,
                                  GL_COLOR_LOGIC_OP,
                                  GL_CULL_FACE,
                                  GL_DEPTH_TEST,
                                  GL_DITHER,
                                  GL_FRAMEBUFFER_SRGB,
                                  GL_POLYGON_SMOOTH,
                                  GL_PRIMITIVE_RESTART,
                                  GL_PRIMITIVE_RESTART_FIXED_INDEX,
                                  GL_RASTERIZER_DISCARD,
                                  GL_SAMPLE_ALPHA_TO_COVERAGE,
                                  GL_SAMPLE_COVERAGE,
                                  GL_SAMPLE_MASK,
                                  GL_SAMPLE_SHADING,
                                  GL_STENCIL_TEST,
                                  ALPHA_TEST,
                                  POLYGON_STIPPLE};

/* The last came with OpenGL 4.4. */
static const GLenum buffer_targets[][2] = {
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
    {QUERY_BUFFER, QUERY_BUFFER_BINDING}};

/* The first two start at 4, and the rest at 0. */
static const GLenum pixel_stores[] = {
    GL_PACK_ALIGNMENT,   GL_UNPACK_ALIGNMENT,   GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT,
    GL_PACK_LSB_FIRST,   GL_UNPACK_LSB_FIRST,   GL_PACK_ROW_LENGTH,   GL_UNPACK_ROW_LENGTH,
    GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES, GL_PACK_SKIP_PIXELS,  GL_UNPACK_SKIP_PIXELS,
    GL_PACK_SKIP_ROWS,   GL_UNPACK_SKIP_ROWS,   GL_PACK_SWAP_BYTES,   GL_UNPACK_SWAP_BYTES};

static_assert(sizeof switches == sizeof(GLenum[SL_GL_SWITCHES]) &&
                  sizeof buffer_targets == sizeof(GLenum[SL_GL_BUFFER_TARGETS][2]) &&
                  sizeof pixel_stores == sizeof(GLenum[SL_GL_PIXEL_STORES]),
              "embed/state.h");

static uint32_t switch_count(const sl_gl_driver *driver) {
    return SL_GL_SWITCHES - (driver->is_compatibility ? 0 : 2);
}

static uint32_t buffer_target_count(const sl_gl_driver *driver) {
    return SL_GL_BUFFER_TARGETS - !driver->has_query_buffer;
}

void sl_gl_driver_survey(sl_gl_driver *driver, sl_gl_loader loader) {
    const GladGLContext *gl = &driver->gl;
    GLint profile = 0;
    GLint minor = 0;
    gl->GetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    gl->GetIntegerv(GL_MINOR_VERSION, &minor);
    driver->is_compatibility = profile & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    driver->has_query_buffer = minor >= 4 || sl_gl_has_extension(gl, "GL_ARB_query_buffer_object");
    if (minor >= 5 || sl_gl_has_extension(gl, "GL_ARB_clip_control")) {
        driver->clip_control = (void(GLAD_API_PTR *)(GLenum, GLenum))loader("glClipControl");
    }
}

static sl_gl_range get_range(const GladGLContext *gl, GLuint index, GLenum binding, GLenum start,
                             GLenum size) {
    sl_gl_range range = {0};
    gl->GetIntegeri_v(binding, index, &range.buffer);
    gl->GetInteger64i_v(start, index, &range.start);
    gl->GetInteger64i_v(size, index, &range.size);
    return range;
}

static void set_range(const GladGLContext *gl, GLuint index, GLenum target, sl_gl_range range) {
    if (range.size > 0) {
        gl->BindBufferRange(target, index, (GLuint)range.buffer, range.start, range.size);
    } else {
        gl->BindBufferBase(target, index, (GLuint)range.buffer);
    }
}

static void get_slot(const GladGLContext *gl, GLuint index, sl_gl_slot *slot) {
    static const GLenum image[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                   GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                   GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
    static const GLenum blend[] = {GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                   GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                   GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
    slot->storage = get_range(gl, index, GL_SHADER_STORAGE_BUFFER_BINDING,
                              GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE);
    slot->uniforms = get_range(gl, index, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                               GL_UNIFORM_BUFFER_SIZE);
    gl->ActiveTexture(GL_TEXTURE0 + index);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &slot->texture);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &slot->sampler);
    for (uint32_t i = 0; i < 6; i++) {
        gl->GetIntegeri_v(image[i], index, &slot->image[i]);
        gl->GetIntegeri_v(blend[i], index, &slot->blend[i]);
    }
    slot->blends = gl->IsEnabledi(GL_BLEND, index);
    gl->GetBooleani_v(GL_COLOR_WRITEMASK, index, slot->colour_mask);
}

static void set_slot(const GladGLContext *gl, GLuint index, const sl_gl_slot *slot) {
    const GLint *image = slot->image;
    const GLint *blend = slot->blend;
    const GLboolean *mask = slot->colour_mask;
    set_range(gl, index, GL_SHADER_STORAGE_BUFFER, slot->storage);
    set_range(gl, index, GL_UNIFORM_BUFFER, slot->uniforms);
    gl->ActiveTexture(GL_TEXTURE0 + index);
    gl->BindTexture(GL_TEXTURE_2D, (GLuint)slot->texture);
    gl->BindSampler(index, (GLuint)slot->sampler);
    gl->BindImageTexture(index, (GLuint)image[0], image[1], (GLboolean)image[2], image[3],
                         (GLenum)image[4], (GLenum)image[5]);
    gl->BlendFuncSeparatei(index, (GLenum)blend[0], (GLenum)blend[1], (GLenum)blend[2],
                           (GLenum)blend[3]);
    gl->BlendEquationSeparatei(index, (GLenum)blend[4], (GLenum)blend[5]);
    (slot->blends ? gl->Enablei : gl->Disablei)(GL_BLEND, index);
    gl->ColorMaski(index, mask[0], mask[1], mask[2], mask[3]);
}

void sl_gl_state_get(const sl_gl_driver *driver, sl_gl_state *state) {
    const GladGLContext *gl = &driver->gl;
    for (uint32_t i = 0; i < switch_count(driver); i++) {
        state->switches[i] = gl->IsEnabled(switches[i]);
    }
    for (uint32_t i = 0; i < buffer_target_count(driver); i++) {
        gl->GetIntegerv(buffer_targets[i][1], &state->buffers[i]);
    }
    for (uint32_t i = 0; i < SL_GL_PIXEL_STORES; i++) {
        gl->GetIntegerv(pixel_stores[i], &state->pixel_stores[i]);
    }
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state->active_texture);
    for (GLuint i = 0; i < SL_GL_SLOTS; i++) {
        get_slot(gl, i, &state->slots[i]);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    for (GLuint i = 0; i < SL_GL_VIEWPORTS; i++) {
        gl->GetFloati_v(GL_VIEWPORT, i, state->viewports[i]);
        state->scissors[i] = gl->IsEnabledi(GL_SCISSOR_TEST, i);
    }
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state->vertex_array);
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state->draw_framebuffer);
    gl->GetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &state->read_framebuffer);
    gl->GetIntegerv(GL_POLYGON_MODE, state->polygon_modes);
    gl->GetIntegerv(GL_PROVOKING_VERTEX, &state->provoking_vertex);
    gl->GetFloatv(GL_COLOR_CLEAR_VALUE, state->clear_colour);
    if (driver->clip_control) {
        gl->GetIntegerv(CLIP_ORIGIN, &state->clip_origin);
        gl->GetIntegerv(CLIP_DEPTH_MODE, &state->clip_depth);
    }
}

void sl_gl_state_set(const sl_gl_driver *driver, const sl_gl_state *state) {
    const GladGLContext *gl = &driver->gl;
    for (uint32_t i = 0; i < switch_count(driver); i++) {
        (state->switches[i] ? gl->Enable : gl->Disable)(switches[i]);
    }
    for (uint32_t i = 0; i < SL_GL_PIXEL_STORES; i++) {
        gl->PixelStorei(pixel_stores[i], state->pixel_stores[i]);
    }
    for (GLuint i = 0; i < SL_GL_SLOTS; i++) {
        set_slot(gl, i, &state->slots[i]);
    }
    /* After the slots, whose binding changes these too. */
    gl->ActiveTexture((GLenum)state->active_texture);
    for (uint32_t i = 0; i < buffer_target_count(driver); i++) {
        gl->BindBuffer(buffer_targets[i][0], (GLuint)state->buffers[i]);
    }
    gl->ViewportArrayv(0, SL_GL_VIEWPORTS, (const GLfloat *)state->viewports);
    for (GLuint i = 0; i < SL_GL_VIEWPORTS; i++) {
        (state->scissors[i] ? gl->Enablei : gl->Disablei)(GL_SCISSOR_TEST, i);
    }
    gl->UseProgram((GLuint)state->program);
    gl->BindVertexArray((GLuint)state->vertex_array);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->draw_framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)state->read_framebuffer);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_modes[0]);
    if (driver->is_compatibility) {
        gl->PolygonMode(GL_BACK, (GLenum)state->polygon_modes[1]);
    }
    gl->ProvokingVertex((GLenum)state->provoking_vertex);
    const GLfloat *clear = state->clear_colour;
    gl->ClearColor(clear[0], clear[1], clear[2], clear[3]);
    if (driver->clip_control) {
        driver->clip_control((GLenum)state->clip_origin, (GLenum)state->clip_depth);
    }
}

sl_gl_state sl_gl_state_plain(void) {
    sl_gl_state state = {.pixel_stores = {4, 4},
                         .active_texture = GL_TEXTURE0,
                         .polygon_modes = {GL_FILL, GL_FILL},
                         .provoking_vertex = GL_LAST_VERTEX_CONVENTION,
                         .clip_origin = GL_LOWER_LEFT,
                         .clip_depth = NEGATIVE_ONE_TO_ONE};
    for (uint32_t i = 0; i < SL_GL_SLOTS; i++) {
        state.slots[i] =
            (sl_gl_slot){.image = {[4] = GL_READ_ONLY, GL_R8},
                         .blend = {GL_ONE, GL_ZERO, GL_ONE, GL_ZERO, GL_FUNC_ADD, GL_FUNC_ADD},
                         .colour_mask = {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}};
    }
    return state;
}
