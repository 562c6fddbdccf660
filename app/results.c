#include "app/results.h"

#include "app/config.h"
#include "app/metrics.h"
#include "base/compare.h"
#include "gpu/renderer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

/* cJSON's adders accept a NULL object and return NULL, so failures are gathered in one flag. */
static cJSON *whole(cJSON *object, bool ok) {
    if (!ok) {
        cJSON_Delete(object);
    }
    return ok ? object : NULL;
}

static bool put_number(cJSON *object, const char *key, double number) {
    return cJSON_AddNumberToObject(object, key, number) != NULL;
}

static bool put_mean(cJSON *object, const char *key, sl_mean mean, double steps) {
    return put_number(object, key, mean.count ? round(mean.sum / mean.count * steps) / steps : NAN);
}

static bool put_text(cJSON *object, const char *key, const char *text) {
    return sl_json_put(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static bool put_vector(cJSON *object, const char *key, const double vector[3]) {
    return sl_json_put(object, key, cJSON_CreateDoubleArray(vector, 3));
}

cJSON *sl_scene_json(const sl_scene_info *scene) {
    cJSON *json = cJSON_CreateObject();
    return whole(json,
                 put_text(json, "format", scene->format) &&
                     put_number(json, "splats", (double)scene->splats) &&
                     put_number(json, "sh_degree", scene->sh_degree) &&
                     put_vector(json, "min", scene->min) && put_vector(json, "max", scene->max) &&
                     put_number(json, "mean_opacity", round(scene->mean_opacity * 1e6) / 1e6) &&
                     put_number(json, "skipped", (double)scene->skipped) &&
                     put_vector(json, "up", scene->up) &&
                     cJSON_AddBoolToObject(json, "antialiased", scene->antialiased));
}

/* By nearest rank, so each is a time that was measured; null without samples. */
static cJSON *percentiles(double *samples, uint32_t count) {
    static const struct {
        const char *name;
        uint64_t percent;
    } ranks[] = {{"p50", 50}, {"p95", 95}, {"p99", 99}, {"max", 100}};
    qsort(samples, count, sizeof *samples, sl_compare_doubles);
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (uint32_t i = 0; ok && i < sizeof ranks / sizeof *ranks; i++) {
        const double time = count ? samples[(ranks[i].percent * count + 99) / 100 - 1] : NAN;
        ok = put_number(json, ranks[i].name, round(time * 1e6) / 1e6);
    }
    return whole(json, ok && put_number(json, "samples", count));
}

static cJSON *timings_json(sl_measures *measures) {
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (sl_stage stage = 0; ok && stage < SL_STAGE_COUNT; stage++) {
        ok = sl_json_put(json, sl_stage_name(stage),
                         percentiles(measures->stage_ms[stage], measures->stage_count[stage]));
    }
    return whole(json, ok);
}

static cJSON *counters_json(const sl_counters *counters) {
    const struct {
        const char *name;
        uint64_t value;
    } rows[] = {
#define ROW(name) {#name, counters->name},
        SL_COUNTERS(ROW)
#undef ROW
    };
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof rows / sizeof *rows; i++) {
        ok = put_number(json, rows[i].name, (double)rows[i].value);
    }
    return whole(json, ok);
}

/* Not the adapter's: it serves many runs, so its counters belong to none. */
static cJSON *plugin_counters_json(const sl_session *session) {
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        const char *name;
        uint64_t value;
        for (uint32_t i = 0;
             ok && sl_instance_counter(sl_session_instance(session, kind), i, &name, &value); i++) {
            char key[80];
            (void)snprintf(key, sizeof key, "%s.%s", sl_kind_name(kind), name);
            ok = put_number(json, key, (double)value);
        }
    }
    return whole(json, ok);
}

static cJSON *settings_json(const sl_setup *setup, const sl_scene *scene,
                            const sl_session *session) {
    const sl_camera lens = sl_setup_lens(setup, sl_scene_describe(scene));
    cJSON *json = cJSON_Duplicate(setup->resolved, true);
    cJSON *core = cJSON_Parse(sl_session_settings(session));
    sl_error ignored;
    const bool ok = json && core && put_vector(sl_json_get(json, "camera"), "up", lens.up) &&
                    sl_config_overlay(json, core, NULL, &ignored);
    cJSON_Delete(core);
    return whole(json, ok);
}

