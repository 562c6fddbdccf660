/* A config with its command line, as the list of runs that it asks for. */
#ifndef SL_APP_EXPERIMENT_H
#define SL_APP_EXPERIMENT_H

#include "app/cli.h"
#include "app/setup.h"

enum { SL_MAX_RUNS = 10000 };

typedef struct sl_run_plan {
    char *variant;
    cJSON *cell;       /* the swept keys with this run's values */
    char *cell_text;   /* the same as "budget=25%, ..."; empty without a sweep */
    uint32_t baseline; /* the run that it is compared with, which may be itself */
    sl_setup setup;
} sl_run_plan;

/* Start it zeroed. */
typedef struct sl_experiment {
    const char *path; /* of the config; may be NULL */
    cJSON *document;  /* may be edited between loading and planning */
    cJSON *overrides; /* what --set gave */
    sl_run_plan *runs;
    uint32_t run_count;
} sl_experiment;

/* Loads the config, applies --set, and then `scene` unless that is NULL. */
bool sl_experiment_load(sl_experiment *experiment, const char *path, const char *scene,
                        const sl_arguments *arguments, sl_error *error);

/* Validates every run, or only the first. */
bool sl_experiment_plan(sl_experiment *experiment, sl_app *app, bool first_only, sl_error *error);

/* Both, for a command that only reads a scene: one run, with no raster to look for. */
bool sl_experiment_for_reading(sl_experiment *experiment, sl_app *app, const char *scene,
                               const sl_arguments *arguments, sl_error *error);
void sl_experiment_free(sl_experiment *experiment);

#endif
