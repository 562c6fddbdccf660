/* Which scene, variants and plugins the window shows. */
#include "app/view/viewer.h"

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

bool sl_panes_next_variant(sl_viewer *viewer, sl_pane *pane, const sl_pane *after,
                           sl_error *error) {
    const sl_run_plan *plan = variant_after(viewer, after);
    sl_pane fresh;
    if (!sl_viewer_open_pane(viewer, &fresh, plan, plan->setup.config, after->setup.scene, error)) {
        return false;
    }
    sl_pane_close(pane, &viewer->window.gl);
    *pane = fresh;
    return true;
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

bool sl_panes_next_plugin(sl_viewer *viewer, sl_kind kind, sl_error *error) {
    sl_pane *pane = sl_viewer_pane(viewer);
    viewer->is_opening = kind == SL_ADAPTER;
    const bool ok = sl_pane_next_plugin(pane, viewer->context, &viewer->window.gl, kind, error);
    viewer->is_opening = false;
    if (ok) {
        sl_viewer_say(viewer, true, "%s: %s %s", pane->plan->variant, sl_kind_name(kind),
                      sl_session_instance(pane->session, kind)->plugin->name);
    }
    return ok;
}
