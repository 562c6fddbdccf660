/* Runs an experiment's jobs, one after another, and keeps them in a folder. */
#ifndef SL_APP_EXPERIMENT_CONDUCT_H
#define SL_APP_EXPERIMENT_CONDUCT_H

#include "app/experiment/jobs.h"

/* Runs those that the folder lacks, or has as failed. A job that fails is kept as such, and is no
 * failure of this call unless its settings are wrong or no job has finished: then the folder is
 * left as it was. `replace` is as for sl_store_claim. */
bool sl_conduct_all(const sl_jobs *jobs, const char *folder, bool replace, sl_error *error);

/* The same for a stretch of them, of which any failure or failed check is this call's too. */
bool sl_conduct_some(const sl_jobs *jobs, uint32_t first, uint32_t last, const char *folder,
                     bool replace, sl_error *error);

#endif
