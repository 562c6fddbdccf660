#include "app/aim.h"
#include "app/config.h"
#include "app/experiment.h"
#include "app/picture.h"
#include "base/file.h"
#include "base/units.h"

#include <stdlib.h>

enum { OUT, EYE, TARGET, UP, FOV, SIZE, CONFIG };
static const sl_option options[] = {
    [OUT] = {"out", "OUT.png", "the picture to write (required)", 'o'},
    [EYE] = SL_EYE_OPTION,
    [TARGET] = SL_TARGET_OPTION,
    [UP] = SL_UP_OPTION,
    [FOV] = {"fov", "DEG", "the vertical field of view (default: 60)"},
    [SIZE] = {"size", "WxH", "in pixels (default: 1280x720)"},
    [CONFIG] = {"config", "FILE", "take settings from this config, and its first variant"},
    SL_SET_OPTION,
    {0},
};

typedef struct shot {
    sl_numbers by_option[SIZE + 1];
} shot;

static bool parse_shot(const sl_arguments *arguments, shot *wanted, sl_error *error) {
    const char *out = arguments->options[OUT];
    if (!out || !sl_text_ends_with(out, ".png")) {
        return SL_REFUSE(error, "render needs -o with a file name that ends in .png");
    }
    for (uint32_t i = EYE; i <= SIZE; i++) {
        if (!sl_numbers_read(&options[i], arguments->options[i], &wanted->by_option[i], error)) {
            return false;
        }
    }
    return true;
}

/* These options go over the first variant too, which would otherwise replace them. */
static bool apply_options(sl_experiment *experiment, const shot *wanted, sl_error *error) {
    cJSON *document = experiment->document;
    cJSON *variant = cJSON_GetArrayItem(sl_json_get(document, "variants"), 0);
    cJSON *top = cJSON_IsObject(variant) ? variant : document;
    cJSON_DeleteItemFromObjectCaseSensitive(document, "sweep");
    const bool has_budget = sl_json_get(document, "budget") || sl_json_get(top, "budget");
    const bool is_limited = has_budget || sl_json_get(document, "detail") ||
                            sl_json_get(top, "detail") || sl_json_get(document, "max_splats") ||
                            sl_json_get(top, "max_splats");
    cJSON_DeleteItemFromObjectCaseSensitive(variant, "scene");
    return (has_budget || sl_config_set(top, "budget=100TB", error)) &&
           (is_limited || sl_config_set(top, "detail=0", error)) &&
           sl_config_set(top, "prefetch=none", error) &&
           (!wanted->by_option[UP].is_given ||
            sl_config_give(top, "camera.up",
                           cJSON_CreateDoubleArray(wanted->by_option[UP].values, 3), error)) &&
           (!wanted->by_option[FOV].is_given ||
            sl_config_give(top, "camera.fov", cJSON_CreateNumber(wanted->by_option[FOV].values[0]),
                           error)) &&
           (!wanted->by_option[SIZE].is_given ||
            sl_config_give(top, "size", cJSON_CreateDoubleArray(wanted->by_option[SIZE].values, 2),
                           error));
}

static sl_camera aim(const sl_setup *setup, const sl_scene_info *scene, const shot *wanted) {
    sl_camera camera = sl_setup_lens(setup, scene);
    sl_camera_overview(scene, &camera);
    sl_aim(&wanted->by_option[EYE], &wanted->by_option[TARGET], scene, &camera);
    return camera;
}

static bool draw(const sl_hooks *hooks, const sl_setup *setup, sl_scene *scene, const shot *wanted,
                 sl_buffer *png, uint32_t *lost_tiles, sl_error *error) {
    sl_frame frame = {.camera = aim(setup, sl_scene_describe(scene), wanted)};
    uint64_t demand_bytes;
    sl_session *session =
        sl_scene_peak_demand(scene, setup->settings, &frame.camera, 1, &demand_bytes, error)
            ? sl_session_create(scene, setup->settings, demand_bytes, error)
            : NULL;
    sl_picture picture = {0};
    sl_frame_report report;
    bool ok = session && sl_picture_take(&picture, session, &frame, &report, hooks, error);
    sl_progress("saving the picture", 0);
    ok = ok && sl_picture_png(&picture, png, error);
    if (ok && report.state == SL_BUDGET_DEGRADED) {
        sl_note("%s: %s more would give the detail asked for", sl_budget_state_name(report.state),
                sl_bytes_label((double)report.left_out_bytes).text);
    } else if (ok && report.splats == 0 && report.unloadable_tiles == 0) {
        sl_note("no splat is in view; `splatloom info` shows where the scene lies");
    }
    *lost_tiles = ok ? report.unloadable_tiles : 0;
    free(picture.rgb);
    sl_session_destroy(session);
    return ok;
}

static bool render(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    shot wanted;
    if (!parse_shot(arguments, &wanted, error)) {
        return false;
    }
    char out[PATH_MAX];
    if (!sl_path_follow(arguments->options[OUT], out)) {
        return SL_FAIL(error, "cannot write %s: %m", arguments->options[OUT]);
    }
    char folder[PATH_MAX];
    sl_path_folder(out, folder);
    sl_experiment experiment = {0};
    bool ok = sl_experiment_load(&experiment, arguments->options[CONFIG], arguments->operands[0],
                                 arguments, error) &&
              apply_options(&experiment, &wanted, error) &&
              sl_experiment_plan(&experiment, app, true, error) && sl_output_check(folder, error);
    const sl_setup *setup = ok ? &experiment.runs[0].setup : NULL;
    sl_progress("opening the scene", 0);
    sl_scene *scene =
        ok ? sl_scene_open(setup->settings, arguments->operands[0], false, error) : NULL;
    sl_buffer png = {0};
    uint32_t lost_tiles = 0;
    ok = scene && draw(&app->hooks, setup, scene, &wanted, &png, &lost_tiles, error) &&
         sl_output_write(folder, &(sl_output){sl_path_name(out), &png}, 1, error) &&
         (lost_tiles == 0 || sl_explain_unloadable(lost_tiles, error));
    sl_buffer_free(&png);
    sl_scene_destroy(scene);
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_render_command = {
    "render",
    "SCENE",
    1,
    1,
    "Draw one picture of a scene.",
    "It waits for all loading and, unless `budget`, `detail` or `max_splats` is set, draws every\n"
    "splat. "
    "Coordinates are the file's own. Near is 0.1, far unlimited and the background black, unless\n"
    "camera.near, camera.far or background is set.\n\n" SL_SCENE_HELP,
    options,
    render,
};
