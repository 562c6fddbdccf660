#include "gpu/pool_copy.h"

/* Makes a segment hold `bytes` and keeps what it has. */
static void grow(sl_gl_buffer *segment, const GladGLContext *gl, size_t bytes, size_t most_bytes) {
    if (bytes <= segment->bytes) {
        return;
    }
    const size_t ample = segment->bytes + segment->bytes / 4;
    sl_gl_buffer grown = {0};
    sl_gl_buffer_fit(gl, &grown, GL_COPY_WRITE_BUFFER,
                     ample < bytes        ? bytes
                     : ample < most_bytes ? ample
                                          : most_bytes);
    if (segment->name) {
        gl->BindBuffer(GL_COPY_READ_BUFFER, segment->name);
        gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
                              (GLsizeiptr)segment->bytes);
        gl->DeleteBuffers(1, &segment->name);
    }
    *segment = grown;
}

static bool make_room(sl_pool_copy *copy, const GladGLContext *gl, uint32_t page_bytes,
                      uint32_t last_page, sl_error *error) {
    if (copy->segment_pages == 0) {
        GLint64 limit = 0;
        gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
        const size_t bytes =
            (size_t)limit < copy->segment_limit_bytes ? (size_t)limit : copy->segment_limit_bytes;
        copy->segment_pages = (uint32_t)(bytes / page_bytes);
    }
    const uint32_t last = last_page / copy->segment_pages;
    if (last >= SL_MAX_SEGMENTS) {
        return SL_FAIL(error, "the pool needs more than %d GL buffers; lower the budget",
                       SL_MAX_SEGMENTS);
    }
    const size_t full_bytes = (size_t)copy->segment_pages * page_bytes;
    for (uint32_t i = 0; i <= last; i++) {
        const size_t last_bytes = (size_t)(last_page % copy->segment_pages + 1) * page_bytes;
        grow(&copy->segments[i], gl, i < last ? full_bytes : last_bytes, full_bytes);
    }
    copy->segment_count = last < copy->segment_count ? copy->segment_count : last + 1;
    return true;
}

bool sl_pool_copy_upload(sl_pool_copy *copy, const GladGLContext *gl, const sl_pool *pool,
                         const uint32_t *pages, uint32_t count, sl_error *error) {
    uint32_t last_page = 0;
    for (uint32_t i = 0; i < count; i++) {
        last_page = pages[i] > last_page ? pages[i] : last_page;
    }
    if (count > 0 && !make_room(copy, gl, pool->page_bytes, last_page, error)) {
        return false;
    }
    for (uint32_t i = 0, run; i < count; i += run) {
        const uint32_t within = pages[i] % copy->segment_pages;
        const uint32_t room = copy->segment_pages - within;
        run = sl_page_run(pages + i, count - i < room ? count - i : room);
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, copy->segments[pages[i] / copy->segment_pages].name);
        gl->BufferSubData(GL_COPY_WRITE_BUFFER, (GLintptr)within * pool->page_bytes,
                          (GLsizeiptr)run * pool->page_bytes, sl_pool_page(pool, pages[i]));
    }
    return true;
}

uint64_t sl_pool_copy_bytes(const sl_pool_copy *copy) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < copy->segment_count; i++) {
        bytes += copy->segments[i].bytes;
    }
    return bytes;
}

void sl_pool_copy_free(sl_pool_copy *copy, const GladGLContext *gl) {
    for (uint32_t i = 0; i < copy->segment_count; i++) {
        gl->DeleteBuffers(1, &copy->segments[i].name);
    }
}
