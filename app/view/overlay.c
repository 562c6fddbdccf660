#include "app/metrics.h"
#include "app/view/viewer.h"
#include "base/file.h"

#include <inttypes.h>

enum { LISTED_EVICTIONS = 6 };

#define BYTES(bytes) sl_bytes_label((double)(bytes)).text

static const char *plugin_name(const sl_pane *pane, sl_kind kind) {
    return sl_session_instance(pane->session, kind)->plugin->name;
}

static void add_time(sl_panel *panel, const sl_pane *pane, sl_stage stage, const char *by) {
    sl_panel_add(panel, SL_WHITE, 0, "%-9s%9s  %s", sl_stage_name(stage),
                 sl_metric_label(SL_MS, pane->stage_ms[stage]).text, by);
}

static void add_summary(sl_panel *panel, const sl_viewer *viewer, const sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    const bool is_fine =
        report->state == SL_BUDGET_STABLE && report->frame_state == SL_FRAME_STABLE;
    const sl_source_name label = sl_source_label(pane->source);
    const char *scene = label.text;
    const size_t cut = strlen(scene) > 36 ? strlen(scene) - 33 : 0;
    sl_panel_add(panel, SL_WHITE, 0, "scene    %s%s", cut ? "..." : "", scene + cut);
    sl_panel_add(panel, is_fine ? SL_WHITE : SL_AMBER, 0, "state    %s %s%s",
                 sl_budget_state_name(report->state), sl_frame_state_name(report->frame_state),
                 report->loading_tiles > 0 ? " loading" : "");
    sl_panel_add(panel, SL_WHITE, 0, "tiles    %u visible, %u prefetch, %u resident",
                 report->drawn_tiles, report->prefetch_tiles, report->resident_tiles);
    sl_panel_add(panel, SL_WHITE, 0, "memory   %s of %s", BYTES(sl_ledger_total(&report->ledger)),
                 BYTES(report->budget_bytes));
    sl_panel_add(panel, SL_WHITE, 0, "splats   %u%s, overdraw %s", pane->splats,
                 report->stride > 1 ? " (thinned)" : "",
                 sl_metric_label(SL_TIMES, pane->overdraw).text);
    sl_panel_add(panel, SL_WHITE, 0, "policy   %s, prefetch %s", plugin_name(pane, SL_EVICTION),
                 plugin_name(pane, SL_PREFETCH));
    add_time(panel, pane, SL_STAGE_CULL, plugin_name(pane, SL_CULLING));
    add_time(panel, pane, SL_STAGE_SORT, plugin_name(pane, SL_SORTING));
    add_time(panel, pane, SL_STAGE_UPLOAD, "");
    char raster[128];
    (void)snprintf(raster, sizeof raster, "%s%s", plugin_name(pane, SL_RASTER),
                   viewer->window.is_software && pane->texture != pane->copy ? ", no GPU" : "");
    add_time(panel, pane, SL_STAGE_DRAW, raster);
}

static void add_diagnostics(sl_panel *panel, const sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    const sl_counters counters = sl_session_summary(pane->session).counters;
    sl_panel_add(panel, SL_GREY, 0, "ledger at frame %" PRIu64 ", epoch %" PRIu64, report->frame,
                 report->epoch);
    const struct {
        const char *name;
        uint64_t bytes;
    } rows[][2] = {
        {{"reserved", report->ledger.reserved_bytes}, {"wanted", report->wanted_bytes}},
        {{"resident", report->ledger.resident_bytes}, {"missing", report->missing_bytes}},
        {{"releasing", report->ledger.releasing_bytes}, {"loaded", counters.loaded_bytes}},
        {{"budget", report->budget_bytes}, {"reloaded", counters.reloaded_bytes}}};
    for (uint32_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        sl_panel_add(panel, SL_WHITE, 0, "  %-10s%9s   %-9s%9s", rows[i][0].name,
                     BYTES(rows[i][0].bytes), rows[i][1].name, BYTES(rows[i][1].bytes));
    }
    sl_panel_add(panel, SL_GREY, 0, "%" PRIu64 " tiles evicted, %" PRIu64 " reloaded",
                 counters.evicted, counters.reloaded);
    for (uint64_t i = 0; i < pane->eviction_count && i < LISTED_EVICTIONS; i++) {
        const sl_event *event =
            &pane->evictions[(pane->eviction_count - 1 - i) % SL_KEPT_EVICTIONS];
        sl_panel_add(panel, SL_WHITE, 0, "  frame %" PRIu64 ": tile %u, %s, by %s", event->frame,
                     event->tile, BYTES(event->bytes), event->reason);
    }
    sl_panel_add(panel, SL_GREY, 0,
                 "%" PRIu64 " lists dropped; %" PRIu64 " frames reused, %" PRIu64 " proxy",
                 counters.dropped_batches, counters.reused_frames, counters.proxy_frames);
    for (uint64_t i = 0; i < pane->drop_count && i < SL_KEPT_DROPS; i++) {
        const sl_drop *drop = &pane->drops[(pane->drop_count - 1 - i) % SL_KEPT_DROPS];
        sl_panel_add(panel, SL_WHITE, 0, "  epoch %" PRIu64 ", reason: %s", drop->epoch,
                     drop->reason);
    }
}

