/* One frame of a session: view, selection, residency, pipeline, report. */
#include "session.h"

#include "base/stopwatch.h"
#include "instance.h"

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

const char *sl_frame_state_name(sl_frame_state state) {
    static const char *const names[] = {"FRAME_STABLE", "FRAME_REUSED", "FRAME_PROXY"};
    return names[state];
}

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

/* Of a tile that is drawn. */
static bool stands_in(const sl_residency *residency, uint32_t tile) {
    return !sl_is_wanted(residency, tile) || sl_is_refined(residency->demand, tile);
}

sl_tile_status sl_session_tile(const sl_session *session, uint32_t tile) {
    const sl_residency *residency = &session->residency;
    assert(tile < residency->scene->info.tile_count);
    const sl_tile_state *state = &residency->tiles[tile];
    const bool is_wanted = state->wanted_frame > 0 && sl_is_wanted(residency, tile);
    if (!residency->is_resident[tile]) {
        return state->is_loading             ? SL_TILE_LOADING
               : sl_is_lost(residency, tile) ? SL_TILE_LOST
               : is_wanted                   ? SL_TILE_MISSING
                                             : SL_TILE_ABSENT;
    }
    if (state->drawn_frame == residency->frame) {
        return stands_in(residency, tile) ? SL_TILE_STAND_IN : SL_TILE_DRAWN;
    }
    return is_wanted                                   ? SL_TILE_PINNED
           : state->prefetch_frame == residency->frame ? SL_TILE_PREFETCHED
                                                       : SL_TILE_CACHED;
}

static void report_tiles(sl_session *session, sl_frame_report *report) {
    const sl_residency *residency = &session->residency;
    uint32_t base_tiles = 0;
    for (uint32_t i = 0; i < residency->wanted.count; i++) {
        const uint32_t tile = residency->wanted.ids[i];
        const bool is_resident = residency->is_resident[tile];
        base_tiles += session->scene->is_base[tile] && (is_resident || sl_is_lost(residency, tile));
        if (!is_resident) {
            report->missing_bytes += sl_scene_tile_bytes(session->scene, tile);
            report->loading_tiles += !sl_is_lost(residency, tile);
            report->unloadable_tiles += sl_is_lost(residency, tile);
        }
    }
    session->has_base |= base_tiles == session->scene->base_count;
    for (uint32_t i = 0; i < residency->bridges.count; i++) {
        const uint32_t tile = residency->bridges.ids[i];
        report->loading_tiles += !sl_is_wanted(residency, tile) && !residency->is_resident[tile];
    }
    for (uint32_t i = 0; i < residency->drawn.count; i++) {
        report->stand_in_tiles += stands_in(residency, residency->drawn.ids[i]);
    }
}

static void report_plan(sl_session *session, sl_frame_report *report) {
    sl_residency *residency = &session->residency;
    const sl_demand *demand = &session->demand;
    *report = (sl_frame_report){.frame = residency->frame,
                                .epoch = session->views[0].epoch,
                                .state = demand->state,
                                .budget_bytes = residency->in_force_bytes,
                                .wanted_bytes = demand->bytes,
                                .left_out_bytes = demand->left_out_bytes,
                                .wanted_tiles = demand->count,
                                .prefetch_tiles = residency->prefetch.count,
                                .resident_tiles = residency->resident.count,
                                .drawn_tiles = residency->drawn.count,
                                .has_hole = residency->has_hole,
                                .overdraw = NAN,
                                .coverage = NAN,
                                .ledger = residency->ledger,
                                .events = residency->events,
                                .event_count = residency->event_count};
    residency->reported_count = residency->event_count;
    if (demand->state == SL_BUDGET_UNSATISFIABLE) {
        report->smallest_budget_bytes = demand->least.bytes;
        report->smallest_max_splats = demand->least.splats;
    }
    report_tiles(session, report);
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        report->stage_ms[stage] = NAN;
    }
}

static void count_frame(sl_session *session, const sl_frame_report *report) {
    sl_counters *counters = &session->counters;
    const sl_scene *scene = session->scene;
    session->has_drawn |= report->splats > 0;
    counters->frames++;
    const bool started = scene->has_levels ? session->has_base : session->has_drawn;
    counters->startup_frames += report->has_hole && !started;
    const bool is_late = report->frame_state != SL_FRAME_STABLE && report->drawn_tiles > 0;
    counters->blank_frames += report->splats == 0 && ((report->has_hole && started) || is_late);
    counters->reused_frames += report->frame_state == SL_FRAME_REUSED;
    counters->proxy_frames += report->frame_state == SL_FRAME_PROXY;
    counters->thinned_frames += report->frame_state != SL_FRAME_PROXY && report->stride > 1;
    counters->longest_reuse_ms =
        (uint64_t)fmax((double)counters->longest_reuse_ms, round(report->reused_ms));
    counters->hole_frames += report->has_hole && started;
    counters->incomplete_frames += report->missing_bytes > 0;
    counters->degraded_frames += report->state == SL_BUDGET_DEGRADED;
    counters->unsatisfiable_frames += report->state == SL_BUDGET_UNSATISFIABLE;
    const uint64_t adapter_bytes =
        sl_instance_memory(scene->adapter)->bytes + scene->info.memory_bytes;
    session->peaks.adapter_bytes = MAX(session->peaks.adapter_bytes, adapter_bytes);
    counters->peak_wanted_bytes = MAX(counters->peak_wanted_bytes, report->wanted_bytes);
    counters->peak_left_out_bytes = MAX(counters->peak_left_out_bytes, report->left_out_bytes);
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
    report_plan(session, report);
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
        count_frame(session, report);
    }
    sl_session_figures(session, report, false);
    return ok && (!session->residency.out_of_memory || SL_NO_MEMORY(error));
}
