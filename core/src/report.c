/* What a frame tells of itself: its report, its tiles' states, and the counters. */
#include "session.h"

#include "instance.h"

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

void sl_report_plan(sl_session *session, sl_frame_report *report) {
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

void sl_report_count(sl_session *session, const sl_frame_report *report) {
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
