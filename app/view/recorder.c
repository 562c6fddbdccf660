#include "app/view/recorder.h"

#include "app/picture.h"
#include "base/file.h"
#include "base/vec3d.h"
#include "gpu/target.h"

#include <stdlib.h>

/* An hour at 60 frames a second, and within the size of file that `run` reads. */
enum { MAX_KEYFRAMES = 216000 };

static bool save(const char *folder, const char *stem, const char *ending,
                 const sl_buffer *contents, char path[PATH_MAX], sl_error *error) {
    sl_output_name(folder, stem, ending, path);
    return sl_output_write(folder, &(sl_output){sl_path_name(path), contents}, 1, error);
}

static void append(sl_recorder *recorder, const double eye[3], const double target[3],
                   double time_s) {
    sl_keyframe keyframe = {time_s - recorder->start_s};
    memcpy(keyframe.eye, eye, sizeof keyframe.eye);
    memcpy(keyframe.target, target, sizeof keyframe.target);
    recorder->path.keyframes[recorder->path.keyframe_count++] = keyframe;
}

bool sl_recorder_start(sl_recorder *recorder, const sl_camera *camera, double time_s,
                       sl_error *error) {
    *recorder = (sl_recorder){{.keyframes = calloc(MAX_KEYFRAMES, sizeof(sl_keyframe))}, time_s};
    if (!recorder->path.keyframes) {
        return SL_NO_MEMORY(error);
    }
    memcpy(recorder->path.up, camera->up, sizeof camera->up);
    append(recorder, camera->eye, camera->target, time_s);
    return true;
}

static bool has_pose(const sl_keyframe *keyframe, const double eye[3], const double target[3]) {
    return sl_same_vector(keyframe->eye, eye) && sl_same_vector(keyframe->target, target);
}

/* A rest is two keyframes, however long it lasts. */
static void rest_until(sl_recorder *recorder, double time_s) {
    sl_keyframe *last = &recorder->path.keyframes[recorder->path.keyframe_count - 1];
    if (time_s - recorder->start_s <= last->time_s) {
        return;
    }
    if (recorder->path.keyframe_count > 1 && has_pose(last - 1, last->eye, last->target)) {
        last->time_s = time_s - recorder->start_s;
    } else {
        append(recorder, last->eye, last->target, time_s);
    }
}

bool sl_recorder_add(sl_recorder *recorder, const sl_camera *camera, double time_s, double step_s) {
    if (recorder->path.keyframe_count + 2 > MAX_KEYFRAMES) {
        return false;
    }
    const bool rests = has_pose(&recorder->path.keyframes[recorder->path.keyframe_count - 1],
                                camera->eye, camera->target);
    rest_until(recorder, rests ? time_s : time_s - step_s);
    if (!rests) {
        append(recorder, camera->eye, camera->target, time_s);
    }
    return true;
}

bool sl_recorder_save(sl_recorder *recorder, const char *folder, char path[PATH_MAX],
                      sl_error *error) {
    sl_buffer json = {0};
    bool ok = sl_buffer_open(&json, error);
    if (ok) {
        sl_keyframes_write(&recorder->path, json.stream);
    }
    ok = ok && sl_buffer_close(&json, error) && save(folder, "flight", ".json", &json, path, error);
    sl_buffer_free(&json);
    if (ok) {
        sl_camera_path_free(&recorder->path);
        *recorder = (sl_recorder){0};
    }
    return ok;
}

bool sl_screenshot_save(const sl_window *window, const char *folder, char path[PATH_MAX],
                        sl_error *error) {
    const sl_target back_buffer = {.width = window->width, .height = window->height};
    const sl_picture picture = {malloc((size_t)window->width * window->height * 3), window->width,
                                window->height};
    sl_buffer png = {0};
    const bool ok = (picture.rgb || SL_NO_MEMORY(error)) &&
                    sl_target_read(&back_buffer, &window->gl, picture.rgb, error) &&
                    sl_picture_png(&picture, &png, error) &&
                    save(folder, "screenshot", ".png", &png, path, error);
    sl_buffer_free(&png);
    free(picture.rgb);
    return ok;
}
