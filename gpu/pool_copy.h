/* The pool on the GPU, with the same slots. Drivers limit the size of a storage buffer, so it is
 * kept in segments of equal capacity, each of which grows as its pages come into use. */
#ifndef SL_GPU_POOL_COPY_H
#define SL_GPU_POOL_COPY_H

#include "gpu/gl.h"

#include <splatloom/page.h>

enum { SL_MAX_SEGMENTS = 1024 };

/* Start it zeroed, but for segment_limit_bytes. */
typedef struct sl_pool_copy {
    size_t segment_limit_bytes; /* used if it is below the driver's */
    uint32_t segment_pages;
    uint32_t segment_count;
    sl_gl_buffer segments[SL_MAX_SEGMENTS];
} sl_pool_copy;

bool sl_pool_copy_upload(sl_pool_copy *copy, const GladGLContext *gl, const sl_pool *pool,
                         const uint32_t *pages, uint32_t count, sl_error *error);
uint64_t sl_pool_copy_bytes(const sl_pool_copy *copy);
void sl_pool_copy_free(sl_pool_copy *copy, const GladGLContext *gl);

#endif
