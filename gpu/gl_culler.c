#include "gpu/culler.h"

sl_gl_culler *sl_gl_culler_create(const sl_host *host, const char *test, sl_error *error) {
    /* The first of the timer's choices is "auto". */
    return sl_gpu_culler_create(host, test, &(sl_value){.integer = SL_MAX_BUFFER_BYTES},
                                &(sl_value){.integer = 0}, error);
}

bool sl_gl_culler_cull(sl_gl_culler *culler, const sl_device_cull_request *request,
                       const float *values, uint32_t value_count, sl_error *error) {
    if (value_count > SL_GL_CULLER_VALUES) {
        return SL_FAIL(error, "gave its shader %u values; the limit is %d", value_count,
                       SL_GL_CULLER_VALUES);
    }
    sl_gpu_culler_set(culler, values, value_count);
    return sl_gpu_cull(culler, request, 0, error);
}
