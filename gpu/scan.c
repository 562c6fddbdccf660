#include "gpu/scan.h"

#include "scan.comp.h"

bool sl_scan_program(const sl_gpu *gpu, GLuint *program, sl_error *error) {
    return sl_gpu_kernel(gpu, scan_comp, program, error);
}

void sl_scan(const GladGLContext *gl, GLuint program, sl_windows windows, uint32_t index,
             uint32_t rows, bool continues, const sl_gl_buffer *totals) {
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    gl->UseProgram(program);
    sl_window_select(gl, SL_WINDOW, windows, index);
    gl->Uniform2ui(3, windows.unit, continues);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, SL_SCAN_TOTALS, totals->name);
    gl->DispatchCompute(rows, 1, 1);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);
}