/* These are shown even with the pages off, since the picture alone would mislead. */
static void add_warnings(sl_panel *panel, const sl_viewer *viewer, const sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    sl_error error;
    if (report->state == SL_BUDGET_UNSATISFIABLE) {
        sl_explain_unsatisfiable(report, &error);
        sl_panel_add(panel, SL_AMBER, 0, "%s", error.message);
    }
    if (report->unloadable_tiles > 0) {
        sl_explain_unloadable(report->unloadable_tiles, &error);
        sl_panel_add(panel, SL_AMBER, 0, "%s", error.message);
    }
    if (report->has_hole && report->loading_tiles > 0) {
        sl_panel_add(panel, SL_AMBER, 0, "still loading");
    } else if (sl_scene_describe(pane->scene)->splats == 0) {
        sl_panel_add(panel, SL_AMBER, 0, "the scene has no splats");
    } else if (report->is_final && !report->has_hole && pane->splats == 0) {
        sl_panel_add(panel, SL_AMBER, 0, "no splat is in view; %s frames the scene",
                     sl_key_name(GLFW_KEY_F));
    }
    if (viewer->is_frozen) {
        sl_panel_add(panel, SL_AMBER, 0, "the frustum is frozen");
    }
}

static uint32_t colour_of(const sl_viewer *viewer, uint32_t value) {
    uint32_t colour = 0;
    for (uint32_t channel = 0; channel < 3; channel++) {
        const float share = viewer->shading == SL_SHADE_LEVEL
                                ? sl_level_tint(value, channel)
                                : sl_overdraw_heat((float)value, channel);
        colour = colour << 8 | (uint32_t)lroundf(255 * share);
    }
    return colour << 8 | 0xff;
}

static void paint_legend(const sl_viewer *viewer, sl_box room) {
    sl_panel panel;
    const bool by_level = viewer->shading == SL_SHADE_LEVEL;
    panel.count = 0;
    sl_panel_add(&panel, SL_GREY, 0, by_level ? "level" : "splats a pixel");
    for (uint32_t i = 0; i < 7; i++) {
        const uint32_t value = by_level ? i : 1U << 2 * i;
        sl_panel_add(&panel, SL_WHITE, colour_of(viewer, value), "%u%s", value,
                     by_level && i == 0 ? " finest"
                     : i == 6           ? " and up"
                                        : "");
    }
    sl_paint_panel(viewer->painter, &panel, room, 0, 1);
}

static void paint_figures(const sl_viewer *viewer, const sl_pane *pane) {
    sl_panel panel;
    panel.count = 0;
    if (viewer->page != SL_NO_PAGE && viewer->experiment->run_count + viewer->pane_count > 2) {
        const bool has_keys =
            viewer->pane_count > 1 && pane - viewer->panes == sl_viewer_half(viewer);
        sl_panel_add(&panel, SL_AMBER, 0, "%s%s", pane->plan->variant, has_keys ? "  <- keys" : "");
    }
    add_warnings(&panel, viewer, pane);
    if (viewer->page == SL_SUMMARY) {
        add_summary(&panel, viewer, pane);
        sl_panel_add(&panel, SL_GREY, 0, "%s for help", sl_key_name(GLFW_KEY_H));
    } else if (viewer->page == SL_DIAGNOSTICS) {
        add_diagnostics(&panel, pane);
    }
    sl_paint_panel(viewer->painter, &panel, pane->box, 0, 0);
}

static void paint_each(const sl_viewer *viewer, void (*paint)(const sl_viewer *, const sl_pane *),
                       sl_box whole) {
    for (const sl_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        if (pane->report.frame > 0) {
            sl_paint_clip(viewer->painter, pane->box);
            paint(viewer, pane);
        }
    }
    sl_paint_clip(viewer->painter, whole);
}

/* Where room is short, the panels that come first get it. */
void sl_overlay_paint(sl_viewer *viewer) {
    sl_panel panel;
    sl_painter *painter = viewer->painter;
    const sl_box whole = {0, 0, (float)viewer->window.width, (float)viewer->window.height};
    if (viewer->is_frozen) {
        paint_each(viewer, sl_frustum_paint, whole);
    }
    if (viewer->pane_count > 1) {
        const float unit = sl_painter_unit(painter);
        sl_paint_box(painter, (sl_box){viewer->panes[1].box.x - unit, 0, 2 * unit, whole.height},
                     0xff);
    }
    if (viewer->opening.is_under_way) {
        panel.count = 0;
        sl_opening_describe(&viewer->opening, &panel);
        sl_paint_panel(painter, &panel, whole, 0.5F, viewer->pane_count > 0 ? 1 : 0.5F);
    }
    if (*viewer->message) {
        panel.count = 0;
        sl_panel_add(&panel, SL_WHITE, 0, "%s", viewer->message);
        sl_paint_panel(painter, &panel, whole, 0.5F, 1);
    }
    if (viewer->shows_help) {
        panel.count = 0;
        sl_controls_describe(&panel);
        sl_paint_panel(painter, &panel, whole, 0.5F, 0.5F);
    }
    paint_each(viewer, paint_figures, whole);
    if (viewer->recorder.path.keyframes) {
        panel.count = 0;
        sl_panel_add(&panel, SL_WHITE, 0xff3030ff, "recording");
        sl_paint_panel(painter, &panel, whole, 1, 0);
    }
    if (viewer->shading != SL_SHADE_COLOUR) {
        paint_legend(viewer, whole);
    }
    if (viewer->shows_map) {
        paint_each(viewer, sl_map_paint, whole);
    }
}
