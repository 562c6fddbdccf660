#include "app/cli.h"
#include "app/experiment/store.h"
#include "app/json.h"
#include "app/report/export.h"
#include "app/report/results.h"

enum { OUT, REPLACE, CHROME, ORACLE, MARKDOWN, LATEX, RUN };
static const sl_option options[] = {
    [OUT] = {"out", "DIR", "write here (default: the one DIR, or else results/merged)", 'o'},
    [REPLACE] = SL_REPLACE_OPTION,
    [CHROME] = {"chrome-trace", NULL, "also write trace.json, for Perfetto"},
    [ORACLE] = {"demand-trace", NULL, "also write demand.oracleGeneral.bin, for libCacheSim"},
    [MARKDOWN] = {"markdown", NULL, "also write table.md"},
    [LATEX] = {"latex", NULL, "also write table.tex"},
    [RUN] = {"run", "N", "the run that the traces are of, from 0 (default: 0)"},
    {0},
};

_Static_assert(LATEX - CHROME + 1 == SL_EXPORT_COUNT, "an option for each, in order");

static bool expect_alike(const cJSON *plan, const cJSON *other) {
    const cJSON *runs[2] = {sl_result_list(plan, "runs"), sl_result_list(other, "runs")};
    while (runs[0] && runs[1] &&
           cJSON_Compare(sl_json_get(runs[0], "expectations"), sl_json_get(runs[1], "expectations"),
                         true)) {
        runs[0] = runs[0]->next;
        runs[1] = runs[1]->next;
    }
    return !runs[0] && !runs[1];
}

static cJSON *common_plan(char *const *folders, sl_error *error) {
    cJSON *plan = sl_store_plan(folders[0], error);
    for (char *const *folder = folders + 1; plan && *folder; folder++) {
        cJSON *other = sl_store_plan(*folder, error);
        if (!other ||
            !(sl_same_jobs(plan, other) ||
              SL_REFUSE(
                  error,
                  "%s and %s differ in their settings, scene, camera path, plugins or build of "
                  "splatloom, and cannot be merged; report each alone",
                  folders[0], *folder)) ||
            !(expect_alike(plan, other) ||
              SL_REFUSE(error,
                        "%s and %s were run with another \"expect\"; run a job of each again with "
                        "the same, which takes no time",
                        folders[0], *folder))) {
            cJSON_Delete(plan);
            plan = NULL;
        }
        cJSON_Delete(other);
    }
    return plan;
}

/* From none, through one that did not finish and one that failed a check, to a good one. */
static uint32_t worth(const sl_kept *kept) {
    return kept->record ? 2U + !*sl_result_text(kept->record, "outcome.failed_check")
                        : *kept->failure != '\0';
}

static sl_buffer buffer_of(sl_bytes bytes) { return (sl_buffer){(char *)bytes.data, bytes.size}; }

static bool merge_job(char *const *folders, const char *out, const char *id, sl_error *error) {
    sl_kept kept;
    (void)sl_store_load(out, id, &kept);
    uint32_t best = worth(&kept);
    sl_kept_free(&kept);
    bool ok = true;
    for (; ok && *folders && best < 3; folders++) {
        const bool finished = sl_store_load(*folders, id, &kept);
        const sl_buffer files[] = {buffer_of(kept.text), buffer_of(kept.log.bytes)};
        if (worth(&kept) > best) {
            best = worth(&kept);
            ok = finished ? sl_store_keep(out, id, files, files[1].data ? &files[1] : NULL, error)
                          : sl_store_fail(out, id, kept.failure, error);
        }
        sl_kept_free(&kept);
    }
    return ok;
}

static bool merge(char *const *folders, const char *out, const cJSON *plan, bool replace,
                  sl_error *error) {
    bool ok = sl_store_claim(out, plan, replace, error);
    const double count = cJSON_GetArraySize(sl_json_get(plan, "runs"));
    uint32_t index = 0;
    for (const cJSON *run = sl_result_list(plan, "runs"); ok && run; run = run->next) {
        sl_progress("merging the folders", index++ / count);
        for (const cJSON *job = sl_result_list(run, "repeats"); ok && job; job = job->next) {
            ok = merge_job(folders, out, sl_result_text(job, "id"), error);
        }
    }
    return ok;
}

static bool write_exports(const sl_export *from, const sl_arguments *arguments, sl_error *error) {
    bool ok = true;
    for (uint32_t i = CHROME; ok && i <= LATEX; i++) {
        sl_buffer file = {0};
        if (arguments->options[i]) {
            ok = sl_buffer_spool(&file, error) &&
                 sl_export_files[i - CHROME].write(from, file.stream, error) &&
                 sl_output_write(from->folder,
                                 &(sl_output){sl_export_files[i - CHROME].name, &file}, 1, error);
            if (ok) {
                sl_note("wrote %s to %s", sl_export_files[i - CHROME].name, from->folder);
            }
        }
        sl_buffer_free(&file);
    }
    return ok;
}

static bool report(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    (void)app;
    char *const *folders = arguments->operands;
    const char *const *given = arguments->options;
    char merged[PATH_MAX];
    sl_output_name("results", "merged", "", merged);
    sl_export from = {given[OUT] ? given[OUT] : folders[1] ? merged : folders[0]};
    cJSON *plan = common_plan(folders, error);
    cJSON *results = NULL;
    bool ok =
        plan &&
        (!given[RUN] ||
         sl_option_index("run", given[RUN], (uint32_t)cJSON_GetArraySize(sl_json_get(plan, "runs")),
                         &from.run, error)) &&
        sl_output_check(from.folder, error) &&
        ((!folders[1] && sl_same_file(folders[0], from.folder)) ||
         merge(folders, from.folder, plan, given[REPLACE], error)) &&
        sl_results_publish(from.folder, plan, &results, error);
    from.results = results;
    /* The traces of a run that failed are the ones to look at. */
    sl_error second_error;
    if (results && !write_exports(&from, arguments, &second_error)) {
        if (!ok) {
            sl_note("%s", error->message);
        }
        *error = second_error;
        ok = false;
    }
    cJSON_Delete(results);
    cJSON_Delete(plan);
    return ok;
}

const sl_command sl_report_command = {
    "report",
    "DIR...",
    1,
    UINT32_MAX,
    "Gather the jobs in folders of results, and write what `run` would have.",
    "The folders must be of one experiment, as `splatloom run --job K --out DIR` leaves them. The\n"
    "status is 1 if a job has failed or has not been run, or an expectation is not met.\n",
    options,
    report,
    true,
};
