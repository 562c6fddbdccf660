/* A compute pass turns the list into quads, and instanced draws blend them from far to near. */
#include "gpu/meter.h"
#include "gpu/pool_copy.h"
#include "gpu/view.h"
#include "quads.comp.h"
#include "quads.frag.h"
#include "quads.vert.h"

enum {
    BATCH_QUADS = 1024, /* in an instance */
    QUAD_BYTES = 32,    /* shaders/quad.glsl */
    GROUP_SIZE = 128,   /* shaders/quads.comp */
    STRETCH = 1 << 19   /* splats projected at a time: 16 MiB, the least that GL 4.3 can bind */
};

enum { PRECISION, MAX_BUFFER, TIMER };
static const char *const precisions[] = {"half", "float", NULL};
static const sl_param params[] = {
    [PRECISION] = {"precision", SL_PARAM_CHOICE, "float", .choices = precisions,
                   .help = "Blend in 32-bit or 16-bit floats. Where a driver rounds halves down, "
                           "as llvmpipe does, half darkens many faint layers."},
    [MAX_BUFFER] = {"max_buffer", SL_PARAM_BYTES, "1GiB", 65536, 1 << 30,
                    .help = "The largest GL buffer for the pool's copy, if the driver allows it."},
    [TIMER] = SL_TIMER_PARAM,
    {0},
};

typedef struct raster {
    const sl_host *host;
    const sl_value *timer;
    GladGLContext gl;
    GLuint project, blend, vertex_array;
    sl_gl_buffer indices, view, quads, tints, lists[SL_LISTS];
    sl_scratch host_tints;
    sl_pool_copy pool;
    sl_target target;
    sl_meter meter;
} raster;

static bool upload(void *instance, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error) {
    raster *self = instance;
    const GladGLContext *gl = &self->gl;
    if (!sl_pool_copy_upload(&self->pool, gl, request->pool, request->pages, request->page_count,
                             error)) {
        return false;
    }
    result->uploaded_bytes = (uint64_t)request->page_count * request->pool->page_bytes;
    if (request->batch_count > 0) {
        const size_t bytes = request->batch_count * sizeof(uint32_t);
        sl_gl_buffer_fit(gl, &self->lists[request->list.copy], GL_COPY_WRITE_BUFFER,
                         request->list.count * sizeof(uint32_t));
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)request->batch_first * 4,
                          (GLsizeiptr)bytes, request->list.slots + request->batch_first);
        result->uploaded_bytes += bytes;
    }
    result->gpu_bytes = sl_pool_copy_bytes(&self->pool);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        result->gpu_bytes += self->lists[i].bytes;
    }
    return sl_gl_check(gl, "uploading", error);
}

static bool upload_tints(raster *self, const sl_draw_request *request, sl_error *error) {
    const GladGLContext *gl = &self->gl;
    const uint32_t slot_count = request->shading == SL_SHADE_LEVEL ? request->list.count : 0;
    const uint32_t *slots = request->list.slots;
    uint32_t last_slot = 0;
    for (uint32_t i = 0; i < slot_count; i++) {
        last_slot = slots[i] > last_slot ? slots[i] : last_slot;
    }
    const size_t bytes = (last_slot / SL_PAGE_SPLATS + 1) * sizeof(float[4]);
    float(*tints)[4] = sl_scratch_fit(&self->host_tints, self->host, bytes, error);
    if (!tints) {
        return false;
    }
    for (uint32_t i = 0; i < slot_count; i++) {
        const uint32_t page = slots[i] / SL_PAGE_SPLATS;
        for (uint32_t channel = 0; channel < 3; channel++) {
            tints[page][channel] = sl_level_tint(request->pool->info[page].level, channel);
        }
    }
    sl_gl_buffer_fit(gl, &self->tints, GL_SHADER_STORAGE_BUFFER, bytes);
    gl->BufferSubData(GL_SHADER_STORAGE_BUFFER, 0, slot_count ? (GLsizeiptr)bytes : 0, tints);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, self->tints.name);
    return true;
}

