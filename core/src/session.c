/* A session's beginning, end and figures. frame.c has what lies between. */
#include "session.h"

#include "instance.h"

#include <splatloom/raster.h>
#include <stdlib.h>

#define FNV_OFFSET 0xcbf29ce484222325U

static bool resolve_budget(sl_session *session, uint64_t peak_demand_bytes, sl_error *error) {
    const sl_settings *settings = session->settings;
    const uint64_t unit_bytes[] = {[SL_IN_BYTES] = 1,
                                   [SL_IN_SCENES] = sl_scene_bytes(session->scene),
                                   [SL_IN_PEAK_DEMANDS] = peak_demand_bytes};
    const double bytes =
        fmax(1, round(settings->budget * (double)unit_bytes[settings->budget_unit]));
    /* A multiple of the peak demand is meant to leave that demand whole. */
    const double share = settings->budget_unit == SL_IN_PEAK_DEMANDS ? 1 : settings->working_share;
    session->residency.budget_bytes = session->counters.budget_bytes = (uint64_t)bytes;
    session->limits = (sl_limits){(uint64_t)(bytes * share), settings->max_splats};
    session->working_share = share;

    cJSON *resolved = cJSON_Duplicate(settings->resolved, true);
    if (resolved && sl_json_put(resolved, "budget", cJSON_CreateNumber(bytes)) &&
        sl_json_put(resolved, "working_share", cJSON_CreateNumber(share)) &&
        sl_json_put(resolved, "adapter", cJSON_Duplicate(session->scene->adapter_settings, true))) {
        session->resolved_settings = cJSON_PrintUnformatted(resolved);
    }
    cJSON_Delete(resolved);
    return session->resolved_settings || SL_NO_MEMORY(error);
}

static bool start(sl_session *session, uint64_t peak_demand_bytes, sl_error *error) {
    const bool has_budget = resolve_budget(session, peak_demand_bytes, error);
    if (!sl_residency_init(&session->residency, error) || !has_budget) {
        return false;
    }
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        session->instances[kind] = sl_instance_create(session->settings, kind, error);
        if (!session->instances[kind]) {
            return false;
        }
    }
    session->residency.eviction = session->instances[SL_EVICTION];
    session->pipeline.culling = session->instances[SL_CULLING];
    session->pipeline.sorting = session->instances[SL_SORTING];
    session->pipeline.raster = session->instances[SL_RASTER];
    const sl_instance *instance = session->pipeline.raster;
    const sl_raster *raster = instance->plugin->vtable;
    if (raster->prepare &&
        !raster->prepare(instance->self, &session->residency.pages.pool, sl_unexplained(error))) {
        return sl_instance_blame(instance, error);
    }
    session->prefetch_tiles =
        sl_memory_get(&session->memory, session->scene->info.tile_count, sizeof(uint32_t));
    return (session->prefetch_tiles &&
            sl_demand_init(&session->demand, session->scene, &session->memory) &&
            sl_demand_init(&session->forecast, session->scene, &session->memory)) ||
           SL_NO_MEMORY(error);
}

sl_session *sl_session_create(sl_scene *scene, const sl_settings *settings,
                              uint64_t peak_demand_bytes, sl_error *error) {
    assert(scene->info.tile_count > 0);
    sl_session *session = calloc(1, sizeof *session);
    if (!session) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    session->scene = scene;
    session->settings = settings;
    session->demand_hash = FNV_OFFSET;
    session->residency = (sl_residency){.scene = scene,
                                        .settings = settings,
                                        .counters = &session->counters,
                                        .memory = &session->memory};
    session->pipeline.residency = &session->residency;
    if (!start(session, peak_demand_bytes, error)) {
        sl_session_destroy(session);
        return NULL;
    }
    return session;
}

void sl_session_close(sl_session *session) {
    if (!session->closed) {
        sl_residency_close(&session->residency);
    }
    session->closed = true;
}

void sl_session_destroy(sl_session *session) {
    if (!session) {
        return;
    }
    sl_session_close(session);
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        sl_instance_destroy(session->instances[kind]);
    }
    sl_pipeline_free(&session->pipeline);
    sl_residency_free(&session->residency);
    sl_demand_free(&session->demand, &session->memory);
    sl_demand_free(&session->forecast, &session->memory);
    sl_memory_put(&session->memory, session->prefetch_tiles);
    cJSON_free(session->resolved_settings);
    free(session);
}

bool sl_session_read(sl_session *session, uint8_t *rgb, sl_error *error) {
    const sl_instance *instance = session->instances[SL_RASTER];
    const sl_raster *raster = instance->plugin->vtable;
    const bool ok = session->pipeline.has_picture
                        ? raster->read(instance->self, rgb, sl_unexplained(error))
                        : SL_REFUSE(error, "has drawn no picture");
    return ok || sl_instance_blame(instance, error);
}

sl_summary sl_session_summary(const sl_session *session) {
    sl_summary summary = {session->counters, session->demand_hash, session->memory.peak_bytes,
                          session->pipeline.gpu_bytes,
                          sl_instance_memory(session->scene->adapter)->bytes};
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        summary.scratch_bytes += sl_instance_memory(session->instances[kind])->peak_bytes;
    }
    return summary;
}

const sl_instance *sl_session_instance(const sl_session *session, sl_kind kind) {
    return kind == SL_ADAPTER ? session->scene->adapter : session->instances[kind];
}

const char *sl_session_settings(const sl_session *session) { return session->resolved_settings; }
