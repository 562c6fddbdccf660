/* An experiment as its jobs, each one run at one repeat, in the order in which they are run. */
#ifndef SL_APP_EXPERIMENT_JOBS_H
#define SL_APP_EXPERIMENT_JOBS_H

#include "app/experiment.h"
#include "app/experiment/group.h"
#include "app/experiment/identity.h"

enum { SL_MAX_JOBS = 100000, SL_RESULTS_FORMAT = 1 };

typedef struct sl_job {
    uint32_t run, repeat;
} sl_job;

/* Start it zeroed. */
typedef struct sl_jobs {
    const sl_experiment *experiment;
    sl_job *list;
    uint32_t count;

    sl_sources sources;
    sl_identity *identities; /* by run */

    /* All that is needed to gather the results: `format`, `name` and `runs`. A run has `variant`,
     * `sweep`, `cell`, `baseline_run`, `expectations`, and `repeats`, each with `job` and `id`. */
    cJSON *plan;
} sl_jobs;

/* Fills the first three. Free it after a failure too. */
bool sl_jobs_list(sl_jobs *jobs, const sl_experiment *experiment, sl_error *error);

/* And then the rest, which reads the scenes. */
bool sl_jobs_identify(sl_jobs *jobs, sl_context *context, sl_error *error);
void sl_jobs_free(sl_jobs *jobs);

uint64_t sl_job_id(const sl_jobs *jobs, uint32_t number);

/* "lru at budget=25%, repeat 2" */
sl_run_name sl_name_job(const sl_jobs *jobs, uint32_t number);

#endif
