/* The figures of sl_raster.figures, from GL queries that are read only once they are ready.
 *
 * A software driver's timer leaves out what it does on the calling thread, and its threads would go
 * on to slow the next frame's stages. So there the meter waits for the picture, with a stopwatch.
 */
#ifndef SL_GPU_METER_H
#define SL_GPU_METER_H

#include "gpu/target.h"

#include <splatloom/raster.h>

#define SL_TIMER_PARAM                                                                             \
    {                                                                                              \
        "timer", SL_PARAM_CHOICE, "auto",                                                          \
            .choices = (const char *const[]){"auto", "query", "finish", NULL},                     \
            .help = "Time a draw by a GL timer query, which does not stall, or by waiting for "    \
                    "it. auto "                                                                    \
                    "waits only for a software driver."                                            \
    }

typedef struct sl_meter {
    GLuint program, framebuffer;
    bool waits;
    struct sl_metered_draw {
        GLuint queries[3];
        double pixels;
        double stopwatch_ms;
    } draws[SL_DRAWS_IN_FLIGHT];
    uint64_t begun_count, told_count;
} sl_meter;

/* `timer` is the value of SL_TIMER_PARAM. Free it after a failure too. */
bool sl_meter_init(sl_meter *meter, const GladGLContext *gl, const sl_value *timer,
                   sl_error *error);
void sl_meter_free(sl_meter *meter, const GladGLContext *gl);

/* Around all of a draw. At its end, the target's alpha is what the splats have covered, and a
 * vertex array is bound. A draw that fails is not told of. */
void sl_meter_begin(sl_meter *meter, const GladGLContext *gl);
bool sl_meter_end(sl_meter *meter, const GladGLContext *gl, const sl_target *target,
                  sl_error *error);

bool sl_meter_figures(sl_meter *meter, const GladGLContext *gl, bool wait,
                      sl_draw_figures *figures);

#endif
