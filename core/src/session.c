/* A session's beginning, changes, end and figures. frame.c has its frames. */
#include "session.h"

#include "instance.h"

#include <stdlib.h>

#define FNV_OFFSET 0xcbf29ce484222325U
#define MAX_BUDGET_BYTES 1e15

static bool resolve_budget(sl_session *session, const sl_scene *scene, uint64_t peak_demand_bytes,
                           sl_error *error) {
    const sl_settings *settings = session->settings;
    const uint64_t unit_bytes[] = {[SL_IN_BYTES] = 1,
                                   [SL_IN_SCENES] = sl_scene_bytes(scene),
                                   [SL_IN_PEAK_DEMANDS] = peak_demand_bytes};
    const double bytes =
        fmin(fmax(1, round(settings->budget * (double)unit_bytes[settings->budget_unit])),
             MAX_BUDGET_BYTES);
    /* A multiple of the peak demand is meant to leave that demand whole. */
    session->working_share =
        settings->budget_unit == SL_IN_PEAK_DEMANDS ? 1 : settings->working_share;
    sl_residency_set_budget(&session->residency, (uint64_t)bytes);

    cJSON *resolved = cJSON_Duplicate(settings->resolved, true);
    if (resolved && sl_json_put(resolved, "budget", cJSON_CreateNumber(bytes)) &&
        sl_json_put(resolved, "working_share", cJSON_CreateNumber(session->working_share))) {
        session->resolved_text = cJSON_PrintUnformatted(resolved);
    }
    cJSON_Delete(resolved);
    return session->resolved_text || SL_NO_MEMORY(error);
}

/* The resolved settings with another plugin. */
static char *print_with(const sl_session *session, sl_kind kind, const cJSON *choice,
                        sl_error *error) {
    cJSON *resolved = cJSON_Parse(session->resolved_text);
    char *text = sl_json_put(resolved, sl_kind_name(kind), cJSON_Duplicate(choice, true))
                     ? cJSON_PrintUnformatted(resolved)
                     : NULL;
    cJSON_Delete(resolved);
    if (!text) {
        (void)SL_NO_MEMORY(error);
    }
    return text;
}

static bool resolve(sl_session *session, char *text) {
    if (text) {
        cJSON_free(session->resolved_text);
        session->resolved_text = text;
    }
    return text != NULL;
}

static bool attach(sl_session *session, const sl_scene *scene, sl_error *error) {
    assert(scene->info.tile_count > 0);
    sl_residency *residency = &session->residency;
    sl_instance **instances = session->instances;
    session->scene = scene;
    if (!resolve(session, print_with(session, SL_ADAPTER, scene->adapter_settings, error)) ||
        !sl_residency_attach(residency, scene, error)) {
        return false;
    }
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        instances[kind] =
            sl_instance_sharing(session->chosen[kind], kind, &session->relay.shared, error);
        if (!instances[kind]) {
            return false;
        }
    }
    sl_relay_update(&session->relay, residency);
    residency->demand = &session->demand;
    residency->eviction = instances[SL_EVICTION];
    if (!sl_evict_begin(scene, residency->eviction, error) ||
        !sl_canvas_attach(&session->canvas, residency, instances[SL_RASTER], error) ||
        !sl_pipeline_init(&session->pipeline, residency, &session->canvas, &session->relay,
                          error)) {
        return false;
    }
    sl_pipeline_use(&session->pipeline, instances[SL_CULLING], instances[SL_SORTING]);
    session->prefetch_tiles =
        sl_memory_get(&session->memory, scene->info.tile_count, sizeof(uint32_t));
    return (session->prefetch_tiles && sl_demand_init(&session->demand, scene, &session->memory) &&
            sl_demand_init(&session->forecast, scene, &session->memory)) ||
           SL_NO_MEMORY(error);
}

void sl_session_close(sl_session *session) {
    sl_pipeline_flush(&session->pipeline, "closed");
    sl_residency_detach(&session->residency);
}

/* Results are refused first. Then go the job thread, the lists, and last the GPU's buffers. */
static void detach(sl_session *session) {
    sl_session_close(session);
    if (!session->scene) {
        return;
    }
    session->peaks = sl_session_summary(session);
    sl_pipeline_free(&session->pipeline);
    sl_sink_free(&session->canvas.sink);
    sl_relay_settle(&session->relay);
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        sl_instance_destroy(session->instances[kind]);
    }
    sl_relay_update(&session->relay, &session->residency);
    sl_demand_free(&session->demand, &session->memory);
    sl_demand_free(&session->forecast, &session->memory);
    sl_memory_put(&session->memory, session->prefetch_tiles);
    session->view_count = 0;
    const size_t kept = offsetof(sl_session, scene);
    memset((char *)session + kept, 0, sizeof *session - kept);
}

sl_session *sl_session_create(sl_scene *scene, const sl_settings *settings,
                              uint64_t peak_demand_bytes, sl_error *error) {
    sl_session *session = calloc(1, sizeof *session);
    if (!session) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    session->settings = settings;
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        session->chosen[kind] = settings;
    }
    session->demand_hash = FNV_OFFSET;
    if (!sl_residency_init(&session->residency, settings, &session->counters, &session->memory,
                           error) ||
        !resolve_budget(session, scene, peak_demand_bytes, error) ||
        !attach(session, scene, error)) {
        sl_session_destroy(session);
        return NULL;
    }
    return session;
}

