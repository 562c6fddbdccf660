#include "gpu/device.h"

enum { POOL_BINDING = 0, INFO_BINDING = 1, PART_LOCATION = 0 };

static_assert(sizeof(sl_page_info) == 32 && offsetof(sl_page_info, bounds.max) == 12 &&
                  offsetof(sl_page_info, bounds.radius) == 24 &&
                  offsetof(sl_page_info, count) == 28 && offsetof(sl_page_info, level) == 30,
              "shaders/page_info.glsl");

/* Makes a buffer hold `bytes` and keeps what it has. */
static bool grow(sl_gpu *gpu, sl_gl_buffer *buffer, size_t bytes, size_t most_bytes,
                 sl_error *error) {
    if (bytes <= buffer->bytes) {
        return true;
    }
    const size_t ample = buffer->bytes + buffer->bytes / 4;
    sl_gl_buffer grown = {0};
    if (!sl_gpu_fit(gpu, &grown, MAX(bytes, MIN(ample, most_bytes)), error)) {
        return false;
    }
    sl_gl_copy(&gpu->gl, buffer->name, grown.name, buffer->bytes);
    sl_gpu_release(gpu, buffer);
    *buffer = grown;
    return true;
}

static bool make_room(sl_gpu *gpu, uint32_t page_bytes, uint32_t last_page, sl_error *error) {
    sl_pool_copy *copy = &gpu->store->pool;
    if (copy->segment_pages == 0) {
        copy->page_bytes = page_bytes;
        copy->segment_pages = (uint32_t)(gpu->segment_bytes / page_bytes);
    }
    const uint32_t last = last_page / copy->segment_pages;
    const size_t info_bytes = (last_page + 1) * sizeof(sl_page_info);
    if (last >= SL_MAX_SEGMENTS || info_bytes > gpu->block_bytes) {
        return SL_FAIL(error,
                       "the pool needs more than %d GL buffers, or has more pages than the driver "
                       "can list; lower the budget",
                       SL_MAX_SEGMENTS);
    }
    copy->segment_count = MAX(copy->segment_count, last + 1);
    const size_t full_bytes = (size_t)copy->segment_pages * page_bytes;
    const size_t last_bytes = (size_t)(last_page % copy->segment_pages + 1) * page_bytes;
    bool ok = grow(gpu, &copy->infos, info_bytes, gpu->block_bytes, error);
    for (uint32_t i = 0; ok && i <= last; i++) {
        ok = grow(gpu, &copy->segments[i], i < last ? full_bytes : last_bytes, full_bytes, error);
    }
    return ok;
}

bool sl_pool_copy_upload(sl_gpu *gpu, const sl_pool *pool, const uint32_t *pages, uint32_t count,
                         sl_error *error) {
    const sl_pool_copy *copy = &gpu->store->pool;
    uint32_t last_page = 0;
    for (uint32_t i = 0; i < count; i++) {
        last_page = MAX(last_page, pages[i]);
    }
    if (count > 0 && !make_room(gpu, pool->page_bytes, last_page, error)) {
        return false;
    }
    for (uint32_t i = 0, run; i < count; i += run) {
        const uint32_t within = pages[i] % copy->segment_pages;
        const uint32_t room = copy->segment_pages - within;
        run = sl_page_run(pages + i, MIN(count - i, room));
        sl_gl_write(&gpu->gl, copy->segments[pages[i] / copy->segment_pages].name,
                    (size_t)within * pool->page_bytes, (size_t)run * pool->page_bytes,
                    sl_pool_page(pool, pages[i]));
        sl_gl_write(&gpu->gl, copy->infos.name, pages[i] * sizeof *pool->info,
                    run * sizeof *pool->info, &pool->info[pages[i]]);
    }
    return true;
}

void sl_pool_copy_bind_infos(const sl_gpu *gpu) {
    gpu->gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, INFO_BINDING, gpu->store->pool.infos.name);
}

void sl_pool_copy_dispatch(const sl_gpu *gpu, size_t max_buffer, GLintptr step) {
    const GladGLContext *gl = &gpu->gl;
    const sl_pool_copy *copy = &gpu->store->pool;
    for (uint32_t i = 0; i < copy->segment_count; i++) {
        const uint32_t part_pages = (uint32_t)(max_buffer / copy->page_bytes);
        const uint32_t held = (uint32_t)(copy->segments[i].bytes / copy->page_bytes);
        for (uint32_t first = 0; first < held; first += part_pages) {
            const uint32_t pages = MIN(held - first, part_pages);
            gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, POOL_BINDING, copy->segments[i].name,
                                (GLintptr)first * copy->page_bytes,
                                (GLsizeiptr)pages * copy->page_bytes);
            gl->Uniform3ui(PART_LOCATION, i * copy->segment_pages + first, pages,
                           copy->page_bytes / 4);
            gl->DispatchComputeIndirect(step);
        }
    }
}

void sl_pool_copy_free(sl_gpu *gpu) {
    sl_pool_copy *copy = &gpu->store->pool;
    for (uint32_t i = 0; i < copy->segment_count; i++) {
        sl_gpu_release(gpu, &copy->segments[i]);
    }
    sl_gpu_release(gpu, &copy->infos);
    copy->segment_count = copy->segment_pages = 0;
}
