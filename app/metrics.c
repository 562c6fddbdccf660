#include "app/metrics.h"

enum { LOWER = -1, HIGHER = 1 };

const sl_metric_row sl_metric_rows[] = {
    {"Loaded", "counters.loaded_bytes", SL_BYTES, LOWER, .is_headline = true},
    {"Loaded again after eviction", "counters.reloaded_bytes", SL_BYTES, LOWER},
    {"Fetched from the source", "counters.fetched_bytes", SL_BYTES, LOWER, .is_headline = true},
    {"Tiles evicted", "counters.evicted", SL_COUNT},
    {"Tiles reloaded", "counters.reloaded", SL_COUNT, LOWER},
    {"Reloaded within a second", "quality.quick_reloads", SL_COUNT, LOWER, true},
    {"Time to a reload, median", "quality.reload_after_ms", SL_MS},
    {"Tiles loaded as bridges", "counters.bridged", SL_COUNT, .hide_zero = true},
    {"Tiles prefetched", "counters.prefetched", SL_COUNT, .hide_zero = true},
    {"Prefetch wasted", "quality.wasted_prefetch_bytes", SL_BYTES, LOWER, true},
    {"Loads dropped as stale", "counters.stale_dropped", SL_COUNT, LOWER, true},
    {"Loads failed", "counters.failed", SL_COUNT, LOWER, true},
    {"Budget", "counters.budget_bytes", SL_BYTES},
    {"Peak pool memory", "counters.peak_bytes", SL_BYTES},
    {"Missing detail", "quality.missing_detail", SL_SHARE, LOWER},
    {"Missing detail once warm", "quality.missing_detail_warm", SL_SHARE, LOWER, true, true},
    {"Time until sharp after a turn", "quality.time_to_sharp_ms", SL_MS, LOWER, true, true},
    {"Turns that never got sharp", "quality.turns_never_sharp", SL_COUNT, LOWER, true},
    {"Frames waiting for tiles", "counters.incomplete_frames", SL_COUNT, LOWER},
    {"Frames short of detail", "counters.degraded_frames", SL_COUNT, LOWER, true},
    {"Most detail left out", "counters.peak_left_out_bytes", SL_BYTES, LOWER, true},
    {"Frames before a whole picture", "counters.startup_frames", SL_COUNT, LOWER, true},
    {"Frames with a hole", "counters.hole_frames", SL_COUNT, LOWER},
    {"Blank frames", "counters.blank_frames", SL_COUNT, LOWER, .is_headline = true},
    {"Lists dropped", "counters.dropped_batches", SL_COUNT, LOWER, true},
    {"Frames on an old list", "counters.reused_frames", SL_COUNT, LOWER, true},
    {"Frames on the proxy", "counters.proxy_frames", SL_COUNT, LOWER, true},
    {"Frames thinned", "counters.thinned_frames", SL_COUNT, LOWER, true},
    {"Splats in a frame, mean", "mean_splats", SL_COUNT},
    {"Overdraw, mean", "mean_overdraw", SL_TIMES},
    {"Screen covered, mean", "mean_coverage", SL_SHARE},
    {"Splats wrongly dropped", "audit.wrongly_dropped", SL_SHARE, LOWER, .is_headline = true},
    {"Splats needlessly kept", "audit.needlessly_kept", SL_SHARE, LOWER},
    {"Splats out of order", "audit.misordered", SL_SHARE, LOWER, .is_headline = true},
    {"Largest error in depth order", "audit.order_error", SL_LENGTH, LOWER},
    {"PSNR", "quality.psnr", SL_DB, HIGHER, .is_headline = true},
    {"SSIM", "quality.ssim", SL_INDEX, HIGHER},
    {"Plan, median", "timings_ms.plan.p50", SL_MS, LOWER, .is_headline = true},
    {"Cull, median", "timings_ms.cull.p50", SL_MS, LOWER, .is_headline = true},
    {"Sort, median", "timings_ms.sort.p50", SL_MS, LOWER, .is_headline = true},
    {"Upload, median", "timings_ms.upload.p50", SL_MS, LOWER},
    {"Draw, median", "timings_ms.draw.p50", SL_MS, LOWER, .is_headline = true},
    {"Frame, median", "timings_ms.frame.p50", SL_MS, LOWER, .is_headline = true},
    {"Frame, 95th percentile", "timings_ms.frame.p95", SL_MS, LOWER},
    {0},
};

bool sl_metric_is_timing(const sl_metric_row *row) {
    return strstr(row->key, "timings_ms.") != NULL;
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

/* A change that would round to nothing is shown as less than the last digit. */
static sl_label signed_label(double change, int decimals, const char *unit) {
    const double least = pow(10, -decimals);
    const bool is_tiny = change != 0 && fabs(change) < least / 2;
    sl_label label;
    (void)snprintf(label.text, sizeof label.text, "%c%s%.*f%s", change < 0 ? '-' : '+',
                   is_tiny ? "<" : "", decimals, is_tiny ? least : fabs(change), unit);
    return label;
}

sl_label sl_metric_ratio(double ratio) {
    const double percent = 100 * (ratio - 1);
    sl_label label = signed_label(percent, fabs(percent) < 0.1 ? 2 : 1, "%");
    if (ratio >= 10) {
        (void)snprintf(label.text, sizeof label.text, ratio < 1e6 ? "%.0fx" : "%.1ex", ratio);
    }
    return label;
}

sl_label sl_metric_difference(sl_metric_unit unit, double difference) {
    if (unit == SL_SHARE) {
        return signed_label(100 * difference, 2, " pt");
    }
    if (unit == SL_DB || unit == SL_INDEX) {
        return unit == SL_DB ? signed_label(difference, 2, " dB") : signed_label(difference, 4, "");
    }
    if (unit == SL_COUNT) {
        return signed_label(difference, difference != round(difference), "");
    }
    sl_label label;
    (void)snprintf(label.text, sizeof label.text, "%c%.30s", difference < 0 ? '-' : '+',
                   sl_metric_label(unit, fabs(difference)).text);
    return label;
}

sl_label sl_metric_change(sl_metric_unit unit, double before, double after) {
    if (isnan(after - before) || after == before) {
        return after == before ? (sl_label){"="} : (sl_label){""};
    }
    if (unit == SL_DB && fmax(before, after) >= 100) {
        return after > before ? (sl_label){"up"} : (sl_label){"down"};
    }
    return unit == SL_DB || unit == SL_INDEX || before == 0
               ? sl_metric_difference(unit, after - before)
               : sl_metric_ratio(after / before);
}
