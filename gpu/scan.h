/* Exclusive prefix sums over a table that has an entry for each unit of a window. One workgroup
 * takes a whole row, so none ever waits for another. */
#ifndef SL_GPU_SCAN_H
#define SL_GPU_SCAN_H

#include "gpu/window.h"

/* Of shared memory, for shaders/group_scan.glsl. */
enum { SL_SCAN_SHARED_BYTES = 17 * 16 * 4 };

bool sl_scan_program(const sl_gpu *gpu, GLuint *program, sl_error *error);

/* Scans, in place, up to 256 rows of the table that is bound at SL_SCAN_TABLE. They are as long
 * as the window has room for units. Each starts from 0, or with `continues` from its word of
 * `totals`, where its sum is left. */
enum { SL_SCAN_TABLE = 2, SL_SCAN_TOTALS = 3 };
void sl_scan(const GladGLContext *gl, GLuint program, sl_windows windows, uint32_t index,
             uint32_t rows, bool continues, const sl_gl_buffer *totals);

#endif
