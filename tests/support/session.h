/* A session on any scene, a frame at a time. */
#ifndef SL_TEST_SESSION_H
#define SL_TEST_SESSION_H

#include "tests/support/reference.h"

typedef struct test_session {
    sl_scene *scene;
    sl_session *session;
    sl_frame frame;
    sl_frame_report report;
} test_session;

/* `members` are as in test_settings. */
test_session test_session_open(const char *source, const char *members);

/* One frame with self->frame.camera, `step_s` after the last. */
void test_session_step(test_session *self, double step_s);

/* The last picture drawn, and one for which all loads and jobs are waited for. */
test_picture test_session_picture(const test_session *self);
test_picture test_session_take(test_session *self, sl_camera camera);

sl_counters test_session_counters(const test_session *self);

/* Anywhere in or just outside the museum, looking into it. */
sl_camera test_museum_camera(test_random *random);

/* The final counters. */
sl_counters test_session_close(test_session *self);

#endif
