#include "gpu/headless.h"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { MAX_DEVICES = 32 };

static bool try_display(sl_headless *headless, EGLenum platform, void *device) {
    static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                        4,
                                        EGL_CONTEXT_MINOR_VERSION,
                                        3,
                                        EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                        EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL)) {
        return false;
    }
    headless->display = display;
    if (eglBindAPI(EGL_OPENGL_API)) {
        headless->context =
            eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    }
    if (!headless->context) {
        eglTerminate(display);
    }
    return headless->context != NULL;
}

static bool make_context(sl_headless *headless) {
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC query_string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (query_devices && query_string && query_devices(MAX_DEVICES, devices, &count)) {
        for (EGLint i = 0; i < count; i++) {
            const char *extensions = query_string(devices[i], EGL_EXTENSIONS);
            const bool software = extensions && strstr(extensions, "EGL_MESA_device_software");
            if (!software && try_display(headless, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
                return true;
            }
        }
    }
    return try_display(headless, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY);
}

sl_gl_loader sl_headless_acquire(void *user, sl_error *error) {
    sl_headless *headless = user;
    if ((!headless->context && !make_context(headless)) ||
        !eglMakeCurrent(headless->display, EGL_NO_SURFACE, EGL_NO_SURFACE, headless->context)) {
        sl_error_set(error, SL_FAILED,
                     "found no OpenGL 4.3 driver through EGL; install the GPU's, or Mesa's "
                     "(libegl-mesa0 and libgl1-mesa-dri), or compare policies with --set "
                     "raster=none");
        return NULL;
    }
    const GLubyte *renderer = ((PFNGLGETSTRINGPROC)eglGetProcAddress("glGetString"))(GL_RENDERER);
    (void)snprintf(headless->renderer, sizeof headless->renderer, "%s", (const char *)renderer);
    return eglGetProcAddress;
}

/* The display is the process's and stays: terminating it unloads a driver that never frees its
 * globals. */
void sl_headless_release(sl_headless *headless) {
    if (headless->context) {
        eglMakeCurrent(headless->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(headless->display, headless->context);
    }
    *headless = (sl_headless){0};
}
