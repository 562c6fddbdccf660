#include "gpu/headless.h"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <stdlib.h>

enum { MAX_DEVICES = 32 };

typedef struct api {
    const char *key, *name;
    EGLenum binding;
    EGLint major, minor;
} api;

static const api apis[] = {{"core", "OpenGL 4.3", EGL_OPENGL_API, 4, 3},
                           {"es", "OpenGL ES 3.1", EGL_OPENGL_ES_API, 3, 1}};

static bool wants_debug(void) {
    const char *value = getenv("SPLATLOOM_GL_DEBUG");
    return value && strcmp(value, "1") == 0;
}

static void GLAD_API_PTR on_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *user) {
    (void)source;
    (void)id;
    (void)severity;
    (void)length;
    (void)user;
    if (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) {
        (void)fprintf(stderr, "GL debug output: %s\n", message);
        abort();
    }
}

/* OpenGL ES 3.1 has this only as GL_KHR_debug. */
static void hear_messages(const api *chosen) {
    const char *name =
        chosen->binding == EGL_OPENGL_API ? "glDebugMessageCallback" : "glDebugMessageCallbackKHR";
    ((PFNGLDEBUGMESSAGECALLBACKPROC)eglGetProcAddress(name))(on_message, NULL);
    ((PFNGLENABLEPROC)eglGetProcAddress("glEnable"))(GL_DEBUG_OUTPUT_SYNCHRONOUS);
}

/* Desktop GL has the core profile unless it is asked for another. */
static bool try_display(sl_headless *headless, const api *chosen, EGLenum platform, void *device) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 chosen->major,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 chosen->minor,
                                 wants_debug() ? EGL_CONTEXT_OPENGL_DEBUG : EGL_NONE,
                                 EGL_TRUE,
                                 EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL)) {
        return false;
    }
    headless->display = display;
    if (eglBindAPI(chosen->binding)) {
        headless->context =
            eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    }
    if (!headless->context) {
        eglTerminate(display);
    }
    return headless->context != NULL;
}

static bool make_context(sl_headless *headless, const api *chosen) {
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
            if (!software && try_display(headless, chosen, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
                return true;
            }
        }
    }
    return try_display(headless, chosen, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY);
}

sl_gl_loader sl_headless_acquire(void *user, sl_error *error) {
    sl_headless *headless = user;
    const char *key = getenv("SPLATLOOM_GL");
    const api *chosen = &apis[key && strcmp(key, apis[1].key) == 0];
    if (key && *key && strcmp(key, chosen->key) != 0) {
        sl_error_set(error, SL_BAD_SETTINGS,
                     "SPLATLOOM_GL: found \"%s\", but it must be core or es", key);
        return NULL;
    }
    const bool is_new = !headless->context;
    if ((is_new && !make_context(headless, chosen)) ||
        !eglMakeCurrent(headless->display, EGL_NO_SURFACE, EGL_NO_SURFACE, headless->context)) {
        sl_error_set(error, SL_FAILED,
                     "found no %s driver through EGL; install the GPU's, or Mesa's "
                     "(libegl-mesa0 and libgl1-mesa-dri), or compare policies with --set "
                     "raster=none",
                     chosen->name);
        return NULL;
    }
    if (is_new && wants_debug()) {
        hear_messages(chosen);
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
