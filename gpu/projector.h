/* The first pass of a GL raster: a program that includes shaders/projector.glsl turns a window of
 * the list into quads. */
#ifndef SL_GPU_PROJECTOR_H
#define SL_GPU_PROJECTOR_H

#include "gpu/window.h"

enum { SL_QUAD_BYTES = 32 }; /* shaders/quad.glsl */

/* Start it zeroed, but for `caches`, and free it after a failure too. */
typedef struct sl_projector {
    bool caches; /* the value of SL_SH_CACHE_PARAM */
    GLuint program;
    sl_gl_buffer view, steps;
} sl_projector;

bool sl_projector_init(sl_projector *projector, const sl_gpu *gpu, const char *source,
                       const sl_pool *pool, sl_error *error);
void sl_projector_free(sl_projector *projector, sl_gpu *gpu);

/* Binds the View block for all of a draw's programs, and plans the list's windows. `groups` and
 * `indices` are as in sl_windows_plan. */
bool sl_projector_begin(sl_projector *projector, const sl_gpu_user *user,
                        const sl_draw_request *request, sl_windows windows, uint32_t groups,
                        uint32_t indices, sl_error *error);

/* Leaves the list's count and the steps bound. Bindings 0 to 3 are its own. */
void sl_projector_run(const sl_projector *projector, const sl_gpu_user *user, sl_list list,
                      sl_windows windows, uint32_t index);

#endif
