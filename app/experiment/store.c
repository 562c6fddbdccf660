#include "app/experiment/store.h"

#include "app/experiment/jobs.h"
#include "app/experiment/references.h"
#include "base/compare.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { ID_DIGITS = 16 };

sl_path sl_store_path(const char *folder, const char *name, const char *ending) {
    sl_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/jobs/%s%s", folder, name, ending);
    return path;
}

/* What follows the id that a name starts with, or NULL. */
static const char *after_id(const char *name) {
    return strspn(name, "0123456789abcdef") == ID_DIGITS ? name + ID_DIGITS : NULL;
}

/* Walks a plan's jobs. Start it as {plan}. */
typedef struct walk {
    const cJSON *plan, *run, *job;
} walk;

static const char *next_id(walk *at) {
    at->job = at->job ? at->job->next : NULL;
    if (!at->job) {
        at->run = at->run ? at->run->next : sl_result_list(at->plan, "runs");
        at->job = sl_result_list(at->run, "repeats");
    }
    return at->job ? sl_result_text(at->job, "id") : NULL;
}

/* Ids become the names of files, and groups are taken to be alike. */
static bool is_sound(const cJSON *plan) {
    walk at = {plan};
    bool sound = sl_result_number(plan, "format") == SL_RESULTS_FORMAT;
    for (const char *id; sound && (id = next_id(&at));) {
        sound = after_id(id) && !*after_id(id);
    }
    sl_group group = {0};
    for (uint32_t size = 0; sound && sl_group_next(plan, &group); size = group.count) {
        sound = size == 0 || group.count == size;
    }
    return sound && !at.run && !group.first && group.first_index > 0;
}

/* Not sl_json_parse: a file's name need not be UTF-8, and a record has no limit. */
static cJSON *parse(sl_bytes text) {
    return cJSON_ParseWithLength((const char *)text.data, text.size);
}

cJSON *sl_store_plan(const char *folder, sl_error *error) {
    const sl_path path = sl_store_path(folder, "plan", ".json");
    sl_bytes text;
    if (!sl_file_map(path.text, &text, error)) {
        sl_error_prefix(error, "%s holds no jobs of `splatloom run`: %s: ", folder, path.text);
        return NULL;
    }
    cJSON *plan = parse(text);
    sl_file_unmap(&text);
    if (!is_sound(plan)) {
        (void)SL_FAIL(error,
                      "%s is damaged, or of another version; `splatloom run` writes it again",
                      path.text);
        cJSON_Delete(plan);
        return NULL;
    }
    return plan;
}

bool sl_same_jobs(const cJSON *plan, const cJSON *other) {
    walk walks[2] = {{plan}, {other}};
    for (;;) {
        const char *ids[2] = {next_id(&walks[0]), next_id(&walks[1])};
        if (!ids[0] || !ids[1] || strcmp(ids[0], ids[1]) != 0) {
            return !ids[0] && !ids[1];
        }
    }
}

static bool has_results(const char *folder) {
    sl_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/results.json", folder);
    return access(path.text, F_OK) == 0;
}

bool sl_store_has_passed(const char *folder, const char *id, sl_error *check) {
    sl_kept kept;
    const bool finished = sl_store_load(folder, id, &kept);
    (void)SL_FAIL(check, "%s", sl_result_text(kept.record, "outcome.failed_check"));
    sl_kept_free(&kept);
    return finished && !*check->message;
}

bool sl_store_is_unfinished(const char *folder, const cJSON *plan) {
    cJSON *held = sl_store_plan(folder, &(sl_error){0});
    const bool same = held && sl_same_jobs(held, plan);
    cJSON_Delete(held);
    bool finished = has_results(folder);
    walk at = {plan};
    for (const char *id; same && finished && (id = next_id(&at));) {
        finished = sl_store_has_passed(folder, id, &(sl_error){0});
    }
    return same && !finished;
}

