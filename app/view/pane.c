#include "app/view/pane.h"

#include "app/config.h"

#include <stdlib.h>

static bool can_draw(const sl_plugin *plugin, sl_error *error) {
    return plugin->kind != SL_RASTER || ((const sl_raster *)plugin->vtable)->draw ||
           SL_REFUSE(error, "raster: \"%s\" draws nothing, and view needs a picture", plugin->name);
}

bool sl_pane_prepare(sl_pane *pane, sl_context *context, const sl_run_plan *plan,
                     const cJSON *config, const char *source, sl_error *error) {
    *pane =
        (sl_pane){plan, strdup(source), .config = cJSON_Duplicate(config, true), .overdraw = NAN};
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        pane->stage_ms[stage] = NAN;
    }
    pane->settings = (pane->source && pane->config) || SL_NO_MEMORY(error)
                         ? sl_setup_settings(context, config, error)
                         : NULL;
    return pane->settings && can_draw(sl_settings_plugin(pane->settings, SL_RASTER), error);
}

bool sl_pane_open(sl_pane *pane, sl_error *error) {
    pane->scene = sl_scene_open(pane->settings, pane->source, false, error);
    if (!pane->scene || !sl_settings_need_peak_demand(pane->settings)) {
        return pane->scene != NULL;
    }
    sl_camera *cameras =
        sl_setup_cameras(&pane->plan->setup, pane->scene, &pane->peak_demand_bytes, error);
    const bool ok = cameras != NULL;
    free(cameras);
    return ok;
}

bool sl_pane_start(sl_pane *pane, sl_error *error) {
    pane->session = sl_session_create(pane->scene, pane->settings, pane->peak_demand_bytes, error);
    return pane->session != NULL;
}

void sl_pane_close(sl_pane *pane, const GladGLContext *gl) {
    sl_session_destroy(pane->session);
    sl_scene_destroy(pane->scene);
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        sl_settings_destroy(pane->swapped[kind]);
    }
    sl_settings_destroy(pane->settings);
    free(pane->source);
    cJSON_Delete(pane->config);
    free(pane->picture.rgb);
    if (pane->copy) {
        gl->DeleteTextures(1, &pane->copy);
    }
    *pane = (sl_pane){0};
}

bool sl_pane_swap(sl_pane *pane, sl_context *context, sl_kind kind, const cJSON *config,
                  sl_error *error) {
    const char *key = sl_kind_name(kind);
    const cJSON *threads = sl_json_get(config, "threads");
    cJSON *whole = cJSON_Duplicate(config, true);
    cJSON *part = cJSON_CreateObject();
    const bool has_part = ((whole && part) || SL_NO_MEMORY(error)) &&
                          sl_config_put(part, key, sl_json_get(config, key), error) &&
                          (!threads || sl_config_put(part, "threads", threads, error));
    sl_settings *settings = has_part ? sl_settings_from(context, part, NULL, error) : NULL;
    cJSON_Delete(part);
    const sl_plugin *plugin = settings ? sl_settings_plugin(settings, kind) : NULL;
    if (!plugin || !can_draw(plugin, error) ||
        !sl_session_set_plugin(pane->session, kind, settings, error)) {
        sl_settings_destroy(settings);
        cJSON_Delete(whole);
        return false;
    }
    sl_settings_destroy(pane->swapped[kind]);
    pane->swapped[kind] = settings;
    cJSON_Delete(pane->config);
    pane->config = whole;
    pane->texture = kind == SL_RASTER ? 0 : pane->texture;
    return true;
}

static void keep_figures(sl_pane *pane, const sl_frame_report *report) {
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        pane->stage_ms[stage] =
            isnan(report->stage_ms[stage]) ? pane->stage_ms[stage] : report->stage_ms[stage];
    }
    if (report->drawn) {
        pane->splats = report->splats;
        pane->overdraw = report->overdraw;
    }
}

