/* A GL context without a window, through EGL. The environment chooses what kind:
 *
 * SPLATLOOM_GL        "core" (the default) for OpenGL 4.3 core, or "es" for OpenGL ES 3.1
 * SPLATLOOM_GL_DEBUG  if 1, an error or undefined behaviour that the driver reports is printed, and
 *                     aborts the program in the call that caused it */
#ifndef SL_GPU_HEADLESS_H
#define SL_GPU_HEADLESS_H

#include <splatloom/plugin.h>

/* Start it zeroed. */
typedef struct sl_headless {
    void *display, *context;
    char renderer[256]; /* the driver's name for itself; empty until a context exists */
} sl_headless;

/* Fits sl_hooks.gl, with an sl_headless as `user`. The first call makes the context: on the first
 * GPU that offers one, or else on a software driver. */
sl_gl_loader sl_headless_acquire(void *user, sl_error *error);
void sl_headless_release(sl_headless *headless);

#endif
