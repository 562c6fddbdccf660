#include "app/experiment/figures.h"

#include "app/config.h"
#include "app/json.h"

static bool put_mean(cJSON *object, const char *key, sl_mean mean, double steps) {
    return sl_put_number(object, key, round(sl_mean_of(mean) * steps) / steps);
}

cJSON *sl_scene_json(const sl_scene_info *scene) {
    cJSON *json = cJSON_CreateObject();
    return sl_whole(
        json, sl_put_text(json, "format", scene->format) &&
                  sl_put_number(json, "splats", (double)scene->splats) &&
                  sl_put_number(json, "sh_degree", scene->sh_degree) &&
                  sl_put_vector(json, "min", scene->min, 3) &&
                  sl_put_vector(json, "max", scene->max, 3) &&
                  sl_put_number(json, "mean_opacity", round(scene->mean_opacity * 1e6) / 1e6) &&
                  sl_put_number(json, "skipped", (double)scene->skipped) &&
                  sl_put_vector(json, "up", scene->up, 3) &&
                  cJSON_AddBoolToObject(json, "antialiased", scene->antialiased));
}

static cJSON *percentiles(double *samples, uint32_t count) {
    static const struct {
        const char *name;
        uint32_t percent;
    } ranks[] = {{"p50", 50}, {"p95", 95}, {"p99", 99}, {"max", 100}};
    sl_sort_numbers(samples, count);
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (uint32_t i = 0; ok && i < sizeof ranks / sizeof *ranks; i++) {
        const double time = sl_percentile(samples, count, ranks[i].percent);
        ok = sl_put_number(json, ranks[i].name, round(time * 1e6) / 1e6);
    }
    return sl_whole(json, ok && sl_put_number(json, "samples", count));
}

static cJSON *timings_json(sl_measures *measures) {
    cJSON *json = cJSON_CreateObject();
    bool ok = true;
    for (sl_stage stage = 0; ok && stage < SL_STAGE_COUNT; stage++) {
        ok = sl_json_put(json, sl_stage_name(stage),
                         percentiles(measures->stage_ms[stage], measures->stage_count[stage]));
    }
    return sl_whole(json, ok);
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
        ok = sl_put_number(json, rows[i].name, (double)rows[i].value);
    }
    return sl_whole(json, ok);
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
            ok = sl_put_number(json, sl_key_below(sl_kind_name(kind), name).text, (double)value);
        }
    }
    return sl_whole(json, ok);
}

cJSON *sl_settings_json(const sl_setup *setup, const sl_scene *scene, const sl_session *session) {
    const sl_camera lens = sl_setup_lens(setup, sl_scene_describe(scene));
    cJSON *json = cJSON_Duplicate(setup->resolved, true);
    cJSON *core = cJSON_Parse(sl_session_settings(session));
    sl_error ignored;
    const bool ok = json && core && sl_put_vector(sl_json_get(json, "camera"), "up", lens.up, 3) &&
                    sl_config_overlay(json, core, NULL, &ignored);
    cJSON_Delete(core);
    /* A job is the same whatever these are. */
    cJSON_DeleteItemFromObjectCaseSensitive(json, "repeats");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "timeout");
    return sl_whole(json, ok);
}

static cJSON *memory_json(const sl_measures *measures) {
    const sl_summary *summary = &measures->summary;
    cJSON *json = cJSON_CreateObject();
    return sl_whole(
        json, sl_put_number(json, "scene_bytes", (double)measures->scene_bytes) &&
                  sl_put_number(json, "peak_demand_bytes", (double)measures->peak_demand_bytes) &&
                  sl_put_number(json, "scratch_bytes", (double)summary->scratch_bytes) &&
                  sl_put_number(json, "gpu_bytes", (double)summary->gpu_bytes) &&
                  sl_put_number(json, "adapter_bytes", (double)summary->adapter_bytes) &&
                  sl_put_number(json, "process_rss_bytes",
                                measures->peak_rss_bytes ? (double)measures->peak_rss_bytes : NAN));
}

static cJSON *quality_json(sl_measures *measures) {
    const sl_quality *quality = &measures->quality;
    cJSON *json = cJSON_CreateObject();
    const bool judged = quality->frames > 0;
    return sl_whole(
        json, sl_put_number(json, "psnr", judged ? sl_quality_psnr(quality) : NAN) &&
                  sl_put_number(json, "ssim", judged ? quality->ssim / quality->frames : NAN) &&
                  sl_put_number(json, "samples", quality->frames) &&
                  sl_experience_put(&measures->experience, json));
}

static cJSON *audit_json(const sl_audit *audit) {
    if (audit->frames == 0) {
        return cJSON_CreateNull();
    }
    const double shown = fmax((double)audit->shown, 1);
    const double listed = fmax((double)audit->listed, 1);
    cJSON *json = cJSON_CreateObject();
    return sl_whole(json,
                    sl_put_number(json, "wrongly_dropped", (double)audit->dropped / shown) &&
                        sl_put_number(json, "needlessly_kept", (double)audit->needless / listed) &&
                        sl_put_number(json, "misordered", (double)audit->misordered / listed) &&
                        sl_put_number(json, "order_error", audit->worst_depth) &&
                        sl_put_number(json, "samples", audit->frames));
}

bool sl_figures_put(cJSON *figures, sl_measures *measures) {
    return put_mean(figures, "mean_splats", measures->splats, 1) &&
           put_mean(figures, "mean_overdraw", measures->overdraw, 1e3) &&
           put_mean(figures, "mean_coverage", measures->coverage, 1e6) &&
           sl_json_put(figures, "counters", counters_json(&measures->summary.counters)) &&
           sl_json_put(figures, "memory", memory_json(measures)) &&
           sl_json_put(figures, "timings_ms", timings_json(measures)) &&
           sl_json_put(figures, "quality", quality_json(measures)) &&
           sl_json_put(figures, "audit", audit_json(&measures->audit));
}

cJSON *sl_figures_json(const sl_session *session, sl_measures *measures) {
    cJSON *json = cJSON_CreateObject();
    return sl_whole(json, sl_figures_put(json, measures) &&
                              sl_json_put(json, "plugin_counters", plugin_counters_json(session)));
}

bool sl_outcome_put(cJSON *object, const sl_measures *measures) {
    const sl_counters *counters = &measures->summary.counters;
    const sl_budget_state worst = counters->unsatisfiable_frames ? SL_BUDGET_UNSATISFIABLE
                                  : counters->degraded_frames    ? SL_BUDGET_DEGRADED
                                                                 : SL_BUDGET_STABLE;
    sl_error check;
    const bool passed =
        sl_counters_check(counters, &check) &&
        (!counters->unsatisfiable_frames ||
         sl_explain_unsatisfiable(&measures->unsatisfiable, &check)) &&
        (!measures->lost_tiles || sl_explain_unloadable(measures->lost_tiles, &check));
    return sl_put_text(object, "state", sl_budget_state_name(worst)) &&
           sl_put_text(object, "failed_check", passed ? NULL : check.message) &&
           sl_put_hash(object, "demand_hash", measures->summary.demand_hash);
}
