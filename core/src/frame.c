/* One frame of a session: view, selection, residency, pipeline, report. */
#include "session.h"

#include "base/stopwatch.h"

#define FNV_PRIME 0x100000001b3U

static bool push_view(sl_session *session, const sl_frame *frame, sl_error *error) {
    sl_pose pose;
    if (!sl_pose_make(frame, session->scene, &session->settings->jobs, &pose, error)) {
        return false;
    }
    const sl_view *last = &session->views[0];
    assert(last->epoch == 0 || frame->time_s >= last->time_s);
    const bool is_fresh = session->view_count == 0;
    const bool resized =
        last->camera.width != frame->camera.width || last->camera.height != frame->camera.height;
    const uint64_t epoch =
        last->epoch + (is_fresh || resized || sl_pipeline_is_outrun(&session->pipeline, &pose));
    sl_view *const views[] = {&pose.view, &pose.padded, &pose.seen};
    for (uint32_t i = 0; i < sizeof views / sizeof(sl_view *); i++) {
        views[i]->time_s = frame->time_s;
        views[i]->epoch = epoch;
        views[i]->viewport_revision = last->viewport_revision + resized;
    }
    if (is_fresh || !sl_same_camera(&last->camera, &frame->camera)) {
        session->demand_budget_bytes = 0;
    }
    session->pose = pose;
    if (is_fresh || !session->was_early) {
        memmove(session->views + 1, session->views, (SL_RECENT_VIEWS - 1) * sizeof pose.view);
        session->view_count += session->view_count < SL_RECENT_VIEWS;
    }
    session->views[0] = pose.view;
    session->was_early = frame->is_early;
    return true;
}

typedef struct forecast {
    sl_prefetch_request request;
    sl_session *session;
} forecast;

static uint32_t forecast_demand(const sl_prefetch_request *request, const sl_camera *camera,
                                sl_view *view, const uint32_t **tiles) {
    sl_session *session = ((const forecast *)request)->session;
    sl_error ignored;
    *tiles = session->forecast.tiles;
    if (!sl_view_make(camera, session->scene->info.origin, view, &ignored)) {
        return 0;
    }
    sl_select(session->scene, view, sl_session_limits(session), &session->demand,
              &session->forecast);
    return session->forecast.count;
}

static void select_tiles(sl_session *session) {
    sl_demand *demand = &session->demand;
    demand->counts_left_out = true;
    if (session->demand_budget_bytes != session->residency.budget_bytes) {
        sl_select(session->scene, &session->views[0], sl_session_limits(session), demand, demand);
        session->demand_budget_bytes = session->residency.budget_bytes;
    }
    for (uint32_t i = 0; i <= demand->count; i++) {
        const uint32_t word = i < demand->count ? demand->tiles[i] : UINT32_MAX;
        session->demand_hash = (session->demand_hash ^ word) * FNV_PRIME;
    }
}

static void prefetch_tiles(sl_session *session) {
    const sl_scene *scene = session->scene;
    sl_residency *residency = &session->residency;
    const sl_instance *instance = session->instances[SL_PREFETCH];
    const sl_prefetch *prefetch = instance->plugin->vtable;
    const forecast ahead = {{session->views, session->view_count, scene->info.tiles,
                             scene->info.tile_count, scene->parents, session->demand.tiles,
                             session->demand.count, residency->is_resident,
                             session->demand.detail_px, scene->page_bytes,
                             sl_plan_spare_bytes(residency, false), forecast_demand},
                            session};
    uint32_t urgent_count = 0;
    const uint32_t count = residency->paused
                               ? 0
                               : prefetch->choose(instance->self, &ahead.request,
                                                  session->prefetch_tiles, &urgent_count);
    sl_plan_prefetch(residency, session->prefetch_tiles, count, urgent_count);
}

static void plan(sl_session *session) {
    select_tiles(session);
    sl_plan_want(&session->residency, &session->views[0],
                 sl_pipeline_read_frame(&session->pipeline));
    prefetch_tiles(session);
    sl_plan_update(&session->residency);
}

/* A replay has no list. It counts the splats that would be handed to the culler. */
static void skip_pipeline(sl_session *session, sl_frame_report *report) {
    const sl_tile_list *drawn = &session->residency.drawn;
    session->pipeline.last_sent = session->pose;
    for (uint32_t i = 0; i < drawn->count; i++) {
        report->splats += session->scene->info.tiles[drawn->ids[i]].splat_count;
    }
    report->stride = 1;
    report->list_epoch = report->epoch;
    report->is_final = true;
}

static bool run_pipeline(sl_session *session, const sl_frame *frame, double start_ms,
                         sl_frame_report *report, sl_error *error) {
    sl_pipeline *pipeline = &session->pipeline;
    const bool advanced = sl_pipeline_advance(pipeline, &session->pose, start_ms, report, error);
    sl_error second_error;
    error = advanced ? error : &second_error;
    sl_shown shown;
    return sl_pipeline_show(pipeline, &shown, error) &&
           sl_canvas_draw(&session->canvas, frame, &session->pose.seen, shown,
                          sl_now_ms() - start_ms - session->residency.loading_ms -
                              pipeline->jobs.excused_ms - session->relay.excused_ms,
                          report, error) &&
           advanced;
}

bool sl_session_frame(sl_session *session, const sl_frame *frame, sl_frame_report *report,
                      sl_error *error) {
    assert(session->residency.scene);
    const double start_ms = sl_now_ms();
    if (!(session->has_foreseen || sl_is_online(session->instances[SL_EVICTION], error)) ||
        !push_view(session, frame, error)) {
        return false;
    }
    plan(session);
    sl_report_plan(session, report);
    report->stage_ms[SL_STAGE_PLAN] = sl_now_ms() - start_ms - session->residency.loading_ms;
    bool ok = true;
    if (session->settings->replay) {
        skip_pipeline(session, report);
    } else {
        ok = run_pipeline(session, frame, start_ms, report, error);
    }
    session->is_sparse = report->frame_state == SL_FRAME_PROXY || report->stride > 1;
    /* Before any figure is taken in: no counter may depend on when the device tells them. */
    if (!frame->is_early) {
        sl_report_count(session, report);
    }
    sl_session_figures(session, report, false);
    return ok && (!session->residency.out_of_memory || SL_NO_MEMORY(error));
}