void sl_session_destroy(sl_session *session) {
    if (session) {
        detach(session);
        sl_residency_free(&session->residency);
        cJSON_free(session->resolved_text);
        free(session);
    }
}

bool sl_session_set_scene(sl_session *session, sl_scene *scene, sl_error *error) {
    detach(session);
    if (!attach(session, scene, error)) {
        detach(session);
        return false;
    }
    return true;
}

bool sl_session_set_plugin(sl_session *session, sl_kind kind, const sl_settings *settings,
                           sl_error *error) {
    assert(session->residency.scene && kind < SL_ADAPTER);
    sl_residency *residency = &session->residency;
    sl_instance **instances = session->instances;
    session->peaks = sl_session_summary(session);
    sl_instance *fresh = sl_instance_sharing(settings, kind, &session->relay.shared, error);
    char *text = fresh ? print_with(session, kind,
                                    sl_json_get(settings->resolved, sl_kind_name(kind)), error)
                       : NULL;
    if (!text ||
        (kind == SL_EVICTION &&
         !(sl_is_online(fresh, error) && sl_evict_begin(session->scene, fresh, error))) ||
        (kind == SL_RASTER && !sl_canvas_attach(&session->canvas, residency, fresh, error))) {
        cJSON_free(text);
        sl_instance_destroy(fresh);
        return false;
    }
    sl_instance *old = instances[kind];
    instances[kind] = fresh;
    session->chosen[kind] = settings;
    if (kind == SL_EVICTION) {
        residency->eviction = fresh;
        sl_evict_introduce(residency);
    } else if (kind != SL_PREFETCH) {
        sl_pipeline_flush(&session->pipeline, "plugin");
        sl_pipeline_use(&session->pipeline, instances[SL_CULLING], instances[SL_SORTING]);
    }
    sl_relay_settle(&session->relay);
    sl_instance_destroy(old);
    sl_relay_update(&session->relay, residency);
    return resolve(session, text);
}

bool sl_session_set_budget(sl_session *session, uint64_t budget_bytes, sl_error *error) {
    if (budget_bytes == 0 || (double)budget_bytes > MAX_BUDGET_BYTES) {
        return SL_REFUSE(error, "budget: must be from 1 to %g bytes", MAX_BUDGET_BYTES);
    }
    sl_residency_set_budget(&session->residency, budget_bytes);
    return true;
}

void sl_session_pause(sl_session *session) {
    assert(session->residency.scene);
    sl_pipeline_void(&session->pipeline, "hidden");
    sl_plan_pause(&session->residency, sl_pipeline_read_frame(&session->pipeline));
}

void sl_session_resume(sl_session *session) {
    session->residency.paused = false;
    session->view_count = 0;
    sl_demand_forget(&session->demand);
}

bool sl_session_read(sl_session *session, uint8_t *rgb, sl_error *error) {
    const sl_instance *instance = session->instances[SL_RASTER];
    const sl_raster *raster = instance->plugin->vtable;
    const bool ok = session->canvas.has_picture
                        ? raster->read(instance->self, rgb, sl_unexplained(error))
                        : SL_REFUSE(error, "has drawn no picture");
    return ok || sl_instance_blame(instance, error);
}

uint32_t sl_session_texture(const sl_session *session) {
    const sl_instance *instance = session->instances[SL_RASTER];
    const sl_raster *raster = instance->plugin->vtable;
    return session->canvas.has_picture && raster->texture ? raster->texture(instance->self) : 0;
}

bool sl_session_list(sl_session *session, sl_listing *listing, sl_error *error) {
    assert(session->residency.scene);
    return sl_pipeline_list(&session->pipeline, listing, error);
}

bool sl_session_figures(sl_session *session, sl_frame_report *report, bool wait) {
    const bool has_work = sl_relay_figures(&session->relay, report, wait);
    return sl_canvas_figures(&session->canvas, report, wait) && has_work;
}

sl_summary sl_session_summary(const sl_session *session) {
    uint64_t scratch_bytes = session->memory.peak_bytes;
    for (sl_kind kind = 0; kind < SL_ADAPTER && session->instances[kind]; kind++) {
        scratch_bytes += sl_instance_memory(session->instances[kind])->peak_bytes;
    }
    const uint64_t gpu_bytes =
        session->canvas.sink.gpu_bytes + sl_relay_peak_bytes(&session->relay);
    return (sl_summary){session->counters, session->demand_hash,
                        MAX(scratch_bytes, session->peaks.scratch_bytes),
                        MAX(gpu_bytes, session->peaks.gpu_bytes), session->peaks.adapter_bytes};
}

const sl_instance *sl_session_instance(const sl_session *session, sl_kind kind) {
    return kind == SL_ADAPTER ? session->scene->adapter : session->instances[kind];
}

const char *sl_session_settings(const sl_session *session) { return session->resolved_text; }
