/* A session with the plugin in it, on a seeded path of jumps, steps, turns and rests. */
#include "app/config.h"
#include "app/sdk/dice.h"
#include "app/sdk/spy.h"
#include "app/sdk/trial.h"
#include "app/settings.h"
#include "base/vec3d.h"

#include <stdlib.h>

#define FRAME_S (1.0 / 30)

enum { JUMP, STEP, TURN, REST, MOVE_COUNT = 6 }; /* the rest both step and turn */

#define COMPANIONS                                                                                 \
    "{\"eviction\": \"lru\", \"prefetch\": \"none\", \"culling\": \"%s\", \"sorting\": "           \
    "\"radix\", "                                                                                  \
    "\"raster\": \"none\", \"adapter\": {\"plugin\": \"probe\", \"seed\": %u, \"style\": %u}, "    \
    "\"threads\": 2, \"budget\": \"70%%\", \"working_share\": 1, \"detail\": 0, "                  \
    "\"background\": [0.1, 0.2, 0.3]}"

const float sl_trip_background[3] = {0.1F, 0.2F, 0.3F};

/* Policies get many tiles, little room, and a slow link that fails. */
static const char policy_layer[] =
    "{\"adapter\": {\"levels\": 4, \"splats\": 400}, \"budget\": \"10%\", \"working_share\": 0.7, "
    "\"detail\": 0.2, "
    "\"prefetch\": \"motion\", \"link\": {\"latency\": 20, \"jitter\": 40, \"failure_rate\": "
    "0.05}}";

static const char adapter_layer[] = "{\"budget\": \"1.2x\", \"detail\": 1}";

static bool is_policy(const sl_trip *trip) { return trip->trial->plugin->kind < SL_CULLING; }

static bool set_params(cJSON *config, sl_kind kind, const sl_arguments *arguments,
                       sl_error *error) {
    const char *key = sl_kind_name(kind);
    for (uint32_t i = 0; i < arguments->set_count; i++) {
        const char *set = arguments->sets[i];
        const char *rest = strncmp(set, key, strlen(key)) == 0 ? set + strlen(key) : "";
        if (*rest != '.' || strncmp(rest, ".plugin=", strlen(".plugin=")) == 0) {
            return SL_REFUSE(error,
                             "--set %s: only the plugin's own parameters can be set here, as "
                             "%s.KEY=VALUE",
                             set, key);
        }
        if (!sl_config_set(config, set, error)) {
            return false;
        }
    }
    return true;
}

static uint64_t seed_of(const sl_trip *trip) { return sl_hash(trip->trial->seed, trip->number); }

sl_settings *sl_trip_settings(sl_trip *trip, sl_error *error) {
    const sl_trial *trial = trip->trial;
    const sl_kind kind = trial->plugin->kind;
    const char *key = sl_kind_name(kind);
    cJSON *config = sl_config_load(NULL, error);
    /* Every other trip hands a sorter or a raster the splats behind the camera too. */
    const bool ok =
        config &&
        sl_sdk_add_layer(config, error, COMPANIONS, trip->number % 2 ? "none" : "cpu-scalar",
                         (uint32_t)seed_of(trip), trip->number % SL_STYLES) &&
        (!is_policy(trip) || sl_sdk_add_layer(config, error, "%s", policy_layer)) &&
        (kind != SL_ADAPTER || sl_sdk_add_layer(config, error, "%s", adapter_layer)) &&
        (sl_json_put(config, key, cJSON_CreateString(trial->plugin->name)) ||
         SL_NO_MEMORY(error)) &&
        set_params(config, kind, trial->arguments, error) &&
        (!trip->choice || sl_config_put(config, key, trip->choice, error)) &&
        (!trip->layer || sl_sdk_add_layer(config, error, "%s", trip->layer));
    trip->is_async = strcmp(sl_result_text(config, "pipeline"), "async") == 0;
    sl_settings *settings = ok ? sl_settings_from(trial->app->context, config, NULL, error) : NULL;
    cJSON_Delete(config);
    return settings;
}

/* One in three sees the whole scene from outside, and the others stand within it. */
static sl_camera jump(const sl_trip *trip, uint32_t count, sl_dice *dice) {
    const sl_scene_info *scene = sl_scene_describe(trip->scene);
    const double size = fmax(sl_focus_size(scene), 1e-3);
    const bool is_outside = trip->looks_away || (trip->number + count) % 3 == 0;
    sl_camera camera = {.fov_deg = is_outside ? 60 : sl_dice_between(dice, 20, 130),
                        .near = size * sl_dice_between(dice, 0.001, 0.03),
                        .far = is_outside || sl_dice_below(dice, 2) ? INFINITY : size / 3,
                        .width = 49 + sl_dice_below(dice, 48),
                        .height = 33 + sl_dice_below(dice, 32)};
    double middle[3];
    double direction[3];
    for (uint32_t k = 0; k < 3; k++) {
        const double extent = scene->focus_max[k] - scene->focus_min[k];
        middle[k] = scene->focus_min[k] + extent / 2;
        camera.eye[k] = middle[k] + extent * sl_dice_between(dice, -0.4, 0.4);
        camera.up[k] = sl_dice_between(dice, -1, 1);
        direction[k] = middle[k] - camera.eye[k] + size * sl_dice_between(dice, -0.1, 0.1);
    }
    sl_normalize(direction);
    if (is_outside) {
        sl_add_scaled(middle, trip->looks_away ? 3 * size : -size, direction, camera.eye);
    }
    sl_add_scaled(camera.eye, size, direction, camera.target);
    return camera;
}

