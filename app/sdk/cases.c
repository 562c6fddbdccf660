/* The conformance cases. docs/writing-a-plugin.md lists their rules. */
#include "app/sdk/spy.h"
#include "app/sdk/trial.h"
#include "base/params.h"

#include <inttypes.h>
#include <splatloom/eviction.h>

enum { SHORT_FRAMES = 3 };

void sl_trial_note(sl_trial *trial, const char *format, ...) {
    va_list args;
    va_start(args, format);
    (void)vsnprintf(trial->note, sizeof trial->note, format, args);
    va_end(args);
}

static bool skip(sl_trial *trial, const char *reason) {
    sl_trial_note(trial, "%s", reason);
    trial->is_skipped = true;
    return true;
}

static bool check_descriptor(sl_trial *trial, sl_error *error) {
    (void)error;
    const uint32_t count = sl_params_count(trial->plugin->params);
    sl_trial_note(trial, "ABI %u, %u parameter%s", trial->plugin->abi_version, count,
                  count == 1 ? "" : "s");
    return true;
}

static bool start(sl_trial *trial, bool *is_on_device, sl_error *error) {
    sl_settings *settings = sl_trip_settings(&(sl_trip){trial}, error);
    sl_instance *instance =
        settings ? sl_instance_create(settings, trial->plugin->kind, error) : NULL;
    const bool ok = instance != NULL;
    *is_on_device = ok && instance->device;
    sl_instance_destroy(instance);
    sl_settings_destroy(settings);
    return ok && sl_spy_check(error);
}

static bool check_start(sl_trial *trial, sl_error *error) {
    bool is_on_device;
    const bool ok = start(trial, &is_on_device, error);
    sl_trial_note(trial, "%s", trial->app->gl.renderer);
    return ok;
}

static double percent(uint64_t part, uint64_t whole) {
    return whole > 0 ? 100 * (double)part / (double)whole : 0;
}

static void note_figures(sl_trial *trial) {
    const char *manner = sl_spy_is_approximate() ? "approximate: " : "";
    const sl_audit *audit = &trial->audit;
    switch (trial->plugin->kind) {
    case SL_EVICTION:
        sl_trial_note(trial, "%" PRIu64 " tiles evicted", trial->totals.evicted);
        break;
    case SL_PREFETCH:
        sl_trial_note(trial, "%" PRIu64 " tiles prefetched", trial->totals.prefetched);
        break;
    case SL_CULLING:
        sl_trial_note(trial, "%s%.3g%% of %" PRIu64 " dropped; %.3g%% of those kept do not show",
                      manner, percent(audit->dropped, audit->shown), audit->shown,
                      percent(audit->needless, audit->listed));
        break;
    case SL_SORTING:
        sl_trial_note(trial, "%s%.3g%% of %" PRIu64 " out of order", manner,
                      percent(trial->misordered, trial->sorted), trial->sorted);
        break;
    default:
        if (trial->quality.frames == 0) {
            skip(trial, "it draws nothing");
        } else {
            sl_trial_note(trial, "%s%.1f dB over %u pictures", manner,
                          sl_quality_psnr(&trial->quality), trial->quality.frames);
        }
    }
}

static bool check_answers(sl_trial *trial, sl_error *error) {
    bool ok = true;
    for (uint32_t number = 0; ok && number < SL_STYLES; number++) {
        ok = sl_trip_make(&(sl_trip){trial, number}, error);
    }
    note_figures(trial);
    return ok;
}

static bool check_large(sl_trial *trial, sl_error *error) {
    sl_trip trip = {trial, 0, 1, "{\"adapter.splats\": 5000, \"budget\": \"1GB\"}"};
    if (trial->plugin->kind < SL_CULLING) {
        trip.frames = 24;
        trip.layer =
            "{\"adapter.levels\": 6, \"detail\": 0, \"link.parallel\": 1024, \"replay\": true}";
    }
    const bool ok = sl_trip_make(&trip, error);
    note_figures(trial);
    return ok;
}

static bool check_empty(sl_trial *trial, sl_error *error) {
    static const char *const layers[] = {
        "{\"adapter\": {\"levels\": 0, \"splats\": 0}, \"budget\": \"1GB\"}",
        "{\"adapter\": {\"levels\": 0, \"splats\": 1}, \"budget\": \"1GB\"}", "{\"budget\": 1}"};
    bool ok = sl_trip_make(&(sl_trip){trial, .frames = SHORT_FRAMES, .looks_away = true}, error) ||
              SL_FAIL_IN(error, "looking away from the scene, ");
    for (uint32_t i = 0; ok && i < 3 && trial->plugin->kind != SL_ADAPTER; i++) {
        ok =
            sl_trip_make(&(sl_trip){trial, 0, .layer = layers[i], .frames = SHORT_FRAMES}, error) ||
            SL_FAIL_IN(error, i < 2 ? "with %u splats, " : "with no room for a tile, ", i);
    }
    return ok;
}

