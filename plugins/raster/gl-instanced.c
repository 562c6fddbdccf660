/* A compute pass turns the list into quads, and instanced draws blend them from far to near. It
 * uses only what OpenGL 4.3 and OpenGL ES 3.1 have in common. */
#include "gpu/meter.h"
#include "gpu/projector.h"
#include "gpu/rehearsal.h"
#include "quads.comp.h"
#include "quads.frag.h"
#include "quads.vert.h"

/* Every driver allows a texture of 2048 x 2048 texels, and that is 64 MiB. */
enum { ROW_QUADS = 1024, MAX_ROWS = 2048 };
enum { GROUP_SIZE = 128 }; /* shaders/quads.comp */

enum { PRECISION, SH_CACHE, MAX_BUFFER, TIMER };
enum { AUTO, HALF, FLOAT };
static const char *const precisions[] = {"auto", "half", "float", NULL};
static const sl_param params[] = {
    [PRECISION] = {"precision", SL_PARAM_CHOICE, "auto", .choices = precisions,
                   .help = "Blend in 16-bit or 32-bit floats. auto takes half unless a trial shows "
                           "that the driver darkens many faint layers with it, as llvmpipe does."},
    [SH_CACHE] = SL_SH_CACHE_PARAM,
    [MAX_BUFFER] = SL_MAX_BUFFER_PARAM,
    [TIMER] = SL_TIMER_PARAM,
    {0},
};

typedef struct raster {
    sl_gpu_user user;
    bool may_widen; /* from half floats to floats */
    sl_projector projector;
    GLuint blend, vertex_array;
    sl_gl_buffer indices;
    GLuint quads; /* a texture */
    uint32_t rows;
    sl_target target;
    sl_meter meter;
} raster;

static void free_quads(raster *self) {
    self->user.gl->DeleteTextures(1, &self->quads);
    sl_gpu_account(self->user.gpu, (size_t)self->rows * ROW_QUADS * SL_QUAD_BYTES, 0);
    self->quads = self->rows = 0;
}

static bool bind_quads(raster *self, sl_windows windows, sl_error *error) {
    const GladGLContext *gl = self->user.gl;
    const uint32_t needed = sl_units_for(sl_window_room(windows, 0), ROW_QUADS);
    gl->ActiveTexture(GL_TEXTURE0);
    if (needed > self->rows) {
        const uint32_t rows = MIN(needed + needed / 4, windows.size / ROW_QUADS);
        free_quads(self);
        gl->GenTextures(1, &self->quads);
        gl->BindTexture(GL_TEXTURE_2D, self->quads);
        gl->TexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA32UI, 2 * ROW_QUADS, (GLsizei)rows);
        /* With any other filter, a texture of integers is incomplete. */
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        if (!sl_gl_check(gl, "making room for the quads", error)) {
            free_quads(self);
            return false;
        }
        self->rows = rows;
        sl_gpu_account(self->user.gpu, 0, (size_t)rows * ROW_QUADS * SL_QUAD_BYTES);
    }
    gl->BindTexture(GL_TEXTURE_2D, self->quads);
    gl->BindImageTexture(0, self->quads, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32UI);
    return true;
}

/* For overdraw, each fragment moves each channel a fixed share of the way to 1. */
static void set_shading(const raster *self, const sl_draw_request *request) {
    const GladGLContext *gl = self->user.gl;
    const bool counts = request->shading == SL_SHADE_OVERDRAW;
    const float *background = counts ? (const float[3]){0} : request->background;
    gl->ProgramUniform1f(self->blend, 0, counts);
    gl->ClearColor(background[0], background[1], background[2], 0);
    gl->Enable(GL_BLEND);
    gl->BlendFuncSeparate(GL_ONE, counts ? GL_ONE_MINUS_SRC_COLOR : GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                          GL_ONE_MINUS_SRC_ALPHA);
}

static void draw_window(const raster *self, sl_list list, sl_windows windows, uint32_t index) {
    const GladGLContext *gl = self->user.gl;
    sl_projector_run(&self->projector, &self->user, list, windows, index);
    gl->MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    gl->UseProgram(self->blend);
    const GLintptr command = sl_window_step(index) + SL_STEP_DRAW_OFFSET;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset as a pointer. */
    gl->DrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_SHORT, (const void *)command);
    /* The next window overwrites the quads that this draw reads. */
    gl->MemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

static bool draw(void *instance, const sl_draw_request *request, sl_error *error) {
    raster *self = instance;
    const GladGLContext *gl = self->user.gl;
    sl_windows windows =
        sl_windows_make(&self->user, request->list.count, SL_QUAD_BYTES, ROW_QUADS);
    windows.size = MIN(windows.size, ROW_QUADS * MAX_ROWS);
    if (!sl_gpu_bind_target(self->user.gpu, &self->target, request->view, error) ||
        !bind_quads(self, windows, error)) {
        return false;
    }
    set_shading(self, request);
    gl->BindVertexArray(self->vertex_array);

    sl_meter_begin(&self->meter, gl, self->user.waits);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    const bool ok = sl_projector_begin(&self->projector, &self->user, request, windows,
                                       ROW_QUADS / GROUP_SIZE, 6 * ROW_QUADS, error);
    for (uint32_t end = sl_window_count(windows); ok && end > 0; end--) {
        draw_window(self, request->list, windows, end - 1);
    }
    return sl_meter_end(&self->meter, gl, ok, &self->target, error);
}

