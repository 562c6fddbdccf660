/* What `plugin check` and `plugin bench` give the plugin that they try. */
#include "app/config.h"
#include "app/sdk/sdk.h"
#include "base/file.h"

#include <stdlib.h>

bool sl_sdk_add_layer(cJSON *config, sl_error *error, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    cJSON *layer = sl_json_parse(text, strlen(text), error);
    const bool ok = layer && sl_config_overlay(config, layer, NULL, error);
    cJSON_Delete(layer);
    return ok;
}

bool sl_sdk_source(const sl_plugin *adapter, const char *path, const char *scene,
                   char source[PATH_MAX], sl_error *error) {
    const char *example = ((const sl_adapter *)adapter->vtable)->example;
    if (!scene && !example) {
        return SL_REFUSE(
            error, "the adapter \"%s\" has no example; name a small scene for it with --scene",
            adapter->name);
    }
    char *beside = scene || sl_source_has_scheme(example) ? strdup(scene ? scene : example)
                                                          : sl_path_beside(path, example);
    if (!beside) {
        return SL_NO_MEMORY(error);
    }
    (void)snprintf(source, PATH_MAX, "%s", beside);
    free(beside);
    return sl_source_has_scheme(source) || sl_file_stamp(source) != 0 ||
           SL_REFUSE(error, "%s: %m; name a scene with --scene", source);
}
