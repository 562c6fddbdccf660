#include "app/experiment/runner.h"

#include "app/experiment/detail.h"
#include "app/experiment/figures.h"
#include "app/experiment/identity.h"
#include "app/experiment/log.h"
#include "app/experiment/seeds.h"
#include "app/json.h"
#include "base/process.h"
#include "base/stopwatch.h"

#include <splatloom/eviction.h>
#include <stdlib.h>

/* A frame's row waits for the GPU's figures, and those after it wait in turn. */
enum { WAITING_ROWS = 1024 };

/* Reading the RSS takes as long as a replay's frame. */
enum { REPLAY_RSS_STEP = 256 };

typedef struct frame_row {
    sl_frame_report report;
    double time_s, missing_detail;
    uint64_t rss_bytes;
} frame_row;

typedef struct run {
    sl_flight *flight;
    const sl_setup *setup;
    sl_scene *scene;
    sl_camera *cameras;
    sl_session *session;
    cJSON *settings;
    bool has_pictures;
    uint32_t judged_count; /* frames that are read back */
    sl_measures measures;
    sl_picture picture;
    sl_detail *detail; /* or NULL */
    sl_log_writer log;
    frame_row *rows;
    uint32_t rows_done;
} run;

/* The middle of stretch `index` of `count` equal ones in `total`. */
static uint32_t spread(uint32_t index, uint32_t count, uint32_t total) {
    return (uint32_t)((2 * (uint64_t)index + 1) * total / (2 * (uint64_t)count));
}

static uint32_t drawn_frame(const run *job, uint32_t index) {
    return spread(index, job->setup->draw_frames, job->setup->frames);
}

static uint32_t judged_frame(const run *job, uint32_t index) {
    return drawn_frame(job, spread(index, job->judged_count, job->setup->draw_frames));
}

static bool prepare(run *job, bool *drew_references, sl_error *error) {
    const sl_setup *setup = job->setup;
    job->scene = sl_scene_open(setup->settings, setup->scene, false, error);
    uint64_t *peak_bytes = &job->flight->peak_demand_bytes;
    job->cameras = job->scene
                       ? sl_setup_cameras(setup, job->scene, *peak_bytes ? NULL : peak_bytes, error)
                       : NULL;
    job->measures.peak_demand_bytes = *peak_bytes;
    if (!job->cameras) {
        return false;
    }
    const sl_raster *raster = sl_settings_plugin(setup->settings, SL_RASTER)->vtable;
    job->has_pictures = raster->draw != NULL;
    if (!job->has_pictures || !setup->quality) {
        job->judged_count = job->has_pictures && job->flight->keeps_detail;
        return true;
    }
    sl_references *references = &job->flight->references;
    references->count = job->judged_count = (uint32_t)fmin(setup->draw_frames, SL_MAX_JUDGED);
    for (uint32_t i = 0; i < job->judged_count; i++) {
        references->cameras[i] = job->cameras[judged_frame(job, i)];
    }
    return sl_references_open(references, job->flight->app, job->scene, setup, drew_references,
                              error);
}

static bool begin_session(run *job, sl_error *error) {
    sl_session_destroy(job->session);
    job->session =
        sl_session_create(job->scene, job->setup->settings, job->measures.peak_demand_bytes, error);
    return job->session &&
           sl_session_foresee(job->session, job->cameras, job->setup->frames, error);
}

/* On the wall clock, it sleeps until the frame is due. */
static sl_frame await_frame(const run *job, uint32_t index, double start_ms, bool draw) {
    double time_s = index * job->setup->frame_step_s;
    if (job->setup->wall_clock) {
        sl_sleep_until(start_ms + time_s * 1000);
        time_s = (sl_now_ms() - start_ms) / 1000;
    }
    /* A raster without pictures makes every frame a whole one. */
    return (sl_frame){job->cameras[index], time_s, !draw && job->has_pictures};
}

static void tell(const run *job, const char *work, uint32_t done, uint32_t total) {
    const sl_hooks *hooks = &job->flight->app->hooks;
    hooks->progress(hooks->user, work, (double)done / total);
}

