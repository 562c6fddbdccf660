/* `plugin list`. */
#include "app/sdk/sdk.h"
#include "base/params.h"

static void print_plugin(const sl_plugin *plugin) {
    printf("  %-18s %s\n", plugin->name, plugin->summary);
    for (uint32_t i = 0; i < sl_params_count(plugin->params); i++) {
        const sl_param *param = &plugin->params[i];
        printf("%21s%s = %s (%s)\n%25s%s\n", "", param->key,
               *param->default_value ? param->default_value : "\"\"", sl_param_range(param).text,
               "", param->help);
    }
}

bool sl_sdk_put_default(cJSON *object, const sl_param *param, const char *choices_key) {
    sl_param as_default = *param;
    as_default.key = "default";
    int count = 0;
    while (param->type == SL_PARAM_CHOICE && param->choices[count]) {
        count++;
    }
    return sl_param_read(&as_default, NULL, &(sl_value){0}, object, &(sl_error){0}) &&
           (count == 0 ||
            sl_json_put(object, choices_key, cJSON_CreateStringArray(param->choices, count)));
}

static bool add_param(cJSON *params, const sl_param *param) {
    cJSON *json = cJSON_CreateObject();
    return cJSON_AddItemToArray(params, json) && cJSON_AddStringToObject(json, "key", param->key) &&
           cJSON_AddStringToObject(json, "type", sl_param_type_name(param->type)) &&
           sl_sdk_put_default(json, param, "choices") &&
           cJSON_AddStringToObject(json, "help", param->help) &&
           (!sl_param_is_number(param) || (cJSON_AddNumberToObject(json, "min", param->min) &&
                                           cJSON_AddNumberToObject(json, "max", param->max)));
}

static bool add_plugin(cJSON *list, const sl_plugin_file *file) {
    const sl_plugin *plugin = file->plugin;
    cJSON *json = cJSON_CreateObject();
    bool ok = cJSON_AddItemToArray(list, json) &&
              cJSON_AddStringToObject(json, "kind", sl_kind_name(plugin->kind)) &&
              cJSON_AddStringToObject(json, "name", plugin->name) &&
              cJSON_AddStringToObject(json, "summary", plugin->summary) &&
              cJSON_AddStringToObject(json, "path", file->path) &&
              cJSON_AddArrayToObject(json, "params");
    for (uint32_t i = 0; ok && i < sl_params_count(plugin->params); i++) {
        ok = add_param(sl_json_get(json, "params"), &plugin->params[i]);
    }
    return ok;
}

sl_plugin_file sl_sdk_named(const sl_context *context, sl_kind kind, const char *name) {
    sl_plugin_file file;
    for (uint32_t i = 0; sl_context_plugin(context, i, &file); i++) {
        if (file.plugin && file.plugin->kind == kind && strcmp(file.plugin->name, name) == 0) {
            return file;
        }
    }
    return (sl_plugin_file){0};
}

bool sl_sdk_list(sl_app *app, const sl_arguments *arguments, sl_error *error) {
    sl_note_refused_plugins(app);
    const bool as_json = arguments->options[SL_SDK_JSON] != NULL;
    cJSON *list = as_json ? cJSON_CreateArray() : NULL;
    for (sl_kind kind = 0; kind < SL_KIND_COUNT; kind++) {
        if (!as_json) {
            printf("%s%s\n", kind > 0 ? "\n" : "", sl_kind_name(kind));
        }
        sl_plugin_file file;
        for (uint32_t i = 0; sl_context_plugin(app->context, i, &file); i++) {
            if (!file.plugin || file.plugin->kind != kind) {
                continue;
            }
            const sl_plugin_file used = sl_sdk_named(app->context, kind, file.plugin->name);
            if (used.path != file.path) {
                sl_note("%s is hidden by %s", file.path, used.path);
            } else if (!as_json) {
                print_plugin(file.plugin);
            } else if (list && !add_plugin(list, &file)) {
                cJSON_Delete(list);
                list = NULL;
            }
        }
    }
    return !as_json || sl_print_json(list, error);
}