static void plan_path(sl_trip *trip) {
    sl_dice dice = {~seed_of(trip)};
    const double size = fmax(sl_focus_size(sl_scene_describe(trip->scene)), 1e-3);
    for (uint32_t i = 0; i < trip->frames; i++) {
        const uint32_t move = i % MOVE_COUNT;
        sl_camera *camera = &trip->cameras[i];
        *camera = move == JUMP ? jump(trip, i / MOVE_COUNT, &dice) : camera[-1];
        for (uint32_t k = 0; k < 3 && move != JUMP && move != REST; k++) {
            const double step = move == TURN ? 0 : size * sl_dice_between(&dice, -0.005, 0.005);
            const double turn = move == STEP ? 0 : size * sl_dice_between(&dice, -0.05, 0.05);
            camera->eye[k] += step;
            camera->target[k] += step + turn;
        }
    }
}

bool sl_trip_begin(sl_trip *trip, sl_error *error) {
    sl_trial *trial = trip->trial;
    const char *source = trip->source                        ? trip->source
                         : trial->plugin->kind == SL_ADAPTER ? trial->source
                                                             : SL_PROBE_SOURCE;
    if (trip->frames == 0) {
        trip->frames = MOVE_COUNT * (is_policy(trip) ? 12 : 2);
    }
    trip->settings = sl_trip_settings(trip, error);
    trial->has_flown |= trip->settings != NULL;
    trip->scene = !trip->settings  ? NULL
                  : trip->borrowed ? trip->borrowed
                                   : sl_scene_open(trip->settings, source, false, error);
    if (!trip->scene) {
        return false;
    }
    plan_path(trip);
    uint64_t peak_bytes;
    trip->session = sl_scene_peak_demand(trip->scene, trip->settings, trip->cameras, trip->frames,
                                         &peak_bytes, error)
                        ? sl_session_create(trip->scene, trip->settings, peak_bytes, error)
                        : NULL;
    return trip->session && sl_session_foresee(trip->session, trip->cameras, trip->frames, error);
}

/* Each comes in its own stretch of the path, in the middle. */
static bool upset(sl_trip *trip, sl_error *error) {
    sl_session *session = trip->session;
    const sl_kind kind = trip->trial->plugin->kind;
    const uint64_t budget_bytes = sl_session_summary(session).counters.budget_bytes;
    switch (trip->frames_done % (5 * MOVE_COUNT)) {
    case MOVE_COUNT + TURN:
        return kind == SL_ADAPTER || sl_session_set_plugin(session, kind, trip->settings, error);
    case 2 * MOVE_COUNT + STEP:
        sl_session_pause(session);
        return true;
    case 2 * MOVE_COUNT + REST:
        sl_session_resume(session);
        return sl_session_set_budget(session, budget_bytes / 2 + 1, error);
    case 3 * MOVE_COUNT + REST:
        return sl_session_set_budget(session, budget_bytes, error);
    case 4 * MOVE_COUNT + STEP:
        return sl_session_set_scene(session, trip->scene, error);
    default:
        return true;
    }
}

/* If the plugin has answered, it is the core that found fault with that. */
bool sl_trip_excuses(const sl_trip *trip, const sl_error *error) {
    return trip->may_fail && !sl_spy_has_answered() &&
           !strstr(error->message, "failed without saying why");
}

bool sl_trip_step(sl_trip *trip, sl_error *error) {
    if (trip->is_upset && !upset(trip, error)) {
        return false;
    }
    const uint32_t i = trip->frames_done++;
    const sl_frame frame = {trip->cameras[i], i * FRAME_S,
                            .shading =
                                i % MOVE_COUNT == REST ? 1 + i / MOVE_COUNT % 2 : SL_SHADE_COLOUR};
    sl_frame_report report;
    const bool has_frame = sl_session_frame(trip->session, &frame, &report, error);
    const sl_counters counters = sl_session_summary(trip->session).counters;
    return (sl_spy_check(error) && sl_counters_check(&counters, error) &&
            (has_frame ? sl_session_figures(trip->session, &report, true) &&
                             sl_judge_frame(trip, &frame, &report, error)
                       : sl_trip_excuses(trip, error))) ||
           SL_FAIL_IN(error, "in frame %u, ", i + 1);
}

bool sl_trip_end(sl_trip *trip, bool ok, sl_error *error) {
    if (trip->session) {
        sl_session_close(trip->session);
        trip->counters = sl_session_summary(trip->session).counters;
        ok = ok && sl_counters_check(&trip->counters, error);
#define ADD(name) trip->trial->totals.name += trip->counters.name;
        SL_COUNTERS(ADD)
#undef ADD
    }
    sl_session_destroy(trip->session);
    sl_scene_destroy(trip->borrowed ? NULL : trip->scene);
    sl_settings_destroy(trip->settings);
    free(trip->picture.rgb);
    return ok && sl_spy_check(error);
}

bool sl_trip_make(sl_trip *trip, sl_error *error) {
    const bool has_begun = sl_trip_begin(trip, error);
    bool ok = has_begun || sl_trip_excuses(trip, error);
    while (has_begun && ok && trip->frames_done < trip->frames) {
        ok = sl_trip_step(trip, error);
    }
    return sl_trip_end(trip, ok, error);
}
