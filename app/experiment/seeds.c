#include "app/experiment/seeds.h"

#include "app/config.h"
#include "app/json.h"
#include "base/params.h"
#include "base/vec3d.h"

/* Seeds that a sweep lists must not meet again in its repeats, which would then share their luck.
 * It is prime, so that the repeats differ in a short range too. */
#define SEED_STEP 1000003.0

static const sl_param *find_seed(const sl_param *table) {
    for (; table && table->key; table++) {
        if (strcmp(table->key, "seed") == 0 && table->type == SL_PARAM_INTEGER) {
            return table;
        }
    }
    return NULL;
}

/* A seed that passes the end of its range comes round to the start. */
static bool shift(cJSON *config, const char *group, const sl_param *table, uint32_t repeat,
                  sl_error *error) {
    const sl_param *seed = find_seed(table);
    if (!seed) {
        return true;
    }

    cJSON *resolved = cJSON_CreateObject();
    sl_value value;
    bool ok = sl_param_read(seed, sl_json_get(sl_json_get(config, group), "seed"), &value, resolved,
                            error);
    cJSON_Delete(resolved);
    if (ok && isfinite(value.number)) {
        const double moved = value.number + SEED_STEP * repeat;
        const double past = moved - seed->max - 1;
        ok = sl_config_give(
            config, sl_key_below(group, "seed").text,
            cJSON_CreateNumber(past < 0 ? moved
                                        : seed->min + fmod(past, seed->max - seed->min + 1)),
            error);
    }
    return ok;
}

cJSON *sl_repeat_config(const sl_setup *setup, uint32_t repeat, sl_error *error) {
    cJSON *config = cJSON_Duplicate(setup->config, true);
    const bool is_auto = strcmp(sl_config_plugin(config, SL_RASTER), "auto") == 0;
    bool ok = ((config &&
                (!is_auto || sl_put_text(config, "raster",
                                         sl_settings_plugin(setup->settings, SL_RASTER)->name))) ||
               SL_NO_MEMORY(error)) &&
              shift(config, "camera", sl_camera_params, repeat, error);
    const char *group;
    const sl_param *table;
    for (uint32_t i = 0; ok && sl_settings_table(i, &group, &table); i++) {
        ok = !group || shift(config, group, table, repeat, error);
    }
    for (sl_kind kind = 0; ok && kind < SL_KIND_COUNT; kind++) {
        const sl_plugin *plugin = sl_settings_plugin(setup->settings, kind);
        ok = !plugin || shift(config, sl_kind_name(kind), plugin->params, repeat, error);
    }
    return sl_whole(config, ok);
}

static bool path_has_chance(const sl_setup *setup, const sl_scene_info *scene,
                            const sl_camera *cameras) {
    sl_camera_path other = setup->path;
    other.seed++;
    bool differs = false;
    for (uint32_t eighth = 1; eighth <= 8; eighth++) {
        const uint32_t frame = (setup->frames - 1) * eighth / 8;
        sl_camera camera = sl_setup_lens(setup, scene);
        sl_camera_path_pose(&other, scene, frame, setup->frames, &camera);
        differs |= !sl_same_vector(camera.eye, cameras[frame].eye) ||
                   !sl_same_vector(camera.target, cameras[frame].target);
    }
    return differs;
}

bool sl_has_chance(const sl_setup *setup, const cJSON *settings, const sl_scene_info *scene,
                   const sl_camera *cameras) {
    static const char *const odds[] = {"link.jitter", "link.reorder", "link.failure_rate"};
    bool found = setup->wall_clock || setup->async || path_has_chance(setup, scene, cameras);
    for (size_t i = 0; i < sizeof odds / sizeof *odds; i++) {
        found |= sl_result_number(settings, odds[i]) > 0;
    }
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        const sl_plugin *plugin = sl_settings_plugin(setup->settings, kind);
        found |= plugin && find_seed(plugin->params);
    }
    return found;
}
