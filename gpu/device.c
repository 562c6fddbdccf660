#include "gpu/device.h"

#include "steps.comp.h"

enum { WORKGROUP = 256 };

void sl_gpu_account(sl_gpu *gpu, size_t old_bytes, size_t new_bytes) {
    gpu->bytes = gpu->bytes - old_bytes + new_bytes;
    gpu->peak_bytes = MAX(gpu->bytes, gpu->peak_bytes);
}

void sl_gpu_release(sl_gpu *gpu, sl_gl_buffer *buffer) {
    gpu->gl.DeleteBuffers(1, &buffer->name);
    sl_gpu_account(gpu, buffer->bytes, 0);
    *buffer = (sl_gl_buffer){0};
}

void sl_gpu_release_all(sl_gpu *gpu, sl_gl_buffer *const *buffers) {
    for (; *buffers; buffers++) {
        sl_gpu_release(gpu, *buffers);
    }
}

void sl_gpu_delete_programs(const sl_gpu *gpu, const GLuint *programs, size_t count) {
    gpu->gl.UseProgram(0);
    for (size_t i = 0; i < count; i++) {
        gpu->gl.DeleteProgram(programs[i]);
    }
}

bool sl_gpu_fit(sl_gpu *gpu, sl_gl_buffer *buffer, size_t bytes, sl_error *error) {
    const size_t old_bytes = buffer->bytes;
    if (bytes <= old_bytes) {
        return true;
    }
    sl_gl_buffer_fit(&gpu->gl, buffer, GL_COPY_WRITE_BUFFER, bytes);
    const bool ok = sl_gl_check(&gpu->gl, "making a buffer", error);
    if (ok) {
        sl_gpu_account(gpu, old_bytes, buffer->bytes);
    } else {
        buffer->bytes = old_bytes;
        sl_gpu_release(gpu, buffer);
    }
    return ok;
}

bool sl_gpu_fit_table(sl_gpu *gpu, sl_gl_buffer *buffer, size_t bytes, sl_error *error) {
    /* A buffer grows by up to a quarter more than it is asked to. */
    return bytes + bytes / 4 <= gpu->block_bytes
               ? sl_gpu_fit(gpu, buffer, bytes, error)
               : SL_FAIL(error,
                         "a table of %zu bytes is too large for the GL driver; lower the budget",
                         bytes);
}

bool sl_gpu_bind_target(sl_gpu *gpu, sl_target *target, const sl_view *view, sl_error *error) {
    const size_t old_bytes = sl_target_bytes(target);
    const bool ok =
        sl_target_bind(target, &gpu->gl, view->camera.width, view->camera.height, error);
    sl_gpu_account(gpu, old_bytes, sl_target_bytes(target));
    return ok;
}

void sl_gpu_free_target(sl_gpu *gpu, sl_target *target) {
    sl_gpu_account(gpu, sl_target_bytes(target), 0);
    sl_target_free(target, &gpu->gl);
}

bool sl_gpu_list_reset(sl_gpu *gpu, sl_gpu_list *list, uint32_t most, uint32_t count,
                       sl_error *error) {
    const uint32_t words[SL_COUNT_BYTES / sizeof(uint32_t)] = {count};
    if (!sl_gpu_fit(gpu, &list->items, most * sizeof(uint32_t), error) ||
        !sl_gpu_fit(gpu, &list->count, sizeof words, error)) {
        return false;
    }
    sl_gl_write(&gpu->gl, list->count.name, 0, sizeof words, words);
    return true;
}

bool sl_gpu_upload(void *self, const sl_upload_request *request, sl_upload_result *result,
                   sl_error *error) {
    sl_gpu *gpu = self;
    if (!sl_pool_copy_upload(gpu, request->pool, request->pages, request->page_count, error)) {
        return false;
    }
    sl_colour_cache_forget(gpu, request->pages, request->page_count);
    const sl_list *from = &request->list;
    const size_t batch_bytes = request->batch_count * sizeof *from->slots;
    if (batch_bytes > 0) {
        sl_gpu_list *list = &gpu->store->lists[from->copy];
        if (request->batch_first == 0 &&
            !sl_gpu_list_reset(gpu, list, from->count, from->count, error)) {
            return false;
        }
        sl_gl_write(&gpu->gl, list->items.name, request->batch_first * sizeof *from->slots,
                    batch_bytes, from->slots + request->batch_first);
    }
    result->uploaded_bytes =
        request->page_count * (request->pool->page_bytes + sizeof(sl_page_info)) + batch_bytes;
    return sl_gl_check(&gpu->gl, "uploading", error);
}