/* Its bounds or its choices in turn, and then NULL. */
static cJSON *extreme_of(const sl_param *param, uint32_t index) {
    const double bound = index == 0 ? param->min : param->max;
    if (param->type == SL_PARAM_CHOICE) {
        return param->choices[index] ? cJSON_CreateString(param->choices[index]) : NULL;
    }
    return index > 1 || param->type == SL_PARAM_TEXT ? NULL
           : param->type == SL_PARAM_BOOL            ? cJSON_CreateBool(index == 1)
           : bound == INFINITY                       ? cJSON_CreateString("unlimited")
                                                     : cJSON_CreateNumber(fmax(bound, -1e15));
}

static bool check_parameters(sl_trial *trial, sl_error *error) {
    const sl_param *table = trial->plugin->params;
    uint32_t counts[2] = {0, 0}; /* tried, and refused */
    bool ok = true;
    for (uint32_t i = 0; i < sl_params_count(table); i++) {
        cJSON *value;
        for (uint32_t k = 0; ok && (value = extreme_of(&table[i], k)); k++) {
            const sl_quote quote = sl_json_quote(value);
            cJSON *params = cJSON_CreateObject();
            ok = sl_json_put(params, table[i].key, value) || SL_NO_MEMORY(error);
            sl_trip trip = {trial, 3, .choice = params,
                            .frames = trial->plugin->kind < SL_CULLING ? 0 : SHORT_FRAMES};
            const bool has_flown = ok && sl_trip_make(&trip, error);
            const bool is_refused = !has_flown && !trip.session && error->status == SL_BAD_SETTINGS;
            ok = has_flown || is_refused ||
                 SL_FAIL_IN(error, "with %s = %s, ", table[i].key, quote.text);
            counts[0]++;
            counts[1] += is_refused;
            cJSON_Delete(params);
        }
    }
    sl_trial_note(trial, "%u values, of which it refused %u", counts[0], counts[1]);
    return counts[0] > 0 ? ok : skip(trial, "it has none with bounds");
}

static bool check_determinism(sl_trial *trial, sl_error *error) {
    static const char *const layers[] = {"{\"threads\": 1}", "{\"threads\": 1}",
                                         "{\"threads\": 5}"};
    uint64_t digests[3];
    for (uint32_t i = 0; i < 3; i++) {
        sl_trip trip = {trial, 1, .layer = layers[i]};
        if (!sl_trip_make(&trip, error)) {
            return false;
        }
        digests[i] = trip.digest + trip.counters.fetched_bytes;
    }
    return (digests[0] == digests[1] ||
            SL_FAIL(error, "a second instance gave other answers to the same requests")) &&
           (digests[0] == digests[2] ||
            SL_FAIL(error, "gave other answers on 5 threads than on 1"));
}

/* The second ends half way, and the first goes on without it. */
static bool make_trips(sl_trip *first, sl_trip *second, sl_error *error) {
    bool ok = (!first || sl_trip_begin(first, error)) && (!second || sl_trip_begin(second, error));
    const uint32_t frames = (first ? first : second)->frames;
    for (uint32_t i = 0; ok && i < frames / 2; i++) {
        ok = (!first || sl_trip_step(first, error)) && (!second || sl_trip_step(second, error));
    }
    ok = second ? sl_trip_end(second, ok, error) : ok;
    while (ok && first && first->frames_done < frames) {
        ok = sl_trip_step(first, error);
    }
    return first ? sl_trip_end(first, ok, error) : ok;
}

static bool check_two_instances(sl_trial *trial, sl_error *error) {
    sl_trip alone[2] = {{trial, 0}, {trial, 1}};
    sl_trip pair[2] = {{trial, 0}, {trial, 1}};
    return make_trips(&alone[0], NULL, error) && make_trips(NULL, &alone[1], error) &&
           make_trips(&pair[0], &pair[1], error) &&
           ((pair[0].digest == alone[0].digest && pair[1].digest == alone[1].digest) ||
            SL_FAIL(error, "gave other answers beside a second instance than alone"));
}

static bool check_changes(sl_trial *trial, sl_error *error) {
    if (trial->plugin->kind == SL_EVICTION &&
        ((const sl_eviction *)trial->plugin->vtable)->foresee) {
        return skip(trial, "it is an offline reference");
    }
    return sl_trip_make(
        &(sl_trip){trial, .frames = trial->plugin->kind < SL_CULLING ? 120 : 27, .is_upset = true},
        error);
}

