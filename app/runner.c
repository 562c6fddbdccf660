#include "app/runner.h"

#include "app/results.h"
#include "base/file.h"
#include "base/stopwatch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A frame's row waits for the GPU's figures, and those after it wait in turn. */
enum { WAITING_ROWS = 1024 };

typedef struct frame_row {
    sl_frame_report report;
    double time_s;
    uint64_t rss_bytes;
} frame_row;

typedef struct run {
    const sl_setup *setup;
    char label[320];
    sl_camera *cameras;
    sl_session *session;
    uint32_t judged_count; /* frames that are read back */
    sl_measures measures;
    sl_picture picture;
    frame_row *rows;
    uint32_t rows_done;
} run;

static bool open_scene(sl_runner *runner, const sl_setup *setup, sl_error *error) {
    const sl_setup *held = runner->scene_setup;
    if (runner->scene && strcmp(held->scene, setup->scene) == 0) {
        const cJSON *before = sl_json_get(held->config, "adapter");
        const cJSON *now = sl_json_get(setup->config, "adapter");
        if (before == now || cJSON_Compare(before, now, true)) {
            return true;
        }
    }
    sl_references_free(&runner->references);
    sl_scene_destroy(runner->scene);
    runner->scene_setup = setup;
    runner->scene = sl_scene_open(setup->settings, setup->scene, false, error);
    return runner->scene != NULL;
}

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

static bool start(sl_runner *runner, run *job, sl_error *error) {
    const sl_setup *setup = job->setup;
    job->rows = calloc(WAITING_ROWS, sizeof *job->rows);
    bool allocated = job->rows != NULL;
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        job->measures.stage_ms[stage] = calloc(setup->frames, sizeof(double));
        allocated = allocated && job->measures.stage_ms[stage];
    }
    if (!allocated) {
        return SL_NO_MEMORY(error);
    }
    job->cameras = sl_setup_cameras(setup, runner->scene, &job->measures.peak_demand_bytes, error);
    if (!job->cameras) {
        return false;
    }
    job->session =
        sl_session_create(runner->scene, setup->settings, job->measures.peak_demand_bytes, error);
    if (!job->session || !sl_session_foresee(job->session, job->cameras, setup->frames, error)) {
        return false;
    }
    const sl_raster *raster = sl_session_instance(job->session, SL_RASTER)->plugin->vtable;
    if (raster->draw) {
        job->judged_count = setup->quality ? (uint32_t)fmin(setup->draw_frames, SL_MAX_JUDGED) : 1;
    }
    sl_camera judged[SL_MAX_JUDGED];
    for (uint32_t i = 0; i < job->judged_count; i++) {
        judged[i] = job->cameras[judged_frame(job, i)];
    }
    return !raster->draw || !setup->quality ||
           sl_references_draw(&runner->references, runner->app->context, runner->scene, setup,
                              judged, job->judged_count, error);
}

static bool judge(const sl_runner *runner, run *job, uint32_t index, sl_run_result *result,
                  sl_error *error) {
    const uint32_t frame = judged_frame(job, index);
    if (!sl_picture_read(&job->picture, job->session, &job->cameras[frame], error)) {
        return false;
    }
    if (job->setup->quality) {
        sl_quality_add(&job->measures.quality, &job->picture, &runner->references.pictures[index]);
    }
    if (index > 0) {
        return true;
    }
    result->png_frame = frame + 1;
    return sl_picture_png(&job->picture, &result->png, error);
}

static void finish_rows(const sl_runner *runner, run *job, uint32_t frames_done) {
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
        sl_trace_row(&runner->trace, row->time_s, report, row->rss_bytes);
    }
}

static void record(run *job, double time_s, const sl_frame_report *report, sl_run_result *result) {
    sl_measures *measures = &job->measures;
    const uint64_t rss_bytes = sl_resident_bytes();
    job->rows[(report->frame - 1) % WAITING_ROWS] = (frame_row){*report, time_s, rss_bytes};
    if (rss_bytes > measures->peak_rss_bytes) {
        measures->peak_rss_bytes = rss_bytes;
    }
    if (report->smallest_budget_bytes > measures->unsatisfiable.smallest_budget_bytes) {
        measures->unsatisfiable = *report;
    }
    if (report->unloadable_tiles > measures->lost_tiles) {
        measures->lost_tiles = report->unloadable_tiles;
    }

    const uint32_t frames = job->setup->frames;
    const uint64_t points = frames < SL_CHART_POINTS ? frames : SL_CHART_POINTS;
    result->memory_count = (uint32_t)((report->frame - 1) * points / frames) + 1;
    sl_memory_point *point = &result->memory[result->memory_count - 1];
    const uint64_t used = sl_ledger_total(&report->ledger);
    point->time_s = time_s;
    point->used_bytes = used > point->used_bytes ? used : point->used_bytes;
    point->wanted_bytes =
        report->wanted_bytes > point->wanted_bytes ? report->wanted_bytes : point->wanted_bytes;
    point->loaded_bytes = sl_session_summary(job->session).counters.loaded_bytes;
}

