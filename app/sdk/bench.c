/* `plugin bench`. Every entrant flies the same path once a round, each round starts with another,
 * and the first round only warms up. */
#include "app/config.h"
#include "app/experiment.h"
#include "app/json.h"
#include "app/picture.h"
#include "app/sdk/sdk.h"
#include "app/statistics.h"
#include "base/stopwatch.h"
#include "gpu/renderer.h"

#include <stdlib.h>

#define POLICY_SETTINGS                                                                            \
    "\"camera.frames\": 2000, \"size\": [480, 270], \"budget\": \"1.25x\", \"replay\": true"
#define LIST_SETTINGS "\"camera.frames\": 20, \"detail\": 0, \"raster\": \"none\""

static const struct {
    sl_stage stage;
    const char *measure, *settings;
} kinds[SL_KIND_COUNT] = {
    [SL_EVICTION] = {SL_STAGE_PLAN, "planning a frame, the core's part included",
                     POLICY_SETTINGS ", \"prefetch\": \"none\""},
    [SL_PREFETCH] = {SL_STAGE_PLAN, "planning a frame, the core's part included", POLICY_SETTINGS},
    [SL_CULLING] = {SL_STAGE_CULL, "culling a frame", LIST_SETTINGS},
    [SL_SORTING] = {SL_STAGE_SORT, "sorting a frame", LIST_SETTINGS},
    [SL_RASTER] = {SL_STAGE_DRAW, "drawing a frame", "\"camera.frames\": 4, \"size\": [640, 360]"},
    [SL_ADAPTER] = {SL_STAGE_FRAME, "opening the scene and loading the path's tiles",
                    LIST_SETTINGS}};

typedef struct entrant {
    double ms[SL_MAX_REPEATS + 1]; /* by round */
    sl_error failure;              /* if it has dropped out */
} entrant;

typedef struct bench {
    sl_kind kind;
    sl_experiment experiment; /* a run for each entrant, the user's first */
    sl_scene *scene;          /* unless each opens its own */
    entrant *entrants;
    const sl_headless *gl;
    bool is_on_device; /* the user's plugin */
} bench;

static bool competes(const sl_plugin_file *file, const sl_plugin *own, const char *source) {
    const sl_plugin *plugin = file->plugin;
    return plugin && file->is_bundled && plugin != own && plugin->kind == own->kind &&
           (plugin->kind != SL_RASTER || ((const sl_raster *)plugin->vtable)->draw) &&
           (plugin->kind != SL_ADAPTER || ((const sl_adapter *)plugin->vtable)->claim(source) > 0);
}

static bool add_variant(cJSON *variants, sl_kind kind, const char *path) {
    cJSON *variant = cJSON_CreateObject();
    return cJSON_AddItemToArray(variants, variant) &&
           cJSON_AddStringToObject(variant, sl_kind_name(kind), path);
}

/* The parameters that --set gives are for the user's plugin alone. */
static bool add_variants(bench *self, const sl_app *app, const sl_plugin *own, const char *path,
                         sl_error *error) {
    cJSON *document = self->experiment.document;
    const char *key = sl_kind_name(self->kind);
    cJSON *params = cJSON_DetachItemFromObjectCaseSensitive(document, key);
    cJSON_DeleteItemFromObjectCaseSensitive(self->experiment.overrides, key);
    bool ok = (!sl_json_get(document, "variants") && !sl_json_get(document, "sweep") &&
               (!params || (cJSON_IsObject(params) && !sl_json_get(params, "plugin")))) ||
              SL_REFUSE(error,
                        "--set: bench chooses %s, variants and sweep itself; `splatloom run` "
                        "compares any others",
                        key);
    cJSON *variants = cJSON_AddArrayToObject(document, "variants");
    ok = ok && (add_variant(variants, self->kind, path) || SL_NO_MEMORY(error)) &&
         (!params || sl_config_put(variants->child, key, params, error));
    cJSON_Delete(params);
    sl_plugin_file file;
    for (uint32_t i = 0; ok && sl_context_plugin(app->context, i, &file); i++) {
        ok = !competes(&file, own, sl_result_text(document, "scene")) ||
             add_variant(variants, self->kind, file.path) || SL_NO_MEMORY(error);
    }
    return ok;
}

