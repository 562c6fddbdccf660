#include "gpu/window.h"

enum { COUNT_BINDING = 1, STEPS_GROUP = 64 };

sl_windows sl_windows_make(const sl_gpu_user *user, uint32_t most, uint32_t item_bytes,
                           uint32_t unit) {
    const size_t units = user->max_buffer / item_bytes / unit;
    assert(units > 0);
    return (sl_windows){most, (uint32_t)MIN(units, user->gpu->max_groups) * unit, unit};
}

void sl_window_select(const GladGLContext *gl, GLint which, sl_windows windows, uint32_t index) {
    gl->Uniform2ui(which, index * windows.size, sl_window_room(windows, index));
}

void sl_window_bind(const GladGLContext *gl, GLuint binding, const sl_gl_buffer *words,
                    sl_windows windows, uint32_t index) {
    gl->BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, words->name,
                        (GLintptr)index * windows.size * 4,
                        (GLsizeiptr)sl_window_room(windows, index) * 4);
}

void sl_window_bind_count(const GladGLContext *gl, const sl_gl_buffer *count) {
    gl->BindBufferBase(GL_UNIFORM_BUFFER, COUNT_BINDING, count->name);
}

bool sl_windows_plan(sl_gpu *gpu, sl_windows windows, uint32_t groups, uint32_t indices,
                     sl_gl_buffer *steps, sl_error *error) {
    const GladGLContext *gl = &gpu->gl;
    const uint32_t count = sl_window_count(windows);
    if (count == 0 || !sl_gpu_fit_table(gpu, steps, (size_t)sl_window_step(count), error)) {
        return count == 0;
    }
    gl->UseProgram(gpu->steps);
    gl->Uniform4ui(3, windows.most, windows.size, windows.unit, count);
    gl->Uniform2ui(4, groups, indices);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, steps->name);
    gl->DispatchCompute(sl_units_for(count, STEPS_GROUP), 1, 1);
    gl->MemoryBarrier(GL_COMMAND_BARRIER_BIT);
    gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, steps->name);
    gl->BindBuffer(GL_DRAW_INDIRECT_BUFFER, steps->name);
    return true;
}
