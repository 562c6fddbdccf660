/* A run's config is the defaults, the document, a variant and a cell of the sweep, in turn. */
#include "app/experiment.h"

#include "app/config.h"
#include "base/file.h"

#include <stdlib.h>

static const char *const name_key[] = {"name", NULL};
static const char *const layer_keys[] = {"variants", "sweep", NULL};

bool sl_experiment_load(sl_experiment *experiment, const char *path, const char *scene,
                        const sl_arguments *arguments, sl_error *error) {
    experiment->path = path;
    experiment->document = sl_config_load(path, error);
    experiment->overrides = experiment->document ? sl_config_load(NULL, error) : NULL;
    bool ok = experiment->overrides != NULL;
    for (uint32_t i = 0; ok && i < arguments->set_count; i++) {
        ok = sl_config_set(experiment->document, arguments->sets[i], error) &&
             sl_config_set(experiment->overrides, arguments->sets[i], error);
    }
    return ok &&
           (!scene ||
            (sl_config_give(experiment->document, "scene", cJSON_CreateString(scene), error) &&
             sl_config_give(experiment->overrides, "scene", cJSON_CreateString(scene), error)));
}

/* Puts in front of a message, which starts with a key, where that key's value came from. */
static bool blame(const sl_experiment *experiment, const sl_run_plan *run, uint32_t variant_index,
                  sl_error *error) {
    const cJSON *variant =
        cJSON_GetArrayItem(sl_json_get(experiment->document, "variants"), (int)variant_index);
    const size_t length = strcspn(error->message, ":");
    if (sl_config_mentions(run->cell, error->message, length)) {
        sl_error_prefix(error, "sweep.");
    } else if (sl_config_mentions(variant, error->message, length)) {
        sl_error_prefix(error, "variants[%u].", variant_index);
    } else if (sl_config_mentions(experiment->overrides, error->message, length)) {
        return SL_FAIL_IN(error, "--set ");
    }
    return experiment->path && SL_FAIL_IN(error, "%s: ", experiment->path);
}

static bool check_variant(const cJSON *variant, sl_error *error) {
    if (!cJSON_IsObject(variant)) {
        return SL_REFUSE(error,
                         ": found %s, but it must be an object such as {\"name\": \"a\", "
                         "\"eviction\": \"lru\"}",
                         sl_json_quote(variant).text);
    }
    if (sl_json_get(variant, "variants") || sl_json_get(variant, "sweep")) {
        return SL_REFUSE(error, ": a variant cannot have variants or a sweep of its own");
    }
    const cJSON *name = sl_json_get(variant, "name");
    const char *text = name ? cJSON_GetStringValue(name) : "unnamed";
    bool plain = text && *text && strlen(text) <= 200;
    for (; plain && *text; text++) {
        plain = (uint8_t)*text >= ' ';
    }
    return plain || SL_REFUSE(error,
                              ".name: found %s, but it must be a line of text of up to 200 "
                              "bytes",
                              sl_json_quote(name).text);
}

static bool count_runs(const cJSON *variants, const cJSON *sweep, uint32_t *variant_count,
                       uint32_t *cell_count, sl_error *error) {
    if (variants && !cJSON_IsArray(variants)) {
        return SL_REFUSE(error, "variants: must be a list of objects");
    }
    if (sweep && !cJSON_IsObject(sweep)) {
        return SL_REFUSE(error,
                         "sweep: must be an object such as {\"budget\": [\"25%%\", \"50%%\"]}");
    }
    uint32_t index = 0;
    for (const cJSON *variant = variants ? variants->child : NULL; variant;
         variant = variant->next, index++) {
        if (!check_variant(variant, error)) {
            return SL_FAIL_IN(error, "variants[%u]", index);
        }
    }
    *variant_count = index > 0 ? index : 1;
    uint64_t runs = *variant_count;
    for (const cJSON *axis = sweep ? sweep->child : NULL; axis && runs <= SL_MAX_RUNS;
         axis = axis->next) {
        if (!cJSON_IsArray(axis) || !axis->child || sl_text_listed(axis->string, layer_keys)) {
            return SL_REFUSE(error,
                             "sweep.%s: must be a setting's dotted key with a list of values",
                             axis->string);
        }
        runs *= (uint64_t)cJSON_GetArraySize(axis);
    }
    *cell_count = (uint32_t)(runs / *variant_count);
    return runs <= SL_MAX_RUNS ||
           SL_REFUSE(error, "variants and sweep make more than the limit of %d runs", SL_MAX_RUNS);
}