/* Sleeps until a frame is due, and returns the time. */
static double wall_time_s(double start_ms, double due_s) {
    sl_sleep_until(start_ms + due_s * 1000);
    return (sl_now_ms() - start_ms) / 1000;
}

static bool play(sl_runner *runner, run *job, sl_run_result *result, sl_error *error) {
    const sl_setup *setup = job->setup;
    double start_ms = sl_now_ms();
    uint32_t drawn = 0;
    uint32_t judged = 0;
    for (uint32_t i = 0; i < setup->frames; i++) {
        sl_progress(job->label, (double)i / setup->frames);
        const bool draw = drawn < setup->draw_frames && drawn_frame(job, drawn) == i;
        const double due_s = i * setup->frame_step_s;
        /* A raster without pictures makes every frame a whole one. */
        const sl_frame frame = {job->cameras[i],
                                setup->wall_clock ? wall_time_s(start_ms, due_s) : due_s,
                                !draw && job->judged_count > 0};
        sl_frame_report report;
        if (!sl_session_frame(job->session, &frame, &report, error)) {
            return false;
        }
        drawn += draw;
        record(job, frame.time_s, &report, result);
        sl_trace_events(&runner->trace, &report);
        finish_rows(runner, job, i + 1);
        /* The wall clock stands still while a frame is judged. */
        const double pause_ms = sl_now_ms();
        sl_listing listing;
        const bool is_judged = judged < job->judged_count && judged_frame(job, judged) == i;
        if ((is_judged && !judge(runner, job, judged++, result, error)) ||
            (draw && setup->audit &&
             !(sl_session_list(job->session, &listing, error) &&
               sl_audit_add(&job->measures.audit, &listing, error)))) {
            return false;
        }
        start_ms += sl_now_ms() - pause_ms;
    }
    sl_session_close(job->session);
    return true;
}

static bool check_setup(const sl_setup *setup, sl_error *error) {
    if (!sl_source_has_scheme(setup->scene) && access(setup->scene, R_OK) != 0) {
        return SL_FAIL(error, "%s: %s", setup->scene, strerror(errno));
    }
    for (sl_kind kind = 0; kind < SL_ADAPTER; kind++) {
        sl_instance *instance = sl_instance_create(setup->settings, kind, error);
        if (!instance) {
            return false;
        }
        sl_instance_destroy(instance);
    }
    return true;
}

bool sl_runner_check(const sl_experiment *experiment, sl_error *error) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < experiment->run_count; i++) {
        ok = check_setup(&experiment->runs[i].setup, error);
    }
    return ok;
}

bool sl_runner_run(sl_runner *runner, const sl_experiment *experiment, uint32_t index,
                   sl_run_result *result, sl_error *error) {
    const sl_run_plan *plan = &experiment->runs[index];
    run job = {.setup = &plan->setup};
    (void)snprintf(job.label, sizeof job.label, "run %u of %u (%s)", index + 1,
                   experiment->run_count, plan->variant);
    bool ok = open_scene(runner, job.setup, error) && start(runner, &job, error) &&
              sl_trace_begin_run(&runner->trace, index, plan->variant, error) &&
              (play(runner, &job, result, error) || SL_FAIL_IN(error, "%s: ", job.label));
    if (ok) {
        result->json = sl_results_run(plan, runner->scene, job.session, &job.measures);
        ok = result->json || SL_NO_MEMORY(error);
    }
    sl_session_destroy(job.session);
    for (sl_stage stage = 0; stage < SL_STAGE_COUNT; stage++) {
        free(job.measures.stage_ms[stage]);
    }
    free(job.picture.rgb);
    free(job.rows);
    free(job.cameras);
    return ok;
}

void sl_runner_free(sl_runner *runner) {
    sl_references_free(&runner->references);
    sl_scene_destroy(runner->scene);
    sl_trace_free(&runner->trace);
}

void sl_run_result_free(sl_run_result *result) {
    cJSON_Delete(result->json);
    sl_buffer_free(&result->png);
}