static bool figures(void *instance, bool wait, sl_draw_figures *told) {
    raster *self = instance;
    return sl_meter_figures(&self->meter, self->user.gl, wait, told);
}

static uint32_t texture(void *instance) { return ((const raster *)instance)->target.colour; }

static bool read_picture(void *instance, uint8_t *rgb, sl_error *error) {
    const raster *self = instance;
    return sl_target_read(&self->target, self->user.gl, rgb, error);
}

/* GL leaves open how a blend is rounded to half floats. Rounding to nearest gets the sheets right
 * to a level of 255; rounding down loses several. */
static bool rehearse(void *instance, const sl_draw_request *scene, sl_error *error) {
    raster *self = instance;
    uint8_t rgb[3];
    if (!draw(self, scene, error) || !figures(self, true, &(sl_draw_figures){0}) ||
        !read_picture(self, rgb, error)) {
        return false;
    }
    const float expected = 255 * (1 - powf(1 - SL_REHEARSAL_ALPHA, SL_REHEARSAL_SHEETS));
    if (!self->may_widen || fabsf((float)rgb[0] - expected) <= 1) {
        return true;
    }
    self->may_widen = false;
    sl_gpu_free_target(self->user.gpu, &self->target);
    self->target.format = GL_RGBA32F;
    return rehearse(self, scene, error);
}

static bool make_vertex_array(raster *self, sl_error *error) {
    static const uint16_t corners[6] = {0, 1, 2, 2, 1, 3};
    const GladGLContext *gl = self->user.gl;
    uint16_t indices[6 * ROW_QUADS];
    for (uint32_t i = 0; i < 6 * ROW_QUADS; i++) {
        indices[i] = (uint16_t)(i / 6 * 4 + corners[i % 6]);
    }
    if (!sl_gpu_fit(self->user.gpu, &self->indices, sizeof indices, error)) {
        return false;
    }
    sl_gl_write(gl, self->indices.name, 0, sizeof indices, indices);
    gl->GenVertexArrays(1, &self->vertex_array);
    gl->BindVertexArray(self->vertex_array);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->indices.name);
    return true;
}

static bool prepare(void *instance, const sl_pool *pool, sl_error *error) {
    raster *self = instance;
    const sl_shader blend[] = {{GL_VERTEX_SHADER, quads_vert}, {GL_FRAGMENT_SHADER, quads_frag}};
    self->blend = sl_gl_program(self->user.gl, "", blend, 2, error);
    return self->blend &&
           sl_projector_init(&self->projector, self->user.gpu, quads_comp, pool, error) &&
           sl_meter_init(&self->meter, self->user.gl, error) && make_vertex_array(self, error) &&
           sl_rehearse(self, pool->sh_degree, rehearse, error);
}

/* OpenGL ES 3.1 draws into no floats, and blends no 32-bit ones, without an extension. */
static bool choose_format(raster *self, int64_t precision, sl_error *error) {
    const GladGLContext *gl = self->user.gl;
    const bool draws_floats =
        !sl_gl_is_es(gl) || sl_gl_has_extension(gl, "GL_EXT_color_buffer_float");
    const bool has_half = draws_floats || sl_gl_has_extension(gl, "GL_EXT_color_buffer_half_float");
    const bool has_float =
        !sl_gl_is_es(gl) || (draws_floats && sl_gl_has_extension(gl, "GL_EXT_float_blend"));
    self->target.format = precision == FLOAT ? GL_RGBA32F : GL_RGBA16F;
    self->may_widen = precision == AUTO && has_float;
    if (!has_half) {
        return SL_FAIL(error, "needs GL_EXT_color_buffer_half_float or GL_EXT_color_buffer_float, "
                              "which this OpenGL ES driver lacks");
    }
    return has_float || precision != FLOAT ||
           SL_FAIL(error, "precision \"float\" needs GL_EXT_float_blend, which this OpenGL ES "
                          "driver lacks; use \"auto\"");
}

static void destroy(void *instance) {
    raster *self = instance;
    sl_gpu *gpu = self->user.gpu;
    sl_projector_free(&self->projector, gpu);
    SL_GPU_DELETE_PROGRAMS(gpu, self->blend);
    gpu->gl.DeleteVertexArrays(1, &self->vertex_array);
    sl_gpu_release(gpu, &self->indices);
    free_quads(self);
    sl_meter_free(&self->meter, &gpu->gl);
    sl_gpu_free_target(gpu, &self->target);
    self->user.host->deallocate(self->user.host, self);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    raster *self = sl_gpu_join(host, sizeof *self, &values[MAX_BUFFER], &values[TIMER], error);
    if (!self) {
        return NULL;
    }
    self->projector.caches = values[SH_CACHE].integer;
    if (!choose_format(self, values[PRECISION].integer, error)) {
        destroy(self);
        return NULL;
    }
    return self;
}

static bool is_approximate(const sl_value *values) { return values[PRECISION].integer == HALF; }

static const sl_raster vtable = {
    .prepare = prepare, .draw = draw, .read = read_picture, .figures = figures, .texture = texture};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "gl-instanced",
    .summary = "Blends a quad for each splat with OpenGL 4.3 or ES 3.1, from far to near.",
    .params = params,
    .create = create,
    .destroy = destroy,
    .is_approximate = is_approximate,
};
