#include "gpu/device.h"

enum { PAGE_BYTES = 8 * SL_PAGE_SPLATS, ZERO_BYTES = 16 * PAGE_BYTES };

/* By copying, since OpenGL ES cannot clear a buffer. */
static void clear(const sl_gpu *gpu, size_t first, size_t end) {
    const GladGLContext *gl = &gpu->gl;
    const sl_colour_cache *cache = &gpu->store->colours;
    end = MIN(end, cache->entries.bytes);
    gl->BindBuffer(GL_COPY_READ_BUFFER, cache->zeros.name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, cache->entries.name);
    for (; first < end; first += ZERO_BYTES) {
        gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, (GLintptr)first,
                              (GLsizeiptr)MIN(end - first, ZERO_BYTES));
    }
}

bool sl_colour_cache_fit(sl_gpu *gpu, size_t max_buffer, sl_error *error) {
    static const uint8_t zeros[ZERO_BYTES];
    sl_colour_cache *cache = &gpu->store->colours;
    /* The infos grow in steps, and so this does. */
    const size_t pages = gpu->store->pool.infos.bytes / sizeof(sl_page_info);
    const size_t bytes = MIN(pages, max_buffer / PAGE_BYTES) * PAGE_BYTES;
    /* The last draw has written entries that this one reads. */
    gpu->gl.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    if (bytes <= cache->entries.bytes) {
        return true;
    }
    sl_colour_cache_free(gpu);
    if (!sl_gpu_fit(gpu, &cache->zeros, sizeof zeros, error) ||
        !sl_gpu_fit(gpu, &cache->entries, bytes, error)) {
        return false;
    }
    sl_gl_write(&gpu->gl, cache->zeros.name, 0, sizeof zeros, zeros);
    clear(gpu, 0, bytes);
    return true;
}

void sl_colour_cache_forget(const sl_gpu *gpu, const uint32_t *pages, uint32_t count) {
    if (count == 0 || gpu->store->colours.entries.bytes == 0) {
        return;
    }
    gpu->gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    for (uint32_t i = 0, run; i < count; i += run) {
        run = sl_page_run(pages + i, count - i);
        clear(gpu, (size_t)pages[i] * PAGE_BYTES, ((size_t)pages[i] + run) * PAGE_BYTES);
    }
}

void sl_colour_cache_free(sl_gpu *gpu) {
    SL_GPU_RELEASE(gpu, &gpu->store->colours.entries, &gpu->store->colours.zeros);
}