/* For overdraw, each fragment moves each channel a fixed share of the way to 1. */
static void set_shading(const raster *self, const sl_draw_request *request) {
    const GladGLContext *gl = &self->gl;
    const bool counts = request->shading == SL_SHADE_OVERDRAW;
    const float *background = counts ? (const float[3]){0} : request->background;
    gl->ProgramUniform1f(self->project, 2, request->splat_scale);
    gl->ProgramUniform1ui(self->project, 3, request->shading);
    gl->ProgramUniform3f(self->project, 4, sl_overdraw_heat(1, 0), sl_overdraw_heat(1, 1),
                         sl_overdraw_heat(1, 2));
    gl->ProgramUniform1f(self->blend, 1, counts);
    gl->ClearColor(background[0], background[1], background[2], 0);
    gl->Enable(GL_BLEND);
    gl->BlendFuncSeparate(GL_ONE, counts ? GL_ONE_MINUS_SRC_COLOR : GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                          GL_ONE_MINUS_SRC_ALPHA);
}

static void project_stretch(raster *self, GLuint list, uint32_t first, uint32_t count) {
    const GladGLContext *gl = &self->gl;
    const uint32_t segment_slots = self->pool.segment_pages * SL_PAGE_SPLATS;
    gl->UseProgram(self->project);
    gl->Uniform1ui(0, count);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, list, (GLintptr)first * 4,
                        (GLsizeiptr)count * 4);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, self->quads.name, 0,
                        (GLsizeiptr)count * QUAD_BYTES);
    for (uint32_t i = 0; i < self->pool.segment_count; i++) {
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, self->pool.segments[i].name);
        gl->Uniform2ui(1, i * segment_slots, segment_slots);
        gl->DispatchCompute((count + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
    }
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

static void blend_stretch(raster *self, uint32_t count) {
    const GladGLContext *gl = &self->gl;
    gl->UseProgram(self->blend);
    gl->Uniform1ui(0, 0);
    gl->DrawElementsInstanced(GL_TRIANGLES, 6 * BATCH_QUADS, GL_UNSIGNED_SHORT, NULL,
                              (GLsizei)(count / BATCH_QUADS));
    gl->Uniform1ui(0, count - count % BATCH_QUADS);
    gl->DrawElements(GL_TRIANGLES, (GLsizei)(6 * (count % BATCH_QUADS)), GL_UNSIGNED_SHORT, NULL);
    /* The next stretch overwrites the quads that these draws read. */
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

static bool draw(void *instance, const sl_draw_request *request, sl_error *error) {
    raster *self = instance;
    const GladGLContext *gl = &self->gl;
    const sl_camera *camera = &request->view->camera;
    if (!sl_target_bind(&self->target, gl, camera->width, camera->height, error) ||
        !upload_tints(self, request, error)) {
        return false;
    }
    const sl_list *list = &request->list;
    const sl_gpu_view view = sl_gpu_view_make(request->view, request->pool);
    sl_gl_buffer_fit(gl, &self->view, GL_UNIFORM_BUFFER, sizeof view);
    gl->BufferSubData(GL_UNIFORM_BUFFER, 0, sizeof view, &view);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, self->view.name);
    sl_gl_buffer_fit(gl, &self->quads, GL_SHADER_STORAGE_BUFFER,
                     (size_t)(list->count < STRETCH ? list->count : STRETCH) * QUAD_BYTES);
    set_shading(self, request);
    gl->BindVertexArray(self->vertex_array);

    sl_meter_begin(&self->meter, gl);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    for (uint32_t end = list->count; end > 0;) {
        const uint32_t first = (end - 1) / STRETCH * STRETCH;
        project_stretch(self, self->lists[list->copy].name, first, end - first);
        blend_stretch(self, end - first);
        end = first;
    }
    return sl_meter_end(&self->meter, gl, &self->target, error);
}

static bool figures(void *instance, bool wait, sl_draw_figures *told) {
    raster *self = instance;
    return sl_meter_figures(&self->meter, &self->gl, wait, told);
}

static uint32_t texture(void *instance) { return ((const raster *)instance)->target.colour; }

/* Drivers finish compiling at a program's first use, so this draws one empty splat. */
static bool warm_up(raster *self, const sl_pool *layout, sl_error *error) {
    static const uint32_t zero = 0;
    const sl_view view = {.camera = {.width = 1, .height = 1}};
    uint8_t *page = sl_allocate(self->host, layout->page_bytes, error);
    sl_pool pool = *layout;
    pool.base = page;
    const sl_list list = {0, &zero, 1};
    const bool ok = page &&
                    upload(self, &(sl_upload_request){&pool, &zero, 1, list, 0, 1},
                           &(sl_upload_result){0}, error) &&
                    draw(self, &(sl_draw_request){&view, &pool, list, 1}, error) &&
                    figures(self, true, &(sl_draw_figures){0});
    self->host->deallocate(self->host, page);
    return ok;
}

static bool prepare(void *instance, const sl_pool *pool, sl_error *error) {
    raster *self = instance;
    GLint blocks = 0;
    self->gl.GetIntegerv(GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, &blocks);
    if (blocks < 1) {
        return SL_FAIL(error,
                       "needs storage buffers in vertex shaders, which this GL driver lacks");
    }
    char defines[128];
    (void)snprintf(defines, sizeof defines,
                   "#define SH_DEGREE %u\n#define PAGE_WORDS %u\n#define BATCH_QUADS %d\n",
                   pool->sh_degree, pool->page_bytes / 4, BATCH_QUADS);
    const sl_shader project[] = {{GL_COMPUTE_SHADER, quads_comp}};
    const sl_shader blend[] = {{GL_VERTEX_SHADER, quads_vert}, {GL_FRAGMENT_SHADER, quads_frag}};
    self->project = sl_gl_program(&self->gl, defines, project, 1, error);
    self->blend = self->project ? sl_gl_program(&self->gl, defines, blend, 2, error) : 0;
    return self->blend && sl_meter_init(&self->meter, &self->gl, self->timer, error) &&
           warm_up(self, pool, error);
}

static bool read_picture(void *instance, uint8_t *rgb, sl_error *error) {
    const raster *self = instance;
    return sl_target_read(&self->target, &self->gl, rgb, error);
}

static void make_vertex_array(raster *self) {
    static const uint16_t corners[6] = {0, 1, 2, 2, 1, 3};
    const GladGLContext *gl = &self->gl;
    uint16_t indices[6 * BATCH_QUADS];
    for (uint32_t i = 0; i < 6 * BATCH_QUADS; i++) {
        indices[i] = (uint16_t)(i / 6 * 4 + corners[i % 6]);
    }
    gl->GenVertexArrays(1, &self->vertex_array);
    gl->BindVertexArray(self->vertex_array);
    sl_gl_buffer_fit(gl, &self->indices, GL_ELEMENT_ARRAY_BUFFER, sizeof indices);
    gl->BufferSubData(GL_ELEMENT_ARRAY_BUFFER, 0, sizeof indices, indices);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    raster *self = sl_allocate(host, sizeof *self, error);
    if (!self || !sl_gl_load(host, &self->gl, error)) {
        host->deallocate(host, self);
        return NULL;
    }
    self->host = host;
    self->timer = &values[TIMER];
    self->target.format = values[PRECISION].integer == 0 ? GL_RGBA16F : GL_RGBA32F;
    self->pool.segment_limit_bytes = (size_t)values[MAX_BUFFER].integer;
    make_vertex_array(self);
    return self;
}

static void destroy(void *instance) {
    raster *self = instance;
    const GladGLContext *gl = &self->gl;
    const GLuint buffers[] = {self->indices.name, self->view.name, self->tints.name,
                              self->quads.name};
    gl->UseProgram(0);
    gl->DeleteProgram(self->project);
    gl->DeleteProgram(self->blend);
    gl->DeleteVertexArrays(1, &self->vertex_array);
    gl->DeleteBuffers(sizeof buffers / sizeof *buffers, buffers);
    for (uint32_t i = 0; i < SL_LISTS; i++) {
        gl->DeleteBuffers(1, &self->lists[i].name);
    }
    sl_meter_free(&self->meter, gl);
    sl_pool_copy_free(&self->pool, gl);
    sl_target_free(&self->target, gl);
    self->host->deallocate(self->host, self->host_tints.data);
    self->host->deallocate(self->host, self);
}

static const sl_raster vtable = {.prepare = prepare,
                                 .upload = upload,
                                 .draw = draw,
                                 .read = read_picture,
                                 .figures = figures,
                                 .texture = texture};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "gl-instanced",
    .summary = "Blends a quad for each splat with OpenGL 4.3, from far to near.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
