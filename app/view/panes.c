/* Which scene, variants and plugins the window shows. */
#include "app/config.h"
#include "app/sdk/sdk.h"
#include "app/view/viewer.h"
#include "base/file.h"

#include <splatloom/eviction.h>

/* Most scenes open within this, and then no key finds the viewer busy. */
#define BRIEF_WAIT_MS 100.0

static bool close_fresh(sl_viewer *viewer, bool ok) {
    for (uint32_t i = 0; i < 2; i++) {
        sl_pane_close(&viewer->opening.panes[i], &viewer->window.gl);
    }
    return ok;
}

bool sl_panes_take_opened(sl_viewer *viewer, double wait_ms, sl_error *error) {
    sl_opening *opening = &viewer->opening;
    if (!sl_opening_await(opening, wait_ms)) {
        return true;
    }
    *error = opening->error;
    bool ok = error->status == SL_OK;
    for (uint32_t i = 0; i < 2; i++) {
        ok = ok && (!opening->panes[i].plan || sl_pane_start(&opening->panes[i], error));
    }
    ok = ok && (!opening->is_new_scene || sl_controls_end_recording(viewer, error));
    for (uint32_t i = 0; ok && i < 2; i++) {
        if (opening->panes[i].plan) {
            const sl_pane old = viewer->panes[i];
            viewer->panes[i] = opening->panes[i];
            opening->panes[i] = old;
            viewer->pane_count += !old.plan;
        }
    }
    if (ok && opening->is_new_scene) {
        const sl_pane *first = &viewer->panes[0];
        viewer->is_frozen = false;
        viewer->camera = sl_setup_lens(&first->plan->setup, sl_scene_describe(first->scene));
        sl_viewer_frame_scene(viewer);
    }
    viewer->needs_paint = true;
    return close_fresh(viewer, ok);
}

/* `ok` says whether the fresh panes could be prepared. */
static bool open_fresh(sl_viewer *viewer, bool ok, bool is_new_scene, sl_error *error) {
    viewer->opening.is_new_scene = is_new_scene;
    return ok && sl_opening_begin(&viewer->opening, error)
               ? sl_panes_take_opened(viewer, BRIEF_WAIT_MS, error)
               : close_fresh(viewer, false);
}

static bool prepare(sl_viewer *viewer, uint32_t half, const sl_run_plan *plan, const cJSON *config,
                    const char *source, sl_error *error) {
    return sl_pane_prepare(&viewer->opening.panes[half], viewer->context, plan, config, source,
                           error);
}

bool sl_panes_open_scene(sl_viewer *viewer, const char *source, sl_error *error) {
    const sl_experiment *experiment = viewer->experiment;
    const bool is_first = viewer->pane_count == 0;
    const uint32_t count = !is_first ? viewer->pane_count : experiment->run_count > 1 ? 2 : 1;
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        const sl_pane *old = &viewer->panes[i];
        const sl_run_plan *plan = is_first ? &experiment->runs[i] : old->plan;
        /* An adapter that a key chose was chosen for the old scene. */
        cJSON *config = cJSON_Duplicate(is_first ? plan->setup.config : old->config, true);
        cJSON_DeleteItemFromObjectCaseSensitive(config, "adapter");
        ok = ((config && sl_put_copy(config, plan->setup.config, "adapter")) ||
              SL_NO_MEMORY(error)) &&
             prepare(viewer, i, plan, config, source, error);
        cJSON_Delete(config);
    }
    return open_fresh(viewer, ok, true, error);
}

static bool open_variant_after(sl_viewer *viewer, const sl_pane *pane, uint32_t half,
                               sl_error *error) {
    const sl_experiment *experiment = viewer->experiment;
    const sl_run_plan *plan =
        &experiment->runs[(pane->plan - experiment->runs + 1) % experiment->run_count];
    return open_fresh(viewer, prepare(viewer, half, plan, plan->setup.config, pane->source, error),
                      false, error);
}

bool sl_panes_next_variant(sl_viewer *viewer, sl_error *error) {
    return open_variant_after(viewer, sl_viewer_pane(viewer), sl_viewer_half(viewer), error);
}

bool sl_panes_toggle_split(sl_viewer *viewer, sl_error *error) {
    sl_pane *panes = viewer->panes;
    if (viewer->pane_count == 1) {
        return open_variant_after(viewer, &panes[0], 1, error);
    }
    if (sl_viewer_pane(viewer) == &panes[1]) {
        const sl_pane left = panes[0];
        panes[0] = panes[1];
        panes[1] = left;
    }
    sl_pane_close(&panes[1], &viewer->window.gl);
    viewer->pane_count = 1;
    return true;
}