/* In a session of its own, so that no counter depends on it. */
static bool warm_up(run *job, sl_error *error) {
    const uint32_t frames =
        sl_settings_is_replay(job->setup->settings) ? 0 : job->setup->warm_up_frames;
    bool ok = frames == 0 || begin_session(job, error);
    const double start_ms = sl_now_ms();
    for (uint32_t i = 0; ok && i < frames; i++) {
        tell(job, "warming up", i, frames);
        const sl_frame frame = await_frame(job, i, start_ms, i + 1 == frames);
        sl_frame_report report;
        ok = sl_session_frame(job->session, &frame, &report, error);
    }
    return ok;
}

static bool start(run *job, sl_error *error) {
    const sl_setup *setup = job->setup;
    const sl_scene_info *scene = sl_scene_describe(job->scene);
    if (!begin_session(job, error)) {
        return false;
    }
    job->settings = sl_settings_json(setup, job->scene, job->session);
    job->rows = calloc(WAITING_ROWS, sizeof *job->rows);
    bool ok = job->settings && job->rows;
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        job->measures.stage_ms[stage] = calloc(setup->frames, sizeof(double));
        ok = ok && job->measures.stage_ms[stage];
    }
    if (ok && job->flight->keeps_detail) {
        job->detail = sl_detail_create(scene, job->cameras, setup->frames, error);
        ok = job->detail != NULL;
    }
    const double bandwidth = sl_result_number(job->settings, "link.bandwidth");
    return (ok || SL_NO_MEMORY(error)) &&
           sl_experience_begin(&job->measures.experience, scene->tile_count,
                               isnan(bandwidth) ? INFINITY : bandwidth,
                               sl_result_number(job->settings, "link.latency") / 1000, error);
}

static bool judge(run *job, uint32_t index, sl_error *error) {
    if (!sl_picture_read(&job->picture, job->session, &job->cameras[judged_frame(job, index)],
                         error)) {
        return false;
    }
    if (!job->setup->quality) {
        return sl_detail_picture(job->detail, &job->picture, NULL, NAN, error);
    }
    const sl_picture reference = sl_reference(&job->flight->references, index);
    const double psnr = sl_quality_add(&job->measures.quality, &job->picture, &reference);
    return !job->detail || sl_detail_picture(job->detail, &job->picture, &reference, psnr, error);
}

static void finish_rows(run *job, uint32_t frames_done) {
    sl_measures *measures = &job->measures;
    for (; job->rows_done < frames_done; job->rows_done++) {
        frame_row *row = &job->rows[job->rows_done % WAITING_ROWS];
        const sl_frame_report *report = &row->report;
        const bool must_wait =
            frames_done == job->setup->frames || frames_done - job->rows_done == WAITING_ROWS;
        if (!sl_session_figures(job->session, &row->report, must_wait)) {
            return;
        }
        for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
            if (!isnan(report->stage_ms[stage])) {
                measures->stage_ms[stage][measures->stage_count[stage]++] = report->stage_ms[stage];
            }
        }
        sl_mean_add(&measures->splats, report->splats);
        sl_mean_add(&measures->overdraw, report->overdraw);
        sl_mean_add(&measures->coverage, report->coverage);
        sl_log_frame(&job->log, report, row->time_s, row->missing_detail, row->rss_bytes);
    }
}

static void record(run *job, uint32_t index, const sl_frame *frame, const sl_frame_report *report) {
    sl_measures *measures = &job->measures;
    const double missing_detail = sl_session_missing_detail(job->session);
    const bool skips_rss = sl_settings_is_replay(job->setup->settings) &&
                           (job->setup->frames - 1 - index) % REPLAY_RSS_STEP != 0;
    const uint64_t rss_bytes = skips_rss ? 0 : sl_resident_bytes();
    job->rows[index % WAITING_ROWS] =
        (frame_row){*report, frame->time_s, missing_detail, rss_bytes};
    if (rss_bytes > measures->peak_rss_bytes) {
        measures->peak_rss_bytes = rss_bytes;
    }
    if (report->smallest_budget_bytes > measures->unsatisfiable.smallest_budget_bytes) {
        measures->unsatisfiable = *report;
    }
    if (report->unloadable_tiles > measures->lost_tiles) {
        measures->lost_tiles = report->unloadable_tiles;
    }
    sl_experience_frame(&measures->experience, job->session, frame, report, missing_detail);
    if (job->detail) {
        sl_detail_frame(job->detail, frame, report, missing_detail);
    }
    sl_log_events(&job->log, report);
    finish_rows(job, index + 1);
}

