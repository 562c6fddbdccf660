/* A compute pass turns the list into quads, and instanced draws blend them from far to near. */
#include "gpu/pool_copy.h"
#include "gpu/target.h"
#include "gpu/view.h"
#include "quads.comp.h"
#include "quads.frag.h"
#include "quads.vert.h"

#include <splatloom/raster.h>

enum {
    BATCH_QUADS = 1024, /* in an instance */
    QUAD_BYTES = 32,    /* shaders/quad.glsl */
    GROUP_SIZE = 128,   /* shaders/quads.comp */
    STRETCH = 1 << 19   /* splats projected at a time: 16 MiB, the least that GL 4.3 can bind */
};

enum { PRECISION, MAX_BUFFER };
static const char *const precisions[] = {"half", "float", NULL};
static const sl_param params[] = {
    [PRECISION] = {"precision", SL_PARAM_CHOICE, "float", .choices = precisions,
                   .help = "Blend in 32-bit or 16-bit floats. Where a driver rounds halves down, "
                           "as llvmpipe does, half darkens many faint layers."},
    [MAX_BUFFER] = {"max_buffer", SL_PARAM_BYTES, "1GiB", 65536, 1 << 30,
                    .help = "The largest GL buffer for the pool's copy, if the driver allows it."},
    {0},
};

typedef struct raster {
    const sl_host *host;
    GladGLContext gl;
    GLuint project, blend, vertex_array;
    sl_gl_buffer indices, view, list, quads;
    sl_pool_copy pool;
    sl_target target;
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
    if (request->list_changed && request->count > 0) {
        const size_t bytes = request->count * sizeof *request->slots;
        sl_gl_buffer_fit(gl, &self->list, GL_COPY_WRITE_BUFFER, bytes);
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)bytes, request->slots);
        result->uploaded_bytes += bytes;
    }
    result->gpu_bytes = sl_pool_copy_bytes(&self->pool) + self->list.bytes;
    /* Otherwise a later draw would be charged with the transfer. */
    gl->Finish();
    return sl_gl_check(gl, "uploading", error);
}

static void project_stretch(raster *self, uint32_t first, uint32_t count) {
    const GladGLContext *gl = &self->gl;
    const uint32_t segment_slots = self->pool.segment_pages * SL_PAGE_SPLATS;
    gl->UseProgram(self->project);
    gl->Uniform1ui(0, count);
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, self->list.name, (GLintptr)first * 4,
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
    if (!sl_target_bind(&self->target, gl, camera->width, camera->height, error)) {
        return false;
    }
    const sl_gpu_view view = sl_gpu_view_make(request->view, request->pool);
    sl_gl_buffer_fit(gl, &self->view, GL_UNIFORM_BUFFER, sizeof view);
    gl->BufferSubData(GL_UNIFORM_BUFFER, 0, sizeof view, &view);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, self->view.name);
    sl_gl_buffer_fit(gl, &self->quads, GL_SHADER_STORAGE_BUFFER,
                     (size_t)(request->count < STRETCH ? request->count : STRETCH) * QUAD_BYTES);

    gl->ClearColor(request->background[0], request->background[1], request->background[2], 1);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl->BindVertexArray(self->vertex_array);
    for (uint32_t end = request->count; end > 0;) {
        const uint32_t first = (end - 1) / STRETCH * STRETCH;
        project_stretch(self, first, end - first);
        blend_stretch(self, end - first);
        end = first;
    }
    gl->Finish();
    return sl_gl_check(gl, "drawing", error);
}

/* Drivers finish compiling at a program's first use, so this draws one empty splat. */
static bool warm_up(raster *self, const sl_pool *layout, sl_error *error) {
    static const uint32_t zero = 0;
    const sl_view view = {.camera = {.width = 1, .height = 1}};
    uint8_t *page = sl_allocate(self->host, layout->page_bytes, error);
    sl_pool pool = *layout;
    pool.base = page;
    sl_upload_result ignored;
    const bool ok =
        page &&
        upload(self, &(sl_upload_request){&pool, &zero, 1, true, &zero, 1}, &ignored, error) &&
        draw(self, &(sl_draw_request){&view, &pool, &zero, 1}, error);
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
    return self->blend && warm_up(self, pool, error);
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
    self->target.format = values[PRECISION].integer == 0 ? GL_RGBA16F : GL_RGBA32F;
    self->pool.segment_limit_bytes = (size_t)values[MAX_BUFFER].integer;
    make_vertex_array(self);
    return self;
}

static void destroy(void *instance) {
    raster *self = instance;
    const GladGLContext *gl = &self->gl;
    const GLuint buffers[] = {self->indices.name, self->view.name, self->list.name,
                              self->quads.name};
    gl->UseProgram(0);
    gl->DeleteProgram(self->project);
    gl->DeleteProgram(self->blend);
    gl->DeleteVertexArrays(1, &self->vertex_array);
    gl->DeleteBuffers(sizeof buffers / sizeof *buffers, buffers);
    sl_pool_copy_free(&self->pool, gl);
    sl_target_free(&self->target, gl);
    self->host->deallocate(self->host, self);
}

static const sl_raster vtable = {
    .prepare = prepare, .upload = upload, .draw = draw, .read = read_picture};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_RASTER, vtable),
    .name = "gl-instanced",
    .summary = "Blends a quad for each splat with OpenGL 4.3, from far to near.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
