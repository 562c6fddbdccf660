/* The cases that only adapters have. */
#include "app/output.h"
#include "app/sdk/trial.h"
#include "base/file.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_DAMAGED_BYTES = 64 << 20 };

static const sl_adapter *adapter_of(const sl_trial *trial) { return trial->plugin->vtable; }

/* On the first clock, cancelled loads are known before they start. On the second, they race. */
bool sl_case_leases(sl_trial *trial, sl_error *error) {
    static const char *const layers[] = {
        "{\"link\": {\"latency\": 40, \"jitter\": 100, \"failure_rate\": 0.1}}",
        "{\"clock\": \"wall\"}"};
    bool ok = true;
    for (uint32_t i = 0; ok && i < 2; i++) {
        ok = sl_trip_make(&(sl_trip){trial, i, .layer = layers[i], .frames = 60, .is_upset = true,
                                     .is_unjudged = true},
                          error);
    }
    sl_trial_note(trial, "%" PRIu64 " requests, %" PRIu64 " of them cancelled",
                  trial->totals.requested, trial->totals.cancel_requested);
    return ok;
}

bool sl_bounds_hold(const sl_bounds *outer, const sl_bounds *inner) {
    bool holds = inner->radius <= outer->radius * 1.01F;
    for (uint32_t k = 0; k < 3; k++) {
        const float slack = 1e-4F * fmaxf(fabsf(outer->min[k]), fabsf(outer->max[k]));
        holds = holds && inner->min[k] >= outer->min[k] - slack &&
                inner->max[k] <= outer->max[k] + slack;
    }
    return holds;
}

static bool check_tree(const sl_scene_info *scene, sl_error *error) {
    for (uint32_t id = 0; id < scene->tile_count; id++) {
        const sl_tile *tile = &scene->tiles[id];
        for (uint32_t child = tile->first_child; child - tile->first_child < tile->child_count;
             child++) {
            if (!sl_bounds_hold(&tile->bounds, &scene->tiles[child].bounds)) {
                return SL_FAIL(error, "the bounds of tile %u do not hold those of its child %u", id,
                               child);
            }
        }
    }
    return true;
}

static bool check_facts(const sl_trial *trial, const sl_settings *settings,
                        const sl_scene_info *whole, sl_error *error) {
    sl_scene *scene = sl_scene_open(settings, trial->source, true, error);
    const sl_scene_info *facts = scene ? sl_scene_describe(scene) : NULL;
    const bool ok =
        facts && ((facts->splats + facts->skipped == whole->splats + whole->skipped &&
                   facts->sh_degree == whole->sh_degree) ||
                  SL_FAIL(error, "tells of other splats, or another SH degree, with facts_only"));
    sl_scene_destroy(scene);
    return ok;
}

/* Runs `use` on one open scene. */
static bool with_scene(sl_trial *trial,
                       bool (*use)(sl_trial *, const sl_settings *, sl_scene *, sl_error *),
                       sl_error *error) {
    sl_settings *settings = sl_trip_settings(&(sl_trip){trial}, error);
    sl_scene *scene = settings ? sl_scene_open(settings, trial->source, false, error) : NULL;
    const bool ok = scene && use(trial, settings, scene, error);
    sl_scene_destroy(scene);
    sl_settings_destroy(settings);
    return ok;
}

static bool check_contents(sl_trial *trial, const sl_settings *settings, sl_scene *scene,
                           sl_error *error) {
    static const char *const layers[] = {"{\"detail\": 0, \"budget\": \"200MB\"}",
                                         "{\"detail\": 0.3}", "{\"detail\": 3}"};
    const sl_scene_info *info = sl_scene_describe(scene);
    bool ok = check_tree(info, error) && check_facts(trial, settings, info, error);
    for (uint32_t i = 0; ok && i < 3; i++) {
        ok = sl_trip_make(&(sl_trip){trial, i, .layer = layers[i], .borrowed = scene}, error);
    }
    sl_trial_note(trial, "%" PRIu64 " loads from %u tiles", trial->totals.accepted,
                  info->tile_count);
    return ok;
}

