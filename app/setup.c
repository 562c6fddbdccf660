#include "app/setup.h"

#include "app/experiment/expect.h"
#include "app/json.h"
#include "app/statistics.h"
#include "base/file.h"
#include "base/params.h"
#include "base/vec3d.h"

#include <splatloom/splat.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_FRAMES 10000000

/* "variants" and "sweep" never get this far, but belong among the suggestions. */
static const char *const own_keys[] = {"scene",  "camera",   "size",    "draw_frames", "quality",
                                       "audit",  "repeats",  "warm_up", "timeout",     "logs",
                                       "expect", "variants", "sweep",   NULL};

enum { SCENE, DRAW_FRAMES, QUALITY, AUDIT, REPEATS, WARM_UP, TIMEOUT, LOGS, PARAM_COUNT };
const sl_param sl_setup_params[PARAM_COUNT + 1] = {
    [SCENE] = {"scene", SL_PARAM_TEXT, "", .help = "A file, a folder, a URL or synthetic:museum."},
    [DRAW_FRAMES] = {"draw_frames", SL_PARAM_INTEGER, "8", 1, INFINITY,
                     .help = "How many frames are drawn, evenly spread."},
    [QUALITY] = {"quality", SL_PARAM_BOOL, "true",
                 .help = "Compare drawn frames with the same views fully loaded."},
    [AUDIT] = {"audit", SL_PARAM_BOOL, "false",
               .help = "Compare the drawn frames' lists with exact culling and order."},
    [REPEATS] = {"repeats", SL_PARAM_INTEGER, "1", 1, SL_MAX_REPEATS,
                 .help = "How often each run is made. Each repeat has other seeds."},
    [WARM_UP] = {"warm_up", SL_PARAM_INTEGER, "30", 0, MAX_FRAMES,
                 .help = "Frames that a job plays and discards before it is timed."},
    [TIMEOUT] = {"timeout", SL_PARAM_MS, "120s", 100, INFINITY,
                 .help = "A job that makes no progress for this long fails."},
    [LOGS] = {"logs", SL_PARAM_BOOL, "true",
              .help = "Keep every frame and event, for frames.csv, events.jsonl and the traces."},
};

enum { PATH, FRAMES, FPS, FOV, NEAR, FAR, SEED, CAMERA_PARAM_COUNT };
const sl_param sl_camera_params[CAMERA_PARAM_COUNT + 1] = {
    [PATH] = {"path", SL_PARAM_TEXT, "tour", .help = "A built-in path or a keyframe file."},
    [FRAMES] = {"frames", SL_PARAM_INTEGER, "600", 1, MAX_FRAMES,
                .help = "For a keyframe file the default is its duration times fps."},
    [FPS] = {"fps", SL_PARAM_NUMBER, "60", 0.01, 10000, .help = "Frames in a second of the clock."},
    [FOV] = {"fov", SL_PARAM_NUMBER, "60", 1, 170,
             .help = "The vertical field of view, in degrees."},
    [NEAR] = {"near", SL_PARAM_NUMBER, "0.1", 1e-6, 1e9,
              .help = "Splats whose centres are nearer are dropped."},
    [FAR] = {"far", SL_PARAM_NUMBER, "unlimited", 1e-6, INFINITY,
             .help = "Splats whose centres are farther are dropped."},
    [SEED] = {"seed", SL_PARAM_INTEGER, "1", 0, UINT32_MAX,
              .help = "For a built-in path with chance in it."},
};

const sl_setup_key sl_setup_keys[] = {
    {"size", "The picture's width and height, in pixels."},
    {"camera.up", "A direction such as [0, 0, 1]. By default the path's, or else the scene's."},
    {"expect",
     "Figures of a run, each with a min, a max or both. If one is not met, run exits with 1."},
    {"variants", "Named sets of changes to these settings. The first is the baseline."},
    {"sweep", "Dotted keys, each with a list of values. Every combination is run."},
    {0},
};

