#include "app/report/results.h"

#include "app/cli.h"
#include "app/experiment/expect.h"
#include "app/experiment/store.h"
#include "app/json.h"
#include "app/report/compare.h"
#include "app/report/export.h"
#include "app/report/html.h"
#include "app/report/table.h"
#include "app/report/trace.h"
#include "app/statistics.h"

typedef struct gathering {
    const char *folder;
    cJSON *results, *machines;
    cJSON *details;
    sl_trace trace;
    uint32_t not_run;
    int run_count;
} gathering;

static bool move_members(cJSON *to, cJSON *from) {
    bool ok = true;
    while (ok && from && cJSON_IsObject(from) && from->child) {
        cJSON *item = cJSON_DetachItemViaPointer(from, from->child);
        ok = sl_json_put(to, sl_key_below("", item->string).text, item);
    }
    return ok;
}

/* Only some jobs use GL, and each has its own peak. */
static bool note_machine(cJSON *machines, const cJSON *machine) {
    static const char peak[] = "process_peak_rss_bytes";
    cJSON *known = machines->child;
    while (known && strcmp(sl_result_text(known, "id"), sl_result_text(machine, "id")) != 0) {
        known = known->next;
    }
    if (!known) {
        return cJSON_AddItemToArray(machines, cJSON_Duplicate(machine, true));
    }
    return (!(sl_result_number(machine, peak) > sl_result_number(known, peak)) ||
            sl_put_copy(known, machine, peak)) &&
           (!*sl_result_text(machine, "gl_renderer") ||
            (sl_put_copy(known, machine, "gl_renderer") &&
             sl_put_copy(known, machine, "gl_is_software")));
}

/* Makes each number below `figure` the mean of the repeats' numbers under the same key. */
static void average(cJSON *figure, const char *parent, const cJSON *repeats) {
    const sl_key key = sl_key_below(parent, figure->string);
    for (cJSON *child = figure->child; child; child = child->next) {
        average(child, key.text, repeats);
    }
    sl_mean mean = {0};
    for (const cJSON *repeat = repeats->child; repeat; repeat = repeat->next) {
        sl_mean_add(&mean, sl_result_number(repeat, key.text));
    }
    if (mean.count > 0 && (cJSON_IsNumber(figure) || cJSON_IsNull(figure))) {
        figure->type = cJSON_Number;
        cJSON_SetNumberHelper(figure, sl_mean_of(mean));
    }
}

/* A plugin's counter that some repeats have is 0 in the others. */
static bool even_out(cJSON *means, const cJSON *repeats) {
    static const char key[] = "plugin_counters";
    bool ok = true;
    for (uint32_t pass = 0; means && pass < 2; pass++) {
        for (const cJSON *repeat = repeats->child; repeat; repeat = repeat->next) {
            const cJSON *from = sl_json_get(pass == 0 ? repeat : means, key);
            cJSON *to = sl_json_get(pass == 0 ? means : repeat, key);
            for (const cJSON *counter = from && to ? from->child : NULL; ok && counter;
                 counter = counter->next) {
                ok = !counter->string || sl_json_get(to, counter->string) ||
                     sl_put_number(to, counter->string, 0);
            }
        }
    }
    return ok;
}

static bool take_outcome(cJSON *run, const cJSON *repeat) {
    const char *state = sl_result_text(repeat, "state");
    const bool is_worse = strcmp(state, sl_budget_state_name(SL_BUDGET_UNSATISFIABLE)) == 0 ||
                          (*state && strcmp(sl_result_text(run, "state"),
                                            sl_budget_state_name(SL_BUDGET_STABLE)) == 0);
    return (*sl_result_text(run, "failed_check") || sl_put_copy(run, repeat, "failed_check")) &&
           (sl_json_get(run, "demand_hash") || sl_put_copy(run, repeat, "demand_hash")) &&
           ((sl_json_get(run, "state") && !is_worse) || sl_put_copy(run, repeat, "state"));
}

/* The page only passes these on, and as text they take a tenth of the memory. */
static bool pack_lists(cJSON *detail) {
    static const char *const keys[] = {"series", "path", "stage_ms", "tile_loads"};
    bool ok = true;
    for (uint32_t i = 0; ok && i < sizeof keys / sizeof *keys; i++) {
        char *text = cJSON_PrintUnformatted(sl_json_get(detail, keys[i]));
        ok = !text || sl_json_put(detail, keys[i], cJSON_CreateRaw(text));
        cJSON_free(text);
    }
    return ok;
}

