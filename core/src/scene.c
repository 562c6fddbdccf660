/* Opening a source through an adapter. */
#include "scene.h"

#include "context.h"
#include "instance.h"

#include <stdlib.h>

static const sl_plugin *find_claimant(const sl_context *context, const char *source) {
    const sl_plugin *best = NULL;
    uint32_t best_claim = 0;
    for (uint32_t i = 0; i < context->module_count; i++) {
        const sl_plugin *plugin = context->modules[i].plugin;
        if (plugin && plugin->kind == SL_ADAPTER && context->modules[i].searched) {
            const uint32_t claim = ((const sl_adapter *)plugin->vtable)->claim(source);
            best = claim > best_claim ? plugin : best;
            best_claim = claim > best_claim ? claim : best_claim;
        }
    }
    return best;
}

static bool start_adapter(sl_scene *scene, const sl_settings *settings, const char *source,
                          sl_error *error) {
    const sl_choice *choice = &settings->choices[SL_ADAPTER];
    if (choice->plugin) {
        scene->adapter_settings = cJSON_Duplicate(sl_json_get(settings->resolved, "adapter"), true);
    } else {
        const sl_plugin *plugin = find_claimant(settings->context, source);
        if (!plugin) {
            return SL_REFUSE(error, "no adapter opens this kind of source; `splatloom plugin list` "
                                    "shows what each one takes");
        }
        choice = &scene->claimant;
        scene->adapter_settings = cJSON_CreateObject();
        if (!cJSON_AddStringToObject(scene->adapter_settings, "plugin", plugin->name) ||
            !sl_choice_read(plugin, NULL, scene->adapter_settings, &scene->claimant, error)) {
            return SL_NO_MEMORY(error);
        }
    }
    if (!scene->adapter_settings) {
        return SL_NO_MEMORY(error);
    }
    scene->adapter = sl_instance_of(settings, choice, error);
    return scene->adapter != NULL;
}

static bool bounds_are_sound(const sl_bounds *bounds) {
    bool sound = bounds->radius >= 0 && isfinite(bounds->radius);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sound = sound && bounds->min[axis] <= bounds->max[axis] &&
                isfinite(bounds->max[axis] - bounds->min[axis]);
    }
    return sound;
}

/* Selection walks the tree without checks, so it must really be one. */
static bool check_tree(sl_scene *scene, sl_error *error) {
    const uint32_t count = scene->info.tile_count;
    if (count == 0 || !scene->info.tiles) {
        return SL_FAIL(error, "gave no root tile");
    }
    bool *has_parent = calloc(count, sizeof *has_parent);
    bool ok = has_parent || SL_NO_MEMORY(error);
    for (uint32_t id = 0; ok && id < count; id++) {
        const sl_tile *tile = &scene->info.tiles[id];
        ok = bounds_are_sound(&tile->bounds) && has_parent[id] == (id > 0);
        for (uint64_t i = 0; ok && i < tile->child_count; i++) {
            const uint64_t child = tile->first_child + i;
            ok = child > id && child < count && !has_parent[child];
            has_parent[ok ? child : 0] = true;
        }
        ok = ok || SL_FAIL(error, "tile %u has bad bounds or children, or no parent", id);
        scene->page_count += sl_pages_for(tile->splat_count);
    }
    free(has_parent);
    return ok;
}

static bool open_source(sl_scene *scene, const char *source, bool facts_only, sl_error *error) {
    const sl_adapter *adapter = scene->adapter->plugin->vtable;
    if (!adapter->open(scene->adapter->self, source, facts_only, &scene->info,
                       sl_unexplained(error))) {
        return false;
    }
    const bool described = (scene->info.format && scene->info.sh_degree <= SL_MAX_SH_DEGREE) ||
                           SL_FAIL(error, "gave no format, or an SH degree above 3");
    if (!described || (!facts_only && !check_tree(scene, error))) {
        return sl_instance_blame(scene->adapter, error);
    }
    scene->info.tile_count = facts_only ? 0 : scene->info.tile_count;
    scene->page_bytes = sl_page_bytes(scene->info.sh_degree);
    return true;
}

sl_scene *sl_scene_open(const sl_settings *settings, const char *source, bool facts_only,
                        sl_error *error) {
    sl_scene *scene = calloc(1, sizeof *scene);
    if (!(scene || SL_NO_MEMORY(error)) || !start_adapter(scene, settings, source, error) ||
        !open_source(scene, source, facts_only, error)) {
        sl_error_prefix(error, "%s: ", source);
        sl_scene_destroy(scene);
        return NULL;
    }
    scene->id = ++settings->context->scenes_opened;
    return scene;
}

void sl_scene_destroy(sl_scene *scene) {
    if (scene) {
        sl_instance_destroy(scene->adapter);
        free(scene->claimant.values);
        cJSON_Delete(scene->adapter_settings);
        free(scene);
    }
}

const sl_scene_info *sl_scene_describe(const sl_scene *scene) { return &scene->info; }

uint64_t sl_scene_bytes(const sl_scene *scene) { return scene->page_count * scene->page_bytes; }
