/* The figures of sl_raster.figures for a raster that blends fragments, from GL queries that are
 * read only once they are ready. OpenGL ES cannot count samples, so there those are absent. */
#ifndef SL_GPU_METER_H
#define SL_GPU_METER_H

#include "gpu/gauge.h"
#include "gpu/target.h"

/* Start it zeroed, and free it after a failure too. */
typedef struct sl_meter {
    sl_gauge gauge;
    GLuint program, framebuffer;
    struct sl_metered_draw {
        GLuint queries[2];
        double pixels;
    } draws[SL_DRAWS_IN_FLIGHT];
} sl_meter;

bool sl_meter_init(sl_meter *meter, const GladGLContext *gl, sl_error *error);
void sl_meter_free(sl_meter *meter, const GladGLContext *gl);

/* Around all of a draw. At its end, the target's alpha is what the splats have covered, and a
 * vertex array is bound. A draw that fails is not told of: `ok` is whether it has gone well. */
void sl_meter_begin(sl_meter *meter, const GladGLContext *gl, bool waits);
bool sl_meter_end(sl_meter *meter, const GladGLContext *gl, bool ok, const sl_target *target,
                  sl_error *error);

bool sl_meter_figures(sl_meter *meter, const GladGLContext *gl, bool wait,
                      sl_draw_figures *figures);

#endif
