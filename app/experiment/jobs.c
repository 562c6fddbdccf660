#include "app/experiment/jobs.h"

#include "app/json.h"
#include "app/text.h"
#include "base/compare.h"
#include "base/file.h"
#include "base/hash.h"

#include <stdlib.h>

/* Compared runs take turns. Every second repeat goes backwards, which cancels a steady drift, and
 * each such couple starts one place further on. */
static void interleave(sl_jobs *jobs, uint32_t first, uint32_t count, uint32_t repeats) {
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t place = repeat % 2 ? count - 1 - i : i;
            jobs->list[jobs->count++] = (sl_job){first + (place + repeat / 2) % count, repeat};
        }
    }
}

bool sl_jobs_list(sl_jobs *jobs, const sl_experiment *experiment, sl_error *error) {
    const uint32_t repeats = experiment->runs[0].setup.repeats;
    jobs->experiment = experiment;
    if (experiment->run_count * repeats > SL_MAX_JOBS) {
        return SL_REFUSE(error, "%u runs with %u repeats make more than the limit of %d jobs",
                         experiment->run_count, repeats, SL_MAX_JOBS);
    }
    jobs->list = calloc((size_t)experiment->run_count * repeats, sizeof *jobs->list);
    for (uint32_t first = 0, end = 1; jobs->list && first < experiment->run_count; end++) {
        if (end == experiment->run_count || experiment->runs[end].baseline != first) {
            interleave(jobs, first, end - first, repeats);
            first = end;
        }
    }
    return jobs->list || SL_NO_MEMORY(error);
}

typedef struct twin {
    uint64_t hash, run;
} twin;

static int compare_twins(const void *a, const void *b) {
    const int order = sl_compare_u64(a, b);
    return order ? order : sl_compare_u64(&((const twin *)a)->run, &((const twin *)b)->run);
}

/* Runs with the same settings are still run apart: that is how noise is measured. */
static bool part_twins(sl_identity *identities, uint32_t count) {
    twin *sorted = calloc(count, sizeof *sorted);
    if (!sorted) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = (twin){identities[i].run, i};
    }
    qsort(sorted, count, sizeof *sorted, compare_twins);
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = sorted[i].hash == sorted[first].hash ? first : i;
        identities[sorted[i].run].run = sl_hash(sorted[i].hash, i - first);
    }
    free(sorted);
    return true;
}

uint64_t sl_job_id(const sl_jobs *jobs, uint32_t number) {
    return sl_hash(jobs->identities[jobs->list[number].run].run, jobs->list[number].repeat);
}

static bool write_plan(sl_jobs *jobs) {
    const sl_experiment *experiment = jobs->experiment;
    cJSON **repeats = calloc(experiment->run_count, sizeof(cJSON *));
    jobs->plan = cJSON_CreateObject();
    bool ok =
        repeats && sl_put_number(jobs->plan, "format", SL_RESULTS_FORMAT) &&
        sl_put_text(jobs->plan, "name", experiment->path ? sl_path_name(experiment->path) : NULL);
    cJSON *runs = cJSON_AddArrayToObject(jobs->plan, "runs");
    for (uint32_t i = 0; ok && i < experiment->run_count; i++) {
        const sl_run_plan *run = &experiment->runs[i];
        cJSON *json = runs ? cJSON_CreateObject() : NULL;
        ok = cJSON_AddItemToArray(runs, json) && sl_put_text(json, "variant", run->variant) &&
             sl_json_put(json, "sweep", cJSON_Duplicate(run->cell, true)) &&
             cJSON_AddStringToObject(json, "cell", run->cell_text) &&
             sl_put_number(json, "baseline_run", run->baseline) &&
             sl_json_put(json, "expectations", cJSON_Duplicate(run->setup.expectations, true));
        repeats[i] = cJSON_AddArrayToObject(json, "repeats");
        ok = ok && repeats[i];
    }
    for (uint32_t number = 0; ok && number < jobs->count; number++) {
        cJSON *json = cJSON_CreateObject();
        ok = cJSON_AddItemToArray(repeats[jobs->list[number].run], json) &&
             sl_put_number(json, "job", number) && sl_put_hash(json, "id", sl_job_id(jobs, number));
    }
    free(repeats);
    return ok;
}

bool sl_jobs_identify(sl_jobs *jobs, sl_context *context, sl_error *error) {
    const sl_experiment *experiment = jobs->experiment;
    jobs->sources.context = context;
    jobs->identities = calloc(experiment->run_count, sizeof *jobs->identities);
    bool ok = jobs->identities || SL_NO_MEMORY(error);
    for (uint32_t i = 0; ok && i < experiment->run_count; i++) {
        sl_progress("reading the scenes and plugins", (double)i / experiment->run_count);
        ok = sl_identify(&jobs->sources, &experiment->runs[i].setup, &jobs->identities[i], error);
    }
    return ok && ((part_twins(jobs->identities, experiment->run_count) && write_plan(jobs)) ||
                  SL_NO_MEMORY(error));
}

void sl_jobs_free(sl_jobs *jobs) {
    cJSON_Delete(jobs->plan);
    free(jobs->identities);
    sl_sources_free(&jobs->sources);
    free(jobs->list);
}

sl_run_name sl_name_job(const sl_jobs *jobs, uint32_t number) {
    const sl_run_plan *run = &jobs->experiment->runs[jobs->list[number].run];
    sl_run_name name = sl_name_run(run->variant, run->cell_text);
    if (run->setup.repeats > 1) {
        sl_append(name.text, sizeof name.text, ", repeat %u", jobs->list[number].repeat);
    }
    return name;
}
