#include "gpu/scan.h"

#include "scan.comp.h"

/* Up to this length, a workgroup for each row would be nearly all idle. */
enum { SHORT_ROW = 8 };
enum { UNIT = 3, CONTINUES, SHORT_ROWS }; /* locations */

bool sl_scan_program(const sl_gpu *gpu, GLuint *program, sl_error *error) {
    return sl_gpu_kernel(gpu, scan_comp, program, error);
}

void sl_scan(const GladGLContext *gl, GLuint program, sl_windows windows, uint32_t index,
             uint32_t rows, bool continues, const sl_gl_buffer *totals) {
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    gl->UseProgram(program);
    sl_window_select(gl, SL_WINDOW, windows, index);
    const bool is_short = sl_units_for(sl_window_room(windows, index), windows.unit) <= SHORT_ROW;
    gl->Uniform1ui(UNIT, windows.unit);
    gl->Uniform1ui(CONTINUES, continues);
    gl->Uniform1ui(SHORT_ROWS, is_short ? rows : 0);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, SL_SCAN_TOTALS, totals->name);
    gl->DispatchCompute(is_short ? 1 : rows, 1, 1);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);
}