static bool download(void *self, uint32_t number, uint32_t room, uint32_t *slots, uint32_t *count,
                     sl_error *error) {
    const sl_gpu *gpu = self;
    const sl_gpu_list *list = &gpu->store->lists[number];
    uint32_t found = 0;
    sl_gl_read(&gpu->gl, list->count.name, sizeof found, &found);
    if (found > room) {
        return SL_FAIL(error, "made a list of %u splats from %u", found, room);
    }
    *count = found;
    sl_gl_read(&gpu->gl, list->items.name, found * sizeof *slots, slots);
    return sl_gl_check(&gpu->gl, "downloading", error);
}

bool sl_gpu_end_work(sl_gpu *gpu, bool ok, uint32_t list, sl_error *error) {
    gpu->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT |
                          GL_BUFFER_UPDATE_BARRIER_BIT);
    sl_gauge_stop(&gpu->gauge, &gpu->gl, ok ? gpu->store->lists[list].count.name : 0);
    return ok && sl_gauge_keep(&gpu->gauge, &gpu->gl, "making a list", error);
}

static bool figures(void *self, bool wait, sl_work_figures *told) {
    sl_gpu *gpu = self;
    sl_reading reading;
    if (!sl_gauge_read(&gpu->gauge, &gpu->gl, wait, &reading)) {
        return false;
    }
    *told = (sl_work_figures){reading.work_ms, reading.words[0]};
    return true;
}

static uint64_t peak_bytes(void *self) { return ((const sl_gpu *)self)->peak_bytes; }

bool sl_gpu_require(const sl_gpu *gpu, uint32_t shared_bytes, sl_error *error) {
    if (sl_gl_is_es(&gpu->gl)) {
        return SL_FAIL(error, "needs OpenGL 4.3, and this is OpenGL ES");
    }
    GLint invocations = 0;
    GLint shared = 0;
    gpu->gl.GetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &invocations);
    gpu->gl.GetIntegerv(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, &shared);
    return (invocations >= WORKGROUP && shared >= (GLint)shared_bytes) ||
           SL_FAIL(error, "needs workgroups of %d that share %u bytes; the driver offers %d and %d",
                   WORKGROUP, shared_bytes, invocations, shared);
}

bool sl_gpu_kernel(const sl_gpu *gpu, const char *source, GLuint *program, sl_error *error) {
    *program = sl_gl_program(&gpu->gl, "", &(sl_shader){GL_COMPUTE_SHADER, source}, 1, error);
    return *program != 0;
}

void sl_gpu_clear_store(sl_gpu *gpu) {
    sl_pool_copy_free(gpu);
    sl_colour_cache_free(gpu);
    for (uint32_t i = 0; i < SL_DEVICE_LISTS; i++) {
        SL_GPU_RELEASE(gpu, &gpu->store->lists[i].items, &gpu->store->lists[i].count);
    }
}

static void destroy(void *self) {
    sl_gpu *gpu = self;
    if (gpu->store) {
        sl_gpu_clear_store(gpu);
        sl_gauge_free(&gpu->gauge, &gpu->gl);
        SL_GPU_DELETE_PROGRAMS(gpu, gpu->steps);
    }
    assert(gpu->bytes == 0);
    gpu->host->deallocate(gpu->host, gpu->store);
    gpu->host->deallocate(gpu->host, gpu);
}

static void *create(const sl_host *host, sl_error *error) {
    sl_gpu *gpu = sl_allocate(host, sizeof *gpu, error);
    if (!gpu) {
        return NULL;
    }
    gpu->host = host;
    gpu->store =
        sl_gl_load(host, &gpu->gl, error) ? sl_allocate(host, sizeof *gpu->store, error) : NULL;
    if (!gpu->store || !sl_gpu_kernel(gpu, steps_comp, &gpu->steps, error)) {
        destroy(gpu);
        return NULL;
    }
    GLint64 block_bytes = 0;
    GLint groups = 0;
    gpu->gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_bytes);
    gpu->gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &groups);
    gpu->segment_bytes = gpu->block_bytes = (size_t)block_bytes;
    gpu->max_groups = (uint32_t)groups;
    return gpu;
}

/* The number in its name changes with the layout of sl_gpu. */
static const sl_device device = {"gl-1",   create,  destroy,   sl_gpu_upload,
                                 download, figures, peak_bytes};

void *sl_gpu_join(const sl_host *host, size_t self_bytes, const sl_value *max_buffer,
                  const sl_value *timer, sl_error *error) {
    sl_gpu *gpu = host->device(host, &device, error);
    sl_gpu_user *user = gpu ? sl_allocate(host, self_bytes, error) : NULL;
    if (user) {
        const size_t bytes = MIN((size_t)max_buffer->integer, gpu->block_bytes);
        *user = (sl_gpu_user){host, gpu, &gpu->gl, bytes, sl_gauge_waits(&gpu->gl, timer)};
        gpu->segment_bytes = MIN(bytes, gpu->segment_bytes);
    }
    return user;
}
