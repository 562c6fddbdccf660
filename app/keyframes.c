/* Camera paths from files: {"up": [x, y, z], "keyframes": [{"t", "eye", "target"}, ...]}. */
#include "app/camera_path.h"
#include "base/params.h"
#include "base/vec3d.h"

#include <stdlib.h>

#define MAX_TIME_S 1e12

static bool read_point(const cJSON *keyframe, const char *key, double point[3], sl_error *error) {
    const cJSON *item = sl_json_get(keyframe, key);
    return sl_json_numbers(item, 3, point) ||
           SL_REFUSE(error, "%s: found %s, but it must be [x, y, z]", key,
                     sl_json_quote(item).text);
}

static bool read_keyframe(const cJSON *item, double earliest_s, sl_keyframe *keyframe,
                          sl_error *error) {
    static const char *const keys[] = {"t", "eye", "target", NULL};
    if (cJSON_IsObject(item) && !sl_params_check_keys(item, NULL, keys, NULL, error)) {
        return false;
    }
    const cJSON *time = sl_json_get(item, "t");
    keyframe->time_s = cJSON_GetNumberValue(time);
    if (!(keyframe->time_s >= earliest_s && keyframe->time_s <= MAX_TIME_S)) {
        return SL_REFUSE(error,
                         "t: found %s, but it must be a time in seconds, and no earlier "
                         "than the one before",
                         sl_json_quote(time).text);
    }
    if (!read_point(item, "eye", keyframe->eye, error) ||
        !read_point(item, "target", keyframe->target, error)) {
        return false;
    }
    double forward[3];
    sl_add_scaled(keyframe->target, -1, keyframe->eye, forward);
    return sl_normalize(forward) > 0 || SL_REFUSE(error, "target: must differ from the eye");
}

static bool read_path(sl_camera_path *path, const cJSON *json, sl_error *error) {
    static const char *const keys[] = {"up", "keyframes", NULL};
    const cJSON *keyframes = sl_json_get(json, "keyframes");
    if (cJSON_IsObject(json) && !sl_params_check_keys(json, NULL, keys, NULL, error)) {
        return false;
    }
    if (!cJSON_IsArray(keyframes) || !keyframes->child) {
        return SL_REFUSE(error, "needs \"keyframes\": a list of {\"t\", \"eye\", \"target\"}");
    }
    if (sl_json_get(json, "up") &&
        !(read_point(json, "up", path->up, error) &&
          (sl_dot(path->up, path->up) > 0 || SL_REFUSE(error, "up: must not be [0, 0, 0]")))) {
        return false;
    }
    path->keyframes = calloc((size_t)cJSON_GetArraySize(keyframes), sizeof *path->keyframes);
    if (!path->keyframes) {
        return SL_NO_MEMORY(error);
    }
    double earliest_s = -MAX_TIME_S;
    for (const cJSON *item = keyframes->child; item; item = item->next) {
        if (!read_keyframe(item, earliest_s, &path->keyframes[path->keyframe_count], error)) {
            return SL_FAIL_IN(error, "keyframes[%u].", path->keyframe_count);
        }
        earliest_s = path->keyframes[path->keyframe_count++].time_s;
    }
    return true;
}

bool sl_keyframes_load(sl_camera_path *path, const char *file, sl_error *error) {
    cJSON *json = sl_json_load(file, error);
    const bool ok =
        json && (sl_poses_recognise(json) ? sl_poses_read : read_path)(path, json, error);
    cJSON_Delete(json);
    return ok;
}

static void write_point(const char *before, const char *key, const double point[3], FILE *out) {
    (void)fprintf(out, "%s\"%s\": [%.17g, %.17g, %.17g]", before, key, point[0], point[1],
                  point[2]);
}

void sl_keyframes_write(const sl_camera_path *path, FILE *out) {
    write_point("{\n  ", "up", path->up, out);
    (void)fputs(",\n  \"keyframes\": [", out);
    for (uint32_t i = 0; i < path->keyframe_count; i++) {
        const sl_keyframe *keyframe = &path->keyframes[i];
        (void)fprintf(out, "%s\n    {\"t\": %.6f", i > 0 ? "," : "", keyframe->time_s);
        write_point(", ", "eye", keyframe->eye, out);
        write_point(", ", "target", keyframe->target, out);
        (void)fputc('}', out);
    }
    (void)fputs("\n  ]\n}\n", out);
}

double sl_keyframes_duration_s(const sl_camera_path *path) {
    return path->keyframes[path->keyframe_count - 1].time_s - path->keyframes[0].time_s;
}

void sl_keyframes_pose(const sl_camera_path *path, double progress, sl_camera *camera) {
    const sl_keyframe *last = &path->keyframes[path->keyframe_count - 1];
    const double time_s = progress < 1
                              ? path->keyframes[0].time_s + progress * sl_keyframes_duration_s(path)
                              : last->time_s;
    const sl_keyframe *from = path->keyframes;
    for (uint32_t step = 1U << 30; step > 0; step /= 2) {
        from += last - from >= step && from[step].time_s <= time_s ? step : 0;
    }
    const sl_keyframe *to = from < last ? from + 1 : from;
    const double part = from < last ? (time_s - from->time_s) / (to->time_s - from->time_s) : 0;
    double forward[3];
    double up[3];
    for (uint32_t i = 0; i < 3; i++) {
        up[i] = from->up[i] + part * (to->up[i] - from->up[i]);
        camera->eye[i] = from->eye[i] + part * (to->eye[i] - from->eye[i]);
        camera->target[i] = from->target[i] + part * (to->target[i] - from->target[i]);
        forward[i] = camera->target[i] - camera->eye[i];
    }
    if (!path->keeps_up && sl_normalize(up) > 0) {
        memcpy(camera->up, up, sizeof up);
    }
    /* Half way through an about-turn, the target passes through the eye. */
    if (sl_normalize(forward) == 0) {
        sl_add_scaled(to->target, -1, to->eye, forward);
        sl_add_scaled(camera->eye, 1, forward, camera->target);
    }
}