static bool read_size(sl_setup *setup, sl_error *error) {
    const cJSON *size = sl_json_get(setup->config, "size");
    uint32_t sides[2] = {1280, 720};
    if (size &&
        !(cJSON_IsArray(size) && cJSON_GetArraySize(size) == 2 &&
          sl_json_index(size->child, SL_MAX_PICTURE_SIDE, &sides[0]) && sides[0] > 0 &&
          sl_json_index(size->child->next, SL_MAX_PICTURE_SIDE, &sides[1]) && sides[1] > 0)) {
        return SL_REFUSE(error, "size: found %s, but it must be [width, height], each from 1 to %d",
                         sl_json_quote(size).text, SL_MAX_PICTURE_SIDE);
    }
    setup->lens.width = sides[0];
    setup->lens.height = sides[1];
    return sl_put_vector(setup->resolved, "size", (double[]){sides[0], sides[1]}, 2) ||
           SL_NO_MEMORY(error);
}

/* A file's path keeps its own times: the frames are spread over them. */
static bool time_keyframes(sl_setup *setup, double fps, bool frames_given, sl_error *error) {
    const double duration_s = sl_keyframes_duration_s(&setup->path);
    if (!frames_given) {
        if (duration_s * fps >= MAX_FRAMES) {
            return SL_REFUSE(error,
                             "camera.path: lasts %g s, which is more than the limit of %d "
                             "frames; is t in seconds?",
                             duration_s, MAX_FRAMES);
        }
        setup->frames = (uint32_t)round(duration_s * fps) + 1;
    }
    if (duration_s > 0 && setup->frames > 1) {
        setup->frame_step_s = duration_s / (setup->frames - 1);
    }
    return sl_put_number(sl_json_get(setup->resolved, "camera"), "frames", setup->frames) ||
           SL_NO_MEMORY(error);
}

static bool read_camera(sl_setup *setup, const sl_camera_path *known, sl_error *error) {
    static const char *const other_keys[] = {"up", NULL};
    sl_value values[CAMERA_PARAM_COUNT];
    if (!sl_params_read_group(sl_camera_params, other_keys, setup->config, "camera", values,
                              setup->resolved, error)) {
        return false;
    }
    sl_camera *lens = &setup->lens;
    lens->fov_deg = values[FOV].number;
    lens->near = values[NEAR].number;
    lens->far = values[FAR].number;
    if (lens->far <= lens->near) {
        return SL_REFUSE(error, "camera.far: found %g, but it must be beyond near, which is %g",
                         lens->far, lens->near);
    }
    setup->borrows_path = known != NULL;
    if (known) {
        setup->path = *known;
    } else if (!sl_camera_path_open(&setup->path, values[PATH].text, error)) {
        /* A file that the config names in vain is a fault of the config. */
        error->status = access(values[PATH].text, F_OK) == 0 ? error->status : SL_BAD_SETTINGS;
        return SL_FAIL_IN(error, "camera.path: ");
    }
    setup->path.seed = (uint64_t)values[SEED].integer;
    const cJSON *camera = sl_json_get(setup->config, "camera");
    const cJSON *up = sl_json_get(camera, "up");
    memcpy(lens->up, setup->path.up, sizeof lens->up);
    if (up && !(sl_json_numbers(up, 3, lens->up) && sl_dot(lens->up, lens->up) > 0)) {
        return SL_REFUSE(error, "camera.up: found %s, but it must be a direction such as [0, 0, 1]",
                         sl_json_quote(up).text);
    }
    setup->path.keeps_up = up != NULL;
    if (setup->path.fov_deg > 0 && !sl_json_get(camera, "fov")) {
        lens->fov_deg =
            fmin(fmax(setup->path.fov_deg, sl_camera_params[FOV].min), sl_camera_params[FOV].max);
        if (!sl_put_number(sl_json_get(setup->resolved, "camera"), "fov", lens->fov_deg)) {
            return SL_NO_MEMORY(error);
        }
    }
    setup->frames = (uint32_t)values[FRAMES].integer;
    setup->frame_step_s = 1 / values[FPS].number;
    return !setup->path.keyframes ||
           time_keyframes(setup, values[FPS].number, sl_json_get(camera, "frames"), error);
}

