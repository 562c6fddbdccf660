/* Carries out runs, one after another. */
#ifndef SL_APP_RUNNER_H
#define SL_APP_RUNNER_H

#include "app/experiment.h"
#include "app/quality.h"
#include "app/trace.h"

enum { SL_CHART_POINTS = 600 };

/* The most of each over a stretch of frames. */
typedef struct sl_memory_point {
    double time_s;
    uint64_t used_bytes, wanted_bytes, loaded_bytes; /* the last is since the start */
} sl_memory_point;

/* Start it zeroed. */
typedef struct sl_run_result {
    cJSON *json; /* its entry in results.json */
    sl_memory_point memory[SL_CHART_POINTS];
    uint32_t memory_count;
    sl_buffer png; /* of one frame, if any was drawn */
    uint32_t png_frame;
} sl_run_result;

/* Start it zeroed, but for `app`. */
typedef struct sl_runner {
    sl_app *app;
    sl_trace trace;
    sl_scene *scene; /* the last run's, which the next will often share */
    const sl_setup *scene_setup;
    sl_references references;
} sl_runner;

/* Finds out now what would otherwise end a later run: a missing file, driver or instruction set. */
bool sl_runner_check(const sl_experiment *experiment, sl_error *error);

/* A check that fails is in the result, and is no failure of this call. */
bool sl_runner_run(sl_runner *runner, const sl_experiment *experiment, uint32_t index,
                   sl_run_result *result, sl_error *error);
void sl_runner_free(sl_runner *runner);
void sl_run_result_free(sl_run_result *result);

#endif