/* While the GPU is behind, the figures of some frames are passed over, but never the last one's. */
static void gather_figures(sl_pane *pane) {
    sl_frame_report *awaited = pane->awaited;
    if (sl_session_figures(pane->session, &pane->report, false)) {
        keep_figures(pane, &pane->report);
        pane->awaited_count = pane->report.drawn ? 0 : pane->awaited_count;
    } else {
        awaited[pane->awaited_count > 0] = pane->report;
        pane->awaited_count += pane->awaited_count < 2;
    }
    while (pane->awaited_count > 0 && sl_session_figures(pane->session, &awaited[0], false)) {
        keep_figures(pane, &awaited[0]);
        awaited[0] = awaited[1];
        pane->awaited_count--;
    }
}

static void keep_history(sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    for (uint32_t i = 0; i < report->event_count; i++) {
        if (report->events[i].type == SL_EVENT_EVICTED) {
            pane->evictions[pane->eviction_count++ % SL_KEPT_EVICTIONS] = report->events[i];
        }
    }
    for (uint32_t i = 0; i < report->drop_count; i++) {
        pane->drops[pane->drop_count++ % SL_KEPT_DROPS] = report->drops[i];
    }
}

static bool fetch_picture(sl_pane *pane, const GladGLContext *gl, const sl_camera *camera,
                          sl_error *error) {
    pane->texture = sl_session_texture(pane->session);
    if (pane->texture) {
        free(pane->picture.rgb);
        pane->picture = (sl_picture){NULL, camera->width, camera->height};
        return true;
    }
    if (!sl_picture_read(&pane->picture, pane->session, camera, error)) {
        return false;
    }
    if (!pane->copy) {
        gl->GenTextures(1, &pane->copy);
    }
    gl->BindTexture(GL_TEXTURE_2D, pane->copy);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, (GLsizei)camera->width, (GLsizei)camera->height, 0,
                   GL_RGB, GL_UNSIGNED_BYTE, pane->picture.rgb);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    pane->texture = pane->copy;
    return true;
}

sl_camera sl_pane_camera(const sl_pane *pane, const sl_camera *pose) {
    sl_camera camera = *pose;
    camera.fov_deg = pane->plan->setup.lens.fov_deg;
    camera.near = pane->plan->setup.lens.near;
    camera.far = pane->plan->setup.lens.far;
    camera.width = (uint32_t)pane->box.width;
    camera.height = (uint32_t)pane->box.height;
    return camera;
}

bool sl_pane_view(const sl_pane *pane, const sl_camera *pose, sl_view *view) {
    const sl_camera camera = sl_pane_camera(pane, pose);
    return sl_view_make(&camera, sl_scene_describe(pane->scene)->origin, view, &(sl_error){0});
}

bool sl_pane_step(sl_pane *pane, const GladGLContext *gl, sl_frame frame, sl_error *error) {
    const sl_camera observer =
        sl_pane_camera(pane, frame.observer ? frame.observer : &frame.camera);
    frame.camera = sl_pane_camera(pane, &frame.camera);
    frame.observer = frame.observer ? &observer : NULL;
    sl_frame_report report = {0};
    pane->has_failed = !sl_session_frame(pane->session, &frame, &report, error);
    if (report.frame == 0) {
        return false;
    }
    pane->report = report;
    keep_history(pane);
    gather_figures(pane);
    /* A draw that failed may have taken the raster's texture with it. */
    pane->texture = pane->texture == pane->copy ? pane->copy : sl_session_texture(pane->session);
    return (!report.drawn || fetch_picture(pane, gl, &observer, error)) && !pane->has_failed;
}

bool sl_pane_is_sharpening(const sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    return !pane->has_failed &&
           (report->loading_tiles > 0 || report->frame_state != SL_FRAME_STABLE);
}

bool sl_pane_is_busy(const sl_pane *pane) {
    const sl_frame_report *report = &pane->report;
    return !pane->has_failed &&
           (report->loading_tiles > 0 || !report->is_final || report->event_count > 0 ||
            report->ledger.reserved_bytes + report->ledger.releasing_bytes > 0 ||
            pane->awaited_count > 0);
}
