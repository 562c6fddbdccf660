#include "app/config.h"
#include "app/view/viewer.h"

#include <locale.h>
#include <stdlib.h>

enum { CONFIG, OUT, EYE, TARGET, UP };
static const sl_option options[] = {
    [CONFIG] = {"config", "FILE",
                "take settings from this config, and split the window between its variants"},
    [OUT] = {"out", "DIR", "save screenshots and flights here (default: the working directory)",
             'o'},
    [EYE] = SL_EYE_OPTION,
    [TARGET] = SL_TARGET_OPTION,
    [UP] = SL_UP_OPTION,
    SL_SET_OPTION,
    {0},
};

/* A window needs its pictures, which a replay does not make. */
static bool adapt_layer(cJSON *layer, const sl_numbers *up, sl_error *error) {
    cJSON_DeleteItemFromObjectCaseSensitive(layer, "replay");
    return !up->is_given ||
           sl_config_give(layer, "camera.up", cJSON_CreateDoubleArray(up->values, 3), error);
}

/* It runs in real time, unless the config says otherwise. */
static bool adapt(cJSON *document, const sl_numbers *up, sl_error *error) {
    const cJSON *variants = sl_json_get(document, "variants");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "sweep");
    bool ok = adapt_layer(document, up, error);
    for (cJSON *variant = cJSON_IsArray(variants) ? variants->child : NULL; ok && variant;
         variant = variant->next) {
        cJSON_DeleteItemFromObjectCaseSensitive(variant, "scene");
        ok = !cJSON_IsObject(variant) || adapt_layer(variant, up, error);
    }
    return ok && (sl_json_get(document, "clock") || sl_config_set(document, "clock=wall", error)) &&
           (sl_json_get(document, "pipeline") || sl_config_set(document, "pipeline=async", error));
}

static bool view(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    /* The overlay reads names as UTF-8 whatever the user's locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    const char *const *given = arguments->options;
    sl_experiment experiment = {0};
    sl_viewer viewer = {NULL, &experiment, given[OUT] ? given[OUT] : ".", pthread_self()};
    sl_numbers up;
    app->hooks.reloads_plugins = true;
    if (!sl_numbers_read(&options[EYE], given[EYE], &viewer.first_eye, error) ||
        !sl_numbers_read(&options[TARGET], given[TARGET], &viewer.first_target, error) ||
        !sl_numbers_read(&options[UP], given[UP], &up, error) ||
        !(viewer.context = app->context = sl_context_create(&app->hooks, error))) {
        return false;
    }
    app->window = (sl_hooks){&viewer, NULL, sl_opening_progress, sl_viewer_gl};
    const bool ok = sl_experiment_load(&experiment, arguments->options[CONFIG],
                                       arguments->operands[0], arguments, error) &&
                    adapt(experiment.document, &up, error) &&
                    sl_experiment_plan(&experiment, app, false, error) &&
                    (!arguments->options[OUT] || sl_output_check(viewer.folder, error)) &&
                    sl_viewer_run(&viewer, arguments->operands[0], error);
    app->window = (sl_hooks){0};
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_view_command = {
    "view",
    "SCENE",
    1,
    1,
    "Look around a scene in a window, and watch its policies at work.",
    "Drag to orbit, scroll to zoom and fly with WASD; H lists all keys. `clock` is wall and\n"
    "`pipeline` async, unless they are set. A plugin that is rebuilt is "
    "reloaded.\n\n" SL_SCENE_HELP,
    options,
    view,
    .makes_context = true,
};