bool sl_case_contents(sl_trial *trial, sl_error *error) {
    return with_scene(trial, check_contents, error);
}

static bool check_charges(sl_trial *trial, const sl_settings *settings, sl_scene *scene,
                          sl_error *error) {
    (void)settings;
    uint64_t first_bytes = 0;
    /* With room for everything, a replay makes the same requests. */
    for (uint32_t i = 0; i < (adapter_of(trial)->charge ? 3 : 2); i++) {
        sl_trip trip = {trial, 0,
                        .layer = i < 2 ? "{\"budget\": \"1TB\"}"
                                       : "{\"budget\": \"1TB\", \"replay\": true}",
                        .borrowed = scene, .is_unjudged = true};
        if (!sl_trip_make(&trip, error)) {
            return false;
        }
        first_bytes = i == 0 ? trip.counters.fetched_bytes : first_bytes;
        if (trip.counters.fetched_bytes != first_bytes) {
            return SL_FAIL(error, "charged %" PRIu64 " bytes at first, and %" PRIu64 " in %s",
                           first_bytes, trip.counters.fetched_bytes,
                           i < 2 ? "a second session; see `forget`" : "a replay; see `charge`");
        }
    }
    return true;
}

bool sl_case_charges(sl_trial *trial, sl_error *error) {
    return with_scene(trial, check_charges, error);
}

/* Only an adapter that is in a list gets to claim a source, and to refer it. */
static bool make_listed(sl_trip trip, sl_error *error) {
    cJSON *list = cJSON_CreateStringArray(&trip.trial->plugin->name, 1);
    trip.choice = list;
    const bool ok = list ? sl_trip_make(&trip, error) : SL_NO_MEMORY(error);
    cJSON_Delete(list);
    return ok;
}

bool sl_case_claims(sl_trial *trial, sl_error *error) {
    char longest[2 * PATH_MAX] = {0};
    memset(longest, 'x', sizeof longest - 1);
    const char *const sources[] = {
        "unknown-scheme:a.unknown", trial->source, "", ".", "/", ":", "\xff\xfe.\xff", longest};
    for (uint32_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        const uint32_t claim = adapter_of(trial)->claim(sources[i]);
        if (claim > (i == 0 ? 0 : 100)) {
            return SL_FAIL(error, "claimed \"%.60s\" with %u", sources[i], claim);
        }
    }
    const uint32_t claim = adapter_of(trial)->claim(trial->source);
    sl_trial_note(trial, "%u for this scene", claim);
    return claim == 0 || make_listed((sl_trip){trial, .frames = 1}, error);
}

static bool try_damaged(sl_trial *trial, const char *source, const char *damage, sl_error *error) {
    sl_trip trip = {trial, .frames = 3, .source = source, .may_fail = true, .is_unjudged = true};
    return (make_listed(trip, error) && sl_trip_make(&trip, error)) ||
           SL_FAIL_IN(error, "with a source that is %s, ", damage);
}

bool sl_case_bad_source(sl_trial *trial, sl_error *error) {
    const char *name = *sl_path_name(trial->source) ? sl_path_name(trial->source) : "scene";
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", trial->folder, name);
    bool ok = try_damaged(trial, path, "missing", error) &&
              try_damaged(trial, trial->folder, "an empty folder", error);
    size_t size;
    char *bytes = sl_file_read(trial->source, MAX_DAMAGED_BYTES, &size, &(sl_error){0});
    static const char *const damages[] = {"empty", "cut off", "without the files beside it",
                                          "full of other bytes"};
    for (uint32_t i = 0; ok && bytes && i < 4; i++) {
        for (size_t k = 0; i == 3 && k < size; k++) {
            bytes[k] = (char)sl_hash(trial->seed, k);
        }
        const sl_buffer contents = {bytes, i < 2 ? i * size / 2 : size};
        ok = sl_output_write(trial->folder, &(sl_output){name, &contents}, 1, error) &&
             try_damaged(trial, path, damages[i], error);
    }
    sl_trial_note(trial, "%u sources", bytes ? 6 : 2);
    free(bytes);
    return ok;
}
