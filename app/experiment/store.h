/* The jobs that are kept in a folder of results, under jobs/. docs/results.md lists the files.
 *
 * Each appears whole under a name that only its own job writes, so many processes may share a
 * folder. They are not flushed to disk: after a power cut, a damaged job counts as not run. */
#ifndef SL_APP_EXPERIMENT_STORE_H
#define SL_APP_EXPERIMENT_STORE_H

#include "app/experiment/log.h"
#include "app/output.h"

typedef struct sl_path {
    char text[PATH_MAX];
} sl_path;

/* FOLDER/jobs/NAME and then `ending`. */
sl_path sl_store_path(const char *folder, const char *name, const char *ending);

cJSON *sl_store_plan(const char *folder, sl_error *error);
bool sl_same_jobs(const cJSON *plan, const cJSON *other);

/* Whether the folder has this plan, and has not got to the end of it. */
bool sl_store_is_unfinished(const char *folder, const cJSON *plan);

/* Refuses a folder with results that are no part of the plan. It changes nothing. */
bool sl_store_check(const char *folder, const cJSON *plan, sl_error *error);

/* Checks, or with `replace` removes such results, and then saves the plan. */
bool sl_store_claim(const char *folder, const cJSON *plan, bool replace, sl_error *error);

bool sl_store_keep(const char *folder, const char *id, const sl_buffer *record,
                   const sl_buffer *log, sl_error *error);
bool sl_store_fail(const char *folder, const char *id, const char *why, sl_error *error);

/* Removes the reference pictures, and jobs/ if that leaves it empty. */
void sl_store_tidy(const char *folder);

typedef struct sl_kept {
    cJSON *record;      /* NULL unless the job has finished */
    sl_log log;         /* without bytes if it kept none */
    sl_bytes text;      /* of the record */
    char failure[1024]; /* without a record: why it failed, or "" if it has not been run */
} sl_kept;

/* True if the job has finished. Free it either way. */
bool sl_store_load(const char *folder, const char *id, sl_kept *kept);
void sl_kept_free(sl_kept *kept);

/* Whether a job has finished and passed its checks. If it failed one, `check` says which. */
bool sl_store_has_passed(const char *folder, const char *id, sl_error *check);

#endif
