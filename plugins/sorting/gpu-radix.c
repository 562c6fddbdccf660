/* Exact keys, and four passes of gpu/radix.h. */
#include "gpu/radix.h"
#include "gpu/rehearsal.h"
#include "metric.h"
#include "sort_changed.comp.h"
#include "sort_keys.comp.h"

#include <sys/param.h>

enum { METRIC, MAX_BUFFER, TIMER };
static const sl_param params[] = {
    [METRIC] = SL_METRIC_PARAM, [MAX_BUFFER] = SL_MAX_BUFFER_PARAM, [TIMER] = SL_TIMER_PARAM, {0}};

enum { LIST = 2, KEYS = 3, LAST_LIST = 3, LAST_COUNT, TO_SORT }; /* bindings */
enum { IS_RADIAL = 3, ORIGIN, ORIGIN_REST, FORWARD };            /* locations */

typedef struct sorter {
    sl_gpu_user user;
    sl_metric metric;
    GLuint make_keys, compare;
    sl_radix radix;
    sl_gpu_list to_sort; /* only its count */
} sorter;

/* Only the GPU can tell whether the visible slots are the last ones. So the last order is copied,
 * and the sort that would overwrite it is left with no items if they are. */
static bool keep_order(sorter *self, const sl_device_sort_request *request, sl_error *error) {
    sl_gpu *gpu = self->user.gpu;
    const GladGLContext *gl = &gpu->gl;
    const sl_gpu_list *lists = gpu->store->lists;
    const sl_gpu_list *last = &lists[request->last_from];
    const size_t bytes = request->most * sizeof(uint32_t);
    if (last->items.bytes < bytes) {
        return true;
    }
    if (!sl_gpu_list_reset(gpu, &self->to_sort, 0, 0, error)) {
        return false;
    }
    const sl_gl_buffer *order = &lists[request->last_to].items;
    sl_gl_copy(gl, order->name, lists[request->to].items.name, MIN(bytes, order->bytes));
    const sl_windows windows = self->radix.windows;
    gl->UseProgram(self->compare);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, LAST_COUNT, last->count.name);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, TO_SORT, self->to_sort.count.name);
    for (uint32_t i = 0; i < sl_window_count(windows); i++) {
        sl_window_select(gl, SL_WINDOW, windows, i);
        sl_window_bind(gl, LIST, &lists[request->from].items, windows, i);
        sl_window_bind(gl, LAST_LIST, &last->items, windows, i);
        gl->DispatchComputeIndirect(sl_window_step(i));
    }
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);
    sl_window_bind_count(gl, &self->to_sort.count);
    return sl_radix_plan(&self->radix, &self->user, request->most, error);
}

static void make_keys(const sorter *self, const sl_view *view, const sl_gpu_list *from) {
    const GladGLContext *gl = self->user.gl;
    const bool is_radial = self->metric == SL_METRIC_RADIAL;
    const sl_windows windows = self->radix.windows;
    gl->UseProgram(self->make_keys);
    gl->Uniform1ui(IS_RADIAL, is_radial);
    gl->Uniform3fv(ORIGIN, 1, is_radial ? view->eye : view->anchor);
    gl->Uniform3fv(ORIGIN_REST, 1, is_radial ? view->eye_rest : (const float[3]){0});
    gl->Uniform3fv(FORWARD, 1, view->forward);
    for (uint32_t i = 0; i < sl_window_count(windows); i++) {
        sl_window_select(gl, SL_WINDOW, windows, i);
        sl_window_bind(gl, LIST, &from->items, windows, i);
        sl_window_bind(gl, KEYS, &self->radix.keys, windows, i);
        sl_pool_copy_dispatch(self->user.gpu, self->user.max_buffer, sl_window_step(i));
    }
}

static bool run(sorter *self, const sl_device_sort_request *request, sl_error *error) {
    sl_gpu *gpu = self->user.gpu;
    const sl_gpu_list *from = &gpu->store->lists[request->from];
    sl_gpu_list *to = &gpu->store->lists[request->to];
    if (!sl_gpu_list_reset(gpu, to, request->most, 0, error)) {
        return false;
    }
    if (request->most == 0) {
        return true;
    }
    sl_gl_copy(&gpu->gl, from->count.name, to->count.name, SL_COUNT_BYTES);
    sl_window_bind_count(&gpu->gl, &from->count);
    if (!sl_radix_plan(&self->radix, &self->user, request->most, error) ||
        (request->may_hold && !keep_order(self, request, error))) {
        return false;
    }
    make_keys(self, request->view, from);
    sl_radix_sort(&self->radix, &gpu->gl, sizeof(uint32_t), &from->items, &to->items, false);
    return true;
}

static bool sort(void *instance, const sl_device_sort_request *request, sl_error *error) {
    sorter *self = instance;
    sl_gpu *gpu = self->user.gpu;
    sl_gauge_start(&gpu->gauge, &gpu->gl, self->user.waits);
    return sl_gpu_end_work(gpu, run(self, request, error), request->to, error);
}

static uint32_t voided_by(void *instance) {
    return sl_metric_voided_by(((const sorter *)instance)->metric);
}

static bool rehearse(void *self, const sl_draw_request *scene, sl_error *error) {
    const sl_list list = scene->list;
    sl_device_sort_request request = {scene->view,   scene->pool, list.count, list.copy,
                                      list.copy + 1, false,       list.copy,  list.copy};
    const bool ok = run(self, &request, error);
    request.may_hold = true;
    return ok && run(self, &request, error);
}

static void destroy(void *instance) {
    sorter *self = instance;
    SL_GPU_DELETE_PROGRAMS(self->user.gpu, self->make_keys, self->compare);
    sl_gpu_release(self->user.gpu, &self->to_sort.count);
    sl_radix_free(&self->radix, self->user.gpu);
    self->user.host->deallocate(self->user.host, self);
}

static void *create(const sl_host *host, const sl_value *values, sl_error *error) {
    sorter *self = sl_gpu_join(host, sizeof *self, &values[MAX_BUFFER], &values[TIMER], error);
    if (!self) {
        return NULL;
    }
    const sl_gpu *gpu = self->user.gpu;
    self->metric = (sl_metric)values[METRIC].integer;
    if (!sl_radix_init(&self->radix, gpu, error) ||
        !sl_gpu_kernel(gpu, sort_keys_comp, &self->make_keys, error) ||
        !sl_gpu_kernel(gpu, sort_changed_comp, &self->compare, error) ||
        !sl_rehearse(self, 0, rehearse, error)) {
        destroy(self);
        return NULL;
    }
    return self;
}

static const sl_sorting vtable = {.voided_by = voided_by, .sort_on_device = sort};

const sl_plugin sl_plugin_descriptor = {
    SL_PLUGIN(SL_SORTING, vtable),
    .name = "gpu-radix",
    .summary = "An exact, stable radix sort of 32-bit keys in compute shaders.",
    .params = params,
    .create = create,
    .destroy = destroy,
};