static bool plan(bench *self, sl_app *app, const sl_arguments *arguments, sl_error *error) {
    char path[PATH_MAX];
    char source[PATH_MAX];
    const char *scene = arguments->options[SL_SDK_SCENE];
    const sl_plugin *own =
        realpath(arguments->operands[1], path) || SL_FAIL(error, "%s: %m", arguments->operands[1])
            ? sl_context_load(app->context, path, error)
            : NULL;
    if (!own || (own->kind == SL_ADAPTER && !sl_sdk_source(own, path, scene, source, error)) ||
        !sl_experiment_load(&self->experiment, NULL, own->kind == SL_ADAPTER ? source : scene,
                            arguments, error)) {
        return false;
    }
    self->kind = own->kind;
    cJSON *given = self->experiment.document;
    cJSON *document = self->experiment.document = cJSON_CreateObject();
    const bool ok =
        sl_sdk_add_layer(document, error,
                         "{\"scene\": \"synthetic:museum?splats=300000\", \"repeats\": 7, %s}",
                         kinds[self->kind].settings) &&
        sl_config_overlay(document, given, NULL, error) &&
        add_variants(self, app, own, path, error) &&
        sl_experiment_plan(&self->experiment, app, false, error);
    cJSON_Delete(given);
    return ok && (self->experiment.runs[0].setup.repeats >= SL_LEAST_PAIRS ||
                  SL_REFUSE(error, "--set repeats: an interval needs %d or more", SL_LEAST_PAIRS));
}

/* On a software driver, plugins on the device are slow, and say little of any but each other. */
static bool is_fair(bench *self, const sl_setup *setup, const sl_session *session,
                    sl_error *error) {
    const bool is_on_device = sl_session_instance(session, self->kind)->device != NULL;
    self->is_on_device |= is_on_device && setup == &self->experiment.runs[0].setup;
    return !is_on_device || self->is_on_device || !sl_renderer_is_software(self->gl->renderer) ||
           SL_FAIL(error, "there is no GPU");
}

/* Adds up the kind's stage, or for an adapter all but the stages. */
static bool fly(bench *self, const sl_setup *setup, sl_scene *scene, double *ms, sl_error *error) {
    const bool is_adapter = self->kind == SL_ADAPTER;
    uint64_t peak_bytes;
    sl_camera *cameras = sl_setup_cameras(setup, scene, &peak_bytes, error);
    sl_session *session =
        cameras ? sl_session_create(scene, setup->settings, peak_bytes, error) : NULL;
    bool ok = session && is_fair(self, setup, session, error) &&
              sl_session_foresee(session, cameras, setup->frames, error);
    for (uint32_t i = 0; ok && i < setup->frames; i++) {
        const sl_frame frame = {cameras[i], i * setup->frame_step_s};
        sl_frame_report report;
        const double start_ms = sl_now_ms();
        ok =
            sl_session_frame(session, &frame, &report, error) &&
            sl_session_figures(session, &report, true) &&
            (report.state != SL_BUDGET_UNSATISFIABLE || sl_explain_unsatisfiable(&report, error)) &&
            (report.unloadable_tiles == 0 || sl_explain_unloadable(report.unloadable_tiles, error));
        const double stage_ms = ok ? fmax(report.stage_ms[kinds[self->kind].stage], 0) : 0;
        *ms += is_adapter ? sl_now_ms() - start_ms - stage_ms : stage_ms / setup->frames;
    }
    const sl_summary summary = ok ? sl_session_summary(session) : (sl_summary){0};
    sl_session_destroy(session);
    free(cameras);
    return ok && sl_counters_check(&summary.counters, error) &&
           (*ms > 0 || SL_FAIL(error, "the plugin did no work that could be timed"));
}

