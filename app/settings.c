#include "app/settings.h"

#include "app/config.h"
#include "gpu/renderer.h"

#include <glad/gl.h>

cJSON *sl_default_plugins(void) {
    return cJSON_Parse(
        "{\"eviction\": \"view-aware\", \"prefetch\": \"motion\", \"culling\": \"cpu-simd\","
        " \"sorting\": \"radix\", \"raster\": \"auto\"}");
}

/* Asks as a plugin would, so that it hears of the window's driver where there is a window. Having
 * no driver at all is no failure. */
static bool find_gpu(sl_context *context, bool *has_gpu, sl_error *error) {
    sl_settings *plain = sl_settings_parse(context, "{}", NULL, error);
    const sl_host *host = plain ? sl_host_create(plain, "auto", error) : NULL;
    const sl_gl_loader loader = host ? host->gl(host, error) : NULL;
    *has_gpu = loader && !sl_renderer_is_software((
                             const char *)((PFNGLGETSTRINGPROC)loader("glGetString"))(GL_RENDERER));
    const bool ok = host && (loader || error->status != SL_BAD_SETTINGS);
    sl_host_destroy(host);
    sl_settings_destroy(plain);
    return ok;
}

static bool choose_raster(sl_context *context, cJSON *config, sl_error *error) {
    if (strcmp(sl_config_plugin(config, SL_RASTER), "auto") != 0) {
        return true;
    }
    /* They would be right on one machine and refused on the next. */
    if (cJSON_GetArraySize(sl_json_get(config, "raster")) > 1) {
        return SL_REFUSE(error,
                         "raster: \"auto\" takes no parameters; name a raster first, such as "
                         "\"cpu-tiles\" or \"gl-instanced\"");
    }
    bool has_gpu;
    return find_gpu(context, &has_gpu, error) &&
           (sl_json_put(config, "raster",
                        cJSON_CreateString(has_gpu ? "gl-instanced" : "cpu-tiles")) ||
            SL_NO_MEMORY(error));
}

/* The saved settings must not name plugins that never ran. */
static bool strip_for_replay(cJSON *config) {
    return !cJSON_IsTrue(sl_json_get(config, "replay")) ||
           (sl_json_put(config, "culling", cJSON_CreateString("none")) &&
            sl_json_put(config, "raster", cJSON_CreateString("none")));
}

sl_settings *sl_settings_from(sl_context *context, const cJSON *config, const char *const *own_keys,
                              sl_error *error) {
    cJSON *for_core = cJSON_Duplicate(config, true);
    /* File names need not be UTF-8, as the core's JSON must. */
    for (const char *const *key = own_keys; key && *key; key++) {
        cJSON_DeleteItemFromObjectCaseSensitive(for_core, *key);
    }
    const bool is_chosen = ((for_core && strip_for_replay(for_core)) || SL_NO_MEMORY(error)) &&
                           choose_raster(context, for_core, error);
    char *text = is_chosen ? cJSON_PrintUnformatted(for_core) : NULL;
    sl_settings *settings = is_chosen && (text || SL_NO_MEMORY(error))
                                ? sl_settings_parse(context, text, own_keys, error)
                                : NULL;
    cJSON_free(text);
    cJSON_Delete(for_core);
    return settings;
}
