/* A stable radix sort of values by 32-bit keys, a byte at a time from the lowest. Each pass counts
 * the digits of every block, scans the counts and scatters: the reduce-then-scan of Merrill and
 * Grimshaw (2011). Unlike a chained scan, it needs no workgroup to run while another waits. */
#ifndef SL_GPU_RADIX_H
#define SL_GPU_RADIX_H

#include "gpu/scan.h"

enum { SL_RADIX_BLOCK = 3840 }; /* shaders/block.glsl */

/* Start it zeroed, and free it after a failure too. */
typedef struct sl_radix {
    GLuint count, scan, scatter;
    sl_windows windows;
    sl_gl_buffer keys, spare_keys, spare_values;
    sl_gl_buffer steps, table, totals;
} sl_radix;

bool sl_radix_init(sl_radix *radix, const sl_gpu *gpu, sl_error *error);
void sl_radix_free(sl_radix *radix, sl_gpu *gpu);

/* Makes room for `most` items, and plans windows of blocks for the count that is bound. The caller
 * then fills `keys`, for which it may use the same windows and steps. */
bool sl_radix_plan(sl_radix *radix, const sl_gpu_user *user, uint32_t most, sl_error *error);

/* Sorts by the lowest 2 or 4 bytes of the keys. `from` is only read, unless it is `to`. The keys
 * end up sorted too, if `with_keys`. */
void sl_radix_sort(const sl_radix *radix, const GladGLContext *gl, uint32_t key_bytes,
                   const sl_gl_buffer *from, const sl_gl_buffer *to, bool with_keys);

#endif
