/* Opening a source through an adapter. */
#include "scene.h"

#include "base/file.h"
#include "context.h"
#include "instance.h"

#include <stdlib.h>

/* The adapter with this name, or without one that with the highest claim. */
static const sl_plugin *find_claimant(const sl_settings *settings, const char *source,
                                      const char *name) {
    const sl_context *context = settings->context;
    const sl_plugin *best = NULL;
    uint32_t best_claim = 0;
    for (uint32_t i = 0;
         i < (settings->listed_count ? settings->listed_count : context->module_count); i++) {
        const sl_plugin *plugin = settings->listed_count         ? settings->listed_adapters[i]
                                  : context->modules[i].searched ? context->modules[i].plugin
                                                                 : NULL;
        if (plugin && plugin->kind == SL_ADAPTER) {
            const uint32_t claim = name ? strcmp(plugin->name, name) == 0
                                        : ((const sl_adapter *)plugin->vtable)->claim(source);
            best = claim > best_claim ? plugin : best;
            best_claim = claim > best_claim ? claim : best_claim;
        }
    }
    return best;
}

static void stop_adapter(sl_scene *scene) {
    sl_instance_destroy(scene->adapter);
    free(scene->claimant.values);
    cJSON_Delete(scene->adapter_settings);
    scene->adapter = NULL;
    scene->claimant = (sl_choice){0};
}

/* In place of the one before, and with its default parameters. */
static bool start_claimant(sl_scene *scene, const sl_settings *settings, const sl_plugin *plugin,
                           sl_error *error) {
    stop_adapter(scene);
    scene->adapter_settings = cJSON_CreateObject();
    if (!cJSON_AddStringToObject(scene->adapter_settings, "plugin", plugin->name) ||
        !sl_choice_read(plugin, NULL, scene->adapter_settings, &scene->claimant, error)) {
        return SL_NO_MEMORY(error);
    }
    scene->adapter = sl_instance_of(settings, &scene->claimant, error);
    return scene->adapter != NULL;
}

static bool start_adapter(sl_scene *scene, const sl_settings *settings, const char *source,
                          sl_error *error) {
    if (settings->choices[SL_ADAPTER].plugin) {
        scene->adapter_settings = cJSON_Duplicate(sl_json_get(settings->resolved, "adapter"), true);
        scene->adapter = scene->adapter_settings || SL_NO_MEMORY(error)
                             ? sl_instance_create(settings, SL_ADAPTER, error)
                             : NULL;
        return scene->adapter != NULL;
    }
    const sl_plugin *plugin = find_claimant(settings, source, NULL);
    if (!plugin) {
        return SL_REFUSE(error, "no adapter opens this kind of source; `splatloom plugin list` "
                                "shows what each one takes");
    }
    const sl_adapter *adapter = plugin->vtable;
    const char *name = NULL;
    if (!start_claimant(scene, settings, plugin, error) ||
        (adapter->refer &&
         !adapter->refer(scene->adapter->self, source, &name, sl_unexplained(error)))) {
        return false;
    }
    plugin = name ? find_claimant(settings, source, name) : NULL;
    return !plugin || start_claimant(scene, settings, plugin, error);
}

static bool bounds_are_sound(const sl_bounds *bounds) {
    bool sound = bounds->radius >= 0 && isfinite(bounds->radius);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sound = sound && bounds->min[axis] <= bounds->max[axis] &&
                isfinite(bounds->max[axis] - bounds->min[axis]);
    }
    return sound;
}

typedef struct lineage {
    uint16_t depth;  /* 0 until a parent claims the tile */
    bool is_covered; /* a tile above it has splats */
} lineage;

static bool adopt_children(sl_scene *scene, uint32_t id, lineage *lineages) {
    const sl_tile *tile = &scene->info.tiles[id];
    for (uint64_t child = tile->first_child;
         child < (uint64_t)tile->first_child + tile->child_count; child++) {
        if (child <= id || child >= scene->info.tile_count || lineages[child].depth > 0) {
            return false;
        }
        lineages[child] = (lineage){(uint16_t)(lineages[id].depth + 1),
                                    lineages[id].is_covered || tile->splat_count > 0};
        scene->parents[child] = id;
    }
    return true;
}

