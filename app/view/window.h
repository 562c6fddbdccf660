/* The GLFW window with its GL context, and what the user has done to it. */
#ifndef SL_VIEW_WINDOW_H
#define SL_VIEW_WINDOW_H

#include "gpu/gl.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <limits.h>

enum { SL_MAX_PRESSES = 32 };

/* Since it was last taken. Distances are in pixels of the framebuffer. */
typedef struct sl_input {
    bool happened; /* anything that calls for a repaint */
    int presses[SL_MAX_PRESSES];
    uint32_t press_count;
    bool held[GLFW_KEY_LAST + 1]; /* now, or at any time since */
    double turn_px[2], pan_px[2]; /* dragged */
    double scroll;
    bool double_clicked;
    char dropped[PATH_MAX]; /* or empty */
} sl_input;

/* Start it zeroed. */
typedef struct sl_window {
    GLFWwindow *handle;
    GladGLContext gl;
    uint32_t width, height; /* of the framebuffer */
    float scale;            /* 2 on a screen of twice the usual density */
    bool is_hidden;
    bool is_software;   /* its GL driver */
    double px_per_unit; /* of the window system */
    double pointer_px[2];
    uint32_t buttons; /* down, as bits */
    bool is_shifted;  /* when the last button went down */
    double clicked_s, clicked_px[2];
    sl_input input;
} sl_window;

/* The size is in pixels of the usual density. Close it after a failure too. */
bool sl_window_open(sl_window *window, uint32_t width, uint32_t height, sl_error *error);
void sl_window_close(sl_window *window);

/* Waits up to `timeout_s`, which may be 0 or INFINITY, for the user or the system. */
void sl_window_wait(sl_window *window, double timeout_s);
void sl_window_take_input(sl_window *window, sl_input *input);

/* What is printed on a key in the user's layout. */
const char *sl_key_name(int key);

#endif