static cJSON *memory_json(const sl_scene *scene, const sl_summary *summary,
                          const sl_measures *measures) {
    cJSON *json = cJSON_CreateObject();
    return whole(json,
                 put_number(json, "scene_bytes", (double)sl_scene_bytes(scene)) &&
                     put_number(json, "peak_demand_bytes", (double)measures->peak_demand_bytes) &&
                     put_number(json, "scratch_bytes", (double)summary->scratch_bytes) &&
                     put_number(json, "gpu_bytes", (double)summary->gpu_bytes) &&
                     put_number(json, "adapter_bytes", (double)summary->adapter_bytes) &&
                     put_number(json, "process_rss_bytes",
                                measures->peak_rss_bytes ? (double)measures->peak_rss_bytes : NAN));
}

static cJSON *quality_json(const sl_quality *quality) {
    cJSON *json = cJSON_CreateObject();
    const bool judged = quality->frames > 0;
    return whole(json,
                 put_number(json, "psnr", judged ? sl_quality_psnr(quality) : NAN) &&
                     put_number(json, "ssim", judged ? quality->ssim / quality->frames : NAN) &&
                     cJSON_AddNullToObject(json, "missing_detail") &&
                     put_number(json, "samples", quality->frames));
}

static cJSON *audit_json(const sl_audit *audit) {
    if (audit->frames == 0) {
        return cJSON_CreateNull();
    }
    const double shown = fmax((double)audit->shown, 1);
    const double listed = fmax((double)audit->listed, 1);
    cJSON *json = cJSON_CreateObject();
    return whole(json, put_number(json, "wrongly_dropped", (double)audit->dropped / shown) &&
                           put_number(json, "needlessly_kept", (double)audit->needless / listed) &&
                           put_number(json, "misordered", (double)audit->misordered / listed) &&
                           put_number(json, "order_error", audit->worst_depth) &&
                           put_number(json, "samples", audit->frames));
}

static bool passes_checks(const sl_counters *counters, const sl_measures *measures,
                          sl_error *error) {
    return sl_counters_check(counters, error) &&
           (!counters->unsatisfiable_frames ||
            sl_explain_unsatisfiable(&measures->unsatisfiable, error)) &&
           (!measures->lost_tiles || sl_explain_unloadable(measures->lost_tiles, error));
}

cJSON *sl_results_run(const sl_run_plan *plan, const sl_scene *scene, const sl_session *session,
                      sl_measures *measures) {
    const sl_summary summary = sl_session_summary(session);
    const sl_counters *counters = &summary.counters;
    const sl_budget_state worst = counters->unsatisfiable_frames ? SL_BUDGET_UNSATISFIABLE
                                  : counters->degraded_frames    ? SL_BUDGET_DEGRADED
                                                                 : SL_BUDGET_STABLE;
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, summary.demand_hash);
    sl_error check;
    const bool passed = passes_checks(counters, measures, &check);
    cJSON *json = cJSON_CreateObject();
    return whole(
        json,
        put_text(json, "variant", plan->variant) &&
            sl_json_put(json, "sweep", cJSON_Duplicate(plan->cell, true)) &&
            sl_json_put(json, "settings", settings_json(&plan->setup, scene, session)) &&
            sl_json_put(json, "scene", sl_scene_json(sl_scene_describe(scene))) &&
            put_text(json, "state", sl_budget_state_name(worst)) &&
            put_text(json, "failed_check", passed ? NULL : check.message) &&
            put_text(json, "demand_hash", hash) &&
            put_text(json, "job_durations",
                     plan->setup.async && !plan->setup.wall_clock ? "modelled" : "measured") &&
            put_mean(json, "mean_splats", measures->splats, 1) &&
            put_mean(json, "mean_overdraw", measures->overdraw, 1e3) &&
            put_mean(json, "mean_coverage", measures->coverage, 1e6) &&
            sl_json_put(json, "counters", counters_json(counters)) &&
            sl_json_put(json, "plugin_counters", plugin_counters_json(session)) &&
            sl_json_put(json, "memory", memory_json(scene, &summary, measures)) &&
            sl_json_put(json, "timings_ms", timings_json(measures)) &&
            sl_json_put(json, "quality", quality_json(&measures->quality)) &&
            sl_json_put(json, "audit", audit_json(&measures->audit)));
}

