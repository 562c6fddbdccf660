/* The demand of a whole path, found before it is flown. */
#include "session.h"

#include "context.h"
#include "instance.h"

enum { FRAMES_BETWEEN_PROGRESS = 4096 };

/* `policy` is NULL, or hears of each frame. */
static bool rehearse(const sl_hooks *hooks, const sl_scene *scene, sl_limits limits,
                     const sl_camera *cameras, uint32_t count, const sl_instance *policy,
                     uint64_t *peak_bytes, sl_error *error) {
    sl_memory memory = {0};
    sl_demand demand;
    bool ok = sl_demand_init(&demand, scene, &memory) || SL_NO_MEMORY(error);
    *peak_bytes = scene->has_levels ? scene->base_bytes : 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        if (hooks->progress && (i + 1) % FRAMES_BETWEEN_PROGRESS == 0) {
            hooks->progress(hooks->user, "finding the path's demand", (double)i / count);
        }
        /* As in a session, where a still camera keeps its demand. */
        if (i == 0 || !sl_same_camera(&cameras[i - 1], &cameras[i])) {
            sl_view view;
            if (!sl_view_make(&cameras[i], scene->info.origin, &view, error)) {
                ok = false;
                break;
            }
            sl_select(scene, &view, limits, &demand, &demand);
        }
        *peak_bytes = MAX(*peak_bytes, demand.bytes);
        ok =
            !policy ||
            ((const sl_eviction *)policy->plugin->vtable)
                ->foresee(policy->self, i + 1, demand.tiles, demand.count, sl_unexplained(error)) ||
            sl_instance_blame(policy, error);
    }
    sl_demand_free(&demand, &memory);
    return ok;
}

bool sl_scene_peak_demand(const sl_scene *scene, const sl_settings *settings,
                          const sl_camera *cameras, uint32_t count, uint64_t *bytes,
                          sl_error *error) {
    assert(scene->info.tile_count > 0);
    const sl_limits limits = {UINT64_MAX, settings->max_splats, settings->detail_px, UINT64_MAX};
    return rehearse(&settings->context->hooks, scene, limits, cameras, count, NULL, bytes, error);
}

bool sl_is_online(const sl_instance *eviction, sl_error *error) {
    return !((const sl_eviction *)eviction->plugin->vtable)->foresee ||
           SL_REFUSE(error,
                     "eviction: \"%s\" is an offline reference, and needs a whole camera path "
                     "in advance, as `splatloom run` gives it",
                     eviction->plugin->name);
}

bool sl_session_foresee(sl_session *session, const sl_camera *cameras, uint32_t count,
                        sl_error *error) {
    assert(session->residency.scene && session->residency.frame == 0 && !session->has_foreseen);
    const sl_instance *policy = session->instances[SL_EVICTION];
    uint64_t peak_bytes;
    session->has_foreseen =
        sl_is_online(policy, error) ||
        rehearse(&session->settings->context->hooks, session->scene, sl_session_limits(session),
                 cameras, count, policy, &peak_bytes, error);
    return session->has_foreseen;
}