static bool time_entrant(bench *self, const sl_setup *setup, double *ms, sl_error *error) {
    if (self->scene) {
        return fly(self, setup, self->scene, ms, error);
    }
    const double start_ms = sl_now_ms();
    sl_scene *scene = sl_scene_open(setup->settings, setup->scene, false, error);
    *ms = sl_now_ms() - start_ms;
    const bool ok = scene && fly(self, setup, scene, ms, error);
    sl_scene_destroy(scene);
    return ok;
}

/* A bundled plugin that cannot run here drops out. */
static bool race(bench *self, sl_error *error) {
    const sl_run_plan *runs = self->experiment.runs;
    const uint32_t count = self->experiment.run_count;
    const uint32_t turns = (runs->setup.repeats + 1) * count;
    for (uint32_t turn = 0; turn < turns; turn++) {
        const uint32_t round = turn / count;
        const uint32_t index = (turn + round) % count;
        entrant *each = &self->entrants[index];
        sl_progress("timing", (double)turn / turns);
        if (each->failure.status == SL_OK &&
            !time_entrant(self, &runs[index].setup, &each->ms[round], error)) {
            each->failure = *error;
            if (index == 0) {
                return false;
            }
        }
    }
    return true;
}

static void print_entrant(const bench *self, uint32_t index) {
    const sl_setup *setup = &self->experiment.runs[index].setup;
    const entrant *each = &self->entrants[index];
    printf("  %-20s", sl_settings_plugin(setup->settings, self->kind)->name);
    if (each->failure.status != SL_OK) {
        printf(" left out: %s\n", each->failure.message);
        return;
    }
    double times[SL_MAX_REPEATS];
    double differences[SL_MAX_REPEATS];
    for (uint32_t i = 0; i < setup->repeats; i++) {
        times[i] = each->ms[i + 1];
        differences[i] = log(times[i] / self->entrants[0].ms[i + 1]);
    }
    sl_sort_numbers(times, setup->repeats);
    printf(" %9.3g ms", sl_percentile(times, setup->repeats, 50));
    const sl_interval ratio = sl_interval_of(differences, setup->repeats, true);
    if (index == 0) {
        (void)puts("  yours");
    } else {
        printf("  %.3gx (%.3g to %.3g), %s\n", exp(ratio.mean), exp(ratio.low), exp(ratio.high),
               ratio.low > 0    ? "slower than yours"
               : ratio.high < 0 ? "faster than yours"
                                : "no clear difference");
    }
}

static void print_table(const bench *self) {
    const sl_setup *setup = &self->experiment.runs[0].setup;
    sl_progress_clear();
    printf(
        "The time for %s.\n%s, %u frames. The median of %u interleaved rounds,\nand the ratio to "
        "yours with its 95%% interval:\n\n",
        kinds[self->kind].measure, sl_result_text(setup->resolved, "scene"), setup->frames,
        setup->repeats);
    for (uint32_t i = 0; i < self->experiment.run_count; i++) {
        print_entrant(self, i);
    }
    if (*self->gl->renderer) {
        printf("\nThe GL driver is %s%s.\n", self->gl->renderer,
               sl_renderer_is_software(self->gl->renderer) ? ", which is no GPU" : "");
    }
}

bool sl_sdk_bench(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    bench self = {.gl = &app->gl};
    bool ok = plan(&self, app, arguments, error) &&
              ((self.entrants = calloc(self.experiment.run_count, sizeof *self.entrants)) ||
               SL_NO_MEMORY(error));
    if (ok && self.kind != SL_ADAPTER) {
        sl_progress("opening the scene", 0);
        const sl_setup *setup = &self.experiment.runs[0].setup;
        self.scene = sl_scene_open(setup->settings, setup->scene, false, error);
        ok = self.scene != NULL;
    }
    ok = ok && race(&self, error);
    if (ok) {
        print_table(&self);
    }
    sl_scene_destroy(self.scene);
    free(self.entrants);
    sl_experiment_free(&self.experiment);
    return ok;
}
