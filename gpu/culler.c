/* Page bounds first, then the splats of the pages left in doubt. Both leave a mask and a count for
 * each page, and a scan of the counts gives every kept slot its place in the list. */
#include "gpu/culler.h"

#include "cull_list.comp.h"
#include "cull_pages.comp.h"
#include "cull_splats.comp.h"
#include "gpu/rehearsal.h"
#include "gpu/scan.h"

enum { GROUP = 256, LIST_GROUP_PAGES = 8, MASK_BYTES = SL_PAGE_SPLATS / 8 };
enum { MASKS = 4, PAGES, OUTPUT, OUTPUT_COUNT }; /* bindings */

/* The block of shaders/frustum.glsl. */
typedef struct sl_frustum {
    float planes[SL_PLANES][4];
    float radius_scales[8];
    float eye[3], near;
    float forward[3], contribution_floor;
    uint32_t stride, tests_each;
    float focal_px, padding;
} sl_frustum;

static_assert(sizeof(sl_frustum) == 176 && offsetof(sl_frustum, radius_scales) == 96 &&
                  offsetof(sl_frustum, eye) == 128 && offsetof(sl_frustum, forward) == 144 &&
                  offsetof(sl_frustum, stride) == 160 && offsetof(sl_frustum, focal_px) == 168,
              "std140");

struct sl_gl_culler {
    sl_gpu_user user;
    bool has_own_test;
    float contribution_floor;
    GLuint judge_pages, judge_splats, scan, list;
    sl_gl_buffer frustum, counts, masks, steps;
    sl_gpu_list doubtful;
};

static void set_frustum(const sl_gl_culler *self, const sl_device_cull_request *request) {
    const sl_view *view = request->cull.view;
    sl_frustum block = {.near = (float)view->camera.near,
                        .contribution_floor = self->contribution_floor,
                        .stride = request->stride,
                        .tests_each = self->has_own_test,
                        .focal_px = view->focal_px};
    for (uint32_t i = 0; i < SL_PLANES; i++) {
        memcpy(block.planes[i], view->planes[i].normal, sizeof view->planes[i].normal);
        block.planes[i][3] = view->planes[i].offset;
        block.radius_scales[i] = view->planes[i].radius_scale;
    }
    memcpy(block.eye, view->eye, sizeof block.eye);
    memcpy(block.forward, view->forward, sizeof block.forward);
    sl_gl_write(self->user.gl, self->frustum.name, 0, sizeof block, &block);
    self->user.gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, self->frustum.name);
}

/* `pages` has windows with a unit of one page. */
static bool judge(sl_gl_culler *self, sl_windows pages, sl_error *error) {
    const GladGLContext *gl = self->user.gl;
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, SL_SCAN_TABLE, self->counts.name);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, OUTPUT, self->doubtful.items.name);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, OUTPUT_COUNT, self->doubtful.count.name);
    sl_pool_copy_bind_infos(self->user.gpu);
    gl->UseProgram(self->judge_pages);
    for (uint32_t i = 0; i < sl_window_count(pages); i++) {
        sl_window_select(gl, SL_WINDOW, pages, i);
        gl->DispatchCompute(sl_units_for(sl_window_room(pages, i), GROUP), 1, 1);
    }
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);

    sl_window_bind_count(gl, &self->doubtful.count);
    if (!sl_windows_plan(self->user.gpu, pages, 1, 0, &self->steps, error)) {
        return false;
    }
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, SL_SCAN_TABLE, self->counts.name);
    gl->UseProgram(self->judge_splats);
    for (uint32_t i = 0; i < sl_window_count(pages); i++) {
        sl_window_select(gl, SL_WINDOW, pages, i);
        sl_pool_copy_dispatch(self->user.gpu, self->user.max_buffer, sl_window_step(i));
    }
    return true;
}

static void write_list(const sl_gl_culler *self, sl_windows pages, const sl_gpu_list *to) {
    const GladGLContext *gl = self->user.gl;
    const sl_windows slots = {pages.most * SL_PAGE_SPLATS, pages.size * SL_PAGE_SPLATS};
    sl_window_bind_count(gl, &self->user.gpu->store->lists[SL_PAGE_LIST].count);
    sl_scan(gl, self->scan, (sl_windows){pages.most, pages.most, 1}, 0, 1, false, &to->count);
    gl->UseProgram(self->list);
    for (uint32_t i = 0; i < sl_window_count(pages); i++) {
        sl_window_select(gl, SL_WINDOW, pages, i);
        /* A slot can only move towards the front. */
        for (uint32_t out = 0; out <= i; out++) {
            sl_window_select(gl, SL_OUT_WINDOW, slots, out);
            sl_window_bind(gl, OUTPUT, &to->items, slots, out);
            gl->DispatchCompute(sl_units_for(sl_window_room(pages, i), LIST_GROUP_PAGES), 1, 1);
        }
    }
}

