/* A desktop of the test's own, Xvfb with a window manager, and `splatloom view` on it. */
#ifndef SL_TEST_DESKTOP_H
#define SL_TEST_DESKTOP_H

#include "tests/support/command.h"

/* Ends the test if the condition does not come to hold within a long while. */
#define EVENTUALLY(condition)                                                                      \
    for (uint32_t tries = 0; !(condition); tries++)                                                \
    test_keep_trying(tries, #condition, __FILE__, __LINE__)
void test_keep_trying(uint32_t tries, const char *condition, const char *file, int line);

/* The first sets DISPLAY. They fit cmocka's setup and teardown of a group. */
int test_desktop_start(void **state);
int test_desktop_stop(void **state);

void test_desktop_set_dpi(uint32_t dpi);

typedef struct test_window {
    int process;
    uint64_t id;
} test_window;

/* Each starts the viewer, with its messages in view.log. The second waits until it is at rest. */
test_window test_window_start(const char *arguments);
test_window test_window_open(const char *arguments);

/* Closes it with Esc, and checks that it ends well. */
void test_window_close(test_window window);

/* Gives xdotool its commands, in which $W is the window. */
SL_PRINTF(2, 3) void test_window_do(test_window window, const char *format, ...);

/* Drags a file onto it, as a file manager does. */
void test_window_drop(test_window window, const char *path);

bool test_window_is_titled(test_window window, const char *part);

/* What the X server shows of it, until the next call. */
test_picture test_window_picture(test_window window);

/* A figure from its /proc/PID/status, such as "VmHWM:". */
uint64_t test_window_status(test_window window, const char *key);

#endif