static bool play(run *job, sl_error *error) {
    const sl_setup *setup = job->setup;
    double start_ms = sl_now_ms();
    uint32_t drawn = 0;
    uint32_t judged = 0;
    for (uint32_t i = 0; i < setup->frames; i++) {
        tell(job, "flying", i, setup->frames);
        const bool draw = drawn < setup->draw_frames && drawn_frame(job, drawn) == i;
        const sl_frame frame = await_frame(job, i, start_ms, draw);
        sl_frame_report report;
        if (!sl_session_frame(job->session, &frame, &report, error)) {
            return false;
        }
        drawn += draw;
        record(job, i, &frame, &report);
        /* The wall clock stands still while a frame is judged. */
        const double pause_ms = sl_now_ms();
        sl_listing listing;
        const bool is_judged = judged < job->judged_count && judged_frame(job, judged) == i;
        if ((is_judged && !judge(job, judged++, error)) ||
            (draw && setup->audit && !sl_settings_is_replay(setup->settings) &&
             !(sl_session_list(job->session, &listing, error) &&
               sl_audit_add(&job->measures.audit, &listing, error)))) {
            return false;
        }
        start_ms += sl_now_ms() - pause_ms;
    }
    sl_session_close(job->session);
    job->measures.summary = sl_session_summary(job->session);
    job->measures.scene_bytes = sl_scene_bytes(job->scene);
    return true;
}

static bool describe(run *job, cJSON *record, sl_error *error) {
    const sl_setup *setup = job->setup;
    const sl_scene_info *scene = sl_scene_describe(job->scene);
    sl_measures *measures = &job->measures;
    const sl_eviction *eviction = sl_settings_plugin(setup->settings, SL_EVICTION)->vtable;
    cJSON *shared = cJSON_AddObjectToObject(record, "run");
    cJSON *outcome = cJSON_AddObjectToObject(record, "outcome");
    const bool ok =
        sl_json_put(shared, "settings", cJSON_Duplicate(job->settings, true)) &&
        sl_json_put(shared, "scene", sl_scene_json(scene)) &&
        sl_put_text(shared, "job_durations",
                    setup->async && !setup->wall_clock ? "modelled" : "measured") &&
        cJSON_AddBoolToObject(shared, "knows_future", eviction->foresee != NULL) &&
        sl_outcome_put(outcome, measures) &&
        cJSON_AddBoolToObject(outcome, "has_chance",
                              sl_has_chance(setup, job->settings, scene, job->cameras)) &&
        sl_json_put(record, "figures", sl_figures_json(job->session, measures)) &&
        (!job->detail ||
         sl_json_put(record, "detail",
                     sl_detail_json(job->detail, measures->stage_ms, measures->stage_count)));
    return (ok || SL_NO_MEMORY(error)) &&
           sl_plugin_hashes_put(cJSON_AddObjectToObject(shared, "hashes"),
                                job->flight->app->context, job->session, error) &&
           (!job->log.out ||
            sl_json_put(record, "log",
                        sl_log_finish(&job->log, setup->frames, scene->tile_count, error)));
}

bool sl_fly(sl_flight *flight, cJSON **record, sl_error *error) {
    run job = {flight, flight->setup, .log.out = flight->setup->logs ? flight->log : NULL};
    bool drew_references = false;
    bool ok = prepare(&job, &drew_references, error);
    *record = NULL;
    if (ok && !(drew_references && flight->may_stop_early)) {
        *record = cJSON_CreateObject();
        ok = warm_up(&job, error) && start(&job, error) && play(&job, error) &&
             describe(&job, *record, error);
    }
    sl_detail_destroy(job.detail);
    sl_session_destroy(job.session);
    sl_scene_destroy(job.scene);
    sl_file_unmap(&flight->references.file);
    sl_experience_free(&job.measures.experience);
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        free(job.measures.stage_ms[stage]);
    }
    cJSON_Delete(job.settings);
    free(job.picture.rgb);
    free(job.rows);
    free(job.cameras);
    return ok;
}