static void count_tile(sl_scene *scene, uint32_t id, bool is_covered) {
    const sl_tile *tile = &scene->info.tiles[id];
    scene->first_pages[id] = (uint32_t)scene->page_count;
    scene->page_count += sl_pages_for(tile->splat_count);
    scene->finest_page_count += tile->child_count == 0 ? sl_pages_for(tile->splat_count) : 0;
    scene->is_base[id] = tile->splat_count > 0 && !is_covered;
    if (scene->is_base[id]) {
        scene->base[scene->base_count++] = id;
        scene->base_bytes += sl_scene_tile_bytes(scene, id);
        scene->has_levels |= tile->child_count > 0;
    }
}

/* The rest of the core walks the tree without checks, so it must really be one. */
static bool check_tree(sl_scene *scene, sl_error *error) {
    const uint32_t count = scene->info.tile_count;
    if (count == 0 || !scene->info.tiles) {
        return SL_FAIL(error, "gave no root tile");
    }
    lineage *lineages = calloc(count, sizeof *lineages);
    scene->parents = calloc(count, sizeof *scene->parents);
    scene->first_pages = calloc(count, sizeof *scene->first_pages);
    scene->is_base = calloc(count, sizeof *scene->is_base);
    scene->base = calloc(count, sizeof *scene->base);
    scene->levels = calloc(count, sizeof *scene->levels);
    bool ok = (lineages && scene->levels && scene->parents && scene->first_pages &&
               scene->is_base && scene->base) ||
              SL_NO_MEMORY(error);
    for (uint32_t id = 0; ok && id < count; id++) {
        const sl_tile *tile = &scene->info.tiles[id];
        ok = (bounds_are_sound(&tile->bounds) && tile->error >= 0 && isfinite(tile->error) &&
              (lineages[id].depth > 0) == (id > 0) && adopt_children(scene, id, lineages)) ||
             SL_FAIL(error, "tile %u has bad bounds or children, or no parent", id);
        count_tile(scene, id, lineages[id].is_covered);
        ok = ok && ((lineages[id].depth < SL_MAX_TREE_DEPTH && scene->page_count <= UINT32_MAX) ||
                    SL_FAIL(error, "its tree is past the limit of %d deep or 2^32 pages",
                            SL_MAX_TREE_DEPTH));
    }
    free(lineages);
    for (uint32_t id = count; ok && --id > 0;) {
        const uint8_t above =
            (uint8_t)(scene->levels[id] + (scene->info.tiles[id].splat_count > 0));
        uint8_t *level = &scene->levels[scene->parents[id]];
        *level = above > *level ? above : *level;
    }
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
    scene->page_bytes = described ? sl_page_bytes(scene->info.sh_degree) : 0;
    if (!described || (!facts_only && !check_tree(scene, error))) {
        return sl_instance_blame(scene->adapter, error);
    }
    scene->info.tile_count = facts_only ? 0 : scene->info.tile_count;
    return true;
}

sl_scene *sl_scene_open(const sl_settings *settings, const char *source, bool facts_only,
                        sl_error *error) {
    sl_scene *scene = calloc(1, sizeof *scene);
    if (!(scene || SL_NO_MEMORY(error)) || !start_adapter(scene, settings, source, error) ||
        !open_source(scene, source, facts_only, error)) {
        sl_error_prefix(error, "%s: ", sl_source_label(source).text);
        sl_scene_destroy(scene);
        return NULL;
    }
    scene->id = ++settings->context->scenes_opened;
    return scene;
}

void sl_scene_destroy(sl_scene *scene) {
    if (scene) {
        stop_adapter(scene);
        free(scene->base);
        free(scene->is_base);
        free(scene->first_pages);
        free(scene->levels);
        free(scene->parents);
        free(scene);
    }
}

const sl_scene_info *sl_scene_describe(const sl_scene *scene) { return &scene->info; }

uint64_t sl_scene_bytes(const sl_scene *scene) {
    return scene->finest_page_count * scene->page_bytes;
}