/* Lists come in batches in the first, and in the second so late that they are thinned. */
static bool check_async(sl_trial *trial, sl_error *error) {
    static const char *const layers[] = {
        "{\"pipeline\": \"async\", \"jobs.batch\": 6000}",
        "{\"pipeline\": \"async\", \"jobs.per_million\": \"50s\", \"jobs.turn\": 3}"};
    bool ok = true;
    for (uint32_t i = 0; ok && i < 2; i++) {
        ok = sl_trip_make(&(sl_trip){trial, 0, .layer = layers[i], .frames = 18}, error);
    }
    sl_trial_note(trial, "%" PRIu64 " lists shown, %" PRIu64 " dropped; %" PRIu64 " thinned frames",
                  trial->totals.commits, trial->totals.dropped_batches,
                  trial->totals.thinned_frames);
    return ok;
}

static bool check_device(sl_trial *trial, sl_error *error) {
    const sl_kind kind = trial->plugin->kind;
    bool is_on_device;
    if (!start(trial, &is_on_device, error)) {
        return false;
    }
    if (!is_on_device) {
        return skip(trial, "it has not joined a device");
    }
    char layer[128];
    (void)snprintf(
        layer, sizeof layer, "{%s%s%s}", kind == SL_CULLING ? "" : "\"culling\": \"gpu-compute\"",
        kind == SL_RASTER ? ", " : "", kind == SL_SORTING ? "" : "\"sorting\": \"gpu-radix\"");
    /* It starts alone, so a session that does not has no device for both, or no GL for them. */
    sl_trip trip = {trial, 0, .layer = layer};
    return sl_trip_make(&trip, error) || (!trip.session && skip(trial, error->message));
}

enum {
    EVICTION = 1 << SL_EVICTION,
    PREFETCH = 1 << SL_PREFETCH,
    CULLING = 1 << SL_CULLING,
    SORTING = 1 << SL_SORTING,
    RASTER = 1 << SL_RASTER,
    ADAPTER = 1 << SL_ADAPTER,
    LISTS = CULLING | SORTING | RASTER,
    ALL = (1 << SL_KIND_COUNT) - 1
};

const sl_case sl_cases[] = {
    {"descriptor", ALL, check_descriptor,
     "It loads, has this splatloom's ABI, and has a name, its slots and valid parameters."},
    {"start", ALL, check_start, "An instance can be made and destroyed."},
    {"candidates", EVICTION, check_answers,
     "An eviction policy names only candidates, and enough of them, or gives each a score."},
    {"tiles", PREFETCH, check_answers, "A prefetcher names only tiles of the scene."},
    {"visible", CULLING, check_answers,
     "A culler loses no visible splat, and keeps the order of the pages."},
    {"order", SORTING, check_answers,
     "A sorter returns each slot once, nearest first, and equals in the order that they came in."},
    {"picture", RASTER, check_answers, "A raster draws the exact picture, to 40 dB."},
    {"leases", ADAPTER, sl_case_leases,
     "An adapter finishes each request once, and closes each lease once, when it is released."},
    {"contents", ADAPTER, sl_case_contents,
     "An adapter fills each tile with finite splats that lie within its bounds and its parent's."},
    {"claims", ADAPTER, sl_case_claims,
     "An adapter's claim is from 0 to 100, and 0 for a source that it cannot know."},
    {"charges", ADAPTER, sl_case_charges,
     "An adapter charges the same bytes in every session, and in a replay."},
    {"bad-source", ADAPTER, sl_case_bad_source,
     "A source that is missing or damaged gets a message, or failed loads."},
    {"empty", ALL, check_empty, "It works with no splat or one, nothing in view, and no room."},
    {"large", ALL & ~ADAPTER, check_large,
     "It works with more than 65,536 splats, or 5,000 tiles."},
    {"leaks", ALL, sl_case_leaks,
     "An instance gives back its memory, files, threads and GL objects."},
    {"failed-allocation", ALL, sl_case_failed_allocation,
     "If host->allocate fails, it gives a message or does without, leaks nothing, and can go on."},
    {"parameters", ALL, check_parameters,
     "It works with each parameter at its bounds, or refuses with SL_REFUSE in create."},
    {"determinism", ALL, check_determinism,
     "The same requests get the same answers, at any thread count."},
    {"two-instances", ALL, check_two_instances, "Two instances share no state."},
    {"changes", ALL & ~ADAPTER, check_changes,
     "It can join a running session, and lives through a pause, a new budget and a new scene."},
    {"async", ALL & ~ADAPTER, check_async,
     "It works with the job thread, and with lists that are late, thinned or sent in batches."},
    {"device", LISTS, check_device, "It shares its device with the other plugins there."},
    {0},
};
