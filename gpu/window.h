/* Work on an array whose count only the GPU knows. The host knows a bound, and cuts that into
 * windows that each fit one binding and one dispatch. The GPU writes each window's commands, which
 * are empty for those past the count. shaders/window.glsl is the other side. */
#ifndef SL_GPU_WINDOW_H
#define SL_GPU_WINDOW_H

#include "gpu/device.h"

typedef struct sl_windows {
    uint32_t most; /* items in all; a count above it is cut to it */
    uint32_t size; /* items in a window: a multiple of `unit` */
    uint32_t unit; /* items for one workgroup, or for one instance of a draw */
} sl_windows;

/* The largest that the user's limits allow. Arrays can be bound if `unit` times the size of their
 * items is a multiple of 256 bytes, the most alignment that a driver may ask for. */
sl_windows sl_windows_make(const sl_gpu_user *user, uint32_t most, uint32_t item_bytes,
                           uint32_t unit);

static inline uint32_t sl_units_for(uint32_t items, uint32_t unit) {
    return items / unit + (items % unit != 0);
}

static inline uint32_t sl_window_count(sl_windows windows) {
    return sl_units_for(windows.most, windows.size);
}

/* The most items that one has. */
static inline uint32_t sl_window_room(sl_windows windows, uint32_t index) {
    return MIN(windows.most - index * windows.size, windows.size);
}

/* Tells the program in use which window it reads, or which it writes. */
enum { SL_WINDOW = 1, SL_OUT_WINDOW = 2 };
void sl_window_select(const GladGLContext *gl, GLint which, sl_windows windows, uint32_t index);

/* Binds a window of an array of words as a storage buffer. */
void sl_window_bind(const GladGLContext *gl, GLuint binding, const sl_gl_buffer *words,
                    sl_windows windows, uint32_t index);

/* The buffer whose first word is the count. */
void sl_window_bind_count(const GladGLContext *gl, const sl_gl_buffer *count);

/* Writes each window's commands to `steps`, from the count that is bound, and binds them: a
 * dispatch of units x `groups` workgroups, and a draw of `indices` with an instance for each unit.
 */
bool sl_windows_plan(sl_gpu *gpu, sl_windows windows, uint32_t groups, uint32_t indices,
                     sl_gl_buffer *steps, sl_error *error);

/* Where they are in `steps`. */
enum { SL_STEP_BYTES = 32, SL_STEP_DRAW_OFFSET = 12 };
static inline GLintptr sl_window_step(uint32_t index) { return (GLintptr)index * SL_STEP_BYTES; }

#endif
