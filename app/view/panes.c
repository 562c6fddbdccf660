/* Which scene, variants and plugins the window shows. */
#include "app/config.h"
#include "app/sdk/sdk.h"
#include "app/view/viewer.h"
#include "base/file.h"

#include <splatloom/eviction.h>

void sl_panes_frame_scene(sl_viewer *viewer) {
    const sl_pane *pane = &viewer->panes[0];
    sl_camera *camera = &viewer->camera;
    *camera = sl_pane_camera(pane, camera);
    camera->width = (viewer->window.width + 1) / viewer->pane_count + 1;
    camera->height = viewer->window.height + 1;
    sl_camera_overview(sl_scene_describe(pane->scene), camera);
}

bool sl_panes_open_scene(sl_viewer *viewer, const char *source, sl_error *error) {
    const sl_experiment *experiment = viewer->experiment;
    const bool is_first = viewer->pane_count == 0;
    const uint32_t count = !is_first ? viewer->pane_count : experiment->run_count > 1 ? 2 : 1;
    sl_pane fresh[2] = {0};
    bool ok = sl_controls_end_recording(viewer, error);
    for (uint32_t i = 0; ok && i < count; i++) {
        const sl_pane *old = &viewer->panes[i];
        const sl_run_plan *plan = is_first ? &experiment->runs[i] : old->plan;
        /* An adapter that a key chose was chosen for the old scene. */
        cJSON *config = cJSON_Duplicate(is_first ? plan->setup.config : old->config, true);
        const cJSON *adapter = sl_json_get(plan->setup.config, "adapter");
        cJSON_DeleteItemFromObjectCaseSensitive(config, "adapter");
        ok = ((config &&
               (!adapter || sl_json_put(config, "adapter", cJSON_Duplicate(adapter, true)))) ||
              SL_NO_MEMORY(error)) &&
             sl_viewer_open_pane(viewer, &fresh[i], plan, config, source, error);
        cJSON_Delete(config);
    }
    for (uint32_t i = 0; i < count; i++) {
        sl_pane_close(ok ? &viewer->panes[i] : &fresh[i], &viewer->window.gl);
        viewer->panes[i] = ok ? fresh[i] : viewer->panes[i];
    }
    if (ok) {
        viewer->pane_count = count;
        viewer->is_frozen = false;
        viewer->camera =
            sl_setup_lens(&viewer->panes[0].setup, sl_scene_describe(viewer->panes[0].scene));
        sl_panes_frame_scene(viewer);
    }
    return ok;
}

static const sl_run_plan *variant_after(const sl_viewer *viewer, const sl_pane *pane) {
    const sl_experiment *experiment = viewer->experiment;
    return &experiment->runs[(pane->plan - experiment->runs + 1) % experiment->run_count];
}

static bool reopen(sl_viewer *viewer, sl_pane *pane, const sl_run_plan *plan, const cJSON *config,
                   const char *source, sl_error *error) {
    sl_pane fresh;
    if (!sl_viewer_open_pane(viewer, &fresh, plan, config, source, error)) {
        return false;
    }
    sl_pane_close(pane, &viewer->window.gl);
    *pane = fresh;
    return true;
}

bool sl_panes_next_variant(sl_viewer *viewer, sl_pane *pane, const sl_pane *after,
                           sl_error *error) {
    const sl_run_plan *plan = variant_after(viewer, after);
    return reopen(viewer, pane, plan, plan->setup.config, after->setup.scene, error);
}

bool sl_panes_toggle_split(sl_viewer *viewer, sl_error *error) {
    sl_pane *panes = viewer->panes;
    if (viewer->pane_count == 1) {
        viewer->pane_count += sl_panes_next_variant(viewer, &panes[1], &panes[0], error);
        return viewer->pane_count == 2;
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

static bool start_plugin(sl_viewer *viewer, sl_pane *pane, sl_kind kind, const cJSON *config,
                         sl_error *error) {
    return kind == SL_ADAPTER ? reopen(viewer, pane, pane->plan, config, pane->setup.scene, error)
                              : sl_pane_swap(pane, viewer->context, kind, config, error);
}

bool sl_panes_renew_plugin(sl_viewer *viewer, sl_pane *pane, const sl_plugin_file *file,
                           sl_error *error) {
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        if (uses(viewer, pane, kind, file)) {
            return start_plugin(viewer, pane, kind, pane->config, error);
        }
    }
    return true;
}

static bool can_serve(const sl_pane *pane, const sl_plugin *plugin) {
    switch (plugin->kind) {
    case SL_EVICTION:
        return !((const sl_eviction *)plugin->vtable)->foresee;
    case SL_RASTER:
        return ((const sl_raster *)plugin->vtable)->draw;
    case SL_ADAPTER:
        return ((const sl_adapter *)plugin->vtable)->claim(pane->setup.scene) > 0;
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
    return ok;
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
    /* One that cannot start is passed over, or it would block the way to the rest. */
    for (uint32_t step = 1; step < count; step++) {
        sl_context_plugin(viewer->context, (at + step) % count, &file);
        if (!file.plugin || file.plugin->kind != kind || !can_serve(pane, file.plugin)) {
            continue;
        }
        if (choose(viewer, pane, &file, error)) {
            sl_viewer_say(viewer, true, "%s: %s %s", pane->plan->variant, sl_kind_name(kind),
                          file.plugin->name);
            return true;
        }
        sl_note("%s", error->message);
    }
    return false;
}