/* Fills in a run of the plan. The first repeat that has finished gives the settings. */
static bool gather_run(gathering *self, cJSON *run, uint32_t index, sl_error *error) {
    cJSON *repeats = cJSON_DetachItemFromObjectCaseSensitive(run, "repeats");
    cJSON *means = NULL;
    cJSON *detail = NULL;
    bool ok = true;
    const double count = cJSON_GetArraySize(repeats);
    uint32_t number = 0;
    for (cJSON *repeat = repeats->child; ok && repeat; repeat = repeat->next, number++) {
        sl_progress("gathering the results", (index + number / count) / self->run_count);
        sl_kept kept;
        if (sl_store_load(self->folder, sl_result_text(repeat, "id"), &kept)) {
            cJSON *figures = sl_json_get(kept.record, "figures");
            if (!means) {
                means = cJSON_Duplicate(figures, true);
                detail = index < SL_REPORT_DETAILS
                             ? cJSON_DetachItemFromObjectCaseSensitive(kept.record, "detail")
                             : NULL;
                ok = means && pack_lists(detail) &&
                     move_members(run, sl_json_get(kept.record, "run"));
            }
            ok = ok && move_members(repeat, sl_json_get(kept.record, "outcome")) &&
                 move_members(repeat, figures) &&
                 note_machine(self->machines, sl_json_get(kept.record, "machine")) &&
                 sl_trace_add(&self->trace, kept.log, index, sl_result_text(run, "variant"), number,
                              error);
        } else {
            self->not_run += !*kept.failure;
            ok = sl_put_text(repeat, "failed_check", *kept.failure ? kept.failure : SL_NOT_RUN);
        }
        ok = ok && take_outcome(run, repeat);
        sl_kept_free(&kept);
    }
    ok = ok && even_out(means, repeats);
    for (cJSON *figure = means && number > 1 ? means->child : NULL; figure; figure = figure->next) {
        average(figure, "", repeats);
    }
    ok = ok && move_members(run, means) &&
         sl_expect_judge(sl_json_get(run, "expectations"), repeats);
    sl_json_add(&ok, self->details, NULL, detail ? detail : cJSON_CreateNull());
    cJSON_Delete(means);
    return (sl_json_put(run, "repeats", repeats) && ok) || SL_NO_MEMORY(error);
}

static bool gather(gathering *self, const cJSON *plan, sl_error *error) {
    cJSON *results = self->results = cJSON_CreateObject();
    bool ok =
        (sl_put_copy(results, plan, "format") && sl_put_copy(results, plan, "name") &&
         cJSON_AddNullToObject(results, "machine") &&
         cJSON_AddArrayToObject(results, "other_machines") &&
         cJSON_AddArrayToObject(results, "overall") &&
         cJSON_AddArrayToObject(results, "comparisons") && sl_put_copy(results, plan, "runs")) ||
        SL_NO_MEMORY(error);
    self->machines = sl_json_get(results, "other_machines");
    const cJSON *runs = sl_json_get(results, "runs");
    self->run_count = cJSON_GetArraySize(runs);
    uint32_t index = 0;
    for (cJSON *run = ok ? runs->child : NULL; ok && run; run = run->next, index++) {
        ok = gather_run(self, run, index, error);
    }
    return ok &&
           (((!self->machines->child ||
              sl_json_put(results, "machine", cJSON_DetachItemFromArray(self->machines, 0))) &&
             sl_compare_runs(results)) ||
            SL_NO_MEMORY(error));
}

static bool has_changed(const char *folder, const sl_buffer *json) {
    sl_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/results.json", folder);
    sl_bytes old = {0};
    const bool same = sl_file_map(path.text, &old, &(sl_error){0}) && old.size == json->size &&
                      memcmp(old.data, json->data, old.size) == 0;
    sl_file_unmap(&old);
    return !same;
}

static bool save(gathering *self, sl_error *error) {
    sl_progress("writing the results", 0);
    sl_buffer json = {0};
    sl_buffer html = {0};
    char *text = cJSON_Print(self->results);
    const sl_output files[] = {{"frames.csv", &self->trace.frames},
                               {"events.jsonl", &self->trace.events},
                               {"report.html", &html},
                               {"results.json", &json}};
    const bool ok = (text || SL_NO_MEMORY(error)) && sl_buffer_open(&json, error) &&
                    sl_buffer_open(&html, error) &&
                    (fprintf(json.stream, "%s\n", text) > 0 || SL_NO_MEMORY(error)) &&
                    sl_report_html(self->results, self->details, html.stream, error) &&
                    sl_buffer_close(&json, error) && sl_buffer_close(&html, error) &&
                    (!has_changed(self->folder, &json) || sl_exports_retire(self->folder, error)) &&
                    sl_output_write(self->folder, files, 4, error);
    sl_buffer_free(&html);
    sl_buffer_free(&json);
    cJSON_free(text);
    return ok;
}

bool sl_results_publish(const char *folder, const cJSON *plan, cJSON **results, sl_error *error) {
    gathering self = {folder, .details = cJSON_CreateArray()};
    bool ok = (self.details || SL_NO_MEMORY(error)) && sl_trace_open(&self.trace, error) &&
              gather(&self, plan, error);
    *results = sl_whole(self.results, ok);
    if (ok) {
        /* Saved first, since a closed pipe would end the process; printed even so. */
        ok = save(&self, error);
        if (self.not_run == 0) {
            sl_store_tidy(folder);
        }
        sl_progress_clear();
        sl_tables_print(*results, stdout);
        (void)fflush(stdout);
    }
    if (ok) {
        sl_note("wrote results.json, frames.csv, events.jsonl and report.html to %s", folder);
    }
    sl_trace_free(&self.trace);
    cJSON_Delete(self.details);
    return ok && sl_all_passed(*results, error);
}
