/* One frame of a session: view, selection, residency, pipeline, report. */
#include "session.h"

#include "base/stopwatch.h"

#define FNV_PRIME 0x100000001b3U

const char *sl_budget_state_name(sl_budget_state state) {
    static const char *const names[] = {"BUDGET_STABLE", "BUDGET_DEGRADED", "BUDGET_UNSATISFIABLE"};
    return names[state];
}

const char *sl_stage_name(sl_stage stage) {
    static const char *const names[SL_STAGE_COUNT] = {"plan",   "cull", "sort",
                                                      "upload", "draw", "frame"};
    return names[stage];
}

static bool same_pose(const sl_camera *a, const sl_camera *b) {
    bool same = a->fov_deg == b->fov_deg && a->near == b->near && a->far == b->far;
    for (uint32_t i = 0; i < 3; i++) {
        same =
            same && a->eye[i] == b->eye[i] && a->target[i] == b->target[i] && a->up[i] == b->up[i];
    }
    return same;
}

static bool push_view(sl_session *session, const sl_frame *frame, sl_error *error) {
    sl_view view;
    if (!sl_view_make(&frame->camera, session->scene->info.origin, &view, error)) {
        return false;
    }
    const sl_view *last = &session->views[0];
    assert(session->view_count == 0 || frame->time_s >= last->time_s);
    const bool resized =
        last->camera.width != view.camera.width || last->camera.height != view.camera.height;
    view.time_s = frame->time_s;
    view.viewport_revision = last->viewport_revision + resized;
    view.epoch = last->epoch + (resized || !same_pose(&last->camera, &view.camera));
    memmove(session->views + 1, session->views, (SL_RECENT_VIEWS - 1) * sizeof view);
    session->views[0] = view;
    session->view_count += session->view_count < SL_RECENT_VIEWS;
    return true;
}

typedef struct forecast {
    sl_prefetch_request request;
    sl_session *session;
} forecast;

static uint32_t forecast_demand(const sl_prefetch_request *request, const sl_camera *camera,
                                const uint32_t **tiles) {
    sl_session *session = ((const forecast *)request)->session;
    sl_view view;
    sl_error ignored;
    *tiles = session->forecast.tiles;
    if (!sl_view_make(camera, session->scene->info.origin, &view, &ignored)) {
        return 0;
    }
    sl_select(session->scene, &view, session->limits, &session->forecast);
    return session->forecast.count;
}

static void plan(sl_session *session) {
    const sl_scene *scene = session->scene;
    sl_residency *residency = &session->residency;
    sl_select(scene, &session->views[0], session->limits, &session->demand);
    for (uint32_t i = 0; i <= session->demand.count; i++) {
        const uint32_t word = i < session->demand.count ? session->demand.tiles[i] : UINT32_MAX;
        session->demand_hash = (session->demand_hash ^ word) * FNV_PRIME;
    }
    /* The GPU may still be reading the last frame's list while this one is planned. */
    sl_residency_want(residency, &session->views[0], &session->demand,
                      session->pipeline.active_frame);

    const sl_instance *instance = session->instances[SL_PREFETCH];
    const sl_prefetch *prefetch = instance->plugin->vtable;
    const forecast ahead = {{session->views, session->view_count, scene->info.tiles,
                             scene->info.tile_count, scene->page_bytes,
                             sl_residency_spare_bytes(residency), forecast_demand},
                            session};
    const uint32_t count =
        prefetch->choose(instance->self, &ahead.request, session->prefetch_tiles);
    sl_residency_prefetch(residency, session->prefetch_tiles, count, ahead.request.spare_bytes);
    sl_residency_update(residency);
}

static void report_plan(const sl_session *session, sl_frame_report *report) {
    const sl_residency *residency = &session->residency;
    const sl_demand *demand = &session->demand;
    *report = (sl_frame_report){.frame = residency->frame,
                                .epoch = session->views[0].epoch,
                                .state = demand->left_out_bytes > 0 ? SL_BUDGET_DEGRADED
                                                                    : SL_BUDGET_STABLE,
                                .wanted_bytes = demand->bytes,
                                .left_out_bytes = demand->left_out_bytes,
                                .wanted_tiles = demand->count,
                                .prefetch_tiles = residency->prefetch.count,
                                .resident_tiles = residency->resident.count,
                                .ledger = residency->ledger,
                                .events = residency->events,
                                .event_count = residency->event_count};
    if (demand->count == 0 && demand->visible_count > 0) {
        const double bytes = (double)sl_scene_tile_bytes(session->scene, demand->tiles[0]);
        report->state = SL_BUDGET_UNSATISFIABLE;
        report->smallest_budget_bytes = (uint64_t)(bytes / session->working_share);
        while ((double)report->smallest_budget_bytes * session->working_share < bytes) {
            report->smallest_budget_bytes++;
        }
        report->smallest_max_splats = session->scene->info.tiles[demand->tiles[0]].splat_count;
    }
    for (uint32_t i = 0; i < demand->count; i++) {
        const sl_tile_state *state = &residency->tiles[demand->tiles[i]];
        if (state->presence != SL_RESIDENT) {
            report->missing_bytes += sl_scene_tile_bytes(session->scene, demand->tiles[i]);
            report->loading_tiles += state->failures < SL_LOAD_TRIES;
            report->unloadable_tiles += state->failures >= SL_LOAD_TRIES;
        }
    }
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        report->stage_ms[stage] = NAN;
    }
}

static void count_frame(sl_session *session, const sl_frame_report *report) {
    sl_counters *counters = &session->counters;
    const bool starved = report->splats == 0 && report->missing_bytes + report->left_out_bytes > 0;
    session->started_up |= report->splats > 0;
    counters->frames++;
    counters->startup_frames += starved && !session->started_up;
    counters->blank_frames += starved && session->started_up;
    counters->incomplete_frames += report->missing_bytes > 0;
    counters->degraded_frames += report->state == SL_BUDGET_DEGRADED;
    counters->unsatisfiable_frames += report->state == SL_BUDGET_UNSATISFIABLE;
    if (report->wanted_bytes > counters->peak_wanted_bytes) {
        counters->peak_wanted_bytes = report->wanted_bytes;
    }
    if (report->left_out_bytes > counters->peak_left_out_bytes) {
        counters->peak_left_out_bytes = report->left_out_bytes;
    }
}

bool sl_session_frame(sl_session *session, const sl_frame *frame, sl_frame_report *report,
                      sl_error *error) {
    assert(!session->closed);
    const double start_ms = sl_now_ms();
    if (!push_view(session, frame, error)) {
        return false;
    }
    plan(session);
    report_plan(session, report);
    report->stage_ms[SL_STAGE_PLAN] = sl_now_ms() - start_ms - session->residency.loading_ms;
    if (!sl_pipeline_run(&session->pipeline, !frame->skip_drawing, report, error)) {
        return false;
    }
    if (!frame->skip_drawing) {
        report->stage_ms[SL_STAGE_FRAME] = sl_now_ms() - start_ms - session->residency.loading_ms;
    }
    count_frame(session, report);
    return !session->residency.out_of_memory || SL_NO_MEMORY(error);
}
