/* The pool on the GPU, with the same slots. Drivers limit the size of a storage buffer, so it is
 * kept in segments of equal capacity, each of which grows as its pages come into use. */
#ifndef SL_GPU_POOL_COPY_H
#define SL_GPU_POOL_COPY_H

#include "gpu/gl.h"

#include <splatloom/page.h>

typedef struct sl_gpu sl_gpu;

enum { SL_MAX_SEGMENTS = 1024 };

/* Start it zeroed. The functions are for the one in the device's store. */
typedef struct sl_pool_copy {
    uint32_t page_bytes, segment_pages;
    uint32_t segment_count;
    sl_gl_buffer segments[SL_MAX_SEGMENTS];
    sl_gl_buffer infos;
} sl_pool_copy;

bool sl_pool_copy_upload(sl_gpu *gpu, const sl_pool *pool, const uint32_t *pages, uint32_t count,
                         sl_error *error);
void sl_pool_copy_free(sl_gpu *gpu); /* and zeroes it */

/* For shaders/page_info.glsl. */
void sl_pool_copy_bind_infos(const sl_gpu *gpu);

/* Runs the program in use, which includes shaders/page.glsl, once for each part of the pool of up
 * to `max_buffer` bytes. `step` is the offset of its indirect dispatch. */
void sl_pool_copy_dispatch(const sl_gpu *gpu, size_t max_buffer, GLintptr step);

#endif
