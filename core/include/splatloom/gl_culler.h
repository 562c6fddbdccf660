/* For a culling plugin whose test runs in a compute shader. Link splatloom::gl_culler.
 *
 * The culler shares the GPU's copy of the pool with the bundled GL plugins. It drops the pages
 * whose bounds are out of view, gives every other splat to the test, and leaves those that pass on
 * the GPU, in order. The test is GLSL 4.30, without a #version, that defines
 *
 *     bool sl_keeps(uvec2 splat)
 *
 * and may use these. Points are in the pool's coordinates, as in view.h.
 *
 *     vec3 sl_centre(splat), float sl_radius(splat), float sl_opacity(splat)
 *     mat3 sl_axes(sl_shape(splat))     the ellipsoid's axes as columns, each one sigma long
 *     bool sl_view_keeps(centre, radius)
 *     vec3 frustum.eye, frustum.forward; float frustum.near, frustum.focal_px
 *     float sl_values[16]
 *
 * The culler leaves alone all texture units, and the uniform buffer bindings from 2 up. For more
 * input, bind something there before each cull, with the functions of sl_host.gl. */
#ifndef SPLATLOOM_GL_CULLER_H
#define SPLATLOOM_GL_CULLER_H

#include <splatloom/culling.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_gl_culler sl_gl_culler;

enum { SL_GL_CULLER_VALUES = 16 };

/* Only in a plugin's `create`, and only once: it joins the device. It needs OpenGL 4.3. */
SL_EXPORT sl_gl_culler *sl_gl_culler_create(const sl_host *host, const char *test, sl_error *error);
SL_EXPORT void sl_gl_culler_destroy(sl_gl_culler *culler); /* accepts NULL */

/* Does the work of sl_culling.cull_on_device. `values` become the first of sl_values. */
SL_EXPORT bool sl_gl_culler_cull(sl_gl_culler *culler, const sl_device_cull_request *request,
                                 const float *values, uint32_t value_count, sl_error *error);

#ifdef __cplusplus
}
#endif

#endif