/* The last axis changes fastest. */
static bool make_cell(sl_run_plan *run, const cJSON *sweep, uint32_t cell, uint32_t cell_count) {
    size_t size;
    FILE *text = open_memstream(&run->cell_text, &size);
    run->cell = cJSON_CreateObject();
    bool ok = text && run->cell;
    for (const cJSON *axis = sweep ? sweep->child : NULL; ok && axis; axis = axis->next) {
        cell_count /= (uint32_t)cJSON_GetArraySize(axis);
        const cJSON *value = cJSON_GetArrayItem(axis, (int)(cell / cell_count));
        cell %= cell_count;
        ok = sl_json_put(run->cell, axis->string, cJSON_Duplicate(value, true));
        (void)fprintf(text, "%s%s=%s", axis == sweep->child ? "" : ", ", axis->string,
                      cJSON_IsString(value) ? sl_source_label(value->valuestring).text
                                            : sl_json_quote(value).text);
    }
    return text && fclose(text) == 0 && ok;
}

static bool name_run(const sl_experiment *experiment, sl_run_plan *run, const cJSON *variant,
                     uint32_t index, sl_error *error) {
    char unnamed[32];
    (void)snprintf(unnamed, sizeof unnamed, variant ? "variant %u" : "default", index);
    const char *name = cJSON_GetStringValue(sl_json_get(variant, "name"));
    run->variant = strdup(name ? name : unnamed);
    if (!run->variant) {
        return SL_NO_MEMORY(error);
    }
    for (uint32_t i = 0; i < index && run == &experiment->runs[index]; i++) {
        if (strcmp(experiment->runs[i].variant, run->variant) == 0) {
            return SL_REFUSE(error, "name: variants[%u] is also called \"%s\"", i, run->variant);
        }
    }
    return true;
}

/* From here on the cell is only shown. */
static bool label_scene(sl_run_plan *run, sl_error *error) {
    return !sl_json_get(run->cell, "scene") ||
           sl_json_put(run->cell, "scene",
                       cJSON_CreateString(sl_source_label(run->setup.scene).text)) ||
           SL_NO_MEMORY(error);
}

/* The cell comes last, so the variant's own value would never be run. */
static bool spares(const cJSON *cell, const char *parent, const cJSON *variant, sl_error *error) {
    bool ok = true;
    for (const cJSON *item = cell->child; ok && item; item = item->next) {
        const sl_key whole = sl_key_below(parent, item->string);
        const char *key = whole.text;
        ok = cJSON_IsObject(item) && !sl_json_get(item, "plugin")
                 ? spares(item, key, variant, error)
                 : !sl_config_spells_out(variant, key) ||
                       SL_REFUSE(error, "%s: the sweep sets it too, and would replace it; keep one",
                                 key);
    }
    return ok;
}

/* A file of keyframes is read and held once, however many runs fly it. */
static const sl_camera_path *known_path(const sl_experiment *experiment, const sl_run_plan *run) {
    const char *name = sl_result_text(run->setup.config, "camera.path");
    for (const sl_run_plan *other = experiment->runs; other < run; other++) {
        if (other->setup.path.keyframes && !other->setup.borrows_path &&
            strcmp(sl_result_text(other->setup.config, "camera.path"), name) == 0) {
            return &other->setup.path;
        }
    }
    return NULL;
}

