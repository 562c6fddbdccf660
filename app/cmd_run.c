#include "app/experiment/conduct.h"
#include "app/experiment/store.h"
#include "app/report/results.h"

#include <unistd.h>

enum { SCENE, OUT, REPLACE, LIST_JOBS, JOB };
static const sl_option options[] = {
    [SCENE] = {"scene", "SCENE", "use this scene instead of the config's"},
    [OUT] = {"out", "DIR", "keep the results here (default: a folder in results/)", 'o'},
    [REPLACE] = SL_REPLACE_OPTION,
    [LIST_JOBS] = {"list-jobs", NULL, "print the jobs' numbers, and run nothing"},
    [JOB] = {"job", "K[-LAST]", "run only this job or stretch, for `splatloom report` to gather"},
    SL_SET_OPTION,
    {0},
};

/* The first of results/NAME, results/NAME-2, ... that is free, or that was left unfinished. */
static sl_path choose_folder(const sl_jobs *jobs) {
    const char *name = sl_path_name(jobs->experiment->path);
    const int length = (int)(strlen(name) - (sl_text_ends_with(name, ".json") ? 5 : 0));
    sl_path folder;
    for (uint32_t number = 1;; number++) {
        (void)snprintf(folder.text, sizeof folder.text,
                       number > 1 ? "results/%.*s-%u" : "results/%.*s", length, name, number);
        if (access(folder.text, F_OK) != 0 || sl_store_is_unfinished(folder.text, jobs->plan)) {
            return folder;
        }
    }
}

/* A pipe gets the bare numbers. */
static void list_jobs(const sl_jobs *jobs) {
    const bool is_terminal = isatty(STDOUT_FILENO);
    for (uint32_t number = 0; number < jobs->count; number++) {
        printf(is_terminal ? "%u\t%s\n" : "%u\n", number, sl_name_job(jobs, number).text);
    }
}

static bool run_some(const sl_app *app, sl_jobs *jobs, const sl_arguments *arguments,
                     sl_error *error) {
    const char *const *given = arguments->options;
    char head[32];
    (void)snprintf(head, sizeof head, "%s", given[JOB]);
    char *dash = strchr(head + 1, '-');
    if (dash) {
        *dash = '\0';
    }
    uint32_t first;
    uint32_t last;
    return sl_option_index("job", head, jobs->count, &first, error) &&
           sl_option_index("job", dash ? dash + 1 : head, jobs->count, &last, error) &&
           (first <= last ||
            SL_REFUSE(error, "--job: found \"%s\", but the lower number goes first", given[JOB])) &&
           (given[OUT] || SL_REFUSE(error, "--job needs --out DIR, where the job is kept")) &&
           sl_jobs_identify(jobs, app->context, error) &&
           sl_conduct_some(jobs, first, last, given[OUT], given[REPLACE], error);
}

static bool run_all(const sl_app *app, sl_jobs *jobs, const sl_arguments *arguments,
                    sl_error *error) {
    if (!sl_jobs_identify(jobs, app->context, error)) {
        return false;
    }
    const char *out = arguments->options[OUT];
    const sl_path chosen = out ? (sl_path){""} : choose_folder(jobs);
    const char *folder = out ? out : chosen.text;
    cJSON *results = NULL;
    const bool ok = sl_conduct_all(jobs, folder, arguments->options[REPLACE], error) &&
                    sl_results_publish(folder, jobs->plan, &results, error);
    cJSON_Delete(results);
    return ok;
}

static bool run(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    const char *const *given = arguments->options;
    sl_experiment experiment = {0};
    sl_jobs jobs = {0};
    bool ok =
        (!given[LIST_JOBS] || !given[JOB] ||
         SL_REFUSE(error, "give --list-jobs or --job, not both")) &&
        sl_experiment_load(&experiment, arguments->operands[0], given[SCENE], arguments, error) &&
        sl_experiment_plan(&experiment, app, false, error) &&
        sl_jobs_list(&jobs, &experiment, error);
    /* It was only asked whether there is a GPU, which the jobs now need. */
    sl_headless_release(&app->gl);
    if (ok && given[LIST_JOBS]) {
        list_jobs(&jobs);
    } else {
        ok = ok && (given[JOB] ? run_some : run_all)(app, &jobs, arguments, error);
    }
    sl_jobs_free(&jobs);
    sl_experiment_free(&experiment);
    return ok;
}

const sl_command sl_run_command = {
    "run",
    "EXPERIMENT.json",
    1,
    1,
    "Fly a camera path with each variant of a config, and compare them.",
    "It prints a table with verdicts, and writes results.json, frames.csv, events.jsonl and\n"
    "report.html. Each job has a process of its own, and finished jobs are kept: the same\n"
    "command again goes on where it stopped. Paths in the config are relative to it, and\n"
    "paths on the command line to the working directory. docs/configs.md lists the "
    "settings.\n\n" SL_SCENE_HELP,
    options,
    run,
};
