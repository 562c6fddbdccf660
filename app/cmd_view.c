#include "app/config.h"
#include "app/view/viewer.h"

#include <locale.h>
#include <stdlib.h>

enum { CONFIG, OUT };
static const sl_option options[] = {
    [CONFIG] = {"config", "FILE",
                "take settings from this config, and split the window between its variants"},
    [OUT] = {"out", "DIR", "save screenshots and flights here (default: the working directory)",
             'o'},
    SL_SET_OPTION,
    {0},
};

/* A window runs in real time, unless the config says otherwise. */
static bool adapt(cJSON *document, sl_error *error) {
    const cJSON *variants = sl_json_get(document, "variants");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "sweep");
    for (cJSON *variant = cJSON_IsArray(variants) ? variants->child : NULL; variant;
         variant = variant->next) {
        cJSON_DeleteItemFromObjectCaseSensitive(variant, "scene");
    }
    return (sl_json_get(document, "clock") || sl_config_set(document, "clock=wall", error)) &&
           (sl_json_get(document, "pipeline") || sl_config_set(document, "pipeline=async", error));
}

static bool view(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    /* The overlay reads names as UTF-8 whatever the user's locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    sl_experiment experiment = {0};
    sl_viewer viewer = {app->context, &experiment,
                        arguments->options[OUT] ? arguments->options[OUT] : ".", pthread_self()};
    app->window = (sl_hooks){&viewer, NULL, sl_viewer_progress, sl_viewer_gl};
    const bool ok = sl_experiment_load(&experiment, arguments->options[CONFIG],
                                       arguments->operands[0], arguments, error) &&
                    adapt(experiment.document, error) &&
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
    "`pipeline` async, unless they are set.\n\n" SL_SCENE_HELP,
    options,
    view,
};
