#include "app/report/report.h"
#include "app/results.h"
#include "app/summary.h"
#include "base/file.h"

#include <stdlib.h>

enum { SCENE, OUT };
static const sl_option options[] = {
    [SCENE] = {"scene", "SCENE", "use this scene instead of the config's"},
    [OUT] = {"out", "DIR", "write the results here (default: a new folder in results/)", 'o'},
    SL_SET_OPTION,
    {0},
};

static void choose_folder(const char *config, char folder[PATH_MAX]) {
    const char *name = sl_path_name(config);
    char stem[NAME_MAX + 1];
    (void)snprintf(stem, sizeof stem, "%.*s",
                   (int)(strlen(name) - (sl_text_ends_with(name, ".json") ? 5 : 0)), name);
    sl_output_name("results", stem, "", folder);
}

/* Moves each run's JSON into the whole. */
static cJSON *gather(const sl_app *app, const sl_experiment *experiment, sl_run_result *runs,
                     sl_error *error) {
    cJSON *array = cJSON_CreateArray();
    for (uint32_t i = 0; array && i < experiment->run_count; i++) {
        cJSON_AddItemToArray(array, runs[i].json);
        runs[i].json = NULL;
    }
    cJSON *results = array ? sl_results_make(app, experiment, array) : NULL;
    if (!results) {
        (void)SL_NO_MEMORY(error);
    }
    return results;
}

static bool save(const char *folder, const sl_experiment *experiment, const cJSON *results,
                 const sl_run_result *runs, sl_trace *trace, sl_error *error) {
    sl_buffer json = {0};
    sl_buffer html = {0};
    char *text = cJSON_Print(results);
    bool ok = (text || SL_NO_MEMORY(error)) && sl_buffer_open(&json, error) &&
              sl_buffer_open(&html, error);
    if (ok) {
        (void)fprintf(json.stream, "%s\n", text);
        sl_report_write(experiment, results, runs, html.stream);
    }
    const sl_output files[] = {{"frames.csv", &trace->frames},
                               {"events.jsonl", &trace->events},
                               {"report.html", &html},
                               {"results.json", &json}};
    ok = ok && sl_buffer_close(&json, error) && sl_buffer_close(&html, error) &&
         sl_output_write(folder, files, 4, error);
    sl_buffer_free(&html);
    sl_buffer_free(&json);
    cJSON_free(text);
    return ok;
}

static bool all_passed(const sl_experiment *experiment, const cJSON *results, sl_error *error) {
    const cJSON *run = sl_json_get(results, "runs")->child;
    for (uint32_t i = 0; run; i++, run = run->next) {
        if (*sl_result_text(run, "failed_check")) {
            return SL_FAIL(error, "%s%s%s failed a check: %s", experiment->runs[i].variant,
                           *experiment->runs[i].cell_text ? " at " : "",
                           experiment->runs[i].cell_text, sl_result_text(run, "failed_check"));
        }
    }
    return true;
}

static bool run_all(sl_app *app, const sl_experiment *experiment, const char *out,
                    sl_error *error) {
    sl_runner runner = {.app = app};
    sl_run_result *runs = calloc(experiment->run_count, sizeof *runs);
    bool ok = (runs || SL_NO_MEMORY(error)) && sl_output_check(out ? out : "results", error) &&
              sl_runner_check(experiment, error) && sl_trace_open(&runner.trace, error);
    for (uint32_t i = 0; ok && i < experiment->run_count; i++) {
        ok = sl_runner_run(&runner, experiment, i, &runs[i], error);
    }
    cJSON *results = ok ? gather(app, experiment, runs, error) : NULL;
    ok = results != NULL;
    if (ok) {
        char folder[PATH_MAX];
        choose_folder(experiment->path, folder);
        /* Saved first, since a closed pipe would end the process; printed even so. */
        ok = save(out ? out : folder, experiment, results, runs, &runner.trace, error);
        sl_progress_clear();
        sl_summary_print(experiment, results, stdout);
        (void)fflush(stdout);
        if (ok) {
            sl_note("wrote results.json, frames.csv, events.jsonl and report.html to %s",
                    out ? out : folder);
        }
        ok = ok && all_passed(experiment, results, error);
    }
    cJSON_Delete(results);
    for (uint32_t i = 0; runs && i < experiment->run_count; i++) {
        sl_run_result_free(&runs[i]);
    }
    free(runs);
    sl_runner_free(&runner);
    return ok;
}

static bool run(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    sl_experiment experiment = {0};
    const bool ok = sl_experiment_load(&experiment, arguments->operands[0],
                                       arguments->options[SCENE], arguments, error) &&
                    sl_experiment_plan(&experiment, app, false, error) &&
                    run_all(app, &experiment, arguments->options[OUT], error);
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_run_command = {
    "run",
    "EXPERIMENT.json",
    1,
    1,
    "Fly a camera path with each variant of a config, and compare them.",
    "It prints a table, and writes results.json, frames.csv, events.jsonl and report.html.\n"
    "Paths in the config are relative to it, and paths on the command line to the working\n"
    "directory. docs/configs.md lists the settings.\n\n" SL_SCENE_HELP,
    options,
    run,
};
