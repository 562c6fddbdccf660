#include "tests/support/session.h"

#include "app/picture.h"

test_session test_session_open(const char *source, const char *members) {
    const sl_settings *settings = test_settings("%s", members);
    test_session self = {sl_scene_open(settings, source, false, &test_error)};
    CHECK_OK(self.scene);
    self.session = sl_session_create(self.scene, settings, 0, &test_error);
    CHECK_OK(self.session);
    return self;
}

void test_session_step(test_session *self, double step_s) {
    self->frame.time_s += step_s;
    CHECK_OK(sl_session_frame(self->session, &self->frame, &self->report, &test_error));
}

test_picture test_session_picture(const test_session *self) {
    const sl_camera *camera = self->frame.observer ? self->frame.observer : &self->frame.camera;
    const test_picture picture = {test_alloc((size_t)camera->width * camera->height, 3),
                                  camera->width, camera->height};
    CHECK_OK(sl_session_read(self->session, picture.rgb, &test_error));
    return picture;
}

test_picture test_session_take(test_session *self, sl_camera camera) {
    sl_picture taken = {0};
    self->frame.camera = camera;
    CHECK_OK(
        sl_picture_take(&taken, self->session, &self->frame, &self->report, NULL, &test_error));
    free(taken.rgb);
    return test_session_picture(self);
}

sl_counters test_session_counters(const test_session *self) {
    return sl_session_summary(self->session).counters;
}

sl_counters test_session_close(test_session *self) {
    sl_session_close(self->session);
    const sl_counters counters = test_session_counters(self);
    sl_session_destroy(self->session);
    sl_scene_destroy(self->scene);
    CHECK(counters.jobs == counters.commits + counters.dropped_batches, "a job is left");
    return counters;
}

sl_camera test_museum_camera(test_random *random) {
    return test_camera((double[]){test_between(random, -40, 40), test_between(random, -2, 9),
                                  test_between(random, -12, 12)},
                       (double[]){test_between(random, -20, 20), test_between(random, 0, 3),
                                  test_between(random, -5, 5)});
}