static bool plan_run(sl_experiment *experiment, sl_app *app, sl_run_plan *run,
                     uint32_t variant_index, sl_error *error) {
    const cJSON *variant =
        cJSON_GetArrayItem(sl_json_get(experiment->document, "variants"), (int)variant_index);
    if (!spares(run->cell, "", variant, error)) {
        return SL_FAIL_IN(error, "%s: variants[%u].", experiment->path ? experiment->path : "--set",
                          variant_index);
    }
    run->setup.config = sl_default_plugins();
    cJSON *config = run->setup.config;
    return ((config || SL_NO_MEMORY(error)) &&
            name_run(experiment, run, variant, variant_index, error) &&
            sl_config_overlay(config, experiment->document, layer_keys, error) &&
            sl_config_overlay(config, variant, name_key, error) &&
            sl_config_overlay(config, run->cell, NULL, error) &&
            sl_setup_read(&run->setup, app->context, config, known_path(experiment, run), error) &&
            label_scene(run, error) &&
            (run->setup.repeats == experiment->runs[0].setup.repeats ||
             SL_REFUSE(
                 error,
                 "repeats: must be the same for every run, since they are compared in pairs"))) ||
           blame(experiment, run, variant_index, error);
}

/* A setting from the command line that a later layer replaces would otherwise vanish unseen. */
static void note_shadowed(const sl_experiment *experiment, const cJSON *item, const char *parent) {
    const sl_key whole = sl_key_below(parent, item->string);
    const char *key = whole.text;
    if (cJSON_IsObject(item) && !sl_json_get(item, "plugin")) {
        for (const cJSON *child = item->child; child; child = child->next) {
            note_shadowed(experiment, child, key);
        }
        return;
    }
    const cJSON *variants = sl_json_get(experiment->document, "variants");
    bool shadowed = sl_config_mentions(experiment->runs[0].cell, key, strlen(key));
    for (const cJSON *variant = variants ? variants->child : NULL; variant;
         variant = variant->next) {
        shadowed = shadowed || sl_config_mentions(variant, key, strlen(key));
    }
    if (shadowed) {
        sl_note("%s from the command line is replaced where a variant or the sweep sets it, or "
                "names its plugin; variants.N.%s reaches one variant",
                key, key);
    }
}

bool sl_experiment_plan(sl_experiment *experiment, sl_app *app, bool first_only, sl_error *error) {
    const cJSON *sweep = sl_json_get(experiment->document, "sweep");
    uint32_t variant_count;
    uint32_t cell_count;
    if (!count_runs(sl_json_get(experiment->document, "variants"), sweep, &variant_count,
                    &cell_count, error)) {
        return experiment->path && SL_FAIL_IN(error, "%s: ", experiment->path);
    }
    const uint32_t total = first_only ? 1 : variant_count * cell_count;
    experiment->runs = calloc(total, sizeof *experiment->runs);
    if (!experiment->runs) {
        return SL_NO_MEMORY(error);
    }
    for (uint32_t i = 0; i < total; i++) {
        sl_run_plan *run = &experiment->runs[experiment->run_count++];
        sl_progress("checking the settings", (double)i / total);
        /* With one variant, it is the cells that are compared. */
        run->baseline = variant_count > 1 ? i - i % variant_count : 0;
        if (!(make_cell(run, sweep, i / variant_count, cell_count) || SL_NO_MEMORY(error)) ||
            !plan_run(experiment, app, run, i % variant_count, error)) {
            return false;
        }
    }
    sl_progress_clear();
    for (const cJSON *item = experiment->overrides->child; item; item = item->next) {
        note_shadowed(experiment, item, "");
    }
    sl_note_refused_plugins(app);
    return true;
}

bool sl_experiment_for_reading(sl_experiment *experiment, sl_app *app, const char *scene,
                               const sl_arguments *arguments, sl_error *error) {
    const bool ok = sl_experiment_load(experiment, NULL, scene, arguments, error) &&
                    sl_config_set(experiment->document, "raster=none", error) &&
                    sl_experiment_plan(experiment, app, true, error);
    sl_progress("opening the scene", 0);
    return ok;
}

void sl_experiment_free(sl_experiment *experiment) {
    for (uint32_t i = 0; i < experiment->run_count; i++) {
        sl_run_plan *run = &experiment->runs[i];
        sl_setup_free(&run->setup);
        cJSON_Delete(run->cell);
        free(run->cell_text);
        free(run->variant);
    }
    free(experiment->runs);
    cJSON_Delete(experiment->overrides);
    cJSON_Delete(experiment->document);
}
