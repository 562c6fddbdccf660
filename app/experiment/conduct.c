#include "app/experiment/conduct.h"

#include "app/experiment/order.h"
#include "app/experiment/store.h"
#include "app/json.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct conductor {
    const sl_jobs *jobs;
    const char *folder;
    bool replace;
    sl_baton baton;
    bool has_claimed; /* which waits until there is something to keep */
    bool had_folder;
} conductor;

static bool begin(conductor *self, sl_error *error) {
    self->had_folder = access(self->folder, F_OK) == 0;
    return sl_output_check(self->folder, error) &&
           (self->replace || sl_store_check(self->folder, self->jobs->plan, error));
}

static bool claim(conductor *self, sl_error *error) {
    self->has_claimed =
        self->has_claimed || sl_store_claim(self->folder, self->jobs->plan, self->replace, error);
    return self->has_claimed;
}

static bool is_done(const conductor *self, uint32_t number, sl_error *check) {
    return sl_store_has_passed(self->folder, sl_hex_of(sl_job_id(self->jobs, number)).text, check);
}

/* Sets `failure` as sl_delivery has it. */
static bool run_job(conductor *self, uint32_t number, sl_error *failure, sl_error *error) {
    const sl_jobs *jobs = self->jobs;
    const bool has_log = jobs->experiment->runs[jobs->list[number].run].setup.logs;
    sl_delivery delivery = {0};
    const bool ok = sl_order_job(jobs, number, &self->baton,
                                 sl_store_path(self->folder, "", "").text, &delivery, error) &&
                    sl_sources_unchanged(&jobs->sources, error) &&
                    (delivery.failure.status != SL_OK ||
                     (claim(self, error) &&
                      sl_store_keep(self->folder, sl_hex_of(sl_job_id(jobs, number)).text,
                                    &delivery.record, has_log ? &delivery.log : NULL, error)));
    *failure = delivery.failure;
    sl_delivery_free(&delivery);
    return ok;
}

static bool blame(const sl_jobs *jobs, uint32_t number, const sl_error *failure, sl_error *error) {
    *error = *failure;
    return SL_FAIL_IN(error, "job %u (%s) failed: ", number, sl_name_job(jobs, number).text);
}

static bool keep_failure(conductor *self, uint32_t number, const char *why, sl_error *error) {
    return claim(self, error) &&
           sl_store_fail(self->folder, sl_hex_of(sl_job_id(self->jobs, number)).text, why, error);
}

/* Each failure is told as it happens, unless it is the last one again, or will be all that is said.
 * It is kept only later, when it is clear that there will be results. */
static bool run_jobs(conductor *self, const bool *done, char **failures, sl_error *error) {
    const sl_jobs *jobs = self->jobs;
    const char *last = NULL;
    sl_error told = {0};
    for (uint32_t number = 0; number < jobs->count; number++) {
        sl_error failure = {0};
        if (!done[number] && !run_job(self, number, &failure, error)) {
            return false;
        }
        if (failure.status == SL_BAD_SETTINGS) {
            return blame(jobs, number, &failure, error);
        }
        if (failure.status == SL_OK) {
            continue;
        }
        (void)blame(jobs, number, &failure, &told);
        if (number + 1 < jobs->count && !(last && strcmp(last, failure.message) == 0)) {
            sl_note("%s", told.message);
        }
        last = failures[number] = strdup(failure.message);
        if (!last) {
            return SL_NO_MEMORY(error);
        }
    }
    if (!self->has_claimed) {
        *error = told;
        return jobs->count > 1 && SL_FAIL_IN(error, "no job finished; ");
    }
    return true;
}

bool sl_conduct_all(const sl_jobs *jobs, const char *folder, bool replace, sl_error *error) {
    conductor self = {jobs, folder, replace};
    bool *done = calloc(jobs->count, sizeof *done);
    char **failures = calloc(jobs->count, sizeof *failures);
    bool ok = ((done && failures) || SL_NO_MEMORY(error)) && begin(&self, error);
    const bool has_begun = ok;
    uint32_t done_count = 0;
    for (uint32_t number = 0; ok && number < jobs->count; number++) {
        sl_progress("looking for finished jobs", (double)number / jobs->count);
        done[number] = is_done(&self, number, &(sl_error){0});
        done_count += done[number];
    }
    if (ok && done_count > 0) {
        sl_note("%s already has %u of the %u jobs", folder, done_count, jobs->count);
        ok = claim(&self, error);
    }
    ok = ok && run_jobs(&self, done, failures, error);
    for (uint32_t number = 0; failures && number < jobs->count; number++) {
        ok = ok && (!failures[number] || keep_failure(&self, number, failures[number], error));
        free(failures[number]);
    }
    if (has_begun && !self.has_claimed) {
        sl_store_tidy(folder);
        (void)(self.had_folder || rmdir(folder));
    }
    free(failures);
    free(done);
    return ok;
}

bool sl_conduct_some(const sl_jobs *jobs, uint32_t first, uint32_t last, const char *folder,
                     bool replace, sl_error *error) {
    conductor self = {jobs, folder, replace};
    sl_error told = {0};
    bool ok = begin(&self, error);
    for (uint32_t number = first; ok && number <= last; number++) {
        sl_error failure = {0};
        if (is_done(&self, number, &failure)) {
            sl_note("%s already has job %u", folder, number);
            ok = claim(&self, error);
            continue;
        }
        ok = run_job(&self, number, &failure, error) &&
             (failure.status == SL_OK || keep_failure(&self, number, failure.message, error));
        if (ok && (failure.status != SL_OK || !is_done(&self, number, &failure))) {
            if (told.status != SL_OK) {
                sl_note("%s", told.message);
            }
            (void)blame(jobs, number, &failure, &told);
        }
    }
    if (ok) {
        *error = told;
    }
    return ok && told.status == SL_OK;
}