/* Whether a config means this file, where it once led to `plugin`. That may be an older build. */
static bool means(const sl_viewer *viewer, const cJSON *config, const sl_plugin *plugin,
                  const sl_plugin_file *file) {
    const char *name = plugin ? sl_config_plugin(config, plugin->kind) : "";
    return sl_names_plugin_file(name)
               ? strcmp(name, file->path) == 0
               : plugin &&
                     sl_sdk_named(viewer->context, plugin->kind, plugin->name).path == file->path;
}

static bool uses(const sl_viewer *viewer, const sl_pane *pane, sl_kind kind,
                 const sl_plugin_file *file) {
    return means(viewer, pane->config, sl_session_instance(pane->session, kind)->plugin, file);
}

/* An adapter's pane is only prepared, for open_prepared. */
static bool start_plugin(sl_viewer *viewer, sl_pane *pane, sl_kind kind, const cJSON *config,
                         sl_error *error) {
    return kind == SL_ADAPTER ? prepare(viewer, (uint32_t)(pane - viewer->panes), pane->plan,
                                        config, pane->source, error)
                              : sl_pane_swap(pane, viewer->context, kind, config, error);
}

static bool open_prepared(sl_viewer *viewer, bool ok, sl_error *error) {
    const sl_pane *fresh = viewer->opening.panes;
    return fresh[0].plan || fresh[1].plan ? open_fresh(viewer, ok, false, error) : ok;
}

bool sl_panes_renew_plugin(sl_viewer *viewer, const sl_plugin_file *file, sl_error *error) {
    bool ok = true;
    for (sl_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
            ok = (!uses(viewer, pane, kind, file) ||
                  start_plugin(viewer, pane, kind, pane->config, error)) &&
                 ok;
        }
    }
    return open_prepared(viewer, ok, error);
}

static bool can_serve(const sl_pane *pane, const sl_plugin *plugin) {
    switch (plugin->kind) {
    case SL_EVICTION:
        return !((const sl_eviction *)plugin->vtable)->foresee;
    case SL_RASTER:
        return ((const sl_raster *)plugin->vtable)->draw;
    case SL_ADAPTER:
        return ((const sl_adapter *)plugin->vtable)->claim(pane->source) > 0;
    default:
        return true;
    }
}

/* The variant's own plugin comes back with its parameters. */
static bool choose(sl_viewer *viewer, sl_pane *pane, const sl_plugin_file *file, sl_error *error) {
    const sl_kind kind = file->plugin->kind;
    const sl_setup *own = &pane->plan->setup;
    const cJSON *choice = sl_json_get(own->config, sl_kind_name(kind));
    const bool is_own = cJSON_IsObject(choice) && cJSON_GetArraySize(choice) > 1 &&
                        means(viewer, own->config, sl_settings_plugin(own->settings, kind), file);
    cJSON *config = cJSON_Duplicate(pane->config, true);
    const bool ok =
        (sl_json_put(config, sl_kind_name(kind),
                     is_own ? cJSON_Duplicate(choice, true) : cJSON_CreateString(file->path)) ||
         SL_NO_MEMORY(error)) &&
        start_plugin(viewer, pane, kind, config, error);
    cJSON_Delete(config);
    return open_prepared(viewer, ok, error);
}

bool sl_panes_next_plugin(sl_viewer *viewer, sl_kind kind, sl_error *error) {
    sl_pane *pane = sl_viewer_pane(viewer);
    sl_plugin_file file;
    uint32_t count = 0;
    uint32_t at = 0;
    for (; sl_context_plugin(viewer->context, count, &file); count++) {
        at = uses(viewer, pane, kind, &file) ? count : at;
    }
    sl_error_set(error, SL_FAILED, "%s: there is no other plugin for this scene than \"%s\"",
                 sl_kind_name(kind), sl_session_instance(pane->session, kind)->plugin->name);
    /* One that cannot start is passed over, or it would block the way to the rest. Of an adapter,
     * that may be known only by the next press. */
    const uint32_t first = kind == SL_ADAPTER && pane->adapter_tried ? pane->adapter_tried : at + 1;
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t index = (first + step) % count;
        sl_context_plugin(viewer->context, index, &file);
        if (index == at || !file.plugin || file.plugin->kind != kind ||
            !can_serve(pane, file.plugin)) {
            continue;
        }
        pane->adapter_tried = kind == SL_ADAPTER ? index + 1 : pane->adapter_tried;
        if (choose(viewer, pane, &file, error)) {
            sl_viewer_say(viewer, true, "%s: %s %s", pane->plan->variant, sl_kind_name(kind),
                          file.plugin->name);
            return true;
        }
        sl_note("%s", error->message);
    }
    return false;
}
