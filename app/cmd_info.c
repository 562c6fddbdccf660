#include "app/experiment.h"
#include "app/experiment/figures.h"

#include <inttypes.h>

enum { JSON };
static const sl_option options[] = {
    [JSON] = {"json", NULL, "print JSON"},
    SL_SET_OPTION,
    {0},
};

static void print_vector(const char *label, const double vector[3], const char *remark) {
    printf("%-14s%.7g,%.7g,%.7g%s\n", label, vector[0], vector[1], vector[2], remark);
}

static void print_text(const sl_scene_info *scene) {
    printf("%-14s%s\n", "Format", scene->format);
    printf("%-14s%" PRIu64 "\n", "Splats", scene->splats);
    printf("%-14s%" PRIu64 "\n", "Skipped", scene->skipped);
    printf("%-14s%u\n", "SH degree", scene->sh_degree);
    printf("%-14s%s\n", "Anti-aliased", scene->antialiased ? "yes" : "no");
    printf("%-14s%.6f\n", "Mean opacity", scene->mean_opacity);
    print_vector("Min", scene->min, "");
    print_vector("Max", scene->max, "");
    print_vector("Up", scene->up, " (a guess; --up and camera.up override it)");
}

static bool info(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    sl_experiment experiment = {0};
    sl_scene *scene = NULL;
    if (sl_experiment_for_reading(&experiment, app, arguments->operands[0], arguments, error)) {
        scene =
            sl_scene_open(experiment.runs[0].setup.settings, arguments->operands[0], true, error);
    }
    sl_progress_clear();
    bool ok = scene != NULL;
    if (ok && arguments->options[JSON]) {
        ok = sl_print_json(sl_scene_json(sl_scene_describe(scene)), error);
    } else if (ok) {
        print_text(sl_scene_describe(scene));
    }
    sl_scene_destroy(scene);
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_info_command = {
    "info",
    "SCENE",
    1,
    1,
    "Tell what a scene holds.",
    "Min and max are those of the splats' centres. Skipped splats are those that cannot be drawn:\n"
    "with a NaN, an infinite place or size, or no rotation.\n\n" SL_SCENE_HELP,
    options,
    info,
};
