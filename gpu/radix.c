#include "gpu/radix.h"

#include "radix_count.comp.h"
#include "radix_scatter.comp.h"

enum { DIGITS = 256, SHARED_BYTES = (SL_RADIX_BLOCK + 2112 + DIGITS) * 4 + SL_SCAN_SHARED_BYTES };
enum { KEYS_IN = 4, VALUES_IN, KEYS_OUT, VALUES_OUT }; /* bindings */
enum { SHIFT = 3, WITH_KEYS };                         /* locations */

typedef struct pairs {
    const sl_gl_buffer *keys, *values;
} pairs;

bool sl_radix_init(sl_radix *radix, const sl_gpu *gpu, sl_error *error) {
    return sl_gpu_require(gpu, SHARED_BYTES, error) &&
           sl_gpu_kernel(gpu, radix_count_comp, &radix->count, error) &&
           sl_gpu_kernel(gpu, radix_scatter_comp, &radix->scatter, error) &&
           sl_scan_program(gpu, &radix->scan, error);
}

void sl_radix_free(sl_radix *radix, sl_gpu *gpu) {
    SL_GPU_DELETE_PROGRAMS(gpu, radix->count, radix->scan, radix->scatter);
    SL_GPU_RELEASE(gpu, &radix->keys, &radix->spare_keys, &radix->spare_values, &radix->steps,
                   &radix->table, &radix->totals);
}

/* Each window has its own part of the table: a row for each digit, and in it a word for each block.
 */
static sl_windows table_windows(sl_windows windows) {
    return (sl_windows){sl_units_for(windows.most, SL_RADIX_BLOCK) * DIGITS,
                        windows.size / SL_RADIX_BLOCK * DIGITS, DIGITS};
}

bool sl_radix_plan(sl_radix *radix, const sl_gpu_user *user, uint32_t most, sl_error *error) {
    sl_gpu *gpu = user->gpu;
    const size_t bytes = most * sizeof(uint32_t);
    radix->windows = sl_windows_make(user, most, sizeof(uint32_t), SL_RADIX_BLOCK);
    return sl_gpu_fit(gpu, &radix->keys, bytes, error) &&
           sl_gpu_fit(gpu, &radix->spare_keys, bytes, error) &&
           sl_gpu_fit(gpu, &radix->spare_values, bytes, error) &&
           sl_gpu_fit(gpu, &radix->table, table_windows(radix->windows).most * sizeof(uint32_t),
                      error) &&
           sl_gpu_fit(gpu, &radix->totals, DIGITS * sizeof(uint32_t), error) &&
           sl_windows_plan(gpu, radix->windows, 1, 0, &radix->steps, error);
}

static void read_window(const sl_radix *radix, const GladGLContext *gl, GLuint program,
                        uint32_t shift, const sl_gl_buffer *keys, uint32_t index) {
    gl->UseProgram(program);
    gl->Uniform1ui(SHIFT, shift);
    sl_window_select(gl, SL_WINDOW, radix->windows, index);
    sl_window_bind(gl, KEYS_IN, keys, radix->windows, index);
    sl_window_bind(gl, SL_SCAN_TABLE, &radix->table, table_windows(radix->windows), index);
}

static void pass(const sl_radix *radix, const GladGLContext *gl, uint32_t shift, pairs from,
                 pairs to, bool with_keys) {
    const sl_windows windows = radix->windows;
    const uint32_t count = sl_window_count(windows);
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    for (uint32_t i = 0; i < count; i++) {
        read_window(radix, gl, radix->count, shift, from.keys, i);
        gl->DispatchComputeIndirect(sl_window_step(i));
        sl_scan(gl, radix->scan, windows, i, DIGITS, i > 0, &radix->totals);
    }
    /* An item of any window may belong in any other. */
    for (uint32_t i = 0; i < count; i++) {
        read_window(radix, gl, radix->scatter, shift, from.keys, i);
        gl->Uniform1ui(WITH_KEYS, with_keys);
        sl_window_bind(gl, VALUES_IN, from.values, windows, i);
        for (uint32_t out = 0; out < count; out++) {
            sl_window_select(gl, SL_OUT_WINDOW, windows, out);
            sl_window_bind(gl, KEYS_OUT, to.keys, windows, out);
            sl_window_bind(gl, VALUES_OUT, to.values, windows, out);
            gl->DispatchComputeIndirect(sl_window_step(i));
        }
    }
}

void sl_radix_sort(const sl_radix *radix, const GladGLContext *gl, uint32_t key_bytes,
                   const sl_gl_buffer *from, const sl_gl_buffer *to, bool with_keys) {
    const pairs spare = {&radix->spare_keys, &radix->spare_values};
    for (uint32_t byte = 0; byte < key_bytes; byte += 2) {
        pass(radix, gl, 8 * byte, (pairs){&radix->keys, byte == 0 ? from : to}, spare, true);
        pass(radix, gl, 8 * byte + 8, spare, (pairs){&radix->keys, to},
             with_keys || byte + 2 < key_bytes);
    }
    gl->MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}
