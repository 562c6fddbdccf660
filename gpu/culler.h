/* Culling in compute shaders: gpu-compute, and what splatloom/gl_culler.h offers to others. */
#ifndef SL_GPU_CULLER_H
#define SL_GPU_CULLER_H

#include "gpu/device.h"

#include <splatloom/gl_culler.h>

/* Without `own_test`, it keeps what is in view and reaches the contribution floor. The values are
 * as in sl_gpu_join. */
sl_gl_culler *sl_gpu_culler_create(const sl_host *host, const char *own_test,
                                   const sl_value *max_buffer, const sl_value *timer,
                                   sl_error *error);

/* Sets the sl_values of `own_test`. */
void sl_gpu_culler_set(const sl_gl_culler *culler, const float *values, uint32_t count);

bool sl_gpu_cull(sl_gl_culler *culler, const sl_device_cull_request *request,
                 float contribution_floor, sl_error *error);

#endif
