/* Flies one job's path, in this process. */
#ifndef SL_APP_EXPERIMENT_RUNNER_H
#define SL_APP_EXPERIMENT_RUNNER_H

#include "app/experiment/references.h"

typedef struct sl_flight {
    const sl_app *app; /* its hooks hear of every frame */
    const sl_setup *setup;
    sl_references references; /* give its folder and key */
    FILE *log;
    bool keeps_detail;
    uint64_t peak_demand_bytes; /* give it if it is known, or else 0; then it is set */

    /* Drawing the references leaves memory and a driver behind, which would count as this job's. If
     * that was needed and this is set, it stops there with no record, to be run again. */
    bool may_stop_early;
} sl_flight;

/* Makes the job's record: `run` (what its repeats share), `outcome`, `figures`, `log` and `detail`.
 * A check that fails is in the outcome, and is no failure of this call. */
bool sl_fly(sl_flight *flight, cJSON **record, sl_error *error);

#endif