static bool put_processor(cJSON *machine) {
    char line[512];
    char name[256] = "";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !*name && fgets(line, sizeof line, file)) {
        (void)sscanf(line, "model name : %255[^\n]", name);
    }
    if (file) {
        (void)fclose(file);
    }
    return put_text(machine, "cpu", *name ? name : NULL);
}

static cJSON *machine_json(const sl_app *app) {
    struct utsname system = {0};
    struct rusage usage = {0};
    (void)uname(&system);
    (void)getrusage(RUSAGE_SELF, &usage);
    const bool has_gl = *app->gl.renderer != '\0';
    cJSON *json = cJSON_CreateObject();
    return whole(
        json, put_text(json, "splatloom", sl_version()) &&
                  put_text(json, "system", system.sysname) &&
                  put_text(json, "architecture", system.machine) && put_processor(json) &&
                  put_number(json, "cores", (double)sysconf(_SC_NPROCESSORS_ONLN)) &&
                  put_text(json, "gl_renderer", has_gl ? app->gl.renderer : NULL) &&
                  sl_json_put(json, "gl_is_software",
                              has_gl ? cJSON_CreateBool(sl_renderer_is_software(app->gl.renderer))
                                     : cJSON_CreateNull()) &&
                  put_number(json, "process_peak_rss_bytes", (double)usage.ru_maxrss * 1024));
}

static cJSON *comparison_json(const cJSON *runs, uint32_t baseline_index, uint32_t index) {
    const cJSON *baseline = cJSON_GetArrayItem(runs, (int)baseline_index);
    const cJSON *run = cJSON_GetArrayItem(runs, (int)index);
    cJSON *json = cJSON_CreateObject();
    bool ok = put_text(json, "baseline", sl_json_get(baseline, "variant")->valuestring) &&
              put_text(json, "variant", sl_json_get(run, "variant")->valuestring) &&
              sl_json_put(json, "sweep", cJSON_Duplicate(sl_json_get(run, "sweep"), true)) &&
              put_number(json, "baseline_run", baseline_index) && put_number(json, "run", index) &&
              cJSON_AddBoolToObject(json, "same_demand", sl_same_demand(baseline, run));
    cJSON *differences = cJSON_AddObjectToObject(json, "differences");
    for (const sl_metric_row *row = sl_metric_rows; ok && row->label; row++) {
        const double before = sl_result_number(baseline, row->key);
        const double after = sl_result_number(run, row->key);
        if (!isnan(after - before)) {
            cJSON *entry = cJSON_AddObjectToObject(differences, row->key);
            ok = put_number(entry, "baseline", before) && put_number(entry, "value", after) &&
                 put_number(entry, "difference", after - before) &&
                 put_number(entry, "ratio", before != 0 ? after / before : NAN);
        }
    }
    return whole(json, ok);
}

cJSON *sl_results_make(const sl_app *app, const sl_experiment *experiment, cJSON *runs) {
    cJSON *json = cJSON_CreateObject();
    bool ok = put_number(json, "format", SL_RESULTS_FORMAT) &&
              sl_json_put(json, "machine", machine_json(app));
    cJSON *comparisons = cJSON_AddArrayToObject(json, "comparisons");
    ok = ok && comparisons;
    for (uint32_t i = 0; ok && i < experiment->run_count; i++) {
        const uint32_t baseline = experiment->runs[i].baseline;
        ok = baseline == i || cJSON_AddItemToArray(comparisons, comparison_json(runs, baseline, i));
    }
    return whole(json, sl_json_put(json, "runs", runs) && ok);
}
