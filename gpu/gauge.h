/* Times stretches of GL work, and brings back four words that each has left in a buffer. Both are
 * read only once they are ready, so nothing stalls. It takes timestamps, since a GL_TIME_ELAPSED
 * query cannot begin inside an embedder's own.
 *
 * A software driver's timer leaves out what it does on the calling thread, and its threads would go
 * on to slow the next frame's stages. So there the gauge waits for the work, with a stopwatch. */
#ifndef SL_GPU_GAUGE_H
#define SL_GPU_GAUGE_H

#include "gpu/gl.h"

#include <splatloom/raster.h>

#define SL_TIMER_PARAM                                                                             \
    {                                                                                              \
        "timer", SL_PARAM_CHOICE, "auto",                                                          \
            .choices = (const char *const[]){"auto", "query", "finish", NULL},                     \
            .help = "Time the work by a GL timer query, which does not stall, or by waiting for "  \
                    "it. auto waits only for a software driver. OpenGL ES has no such query."      \
    }

typedef struct sl_reading {
    double work_ms; /* NAN where there is no timer */
    uint32_t words[4];
} sl_reading;

/* Start it zeroed. */
typedef struct sl_gauge {
    struct sl_gauge_mark {
        GLuint stamps[2], words;
        GLsync fence;
        bool waits;
        double stopwatch_ms;
    } marks[SL_DRAWS_IN_FLIGHT];
    uint64_t kept_count, told_count;
} sl_gauge;

/* Whether to wait, given the value of SL_TIMER_PARAM. */
bool sl_gauge_waits(const GladGLContext *gl, const sl_value *timer);

/* Around the work. `words` is the buffer to take them from, or 0. */
void sl_gauge_start(sl_gauge *gauge, const GladGLContext *gl, bool waits);
void sl_gauge_stop(sl_gauge *gauge, const GladGLContext *gl, GLuint words);

/* After that, and any work that is not to be timed: submits it all, and keeps the reading unless GL
 * has recorded an error. `doing` is as in sl_gl_check. */
bool sl_gauge_keep(sl_gauge *gauge, const GladGLContext *gl, const char *doing, sl_error *error);

/* The oldest that was kept. False if it is not ready, which it always is with `wait`. */
bool sl_gauge_read(sl_gauge *gauge, const GladGLContext *gl, bool wait, sl_reading *reading);
void sl_gauge_free(sl_gauge *gauge, const GladGLContext *gl);

#endif