sl_settings *sl_setup_settings(sl_context *context, const cJSON *config, sl_error *error) {
    return sl_settings_from(context, config, own_keys, error);
}

bool sl_setup_read(sl_setup *setup, sl_context *context, cJSON *config, const sl_camera_path *known,
                   sl_error *error) {
    *setup = (sl_setup){.config = config, .resolved = cJSON_CreateObject()};
    if (!setup->resolved) {
        return SL_NO_MEMORY(error);
    }
    setup->settings = sl_setup_settings(context, config, error);
    sl_value values[PARAM_COUNT];
    if (!setup->settings ||
        !sl_params_read(sl_setup_params, config, values, setup->resolved, error) ||
        !read_size(setup, error) || !read_camera(setup, known, error)) {
        return false;
    }
    setup->wall_clock = strcmp(sl_result_text(config, "clock"), "wall") == 0;
    setup->async = strcmp(sl_result_text(config, "pipeline"), "async") == 0;
    /* The resolved settings are saved, so only the config keeps a URL's credentials. */
    setup->scene = cJSON_GetStringValue(sl_json_get(config, "scene"));
    setup->draw_frames = (uint32_t)fmin(values[DRAW_FRAMES].number, setup->frames);
    setup->audit = values[AUDIT].integer;
    setup->quality = values[QUALITY].integer;
    setup->logs = values[LOGS].integer;
    setup->repeats = (uint32_t)values[REPEATS].integer;
    setup->warm_up_frames = (uint32_t)fmin(values[WARM_UP].number, setup->frames);
    setup->timeout_ms = values[TIMEOUT].number;
    setup->expectations = sl_expect_read(sl_json_get(config, "expect"), error);
    if (!setup->expectations) {
        return false;
    }
    if (!*values[SCENE].text) {
        return SL_REFUSE(error, "scene: is missing; name a file or \"synthetic:museum\"");
    }
    return sl_json_put(setup->resolved, "scene",
                       cJSON_CreateString(sl_source_label(setup->scene).text)) ||
           SL_NO_MEMORY(error);
}

void sl_setup_free(sl_setup *setup) {
    if (!setup->borrows_path) {
        sl_camera_path_free(&setup->path);
    }
    sl_settings_destroy(setup->settings);
    cJSON_Delete(setup->expectations);
    cJSON_Delete(setup->resolved);
    cJSON_Delete(setup->config);
}

sl_camera sl_setup_lens(const sl_setup *setup, const sl_scene_info *scene) {
    sl_camera lens = setup->lens;
    if (sl_dot(lens.up, lens.up) == 0) {
        memcpy(lens.up, sl_dot(scene->up, scene->up) > 0 ? scene->up : (double[]){0, -1, 0},
               sizeof lens.up);
    }
    return lens;
}

sl_camera *sl_setup_cameras(const sl_setup *setup, const sl_scene *scene,
                            uint64_t *peak_demand_bytes, sl_error *error) {
    const sl_scene_info *info = sl_scene_describe(scene);
    sl_camera *cameras = calloc(setup->frames, sizeof *cameras);
    for (uint32_t frame = 0; cameras && frame < setup->frames; frame++) {
        cameras[frame] = sl_setup_lens(setup, info);
        sl_camera_path_pose(&setup->path, info, frame, setup->frames, &cameras[frame]);
    }
    if (!(cameras || SL_NO_MEMORY(error)) ||
        (peak_demand_bytes && !sl_scene_peak_demand(scene, setup->settings, cameras, setup->frames,
                                                    peak_demand_bytes, error))) {
        free(cameras);
        return NULL;
    }
    return cameras;
}
