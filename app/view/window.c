#include "app/view/window.h"

#include "gpu/renderer.h"

#include <splatloom/view.h>

#define DOUBLE_CLICK_S 0.5

static sl_window *owner(GLFWwindow *handle) { return glfwGetWindowUserPointer(handle); }

static void on_refresh(GLFWwindow *handle) { owner(handle)->input.happened = true; }

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int mods) {
    (void)scancode;
    sl_input *input = &owner(handle)->input;
    /* Those belong to the desktop's own shortcuts. */
    if (key < 0 || action != GLFW_PRESS ||
        mods & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)) {
        return;
    }
    input->happened = input->held[key] = true;
    if (input->press_count < SL_MAX_PRESSES) {
        input->presses[input->press_count++] = key;
    }
}

static void on_button(GLFWwindow *handle, int button, int action, int mods) {
    sl_window *window = owner(handle);
    const uint32_t bit = 1U << button;
    window->buttons = action == GLFW_PRESS ? window->buttons | bit : window->buttons & ~bit;
    window->is_shifted = mods & GLFW_MOD_SHIFT;
    if (action == GLFW_PRESS && button == GLFW_MOUSE_BUTTON_LEFT) {
        const double now_s = glfwGetTime();
        const bool is_second = window->clicked_s > 0 && now_s - window->clicked_s < DOUBLE_CLICK_S;
        window->input.double_clicked |= is_second;
        window->input.happened |= is_second;
        window->clicked_s = is_second ? 0 : now_s;
        memcpy(window->clicked_px, window->pointer_px, sizeof window->clicked_px);
    }
}

static void on_pointer(GLFWwindow *handle, double x, double y) {
    sl_window *window = owner(handle);
    const double now_px[2] = {x * window->px_per_unit, y * window->px_per_unit};
    const bool turns = window->buttons == 1U << GLFW_MOUSE_BUTTON_LEFT && !window->is_shifted;
    double *dragged_px = turns ? window->input.turn_px : window->input.pan_px;
    if (hypot(now_px[0] - window->clicked_px[0], now_px[1] - window->clicked_px[1]) >
        4 * window->scale) {
        window->clicked_s = 0;
    }
    /* Which half of a split window it is in matters too. */
    const double middle_px = window->width / 2.0;
    window->input.happened |=
        window->buttons || (now_px[0] < middle_px) != (window->pointer_px[0] < middle_px);
    for (uint32_t i = 0; i < 2; i++) {
        dragged_px[i] += window->buttons ? now_px[i] - window->pointer_px[i] : 0;
        window->pointer_px[i] = now_px[i];
    }
}

static void on_scroll(GLFWwindow *handle, double x, double y) {
    (void)x;
    owner(handle)->input.scroll += y;
    on_refresh(handle);
}

static void on_drop(GLFWwindow *handle, int count, const char **paths) {
    if (count > 0) {
        (void)snprintf(owner(handle)->input.dropped, PATH_MAX, "%s", paths[0]);
        on_refresh(handle);
    }
}

static void measure(sl_window *window) {
    int width;
    int height;
    int units;
    float scale;
    glfwGetFramebufferSize(window->handle, &width, &height);
    glfwGetWindowSize(window->handle, &units, NULL);
    glfwGetWindowContentScale(window->handle, &scale, NULL);
    const bool is_hidden =
        width < 2 || height < 1 || glfwGetWindowAttrib(window->handle, GLFW_ICONIFIED);
    const uint32_t size[2] = {(uint32_t)fmin(width, SL_MAX_PICTURE_SIDE),
                              (uint32_t)fmin(height, SL_MAX_PICTURE_SIDE)};
    scale = fminf(fmaxf(scale, 1), 4);
    window->input.happened |= size[0] != window->width || size[1] != window->height ||
                              scale != window->scale || is_hidden != window->is_hidden;
    window->width = size[0];
    window->height = size[1];
    window->px_per_unit = units > 0 ? (double)width / units : 1;
    window->scale = scale;
    window->is_hidden = is_hidden;
}

static const char *last_failure(void) {
    const char *description = NULL;
    glfwGetError(&description);
    return description ? description : "no reason given";
}

bool sl_window_open(sl_window *window, uint32_t width, uint32_t height, sl_error *error) {
    if (!glfwInit()) {
        return SL_FAIL(error,
                       "view needs a display, and found none (%s); `splatloom render` draws a "
                       "picture without one",
                       last_failure());
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    GLFWwindow *handle = glfwCreateWindow((int)width, (int)height, "splatloom", NULL, NULL);
    if (!handle) {
        return SL_FAIL(error,
                       "cannot open a window with OpenGL 4.3 (%s); install the GPU's driver or "
                       "Mesa's (libglx-mesa0), or use `splatloom render`",
                       last_failure());
    }
    window->handle = handle;
    glfwMakeContextCurrent(handle);
    glfwSwapInterval(1);
    glfwSetWindowUserPointer(handle, window);
    glfwSetWindowRefreshCallback(handle, on_refresh);
    glfwSetKeyCallback(handle, on_key);
    glfwSetMouseButtonCallback(handle, on_button);
    glfwSetCursorPosCallback(handle, on_pointer);
    glfwSetScrollCallback(handle, on_scroll);
    glfwSetDropCallback(handle, on_drop);
    measure(window);
    glfwGetCursorPos(handle, &window->pointer_px[0], &window->pointer_px[1]);
    if (!gladLoadGLContext(&window->gl, glfwGetProcAddress)) {
        return SL_FAIL(error, "cannot load OpenGL's functions");
    }
    window->is_software = sl_renderer_is_software((const char *)window->gl.GetString(GL_RENDERER));
    return true;
}

/* GLFW stays up: terminating it unloads a driver that never frees its globals. */
void sl_window_close(sl_window *window) {
    if (window->handle) {
        glfwDestroyWindow(window->handle);
    }
    window->handle = NULL;
}

void sl_window_wait(sl_window *window, double timeout_s) {
    if (timeout_s <= 0 || window->input.happened) {
        glfwPollEvents();
    } else if (isinf(timeout_s)) {
        glfwWaitEvents();
    } else {
        glfwWaitEventsTimeout(timeout_s);
    }
    measure(window);
}

void sl_window_take_input(sl_window *window, sl_input *input) {
    *input = window->input;
    window->input = (sl_input){0};
    for (int key = GLFW_KEY_SPACE; key <= GLFW_KEY_LAST; key++) {
        window->input.held[key] = input->held[key] && glfwGetKey(window->handle, key) == GLFW_PRESS;
    }
}

const char *sl_key_name(int key) {
    const char *name = glfwGetKeyName(key, 0);
    return name ? name : "?";
}