/* Counts the finished jobs that are and are not in the plan, and may remove all that is not. */
static bool survey(const char *folder, const cJSON *plan, bool removes, uint32_t counts[2],
                   sl_error *error) {
    sl_buffer ids = {0};
    walk at = {plan};
    bool ok = sl_buffer_open(&ids, error);
    for (const char *id; ok && (id = next_id(&at));) {
        (void)fwrite(&(uint64_t){strtoull(id, NULL, 16)}, sizeof(uint64_t), 1, ids.stream);
    }
    ok = ok && sl_buffer_close(&ids, error);
    const size_t count = ids.size / sizeof(uint64_t);
    DIR *files = ok ? opendir(sl_store_path(folder, "", "").text) : NULL;
    if (files) {
        qsort(ids.data, count, sizeof(uint64_t), sl_compare_u64);
        for (const struct dirent *file; ok && (file = readdir(files));) {
            const char *ending = after_id(file->d_name);
            if (!ending || strcmp(ending, SL_REFERENCE_ENDING) == 0) {
                continue;
            }
            const bool is_foreign = !bsearch(&(uint64_t){strtoull(file->d_name, NULL, 16)},
                                             ids.data, count, sizeof(uint64_t), sl_compare_u64);
            counts[is_foreign] += strcmp(ending, ".json") == 0;
            ok = !is_foreign || !removes || unlinkat(dirfd(files), file->d_name, 0) == 0 ||
                 errno == ENOENT ||
                 SL_FAIL(error, "cannot remove %s: %s",
                         sl_store_path(folder, file->d_name, "").text, strerror(errno));
        }
        closedir(files);
    }
    sl_buffer_free(&ids);
    return ok;
}

#define ADVICE "give another --out, or --replace to discard"

bool sl_store_check(const char *folder, const cJSON *plan, sl_error *error) {
    uint32_t counts[2] = {0, 0};
    return survey(folder, plan, false, counts, error) &&
           (counts[1] == 0 ||
            SL_REFUSE(error,
                      "%s holds %u finished job%s of other settings, or of another scene, camera "
                      "path, plugin or build of splatloom; " ADVICE " %s",
                      folder, counts[1], counts[1] == 1 ? "" : "s",
                      counts[1] == 1 ? "it" : "them")) &&
           (counts[0] > 0 || !has_results(folder) ||
            access(sl_store_path(folder, "plan", ".json").text, F_OK) == 0 ||
            SL_REFUSE(error, "%s holds a results.json without its jobs; " ADVICE " it", folder));
}

static bool put(const char *folder, const char *name, const char *ending, const sl_buffer *contents,
                sl_error *error) {
    return sl_output_write_unflushed(
        sl_store_path(folder, "", "").text,
        &(sl_output){sl_path_name(sl_store_path(folder, name, ending).text), contents}, error);
}

bool sl_store_claim(const char *folder, const cJSON *plan, bool replace, sl_error *error) {
    char *text = cJSON_PrintUnformatted(plan);
    const bool ok = (text || SL_NO_MEMORY(error)) &&
                    (replace ? survey(folder, plan, true, (uint32_t[2]){0}, error)
                             : sl_store_check(folder, plan, error)) &&
                    put(folder, "plan", ".json", &(sl_buffer){text, strlen(text)}, error);
    cJSON_free(text);
    return ok;
}

bool sl_store_keep(const char *folder, const char *id, const sl_buffer *record,
                   const sl_buffer *log, sl_error *error) {
    (void)unlink(sl_store_path(folder, id, ".failed").text);
    return (!log || put(folder, id, ".log", log, error)) && put(folder, id, ".json", record, error);
}

bool sl_store_fail(const char *folder, const char *id, const char *why, sl_error *error) {
    return put(folder, id, ".failed", &(sl_buffer){(char *)why, strlen(why)}, error);
}

void sl_store_tidy(const char *folder) {
    const sl_path path = sl_store_path(folder, "", "");
    DIR *files = opendir(path.text);
    if (!files) {
        return;
    }
    for (const struct dirent *file; (file = readdir(files));) {
        const char *ending = after_id(file->d_name);
        if (ending && strcmp(ending, SL_REFERENCE_ENDING) == 0) {
            (void)unlinkat(dirfd(files), file->d_name, 0);
        }
    }
    closedir(files);
    (void)rmdir(path.text);
}

bool sl_store_load(const char *folder, const char *id, sl_kept *kept) {
    *kept = (sl_kept){0};
    sl_error ignored;
    sl_bytes bytes = {0};
    if (sl_file_map(sl_store_path(folder, id, ".json").text, &kept->text, &ignored)) {
        kept->record = parse(kept->text);
    }
    const cJSON *about = sl_json_get(kept->record, "log");
    if (sl_json_get(kept->record, "figures") &&
        (!about || (sl_file_map(sl_store_path(folder, id, ".log").text, &bytes, &ignored) &&
                    sl_log_open(&kept->log, bytes, about)))) {
        return true;
    }
    sl_kept_free(kept);
    if (sl_file_map(sl_store_path(folder, id, ".failed").text, &bytes, &ignored)) {
        memcpy(kept->failure, bytes.data,
               bytes.size < sizeof kept->failure ? bytes.size : sizeof kept->failure - 1);
        sl_file_unmap(&bytes);
    }
    return false;
}

void sl_kept_free(sl_kept *kept) {
    cJSON_Delete(kept->record);
    sl_file_unmap(&kept->text);
    sl_file_unmap(&kept->log.bytes);
    *kept = (sl_kept){0};
}