static bool run(sl_gl_culler *self, const sl_device_cull_request *request, sl_error *error) {
    sl_gpu *gpu = self->user.gpu;
    const uint32_t count = request->cull.page_count;
    sl_gpu_list *to = &gpu->store->lists[request->to];
    if (!sl_gpu_list_reset(gpu, to, count * SL_PAGE_SPLATS, 0, error) ||
        !sl_gpu_list_reset(gpu, &self->doubtful, count, 0, error) ||
        !sl_gpu_fit(gpu, &self->frustum, sizeof(sl_frustum), error) ||
        !sl_gpu_fit_table(gpu, &self->masks, (size_t)count * MASK_BYTES, error) ||
        !sl_gpu_fit_table(gpu, &self->counts, count * sizeof(uint32_t), error)) {
        return false;
    }
    if (count == 0) {
        return true;
    }
    set_frustum(self, request);
    gpu->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, MASKS, self->masks.name);
    gpu->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, PAGES,
                           gpu->store->lists[SL_PAGE_LIST].items.name);
    const sl_windows pages = sl_windows_make(&self->user, count, SL_PAGE_SPLATS * 4, 1);
    if (!judge(self, pages, error)) {
        return false;
    }
    write_list(self, pages, to);
    return true;
}

bool sl_gpu_cull(sl_gl_culler *culler, const sl_device_cull_request *request,
                 float contribution_floor, sl_error *error) {
    sl_gpu *gpu = culler->user.gpu;
    culler->contribution_floor = contribution_floor;
    sl_gauge_start(&gpu->gauge, &gpu->gl, culler->user.waits);
    return sl_gpu_end_work(gpu, run(culler, request, error), request->to, error);
}

/* A stride leaves the page in doubt. */
static bool rehearse(void *self, const sl_draw_request *scene, sl_error *error) {
    return run(self, &(sl_device_cull_request){{scene->view, scene->pool, NULL, 1}, 2, 1}, error);
}

void sl_gl_culler_destroy(sl_gl_culler *culler) {
    if (!culler) {
        return;
    }
    sl_gpu *gpu = culler->user.gpu;
    SL_GPU_DELETE_PROGRAMS(gpu, culler->judge_pages, culler->judge_splats, culler->scan,
                           culler->list);
    SL_GPU_RELEASE(gpu, &culler->frustum, &culler->counts, &culler->masks, &culler->steps,
                   &culler->doubtful.items, &culler->doubtful.count);
    culler->user.host->deallocate(culler->user.host, culler);
}

static bool make_judge(sl_gl_culler *self, const char *own_test, sl_error *error) {
    const sl_gpu *gpu = self->user.gpu;
    self->has_own_test = own_test != NULL;
    if (!own_test) {
        return sl_gpu_kernel(gpu, cull_splats_comp, &self->judge_splats, error);
    }
    /* With #line, the driver's messages count the lines of the test. */
    char before[sizeof cull_splats_comp + 32];
    (void)snprintf(before, sizeof before, "#define OWN_TEST\n%s#line 1\n", cull_splats_comp);
    self->judge_splats =
        sl_gl_program(&gpu->gl, before, &(sl_shader){GL_COMPUTE_SHADER, own_test}, 1, error);
    return self->judge_splats != 0;
}

sl_gl_culler *sl_gpu_culler_create(const sl_host *host, const char *own_test,
                                   const sl_value *max_buffer, const sl_value *timer,
                                   sl_error *error) {
    sl_gl_culler *self = sl_gpu_join(host, sizeof *self, max_buffer, timer, error);
    if (!self) {
        return NULL;
    }
    const sl_gpu *gpu = self->user.gpu;
    if (!sl_gpu_require(gpu, SL_SCAN_SHARED_BYTES, error) ||
        !sl_gpu_kernel(gpu, cull_pages_comp, &self->judge_pages, error) ||
        !make_judge(self, own_test, error) ||
        !sl_gpu_kernel(gpu, cull_list_comp, &self->list, error) ||
        !sl_scan_program(gpu, &self->scan, error) || !sl_rehearse(self, 0, rehearse, error)) {
        sl_gl_culler_destroy(self);
        return NULL;
    }
    return self;
}

void sl_gpu_culler_set(const sl_gl_culler *culler, const float *values, uint32_t count) {
    const GladGLContext *gl = culler->user.gl;
    /* A test that reads none has no such uniform, and GL ignores its location of -1. */
    gl->ProgramUniform1fv(culler->judge_splats,
                          gl->GetUniformLocation(culler->judge_splats, "sl_values"), (GLsizei)count,
                          values);
}
