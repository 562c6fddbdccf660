/* Camera paths that other programs write, as a matrix from camera to world for each pose. */
#include "app/camera_path.h"
#include "base/json.h"
#include "base/vec3d.h"

#include <splatloom/splat.h>
#include <stdlib.h>
#include <strings.h>

#define MAX_DURATION_S 1e9

bool sl_poses_recognise(const cJSON *json) {
    return cJSON_IsArray(json) || sl_json_get(json, "camera_path");
}

/* Reads the first three rows of a matrix, given as a list of rows or as one list of numbers. */
static bool read_rows(const cJSON *matrix, uint32_t columns, double *numbers) {
    const cJSON *row = cJSON_IsArray(matrix) ? matrix->child : NULL;
    if (!cJSON_IsArray(row)) {
        return sl_json_numbers(matrix, columns * columns, numbers) ||
               sl_json_numbers(matrix, 3 * columns, numbers);
    }
    for (uint32_t i = 0; i < 3; i++, row = row->next) {
        if (!row || !sl_json_numbers(row, columns, numbers + i * columns)) {
            return false;
        }
    }
    return true;
}

/* The trainer's cameras look along +z with -y up, as COLMAP's do. */
static bool read_trainer_pose(const cJSON *item, sl_keyframe *pose, double forward[3],
                              double *fov_deg, sl_error *error) {
    double rotation[9];
    if (!sl_json_numbers(sl_json_get(item, "position"), 3, pose->eye) ||
        !read_rows(sl_json_get(item, "rotation"), 3, rotation)) {
        return SL_REFUSE(error, "needs \"position\": [x, y, z] and a 3x3 \"rotation\"");
    }
    for (uint32_t k = 0; k < 3; k++) {
        pose->up[k] = -rotation[3 * k + 1];
        forward[k] = rotation[3 * k + 2];
    }
    *fov_deg = atan(cJSON_GetNumberValue(sl_json_get(item, "height")) / 2 /
                    cJSON_GetNumberValue(sl_json_get(item, "fy"))) *
               360 / M_PI;
    return true;
}

/* Nerfstudio's look along -z with +y up, as OpenGL's do. */
static bool read_nerfstudio_pose(const cJSON *item, sl_keyframe *pose, double forward[3],
                                 double *fov_deg, sl_error *error) {
    double matrix[16];
    if (!read_rows(sl_json_get(item, "camera_to_world"), 4, matrix)) {
        return SL_REFUSE(error, "needs a 4x4 \"camera_to_world\"");
    }
    for (uint32_t k = 0; k < 3; k++) {
        pose->up[k] = matrix[4 * k + 1];
        forward[k] = -matrix[4 * k + 2];
        pose->eye[k] = matrix[4 * k + 3];
    }
    *fov_deg = cJSON_GetNumberValue(sl_json_get(item, "fov"));
    return true;
}

static bool aim(sl_keyframe *pose, double forward[3], sl_error *error) {
    double right[3];
    sl_normalize(forward);
    sl_normalize(pose->up);
    sl_cross(forward, pose->up, right);
    sl_add_scaled(pose->eye, 1, forward, pose->target);
    if (sqrt(sl_dot(pose->eye, pose->eye)) > SL_MAX_COORDINATE) {
        return SL_REFUSE(error, "lies beyond the limit of %g", SL_MAX_COORDINATE);
    }
    return sl_normalize(right) > 0.5 || SL_REFUSE(error, "its matrix is not a rotation");
}

/* The trainer's cameras have no times, and get a second each. */
static bool read_step(const cJSON *json, uint32_t count, double *step_s, sl_error *error) {
    const cJSON *type = sl_json_get(json, "camera_type");
    const cJSON *seconds = sl_json_get(json, "seconds");
    const cJSON *fps = sl_json_get(json, "fps");
    if (cJSON_IsString(type) && strcasecmp(type->valuestring, "perspective") != 0) {
        return SL_REFUSE(error, "camera_type: found %s, and only \"perspective\" can be drawn",
                         sl_json_quote(type).text);
    }
    *step_s = seconds ? cJSON_GetNumberValue(seconds) / count
              : fps   ? 1 / cJSON_GetNumberValue(fps)
                      : 1;
    return (*step_s > 0 && *step_s * count <= MAX_DURATION_S) ||
           SL_REFUSE(error, "%s: found %s, but it must be a number above 0",
                     seconds ? "seconds" : "fps", sl_json_quote(seconds ? seconds : fps).text);
}

bool sl_poses_read(sl_camera_path *path, const cJSON *json, sl_error *error) {
    const bool is_trainer = cJSON_IsArray(json);
    const cJSON *list = is_trainer ? json : sl_json_get(json, "camera_path");
    if (!cJSON_IsArray(list) || !list->child) {
        return SL_REFUSE(error, "needs a list of one camera or more");
    }
    const uint32_t count = (uint32_t)cJSON_GetArraySize(list);
    double step_s;
    if (!read_step(json, count, &step_s, error)) {
        return false;
    }
    path->keyframes = calloc(count, sizeof *path->keyframes);
    if (!path->keyframes) {
        return SL_NO_MEMORY(error);
    }
    for (const cJSON *item = list->child; item; item = item->next) {
        sl_keyframe *pose = &path->keyframes[path->keyframe_count];
        double forward[3];
        double fov_deg;
        if (!(is_trainer ? read_trainer_pose : read_nerfstudio_pose)(item, pose, forward, &fov_deg,
                                                                     error) ||
            !aim(pose, forward, error)) {
            return SL_FAIL_IN(error, "%s[%u]: ", is_trainer ? "" : "camera_path",
                              path->keyframe_count);
        }
        pose->time_s = step_s * path->keyframe_count++;
        path->fov_deg = item == list->child && fov_deg > 0 ? fov_deg : path->fov_deg;
        sl_add_scaled(path->up, 1, pose->up, path->up);
    }
    sl_normalize(path->up);
    return true;
}
