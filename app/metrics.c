#include "app/metrics.h"

#include <math.h>

const sl_metric_row sl_metric_rows[] = {
    {"Loaded", "counters.loaded_bytes", SL_BYTES},
    {"Loaded again after eviction", "counters.reloaded_bytes", SL_BYTES},
    {"Fetched from the source", "counters.fetched_bytes", SL_BYTES},
    {"Tiles evicted", "counters.evicted", SL_COUNT},
    {"Tiles reloaded", "counters.reloaded", SL_COUNT},
    {"Tiles loaded as bridges", "counters.bridged", SL_COUNT, true},
    {"Tiles prefetched", "counters.prefetched", SL_COUNT, true},
    {"Loads dropped as stale", "counters.stale_dropped", SL_COUNT, true},
    {"Loads failed", "counters.failed", SL_COUNT, true},
    {"Budget", "counters.budget_bytes", SL_BYTES},
    {"Peak pool memory", "counters.peak_bytes", SL_BYTES},
    {"Frames waiting for tiles", "counters.incomplete_frames", SL_COUNT},
    {"Frames short of detail", "counters.degraded_frames", SL_COUNT, true},
    {"Most detail left out", "counters.peak_left_out_bytes", SL_BYTES, true},
    {"Frames before a whole picture", "counters.startup_frames", SL_COUNT, true},
    {"Frames with a hole", "counters.hole_frames", SL_COUNT},
    {"Blank frames", "counters.blank_frames", SL_COUNT},
    {"Lists dropped", "counters.dropped_batches", SL_COUNT, true},
    {"Frames on an old list", "counters.reused_frames", SL_COUNT, true},
    {"Frames on the proxy", "counters.proxy_frames", SL_COUNT, true},
    {"Frames thinned", "counters.thinned_frames", SL_COUNT, true},
    {"Splats in a frame, mean", "mean_splats", SL_COUNT},
    {"Overdraw, mean", "mean_overdraw", SL_TIMES},
    {"Screen covered, mean", "mean_coverage", SL_SHARE},
    {"Splats wrongly dropped", "audit.wrongly_dropped", SL_SHARE},
    {"Splats needlessly kept", "audit.needlessly_kept", SL_SHARE},
    {"Splats out of order", "audit.misordered", SL_SHARE},
    {"Largest error in depth order", "audit.order_error", SL_LENGTH},
    {"PSNR", "quality.psnr", SL_DB},
    {"SSIM", "quality.ssim", SL_INDEX},
    {"Plan, median", "timings_ms.plan.p50", SL_MS},
    {"Cull, median", "timings_ms.cull.p50", SL_MS},
    {"Sort, median", "timings_ms.sort.p50", SL_MS},
    {"Upload, median", "timings_ms.upload.p50", SL_MS},
    {"Draw, median", "timings_ms.draw.p50", SL_MS},
    {"Frame, median", "timings_ms.frame.p50", SL_MS},
    {0},
};

static const cJSON *find(const cJSON *json, const char *key) {
    for (; json && *key; key += *key == '.') {
        char head[64];
        const int length = (int)strcspn(key, ".");
        (void)snprintf(head, sizeof head, "%.*s", length, key);
        json = sl_json_get(json, head);
        key += length;
    }
    return json;
}

double sl_result_number(const cJSON *json, const char *dotted_key) {
    return cJSON_GetNumberValue(find(json, dotted_key));
}

const char *sl_result_text(const cJSON *json, const char *dotted_key) {
    const char *text = cJSON_GetStringValue(find(json, dotted_key));
    return text ? text : "";
}

bool sl_same_demand(const cJSON *run, const cJSON *other) {
    return strcmp(sl_result_text(run, "demand_hash"), sl_result_text(other, "demand_hash")) == 0;
}

bool sl_metric_is_shown(const sl_metric_row *row, sl_group group) {
    const cJSON *run = group.first;
    for (uint32_t i = 0; i < group.count; i++, run = run->next) {
        const double value = sl_result_number(run, row->key);
        if (!isnan(value) && (value != 0 || !row->hide_zero)) {
            return true;
        }
    }
    return false;
}

sl_label sl_metric_label(sl_metric_unit unit, double value) {
    sl_label label = {"-"};
    char *const text = label.text;
    const size_t size = sizeof label.text;
    if (isnan(value)) {
        return label;
    }
    if (unit == SL_BYTES) {
        label = sl_bytes_label(value);
    } else if (unit == SL_MS) {
        (void)snprintf(text, size, "%.*f ms", (value < 100) + (value < 10) + (value < 1), value);
    } else if (unit == SL_DB) {
        (void)snprintf(text, size, value >= 100 ? "exact" : "%.1f dB", value);
    } else if (unit == SL_TIMES) {
        (void)snprintf(text, size, "%.1fx", value);
    } else if (unit == SL_SHARE) {
        (void)snprintf(text, size, value > 0 && value < 0.001 ? "%.2g%%" : "%.1f%%", 100 * value);
    } else if (unit == SL_LENGTH) {
        (void)snprintf(text, size, "%.3g", value);
    } else {
        (void)snprintf(text, size, "%.*f", unit == SL_INDEX ? 4 : 0, value);
    }
    return label;
}

sl_metric_text sl_metric_format(const sl_metric_row *row, const cJSON *run, const cJSON *baseline) {
    sl_metric_text text = {"", ""};
    const double value = sl_result_number(run, row->key);
    const double before = sl_result_number(baseline, row->key);
    const double change = value - before;
    (void)snprintf(text.value, sizeof text.value, "%s", sl_metric_label(row->unit, value).text);
    if (run == baseline || isnan(change)) {
        return text;
    }
    if (change == 0) {
        (void)snprintf(text.change, sizeof text.change, "=");
    } else if (row->unit == SL_DB && value < 100 && before < 100) {
        (void)snprintf(text.change, sizeof text.change, "%+.1f dB", change);
    } else if (row->unit == SL_INDEX) {
        (void)snprintf(text.change, sizeof text.change, "%+.4f", change);
    } else if (row->unit != SL_DB && before > 0 && value >= 10 * before) {
        (void)snprintf(text.change, sizeof text.change, "%.0fx", value / before);
    } else if (row->unit != SL_DB && before != 0) {
        (void)snprintf(text.change, sizeof text.change, "%+.1f%%", 100 * change / before);
    } else {
        (void)snprintf(text.change, sizeof text.change, change > 0 ? "up" : "down");
    }
    return text;
}
