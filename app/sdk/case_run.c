/* One case of `plugin check`, in this process. */
#include "app/sdk/spy.h"
#include "app/sdk/trial.h"
#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

static bool make_reference(sl_trial *trial, sl_settings **settings, sl_error *error) {
    *settings = sl_settings_parse(
        trial->app->context,
        "{\"raster\": {\"plugin\": \"cpu-tiles\", \"min_transmittance\": 1e-9}, \"threads\": 1}",
        NULL, error);
    trial->reference = *settings ? sl_instance_create(*settings, SL_RASTER, error) : NULL;
    return trial->reference != NULL;
}

/* The reference is made first, since the plugin may take its name. */
static bool run_loaded(sl_trial *trial, const sl_case *chosen, const sl_plugin *plugin,
                       sl_error *error) {
    sl_context *context = trial->app->context;
    const bool is_adapter = plugin->kind == SL_ADAPTER;
    sl_settings *settings = NULL;
    trial->plugin = sl_spy_on(plugin);
    const bool ok =
        (plugin->kind != SL_RASTER || make_reference(trial, &settings, error)) &&
        (!is_adapter || chosen == sl_cases ||
         (sl_sdk_source(plugin, trial->arguments->operands[1],
                        trial->arguments->options[SL_SDK_SCENE], trial->source, error) &&
          sl_scratch_folder(trial->folder, error) &&
          (setenv("XDG_CACHE_HOME", trial->folder, 1) == 0 || SL_NO_MEMORY(error)))) &&
        (is_adapter || !trial->arguments->options[SL_SDK_SCENE] ||
         SL_REFUSE(error,
                   "--scene is for adapters; the other kinds are checked on made-up scenes")) &&
        sl_context_add(context, &sl_probe, error) &&
        sl_context_add(context, trial->plugin, error) && chosen->run(trial, error);
    sl_instance_destroy(trial->reference);
    sl_settings_destroy(settings);
    return ok;
}

static void run_case(sl_trial *trial, const sl_case *chosen, sl_finding *finding) {
    sl_app *app = trial->app;
    sl_error error;
    /* The plugins beside it must be the bundled ones. */
    (void)unsetenv("SPLATLOOM_PLUGIN_PATH");
    app->context = sl_context_create(&app->hooks, &error);
    const sl_plugin *plugin =
        app->context ? sl_context_load(app->context, trial->arguments->operands[1], &error) : NULL;
    if (plugin) {
        finding->kind = plugin->kind;
        (void)snprintf(finding->name, sizeof finding->name, "%s", plugin->name);
    }
    const bool ok = plugin &&
                    (chosen->kinds >> plugin->kind & 1 ||
                     SL_REFUSE(&error, "--case %s is not for %s plugins", chosen->name,
                               sl_kind_name(plugin->kind))) &&
                    run_loaded(trial, chosen, plugin, &error);
    const bool is_usage = !ok && error.status == SL_BAD_SETTINGS && !trial->has_flown;
    finding->verdict = ok         ? (trial->is_skipped ? SL_SKIPPED : SL_PASSED)
                       : is_usage ? SL_MISUSED
                                  : SL_BROKEN;
    (void)snprintf(finding->note, sizeof finding->note, "%s", ok ? trial->note : error.message);
    sl_make_showable(finding->note);
    if (*trial->folder) {
        (void)sl_folder_remove(trial->folder);
    }
    sl_context_destroy(app->context);
    app->context = NULL;
}

void sl_case_run(sl_app *app, const sl_arguments *arguments, const sl_case *chosen, uint32_t seed,
                 sl_finding *finding) {
    /* What the plugin prints is no result. */
    const int output = dup(STDOUT_FILENO);
    (void)dup2(STDERR_FILENO, STDOUT_FILENO);
    run_case(&(sl_trial){app, arguments, seed}, chosen, finding);
    (void)fflush(stdout);
    (void)dup2(output, STDOUT_FILENO);
    close(output);
}
